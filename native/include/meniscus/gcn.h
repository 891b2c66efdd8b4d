#pragma once

typedef struct mn_archive mn_archive;
typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_pixel_graph mn_pixel_graph;
typedef struct mn_random mn_random;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;

/* A graph convolutional network (Kipf and Welling 2017): ReLU(A H W + b) twice, then a sum over the
 * nodes. A is the graph with a loop at each node, divided on both sides by the roots of its
 * degrees. It never changes, so any number of threads may share one. */
typedef struct mn_gcn mn_gcn;

enum { MN_GCN_CHANNELS = 256, MN_GCN_ITERATIONS = 1000 }; /* as in Li et al. 2023 */

/* Glorot weights and zero biases. Without node features, each node's input is 1. */
int mn_gcn_new(int channels, _Bool node_features, mn_random *random, mn_gcn **out, mn_error *error);
void mn_gcn_free(mn_gcn *gcn);

/* A layer is a row of weights for each of its inputs, then a row of biases. */
int mn_gcn_from_layers(const mn_tensor *first, const mn_tensor *second, mn_gcn **out,
                       mn_error *error);

int mn_gcn_save(const mn_gcn *gcn, const char *path, mn_error *error);
/* From such a file, or from a model that holds a tuned network. */
int mn_gcn_read(const mn_archive *archive, mn_gcn **out, mn_error *error);

typedef struct {
    const mn_pixel_graph *const *each;
    long long count;
} mn_pixel_graphs;

/* A row of features for each graph, which depends on that graph alone; zeros if it has no nodes. */
int mn_gcn_embed(const mn_gcn *gcn, mn_pixel_graphs graphs, mn_tensor **out, const mn_task *task,
                 mn_error *error);

/* The gradient of a loss, as a network of the same shape, from its gradient at the features. */
int mn_gcn_backward(const mn_gcn *gcn, mn_pixel_graphs graphs, const mn_tensor *slopes,
                    mn_gcn **out, mn_error *error);

typedef struct {
    int classes; /* 0 for as many as the labels name */
    int iterations;
} mn_gcn_tuning;

/* A copy that is tuned as in Li et al. 2023, section 4.1, and the weighted F1 that chose it. */
int mn_gcn_tune(const mn_gcn *gcn, mn_pixel_graphs graphs, const mn_indices *labels,
                mn_gcn_tuning options, mn_random *random, mn_gcn **out, double *weighted_f1,
                const mn_task *task, mn_error *error);
