/* mn.Tensor: arithmetic, reductions and ordering. Methods that differ only in an enum share one
 * function, which finds the enum in its upvalue. */
#include <math.h>

#include "api/tensor_parts.h"

static int variant(lua_State *L) {
    return (int)lua_tointeger(L, lua_upvalueindex(1));
}

static int map(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    mn_error error;
    return finish_object(L, mn_tensor_map(tensor, variant(L), push_tensor(L), &error), &error);
}

static int combine(lua_State *L) {
    number_room rooms[2];
    const mn_tensor *left = check_operand(L, 1, &rooms[0]);
    const mn_tensor *right = check_operand(L, 2, &rooms[1]);
    mn_error error;
    return finish_value(L, mn_tensor_combine(left, variant(L), right, push_tensor(L), &error),
                        &error);
}

static int clamp(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const float low = (float)luaL_optnumber(L, 2, -INFINITY);
    const float high = (float)luaL_optnumber(L, 3, INFINITY);
    mn_error error;
    return finish_object(L, mn_tensor_clamp(tensor, low, high, push_tensor(L), &error), &error);
}

static int where(lua_State *L) {
    number_room rooms[2];
    const mn_tensor *mask = check_tensor(L, 1);
    const mn_tensor *chosen = check_operand(L, 2, &rooms[0]);
    const mn_tensor *otherwise = check_operand(L, 3, &rooms[1]);
    mn_error error;
    return finish_object(L, mn_tensor_where(mask, chosen, otherwise, push_tensor(L), &error),
                         &error);
}

static int equal(lua_State *L) {
    const mn_tensor *a = test_tensor(L, 1);
    const mn_tensor *b = test_tensor(L, 2);
    lua_pushboolean(L, a && b && mn_tensor_close(a, b, 0, 0));
    return 1;
}

static int allclose(lua_State *L) {
    const mn_tensor *a = check_tensor(L, 1);
    const mn_tensor *b = check_tensor(L, 2);
    lua_pushboolean(L,
                    mn_tensor_close(a, b, luaL_optnumber(L, 3, 1e-5), luaL_optnumber(L, 4, 1e-6)));
    return 1;
}

static bool optional_flag(lua_State *L, int index) {
    luaL_argexpected(L, lua_isnoneornil(L, index) || lua_isboolean(L, index), index, "boolean");
    return lua_toboolean(L, index);
}

static int reduce(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const mn_reduction reduction = variant(L);
    const bool keep = optional_flag(L, 3);
    mn_error error;
    if (!lua_isnoneornil(L, 2)) {
        const int axis = optional_axis(L, 2, 0);
        return finish_value(
            L, mn_tensor_reduce(tensor, reduction, axis, keep, push_tensor(L), &error), &error);
    }
    double result = 0;
    check_status(L, mn_tensor_reduce_all(tensor, reduction, &result, &error), &error);
    if (reduction == MN_ANY || reduction == MN_ALL) {
        lua_pushboolean(L, result != 0);
    } else {
        lua_pushnumber(L, result);
    }
    return 1;
}

static int quantile(lua_State *L) {
    const bool median = variant(L);
    const int at = median ? 2 : 3;
    mn_tensor tensor = *check_tensor(L, 1);
    if (lua_isnoneornil(L, at)) {
        tensor = (mn_tensor){tensor.data, tensor.count, 1, {tensor.count}};
    }
    const double share = median ? 0.5 : luaL_checknumber(L, 2);
    const int axis = optional_axis(L, at, 0);
    const bool keep = optional_flag(L, at + 1) && !lua_isnoneornil(L, at);
    mn_error error;
    return finish_value(L, mn_tensor_quantile(&tensor, share, axis, keep, push_tensor(L), &error),
                        &error);
}

static int locate(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const int axis = optional_axis(L, 2, 0);
    mn_error error;
    if (!lua_isnoneornil(L, 2)) {
        return finish_object(L, mn_tensor_locate(tensor, variant(L), axis, push_indices(L), &error),
                             &error);
    }
    long long position = 0;
    check_status(L, mn_tensor_locate_all(tensor, variant(L), &position, &error), &error);
    push_position(L, position);
    return 1;
}

enum { CUMSUM, SOFTMAX, NORMALISE };

static int along(lua_State *L) {
    static __typeof__(mn_tensor_cumsum) *const FUNCTIONS[] = {[CUMSUM] = mn_tensor_cumsum,
                                                              [SOFTMAX] = mn_tensor_softmax,
                                                              [NORMALISE] = mn_tensor_normalise};
    const mn_tensor *tensor = check_tensor(L, 1);
    const int axis = optional_axis(L, 2, -1);
    mn_error error;
    return finish_object(L, FUNCTIONS[variant(L)](tensor, axis, push_tensor(L), &error), &error);
}

static int sort(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const int axis = optional_axis(L, 2, -1);
    const bool descending = optional_flag(L, 3);
    mn_error error;
    const int status = variant(L)
                           ? mn_tensor_argsort(tensor, axis, descending, push_indices(L), &error)
                           : mn_tensor_sort(tensor, axis, descending, push_tensor(L), &error);
    return finish_object(L, status, &error);
}

static int top(lua_State *L) {
    const mn_tensor *tensor = check_tensor(L, 1);
    const long long k = luaL_checkinteger(L, 2);
    const int axis = optional_axis(L, 3, -1);
    mn_tensor **values = push_tensor(L);
    mn_error error;
    return finish_pair(L, mn_tensor_top(tensor, k, axis, values, push_indices(L), &error), &error);
}

static const struct {
    const char *name;
    lua_CFunction function;
    int variant;
} METHODS[] = {{"__unm", map, MN_NEGATE},
               {"abs", map, MN_ABS},
               {"sqrt", map, MN_SQRT},
               {"exp", map, MN_EXP},
               {"log", map, MN_LOG},
               {"tanh", map, MN_TANH},
               {"sigmoid", map, MN_SIGMOID},
               {"sin", map, MN_SIN},
               {"cos", map, MN_COS},
               {"floor", map, MN_FLOOR},
               {"ceil", map, MN_CEIL},
               {"round", map, MN_ROUND},
               {"sign", map, MN_SIGN},
               {"isnan", map, MN_IS_NAN},
               {"isfinite", map, MN_IS_FINITE},
               {"__add", combine, MN_ADD},
               {"__sub", combine, MN_SUBTRACT},
               {"__mul", combine, MN_MULTIPLY},
               {"__div", combine, MN_DIVIDE},
               {"__pow", combine, MN_POWER},
               {"__mod", combine, MN_MODULO},
               {"__idiv", combine, MN_FLOOR_DIVIDE},
               {"maximum", combine, MN_MAXIMUM},
               {"minimum", combine, MN_MINIMUM},
               {"lt", combine, MN_LESS},
               {"le", combine, MN_LESS_OR_EQUAL},
               {"gt", combine, MN_GREATER},
               {"ge", combine, MN_GREATER_OR_EQUAL},
               {"eq", combine, MN_EQUAL},
               {"ne", combine, MN_NOT_EQUAL},
               {"clamp", clamp, 0},
               {"where", where, 0},
               {"__eq", equal, 0},
               {"allclose", allclose, 0},
               {"sum", reduce, MN_SUM},
               {"mean", reduce, MN_MEAN},
               {"var", reduce, MN_VARIANCE},
               {"std", reduce, MN_DEVIATION},
               {"norm", reduce, MN_NORM},
               {"min", reduce, MN_SMALLEST},
               {"max", reduce, MN_LARGEST},
               {"any", reduce, MN_ANY},
               {"all", reduce, MN_ALL},
               {"quantile", quantile, false},
               {"median", quantile, true},
               {"argmin", locate, false},
               {"argmax", locate, true},
               {"cumsum", along, CUMSUM},
               {"softmax", along, SOFTMAX},
               {"normalise", along, NORMALISE},
               {"sort", sort, false},
               {"argsort", sort, true},
               {"top", top, 0},
               {0}};

void add_tensor_arithmetic(lua_State *L) {
    for (int i = 0; METHODS[i].name; i++) {
        lua_pushinteger(L, METHODS[i].variant);
        lua_pushcclosure(L, METHODS[i].function, 1);
        lua_setfield(L, -2, METHODS[i].name);
    }
}
