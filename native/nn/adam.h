#pragma once

#include "nn/network.h"

/* Adam (Kingma and Ba 2015) with the usual betas, 0.9 and 0.999, and epsilon 1e-8. */
typedef struct {
    float rate;
    float decay; /* times a weight is added to its gradient; biases are spared; 0 at first */
    long long steps;
    float *gradients, *means, *squares; /* one of each for every parameter, in one block */
} mn_adam;

int mn_adam_new(const mn_network *network, float rate, mn_adam **out, mn_error *error);
void mn_adam_free(mn_adam *adam);
MN_DEFINE_OWNED(mn_adam)

/* Moves the parameters against adam->gradients. Returns the weights' sum of squares before it. */
double mn_adam_step(mn_adam *adam, mn_network *network);
