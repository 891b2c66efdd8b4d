#include "nn/mlp.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "nn/adam.h"
#include "tensor/tensor.h"

enum { PATIENCE = 10, PREDICTED_TOGETHER = 48 };

mn_mlp_options mn_mlp_defaults(void) {
    return (mn_mlp_options){.depth = 2,
                            .hidden = {128, 128},
                            .epochs = 200,
                            .batch = 200,
                            .rate = 1e-3F,
                            .penalty = 1e-4F,
                            .tolerance = 1e-4F};
}

void mn_mlp_free(mn_mlp *mlp) {
    if (mlp) {
        mn_network_free(mlp->network);
        free(mlp->losses);
        free(mlp);
    }
}

double mn_cross_entropy(const float *scores, const long long *labels, int rows, int classes,
                        float *slopes) {
    double loss = 0;
    for (int row = 0; row < rows; row++, scores += classes, slopes += classes) {
        float largest = scores[0];
        for (int j = 1; j < classes; j++) {
            largest = scores[j] > largest ? scores[j] : largest;
        }
        float total = 0;
        for (int j = 0; j < classes; j++) {
            /* What would be lost beside 1 is 0, and so never a denormal number further back. */
            slopes[j] = scores[j] - largest < -30 ? 0 : expf(scores[j] - largest);
            total += slopes[j];
        }
        const float right = slopes[labels[row]] / total;
        loss -= logf(right < FLT_EPSILON ? FLT_EPSILON : right);
        for (int j = 0; j < classes; j++) {
            slopes[j] = (slopes[j] / total - (float)(j == labels[row])) / (float)rows;
        }
    }
    return loss / rows;
}

static int check_features(const mn_tensor *features, mn_error *error) {
    if (features->rank != 2) {
        return MN_FAIL(error, MN_INVALID, "features need a row for each example, and cannot be %s",
                       mn_shape_of(features).text);
    }
    return mn_check_finite(features, "the features", error);
}

static int check_options(mn_mlp_options options, mn_error *error) {
    if (options.depth < 0 || options.depth > MN_MLP_MOST_HIDDEN) {
        return MN_FAIL(error, MN_INVALID, "there can be up to %d hidden layers, not %d",
                       MN_MLP_MOST_HIDDEN, options.depth);
    }
    if (options.epochs < 1 || options.batch < 1 || !(options.rate > 0) || !(options.penalty >= 0) ||
        !(options.tolerance >= 0)) {
        return MN_FAIL(
            error, MN_INVALID,
            "epochs, batch and rate must be above 0, and penalty and tolerance at least 0");
    }
    return MN_OK;
}

/* The examples, in this epoch's order. */
typedef struct {
    mn_tensor *features;
    long long *labels;
} examples;

static void shuffle(examples set, mn_random *random) {
    const long long width = set.features->shape[1];
    for (long long i = set.features->shape[0] - 1; i > 0; i--) {
        const long long other = mn_random_below(random, i + 1);
        const long long label = set.labels[i];
        set.labels[i] = set.labels[other];
        set.labels[other] = label;
        float *first = set.features->data + i * width;
        float *second = set.features->data + other * width;
        for (long long j = 0; j < width; j++) {
            const float value = first[j];
            first[j] = second[j];
            second[j] = value;
        }
    }
}

static double train_epoch(mn_network *network, examples set, mn_mlp_options options, mn_pass *pass,
                          mn_adam *adam) {
    const long long count = set.features->shape[0];
    double total = 0;
    for (long long first = 0; first < count; first += options.batch) {
        const int rows = (int)mn_least(options.batch, count - first);
        const float *scores = mn_network_forward(
            network, set.features->data + first * set.features->shape[1], rows, pass);
        total += rows * mn_cross_entropy(scores, set.labels + first, rows, options.classes,
                                         mn_pass_slopes(pass));
        adam->decay = options.penalty / (float)rows;
        total += options.penalty / 2 * mn_network_descend(network, pass, adam);
    }
    return total / (double)count;
}

static int train(mn_mlp *mlp, examples set, mn_mlp_options options, mn_random *random,
                 const mn_task *task, mn_error *error) {
    const long long count = set.features->shape[0];
    MN_OWNED(mn_pass) pass = NULL;
    MN_OWNED(mn_adam) adam = NULL;
    MN_TRY(mn_pass_new(mlp->network, (int)mn_least(options.batch, count), &pass, error));
    MN_TRY(mn_adam_new(mlp->network, options.rate, &adam, error));
    double best = INFINITY;
    for (int stalled = 0; mlp->epochs < options.epochs && stalled <= PATIENCE;) {
        MN_TRY(mn_task_report(task, mlp->epochs, options.epochs, error));
        MN_TRY(MN_RESERVE(mlp->losses, mlp->capacity, mlp->epochs + 1, error));
        if (count > options.batch) {
            shuffle(set, random);
        }
        const double loss = train_epoch(mlp->network, set, options, pass, adam);
        if (!isfinite(loss)) {
            return MN_FAIL(error, MN_INVALID,
                           "training diverged: scale the features, or lower the rate");
        }
        mlp->losses[mlp->epochs++] = (float)loss;
        stalled = loss > best - options.tolerance ? stalled + 1 : 0;
        best = fmin(best, loss);
    }
    return MN_OK;
}

int mn_mlp_fit(const mn_tensor *features, const mn_indices *labels, mn_mlp_options options,
               mn_random *random, mn_mlp **out, const mn_task *task, mn_error *error) {
    MN_TRY(check_features(features, error));
    MN_TRY(mn_check_labels(labels, features->shape[0], &options.classes, error));
    MN_TRY(check_options(options, error));
    int widths[MN_MOST_LAYERS + 1] = {(int)features->shape[1]};
    memcpy(widths + 1, options.hidden, options.depth * sizeof *widths);
    widths[options.depth + 1] = options.classes;

    MN_OWNED(mn_mlp) mlp = NULL;
    MN_OWNED(mn_tensor) rows = NULL;
    MN_OWNED(mn_indices) classes = NULL;
    MN_TRY(MN_NEW_ZEROED(mlp, 1, error));
    MN_TRY(mn_network_new(widths, options.depth + 1, &mlp->network, error));
    MN_TRY(mn_tensor_copy(features, &rows, error));
    MN_TRY(mn_indices_slice(labels, 0, -1, &classes, error));
    mn_network_randomise(mlp->network, MN_START_GLOROT_ALL, random);
    MN_TRY(train(mlp, (examples){rows, classes->data}, options, random, task, error));
    *out = MN_TAKE(mlp);
    return MN_OK;
}

int mn_network_scores(const mn_network *network, const mn_tensor *features, mn_tensor **out,
                      mn_error *error) {
    const int inputs = network->layers[0].inputs;
    const int outputs = network->layers[network->depth - 1].outputs;
    MN_TRY(check_features(features, error));
    if (features->shape[1] != inputs) {
        return MN_FAIL(error, MN_INVALID, "the network takes %d features, not %lld", inputs,
                       features->shape[1]);
    }
    const long long count = features->shape[0];
    MN_OWNED(mn_pass) pass = NULL;
    MN_TRY(mn_pass_new(network, PREDICTED_TOGETHER, &pass, error));
    MN_TRY(mn_tensor_new_matrix(count, outputs, out, error));
    for (long long first = 0; first < count; first += PREDICTED_TOGETHER) {
        const long long rows = mn_least(PREDICTED_TOGETHER, count - first);
        memcpy((*out)->data + first * outputs,
               mn_network_forward(network, features->data + first * inputs, (int)rows, pass),
               rows * outputs * sizeof(float));
    }
    return MN_OK;
}

int mn_mlp_probabilities(const mn_mlp *mlp, const mn_tensor *features, mn_tensor **out,
                         mn_error *error) {
    MN_OWNED(mn_tensor) scores = NULL;
    MN_TRY(mn_network_scores(mlp->network, features, &scores, error));
    return mn_tensor_softmax(scores, 1, out, error);
}

int mn_mlp_losses(const mn_mlp *mlp, mn_tensor **out, mn_error *error) {
    return mn_tensor_copy(&(mn_tensor){mlp->losses, mlp->epochs, 1, {mlp->epochs}}, out, error);
}
