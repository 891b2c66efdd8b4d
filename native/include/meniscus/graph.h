#pragma once

typedef struct mn_error mn_error;
typedef struct mn_image mn_image;
typedef struct mn_indices mn_indices;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;
typedef struct mn_view mn_view;

typedef enum { MN_EUCLIDEAN, MN_MANHATTAN } mn_metric;

typedef struct {
    int k; /* lowered to the number of candidates, if there are fewer */
    mn_metric metric;
} mn_nearest_options;

/* The k nearest rows of `points` to each row of `queries`; with null queries, each point's nearest
 * others. `distances` is rows x k, ascending with ties to the lower index, and `neighbours` is laid
 * out like it. A query's result is the same to the bit in any batch, and a copy is at 0. */
int mn_graph_nearest(const mn_tensor *queries, const mn_tensor *points, mn_nearest_options options,
                     mn_indices **neighbours, mn_tensor **distances, const mn_task *task,
                     mn_error *error);

/* A column for each row of `gains`, no two the same, with the largest sum of gains. */
int mn_graph_assign(const mn_tensor *gains, mn_indices **out, const mn_task *task, mn_error *error);

/* Weighted edges from `rows` nodes to `columns` nodes, as a sparse matrix. The edges of node i are
 * starts[i] to starts[i + 1] - 1. */
typedef struct mn_graph mn_graph;
struct mn_graph {
    long long rows, columns;
    long long *starts;
    long long *targets;
    float *weights;
};

typedef enum {
    MN_WEIGHT_RANK, /* 1 / rank, scaled so that a node's edges sum to 1 */
    MN_WEIGHT_HEAT, /* exp(-distance / dimensions) */
    MN_WEIGHT_ONE
} mn_weighting;

/* What an edge weighs if both directions have one: their sum, or the larger. */
typedef enum { MN_SYMMETRY_SUM, MN_SYMMETRY_UNION } mn_symmetry;

/* Has room for `edges` edges, and `starts` all 0. */
int mn_graph_new(long long rows, long long columns, long long edges, mn_graph **out,
                 mn_error *error);
void mn_graph_free(mn_graph *graph);

/* Joins each query to what mn_graph_nearest finds, nearest first. */
int mn_graph_connect(const mn_tensor *queries, const mn_tensor *points, mn_nearest_options options,
                     mn_weighting weighting, mn_graph **out, const mn_task *task, mn_error *error);
int mn_graph_symmetrise(const mn_graph *graph, mn_symmetry symmetry, mn_graph **out,
                        mn_error *error);

int mn_graph_neighbours(const mn_graph *graph, long long node, mn_indices **targets,
                        mn_tensor **weights, mn_error *error);
/* The sum, and the mean, of the weights of each node's edges; 0 for a node without any. */
int mn_graph_degrees(const mn_graph *graph, mn_tensor **out, mn_error *error);
int mn_graph_density(const mn_graph *graph, mn_tensor **out, mn_error *error);
int mn_graph_dense(const mn_graph *graph, mn_tensor **out, mn_error *error);
/* The product with a tensor that has one row for each column. */
int mn_graph_matmul(const mn_graph *graph, const mn_tensor *tensor, mn_tensor **out,
                    mn_error *error);

/* A silhouette, shrunk to square cells, whose filled cells are nodes. Any two nodes are joined with
 * the weight exp(-sqrt(their Manhattan distance)), unless that is below 1e-4. */
typedef struct mn_pixel_graph mn_pixel_graph;

enum { MN_PIXELS_LARGEST_SIZE = 1024, MN_PIXELS_MOST_NODES = 2048, MN_NODE_FEATURES = 4 };

typedef struct {
    int size;  /* cells along the image's longer side; a cell is never smaller than a pixel */
    int nodes; /* the cells grow until there are no more nodes than this */
} mn_pixel_options;

mn_pixel_options mn_pixel_defaults(void);

/* From one channel of 8 bits that is 0 on the background, as mn_view_silhouette gives. Thin parts
 * stay joined and separate objects stay apart. An empty silhouette has no nodes. */
int mn_pixel_graph_new(const mn_image *silhouette, mn_pixel_options options, mn_pixel_graph **out,
                       mn_error *error);
int mn_pixel_graph_of_image(const mn_view *view, const mn_image *image, mn_pixel_options options,
                            mn_pixel_graph **out, mn_error *error);
void mn_pixel_graph_free(mn_pixel_graph *graph);

/* nodes x 2: each one's column and row, from 0 at the objects' left and top, in reading order. */
int mn_pixel_graph_cells(const mn_pixel_graph *graph, mn_tensor **out, mn_error *error);
/* nodes x MN_NODE_FEATURES, each mostly from 0 to 1: x, y, the object's width there, and degree. */
int mn_pixel_graph_features(const mn_pixel_graph *graph, mn_tensor **out, mn_error *error);
/* nodes x nodes, with 0 on the diagonal. */
int mn_pixel_graph_dense(const mn_pixel_graph *graph, mn_tensor **out, mn_error *error);
