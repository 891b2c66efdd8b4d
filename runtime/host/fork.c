#include "host/fork.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "state.h"

bool fork_start(lua_State *L, forked *self) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        luaL_error(L, "cannot start a process: %s", strerror(errno));
    }
    fflush(NULL);
    const pid_t parent = getpid();
    const pid_t process = fork();
    if (process < 0) {
        const int cause = errno;
        close(ends[0]);
        close(ends[1]);
        luaL_error(L, "cannot start a process: %s", strerror(cause));
    }
    const bool is_new = process == 0;
    close(ends[!is_new]);
    *self = (forked){process, ends[is_new]};
    if (is_new) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) { /* it died too soon for that to take effect */
            _exit(EXIT_FAILURE);
        }
        state_of(L)->quiet = true;
    }
    return is_new;
}

void fork_answer(lua_State *L, int arguments, int pipe) {
    const bool done = lua_pcall(L, arguments, 1, 0) == LUA_OK;
    size_t size = 0;
    const char *reply = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, &size) : "";
    fflush(NULL);
    FILE *stream = fdopen(pipe, "w");
    const bool sent = stream && fwrite(reply, 1, size, stream) == size && fflush(stream) == 0;
    _exit(!sent ? EXIT_FAILURE : done ? EXIT_SUCCESS : FORK_RAISED);
}

bool fork_read(lua_State *L, const forked *self) {
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    ssize_t size = 0;
    while ((size = read(self->pipe, luaL_prepbuffer(&text), LUAL_BUFFERSIZE)) > 0) {
        luaL_addsize(&text, (size_t)size);
    }
    luaL_pushresult(&text);
    return size == 0;
}

int fork_wait(forked *self) {
    int ending = 0;
    close(self->pipe);
    while (waitpid(self->process, &ending, 0) < 0 && errno == EINTR) {
    }
    self->process = 0;
    return ending;
}

void fork_kill(forked *self) {
    siginfo_t ours; /* a forked copy of `self` must leave its sibling alone */
    if (self->process > 0 &&
        waitid(P_PID, (id_t)self->process, &ours, WEXITED | WNOHANG | WNOWAIT) == 0) {
        kill(self->process, SIGKILL);
        fork_wait(self);
    }
}
