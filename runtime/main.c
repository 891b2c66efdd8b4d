/* Starts Lua and hands the command line to meniscus.cli. */
#include <lauxlib.h>
#include <lualib.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "address_space.h"
#include "interrupt.h"
#include "modules.h"
#include "state.h"

static int run_command(lua_State *L) {
    char **words = lua_touserdata(L, 1);
    luaL_openlibs(L);
    catch_interrupts(L);
    register_modules(L);
    require_module(L, "meniscus.cli");
    lua_newtable(L);
    for (int i = 1; words[i]; i++) {
        lua_pushstring(L, words[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

/* The collector frees tensors in bursts. Left alone, glibc would hand each burst back to the system
 * and then fault the same pages in again, which costs more than the arithmetic. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

static sigset_t launched_with;

/* The threads that OpenBLAS starts as it is loaded keep this mask. On one of them, libedit's
 * handler for a closed terminal would race with the main thread, and crash. */
static void hold_signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &launched_with);
}

__attribute__((section(".preinit_array"), used)) static void (*const EARLY)(void) = hold_signals;

int main(int count, char **words) {
    static runtime_state state;
    sigprocmask(SIG_SETMASK, &launched_with, NULL);
    state.threads = fit_address_space();
    keep_freed_memory();
    signal(SIGCHLD, SIG_DFL); /* if the launcher ignores it, no child's ending can be told */
    signal(SIGXFSZ, SIG_IGN); /* so that `ulimit -f` gives an error, as a full disk does */
    lua_State *L = count > 0 ? luaL_newstate() : NULL;
    if (!L) {
        return EXIT_FAILURE;
    }
    *(runtime_state **)lua_getextraspace(L) = &state;

    lua_pushcfunction(L, run_command);
    lua_pushlightuserdata(L, words);
    int status = EXIT_FAILURE;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK) {
        status = (int)lua_tointeger(L, -1);
    } else {
        fprintf(stderr, "meniscus: %s\n", lua_tostring(L, -1));
    }
    clear_interrupt();
    lua_close(L);

    /* A full disk must not pass for a complete result. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        perror("meniscus: cannot write the output");
        status = EXIT_FAILURE;
    }
    return status;
}
