#pragma once

#include <meniscus/encoder.h>

#include "binding.h"

extern const object_type encoder_type;

static inline mn_encoder *check_encoder(lua_State *L, int index) {
    return check_object(L, index, &encoder_type);
}
