#include "modules.h"

#include <lauxlib.h>

#include "embedded.h"

static const char REQUIRE[] = "meniscus.require";

void register_modules(lua_State *L) {
    static const luaL_Reg MODULES[] = {
#define MODULE(name, opener) {name, opener},
#include "modules.def"
        {0}};
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    luaL_setfuncs(L, MODULES, 0);

    /* Second, after the preloaded ones: a stray file in the working folder never shadows ours. */
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "searchers");
    for (lua_Integer i = luaL_len(L, -1); i >= 2; i--) {
        lua_rawgeti(L, -1, i);
        lua_rawseti(L, -2, i + 1);
    }
    lua_pushcfunction(L, search_embedded);
    lua_rawseti(L, -2, 2);
    lua_pop(L, 3);

    lua_getglobal(L, "require");
    lua_setfield(L, LUA_REGISTRYINDEX, REQUIRE);
}

void require_module(lua_State *L, const char *name) {
    lua_getfield(L, LUA_REGISTRYINDEX, REQUIRE);
    lua_pushstring(L, name);
    lua_call(L, 1, 1);
}
