#pragma once

#include <meniscus/view.h>

#include "binding.h"

extern const object_type view_type;

static inline mn_view *check_view(lua_State *L, int index) {
    return check_object(L, index, &view_type);
}

static inline mn_view **push_view(lua_State *L) {
    return (mn_view **)push_object(L, &view_type);
}
