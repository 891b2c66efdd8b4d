#pragma once

#include <meniscus/gcn.h>

#include "nn/network.h"

struct mn_gcn {
    mn_network *network; /* for its two layers' parameters */
};

MN_DEFINE_OWNED(mn_gcn)

/* The layers' names in a file. */
static const char *const MN_GCN_PARTS[] = {"gcn.first", "gcn.second"};

int mn_gcn_copy(const mn_gcn *gcn, mn_gcn **out, mn_error *error);

static inline int mn_gcn_width(const mn_gcn *gcn) {
    return gcn->network->layers[1].outputs;
}

static inline bool mn_gcn_has_node_features(const mn_gcn *gcn) {
    return gcn->network->layers[0].inputs > 1;
}

/* Writes one graph's features. */
int mn_gcn_encode(const mn_gcn *gcn, const mn_pixel_graph *graph, float *features, mn_error *error);
