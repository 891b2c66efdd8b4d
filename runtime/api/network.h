#pragma once

/* What the bindings of the MLP and the GCN share. */

#include "api/random.h"
#include "gcn/gcn.h"

extern const object_type gcn_type;

/* Pushes nil for a null pointer. Returns 1. */
int push_gcn_copy(lua_State *L, const mn_gcn *gcn);

/* Pushes a list of copies of the layers. Returns 1. */
int push_layers(lua_State *L, const mn_network *network);

/* The option "random", or else `otherwise`, seeded with 0. */
mn_random *option_random(lua_State *L, int index, mn_random *otherwise);
