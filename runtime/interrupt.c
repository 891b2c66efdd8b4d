#include "interrupt.h"

#include <lauxlib.h>
#include <signal.h>
#include <time.h>

static lua_State *main_thread;
static volatile sig_atomic_t pending;

/* Stays installed and raises at every instruction, so that pcall cannot swallow the interrupt. */
static void raise_interrupt(lua_State *L, lua_Debug *where) {
    (void)where;
    if (!pending) {
        lua_sethook(L, NULL, 0, 0);
        return;
    }
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

static void on_interrupt(int number) {
    static time_t first;
    if (!pending) {
        first = time(NULL);
    } else if (time(NULL) > first + 1) {
        signal(number, SIG_DFL);
        raise(number);
    }
    pending = true;
    /* Lua documents this one call as safe in a signal handler. */
    lua_sethook(main_thread, raise_interrupt, LUA_MASKCOUNT, 1);
}

void catch_interrupts(lua_State *L) {
    main_thread = L;
    /* Without SA_RESTART, so that a wait for input ends too. */
    const struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, NULL);
}

bool interrupt_pending(void) {
    return pending;
}

bool clear_interrupt(void) {
    const bool was_pending = pending;
    pending = false;
    lua_sethook(main_thread, NULL, 0, 0);
    return was_pending;
}
