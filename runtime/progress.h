#pragma once

#include <lua.h>
#include <meniscus/task.h>
#include <stdbool.h>

/* A long call's progress on standard error: nothing for the first half second, then one line with
 * an estimate. No Lua runs meanwhile, so the call's arguments cannot be freed under it. */
typedef struct {
    mn_task task; /* hand this to the core; it also stops on Ctrl-C */
    const char *title;
    double started, shown;
    bool terminal;
} progress;

/* With a null title nothing is shown. */
void progress_begin(lua_State *L, progress *self, const char *title);

/* Wipes the line. Call it before raising. */
void progress_end(progress *self);

/* A task that shows nothing and stops on Ctrl-C. */
mn_task silent_task(lua_State *L);

double seconds_now(void);
