#include "nn/adam.h"

#include <math.h>
#include <stdlib.h>

#include "base/vectorise.h"

static const float MEAN_BETA = 0.9F;
static const float SQUARE_BETA = 0.999F;

/* Added to every gradient. It moves nothing, but keeps the moments of dead units from fading into
 * denormal numbers, which some processors take a hundred times longer over. */
static const float FLOOR = 1e-18F;

int mn_adam_new(const mn_network *network, float rate, mn_adam **out, mn_error *error) {
    const long long size = (network->count / MN_PANEL + 1) * MN_PANEL;
    MN_OWNED(mn_adam) adam = NULL;
    MN_TRY(MN_NEW_ZEROED(adam, 1, error));
    MN_TRY(mn_floats_new(3 * size, &adam->memory, &adam->gradients, error));
    adam->means = adam->gradients + size;
    adam->squares = adam->means + size;
    adam->rate = rate;
    *out = MN_TAKE(adam);
    return MN_OK;
}

void mn_adam_free(mn_adam *adam) {
    if (adam) {
        free(adam->memory);
        free(adam);
    }
}

/* The moments are kept without their factors of 1 - beta, which are made up for here. */
void mn_adam_begin(mn_adam *adam) {
    const double steps = (double)++adam->steps;
    const double means = (1 - pow(MEAN_BETA, steps)) / (1 - MEAN_BETA);
    const double roots = sqrt((1 - pow(SQUARE_BETA, steps)) / (1 - SQUARE_BETA));
    adam->stride = (float)(adam->rate * roots / means);
    adam->epsilon = (float)(1e-8 * roots);
}

MN_VECTORISED static float move(float *restrict values, float *restrict means,
                                float *restrict squares, const float *gradients, long long count,
                                float decay, float stride, float epsilon) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (long long i = 0; i < count; i++) {
        const float gradient = gradients[i] + (decay * values[i] + FLOOR);
        sum += values[i] * values[i];
        means[i] = MEAN_BETA * means[i] + gradient;
        squares[i] = SQUARE_BETA * squares[i] + gradient * gradient;
        values[i] -= stride * (means[i] / (sqrtf(squares[i]) + epsilon));
    }
    return sum;
}

float mn_adam_move(mn_adam *adam, mn_network *network, long long offset, long long count,
                   const float *gradients, bool weights) {
    return move(network->parameters + offset, adam->means + offset, adam->squares + offset,
                gradients, count, weights ? adam->decay : 0, adam->stride, adam->epsilon);
}

void mn_adam_step(mn_adam *adam, mn_network *network) {
    mn_adam_begin(adam);
    for (int i = 0; i < network->depth; i++) {
        const mn_dense layer = network->layers[i];
        const long long weights = (long long)layer.inputs * layer.outputs;
        const float *gradients = adam->gradients + layer.offset;
        mn_adam_move(adam, network, layer.offset, weights, gradients, true);
        mn_adam_move(adam, network, layer.offset + weights, layer.outputs, gradients + weights,
                     false);
    }
}
