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
#include "base/vectorise.h"
#include "graph/graph.h"
#include "model/model.h"
#include "nn/mlp.h"

enum { ANCHORS = 10, TILE = 64 };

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

/* Returns the squared distance to the nearest support. */
MN_VECTORISED static float add_support(const mn_model *model, const float *position,
                                       float *restrict scores) {
    float nearest = INFINITY;
    const long long labelled = model->weights->shape[0];
    const long long classes = model->weights->shape[1];
    for (long long first = 0; first < labelled; first += TILE) {
        const long long count = mn_least(labelled - first, TILE);
        float squares[TILE] = {0};
        for (long long k = 0; k < model->support->shape[0]; k++) {
            const float *coordinates = model->support->data + k * labelled + first;
            const float own = position[k] * model->focus->data[k];
            for (long long i = 0; i < count; i++) {
                squares[i] += (own - coordinates[i]) * (own - coordinates[i]);
            }
        }
        for (long long i = 0; i < count; i++) {
            const float likeness = expf(-squares[i]);
            nearest = squares[i] < nearest ? squares[i] : nearest;
            for (long long c = 0; c < classes; c++) {
                scores[c] += likeness * model->weights->data[(first + i) * classes + c];
            }
        }
    }
    return nearest;
}

MN_VECTORISED static void add_linear(const mn_model *model, const float *position,
                                     float *restrict scores) {
    const long long dimensions = model->focus->count;
    const long long classes = model->linear->shape[1];
    for (long long k = 0; k <= dimensions; k++) {
        const float own = k < dimensions ? position[k] * model->focus->data[k] : 1;
        for (long long c = 0; c < classes; c++) {
            scores[c] += own * model->linear->data[k * classes + c];
        }
    }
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

static float largest_of(const float *scores, long long classes) {
    float largest = scores[0];
    for (long long c = 1; c < classes; c++) {
        largest = fmaxf(largest, scores[c]);
    }
    return largest;
}

static int score_row(void *context, MN_UNUSED int worker, long long row, mn_error *error) {
    const scoring *work = context;
    const mn_model *model = work->model;
    const long long classes = model->weights->shape[1];
    const float *position = work->positions->data + row * work->positions->shape[1];
    const float *novelty = model->novelty->data;
    float *scores = work->results->data + row * (classes + 1);
    memset(scores, 0, (size_t)classes * sizeof *scores);
    if (model->landmarks) {
        add_landmarks(work, row, scores);
    }
    const float nearest = add_support(model, position, scores);
    const float backing = largest_of(scores, classes);
    scores[classes] = fmaxf(novelty[0] * nearest - novelty[1] * backing + novelty[2], 0);
    add_linear(model, position, scores);
    for (long long c = 0; work->start && c < classes; c++) {
        scores[c] += work->start->data[row * classes + c];
    }

    const float largest = largest_of(scores, classes);
    float sum = 0;
    for (long long c = 0; c < classes; c++) {
        sum += scores[c] = expf(scores[c] - largest);
    }
    for (long long c = 0; c < classes; c++) {
        scores[c] *= model->ceiling / sum;
    }
    return isfinite(sum) ? MN_OK : MN_FAIL(error, MN_INVALID, "row %lld is not finite", row + 1);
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
    MN_TRY(mn_parallel(count, score_row, &work, task, error));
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
