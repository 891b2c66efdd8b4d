#pragma once

#include <meniscus/graph.h>

#include "base/memory.h"

typedef struct {
    int column, row;
    float degree; /* the sum of its edges' weights */
    float features[MN_NODE_FEATURES];
} mn_pixel_node;

struct mn_pixel_graph {
    int count;
    mn_pixel_node *nodes;
};

MN_DEFINE_OWNED(mn_pixel_graph)

/* Writes the edges' weights, a row every `stride` floats. */
void mn_pixel_graph_weights(const mn_pixel_graph *graph, float *weights, long long stride);
