#pragma once

/* How a long call runs. A null pointer, like a zeroed struct, means every core and no reports. */
typedef struct mn_task mn_task;
struct mn_task {
    int threads; /* 0 for one a core; results never depend on it */

    /* Called often, and only on the calling thread. Returning nonzero ends the call with MN_STOPPED
     * and leaves its objects valid. */
    int (*report)(void *context, long long done, long long total);
    void *context;
};

/* The number of threads that a task runs on. */
int mn_task_threads(const mn_task *task);
