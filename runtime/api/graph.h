#pragma once

#include <meniscus/graph.h>

#include "binding.h"

mn_graph *check_graph(lua_State *L, int index);
mn_graph **push_graph(lua_State *L);

extern const object_type pixel_graph_type;

/* mn.graph.pixels, and the methods of what it returns. */
int graph_pixels(lua_State *L);
void define_pixel_graphs(lua_State *L);
