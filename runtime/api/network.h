#pragma once

/* What the bindings of the MLP and the GCN share. */

#include "api/random.h"
#include "nn/network.h"

extern const object_type gcn_type;

/* Pushes a list of copies of the layers. Returns 1. */
int push_layers(lua_State *L, const mn_network *network);

/* The option "random", or else `otherwise`, seeded with 0. */
mn_random *option_random(lua_State *L, int index, mn_random *otherwise);
