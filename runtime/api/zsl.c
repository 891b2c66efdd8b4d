#include "zsl/zsl.h"

#include "api/random.h"
#include "api/tensor.h"
#include "modules.h"
#include "progress.h"

static const char *const METHODS[] = {"ridge", "hinge", "sje", "ale", "eszsl", "dap", NULL};

static void free_zsl(void *zsl) {
    mn_zsl_free(zsl);
}

static long long zsl_bytes(const void *object) {
    const mn_zsl *zsl = object;
    const mn_tensor *learnt = zsl->sides ? zsl->sides : zsl->directions;
    return (zsl->seen->count + learnt->count) * (long long)sizeof(float);
}

static const object_type zsl_type = {"mn.ZslModel", "meniscus.native.zsl", free_zsl, zsl_bytes};

static int fit(lua_State *L) {
    lua_settop(L, 4);
    check_options(L, 4,
                  (const char *[]){"method", "random", "epochs", "rate", "class_penalty",
                                   "feature_penalty", NULL});
    const mn_tensor *features = check_tensor(L, 1);
    const mn_indices *labels = check_indices(L, 2);
    const mn_tensor *classes = check_tensor(L, 3);
    mn_zsl_options options = mn_zsl_defaults();
    options.method = option_choice(L, 4, "method", METHODS);
    options.epochs = option_int(L, 4, "epochs", options.epochs);
    options.rate = (float)option_number(L, 4, "rate", options.rate);
    options.class_penalty = (float)option_number(L, 4, "class_penalty", options.class_penalty);
    options.feature_penalty =
        (float)option_number(L, 4, "feature_penalty", options.feature_penalty);
    mn_random *random = option_random(L, 4, &(mn_random){0});
    const mn_task task = silent_task(L);
    mn_zsl **zsl = (mn_zsl **)push_object(L, &zsl_type);
    mn_error error;
    return finish_object(
        L, mn_zsl_fit(features, labels, classes, options, random, zsl, &task, &error), &error);
}

static int scores(lua_State *L) {
    const mn_tensor *features = check_tensor(L, 2);
    const mn_tensor *classes = check_tensor(L, 3);
    const mn_zsl *zsl = check_object(L, 1, &zsl_type);
    const mn_task task = silent_task(L);
    mn_error error;
    return finish_object(L, mn_zsl_scores(zsl, features, classes, push_tensor(L), &task, &error),
                         &error);
}

static int linear(lua_State *L) {
    const mn_tensor *classes = check_tensor(L, 2);
    const mn_zsl *zsl = check_object(L, 1, &zsl_type);
    mn_tensor **weights = push_tensor(L);
    mn_tensor **biases = push_tensor(L);
    mn_error error;
    return finish_pair(L, mn_zsl_linear(zsl, classes, weights, biases, &error), &error);
}

static int to_text(lua_State *L) {
    const mn_zsl *zsl = check_object(L, 1, &zsl_type);
    lua_pushfstring(L, "%s model of %I features and %I attributes, from %I classes",
                    METHODS[zsl->method], zsl->features.centre->count, zsl->seen->shape[1],
                    zsl->seen->shape[0]);
    return 1;
}

int open_zsl(lua_State *L) {
    static const luaL_Reg MEMBERS[] = {
        {"scores", scores}, {"linear", linear}, {"__tostring", to_text}, {0}};
    static const luaL_Reg FUNCTIONS[] = {{"fit", fit}, {0}};
    define_type(L, &zsl_type, MEMBERS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
