#include "nn/mlp.h"

#include "api/network.h"
#include "api/random.h"
#include "api/tensor.h"
#include "modules.h"
#include "progress.h"

static void free_mlp(void *mlp) {
    mn_mlp_free(mlp);
}

static long long mlp_bytes(const void *mlp) {
    return ((const mn_mlp *)mlp)->network->count * (long long)sizeof(float);
}

static const object_type mlp_type = {"mn.Mlp", "meniscus.mlp", free_mlp, mlp_bytes};

int push_layers(lua_State *L, const mn_network *network) {
    lua_createtable(L, network->depth, 0);
    for (int i = 0; i < network->depth; i++) {
        const mn_tensor layer = mn_network_layer(network, i);
        mn_error error;
        finish_object(L, mn_tensor_copy(&layer, push_tensor(L), &error), &error);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

int option_hidden(lua_State *L, int index, int *widths, int most, int otherwise) {
    static const char WRONG[] = "\"hidden\" must be a list of widths";
    if (push_field(L, index, "hidden") == LUA_TNIL) {
        return otherwise;
    }
    luaL_argcheck(L, lua_istable(L, -1), index, WRONG);
    const int count = (int)lua_rawlen(L, -1);
    for (int i = 0; i < count && i < most; i++) {
        luaL_argcheck(L, lua_rawgeti(L, -1, i + 1) == LUA_TNUMBER, index, WRONG);
        widths[i] = check_int(L, -1);
        lua_pop(L, 1);
    }
    return count;
}

static int fit(lua_State *L) {
    lua_settop(L, 3);
    check_options(L, 3,
                  (const char *[]){"classes", "hidden", "random", "epochs", "batch", "rate",
                                   "penalty", "tolerance", NULL});
    const mn_tensor *features = check_tensor(L, 1);
    const mn_indices *labels = check_indices(L, 2);
    mn_mlp_options options = mn_mlp_defaults();
    options.depth = option_hidden(L, 3, options.hidden, MN_MLP_MOST_HIDDEN, options.depth);
    options.classes = option_int(L, 3, "classes", 0);
    options.epochs = option_int(L, 3, "epochs", options.epochs);
    options.batch = option_int(L, 3, "batch", options.batch);
    options.rate = (float)option_number(L, 3, "rate", options.rate);
    options.penalty = (float)option_number(L, 3, "penalty", options.penalty);
    options.tolerance = (float)option_number(L, 3, "tolerance", options.tolerance);
    mn_random *random = option_random(L, 3, &(mn_random){0});
    const mn_task task = silent_task(L);
    mn_mlp **mlp = (mn_mlp **)push_object(L, &mlp_type);
    mn_error error;
    return finish_object(L, mn_mlp_fit(features, labels, options, random, mlp, &task, &error),
                         &error);
}

static int probabilities(lua_State *L) {
    const mn_mlp *mlp = check_object(L, 1, &mlp_type);
    const mn_tensor *features = check_tensor(L, 2);
    mn_error error;
    return finish_object(L, mn_mlp_probabilities(mlp, features, push_tensor(L), &error), &error);
}

static int losses(lua_State *L) {
    const mn_mlp *mlp = check_object(L, 1, &mlp_type);
    mn_error error;
    return finish_object(L, mn_mlp_losses(mlp, push_tensor(L), &error), &error);
}

static int layers(lua_State *L) {
    const mn_mlp *mlp = check_object(L, 1, &mlp_type);
    return push_layers(L, mlp->network);
}

static int to_text(lua_State *L) {
    const mn_mlp *mlp = check_object(L, 1, &mlp_type);
    lua_pushfstring(L, "MLP of %I parameters after %I epochs", mlp->network->count, mlp->epochs);
    return 1;
}

int open_mlp(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"probabilities", probabilities},
                                       {"losses", losses},
                                       {"layers", layers},
                                       {"__tostring", to_text},
                                       {0}};
    static const luaL_Reg FUNCTIONS[] = {{"fit", fit}, {0}};
    define_type(L, &mlp_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
