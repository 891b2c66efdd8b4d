#pragma once

#include "binding.h"

/* The numbers along one axis of a plot. They are doubles, since a tensor's floats would merge
 * neighbouring timestamps, and each is either finite or NaN for a missing one. */
typedef struct {
    long long count;
    double values[];
} column;

const column *check_column(lua_State *L, int index);
