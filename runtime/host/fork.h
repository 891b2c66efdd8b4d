#pragma once

/* What workers.c and child.c share: a forked process that writes to a pipe, shows no progress,
 * and ends when its parent does. */
#include <sys/types.h>

#include "binding.h"

typedef struct {
    pid_t process; /* 0 once it has been waited for */
    int pipe;      /* this process's end */
} forked;

/* Returns true in the new process. */
bool fork_start(lua_State *L, forked *self);

/* In the new process: calls the function under its `arguments`, sends the string that it returns or
 * raises, and exits. Nothing inherited from the parent is finalised. */
enum { FORK_RAISED = 3 }; /* an exit status */
_Noreturn void fork_answer(lua_State *L, int arguments, int pipe);

/* Pushes what the pipe holds, and says whether that was the end of it. */
bool fork_read(lua_State *L, const forked *self);

/* Closes the pipe, waits, and returns how the process ended, as waitpid gives it. */
int fork_wait(forked *self);

void fork_kill(forked *self);
