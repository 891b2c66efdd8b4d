/* Forward and backward through a network. */
#include <stdlib.h>
#include <string.h>

#include "base/vectorise.h"
#include "nn/adam.h"
#include "tensor/lanes.h"

enum { BAND = 24 }; /* the rows of a layer whose gradients are made and used together */

static long long whole_panels(long long count) {
    return (count + MN_PANEL - 1) / MN_PANEL * MN_PANEL;
}

int mn_pass_new(const mn_network *network, int most_rows, mn_pass **out, mn_error *error) {
    long long floats = 0;
    long long widest = network->layers[0].inputs;
    for (int i = 0; i < network->depth; i++) {
        floats += 2 * whole_panels((long long)most_rows * network->layers[i].outputs);
        widest = mn_most(widest, network->layers[i].outputs);
    }
    MN_OWNED(mn_pass) pass = NULL;
    MN_TRY(MN_NEW_ZEROED(pass, 1, error));
    MN_TRY(MN_NEW(pass->lists[0], (network->depth + 1) * widest, error));
    _Static_assert(BAND <= 2 * MN_PANEL, "the scratch space holds a band, or two panels");
    float *next = NULL;
    MN_TRY(mn_floats_new(floats + widest * 2 * MN_PANEL, &pass->memory, &next, error));
    pass->depth = network->depth;
    for (int i = 0; i < network->depth; i++) {
        const long long size = whole_panels((long long)most_rows * network->layers[i].outputs);
        pass->outputs[i] = next;
        pass->slopes[i] = next + size;
        pass->lists[i + 1] = pass->lists[i] + widest;
        next += 2 * size;
    }
    pass->scratch = next;
    *out = MN_TAKE(pass);
    return MN_OK;
}

void mn_pass_free(mn_pass *pass) {
    if (pass) {
        free(pass->lists[0]);
        free(pass->memory);
        free(pass);
    }
}

MN_VECTORISED static void finish_rows(float *restrict values, int rows, int columns,
                                      const float *biases, bool relu) {
    const float lowest = relu ? 0 : -INFINITY;
    for (long long row = 0; row < rows; row++) {
        for (int j = 0; j < columns; j++) {
            const float value = values[row * columns + j] + biases[j];
            values[row * columns + j] = value < lowest ? lowest : value;
        }
    }
}

float *mn_network_forward(const mn_network *network, const float *inputs, int rows, mn_pass *pass) {
    pass->inputs = inputs;
    pass->rows = rows;
    for (int i = 0; i < network->depth; i++) {
        const mn_dense layer = network->layers[i];
        const float *weights = network->parameters + layer.offset;
        pass->live[i] = mn_live_columns(inputs, rows, layer.inputs, pass->lists[i]);
        mn_multiply((mn_factors){{rows, NULL},
                                 pass->live[i],
                                 layer.outputs,
                                 inputs,
                                 layer.inputs,
                                 1,
                                 weights,
                                 pass->outputs[i],
                                 false});
        finish_rows(pass->outputs[i], rows, layer.outputs,
                    weights + (long long)layer.inputs * layer.outputs, i + 1 < network->depth);
        inputs = pass->outputs[i];
    }
    return pass->outputs[network->depth - 1];
}

MN_VECTORISED static void through_relu(float *restrict slopes, const float *outputs,
                                       long long count) {
    for (long long i = 0; i < count; i++) {
        slopes[i] = outputs[i] > 0 ? slopes[i] : 0;
    }
}

/* slopes x weights^T, found as its transpose: a panel of slopes is cheaper to turn than the
 * weights. */
static void find_input_slopes(const mn_network *network, mn_pass *pass, int i, float *before) {
    const mn_dense layer = network->layers[i];
    const mn_positions inputs = i ? pass->live[i] : (mn_positions){layer.inputs, NULL};
    const mn_positions outputs =
        mn_live_columns(pass->slopes[i], pass->rows, layer.outputs, pass->lists[pass->depth]);
    float *turned = pass->scratch;
    float *sums = turned + (long long)layer.outputs * MN_PANEL;
    for (long long row = 0; row < pass->rows; row += MN_PANEL) {
        const long long rows = mn_least(MN_PANEL, pass->rows - row);
        mn_transpose_block(pass->slopes[i] + row * layer.outputs, layer.outputs, turned, MN_PANEL,
                           rows, layer.outputs, sizeof(float));
        mn_multiply((mn_factors){inputs, outputs, MN_PANEL, network->parameters + layer.offset,
                                 layer.outputs, 1, turned, sums, false});
        mn_transpose_block(sums, MN_PANEL, before + row * layer.inputs, layer.inputs, layer.inputs,
                           rows, sizeof(float));
    }
    if (i) { /* which also clears the dead inputs, whose sums were passed over */
        through_relu(before, pass->outputs[i - 1], (long long)pass->rows * layer.inputs);
    }
}

/* The gradients of `count` rows of weights, from row `first`: inputs^T x slopes. */
static void find_weight_gradients(mn_dense layer, mn_pass *pass, int i, int first, int count,
                                  int *next_live, float *gradients) {
    int *live = pass->lists[pass->depth];
    int found = 0;
    for (int row = 0; row < count; row++) {
        if (*next_live < pass->live[i].count && pass->live[i].only[*next_live] == first + row) {
            live[found++] = row;
            ++*next_live;
        } else {
            memset(gradients + (long long)row * layer.outputs, 0, layer.outputs * sizeof(float));
        }
    }
    const float *inputs = i ? pass->outputs[i - 1] : pass->inputs;
    mn_multiply((mn_factors){{found, live},
                             {pass->rows, NULL},
                             layer.outputs,
                             inputs + first,
                             1,
                             layer.inputs,
                             pass->slopes[i],
                             gradients,
                             false});
}

static void find_bias_gradients(mn_dense layer, const mn_pass *pass, int i, float *gradients) {
    mn_multiply((mn_factors){{1, NULL},
                             {pass->rows, NULL},
                             layer.outputs,
                             &(float){1},
                             0,
                             0,
                             pass->slopes[i],
                             gradients,
                             false});
}

void mn_network_backward(const mn_network *network, mn_pass *pass, float *gradients,
                         float *input_slopes) {
    for (int i = network->depth - 1; i >= 0; i--) {
        const mn_dense layer = network->layers[i];
        if (i || input_slopes) {
            find_input_slopes(network, pass, i, i ? pass->slopes[i - 1] : input_slopes);
        }
        if (gradients) {
            float *own = gradients + layer.offset;
            find_weight_gradients(layer, pass, i, 0, layer.inputs, &(int){0}, own);
            find_bias_gradients(layer, pass, i, own + (long long)layer.inputs * layer.outputs);
        }
    }
}

double mn_network_descend(mn_network *network, mn_pass *pass, mn_adam *adam) {
    mn_network_backward(network, pass, NULL, NULL);
    mn_adam_begin(adam);
    double squares = 0;
    for (int i = network->depth - 1; i >= 0; i--) {
        const mn_dense layer = network->layers[i];
        long long offset = layer.offset;
        for (int first = 0, next_live = 0; first < layer.inputs; first += BAND) {
            const long long count = mn_least(BAND, layer.inputs - first);
            find_weight_gradients(layer, pass, i, first, (int)count, &next_live, pass->scratch);
            squares +=
                mn_adam_move(adam, network, offset, count * layer.outputs, pass->scratch, true);
            offset += count * layer.outputs;
        }
        find_bias_gradients(layer, pass, i, pass->scratch);
        mn_adam_move(adam, network, offset, layer.outputs, pass->scratch, false);
    }
    return squares;
}
