/* Features to positions. BLAS rounds a row differently with its place in a batch, so this file and
 * predict.c use loops of their own. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/parallel.h"
#include "base/vectorise.h"
#include "model/model.h"

int mn_part_find(const mn_archive_entry *parts, long long count, const char *name, int rank,
                 const long long *shape, const mn_tensor **out, mn_error *error) {
    for (const mn_archive_entry *part = parts; part < parts + count; part++) {
        if (!part->tensor || strcmp(part->name, name) != 0) {
            continue;
        }
        bool fits = part->tensor->rank == rank && part->tensor->count > 0;
        for (int axis = 0; fits && axis < rank; axis++) {
            fits = shape[axis] == -1 || shape[axis] == part->tensor->shape[axis];
        }
        if (!fits) {
            return MN_FAIL(error, MN_INVALID, "the model's \"%s\" has the wrong shape", name);
        }
        *out = part->tensor;
        return MN_OK;
    }
    return MN_FAIL(error, MN_INVALID, "the model lacks \"%s\"", name);
}

int mn_projection_find(const mn_archive_entry *parts, long long count, mn_projection *out,
                       mn_error *error) {
    static const long long ANY[] = {-1, -1};
    MN_TRY(mn_part_find(parts, count, "lengths", 1, ANY, &out->lengths, error));
    if (out->lengths->count > MN_PROJECTION_MOST_BLOCKS) {
        return MN_FAIL(error, MN_TOO_LARGE, "a model has at most %d blocks",
                       MN_PROJECTION_MOST_BLOCKS);
    }
    long long width = 0;
    out->dimensions = 0;
    for (int block = 0; block < out->lengths->count; block++) {
        char name[32];
        snprintf(name, sizeof name, "components.%d", block + 1);
        MN_TRY(mn_part_find(parts, count, name, 2, ANY, &out->components[block], error));
        width += out->components[block]->shape[0];
        out->dimensions += out->components[block]->shape[1];
    }
    return mn_part_find(parts, count, "mean", 1, &width, &out->mean, error);
}

MN_VECTORISED static void project_block(const float *features, const float *mean,
                                        const mn_tensor *components, float length,
                                        float *restrict position) {
    const long long kept = components->shape[1];
    memset(position, 0, (size_t)kept * sizeof *position);
    long long i = 0;
    /* The same sums in the same order, with a quarter of the stores. */
    for (; i + 4 <= components->shape[0]; i += 4) {
        const float centred[] = {features[i] - mean[i], features[i + 1] - mean[i + 1],
                                 features[i + 2] - mean[i + 2], features[i + 3] - mean[i + 3]};
        const float *row = components->data + i * kept;
        for (long long j = 0; j < kept; j++) {
            position[j] = position[j] + centred[0] * row[j] + centred[1] * row[kept + j] +
                          centred[2] * row[2 * kept + j] + centred[3] * row[3 * kept + j];
        }
    }
    for (; i < components->shape[0]; i++) {
        for (long long j = 0; j < kept; j++) {
            position[j] += (features[i] - mean[i]) * components->data[i * kept + j];
        }
    }
    double squares = 0;
    for (long long j = 0; j < kept; j++) {
        squares += (double)position[j] * position[j];
    }
    const double scale = length > 0 && squares > 0 ? length / sqrt(squares) : 1;
    for (long long j = 0; j < kept; j++) {
        position[j] = (float)(position[j] * scale);
    }
}

typedef struct {
    const mn_projection *projection;
    const mn_tensor *features;
    mn_tensor *positions;
} projecting;

static int project_row(void *context, MN_UNUSED int worker, long long row,
                       MN_UNUSED mn_error *error) {
    const projecting *work = context;
    const mn_projection *projection = work->projection;
    const float *features = work->features->data + row * projection->mean->count;
    const float *mean = projection->mean->data;
    float *position = work->positions->data + row * projection->dimensions;
    for (int block = 0; block < projection->lengths->count; block++) {
        const mn_tensor *components = projection->components[block];
        project_block(features, mean, components, projection->lengths->data[block], position);
        features += components->shape[0];
        mean += components->shape[0];
        position += components->shape[1];
    }
    return MN_OK;
}

int mn_projection_apply(const mn_projection *projection, const mn_tensor *features,
                        const mn_task *task, mn_tensor **out, mn_error *error) {
    if (features->rank != 2 || features->shape[1] != projection->mean->count) {
        return MN_FAIL(error, MN_INVALID, "the model takes rows of %lld features",
                       projection->mean->count);
    }
    MN_OWNED(mn_tensor) positions = NULL;
    MN_TRY(mn_tensor_new_matrix(features->shape[0], projection->dimensions, &positions, error));
    projecting work = {projection, features, positions};
    MN_TRY(mn_parallel(features->shape[0], project_row, &work, task, error));
    *out = MN_TAKE(positions);
    return MN_OK;
}

int mn_model_project(const mn_archive_entry *parts, long long count, const mn_tensor *features,
                     const mn_task *task, mn_tensor **out, mn_error *error) {
    mn_projection projection;
    MN_TRY(mn_projection_find(parts, count, &projection, error));
    return mn_projection_apply(&projection, features, task, out, error);
}
