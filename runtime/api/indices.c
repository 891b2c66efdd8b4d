#include <string.h>

#include "api/tensor_parts.h"
#include "modules.h"

static int construct(lua_State *L) {
    lua_remove(L, 1);
    lua_settop(L, 1);
    check_indices(L, 1);
    return 1;
}

static int range(lua_State *L) {
    const bool from_one = lua_isnoneornil(L, 2);
    const long long first = from_one ? 1 : check_int(L, 1);
    const long long last = check_int(L, from_one ? 1 : 2);
    const long long step = luaL_opt(L, check_int, 3, 1);
    mn_error error;
    return finish_object(L, mn_indices_range(first - 1, last - 1, step, push_indices(L), &error),
                         &error);
}

static int concat(lua_State *L) {
    long long count = 0;
    const mn_indices *const *parts = check_parts(L, 1, &indices_type, &count);
    mn_error error;
    return finish_object(L, mn_indices_concat(parts, count, push_indices(L), &error), &error);
}

static int totable(lua_State *L) {
    const mn_indices *indices = check_indices(L, 1);
    push_positions(L, indices->data, indices->count);
    return 1;
}

static int totensor(lua_State *L) {
    const mn_indices *indices = check_indices(L, 1);
    mn_tensor **vector = push_tensor(L);
    mn_error error;
    check_status(L, mn_tensor_new_vector(indices->count, vector, &error), &error);
    for (long long i = 0; i < indices->count; i++) {
        (*vector)->data[i] = (float)(indices->data[i] + (indices->data[i] >= 0));
    }
    weigh_object(L, -1);
    return 1;
}

static int take(lua_State *L) {
    const mn_indices *indices = check_indices(L, 1);
    const mn_indices *positions = check_indices(L, 2);
    mn_error error;
    return finish_object(L, mn_indices_take(indices, positions, push_indices(L), &error), &error);
}

static int slice(lua_State *L) {
    const mn_indices *indices = check_indices(L, 1);
    long long first = 0;
    long long last = 0;
    check_span(L, 2, indices->count, &first, &last);
    mn_error error;
    return finish_object(L, mn_indices_slice(indices, first, last, push_indices(L), &error),
                         &error);
}

static int tally(lua_State *L, __typeof__(mn_indices_counts) *how) {
    const mn_indices *indices = check_indices(L, 1);
    const long long classes = luaL_checkinteger(L, 2);
    mn_error error;
    return finish_object(L, how(indices, classes, push_tensor(L), &error), &error);
}

static int one_hot(lua_State *L) {
    return tally(L, mn_indices_one_hot);
}

static int counts(lua_State *L) {
    return tally(L, mn_indices_counts);
}

static int lookup(lua_State *L) {
    const mn_indices *indices = check_indices(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    const long long length = (long long)lua_rawlen(L, 2);
    lua_createtable(L, (int)indices->count, 0);
    for (long long i = 0; i < indices->count; i++) {
        const long long position = indices->data[i];
        if (lua_rawgeti(L, 2, position + 1 + (position < 0 ? length : 0)) == LUA_TNIL) {
            return luaL_error(L, "the list has no entry %I", position + (position >= 0));
        }
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int read_index(lua_State *L) {
    if (push_method(L)) {
        return 1;
    }
    if (lua_type(L, 2) != LUA_TNUMBER) {
        return take(L);
    }
    const mn_indices *indices = check_indices(L, 1);
    const long long position = check_position(L, 2);
    if (position < -indices->count || position >= indices->count) {
        return 0;
    }
    push_position(L, indices->data[position < 0 ? position + indices->count : position]);
    return 1;
}

static int get_length(lua_State *L) {
    lua_pushinteger(L, check_indices(L, 1)->count);
    return 1;
}

static int equal(lua_State *L) {
    const mn_indices *a = test_object(L, 1, &indices_type);
    const mn_indices *b = test_object(L, 2, &indices_type);
    lua_pushboolean(L, a && b && a->count == b->count &&
                           memcmp(a->data, b->data, a->count * sizeof *a->data) == 0);
    return 1;
}

static int to_text(lua_State *L) {
    enum { WHOLE = 20, EDGE = 5 };
    const mn_indices *indices = check_indices(L, 1);
    lua_pushfstring(L, "indices of %I {", indices->count);
    for (long long i = 0; i < indices->count; i++) {
        const bool gap = indices->count > WHOLE && i == EDGE;
        i = gap ? indices->count - EDGE : i;
        lua_pushstring(L, gap ? ", ..., " : i > 0 ? ", " : "");
        push_position(L, indices->data[i]);
        lua_concat(L, 3);
    }
    lua_pushliteral(L, "}");
    lua_concat(L, 2);
    return 1;
}

int open_indices(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"totable", totable},
                                       {"totensor", totensor},
                                       {"take", take},
                                       {"slice", slice},
                                       {"one_hot", one_hot},
                                       {"counts", counts},
                                       {"lookup", lookup},
                                       {"__len", get_length},
                                       {"__eq", equal},
                                       {"__tostring", to_text},
                                       {0}};
    static const luaL_Reg FUNCTIONS[] = {{"range", range}, {"concat", concat}, {0}};
    define_type(L, &indices_type, METHODS);
    set_indexing(L, read_index);
    luaL_newlib(L, FUNCTIONS);
    make_callable(L, construct);
    return 1;
}
