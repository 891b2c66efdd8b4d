#pragma once

#include <meniscus/mlp.h>

#include "nn/network.h"

struct mn_mlp {
    mn_network *network;
    float *losses;
    long long epochs, capacity;
};

MN_DEFINE_OWNED(mn_mlp)

/* The mean cross-entropy of the softmax of rows x classes scores. Its gradient goes to `slopes`. */
double mn_cross_entropy(const float *scores, const long long *labels, int rows, int classes,
                        float *slopes);

/* The network's outputs for each row of a matrix. */
int mn_network_scores(const mn_network *network, const mn_tensor *features, mn_tensor **out,
                      mn_error *error);
