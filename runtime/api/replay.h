#pragma once

#include <meniscus/replay.h>

#include "binding.h"

/* Reads "capacity", "alpha" and "beta" from a table of options that has been checked. */
mn_replay_options option_replay(lua_State *L, int index);
