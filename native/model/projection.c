/* Features to positions. A row's position is the same, to the bit, in any batch. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/parallel.h"
#include "model/model.h"
#include "tensor/ordered.h"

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

static void set_length(float *position, long long kept, float length) {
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

static int project_batch(void *context, MN_UNUSED int worker, long long batch, mn_error *error) {
    const projecting *work = context;
    const mn_projection *projection = work->projection;
    const long long dimensions = projection->dimensions;
    const mn_tensor features = mn_model_batch(work->features, batch);
    const long long rows = features.shape[0];
    MN_OWNED(mn_tensor) centred = NULL;
    MN_TRY(mn_tensor_combine(&features, MN_SUBTRACT, projection->mean, &centred, error));

    mn_matrix part = mn_dense_matrix(centred->data, rows, centred->shape[1]);
    float *positions = work->positions->data + batch * MN_MODEL_BATCH * dimensions;
    memset(positions, 0, (size_t)(rows * dimensions) * sizeof *positions);
    for (int block = 0; block < projection->lengths->count; block++) {
        const mn_tensor *components = projection->components[block];
        const long long kept = components->shape[1];
        part.columns = components->shape[0];
        mn_add_terms(MN_TERM_PRODUCT, part, components->data, kept, positions, dimensions);
        for (long long row = 0; row < rows; row++) {
            set_length(positions + row * dimensions, kept, projection->lengths->data[block]);
        }
        part.data += part.columns;
        positions += kept;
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
    MN_TRY(mn_parallel(mn_model_batches(features), project_batch, &work, task, error));
    *out = MN_TAKE(positions);
    return MN_OK;
}

int mn_model_project(const mn_archive_entry *parts, long long count, const mn_tensor *features,
                     const mn_task *task, mn_tensor **out, mn_error *error) {
    mn_projection projection;
    MN_TRY(mn_projection_find(parts, count, &projection, error));
    return mn_projection_apply(&projection, features, task, out, error);
}
