#include "api/graph.h"
#include "api/image.h"
#include "api/tensor.h"
#include "api/view.h"
#include "graph/pixels.h"
#include "image/view.h"

static void free_graph(void *graph) {
    mn_pixel_graph_free(graph);
}

static long long graph_bytes(const void *graph) {
    return ((const mn_pixel_graph *)graph)->count * (long long)sizeof(mn_pixel_node);
}

const object_type pixel_graph_type = {"mn.PixelGraph", "meniscus.graph", free_graph, graph_bytes};

static int from_image(const mn_image *image, const mn_view *view, mn_pixel_options options,
                      mn_pixel_graph **out, mn_error *error) {
    MN_OWNED(mn_view) plain = NULL;
    MN_TRY(mn_view_new(&plain, error));
    return mn_pixel_graph_of_image(view ? view : plain, image, options, out, error);
}

int graph_pixels(lua_State *L) {
    lua_settop(L, 2);
    check_options(L, 2, (const char *[]){"size", "nodes", "view", "silhouette", NULL});
    const mn_image *image = check_image(L, 1);
    const mn_view *view = option_object(L, 2, "view", &view_type);
    const bool ready = option_boolean(L, 2, "silhouette", false);
    mn_pixel_options options = mn_pixel_defaults();
    options.size = option_int(L, 2, "size", options.size);
    options.nodes = option_int(L, 2, "nodes", options.nodes);
    mn_pixel_graph **graph = (mn_pixel_graph **)push_object(L, &pixel_graph_type);
    mn_error error;
    return finish_object(L,
                         ready ? mn_pixel_graph_new(image, options, graph, &error)
                               : from_image(image, view, options, graph, &error),
                         &error);
}

static int tabulate(lua_State *L, __typeof__(mn_pixel_graph_dense) *how) {
    const mn_pixel_graph *graph = check_object(L, 1, &pixel_graph_type);
    mn_error error;
    return finish_object(L, how(graph, push_tensor(L), &error), &error);
}

static int cells(lua_State *L) {
    return tabulate(L, mn_pixel_graph_cells);
}

static int features(lua_State *L) {
    return tabulate(L, mn_pixel_graph_features);
}

static int dense(lua_State *L) {
    return tabulate(L, mn_pixel_graph_dense);
}

static int node_count(lua_State *L) {
    return ((const mn_pixel_graph *)check_object(L, 1, &pixel_graph_type))->count;
}

static int get_length(lua_State *L) {
    lua_pushinteger(L, node_count(L));
    return 1;
}

static int to_text(lua_State *L) {
    lua_pushfstring(L, "pixel graph of %d nodes", node_count(L));
    return 1;
}

void define_pixel_graphs(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"cells", cells},        {"features", features},
                                       {"dense", dense},        {"__len", get_length},
                                       {"__tostring", to_text}, {0}};
    define_type(L, &pixel_graph_type, METHODS);
}
