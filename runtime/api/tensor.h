#pragma once

#include <meniscus/tensor.h>

#include "binding.h"

extern const object_type tensor_type, indices_type;

/* These also accept a Lua list, which they replace on the stack with the object made from it. */
mn_tensor *check_tensor(lua_State *L, int index);
mn_indices *check_indices(lua_State *L, int index);

/* Null if the value is anything but a tensor. */
mn_tensor *test_tensor(lua_State *L, int index);

mn_tensor **push_tensor(lua_State *L);
mn_indices **push_indices(lua_State *L);

/* A position as the core counts: from 0, or from the end if negative. */
long long check_position(lua_State *L, int index);
void push_position(lua_State *L, long long position);
void push_positions(lua_State *L, const long long *positions, long long count); /* as a list */

/* Reads lengths from `index` to the top of the stack, or from one list there. Returns the rank. */
int check_shape(lua_State *L, int index, long long shape[MN_TENSOR_MOST_AXES]);
