/* From a position z with anchors a, and f = focus z, the scores are
 *
 *     sum over i of exp(-|f - support_i|^2) weights_i + a landmark_scores + (f, 1) linear + prior.c
 *
 * or else what the model's MLP makes of z. The probabilities are ceiling * softmax(scores).
 * Novelty rises with the distance to the nearest support, and falls with the first two terms. */
#include <math.h>
#include <meniscus/graph.h>
#include <string.h>

#include "base/parallel.h"
#include "graph/graph.h"
#include "model/model.h"
#include "nn/mlp.h"
#include "tensor/ordered.h"

enum { ANCHORS = 10 };

/* Typical images are 1 apart. Closer than this, an image is the landmark, give or take rounding. */
static const float SAME_PLACE = 1e-3F;

int mn_model_anchor(const mn_tensor *positions, const mn_tensor *landmarks, const mn_task *task,
                    mn_graph **out, mn_error *error) {
    MN_OWNED(mn_graph) anchors = NULL;
    MN_TRY(mn_graph_connect(positions, landmarks, (mn_nearest_options){ANCHORS, MN_EUCLIDEAN},
                            MN_WEIGHT_RANK, &anchors, task, error));
    const long long dimensions = landmarks->shape[1];
    for (long long row = 0; row < anchors->rows && anchors->columns > 0; row++) {
        const long long first = anchors->starts[row];
        const float *position = positions->data + row * dimensions;
        const float *nearest = landmarks->data + anchors->targets[first] * dimensions;
        float squares = 0;
        for (long long i = 0; i < dimensions; i++) {
            squares += (position[i] - nearest[i]) * (position[i] - nearest[i]);
        }
        for (long long edge = first;
             squares < SAME_PLACE * SAME_PLACE && edge < anchors->starts[row + 1]; edge++) {
            anchors->weights[edge] = edge == first;
        }
    }
    *out = MN_TAKE(anchors);
    return MN_OK;
}

typedef struct {
    const mn_model *model;
    const mn_tensor *positions;
    const mn_graph *anchors;
    const mn_tensor *start;
    mn_tensor *results;
} scoring;

static void add_landmarks(const scoring *work, long long row, float *scores) {
    const mn_graph *anchors = work->anchors;
    const long long classes = work->model->weights->shape[1];
    for (long long edge = anchors->starts[row]; edge < anchors->starts[row + 1]; edge++) {
        const float *landmark =
            work->model->landmark_scores->data + anchors->targets[edge] * classes;
        for (long long c = 0; c < classes; c++) {
            scores[c] += anchors->weights[edge] * landmark[c];
        }
    }
}

static float largest_of(const float *values, long long count) {
    return (float)mn_reduce_run(MN_LARGEST, values, count);
}

/* Sets each row's regressed scores, and after them its novelty. */
static int regress(const scoring *work, long long first, const mn_tensor *focused, float *results,
                   mn_error *error) {
    const mn_model *model = work->model;
    const long long rows = focused->shape[0];
    const long long labelled = model->weights->shape[0];
    const long long classes = model->weights->shape[1];
    MN_SCOPED float *likeness = NULL;
    MN_TRY(MN_NEW_ZEROED(likeness, rows * labelled, error));
    mn_add_terms(MN_TERM_SQUARED_GAP, mn_dense_matrix(focused->data, rows, focused->shape[1]),
                 model->support->data, labelled, likeness, labelled);
    memset(results, 0, (size_t)(rows * (classes + 1)) * sizeof *results);
    for (long long row = 0; row < rows; row++) {
        float *own = likeness + row * labelled;
        float *scores = results + row * (classes + 1);
        scores[classes] = (float)mn_reduce_run(MN_SMALLEST, own, labelled);
        mn_map_run(MN_NEGATE, own, own, labelled);
        mn_map_run(MN_EXP, own, own, labelled);
        if (model->landmarks) {
            add_landmarks(work, first + row, scores);
        }
    }
    mn_add_terms(MN_TERM_PRODUCT, mn_dense_matrix(likeness, rows, labelled), model->weights->data,
                 classes, results, classes + 1);
    const float *novelty = model->novelty->data;
    for (float *scores = results; scores < results + rows * (classes + 1); scores += classes + 1) {
        const float backing = largest_of(scores, classes);
        scores[classes] =
            fmaxf(novelty[0] * scores[classes] - novelty[1] * backing + novelty[2], 0);
    }
    return MN_OK;
}

static bool to_probabilities(float *scores, long long classes, float ceiling) {
    const float largest = largest_of(scores, classes);
    float sum = 0;
    for (long long c = 0; c < classes; c++) {
        sum += scores[c] = expf(scores[c] - largest);
    }
    for (long long c = 0; c < classes; c++) {
        scores[c] *= ceiling / sum;
    }
    return isfinite(sum);
}

static int score_batch(void *context, MN_UNUSED int worker, long long batch, mn_error *error) {
    const scoring *work = context;
    const mn_model *model = work->model;
    const long long classes = model->weights->shape[1];
    const long long dimensions = model->focus->count;
    const long long first = batch * MN_MODEL_BATCH;
    const mn_tensor positions = mn_model_batch(work->positions, batch);
    const long long rows = positions.shape[0];
    float *results = work->results->data + first * (classes + 1);
    MN_OWNED(mn_tensor) focused = NULL;
    MN_TRY(mn_tensor_combine(&positions, MN_MULTIPLY, model->focus, &focused, error));
    MN_TRY(regress(work, first, focused, results, error));
    mn_add_terms(MN_TERM_PRODUCT, mn_dense_matrix(focused->data, rows, dimensions),
                 model->linear->data, classes, results, classes + 1);

    const float *constants = model->linear->data + dimensions * classes;
    for (long long row = first; row < first + rows; row++) {
        float *scores = work->results->data + row * (classes + 1);
        for (long long c = 0; c < classes; c++) {
            scores[c] += constants[c] + (work->start ? work->start->data[row * classes + c] : 0);
        }
        if (!to_probabilities(scores, classes, model->ceiling)) {
            return MN_FAIL(error, MN_INVALID, "row %lld is not finite", row + 1);
        }
    }
    return MN_OK;
}

int mn_model_score_from(const mn_model *model, const mn_tensor *positions, const mn_graph *anchors,
                        const mn_tensor *start, const mn_task *task, mn_tensor **out,
                        mn_error *error) {
    if (positions->rank != 2 || positions->shape[1] != model->projection.dimensions ||
        (!model->perceptron && (anchors->rows != positions->shape[0] ||
                                anchors->columns != model->landmarks->shape[0]))) {
        return MN_FAIL(error, MN_INVALID, "these positions and anchors are not this model's");
    }
    MN_OWNED(mn_tensor) perceived = NULL;
    MN_OWNED(mn_tensor) results = NULL;
    if (model->perceptron) {
        MN_TRY(mn_network_scores(model->perceptron, positions, &perceived, error));
    }
    const long long count = positions->shape[0];
    MN_TRY(mn_tensor_new_matrix(count, model->weights->shape[1] + 1, &results, error));
    scoring work = {model, positions, anchors, perceived ? perceived : start, results};
    MN_TRY(mn_parallel(mn_model_batches(positions), score_batch, &work, task, error));
    *out = MN_TAKE(results);
    return MN_OK;
}

int mn_model_score(const mn_model *model, const mn_tensor *positions, const mn_graph *anchors,
                   const mn_task *task, mn_tensor **out, mn_error *error) {
    if (model->prior.scores) {
        return MN_FAIL(error, MN_INVALID, "a model with descriptions needs more than positions");
    }
    return mn_model_score_from(model, positions, anchors, NULL, task, out, error);
}

int mn_model_predict(const mn_model *model, const mn_tensor *features, const mn_task *task,
                     mn_tensor **out, mn_error *error) {
    if (model->prior.scores) {
        return mn_prior_predict(model, features, task, out, error);
    }
    MN_OWNED(mn_tensor) positions = NULL;
    MN_OWNED(mn_graph) anchors = NULL;
    MN_TRY(mn_projection_apply(&model->projection, features, task, &positions, error));
    MN_TRY(model->perceptron ? MN_OK
                             : mn_model_anchor(positions, model->landmarks, task, &anchors, error));
    return mn_model_score(model, positions, anchors, task, out, error);
}

int mn_model_predict_near(const mn_model *model, const mn_tensor *features, const mn_task *task,
                          mn_tensor **out, mn_error *error) {
    if (model->prior.scores || model->perceptron) {
        return mn_model_predict(model, features, task, out, error);
    }
    MN_OWNED(mn_tensor) positions = NULL;
    MN_OWNED(mn_tensor) firsts = NULL;
    MN_OWNED(mn_graph) anchors = NULL;
    MN_TRY(mn_projection_apply(&model->projection, features, task, &positions, error));
    MN_TRY(mn_tensor_copy(positions, &firsts, error));
    for (long long i = 0; i < firsts->count; i++) {
        firsts->data[i] = positions->data[i % positions->shape[1]];
    }
    MN_TRY(mn_model_anchor(firsts, model->landmarks, task, &anchors, error));
    return mn_model_score(model, positions, anchors, task, out, error);
}
