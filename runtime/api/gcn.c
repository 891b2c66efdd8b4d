#include "gcn/gcn.h"

#include "api/graph.h"
#include "api/network.h"
#include "api/random.h"
#include "api/tensor.h"
#include "archive/archive.h"
#include "modules.h"
#include "progress.h"

static void free_gcn(void *gcn) {
    mn_gcn_free(gcn);
}

static long long gcn_bytes(const void *gcn) {
    return ((const mn_gcn *)gcn)->network->count * (long long)sizeof(float);
}

const object_type gcn_type = {"mn.Gcn", "meniscus.gcn", free_gcn, gcn_bytes};

static mn_gcn *check_gcn(lua_State *L) {
    return check_object(L, 1, &gcn_type);
}

static mn_gcn **push_gcn(lua_State *L) {
    return (mn_gcn **)push_object(L, &gcn_type);
}

int push_gcn_copy(lua_State *L, const mn_gcn *gcn) {
    if (!gcn) {
        lua_pushnil(L);
        return 1;
    }
    mn_error error;
    return finish_object(L, mn_gcn_copy(gcn, push_gcn(L), &error), &error);
}

/* Leaves the array on the stack. */
static mn_pixel_graphs check_graphs(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    const long long count = (long long)lua_rawlen(L, index);
    const mn_pixel_graph **each = (const mn_pixel_graph **)push_scratch(L, count, sizeof *each);
    for (long long i = 0; i < count; i++) {
        lua_rawgeti(L, index, i + 1);
        each[i] = test_object(L, -1, &pixel_graph_type);
        luaL_argcheck(L, each[i], index, "each graph must come from mn.graph.pixels");
        lua_pop(L, 1);
    }
    return (mn_pixel_graphs){each, count};
}

static int construct(lua_State *L) {
    lua_settop(L, 1);
    check_options(L, 1, (const char *[]){"channels", "node_features", "random", NULL});
    const int channels = option_int(L, 1, "channels", MN_GCN_CHANNELS);
    const bool node_features = option_boolean(L, 1, "node_features", false);
    mn_random *random = option_random(L, 1, &(mn_random){0});
    mn_error error;
    return finish_object(L, mn_gcn_new(channels, node_features, random, push_gcn(L), &error),
                         &error);
}

static int from_layers(lua_State *L) {
    const mn_tensor *first = check_tensor(L, 1);
    const mn_tensor *second = check_tensor(L, 2);
    mn_error error;
    return finish_object(L, mn_gcn_from_layers(first, second, push_gcn(L), &error), &error);
}

static int read_file(const char *path, mn_gcn **out, mn_error *error) {
    MN_OWNED(mn_archive) archive = NULL;
    MN_TRY(mn_archive_open(path, &archive, error));
    return mn_gcn_read(archive, out, error);
}

static int load(lua_State *L) {
    const char *path = check_text(L, 1);
    mn_error error;
    return finish_object(L, read_file(path, push_gcn(L), &error), &error);
}

static int save(lua_State *L) {
    mn_error error;
    check_status(L, mn_gcn_save(check_gcn(L), check_text(L, 2), &error), &error);
    return 0;
}

static int embed(lua_State *L) {
    const mn_gcn *gcn = check_gcn(L);
    const mn_pixel_graphs graphs = check_graphs(L, 2);
    const mn_task task = silent_task(L);
    mn_error error;
    return finish_object(L, mn_gcn_embed(gcn, graphs, push_tensor(L), &task, &error), &error);
}

static int backward(lua_State *L) {
    const mn_gcn *gcn = check_gcn(L);
    const mn_tensor *slopes = check_tensor(L, 3);
    const mn_pixel_graphs graphs = check_graphs(L, 2);
    mn_gcn **gradients = push_gcn(L);
    mn_error error;
    finish_object(L, mn_gcn_backward(gcn, graphs, slopes, gradients, &error), &error);
    return push_layers(L, (*gradients)->network);
}

static int tune(lua_State *L) {
    lua_settop(L, 4);
    check_options(L, 4, (const char *[]){"classes", "iterations", "random", NULL});
    const mn_gcn *gcn = check_gcn(L);
    const mn_pixel_graphs graphs = check_graphs(L, 2);
    const mn_indices *labels = check_indices(L, 3);
    const mn_gcn_tuning options = {option_int(L, 4, "classes", 0),
                                   option_int(L, 4, "iterations", MN_GCN_ITERATIONS)};
    mn_random *random = option_random(L, 4, &(mn_random){0});
    const mn_task task = silent_task(L);
    double f1 = 0;
    mn_error error;
    finish_object(
        L, mn_gcn_tune(gcn, graphs, labels, options, random, push_gcn(L), &f1, &task, &error),
        &error);
    lua_pushnumber(L, f1);
    return 2;
}

static int layers(lua_State *L) {
    return push_layers(L, check_gcn(L)->network);
}

static int to_text(lua_State *L) {
    const mn_gcn *gcn = check_gcn(L);
    lua_pushfstring(L, "GCN of %d channels, %s node features", mn_gcn_width(gcn),
                    mn_gcn_has_node_features(gcn) ? "with" : "without");
    return 1;
}

int open_gcn(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"embed", embed},
                                       {"backward", backward},
                                       {"tune", tune},
                                       {"layers", layers},
                                       {"save", save},
                                       {"__tostring", to_text},
                                       {0}};
    static const luaL_Reg FUNCTIONS[] = {
        {"new", construct}, {"from_layers", from_layers}, {"load", load}, {0}};
    define_type(L, &gcn_type, METHODS);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
