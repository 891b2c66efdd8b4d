#pragma once

#include <lua.h>
#include <stdbool.h>

/* From here on Ctrl-C raises "interrupted" in Lua and stops native calls, until the top level (see
 * process.protect) clears it. `__close` handlers still run. A second Ctrl-C before that, a second
 * or more later, ends the process. Call it once the standard libraries are open. */
void catch_interrupts(lua_State *L);

/* From now on SIGTERM acts as Ctrl-C does. */
void catch_termination(void);

/* While this is set, a second Ctrl-C only says that the first was heard. */
void survive_interrupts(bool survive);

bool interrupt_pending(void);

/* Whether there was one. */
bool clear_interrupt(void);
