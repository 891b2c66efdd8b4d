#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/numbers.h"

enum { MOST_THREADS = 256 };

typedef struct {
    mn_step *step;
    void *context;
    long long count;
    atomic_llong next, done;
    atomic_int workers, status;
    mn_error *error; /* written only by the thread that sets status */
} shared_loop;

int mn_task_threads(const mn_task *task) {
    int threads = task ? task->threads : 0;
    if (threads <= 0) {
        cpu_set_t allowed;
        threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    }
    return (int)mn_least(threads, MOST_THREADS);
}

mn_task mn_task_settle(const mn_task *task) {
    mn_task settled = task ? *task : (mn_task){0};
    settled.threads = mn_task_threads(task);
    return settled;
}

int mn_task_report(const mn_task *task, long long done, long long total, mn_error *error) {
    if (task && task->report && task->report(task->context, done, total)) {
        return MN_FAIL(error, MN_STOPPED, "interrupted");
    }
    return MN_OK;
}

static void take_steps(shared_loop *loop, int worker, const mn_task *task) {
    mn_error error;
    long long index = 0;
    while (loop->status == MN_OK && (index = loop->next++) < loop->count) {
        int status = loop->step(loop->context, worker, index, &error);
        if (status == MN_OK) {
            status = mn_task_report(task, ++loop->done, loop->count, &error);
        }
        int expected = MN_OK;
        if (status != MN_OK && atomic_compare_exchange_strong(&loop->status, &expected, status)) {
            mn_error_set(loop->error, (mn_status)status, "%s", error.message);
        }
    }
}

static void *run_worker(void *argument) {
    shared_loop *loop = argument;
    take_steps(loop, ++loop->workers, NULL);
    return NULL;
}

int mn_parallel(long long count, mn_step *step, void *context, const mn_task *task,
                mn_error *error) {
    shared_loop loop = {.step = step, .context = context, .count = count, .error = error};
    const int threads = count > 1 ? mn_task_threads(task) : 1;
    pthread_t others[MOST_THREADS];
    int started = 0;
    /* If the system refuses a thread, the rest do its share. */
    while (started + 1 < threads && started + 1 < count &&
           pthread_create(&others[started], NULL, run_worker, &loop) == 0) {
        started++;
    }
    take_steps(&loop, 0, task);
    while (started > 0) {
        pthread_join(others[--started], NULL);
    }
    return loop.status;
}
