#pragma once

#include <meniscus/random.h>

#include "binding.h"

extern const object_type random_type;

mn_random *check_random(lua_State *L, int index);

/* The option "random", or else `otherwise`, seeded with 0. */
mn_random *option_random(lua_State *L, int index, mn_random *otherwise);
