#pragma once

/* What the bindings of tensors, indices and random numbers share among themselves. */

#include "api/tensor.h"

/* finish_object(), but a tensor without axes becomes a Lua number. */
int finish_value(lua_State *L, int status, const mn_error *error);

/* A tensor, a list, or a number, which is dressed as a tensor in `room`. */
typedef struct {
    mn_tensor tensor;
    float value;
} number_room;
const mn_tensor *check_operand(lua_State *L, int index, number_room *room);

/* An axis as the core counts. */
int optional_axis(lua_State *L, int index, int otherwise);

/* The ends of a slice, from `index` and the optional argument after it. */
void check_span(lua_State *L, int index, long long length, long long *first, long long *last);

/* An array of the tensors, or the indices, in a list. It lasts while the stack is not popped. */
void *check_parts(lua_State *L, int index, const object_type *type, long long *count);

/* Gives the metatable on top an __index function, in which push_method() finds named keys. */
void set_indexing(lua_State *L, lua_CFunction index);
bool push_method(lua_State *L);

/* Makes the module on top callable; `call` gets the module as its first argument. */
void make_callable(lua_State *L, lua_CFunction call);

/* These add methods to the metatable on top. */
void add_tensor_arithmetic(lua_State *L);
void add_tensor_algebra(lua_State *L);
