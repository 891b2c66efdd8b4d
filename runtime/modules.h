#pragma once

#include <lua.h>

#define MODULE(name, opener) int opener(lua_State *L);
#include "modules.def"
#undef MODULE
