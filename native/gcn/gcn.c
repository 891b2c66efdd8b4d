#include "gcn/gcn.h"

#include <stdlib.h>

#include "archive/archive.h"
#include "base/parallel.h"
#include "gcn/convolve.h"
#include "tensor/tensor.h"

enum { MOST_CHANNELS = 4096 };

static int check_widths(long long inputs, long long hidden, long long outputs, mn_error *error) {
    if ((inputs != 1 && inputs != MN_NODE_FEATURES) || hidden != outputs || outputs < 1 ||
        outputs > MOST_CHANNELS) {
        return MN_FAIL(error, MN_INVALID,
                       "a GCN has 1 or %d inputs and two equal layers of 1 to %d channels, not "
                       "%lld, %lld and %lld",
                       MN_NODE_FEATURES, MOST_CHANNELS, inputs, hidden, outputs);
    }
    return MN_OK;
}

/* Takes the network on success. */
static int wrap(mn_network **network, mn_gcn **out, mn_error *error) {
    mn_gcn *gcn = NULL;
    MN_TRY(MN_NEW(gcn, 1, error));
    gcn->network = MN_TAKE(*network);
    *out = gcn;
    return MN_OK;
}

int mn_gcn_new(int channels, bool node_features, mn_random *random, mn_gcn **out, mn_error *error) {
    const int widths[] = {node_features ? MN_NODE_FEATURES : 1, channels, channels};
    MN_TRY(check_widths(widths[0], channels, channels, error));
    MN_OWNED(mn_network) network = NULL;
    MN_TRY(mn_network_new(widths, 2, &network, error));
    mn_network_randomise(network, MN_START_GLOROT, random);
    return wrap(&network, out, error);
}

int mn_gcn_from_layers(const mn_tensor *first, const mn_tensor *second, mn_gcn **out,
                       mn_error *error) {
    MN_OWNED(mn_network) network = NULL;
    MN_TRY(mn_network_from_layers((const mn_tensor *[]){first, second}, 2, &network, error));
    MN_TRY(check_widths(first->shape[0] - 1, first->shape[1], second->shape[1], error));
    return wrap(&network, out, error);
}

int mn_gcn_copy(const mn_gcn *gcn, mn_gcn **out, mn_error *error) {
    MN_OWNED(mn_network) network = NULL;
    MN_TRY(mn_network_copy(gcn->network, &network, error));
    return wrap(&network, out, error);
}

void mn_gcn_free(mn_gcn *gcn) {
    if (gcn) {
        mn_network_free(gcn->network);
        free(gcn);
    }
}

int mn_gcn_save(const mn_gcn *gcn, const char *path, mn_error *error) {
    const mn_tensor first = mn_network_layer(gcn->network, 0);
    const mn_tensor second = mn_network_layer(gcn->network, 1);
    const mn_archive_entry entries[] = {{MN_GCN_PARTS[0], .tensor = &first},
                                        {MN_GCN_PARTS[1], .tensor = &second}};
    return mn_archive_save(path, entries, MN_COUNT(entries), error);
}

int mn_gcn_read(const mn_archive *archive, mn_gcn **out, mn_error *error) {
    MN_OWNED(mn_tensor) first = NULL;
    MN_OWNED(mn_tensor) second = NULL;
    MN_TRY(mn_archive_tensor(archive, MN_GCN_PARTS[0], &first, error));
    MN_TRY(mn_archive_tensor(archive, MN_GCN_PARTS[1], &second, error));
    return mn_gcn_from_layers(first, second, out, error);
}

int mn_gcn_encode(const mn_gcn *gcn, const mn_pixel_graph *graph, float *features,
                  mn_error *error) {
    MN_OWNED(mn_convolution) convolution = NULL;
    MN_TRY(mn_convolution_new(gcn->network, graph, &convolution, error));
    mn_convolution_forward(convolution, gcn->network, features);
    return MN_OK;
}

typedef struct {
    const mn_gcn *gcn;
    mn_pixel_graphs graphs;
    float *features;
} embedding;

static int embed_one(void *context, MN_UNUSED int worker, long long index, mn_error *error) {
    const embedding *job = context;
    return mn_gcn_encode(job->gcn, job->graphs.each[index],
                         job->features + index * mn_gcn_width(job->gcn), error);
}

int mn_gcn_embed(const mn_gcn *gcn, mn_pixel_graphs graphs, mn_tensor **out, const mn_task *task,
                 mn_error *error) {
    MN_OWNED(mn_tensor) features = NULL;
    MN_TRY(mn_tensor_new_matrix(graphs.count, mn_gcn_width(gcn), &features, error));
    MN_TRY(mn_parallel(graphs.count, embed_one, &(embedding){gcn, graphs, features->data}, task,
                       error));
    *out = MN_TAKE(features);
    return MN_OK;
}

int mn_gcn_backward(const mn_gcn *gcn, mn_pixel_graphs graphs, const mn_tensor *slopes,
                    mn_gcn **out, mn_error *error) {
    const int width = mn_gcn_width(gcn);
    if (slopes->rank != 2 || slopes->shape[0] != graphs.count || slopes->shape[1] != width) {
        return MN_FAIL(error, MN_INVALID, "the slopes must be %lld x %d, not %s", graphs.count,
                       width, mn_shape_of(slopes).text);
    }
    MN_OWNED(mn_network) gradients = NULL;
    MN_SCOPED float *features = NULL;
    MN_TRY(mn_network_new((int[]){gcn->network->layers[0].inputs, width, width}, 2, &gradients,
                          error));
    MN_TRY(MN_NEW(features, width, error));
    for (long long i = 0; i < graphs.count; i++) {
        MN_OWNED(mn_convolution) convolution = NULL;
        MN_TRY(mn_convolution_new(gcn->network, graphs.each[i], &convolution, error));
        mn_convolution_forward(convolution, gcn->network, features);
        mn_convolution_backward(convolution, gcn->network, slopes->data + i * width,
                                gradients->parameters);
    }
    return wrap(&gradients, out, error);
}
