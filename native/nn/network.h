#pragma once

/* A stack of dense layers with ReLU between them, which the MLP, the GCN and the DQN are made of.
 * One step of training is mn_network_forward, filling mn_pass_slopes, and mn_network_descend. Only
 * making a thing can fail. */

#include <meniscus/random.h>
#include <meniscus/tensor.h>
#include <stdbool.h>

#include "base/memory.h"
#include "nn/multiply.h"

enum { MN_MOST_LAYERS = 9, MN_MOST_PARAMETERS = 1 << 28 };

/* Zeros that start on a cache line and may be mn_multiply's right side. Free `memory`. */
int mn_floats_new(long long count, void **memory, float **out, mn_error *error);

/* At `offset` in a block of parameters, or of their gradients, is a matrix of (inputs + 1) x
 * outputs: the weights, and the biases as its last row. */
typedef struct {
    int inputs, outputs;
    long long offset;
} mn_dense;

typedef struct {
    int depth;
    mn_dense layers[MN_MOST_LAYERS];
    long long count;
    float *parameters; /* count */
    void *memory;
} mn_network;

typedef enum {
    MN_START_GLOROT,     /* weights within sqrt(6 / (inputs + outputs)), biases 0 */
    MN_START_GLOROT_ALL, /* the biases like those weights, as in scikit-learn */
    MN_START_FAN_IN      /* both within sqrt(1 / inputs), as in PyTorch */
} mn_start;

/* `widths` has depth + 1 numbers, from the inputs to the outputs. The parameters are 0. */
int mn_network_new(const int *widths, int depth, mn_network **out, mn_error *error);
int mn_network_copy(const mn_network *network, mn_network **out, mn_error *error);
void mn_network_free(mn_network *network);
MN_DEFINE_OWNED(mn_network)

void mn_network_randomise(mn_network *network, mn_start start, mn_random *random);

/* A layer's matrix as a tensor that borrows the network's memory, and a network from copies of
 * such matrices, which must be finite and fit each other. */
mn_tensor mn_network_layer(const mn_network *network, int layer);
int mn_network_from_layers(const mn_tensor *const *layers, int depth, mn_network **out,
                           mn_error *error);

/* What a batch leaves behind on its way through a network. It serves any network of one shape. */
typedef struct {
    int rows, depth;
    const float *inputs;               /* rows x inputs; the caller's, until the backward pass */
    float *outputs[MN_MOST_LAYERS];    /* rows x the layer's outputs */
    float *slopes[MN_MOST_LAYERS];     /* the loss's gradient there, before ReLU */
    mn_positions live[MN_MOST_LAYERS]; /* the layer's inputs that are not 0 in every row */
    int *lists[MN_MOST_LAYERS + 1];    /* room for those, and for one more list */
    float *scratch;
    void *memory;
} mn_pass;

int mn_pass_new(const mn_network *network, int most_rows, mn_pass **out, mn_error *error);
void mn_pass_free(mn_pass *pass);
MN_DEFINE_OWNED(mn_pass)

/* Where the caller puts the loss's gradient at the network's outputs: rows x outputs. */
static inline float *mn_pass_slopes(mn_pass *pass) {
    return pass->slopes[pass->depth - 1];
}

/* Returns the outputs, which are the pass's. The last layer has no ReLU. */
float *mn_network_forward(const mn_network *network, const float *inputs, int rows, mn_pass *pass);

/* Overwrites `gradients` (one a parameter) and `input_slopes` (rows x inputs), unless null. */
void mn_network_backward(const mn_network *network, mn_pass *pass, float *gradients,
                         float *input_slopes);

typedef struct mn_adam mn_adam;

/* The same as mn_network_backward into adam->gradients, then mn_adam_step, but faster: each band of
 * gradients is used while in the cache. Returns the weights' sum of squares before the step. */
double mn_network_descend(mn_network *network, mn_pass *pass, mn_adam *adam);
