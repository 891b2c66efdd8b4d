#include "nn/network.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tensor/tensor.h"

int mn_floats_new(long long count, void **memory, float **out, mn_error *error) {
    const size_t line = MN_PANEL * sizeof(float);
    *memory = mn_allocate_zeroed(count + 2LL * MN_PANEL, sizeof(float), error);
    if (!*memory) {
        return MN_NO_MEMORY;
    }
    *out = (float *)((char *)*memory + -(uintptr_t)*memory % line);
    return MN_OK;
}

static int allocate(const mn_network *shape, mn_network **out, mn_error *error) {
    MN_OWNED(mn_network) network = NULL;
    MN_TRY(MN_NEW(network, 1, error));
    *network = *shape;
    MN_TRY(mn_floats_new(shape->count, &network->memory, &network->parameters, error));
    *out = MN_TAKE(network);
    return MN_OK;
}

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
    return allocate(&shape, out, error);
}

int mn_network_copy(const mn_network *network, mn_network **out, mn_error *error) {
    MN_TRY(allocate(network, out, error));
    memcpy((*out)->parameters, network->parameters, network->count * sizeof(float));
    return MN_OK;
}

void mn_network_free(mn_network *network) {
    if (network) {
        free(network->memory);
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
