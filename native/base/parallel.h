#pragma once

#include <meniscus/task.h>

#include "base/error.h"

/* The task with its number of threads settled. The cores that a process may use can change at any
 * time, so whoever sets space aside for each thread must then run on this. */
mn_task mn_task_settle(const mn_task *task);

/* One piece of a parallel loop. `worker` is below the task's threads and no two threads share one,
 * so it can index scratch space. Worker 0 is the calling thread. */
typedef int mn_step(void *context, int worker, long long index, mn_error *error);

/* Runs steps 0 to count - 1, handed out in order, on threads that are joined before it returns.
 * The first failure ends the loop, after the steps that have begun. */
int mn_parallel(long long count, mn_step *step, void *context, const mn_task *task,
                mn_error *error);

/* For serial loops: MN_STOPPED if the task's owner wants to stop. */
int mn_task_report(const mn_task *task, long long done, long long total, mn_error *error);
