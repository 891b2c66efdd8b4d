#include "graph/pixels.h"

#include <math.h>
#include <meniscus/view.h>
#include <stdlib.h>

#include "graph/cells.h"
#include "tensor/tensor.h"

/* The greatest distance whose weight is at least 1e-4. */
enum { REACH = 84 };

/* These bring widths, as shares of the image, and degrees to about the range of the positions. */
static const double WIDTH_SCALE = 4;
static const float DEGREE_SCALE = 1.0F / 24;

mn_pixel_options mn_pixel_defaults(void) {
    return (mn_pixel_options){.size = 64, .nodes = 384};
}

void mn_pixel_graph_free(mn_pixel_graph *graph) {
    if (graph) {
        free(graph->nodes);
        free(graph);
    }
}

typedef struct {
    float at[REACH + 2];
} falloff;

static falloff tabulate_weights(void) {
    falloff weights = {0};
    for (int distance = 1; distance <= REACH; distance++) {
        weights.at[distance] = expf(-sqrtf((float)distance));
    }
    return weights;
}

static float weight(const falloff *weights, const mn_pixel_node *a, const mn_pixel_node *b) {
    return weights->at[mn_least(abs(a->column - b->column) + abs(a->row - b->row), REACH + 1)];
}

void mn_pixel_graph_weights(const mn_pixel_graph *graph, float *weights, long long stride) {
    const falloff table = tabulate_weights();
    for (int i = 0; i < graph->count; i++) {
        for (int j = 0; j < graph->count; j++) {
            weights[i * stride + j] = weight(&table, &graph->nodes[i], &graph->nodes[j]);
        }
    }
}

static int steps_inside(const mn_image *mask, mn_pixel at, int across, int down) {
    int steps = 0;
    while (at.x >= 0 && at.y >= 0 && at.x < mask->width && at.y < mask->height &&
           ((const uint8_t *)mask->samples)[at.y * mask->width + at.x]) {
        at = (mn_pixel){at.x + across, at.y + down};
        steps++;
    }
    return steps;
}

/* In the silhouette's own pixels, which tell a thin ligament from a thinner one. Diagonal chords
 * are left out: near any rim, one of them is short. */
static int width_at(const mn_image *mask, mn_pixel at) {
    return (int)mn_least(steps_inside(mask, at, 1, 0) + steps_inside(mask, at, -1, 0),
                         steps_inside(mask, at, 0, 1) + steps_inside(mask, at, 0, -1)) -
           1;
}

/* `frame` is the length, in pixels, that counts as 1. */
static void describe_nodes(mn_pixel_graph *graph, const mn_grid *grid, const mn_image *mask,
                           double side, double frame) {
    for (int i = 0; i < grid->rows * grid->columns; i++) {
        if (grid->cells[i].object) {
            const int column = i % grid->columns - 1;
            const int row = i / grid->columns - 1;
            const double width = WIDTH_SCALE * width_at(mask, grid->cells[i].pixel);
            graph->nodes[graph->count++] =
                (mn_pixel_node){column,
                                row,
                                0,
                                {(float)(column * side / frame), (float)(row * side / frame),
                                 (float)(width / frame)}};
        }
    }
    const falloff table = tabulate_weights();
    for (mn_pixel_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        for (int j = 0; j < graph->count; j++) {
            node->degree += weight(&table, node, &graph->nodes[j]);
        }
        node->features[MN_NODE_FEATURES - 1] = node->degree * DEGREE_SCALE;
    }
}

static void clear_grid(mn_grid *grid) {
    free(grid->cells);
}

int mn_pixel_graph_new(const mn_image *silhouette, mn_pixel_options options, mn_pixel_graph **out,
                       mn_error *error) {
    if (silhouette->channels != 1 || silhouette->format != MN_SAMPLES_U8) {
        return MN_FAIL(error, MN_INVALID, "a silhouette has one channel of 8 bits");
    }
    if (options.size < 1 || options.size > MN_PIXELS_LARGEST_SIZE || options.nodes < 1 ||
        options.nodes > MN_PIXELS_MOST_NODES) {
        return MN_FAIL(error, MN_INVALID,
                       "a pixel graph has a size of 1 to %d and 1 to %d nodes, not %d and %d",
                       MN_PIXELS_LARGEST_SIZE, MN_PIXELS_MOST_NODES, options.size, options.nodes);
    }
    MN_OWNED(mn_regions) regions = NULL;
    MN_TRY(mn_regions_find(silhouette, true, 1, &regions, error));
    const double frame = fmax(options.size, fmax(silhouette->width, silhouette->height));
    double side = fmax(frame / options.size, sqrt((double)regions->all.area / options.nodes));
    __attribute__((cleanup(clear_grid))) mn_grid grid = {0};
    while (regions->count > 0) {
        MN_TRY(mn_grid_fill(&grid, regions, side, error));
        if (grid.filled <= options.nodes) {
            break;
        }
        side *= fmax(1.02, sqrt((double)grid.filled / options.nodes));
    }
    MN_OWNED(mn_pixel_graph) graph = NULL;
    MN_TRY(MN_NEW_ZEROED(graph, 1, error));
    MN_TRY(MN_NEW(graph->nodes, grid.filled, error));
    describe_nodes(graph, &grid, silhouette, side, frame);
    *out = MN_TAKE(graph);
    return MN_OK;
}

int mn_pixel_graph_of_image(const mn_view *view, const mn_image *image, mn_pixel_options options,
                            mn_pixel_graph **out, mn_error *error) {
    MN_OWNED(mn_image) silhouette = NULL;
    MN_TRY(mn_view_silhouette(view, image, &silhouette, error));
    return mn_pixel_graph_new(silhouette, options, out, error);
}

int mn_pixel_graph_cells(const mn_pixel_graph *graph, mn_tensor **out, mn_error *error) {
    MN_TRY(mn_tensor_new_matrix(graph->count, 2, out, error));
    for (long long i = 0; i < graph->count; i++) {
        (*out)->data[2 * i] = (float)graph->nodes[i].column;
        (*out)->data[2 * i + 1] = (float)graph->nodes[i].row;
    }
    return MN_OK;
}

int mn_pixel_graph_features(const mn_pixel_graph *graph, mn_tensor **out, mn_error *error) {
    MN_TRY(mn_tensor_new_matrix(graph->count, MN_NODE_FEATURES, out, error));
    for (long long i = 0; i < (*out)->count; i++) {
        (*out)->data[i] = graph->nodes[i / MN_NODE_FEATURES].features[i % MN_NODE_FEATURES];
    }
    return MN_OK;
}

int mn_pixel_graph_dense(const mn_pixel_graph *graph, mn_tensor **out, mn_error *error) {
    MN_TRY(mn_tensor_new_matrix(graph->count, graph->count, out, error));
    mn_pixel_graph_weights(graph, (*out)->data, graph->count);
    return MN_OK;
}
