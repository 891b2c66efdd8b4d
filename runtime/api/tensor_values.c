/* Tensors and indices to and from the Lua stack. */
#include <limits.h>

#include "api/tensor_parts.h"

static void free_tensor(void *tensor) {
    mn_tensor_free(tensor);
}

static long long tensor_bytes(const void *tensor) {
    return ((const mn_tensor *)tensor)->count * (long long)sizeof(float);
}

static void free_indices(void *indices) {
    mn_indices_free(indices);
}

static long long indices_bytes(const void *indices) {
    return ((const mn_indices *)indices)->count * (long long)sizeof(long long);
}

const object_type tensor_type = {"mn.Tensor", "meniscus.tensor", free_tensor, tensor_bytes};
const object_type indices_type = {"mn.Indices", "meniscus.indices", free_indices, indices_bytes};

mn_tensor **push_tensor(lua_State *L) {
    return (mn_tensor **)push_object(L, &tensor_type);
}

mn_indices **push_indices(lua_State *L) {
    return (mn_indices **)push_object(L, &indices_type);
}

mn_tensor *test_tensor(lua_State *L, int index) {
    return test_object(L, index, &tensor_type);
}

/* Copies the nested list on top of the stack to `next`, and returns the place after it. */
static float *read_elements(lua_State *L, const long long *shape, int rank, float *next) {
    const long long length = *shape;
    if (!lua_istable(L, -1) || (long long)lua_rawlen(L, -1) != length) {
        luaL_error(L, "the rows differ in length: the first has %I elements", length);
    }
    for (long long i = 1; i <= length; i++) {
        const int type = lua_rawgeti(L, -1, i);
        if (rank > 1) {
            next = read_elements(L, shape + 1, rank - 1, next);
        } else if (type == LUA_TNUMBER || type == LUA_TBOOLEAN) {
            *next++ = (float)(type == LUA_TNUMBER ? lua_tonumber(L, -1) : lua_toboolean(L, -1));
        } else {
            luaL_error(L, "element %I is a %s, not a number", i, lua_typename(L, type));
        }
        lua_pop(L, 1);
    }
    return next;
}

mn_tensor *check_tensor(lua_State *L, int index) {
    if (!lua_istable(L, index)) {
        return check_object(L, index, &tensor_type);
    }
    index = lua_absindex(L, index);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    long long shape[MN_TENSOR_MOST_AXES];
    int rank = 0;
    for (lua_pushvalue(L, index); lua_istable(L, -1); lua_rawgeti(L, -1, 1)) {
        luaL_argcheck(L, rank < MN_TENSOR_MOST_AXES, index, "a tensor has at most 4 axes");
        shape[rank++] = (long long)lua_rawlen(L, -1);
    }
    lua_pop(L, rank + 1);

    mn_tensor **tensor = push_tensor(L);
    mn_error error;
    finish_object(L, mn_tensor_new(rank, shape, tensor, &error), &error);
    lua_pushvalue(L, index);
    read_elements(L, (*tensor)->shape, rank, (*tensor)->data);
    lua_pop(L, 1);
    lua_replace(L, index);
    return *tensor;
}

long long check_position(lua_State *L, int index) {
    int whole = 0;
    const lua_Integer position = lua_tointegerx(L, index, &whole);
    if (!whole || position == 0 || lua_type(L, index) != LUA_TNUMBER) {
        luaL_error(
            L, "an index is a whole number from 1, or from -1 at the end, not %s",
            lua_type(L, index) == LUA_TNUMBER ? lua_tostring(L, index) : luaL_typename(L, index));
    }
    return position > 0 ? position - 1 : position;
}

void push_position(lua_State *L, long long position) {
    lua_pushinteger(L, position >= 0 ? position + 1 : position);
}

void push_positions(lua_State *L, const long long *positions, long long count) {
    lua_createtable(L, (int)count, 0);
    for (long long i = 0; i < count; i++) {
        push_position(L, positions[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

mn_indices *check_indices(lua_State *L, int index) {
    if (!lua_istable(L, index)) {
        return check_object(L, index, &indices_type);
    }
    index = lua_absindex(L, index);
    mn_indices **indices = push_indices(L);
    mn_error error;
    finish_object(L, mn_indices_new((long long)lua_rawlen(L, index), indices, &error), &error);
    for (long long i = 0; i < (*indices)->count; i++) {
        lua_rawgeti(L, index, i + 1);
        (*indices)->data[i] = check_position(L, -1);
        lua_pop(L, 1);
    }
    lua_replace(L, index);
    return *indices;
}

int check_shape(lua_State *L, int index, long long shape[MN_TENSOR_MOST_AXES]) {
    const bool listed = lua_istable(L, index);
    const lua_Unsigned rank =
        listed ? lua_rawlen(L, index) : (lua_Unsigned)(lua_gettop(L) - index + 1);
    luaL_argcheck(L, rank >= 1 && rank <= MN_TENSOR_MOST_AXES, index, "a shape has 1 to 4 lengths");
    for (int axis = 0; axis < (int)rank; axis++) {
        if (listed) {
            lua_rawgeti(L, index, axis + 1);
        } else {
            lua_pushvalue(L, index + axis);
        }
        int whole = 0;
        shape[axis] = lua_tointegerx(L, -1, &whole);
        luaL_argcheck(L, whole, listed ? index : index + axis, "a length is a whole number");
        lua_pop(L, 1);
    }
    return (int)rank;
}

int finish_value(lua_State *L, int status, const mn_error *error) {
    finish_object(L, status, error);
    const mn_tensor *result = test_tensor(L, -1);
    if (result && result->rank == 0) {
        lua_pushnumber(L, *result->data);
    }
    return 1;
}

const mn_tensor *check_operand(lua_State *L, int index, number_room *room) {
    if (lua_type(L, index) != LUA_TNUMBER) {
        return check_tensor(L, index);
    }
    *room = (number_room){{&room->value, 1, 0, {0}}, (float)lua_tonumber(L, index)};
    return &room->tensor;
}

int optional_axis(lua_State *L, int index, int otherwise) {
    if (lua_isnoneornil(L, index)) {
        return otherwise;
    }
    const int axis = check_int(L, index);
    luaL_argcheck(L, axis != 0, index, "axes count from 1, or from -1 at the end");
    return axis > 0 ? axis - 1 : axis;
}

void check_span(lua_State *L, int index, long long length, long long *first, long long *last) {
    *first = check_position(L, index);
    *last = -1;
    if (*first == 0 && luaL_optinteger(L, index + 1, -1) == 0) {
        *first = length; /* 1 to 0 is empty, as in a loop, but the core reads -1 as the end */
    } else if (!lua_isnoneornil(L, index + 1)) {
        *last = check_position(L, index + 1);
    }
}

void *check_parts(lua_State *L, int index, const object_type *type, long long *count) {
    luaL_checktype(L, index, LUA_TTABLE);
    *count = (long long)lua_rawlen(L, index);
    luaL_argcheck(L, *count < INT_MAX, index, "the list is too long");
    void **parts = push_scratch(L, *count, sizeof *parts);
    lua_createtable(L, (int)*count, 0); /* keeps alive the parts that were made from lists */
    for (long long i = 0; i < *count; i++) {
        if (lua_rawgeti(L, index, i + 1) != LUA_TTABLE && !test_object(L, -1, type)) {
            luaL_error(L, "part %I is a %s, not a %s or a list", i + 1, luaL_typename(L, -1),
                       type->name);
        }
        parts[i] = type == &tensor_type ? (void *)check_tensor(L, -1) : check_indices(L, -1);
        lua_rawseti(L, -2, i + 1);
    }
    return parts;
}

void set_indexing(lua_State *L, lua_CFunction index) {
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, index, 1);
    lua_setfield(L, -2, "__index");
}

bool push_method(lua_State *L) {
    if (lua_type(L, 2) != LUA_TSTRING) {
        return false;
    }
    lua_pushvalue(L, 2);
    lua_rawget(L, lua_upvalueindex(1));
    return true;
}

void make_callable(lua_State *L, lua_CFunction call) {
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, call);
    lua_setfield(L, -2, "__call");
    lua_setmetatable(L, -2);
}
