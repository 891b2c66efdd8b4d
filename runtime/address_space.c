/* As OpenBLAS is loaded it starts a thread for each core, and each reserves 128 MB. If one cannot,
 * it tries for ever. So where room is short, it is shown one core while it loads. */
#include "address_space.h"

#include <cblas.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>

static const rlim_t BYTES_A_THREAD = 512 << 20;

static cpu_set_t cores;
static int threads;

static void hide_cores(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || sched_getaffinity(0, sizeof cores, &cores) != 0 ||
        limit.rlim_cur / BYTES_A_THREAD > (rlim_t)CPU_COUNT(&cores)) {
        return;
    }
    threads = limit.rlim_cur < BYTES_A_THREAD ? 1 : (int)(limit.rlim_cur / BYTES_A_THREAD);
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

/* These run before any library's constructors, and too early to set OPENBLAS_NUM_THREADS. */
__attribute__((section(".preinit_array"), used)) static void (*const EARLY)(void) = hide_cores;

int fit_address_space(void) {
    if (threads > 0) {
        sched_setaffinity(0, sizeof cores, &cores);
        /* For ffmpeg, which loads OpenBLAS too, and would take a 64 MB heap for each thread. */
        setenv("OPENBLAS_NUM_THREADS", "1", 1);
        setenv("MALLOC_ARENA_MAX", "1", 1);
        /* The first product reserves this thread's buffer, which later might not fit. */
        float factor = 0;
        float product = 0;
        cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, 1, 1, 1, &factor, 1, 0, &product, 1);
    }
    return threads;
}
