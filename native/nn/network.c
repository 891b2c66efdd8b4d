#include "nn/network.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tensor/tensor.h"

int mn_network_new(const int *widths, int depth, mn_network **out, mn_error *error) {
    if (depth < 1 || depth > MN_MOST_LAYERS) {
        return MN_FAIL(error, MN_INVALID, "a network has 1 to %d layers, not %d", MN_MOST_LAYERS,
                       depth);
    }
    mn_network shape = {.depth = depth};
    for (int i = 0; i < depth; i++) {
        if (widths[i] < 1 || widths[i + 1] < 1) {
            return MN_FAIL(error, MN_INVALID, "a layer cannot have %d inputs and %d outputs",
                           widths[i], widths[i + 1]);
        }
        shape.layers[i] = (mn_dense){widths[i], widths[i + 1], shape.count};
        shape.count += (widths[i] + 1LL) * widths[i + 1];
        if (shape.count > MN_MOST_PARAMETERS) {
            return MN_FAIL(error, MN_TOO_LARGE, "a network may have at most %d parameters",
                           MN_MOST_PARAMETERS);
        }
    }
    MN_OWNED(mn_network) network = NULL;
    MN_TRY(MN_NEW(network, 1, error));
    *network = shape;
    MN_TRY(MN_NEW_ZEROED(network->parameters, shape.count, error));
    *out = MN_TAKE(network);
    return MN_OK;
}

int mn_network_copy(const mn_network *network, mn_network **out, mn_error *error) {
    MN_OWNED(mn_network) copy = NULL;
    MN_TRY(MN_NEW(copy, 1, error));
    *copy = *network;
    MN_TRY(MN_NEW(copy->parameters, network->count, error));
    memcpy(copy->parameters, network->parameters, network->count * sizeof(float));
    *out = MN_TAKE(copy);
    return MN_OK;
}

void mn_network_free(mn_network *network) {
    if (network) {
        free(network->parameters);
        free(network);
    }
}

void mn_network_randomise(mn_network *network, mn_start start, mn_random *random) {
    for (int i = 0; i < network->depth; i++) {
        const mn_dense layer = network->layers[i];
        const mn_tensor matrix = mn_network_layer(network, i);
        const double bound = sqrt(start == MN_START_FAN_IN ? 1.0 / layer.inputs
                                                           : 6.0 / (layer.inputs + layer.outputs));
        const long long drawn = matrix.count - (start == MN_START_GLOROT ? layer.outputs : 0);
        for (long long j = 0; j < matrix.count; j++) {
            matrix.data[j] = j < drawn ? (float)(bound * (2 * mn_random_uniform(random) - 1)) : 0;
        }
    }
}

mn_tensor mn_network_layer(const mn_network *network, int layer) {
    const mn_dense dense = network->layers[layer];
    const long long rows = dense.inputs + 1LL;
    return (mn_tensor){
        network->parameters + dense.offset, rows * dense.outputs, 2, {rows, dense.outputs}};
}

int mn_network_from_layers(const mn_tensor *const *layers, int depth, mn_network **out,
                           mn_error *error) {
    int widths[MN_MOST_LAYERS + 1] = {0};
    for (int i = 0; i < depth && i < MN_MOST_LAYERS; i++) {
        if (layers[i]->rank != 2 || (i > 0 && layers[i]->shape[0] != widths[i] + 1LL)) {
            return MN_FAIL(
                error, MN_INVALID,
                "layer %d cannot be %s: it needs a row for each input, and one of biases", i + 1,
                mn_shape_of(layers[i]).text);
        }
        MN_TRY(mn_check_finite(layers[i], "the weights", error));
        widths[i] = (int)layers[i]->shape[0] - 1;
        widths[i + 1] = (int)layers[i]->shape[1];
    }
    MN_TRY(mn_network_new(widths, depth, out, error));
    for (int i = 0; i < depth; i++) {
        memcpy(mn_network_layer(*out, i).data, layers[i]->data, layers[i]->count * sizeof(float));
    }
    return MN_OK;
}

int mn_pass_new(const mn_network *network, int most_rows, mn_pass **out, mn_error *error) {
    long long units = 0;
    for (int i = 0; i < network->depth; i++) {
        units += network->layers[i].outputs;
    }
    MN_OWNED(mn_pass) pass = NULL;
    MN_TRY(MN_NEW_ZEROED(pass, 1, error));
    MN_TRY(MN_NEW(pass->memory, 2 * units * most_rows, error));
    pass->depth = network->depth;
    float *next = pass->memory;
    for (int i = 0; i < network->depth; i++) {
        const long long size = (long long)most_rows * network->layers[i].outputs;
        pass->outputs[i] = next;
        pass->slopes[i] = next + size;
        next += 2 * size;
    }
    *out = MN_TAKE(pass);
    return MN_OK;
}

void mn_pass_free(mn_pass *pass) {
    if (pass) {
        free(pass->memory);
        free(pass);
    }
}

float *mn_network_forward(const mn_network *network, const float *inputs, int rows, mn_pass *pass) {
    pass->inputs = inputs;
    pass->rows = rows;
    for (int i = 0; i < network->depth; i++) {
        const mn_dense layer = network->layers[i];
        const float *weights = network->parameters + layer.offset;
        float *outputs = pass->outputs[i];
        for (long long row = 0; row < rows; row++) {
            memcpy(outputs + row * layer.outputs, weights + (long long)layer.inputs * layer.outputs,
                   layer.outputs * sizeof(float));
        }
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, layer.outputs, layer.inputs, 1,
                    inputs, layer.inputs, weights, layer.outputs, 1, outputs, layer.outputs);
        for (long long j = 0; i + 1 < network->depth && j < (long long)rows * layer.outputs; j++) {
            outputs[j] = outputs[j] > 0 ? outputs[j] : 0;
        }
        inputs = outputs;
    }
    return pass->outputs[network->depth - 1];
}

void mn_network_backward(const mn_network *network, mn_pass *pass, float *gradients,
                         float *input_slopes) {
    const int rows = pass->rows;
    for (int i = network->depth - 1; i >= 0; i--) {
        const mn_dense layer = network->layers[i];
        const float *inputs = i ? pass->outputs[i - 1] : pass->inputs;
        float *before = i ? pass->slopes[i - 1] : input_slopes;
        if (gradients) {
            cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, layer.inputs, layer.outputs, rows,
                        1, inputs, layer.inputs, pass->slopes[i], layer.outputs, 0,
                        gradients + layer.offset, layer.outputs);
            float *biases = gradients + layer.offset + (long long)layer.inputs * layer.outputs;
            memset(biases, 0, layer.outputs * sizeof(float));
            for (long long row = 0; row < rows; row++) {
                cblas_saxpy(layer.outputs, 1, pass->slopes[i] + row * layer.outputs, 1, biases, 1);
            }
        }
        if (before) {
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, layer.inputs, layer.outputs,
                        1, pass->slopes[i], layer.outputs, network->parameters + layer.offset,
                        layer.outputs, 0, before, layer.inputs);
        }
        for (long long j = 0; i && j < (long long)rows * layer.inputs; j++) {
            before[j] = inputs[j] > 0 ? before[j] : 0;
        }
    }
}
