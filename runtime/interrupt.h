#pragma once

#include <lua.h>
#include <stdbool.h>

/* From here on Ctrl-C raises "interrupted" in Lua and stops native calls, until the top level (see
 * process.protect) clears it. A second Ctrl-C before that, a second or more later, ends the
 * process. */
void catch_interrupts(lua_State *L);

bool interrupt_pending(void);

/* Whether there was one. */
bool clear_interrupt(void);
