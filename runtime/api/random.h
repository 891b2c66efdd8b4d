#pragma once

#include <meniscus/random.h>

#include "binding.h"

extern const object_type random_type;

mn_random *check_random(lua_State *L, int index);
