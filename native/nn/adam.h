#pragma once

#include "nn/network.h"

/* Adam (Kingma and Ba 2015) with the usual betas, 0.9 and 0.999, and epsilon 1e-8. */
struct mn_adam {
    float rate;
    float decay; /* times a weight is added to its gradient; biases are spared; 0 at first */
    long long steps;
    float stride, epsilon;              /* this step's, corrected for the moments' start at 0 */
    float *gradients, *means, *squares; /* one of each for every parameter */
    void *memory;
};

int mn_adam_new(const mn_network *network, float rate, mn_adam **out, mn_error *error);
void mn_adam_free(mn_adam *adam);
MN_DEFINE_OWNED(mn_adam)

/* Moves the parameters against adam->gradients. */
void mn_adam_step(mn_adam *adam, mn_network *network);

/* A step in pieces: begin it, then move each run of weights or of biases once. A move returns the
 * sum of the squares of what was there. */
void mn_adam_begin(mn_adam *adam);
float mn_adam_move(mn_adam *adam, mn_network *network, long long offset, long long count,
                   const float *gradients, bool weights);
