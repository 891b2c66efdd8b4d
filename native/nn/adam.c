#include "nn/adam.h"

#include <math.h>
#include <stdlib.h>

int mn_adam_new(const mn_network *network, float rate, mn_adam **out, mn_error *error) {
    MN_OWNED(mn_adam) adam = NULL;
    MN_TRY(MN_NEW_ZEROED(adam, 1, error));
    MN_TRY(MN_NEW_ZEROED(adam->gradients, 3 * network->count, error));
    adam->means = adam->gradients + network->count;
    adam->squares = adam->means + network->count;
    adam->rate = rate;
    *out = MN_TAKE(adam);
    return MN_OK;
}

void mn_adam_free(mn_adam *adam) {
    if (adam) {
        free(adam->gradients);
        free(adam);
    }
}

double mn_adam_step(mn_adam *adam, mn_network *network) {
    adam->steps++;
    const float root = (float)sqrt(1 - pow(0.999, (double)adam->steps));
    const float rate = adam->rate * root / (float)(1 - pow(0.9, (double)adam->steps));
    double sum = 0;
    for (int l = 0; l < network->depth; l++) {
        const mn_dense layer = network->layers[l];
        const long long biases = layer.offset + (long long)layer.inputs * layer.outputs;
        for (long long i = layer.offset; i < biases + layer.outputs; i++) {
            const float weight = i < biases ? network->parameters[i] : 0;
            const float gradient = adam->gradients[i] + adam->decay * weight;
            sum += weight * weight;
            adam->means[i] += 0.1F * (gradient - adam->means[i]);
            adam->squares[i] += 0.001F * (gradient * gradient - adam->squares[i]);
            network->parameters[i] -=
                rate * adam->means[i] / (sqrtf(adam->squares[i]) + 1e-8F * root);
        }
    }
    return sum;
}
