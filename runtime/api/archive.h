#pragma once

#include <meniscus/archive.h>

#include "binding.h"

/* A table of tensors and strings by name. The entries point into it, and are left on the stack. */
const mn_archive_entry *check_entries(lua_State *L, int index, long long *count);
