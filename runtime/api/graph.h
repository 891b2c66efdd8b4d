#pragma once

#include <meniscus/graph.h>

#include "binding.h"

mn_graph *check_graph(lua_State *L, int index);
mn_graph **push_graph(lua_State *L);
