#include <meniscus/forest.h>

#include "api/random.h"
#include "api/tensor.h"
#include "modules.h"
#include "progress.h"

static void free_forest(void *forest) {
    mn_forest_free(forest);
}

static long long forest_bytes(const void *forest) {
    return mn_forest_bytes(forest);
}

static const object_type forest_type = {"mn.native.Forest", "meniscus.native.forest", free_forest,
                                        forest_bytes};

static int fit(lua_State *L) {
    check_options(L, 4, (const char *const[]){"classes", "trees", "sample", NULL});
    const mn_forest_options options = {.classes = option_int(L, 4, "classes", 0),
                                       .trees = option_int(L, 4, "trees", 0),
                                       .sample = option_int(L, 4, "sample", 0)};
    const mn_tensor *points = check_tensor(L, 1);
    const mn_indices *labels = check_indices(L, 2);
    mn_random *random = check_random(L, 3);
    mn_forest **forest = (mn_forest **)push_object(L, &forest_type);
    const mn_task task = silent_task(L);
    mn_error error;
    return finish_object(L, mn_forest_fit(points, labels, options, random, forest, &task, &error),
                         &error);
}

static int probabilities(lua_State *L) {
    const mn_tensor *points = check_tensor(L, 2);
    const mn_forest *forest = check_object(L, 1, &forest_type);
    mn_error error;
    return finish_object(L, mn_forest_probabilities(forest, points, push_tensor(L), &error),
                         &error);
}

static int gains(lua_State *L) {
    const mn_forest *forest = check_object(L, 1, &forest_type);
    mn_error error;
    return finish_object(L, mn_forest_gains(forest, push_tensor(L), &error), &error);
}

int open_forest(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"probabilities", probabilities}, {"gains", gains}, {0}};
    static const luaL_Reg FUNCTIONS[] = {{"fit", fit}, {0}};
    define_type(L, &forest_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
