/* mn.tensor: making, arranging, indexing, text and files. */

#include "api/tensor_parts.h"
#include "base/file.h"
#include "modules.h"

static int copy(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    mn_error error;
    return finish_object(L, mn_tensor_copy(tensor, push_tensor(L), &error), &error);
}

static int construct(lua_State *L) {
    lua_remove(L, 1);
    return copy(L);
}

static int filled(lua_State *L, float value) {
    long long shape[MN_TENSOR_MOST_AXES];
    const int rank = check_shape(L, 1, shape);
    mn_error error;
    return finish_object(L, mn_tensor_full(rank, shape, value, push_tensor(L), &error), &error);
}

static int zeros(lua_State *L) {
    return filled(L, 0);
}

static int ones(lua_State *L) {
    return filled(L, 1);
}

static int full(lua_State *L) {
    const float value = (float)luaL_checknumber(L, 2);
    luaL_argcheck(L, lua_gettop(L) == 2, 3, "give the shape as a list, then the value");
    lua_settop(L, 1);
    return filled(L, value);
}

static int identity(lua_State *L) {
    const long long size = luaL_checkinteger(L, 1);
    mn_error error;
    return finish_object(L, mn_tensor_identity(size, push_tensor(L), &error), &error);
}

static int range(lua_State *L) {
    const bool from_one = lua_isnoneornil(L, 2);
    const double first = from_one ? 1 : luaL_checknumber(L, 1);
    const double last = luaL_checknumber(L, from_one ? 1 : 2);
    const double step = luaL_optnumber(L, 3, 1);
    mn_error error;
    return finish_object(L, mn_tensor_range(first, last, step, push_tensor(L), &error), &error);
}

static int linspace(lua_State *L) {
    const double first = luaL_checknumber(L, 1);
    const double last = luaL_checknumber(L, 2);
    const long long count = luaL_checkinteger(L, 3);
    mn_error error;
    return finish_object(L, mn_tensor_linspace(first, last, count, push_tensor(L), &error), &error);
}

static int join(lua_State *L, __typeof__(mn_tensor_concat) *how) {
    const int axis = optional_axis(L, 2, 0);
    long long count = 0;
    const mn_tensor *const *parts = check_parts(L, 1, &tensor_type, &count);
    mn_error error;
    return finish_object(L, how(parts, count, axis, push_tensor(L), &error), &error);
}

static int concat(lua_State *L) {
    return join(L, mn_tensor_concat);
}

static int stack(lua_State *L) {
    return join(L, mn_tensor_stack);
}

/* Hands the call, with its arguments, to meniscus.tables if the path is that of a CSV file. */
static bool pass_on_csv(lua_State *L, const char *path, const char *function) {
    if (!mn_has_extension(path, (const char *[]){".csv"}, 1)) {
        return false;
    }
    require_module(L, "meniscus.tables");
    lua_getfield(L, -1, function);
    lua_insert(L, 1);
    lua_pop(L, 1);
    lua_call(L, lua_gettop(L) - 1, 1);
    return true;
}

static int load(lua_State *L) {
    const char *path = check_text(L, 1);
    if (pass_on_csv(L, path, "load_tensor")) {
        return 1;
    }
    mn_error error;
    return finish_object(L, mn_tensor_load_npy(path, push_tensor(L), &error), &error);
}

static int save(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const char *path = check_text(L, 2);
    if (!pass_on_csv(L, path, "save_tensor")) {
        mn_error error;
        check_status(L, mn_tensor_save_npy(tensor, path, &error), &error);
    }
    return 0;
}

static const float *push_elements(lua_State *L, const long long *lengths, int rank,
                                  const float *next) {
    if (rank == 0) {
        lua_pushnumber(L, *next);
        return next + 1;
    }
    lua_createtable(L, (int)*lengths, 0);
    for (long long i = 1; i <= *lengths; i++) {
        next = push_elements(L, lengths + 1, rank - 1, next);
        lua_rawseti(L, -2, i);
    }
    return next;
}

static int totable(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    push_elements(L, tensor->shape, tensor->rank, tensor->data);
    return 1;
}

static int to_text(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    char text[MN_TENSOR_TEXT_SIZE];
    mn_tensor_format(tensor, text);
    lua_pushstring(L, text);
    return 1;
}

static int get_shape(lua_State *L) {
    const mn_tensor tensor = *check_tensor(L, 1);
    lua_createtable(L, tensor.rank, 0);
    for (int axis = 0; axis < tensor.rank; axis++) {
        lua_pushinteger(L, tensor.shape[axis]);
        lua_rawseti(L, -2, axis + 1);
    }
    return 1;
}

static long long length_of(lua_State *L, const mn_tensor *tensor, int axis) {
    long long length = 0;
    mn_error error;
    check_status(L, mn_tensor_length(tensor, axis, &length, &error), &error);
    return length;
}

static int get_size(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    lua_pushinteger(
        L, lua_isnoneornil(L, 2) ? tensor->count : length_of(L, tensor, optional_axis(L, 2, 0)));
    return 1;
}

static int get_length(lua_State *L) {
    lua_pushinteger(L, length_of(L, check_tensor(L, 1), 0));
    return 1;
}

static int reshape(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    long long shape[MN_TENSOR_MOST_AXES];
    const int rank = check_shape(L, 2, shape);
    mn_error error;
    return finish_object(L, mn_tensor_reshape(tensor, rank, shape, push_tensor(L), &error), &error);
}

static int transpose(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const int axis = optional_axis(L, 2, 0);
    const int other = optional_axis(L, 3, -1);
    mn_error error;
    return finish_object(L, mn_tensor_transpose(tensor, axis, other, push_tensor(L), &error),
                         &error);
}

static int diagonal(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    mn_error error;
    return finish_object(L, mn_tensor_diagonal(tensor, push_tensor(L), &error), &error);
}

static int slice(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const int axis = optional_axis(L, 2, 0);
    long long first = 0;
    long long last = 0;
    check_span(L, 3, length_of(L, tensor, axis), &first, &last);
    mn_error error;
    return finish_object(L, mn_tensor_slice(tensor, axis, first, last, push_tensor(L), &error),
                         &error);
}

static int take(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const mn_indices *indices = check_indices(L, 2);
    const int axis = optional_axis(L, 3, 0);
    mn_error error;
    return finish_object(L, mn_tensor_take(tensor, indices, axis, push_tensor(L), &error), &error);
}

static int nonzero(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    mn_error error;
    return finish_object(L, mn_tensor_nonzero(tensor, push_indices(L), &error), &error);
}

/* The element at the `count` indices that follow the tensor on the stack. */
static float *check_element(lua_State *L, const mn_tensor *tensor, int count) {
    long long positions[MN_TENSOR_MOST_AXES] = {0};
    for (int axis = 0; axis < count && axis < MN_TENSOR_MOST_AXES; axis++) {
        positions[axis] = check_position(L, 2 + axis);
    }
    long long offset = 0;
    mn_error error;
    check_status(L, mn_tensor_offset(tensor, positions, count, &offset, &error), &error);
    return tensor->data + offset;
}

/* t[i][j] = x would change a copy and be lost in silence, so rows are marked and refuse it. */
static mn_tensor *check_changeable(lua_State *L) {
    mn_tensor *tensor = check_object(L, 1, &tensor_type);
    if (lua_getiuservalue(L, 1, 1) != LUA_TNIL) {
        luaL_error(
            L, "t[i] is a copy of a row: change t with t:set(i, j, value), or work on t[i]:copy()");
    }
    lua_pop(L, 1);
    return tensor;
}

static int get(lua_State *L) {
    lua_pushnumber(L, *check_element(L, check_tensor(L, 1), lua_gettop(L) - 1));
    return 1;
}

static int set(lua_State *L) {
    const mn_tensor *tensor = check_changeable(L);
    const float value = (float)luaL_checknumber(L, lua_gettop(L));
    *check_element(L, tensor, lua_gettop(L) - 2) = value;
    return 0;
}

static int read_index(lua_State *L) {
    if (push_method(L)) {
        return 1;
    }
    const mn_tensor *tensor = check_tensor(L, 1);
    mn_error error;
    if (lua_type(L, 2) != LUA_TNUMBER) {
        const mn_tensor *mask = test_tensor(L, 2);
        return mask ? finish_object(L, mn_tensor_take_masked(tensor, mask, push_tensor(L), &error),
                                    &error)
                    : take(L);
    }
    const long long position = check_position(L, 2);
    if (position == tensor->shape[0]) {
        return 0; /* where ipairs stops */
    }
    if (tensor->rank == 1) {
        lua_pushnumber(L, *check_element(L, tensor, 1));
        return 1;
    }
    finish_object(L, mn_tensor_row(tensor, position, push_tensor(L), &error), &error);
    lua_pushboolean(L, true);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

static int write_index(lua_State *L) {
    mn_tensor *tensor = check_changeable(L);
    number_room room;
    const mn_tensor *values = check_operand(L, 3, &room);
    const mn_tensor *mask = test_tensor(L, 2);
    mn_error error;
    if (mask) {
        check_status(L, mn_tensor_put_masked(tensor, mask, values, &error), &error);
    } else if (lua_type(L, 2) != LUA_TNUMBER) {
        check_status(L, mn_tensor_put(tensor, check_indices(L, 2), values, &error), &error);
    } else if (tensor->rank == 1 && values->rank == 0) {
        *check_element(L, tensor, 1) = *values->data;
    } else {
        const mn_indices row = {&(long long){check_position(L, 2)}, 1};
        check_status(L, mn_tensor_put(tensor, &row, values, &error), &error);
    }
    return 0;
}

int open_tensor(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"save", save},
                                       {"totable", totable},
                                       {"shape", get_shape},
                                       {"size", get_size},
                                       {"copy", copy},
                                       {"reshape", reshape},
                                       {"transpose", transpose},
                                       {"diagonal", diagonal},
                                       {"slice", slice},
                                       {"take", take},
                                       {"nonzero", nonzero},
                                       {"get", get},
                                       {"set", set},
                                       {"__len", get_length},
                                       {"__tostring", to_text},
                                       {"__newindex", write_index},
                                       {0}};
    static const luaL_Reg FUNCTIONS[] = {{"zeros", zeros},   {"ones", ones},
                                         {"full", full},     {"identity", identity},
                                         {"range", range},   {"linspace", linspace},
                                         {"concat", concat}, {"stack", stack},
                                         {"load", load},     {0}};
    define_type(L, &tensor_type, METHODS);
    add_tensor_arithmetic(L);
    add_tensor_algebra(L);
    set_indexing(L, read_index);
    luaL_newlib(L, FUNCTIONS);
    make_callable(L, construct);
    return 1;
}
