#include <meniscus/random.h>

#include "base/parallel.h"
#include "tensor/lanes.h"

/* k-means++: a point becomes a centre in proportion to its squared distance from the nearest. */
static int seed(const mn_tensor *points, mn_random *random, mn_tensor *centres, const mn_task *task,
                mn_error *error) {
    const long long count = points->shape[0];
    const long long width = points->shape[1];
    MN_OWNED(mn_tensor) nearest = NULL;
    MN_TRY(mn_tensor_full(1, &count, INFINITY, &nearest, error));
    for (long long c = 0; c < centres->shape[0]; c++) {
        long long chosen = 0;
        if (c == 0 || !mn_reduce_run(MN_ANY, nearest->data, count)) {
            chosen = mn_random_below(random, count);
        } else {
            MN_TRY(mn_tensor_draw(random, nearest, &chosen, error));
        }
        const float *centre =
            memcpy(centres->data + c * width, points->data + chosen * width, width * sizeof(float));
        for (long long i = 0; i < count; i++) {
            const float distance = mn_squared_distance(points->data + i * width, centre, width);
            nearest->data[i] = distance < nearest->data[i] ? distance : nearest->data[i];
        }
        MN_TRY(mn_task_report(task, 0, 1, error));
    }
    return MN_OK;
}

/* Works on a block of points at a time, so that many points and many centres need little memory. */
static int assign(const mn_tensor *points, const mn_tensor *centres, long long *assignment,
                  bool *changed, mn_error *error) {
    enum { BLOCK = 1024 };
    const long long width = points->shape[1];
    for (long long first = 0; first < points->shape[0]; first += BLOCK) {
        const long long rows = mn_least(BLOCK, points->shape[0] - first);
        const mn_tensor block = {points->data + first * width, rows * width, 2, {rows, width}};
        MN_OWNED(mn_tensor) distances = NULL;
        MN_OWNED(mn_indices) nearest = NULL;
        MN_TRY(mn_tensor_squared_distances(&block, centres, &distances, error));
        MN_TRY(mn_tensor_locate(distances, false, 1, &nearest, error));
        *changed =
            *changed || memcmp(assignment + first, nearest->data, rows * sizeof *assignment) != 0;
        memcpy(assignment + first, nearest->data, rows * sizeof *assignment);
    }
    return MN_OK;
}

/* A centre without points stays where it is. */
static int move_centres(const mn_tensor *points, const mn_indices *assignment, mn_tensor *centres,
                        mn_error *error) {
    const long long width = points->shape[1];
    MN_SCOPED double *sums = NULL;
    MN_OWNED(mn_tensor) sizes = NULL;
    MN_TRY(MN_NEW_ZEROED(sums, centres->count, error));
    MN_TRY(mn_indices_counts(assignment, centres->shape[0], &sizes, error));
    for (long long i = 0; i < assignment->count; i++) {
        for (long long j = 0; j < width; j++) {
            sums[assignment->data[i] * width + j] += points->data[i * width + j];
        }
    }
    for (long long c = 0; c < sizes->count; c++) {
        for (long long j = 0; j < width && sizes->data[c] > 0; j++) {
            centres->data[c * width + j] = (float)(sums[c * width + j] / sizes->data[c]);
        }
    }
    return MN_OK;
}

int mn_tensor_kmeans(const mn_tensor *points, long long k, int iterations, mn_random *random,
                     mn_tensor **centres, mn_indices **assignment, const mn_task *task,
                     mn_error *error) {
    if (points->rank != 2 || k < 1 || k > points->shape[0]) {
        return MN_FAIL(error, MN_INVALID, "cannot make %lld clusters from the rows of %s", k,
                       mn_shape_of(points).text);
    }
    if (iterations < 0) {
        return MN_FAIL(error, MN_INVALID, "cannot run %d iterations", iterations);
    }
    MN_TRY(mn_check_finite(points, "the points", error));
    MN_OWNED(mn_tensor) means = NULL;
    MN_OWNED(mn_indices) nearest = NULL;
    MN_TRY(mn_tensor_new_matrix(k, points->shape[1], &means, error));
    MN_TRY(mn_indices_new(points->shape[0], &nearest, error));
    MN_TRY(seed(points, random, means, task, error));
    for (int round = 0;; round++) {
        bool changed = round == 0;
        MN_TRY(assign(points, means, nearest->data, &changed, error));
        if (!changed || round == iterations) {
            break;
        }
        MN_TRY(move_centres(points, nearest, means, error));
        MN_TRY(mn_task_report(task, round, iterations, error));
    }
    *centres = MN_TAKE(means);
    *assignment = MN_TAKE(nearest);
    return MN_OK;
}
