/* The plain way costs nodes x channels^2, and A is dense. But a node has few inputs, so on any one
 * graph most channels are off at every node, or on at every node and so linear. Only the rest, the
 * bent ones, need work at each node. That is exact:
 *
 *     hidden = ReLU(first^T near)          near = [A X, 1]^T
 *     second = mixing^T basis              basis = [near A; hidden[bent] A; 1]
 *
 * where `mixing` has the linear channels of both layers multiplied out, the second layer's rows for
 * the bent channels, and its biases. A linear channel of the second layer has the same slope at
 * every node, so on the way back it is pooled before the product. Every matrix over the nodes has a
 * column for each, and columns of zeros up to a whole panel. */
#include "gcn/convolve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/vectorise.h"
#include "tensor/lanes.h"

typedef struct {
    int *linear, *bent;
    int linear_count, bent_count;
} channel_kinds;

struct mn_convolution {
    int nodes;            /* with the padding */
    int terms;            /* the inputs, and one for the biases */
    float *adjacency;     /* nodes x nodes */
    float *near;          /* terms x nodes */
    float *hidden;        /* the first layer's bent channels x nodes */
    float *basis;         /* (terms + those + 1) x nodes */
    float *mixing;        /* as many rows x channels */
    float *second;        /* channels x nodes, before ReLU */
    float *steady;        /* channels: the slopes of the second layer's linear ones, else 0 */
    float *turned, *sums; /* scratch */
    channel_kinds kinds[2];
    void *memory;
};

static mn_positions first(int count) {
    return (mn_positions){count, NULL};
}

static float *row_of(float *matrix, int row, int columns) {
    return matrix + (long long)row * columns;
}

static void propagate(const mn_convolution *self, const float *rows, int count, float *results) {
    mn_multiply((mn_factors){first(count), first(self->nodes), self->nodes, rows, self->nodes, 1,
                             self->adjacency, results, false});
}

static void prepare(mn_convolution *self, const mn_pixel_graph *graph) {
    const int inputs = self->terms - 1;
    float *scales = self->sums;
    for (int i = 0; i < graph->count; i++) {
        scales[i] = 1 / sqrtf(graph->nodes[i].degree + 1);
        for (int j = 0; j < inputs; j++) {
            row_of(self->turned, j, self->nodes)[i] = inputs > 1 ? graph->nodes[i].features[j] : 1;
        }
        row_of(self->near, inputs, self->nodes)[i] = 1;
    }
    mn_pixel_graph_weights(graph, self->adjacency, self->nodes);
    for (int i = 0; i < graph->count; i++) {
        float *row = row_of(self->adjacency, i, self->nodes);
        row[i] = 1;
        for (int j = 0; j < graph->count; j++) {
            row[j] *= scales[i] * scales[j];
        }
    }
    propagate(self, self->turned, inputs, self->near);
    propagate(self, self->near, self->terms, self->basis);
}

int mn_convolution_new(const mn_network *network, const mn_pixel_graph *graph, mn_convolution **out,
                       mn_error *error) {
    const long long nodes = (graph->count / MN_PANEL + 1LL) * MN_PANEL;
    const long long channels = network->layers[1].outputs;
    const long long terms = network->layers[0].inputs + 1;
    const long long most = terms + channels + 1;
    MN_OWNED(mn_convolution) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    self->nodes = (int)nodes;
    self->terms = (int)terms;
    const long long scratch = most * mn_most(nodes, channels);
    const struct {
        float **matrix;
        long long size;
    } parts[] = {{&self->adjacency, nodes * nodes}, {&self->near, terms * nodes},
                 {&self->hidden, channels * nodes}, {&self->basis, most * nodes},
                 {&self->second, channels * nodes}, {&self->mixing, most * channels},
                 {&self->turned, scratch},          {&self->sums, scratch},
                 {&self->steady, channels}};
    long long total = 0;
    for (int i = 0; i < MN_COUNT(parts); i++) {
        total += parts[i].size;
    }
    float *next = NULL;
    MN_TRY(mn_floats_new(total, &self->memory, &next, error));
    for (int i = 0; i < MN_COUNT(parts); i++) {
        *parts[i].matrix = next;
        next += parts[i].size;
    }
    for (int i = 0; i < MN_COUNT(self->kinds); i++) {
        MN_TRY(MN_NEW(self->kinds[i].linear, 2 * channels, error));
        self->kinds[i].bent = self->kinds[i].linear + channels;
    }
    prepare(self, graph);
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_convolution_free(mn_convolution *self) {
    if (self) {
        free(self->kinds[0].linear);
        free(self->kinds[1].linear);
        free(self->memory);
        free(self);
    }
}

/* Sorts the channels by their signs, and sums each after ReLU into `pooled`. */
MN_VECTORISED static void sort_channels(const float *values, int channels, int nodes,
                                        channel_kinds *kinds, float *pooled) {
    kinds->linear_count = kinds->bent_count = 0;
    for (int channel = 0; channel < channels; channel++, values += nodes) {
        float above = 0;
        int below = 0;
#pragma omp simd reduction(+ : above) reduction(| : below)
        for (int i = 0; i < nodes; i++) {
            above += values[i] < 0 ? 0 : values[i];
            below |= values[i] < 0;
        }
        pooled[channel] = above;
        if (above > 0 && below) {
            kinds->bent[kinds->bent_count++] = channel;
        } else if (above > 0) {
            kinds->linear[kinds->linear_count++] = channel;
        }
    }
}

MN_VECTORISED static void rectify(const float *values, int count, float *results) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        results[i] = values[i] < 0 ? 0 : values[i];
    }
}

void mn_convolution_forward(mn_convolution *self, const mn_network *network, float *features) {
    const int nodes = self->nodes;
    const int terms = self->terms;
    const int channels = network->layers[1].outputs;
    const float *lower = network->parameters;
    float *upper = network->parameters + network->layers[1].offset;
    channel_kinds *kinds = self->kinds;

    mn_multiply((mn_factors){first(channels), first(terms), nodes, lower, 1, channels, self->near,
                             self->second, false});
    sort_channels(self->second, channels, nodes, kinds, features);

    const int bent = kinds->bent_count;
    mn_multiply((mn_factors){first(terms),
                             {kinds->linear_count, kinds->linear},
                             channels,
                             lower,
                             channels,
                             1,
                             upper,
                             self->mixing,
                             false});
    for (int i = 0; i <= bent; i++) {
        memcpy(row_of(self->mixing, terms + i, channels),
               row_of(upper, i < bent ? kinds->bent[i] : channels, channels),
               channels * sizeof(float));
    }
    for (int i = 0; i < bent; i++) {
        rectify(row_of(self->second, kinds->bent[i], nodes), nodes, row_of(self->hidden, i, nodes));
    }
    propagate(self, self->hidden, bent, row_of(self->basis, terms, nodes));
    memcpy(row_of(self->basis, terms + bent, nodes), row_of(self->near, terms - 1, nodes),
           nodes * sizeof(float));

    mn_multiply((mn_factors){first(channels), first(terms + bent + 1), nodes, self->mixing, 1,
                             channels, self->basis, self->second, false});
    sort_channels(self->second, channels, nodes, &self->kinds[1], features);
}

MN_VECTORISED static float dot(const float *a, const float *b, int count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

MN_VECTORISED static void slope_where_on(float *values, int count, float slope) {
    for (int i = 0; i < count; i++) {
        values[i] = values[i] > 0 ? slope : 0;
    }
}

MN_VECTORISED static void add_and_gate(float *restrict slopes, float scale, const float *added,
                                       const float *outputs, int count) {
    for (int i = 0; i < count; i++) {
        const float slope = slopes[i] + scale * added[i];
        slopes[i] = outputs[i] > 0 ? slope : 0;
    }
}

/* Through the second layer, to the first layer's bent channels and their weights. `second` holds
 * the slopes of its bent channels. */
static void back_to_bent(mn_convolution *self, int channels, float *gradients) {
    const int nodes = self->nodes;
    const channel_kinds *kinds = self->kinds;
    const float *rows = row_of(self->mixing, self->terms, channels);
    mn_multiply((mn_factors){first(kinds->bent_count),
                             {kinds[1].bent_count, kinds[1].bent},
                             nodes,
                             rows,
                             channels,
                             1,
                             self->second,
                             self->turned,
                             false});
    propagate(self, self->turned, kinds->bent_count, self->sums);
    const float *degrees = row_of(self->basis, self->terms - 1, nodes); /* 1 A */
    for (int i = 0; i < kinds->bent_count; i++) {
        float *slopes = row_of(self->sums, i, nodes);
        add_and_gate(slopes, dot(rows + (long long)i * channels, self->steady, channels), degrees,
                     row_of(self->hidden, i, nodes), nodes);
        for (int term = 0; term < self->terms; term++) {
            row_of(gradients, term, channels)[kinds->bent[i]] +=
                dot(slopes, row_of(self->near, term, nodes), nodes);
        }
    }
}

/* Replaces `mixing` with its gradient. */
static void back_to_mixing(mn_convolution *self, int channels) {
    const int nodes = self->nodes;
    const int rows = self->terms + self->kinds[0].bent_count + 1;
    const channel_kinds *kinds = &self->kinds[1];
    mn_transpose_block(self->basis, nodes, self->turned, rows, rows, nodes, sizeof(float));
    mn_multiply((mn_factors){{kinds->bent_count, kinds->bent},
                             first(nodes),
                             rows,
                             self->second,
                             nodes,
                             1,
                             self->turned,
                             self->sums,
                             false});
    for (int row = 0; row < rows; row++) {
        float *gradient = row_of(self->mixing, row, channels);
        const float pooled =
            dot(row_of(self->basis, row, nodes), row_of(self->basis, rows - 1, nodes), nodes);
        for (int channel = 0; channel < channels; channel++) {
            gradient[channel] = pooled * self->steady[channel];
        }
        for (int i = 0; i < kinds->bent_count; i++) {
            gradient[kinds->bent[i]] = row_of(self->sums, kinds->bent[i], rows)[row];
        }
    }
}

void mn_convolution_backward(mn_convolution *self, const mn_network *network, const float *slopes,
                             float *gradients) {
    const int channels = network->layers[1].outputs;
    const channel_kinds *kinds = self->kinds;
    memset(self->steady, 0, channels * sizeof(float));
    for (int i = 0; i < kinds[1].linear_count; i++) {
        self->steady[kinds[1].linear[i]] = slopes[kinds[1].linear[i]];
    }
    for (int i = 0; i < kinds[1].bent_count; i++) {
        slope_where_on(row_of(self->second, kinds[1].bent[i], self->nodes), self->nodes,
                       slopes[kinds[1].bent[i]]);
    }
    back_to_bent(self, channels, gradients);
    back_to_mixing(self, channels);

    /* Each row of the mixing's gradient goes back to the weights that made that row. */
    float *upper = network->parameters + network->layers[1].offset;
    float *upper_gradients = gradients + network->layers[1].offset;
    mn_multiply((mn_factors){{kinds->linear_count, kinds->linear},
                             first(self->terms),
                             channels,
                             network->parameters,
                             1,
                             channels,
                             self->mixing,
                             upper_gradients,
                             true});
    for (int i = 0; i < kinds->linear_count; i++) {
        for (int term = 0; term < self->terms; term++) {
            row_of(gradients, term, channels)[kinds->linear[i]] +=
                dot(row_of(upper, kinds->linear[i], channels), row_of(self->mixing, term, channels),
                    channels);
        }
    }
    for (int i = 0; i <= kinds->bent_count; i++) {
        float *gradient =
            row_of(upper_gradients, i < kinds->bent_count ? kinds->bent[i] : channels, channels);
        const float *part = row_of(self->mixing, self->terms + i, channels);
        for (int channel = 0; channel < channels; channel++) {
            gradient[channel] += part[channel];
        }
    }
}
