#pragma once

#include <meniscus/image.h>

#include "binding.h"

extern const object_type image_type;

static inline mn_image *check_image(lua_State *L, int index) {
    return check_object(L, index, &image_type);
}

static inline mn_image **push_image(lua_State *L) {
    return (mn_image **)push_object(L, &image_type);
}

/* An mn_sample_format, from its name. */
int check_sample_format(lua_State *L, int index, const char *otherwise);

extern const luaL_Reg IMAGE_OPERATIONS[];

/* Pushes a matrix of mn_measure as a table of its columns by name. */
void push_measures(lua_State *L, const mn_tensor *table);
