/* Runs a Lua function in forked processes, one for each index. A fork can run any closure, and a
 * crash costs only its own index. */
#include <cblas.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "host/fork.h"
#include "modules.h"
#include "progress.h"
#include "state.h"

enum { MOST_JOBS = 256, POLL_MS = 100 };
enum { WORK = 1, COUNT, JOBS, TITLE, CREW, RESULTS };

typedef struct {
    int busy, blas_threads;
    forked workers[MOST_JOBS];
    int indices[MOST_JOBS];
    progress progress;
} worker_crew;

static void free_crew(void *object) {
    worker_crew *crew = object;
    while (crew->busy > 0) {
        fork_kill(&crew->workers[--crew->busy]);
    }
    progress_end(&crew->progress);
    openblas_set_num_threads(crew->blas_threads);
    free(crew);
}

static const object_type crew_type = {"mn.host.Crew", NULL, free_crew, NULL};

/* A new worker spends a seventh of its time faulting in its heap, page by page. A large block is
 * marked for huge pages, and the heap keeps that mark once the block is freed. */
static void prepare_heap(void) {
    mn_error ignored;
    free(mn_allocate(96, 1 << 20, &ignored));
}

static void hire(lua_State *L, worker_crew *crew, int index) {
    forked *worker = &crew->workers[crew->busy];
    if (fork_start(L, worker)) {
        signal(SIGINT, SIG_IGN); /* it stays in the terminal's group, so that it can print */
        state_of(L)->threads = 1;
        prepare_heap();
        lua_pushvalue(L, WORK);
        lua_pushinteger(L, index);
        fork_answer(L, 1, worker->pipe);
    }
    crew->indices[crew->busy++] = index;
}

/* A worker writes only when it is done, so this does not wait long. */
static void collect(lua_State *L, worker_crew *crew, int place) {
    lua_newtable(L);
    fork_read(L, &crew->workers[place]);
    const int ending = fork_wait(&crew->workers[place]);
    const int status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
    if (status == FORK_RAISED || (status == EXIT_SUCCESS && lua_rawlen(L, -1) > 0)) {
        lua_setfield(L, -2, status == FORK_RAISED ? "error" : "reply");
    } else {
        lua_pop(L, 1);
        set_text(L, "crash",
                 status < 0 ? strsignal(WTERMSIG(ending)) : "It ended without a result");
    }
    lua_rawseti(L, RESULTS, crew->indices[place]);
    const int last = --crew->busy;
    crew->workers[place] = crew->workers[last];
    crew->indices[place] = crew->indices[last];
}

static void collect_finished(lua_State *L, worker_crew *crew) {
    struct pollfd pipes[MOST_JOBS];
    for (int place = 0; place < crew->busy; place++) {
        pipes[place] = (struct pollfd){.fd = crew->workers[place].pipe, .events = POLLIN};
    }
    poll(pipes, (nfds_t)crew->busy, POLL_MS);
    for (int place = crew->busy - 1; place >= 0; place--) {
        if (pipes[place].revents) {
            collect(L, crew, place);
        }
    }
}

/* OpenBLAS gives different bits on different numbers of threads, so a crew holds it to one. */
static worker_crew *push_crew(lua_State *L) {
    worker_crew *crew = push_zeroed(L, &crew_type, sizeof *crew);
    crew->blas_threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return crew;
}

static int workers_exactly(lua_State *L) {
    push_crew(L);
    return 1;
}

static int workers_run(lua_State *L) {
    lua_settop(L, TITLE);
    luaL_checktype(L, WORK, LUA_TFUNCTION);
    const int count = check_int(L, COUNT);
    const int jobs = check_int(L, JOBS);
    const char *title = check_text(L, TITLE);
    luaL_argcheck(L, jobs >= 1, JOBS, "at least one job is needed");

    worker_crew *crew = push_crew(L);
    lua_toclose(L, CREW);
    progress_begin(L, &crew->progress, title);

    mn_error error;
    lua_newtable(L);
    for (int started = 0; started < count || crew->busy > 0;) {
        while (started < count && crew->busy < jobs && crew->busy < MOST_JOBS) {
            hire(L, crew, ++started);
        }
        collect_finished(L, crew);
        const int status =
            mn_task_report(&crew->progress.task, started - crew->busy, count, &error);
        check_status(L, status, &error);
    }
    return 1;
}

int open_workers(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"run", workers_run}, {"exactly", workers_exactly}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
