/* Tensors and indices to and from the Lua stack. */
#include "api/tensor.h"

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

int finish_pair(lua_State *L, int status, const mn_error *error) {
    finish_object(L, status, error);
    weigh_object(L, -2);
    return 2;
}

mn_tensor *test_tensor(lua_State *L, int index) {
    return test_object(L, index, &tensor_type);
}

/* Copies the nested list on top of the stack to `next`, and returns the place after it. */
static float *read_elements(lua_State *L, const mn_tensor *tensor, int axis, float *next) {
    const long long length = tensor->shape[axis];
    if (!lua_istable(L, -1) || (long long)lua_rawlen(L, -1) != length) {
        luaL_error(L, "the rows differ in length: the first has %I elements", length);
    }
    for (long long i = 1; i <= length; i++) {
        const int type = lua_rawgeti(L, -1, i);
        if (axis + 1 < tensor->rank) {
            next = read_elements(L, tensor, axis + 1, next);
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
    read_elements(L, *tensor, 0, (*tensor)->data);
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
