/* Runs a Lua function in forked processes, one for each index. A fork can run any closure, and a
 * crash costs only its own index. */
#include <cblas.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "binding.h"
#include "modules.h"
#include "progress.h"
#include "state.h"

enum { MOST_JOBS = 256, POLL_MS = 100, RAISED = 3 };
enum { WORK = 1, COUNT, JOBS, TITLE, CREW, RESULTS };

typedef struct {
    int busy, blas_threads;
    pid_t processes[MOST_JOBS];
    int indices[MOST_JOBS];
    struct pollfd pipes[MOST_JOBS];
    progress progress;
} worker_crew;

/* Waits for a worker, frees its place, and returns how it ended. */
static int dismiss(worker_crew *crew, int place) {
    int ending = 0;
    close(crew->pipes[place].fd);
    while (waitpid(crew->processes[place], &ending, 0) < 0 && errno == EINTR) {
    }
    const int last = --crew->busy;
    crew->processes[place] = crew->processes[last];
    crew->indices[place] = crew->indices[last];
    crew->pipes[place] = crew->pipes[last];
    return ending;
}

static void free_crew(void *object) {
    worker_crew *crew = object;
    while (crew->busy > 0) {
        kill(crew->processes[0], SIGKILL);
        dismiss(crew, 0);
    }
    progress_end(&crew->progress);
    openblas_set_num_threads(crew->blas_threads);
    free(crew);
}

static const object_type crew_type = {"mn.host.Crew", "meniscus.host.workers", free_crew, NULL};

/* Ends with _exit, so that nothing inherited from the parent is finalised. */
static _Noreturn void work(lua_State *L, int index, int descriptor) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_IGN);
    state_of(L)->threads = 1;
    state_of(L)->quiet = true;
    lua_pushvalue(L, WORK);
    lua_pushinteger(L, index);
    const bool done = lua_pcall(L, 1, 1, 0) == LUA_OK;
    size_t size = 0;
    const char *reply = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, &size) : "";
    FILE *pipe = fdopen(descriptor, "w");
    const bool sent = pipe && fwrite(reply, 1, size, pipe) == size && fclose(pipe) == 0;
    fflush(NULL);
    _exit(!sent ? EXIT_FAILURE : done ? EXIT_SUCCESS : RAISED);
}

static void hire(lua_State *L, worker_crew *crew, int index) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        luaL_error(L, "cannot start a worker: %s", strerror(errno));
    }
    fflush(NULL);
    const pid_t process = fork();
    if (process == 0) {
        work(L, index, ends[1]);
    }
    const int cause = errno;
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        luaL_error(L, "cannot start a worker: %s", strerror(cause));
    }
    crew->processes[crew->busy] = process;
    crew->indices[crew->busy] = index;
    crew->pipes[crew->busy++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
}

/* A worker writes only when it is done, so this does not wait long. */
static void collect(lua_State *L, worker_crew *crew, int place) {
    const int index = crew->indices[place];
    lua_newtable(L);
    luaL_Buffer reply;
    luaL_buffinit(L, &reply);
    ssize_t size = 0;
    while ((size = read(crew->pipes[place].fd, luaL_prepbuffer(&reply), LUAL_BUFFERSIZE)) > 0) {
        luaL_addsize(&reply, (size_t)size);
    }
    luaL_pushresult(&reply);

    const int ending = dismiss(crew, place);
    const int status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
    if (status == RAISED || (status == EXIT_SUCCESS && lua_rawlen(L, -1) > 0)) {
        lua_setfield(L, -2, status == RAISED ? "error" : "reply");
    } else {
        lua_pop(L, 1);
        lua_pushstring(L, status < 0 ? strsignal(WTERMSIG(ending)) : "It ended without a result");
        lua_setfield(L, -2, "crash");
    }
    lua_rawseti(L, RESULTS, index);
}

/* OpenBLAS gives different bits on different numbers of threads, so a crew holds it to one. */
static worker_crew *push_crew(lua_State *L) {
    worker_crew **slot = (worker_crew **)push_object(L, &crew_type);
    mn_error error;
    check_status(L, MN_NEW_ZEROED(*slot, 1, &error), &error);
    (*slot)->blas_threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return *slot;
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
        if (poll(crew->pipes, (nfds_t)crew->busy, POLL_MS) > 0) {
            for (int place = crew->busy - 1; place >= 0; place--) {
                if (crew->pipes[place].revents) {
                    collect(L, crew, place);
                }
            }
        }
        const int status =
            mn_task_report(&crew->progress.task, started - crew->busy, count, &error);
        check_status(L, status, &error);
    }
    return 1;
}

int open_workers(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"run", workers_run}, {"exactly", workers_exactly}, {0}};
    static const luaL_Reg NO_METHODS[] = {{0}};
    define_type(L, &crew_type, NO_METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
