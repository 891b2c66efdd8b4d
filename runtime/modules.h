#pragma once

#include <lua.h>

#define MODULE(name, opener) int opener(lua_State *L);
#include "modules.def"
#undef MODULE

/* Lets `require` find the bindings, the libraries and the embedded Lua sources. */
void register_modules(lua_State *L);

/* Pushes require(name), whatever a script has done to the globals. */
void require_module(lua_State *L, const char *name);
