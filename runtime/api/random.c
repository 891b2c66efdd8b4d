#include "api/random.h"

#include <stdlib.h>

#include "api/tensor_parts.h"
#include "modules.h"

const object_type random_type = {"mn.Random", "meniscus.random", free, NULL};

mn_random *check_random(lua_State *L, int index) {
    return check_object(L, index, &random_type);
}

mn_random *option_random(lua_State *L, int index, mn_random *otherwise) {
    mn_random *given = option_object(L, index, "random", &random_type);
    mn_random_seed(otherwise, 0, 0);
    return given ? given : otherwise;
}

static int construct(lua_State *L) {
    lua_remove(L, 1);
    const lua_Integer seed = luaL_checkinteger(L, 1);
    const lua_Integer stream = luaL_optinteger(L, 2, 0);
    mn_random_seed(push_zeroed(L, &random_type, sizeof(mn_random)), seed, stream);
    return 1;
}

static int draw(lua_State *L, double (*one)(mn_random *), __typeof__(mn_tensor_uniform) *many) {
    mn_random *random = check_random(L, 1);
    if (lua_gettop(L) == 1) {
        lua_pushnumber(L, one(random));
        return 1;
    }
    long long shape[MN_TENSOR_MOST_AXES];
    const int rank = check_shape(L, 2, shape);
    mn_error error;
    return finish_object(L, many(random, rank, shape, push_tensor(L), &error), &error);
}

static int uniform(lua_State *L) {
    return draw(L, mn_random_uniform, mn_tensor_uniform);
}

static int normal(lua_State *L) {
    return draw(L, mn_random_normal, mn_tensor_normal);
}

static int integer(lua_State *L) {
    mn_random *random = check_random(L, 1);
    const bool from_one = lua_isnoneornil(L, 3);
    const lua_Integer low = from_one ? 1 : luaL_checkinteger(L, 2);
    const lua_Integer high = luaL_checkinteger(L, from_one ? 2 : 3);
    if (low > high || (lua_Unsigned)high - (lua_Unsigned)low >= LUA_MAXINTEGER) {
        return luaL_error(L, "cannot draw from %I to %I", low, high);
    }
    lua_pushinteger(L, low + mn_random_below(random, high - low + 1));
    return 1;
}

static int pick(lua_State *L) {
    luaL_argexpected(L, lua_istable(L, 2) || lua_isuserdata(L, 2), 2, "list");
    const lua_Integer length = luaL_len(L, 2);
    luaL_argcheck(L, length > 0, 2, "the list is empty");
    lua_geti(L, 2, 1 + mn_random_below(check_random(L, 1), length));
    return 1;
}

static int sample(lua_State *L) {
    mn_random *random = check_random(L, 1);
    const long long bound = luaL_checkinteger(L, 2);
    const long long count = luaL_checkinteger(L, 3);
    mn_error error;
    return finish_object(L, mn_indices_sample(random, bound, count, push_indices(L), &error),
                         &error);
}

static int permutation(lua_State *L) {
    lua_settop(L, 2);
    lua_pushvalue(L, 2);
    return sample(L);
}

static int weighted(lua_State *L) {
    const mn_tensor *weights = check_tensor(L, 2);
    long long position = 0;
    mn_error error;
    check_status(L, mn_tensor_draw(check_random(L, 1), weights, &position, &error), &error);
    push_position(L, position);
    return 1;
}

static int shuffle(lua_State *L) {
    mn_random *random = check_random(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    for (lua_Integer i = (lua_Integer)lua_rawlen(L, 2); i > 1; i--) {
        const lua_Integer other = 1 + mn_random_below(random, i);
        lua_rawgeti(L, 2, i);
        lua_rawgeti(L, 2, other);
        lua_rawseti(L, 2, i);
        lua_rawseti(L, 2, other);
    }
    return 1;
}

int open_random(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"uniform", uniform},   {"normal", normal},   {"integer", integer},
        {"pick", pick},         {"sample", sample},   {"permutation", permutation},
        {"weighted", weighted}, {"shuffle", shuffle}, {0}};
    define_type(L, &random_type, METHODS);
    lua_newtable(L);
    make_callable(L, construct);
    return 1;
}
