/* What descriptions add to a model. They read an image's embedding by a second encoder, at unit
 * length, or else a table row's position. Each row of their matrices is a vector to multiply that
 * by, and then a constant, which holds the pool's statistics. */
#include <math.h>

#include "base/parallel.h"
#include "graph/graph.h"
#include "model/model.h"

/* A matrix that a model may lack. */
static int find_optional(const mn_model *model, const char *name, const mn_tensor **out,
                         mn_error *error) {
    const mn_tensor *found = NULL;
    if (mn_part_find(model->parts, model->part_count, name, 2, (long long[]){-1, -1}, &found,
                     NULL) != MN_OK) {
        return MN_OK;
    }
    return mn_part_find(model->parts, model->part_count, name, 2,
                        (long long[]){-1, model->prior.scores->shape[1]}, out, error);
}

int mn_prior_find(mn_model *model, mn_error *error) {
    if (!mn_model_text(model, "descriptions")) {
        return MN_OK;
    }
    mn_prior *prior = &model->prior;
    const long long classes = mn_model_class_count(model);
    const long long width = model->view ? -1 : model->projection.dimensions + 1;
    MN_TRY(mn_part_find(model->parts, model->part_count, "prior", 2, (long long[]){classes, width},
                        &prior->scores, error));
    MN_TRY(mn_part_find(model->parts, model->part_count, "labelled", 1, &classes, &prior->labelled,
                        error));
    MN_TRY(find_optional(model, "attributes", &prior->attributes, error));
    MN_TRY(find_optional(model, "text_vectors", &prior->texts, error));
    return find_optional(model, "foils", &prior->foils, error);
}

/* Takes rows of features apart, into positions and what the descriptions read. */
static int separate(const mn_model *model, const mn_tensor *features, const mn_task *task,
                    mn_tensor **positions, mn_tensor **readings, mn_error *error) {
    if (!model->view) {
        MN_TRY(mn_projection_apply(&model->projection, features, task, positions, error));
        return mn_tensor_copy(*positions, readings, error);
    }
    const long long first = model->projection.mean->count;
    const long long end = first + model->prior.scores->shape[1] - 1;
    if (features->rank != 2 || features->shape[1] < end) {
        return MN_FAIL(error, MN_INVALID,
                       "the model takes rows of %lld features, then its second encoder's", first);
    }
    MN_OWNED(mn_tensor) own = NULL;
    MN_OWNED(mn_tensor) embeddings = NULL;
    MN_TRY(mn_tensor_slice(features, 1, 0, first - 1, &own, error));
    MN_TRY(mn_tensor_slice(features, 1, first, end - 1, &embeddings, error));
    MN_TRY(mn_tensor_normalise(embeddings, 1, readings, error));
    return mn_projection_apply(&model->projection, own, task, positions, error);
}

static float score_of(const mn_tensor *matrix, long long row, const float *reading) {
    const long long width = matrix->shape[1] - 1;
    const float *vector = matrix->data + row * (width + 1);
    double sum = vector[width];
    for (long long i = 0; i < width; i++) {
        sum += (double)vector[i] * reading[i];
    }
    return (float)sum;
}

static float best_score(const mn_tensor *matrix, const float *reading) {
    float best = -INFINITY;
    for (long long row = 0; row < matrix->shape[0]; row++) {
        best = fmaxf(best, score_of(matrix, row, reading));
    }
    return best;
}

typedef struct {
    const mn_prior *prior;
    const mn_tensor *readings;
    mn_tensor *results;
} reading;

static int prior_row(void *context, MN_UNUSED int worker, long long row,
                     MN_UNUSED mn_error *error) {
    const reading *work = context;
    const float *values = work->readings->data + row * work->readings->shape[1];
    const long long classes = work->results->shape[1];
    for (long long c = 0; c < classes; c++) {
        work->results->data[row * classes + c] = score_of(work->prior->scores, c, values);
    }
    return MN_OK;
}

static int evidence_row(void *context, MN_UNUSED int worker, long long row,
                        MN_UNUSED mn_error *error) {
    const reading *work = context;
    const mn_prior *prior = work->prior;
    const float *values = work->readings->data + row * work->readings->shape[1];
    float *evidence = work->results->data + row * work->results->shape[1];
    evidence[0] = prior->texts && prior->foils
                      ? best_score(prior->texts, values) - best_score(prior->foils, values)
                      : 0;
    for (long long column = 1; column < work->results->shape[1]; column++) {
        evidence[column] = score_of(prior->attributes, column - 1, values);
    }
    return MN_OK;
}

int mn_prior_predict(const mn_model *model, const mn_tensor *features, const mn_task *task,
                     mn_tensor **out, mn_error *error) {
    MN_OWNED(mn_tensor) positions = NULL;
    MN_OWNED(mn_tensor) readings = NULL;
    MN_OWNED(mn_tensor) scores = NULL;
    MN_OWNED(mn_graph) anchors = NULL;
    MN_TRY(separate(model, features, task, &positions, &readings, error));
    MN_TRY(mn_tensor_new_matrix(readings->shape[0], mn_model_class_count(model), &scores, error));
    MN_TRY(mn_parallel(readings->shape[0], prior_row, &(reading){&model->prior, readings, scores},
                       task, error));
    MN_TRY(mn_model_anchor(positions, model->landmarks, task, &anchors, error));
    return mn_model_score_from(model, positions, anchors, scores, task, out, error);
}

int mn_model_explain(const mn_model *model, const mn_tensor *features, const mn_task *task,
                     mn_tensor **out, mn_error *error) {
    const mn_prior *prior = &model->prior;
    if (!prior->scores) {
        return MN_FAIL(error, MN_INVALID, "this model has no descriptions");
    }
    MN_OWNED(mn_tensor) positions = NULL;
    MN_OWNED(mn_tensor) readings = NULL;
    MN_OWNED(mn_tensor) evidence = NULL;
    MN_TRY(separate(model, features, task, &positions, &readings, error));
    const long long columns = 1 + (prior->attributes ? prior->attributes->shape[0] : 0);
    MN_TRY(mn_tensor_new_matrix(readings->shape[0], columns, &evidence, error));
    MN_TRY(mn_parallel(readings->shape[0], evidence_row, &(reading){prior, readings, evidence},
                       task, error));
    *out = MN_TAKE(evidence);
    return MN_OK;
}

int mn_prior_basis(const mn_model *model, const mn_tensor *features, int class_index, int *out,
                   mn_error *error) {
    if (!model->prior.scores || model->prior.labelled->data[class_index] != 0) {
        *out = MN_BASIS_LABELS;
        return MN_OK;
    }
    MN_OWNED(mn_tensor) evidence = NULL;
    MN_TRY(mn_model_explain(model, features, NULL, &evidence, error));
    *out = evidence->data[0] < 0 ? MN_BASIS_NO_MATCH : MN_BASIS_RANKING;
    return MN_OK;
}
