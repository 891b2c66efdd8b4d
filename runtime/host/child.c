/* Processes that work while their parent goes on, and that never outlive it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/fork.h"
#include "modules.h"

/* Room for a whole picture, so that a child seldom waits for its parent to read. */
enum { PIPE_BYTES = 1 << 20 };

static void free_child(void *child) {
    fork_kill(child);
    free(child);
}

static const object_type child_type = {"mn.host.Child", "meniscus.host.child", free_child, NULL};

/* Pushes the child. Returns true in the new process, whose standard output is then the pipe. */
static bool branch(lua_State *L) {
    forked *child = push_zeroed(L, &child_type, sizeof *child);
    if (fork_start(L, child)) {
        setpgid(0, 0); /* Ctrl-C is for the parent alone */
        dup2(child->pipe, STDOUT_FILENO);
        close_range(STDERR_FILENO + 1, ~0U, 0);
        return true;
    }
    fcntl(child->pipe, F_SETFL, O_NONBLOCK);
    fcntl(child->pipe, F_SETPIPE_SZ, PIPE_BYTES);
    return false;
}

static int child_fork(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    if (!branch(L)) {
        return 1;
    }
    lua_pushvalue(L, 1);
    fork_answer(L, 0, STDOUT_FILENO);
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
    forked *child = check_object(L, 1, &child_type);
    luaL_argcheck(L, child->process > 0, 1, "it has ended");
    if (!fork_read(L, child)) {
        return 1;
    }
    const int ending = fork_wait(child);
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
