/* Processes that work while their parent goes on, and that never outlive it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "binding.h"
#include "modules.h"
#include "state.h"

/* Room for a whole picture, so that a child seldom waits for its parent to read. */
enum { PIPE_BYTES = 1 << 20 };

typedef struct {
    pid_t process; /* 0 once it has been waited for */
    int output;
} child_process;

static int reap(child_process *child) {
    int ending = 0;
    while (waitpid(child->process, &ending, 0) < 0 && errno == EINTR) {
    }
    close(child->output);
    child->process = 0;
    return ending;
}

static void free_child(void *object) {
    child_process *child = object;
    siginfo_t ours; /* a forked copy of this object must leave its sibling alone */
    if (child->process > 0 &&
        waitid(P_PID, (id_t)child->process, &ours, WEXITED | WNOHANG | WNOWAIT) == 0) {
        kill(child->process, SIGKILL);
        reap(child);
    }
    free(child);
}

static const object_type child_type = {"mn.host.Child", "meniscus.host.child", free_child, NULL};

/* Pushes the child. Returns true in the new process, whose standard output is then the pipe. */
static bool branch(lua_State *L) {
    child_process **slot = (child_process **)push_object(L, &child_type);
    mn_error error;
    check_status(L, MN_NEW_ZEROED(*slot, 1, &error), &error);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        luaL_error(L, "cannot start a process: %s", strerror(errno));
    }
    fflush(NULL);
    const pid_t parent = getpid();
    const pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) {
            _exit(EXIT_FAILURE);
        }
        setpgid(0, 0); /* Ctrl-C is for the parent alone */
        dup2(ends[1], STDOUT_FILENO);
        close_range(STDERR_FILENO + 1, ~0U, 0);
        return true;
    }
    const int cause = errno;
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        luaL_error(L, "cannot start a process: %s", strerror(cause));
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    **slot = (child_process){process, ends[0]};
    return false;
}

/* Ends with _exit, so that nothing inherited from the parent is finalised. */
static int child_fork(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    if (!branch(L)) {
        return 1;
    }
    state_of(L)->quiet = true;
    lua_pushvalue(L, 1);
    const bool done = lua_pcall(L, 0, 1, 0) == LUA_OK;
    size_t size = 0;
    const char *words = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, &size) : "";
    const bool sent = fwrite(words, 1, size, stdout) == size && fflush(stdout) == 0;
    _exit(done && sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

static int child_spawn(lua_State *L) {
    const int niceness = check_int(L, 1);
    const int count = lua_gettop(L);
    const char **words = push_scratch(L, count + 1, sizeof *words);
    words[0] = "meniscus";
    for (int i = 1; i < count; i++) {
        words[i] = check_text(L, i + 1);
    }
    words[count] = NULL;
    if (!branch(L)) {
        return 1;
    }
    dup2(STDOUT_FILENO, STDERR_FILENO);
    (void)!nice(niceness);
    execv("/proc/self/exe", (char *const *)words);
    perror("meniscus: cannot start a process");
    _exit(EXIT_FAILURE);
}

static int child_read(lua_State *L) {
    child_process *child = check_object(L, 1, &child_type);
    luaL_argcheck(L, child->process > 0, 1, "it has ended");
    luaL_Buffer output;
    luaL_buffinit(L, &output);
    ssize_t size = 0;
    while ((size = read(child->output, luaL_prepbuffer(&output), LUAL_BUFFERSIZE)) > 0) {
        luaL_addsize(&output, (size_t)size);
    }
    luaL_pushresult(&output);
    if (size < 0) {
        return 1;
    }
    const int ending = reap(child);
    lua_pushstring(L, WIFSIGNALED(ending)   ? strsignal(WTERMSIG(ending))
                      : WEXITSTATUS(ending) ? "failed"
                                            : "done");
    return 2;
}

int open_child(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"fork", child_fork}, {"spawn", child_spawn}, {0}};
    static const luaL_Reg METHODS[] = {{"read", child_read}, {0}};
    define_type(L, &child_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
