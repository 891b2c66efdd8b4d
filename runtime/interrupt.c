#include "interrupt.h"

#include <errno.h>
#include <lauxlib.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

/* What all the handlers that clean up after one Ctrl-C may execute, so that none can hang. */
static const int CLEANUP_INSTRUCTIONS = 1000000;

static lua_State *volatile running; /* hooks belong to a coroutine, so we follow the current one */
static volatile sig_atomic_t pending, surviving;
static struct {
    lua_State *thread;
    int level; /* the stack reaches this level for as long as the handler runs */
    int spent;
} cleanup;

static bool cleaning_up(lua_State *L) {
    lua_Debug frame;
    return cleanup.thread == L && lua_getstack(L, cleanup.level, &frame);
}

/* Once every instruction raises, only C can start a function: pcall, closing its variables. */
static void admit_cleanup(lua_State *L) {
    lua_Debug frame;
    if (cleaning_up(L) || !lua_getstack(L, 1, &frame) || !lua_getinfo(L, "l", &frame) ||
        frame.currentline >= 0) {
        return;
    }
    cleanup.thread = L;
    cleanup.level = 1;
    while (cleanup.spent < CLEANUP_INSTRUCTIONS && lua_getstack(L, cleanup.level + 1, &frame)) {
        cleanup.spent += cleanup.level++;
    }
}

/* Stays installed and raises at every instruction, so that pcall cannot swallow the interrupt. */
static void raise_interrupt(lua_State *L, lua_Debug *where) {
    if (!pending) {
        lua_sethook(L, NULL, 0, 0);
    } else if (where->event != LUA_HOOKCOUNT) {
        admit_cleanup(L);
    } else if (cleaning_up(L) && cleanup.spent < CLEANUP_INSTRUCTIONS) {
        cleanup.spent++;
    } else {
        cleanup.thread = NULL;
        lua_pushliteral(L, "interrupted");
        lua_error(L);
    }
}

static void enter(lua_State *thread) {
    running = thread;
    if (pending) {
        /* Lua documents this one call as safe in a signal handler. */
        lua_sethook(thread, raise_interrupt, LUA_MASKCOUNT | LUA_MASKCALL, 1);
    }
}

static void on_interrupt(int number) {
    static const char NOTICE[] = "\nStopping when this step ends. Ctrl-\\ quits at once.\n";
    static time_t first;
    const int saved = errno;
    if (!pending) {
        first = time(NULL);
    } else if (surviving) {
        (void)!write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1);
    } else if (time(NULL) > first + 1) {
        signal(number, SIG_DFL);
        raise(number);
    }
    pending = true;
    enter(running);
    errno = saved;
}

/* Calls upvalue 1, which runs a coroutine: the one in upvalue 2, or else its first argument. */
static int call_coroutine(lua_State *L) {
    lua_State *thread = lua_tothread(L, lua_upvalueindex(2));
    if (!thread) {
        luaL_checktype(L, 1, LUA_TTHREAD);
        thread = lua_tothread(L, 1);
    }
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    enter(thread);
    const int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    enter(L);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int wrap_coroutine(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    lua_getupvalue(L, -1, 1); /* where the standard wrapper keeps its coroutine */
    lua_pushcclosure(L, call_coroutine, 2);
    return 1;
}

void catch_interrupts(lua_State *L) {
    static const luaL_Reg FOLLOWED[] = {
        {"resume", call_coroutine}, {"close", call_coroutine}, {"wrap", wrap_coroutine}, {0}};
    lua_getglobal(L, "coroutine");
    for (const luaL_Reg *entry = FOLLOWED; entry->name; entry++) {
        lua_getfield(L, -1, entry->name);
        lua_pushcclosure(L, entry->func, 1);
        lua_setfield(L, -2, entry->name);
    }
    lua_pop(L, 1);

    running = L;
    /* Without SA_RESTART, so that a wait for input ends too. */
    const struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, NULL);
}

void catch_termination(void) {
    const struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGTERM, &action, NULL);
}

void survive_interrupts(bool survive) {
    surviving = survive;
}

bool interrupt_pending(void) {
    return pending;
}

bool clear_interrupt(void) {
    if (!pending) {
        return false;
    }
    pending = false; /* each hook removes itself when it next runs */
    cleanup.thread = NULL;
    cleanup.spent = 0;
    return true;
}
