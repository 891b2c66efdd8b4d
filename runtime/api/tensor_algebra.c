/* mn.Tensor: products, factorisations and clusters. */
#include <limits.h>

#include "api/random.h"
#include "api/tensor_parts.h"
#include "progress.h"

static int matmul(lua_State *L) {
    check_options(L, 3, (const char *[]){"transpose", NULL});
    const mn_transposition which = option_choice(
        L, 3, "transpose", (const char *[]){"neither", "left", "right", "both", NULL});
    const mn_tensor *left = check_tensor(L, 1);
    const mn_tensor *right = check_tensor(L, 2);
    mn_error error;
    return finish_value(L, mn_tensor_matmul(left, right, which, push_tensor(L), &error), &error);
}

static int dot(lua_State *L) {
    const mn_tensor *left = check_tensor(L, 1);
    const mn_tensor *right = check_tensor(L, 2);
    double product = 0;
    mn_error error;
    check_status(L, mn_tensor_dot(left, right, &product, &error), &error);
    lua_pushnumber(L, product);
    return 1;
}

static int outer(lua_State *L) {
    const mn_tensor *left = check_tensor(L, 1);
    const mn_tensor *right = check_tensor(L, 2);
    mn_error error;
    return finish_object(L, mn_tensor_outer(left, right, push_tensor(L), &error), &error);
}

static int squared_distances(lua_State *L) {
    const mn_tensor *left = check_tensor(L, 1);
    const mn_tensor *right = lua_isnoneornil(L, 2) ? left : check_tensor(L, 2);
    mn_error error;
    return finish_object(L, mn_tensor_squared_distances(left, right, push_tensor(L), &error),
                         &error);
}

static mn_structure check_structure(lua_State *L, int index) {
    check_options(L, index, (const char *[]){"assume", NULL});
    return option_choice(L, index, "assume",
                         (const char *[]){"general", "positive", "lower", "upper", NULL});
}

static int solve(lua_State *L) {
    const mn_structure structure = check_structure(L, 3);
    const mn_tensor *matrix = check_tensor(L, 1);
    const mn_tensor *right = check_tensor(L, 2);
    mn_error error;
    return finish_object(L, mn_tensor_solve(matrix, right, structure, push_tensor(L), &error),
                         &error);
}

static int inverse(lua_State *L) {
    const mn_structure structure = check_structure(L, 2);
    const mn_tensor *matrix = check_tensor(L, 1);
    mn_error error;
    return finish_object(L, mn_tensor_inverse(matrix, structure, push_tensor(L), &error), &error);
}

static int cholesky(lua_State *L) {
    const mn_tensor *matrix = check_tensor(L, 1);
    mn_error error;
    return finish_object(L, mn_tensor_cholesky(matrix, push_tensor(L), &error), &error);
}

static int eigen(lua_State *L) {
    const mn_tensor *matrix = check_tensor(L, 1);
    const long long k = luaL_optinteger(L, 2, LLONG_MAX);
    mn_tensor **values = push_tensor(L);
    mn_error error;
    return finish_pair(L, mn_tensor_eigen(matrix, k, values, push_tensor(L), &error), &error);
}

static int kmeans(lua_State *L) {
    check_options(L, 3, (const char *[]){"random", "iterations", NULL});
    const mn_tensor *points = check_tensor(L, 1);
    const long long k = luaL_checkinteger(L, 2);
    const int iterations = option_int(L, 3, "iterations", 100);
    mn_random *random = option_random(L, 3, &(mn_random){0});
    const mn_task task = silent_task(L);
    mn_tensor **centres = push_tensor(L);
    mn_error error;
    return finish_pair(
        L, mn_tensor_kmeans(points, k, iterations, random, centres, push_indices(L), &task, &error),
        &error);
}

void add_tensor_algebra(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"matmul", matmul},     {"dot", dot},
        {"outer", outer},       {"squared_distances", squared_distances},
        {"solve", solve},       {"inverse", inverse},
        {"cholesky", cholesky}, {"eigen", eigen},
        {"kmeans", kmeans},     {0}};
    luaL_setfuncs(L, METHODS, 0);
}
