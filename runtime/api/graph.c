#include "api/graph.h"

#include "api/tensor.h"
#include "modules.h"
#include "progress.h"

static void free_graph(void *graph) {
    mn_graph_free(graph);
}

static long long graph_bytes(const void *object) {
    const mn_graph *graph = object;
    return (graph->rows + graph->starts[graph->rows]) *
           (long long)(sizeof *graph->targets + sizeof *graph->weights);
}

static const object_type graph_type = {"mn.Graph", "meniscus.graph", free_graph, graph_bytes};

mn_graph *check_graph(lua_State *L, int index) {
    return check_object(L, index, &graph_type);
}

mn_graph **push_graph(lua_State *L) {
    return (mn_graph **)push_object(L, &graph_type);
}

typedef struct {
    const mn_tensor *points, *queries;
    mn_nearest_options options;
    mn_task task;
} search;

static search check_search(lua_State *L, const char *const *keys) {
    check_options(L, 2, keys);
    return (search){
        .points = check_tensor(L, 1),
        .queries = option_object(L, 2, "queries", &tensor_type),
        .options.k = option_int(L, 2, "k", 10),
        .options.metric =
            option_choice(L, 2, "metric", (const char *[]){"euclidean", "manhattan", NULL}),
        .task = silent_task(L),
    };
}

static int nearest(lua_State *L) {
    const search wanted = check_search(L, (const char *[]){"k", "metric", "queries", NULL});
    mn_indices **found = push_indices(L);
    mn_error error;
    return finish_pair(L,
                       mn_graph_nearest(wanted.queries, wanted.points, wanted.options, found,
                                        push_tensor(L), &wanted.task, &error),
                       &error);
}

static int connect(lua_State *L) {
    const search wanted =
        check_search(L, (const char *[]){"k", "metric", "queries", "weights", NULL});
    const mn_weighting weighting =
        option_choice(L, 2, "weights", (const char *[]){"rank", "heat", "one", NULL});
    mn_error error;
    return finish_object(L,
                         mn_graph_connect(wanted.queries, wanted.points, wanted.options, weighting,
                                          push_graph(L), &wanted.task, &error),
                         &error);
}

static int assign(lua_State *L) {
    const mn_tensor *gains = check_tensor(L, 1);
    const mn_task task = silent_task(L);
    mn_error error;
    return finish_object(L, mn_graph_assign(gains, push_indices(L), &task, &error), &error);
}

static int symmetrise(lua_State *L) {
    const mn_graph *graph = check_graph(L, 1);
    const mn_symmetry symmetry =
        luaL_checkoption(L, 2, NULL, (const char *[]){"sum", "union", NULL});
    mn_error error;
    return finish_object(L, mn_graph_symmetrise(graph, symmetry, push_graph(L), &error), &error);
}

static int neighbours(lua_State *L) {
    const mn_graph *graph = check_graph(L, 1);
    const long long node = check_position(L, 2);
    mn_indices **targets = push_indices(L);
    mn_error error;
    return finish_pair(L, mn_graph_neighbours(graph, node, targets, push_tensor(L), &error),
                       &error);
}

static int to_tensor(lua_State *L, __typeof__(mn_graph_dense) *how) {
    const mn_graph *graph = check_graph(L, 1);
    mn_error error;
    return finish_object(L, how(graph, push_tensor(L), &error), &error);
}

static int degrees(lua_State *L) {
    return to_tensor(L, mn_graph_degrees);
}

static int density(lua_State *L) {
    return to_tensor(L, mn_graph_density);
}

static int dense(lua_State *L) {
    return to_tensor(L, mn_graph_dense);
}

static int matmul(lua_State *L) {
    const mn_graph *graph = check_graph(L, 1);
    const mn_tensor *tensor = check_tensor(L, 2);
    mn_error error;
    return finish_object(L, mn_graph_matmul(graph, tensor, push_tensor(L), &error), &error);
}

static int get_length(lua_State *L) {
    lua_pushinteger(L, check_graph(L, 1)->rows);
    return 1;
}

static int to_text(lua_State *L) {
    const mn_graph *graph = check_graph(L, 1);
    lua_pushfstring(L, "graph of %I x %I with %I edges", graph->rows, graph->columns,
                    graph->starts[graph->rows]);
    return 1;
}

int open_graph(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"symmetrise", symmetrise}, {"neighbours", neighbours}, {"degrees", degrees},
        {"density", density},       {"dense", dense},           {"matmul", matmul},
        {"__len", get_length},      {"__tostring", to_text},    {0}};
    static const luaL_Reg FUNCTIONS[] = {{"nearest", nearest},
                                         {"connect", connect},
                                         {"assign", assign},
                                         {"pixels", graph_pixels},
                                         {0}};
    define_type(L, &graph_type, METHODS);
    define_pixel_graphs(L);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
