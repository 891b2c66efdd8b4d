/* Direct attribute prediction, with Gaussian naive Bayes for each attribute. */
#include <math.h>

#include "base/parallel.h"
#include "zsl/zsl.h"

enum { VALUE, LOG_WEIGHT, MEANS };

/* As in scikit-learn: this share of the largest variance is added to each. */
static const double SMOOTHING = 1e-9;

/* From `sums`: a count, then each feature's sum, then its sum of squares. */
static void fit_side(const double *sums, long long width, double smoothing, float *side) {
    double log_weight = log(sums[0]);
    for (long long j = 0; j < width; j++) {
        const double mean = sums[1 + j] / fmax(sums[0], 1);
        const double square = sums[1 + width + j] / fmax(sums[0], 1);
        const double variance = fmax(square - mean * mean, 0) + smoothing;
        side[MEANS + j] = (float)mean;
        side[MEANS + width + j] = (float)(0.5 / variance);
        log_weight -= 0.5 * log(variance);
    }
    side[LOG_WEIGHT] = (float)log_weight;
}

int mn_dap_fit(mn_examples examples, const float *centre, mn_tensor **sides, const mn_task *task,
               mn_error *error) {
    const long long width = examples.features->shape[1];
    const long long classes = examples.seen->shape[0];
    const long long attributes = examples.seen->shape[1];
    const long long span = 1 + 2 * width;
    MN_OWNED(mn_tensor) fitted = NULL;
    MN_OWNED(mn_tensor) variances = NULL;
    MN_SCOPED double *sums = NULL; /* for each class, then for one side */
    MN_TRY(mn_tensor_new(3, (long long[]){attributes, 2, MEANS + 2 * width}, &fitted, error));
    MN_TRY(mn_tensor_reduce(examples.features, MN_VARIANCE, 0, false, &variances, error));
    MN_TRY(MN_NEW_ZEROED(sums, (classes + 1) * span, error));
    const double largest = fmax(mn_reduce_run(MN_LARGEST, variances->data, width), 1e-9);

    for (long long i = 0; i < examples.labels->count; i++) {
        double *own = sums + examples.labels->data[i] * span;
        own[0]++;
        for (long long j = 0; j < width; j++) {
            const double value = examples.features->data[i * width + j];
            own[1 + j] += value;
            own[1 + width + j] += value * value;
        }
    }
    double *pooled = sums + classes * span;
    for (long long s = 0; s < 2 * attributes; s++) {
        MN_TRY(mn_task_report(task, s, 2 * attributes, error));
        double total = 0;
        for (long long j = 0; j < span; j++) {
            pooled[j] = 0;
        }
        for (long long c = 0; c < classes; c++) {
            const float value = examples.seen->data[c * attributes + s / 2];
            if ((value > centre[s / 2]) == s % 2) {
                total += value * sums[c * span];
                for (long long j = 0; j < span; j++) {
                    pooled[j] += sums[c * span + j];
                }
            }
        }
        float *side = fitted->data + s * fitted->shape[2];
        side[VALUE] = (float)(total / fmax(pooled[0], 1));
        fit_side(pooled, width, SMOOTHING * largest, side);
    }
    *sides = MN_TAKE(fitted);
    return MN_OK;
}

static double log_likelihood(const float *side, const float *row, long long width) {
    double sum = side[LOG_WEIGHT];
    for (long long j = 0; j < width; j++) {
        const double gap = row[j] - side[MEANS + j];
        sum -= gap * gap * side[MEANS + width + j];
    }
    return sum;
}

int mn_dap_predict(const mn_tensor *sides, const mn_tensor *features, mn_tensor **out,
                   const mn_task *task, mn_error *error) {
    const long long width = features->shape[1];
    const long long attributes = sides->shape[0];
    MN_OWNED(mn_tensor) predicted = NULL;
    MN_TRY(mn_tensor_new_matrix(features->shape[0], attributes, &predicted, error));
    for (long long i = 0; i < features->shape[0]; i++) {
        MN_TRY(mn_task_report(task, i, features->shape[0], error));
        const float *row = features->data + i * width;
        for (long long a = 0; a < attributes; a++) {
            const float *less = sides->data + 2 * a * sides->shape[2];
            const float *more = less + sides->shape[2];
            const bool has = log_likelihood(more, row, width) > log_likelihood(less, row, width);
            predicted->data[i * attributes + a] = (has ? more : less)[VALUE];
        }
    }
    *out = MN_TAKE(predicted);
    return MN_OK;
}
