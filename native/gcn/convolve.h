#pragma once

/* One graph's way through a GCN, forward and back. */

#include "graph/pixels.h"
#include "nn/network.h"

/* What no weight changes, and what a forward pass leaves for the backward one. */
typedef struct mn_convolution mn_convolution;

/* It serves any network of this shape. */
int mn_convolution_new(const mn_network *network, const mn_pixel_graph *graph, mn_convolution **out,
                       mn_error *error);
void mn_convolution_free(mn_convolution *self);
MN_DEFINE_OWNED(mn_convolution)

void mn_convolution_forward(mn_convolution *self, const mn_network *network, float *features);

/* Adds to `gradients`, given the loss's gradient at the features. Once for each forward pass. */
void mn_convolution_backward(mn_convolution *self, const mn_network *network, const float *slopes,
                             float *gradients);
