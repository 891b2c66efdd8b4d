/* Facts about this process, and its top-level error handling. */
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "binding.h"
#include "interrupt.h"
#include "modules.h"
#include "progress.h"
#include "state.h"

static int process_protect(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_pushliteral(L, "done");
    lua_insert(L, 2);
    const int status = lua_pcall(L, lua_gettop(L) - 3, LUA_MULTRET, 1);
    if (clear_interrupt()) {
        lua_pushliteral(L, "interrupted");
        return 1;
    }
    if (status != LUA_OK) {
        lua_pushliteral(L, "failed");
        lua_replace(L, 2);
    }
    return lua_gettop(L) - 1;
}

/* A loop in Lua around protect() would leave a few instructions open to a second Ctrl-C. */
static int process_persist(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    int status = LUA_OK;
    survive_interrupts(true);
    do {
        lua_settop(L, 1);
        lua_pushvalue(L, 1);
        status = lua_pcall(L, 0, 0, 0);
    } while (clear_interrupt());
    survive_interrupts(false);
    return status == LUA_OK ? 0 : lua_error(L);
}

static int process_clock(lua_State *L) {
    lua_pushnumber(L, seconds_now());
    return 1;
}

static int process_sleep(lua_State *L) {
    const int milliseconds = check_int(L, 1);
    poll(NULL, 0, milliseconds > 0 ? milliseconds : 0); /* a negative wait would never end */
    return 0;
}

static int process_threads(lua_State *L) {
    const mn_task task = silent_task(L);
    lua_pushinteger(L, mn_task_threads(&task));
    return 1;
}

static int process_is_terminal(lua_State *L) {
    const luaL_Stream *file = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    lua_pushboolean(L, file->closef && isatty(fileno(file->f)));
    return 1;
}

static int process_is_heard(lua_State *L) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    lua_pushboolean(L, poll(&output, 1, 0) <= 0);
    return 1;
}

static int process_catch_termination(lua_State *L) {
    (void)L;
    catch_termination();
    return 0;
}

static int process_set_variable(lua_State *L) {
    return luaL_fileresult(L, setenv(check_text(L, 1), check_text(L, 2), true) == 0, NULL);
}

static int process_account(lua_State *L) {
    const struct passwd *account = getpwuid(getuid());
    lua_pushstring(L, account ? account->pw_name : NULL);
    return 1;
}

static int process_version(lua_State *L) {
    lua_pushstring(L, mn_version());
    return 1;
}

int open_process(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"protect", process_protect},
        {"persist", process_persist},
        {"clock", process_clock},
        {"sleep", process_sleep},
        {"threads", process_threads},
        {"is_terminal", process_is_terminal},
        {"is_heard", process_is_heard},
        {"catch_termination", process_catch_termination},
        {"set_variable", process_set_variable},
        {"account", process_account},
        {"version", process_version},
        {0},
    };
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
