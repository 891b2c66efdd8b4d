#include "zsl/zsl.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

#include "base/vectorise.h"

mn_zsl_options mn_zsl_defaults(void) {
    return (mn_zsl_options){.method = MN_ZSL_RIDGE,
                            .epochs = 50,
                            .rate = 0.1F,
                            .class_penalty = 0.3F,
                            .feature_penalty = 1};
}

void mn_zsl_free(mn_zsl *zsl) {
    if (zsl) {
        mn_tensor_free(zsl->features.centre);
        mn_tensor_free(zsl->classes.centre);
        mn_tensor_free(zsl->seen);
        mn_tensor_free(zsl->directions);
        mn_tensor_free(zsl->sides);
        free(zsl);
    }
}

/* `fitted` is null, or what the width must agree with. */
static int check_matrix(const mn_tensor *matrix, const char *name, const mn_standard *fitted,
                        mn_error *error) {
    if (matrix->rank != 2 || matrix->count == 0) {
        return MN_FAIL(error, MN_INVALID, "%s must be a matrix with rows and columns, not %s", name,
                       mn_shape_of(matrix).text);
    }
    if (fitted && matrix->shape[1] != fitted->centre->count) {
        return MN_FAIL(error, MN_INVALID, "%s have %lld columns, but the model was fitted on %lld",
                       name, matrix->shape[1], fitted->centre->count);
    }
    return mn_check_finite(matrix, name, error);
}

static int check_options(mn_zsl_options options, mn_error *error) {
    if ((unsigned)options.method > MN_ZSL_DAP) {
        return MN_FAIL(error, MN_INVALID, "there is no method %d", options.method);
    }
    MN_TRY(mn_check_range("epochs", options.epochs, 1, 100000, error));
    const float values[] = {options.rate, options.class_penalty, options.feature_penalty};
    static const char *const NAMES[] = {"rate", "class_penalty", "feature_penalty"};
    for (int i = 0; i < MN_COUNT(values); i++) {
        if (!(values[i] > 0 && values[i] <= 1e9F)) {
            return MN_FAIL(error, MN_INVALID, "%s must be above 0 and at most 1e9, not %g",
                           NAMES[i], values[i]);
        }
    }
    return MN_OK;
}

/* Takes the rows of `classes` that have examples, and counts the labels among those. */
static int find_seen(const mn_indices *labels, const mn_tensor *classes, mn_tensor **seen,
                     mn_indices **renumbered, mn_error *error) {
    MN_OWNED(mn_tensor) counts = NULL;
    MN_OWNED(mn_indices) rows = NULL;
    MN_SCOPED long long *places = NULL;
    MN_TRY(mn_indices_counts(labels, classes->shape[0], &counts, error));
    MN_TRY(mn_tensor_nonzero(counts, &rows, error));
    if (rows->count < 2 || rows->count > MN_ZSL_MOST_CLASSES) {
        return MN_FAIL(error, rows->count < 2 ? MN_INVALID : MN_TOO_LARGE,
                       "zero-shot learning needs examples of 2 to %d classes, not %lld",
                       MN_ZSL_MOST_CLASSES, rows->count);
    }
    MN_TRY(MN_NEW(places, counts->count, error));
    for (long long c = 0; c < rows->count; c++) {
        places[rows->data[c]] = c;
    }
    MN_TRY(mn_indices_take(&(mn_indices){places, counts->count}, labels, renumbered, error));
    return mn_tensor_take(classes, rows, 0, seen, error);
}

MN_VECTORISED static void shift(const float *restrict row, const float *restrict centre,
                                float scale, float *restrict result, long long width) {
    for (long long j = 0; j < width; j++) {
        result[j] = (row[j] - centre[j]) * scale;
    }
}

static int standardise(mn_standard standard, const mn_tensor *rows, mn_tensor **out,
                       mn_error *error) {
    const long long width = rows->shape[1];
    MN_TRY(mn_tensor_new(2, rows->shape, out, error));
    for (long long i = 0; i < rows->count; i += width) {
        shift(rows->data + i, standard.centre->data, standard.scale, (*out)->data + i, width);
    }
    return MN_OK;
}

static int fit_standard(const mn_tensor *rows, mn_standard *standard, mn_tensor **standardised,
                        mn_error *error) {
    MN_TRY(mn_tensor_reduce(rows, MN_MEAN, 0, false, &standard->centre, error));
    const long long width = rows->shape[1];
    double spread = 0;
    for (long long i = 0; i < rows->count; i += width) {
        spread += mn_squared_distance(rows->data + i, standard->centre->data, width);
    }
    standard->scale = spread > 1e-30 ? (float)sqrt((double)rows->shape[0] / spread) : 1;
    return standardise(*standard, rows, standardised, error);
}

/* (R R' + penalty I)^-1 right, or with R' R if the left is transposed. */
static int solve_ridge(const mn_tensor *rows, mn_transposition transposition, float penalty,
                       const mn_tensor *right, mn_tensor **out, mn_error *error) {
    MN_OWNED(mn_tensor) gram = NULL;
    MN_TRY(mn_tensor_matmul(rows, rows, transposition, &gram, error));
    for (long long i = 0; i < gram->count; i += gram->shape[0] + 1) {
        gram->data[i] += penalty;
    }
    return mn_tensor_solve(gram, right, MN_POSITIVE, out, error);
}

/* Seen classes x features. The features' centre moves to the mean of the class means, where ridge
 * regression has its intercept. */
static int class_means(mn_examples examples, mn_standard *standard, mn_tensor **out,
                       mn_error *error) {
    const long long classes = examples.seen->shape[0];
    const int width = (int)examples.features->shape[1];
    MN_OWNED(mn_tensor) counts = NULL;
    MN_OWNED(mn_tensor) means = NULL;
    MN_OWNED(mn_tensor) centre = NULL;
    MN_TRY(mn_indices_counts(examples.labels, classes, &counts, error));
    MN_TRY(mn_tensor_full(2, (long long[]){classes, width}, 0, &means, error));
    for (long long i = 0; i < examples.labels->count; i++) {
        const long long c = examples.labels->data[i];
        cblas_saxpy(width, 1 / counts->data[c], examples.features->data + i * width, 1,
                    means->data + c * width, 1);
    }
    MN_TRY(mn_tensor_reduce(means, MN_MEAN, 0, false, &centre, error));
    cblas_saxpy(width, 1 / standard->scale, centre->data, 1, standard->centre->data, 1);
    return standardise((mn_standard){centre, 1}, means, out, error);
}

/* Seen classes x features: ridge regression to the one-hot labels, by the smaller of its forms. */
static int regress_labels(mn_examples examples, float penalty, mn_tensor **out, mn_error *error) {
    const mn_tensor *features = examples.features;
    MN_OWNED(mn_tensor) targets = NULL;
    MN_OWNED(mn_tensor) sums = NULL;
    MN_OWNED(mn_tensor) solved = NULL;
    MN_TRY(mn_indices_one_hot(examples.labels, examples.seen->shape[0], &targets, error));
    if (features->shape[0] <= features->shape[1]) {
        MN_TRY(solve_ridge(features, MN_TRANSPOSE_RIGHT, penalty, targets, &solved, error));
        return mn_tensor_matmul(solved, features, MN_TRANSPOSE_LEFT, out, error);
    }
    MN_TRY(mn_tensor_matmul(features, targets, MN_TRANSPOSE_LEFT, &sums, error));
    MN_TRY(solve_ridge(features, MN_TRANSPOSE_LEFT, penalty, sums, &solved, error));
    return mn_tensor_transpose(solved, 0, 1, out, error);
}

static int train(mn_zsl *zsl, mn_examples examples, mn_zsl_options options, mn_random *random,
                 const mn_task *task, mn_error *error) {
    MN_OWNED(mn_tensor) found = NULL;
    switch (options.method) {
    case MN_ZSL_DAP:
        return mn_dap_fit(examples, zsl->classes.centre->data, &zsl->sides, task, error);
    case MN_ZSL_RIDGE:
        MN_TRY(class_means(examples, &zsl->features, &found, error));
        break;
    case MN_ZSL_ESZSL:
        MN_TRY(regress_labels(examples, options.feature_penalty, &found, error));
        break;
    default:
        MN_TRY(mn_zsl_descend(examples, options, random, &found, task, error));
        return mn_tensor_matmul(found, examples.features, MN_TRANSPOSE_LEFT, &zsl->directions,
                                error);
    }
    return solve_ridge(zsl->seen, MN_TRANSPOSE_RIGHT, options.class_penalty, found,
                       &zsl->directions, error);
}

int mn_zsl_fit(const mn_tensor *features, const mn_indices *labels, const mn_tensor *classes,
               mn_zsl_options options, mn_random *random, mn_zsl **out, const mn_task *task,
               mn_error *error) {
    MN_TRY(check_options(options, error));
    MN_TRY(check_matrix(features, "the features", NULL, error));
    MN_TRY(check_matrix(classes, "the class vectors", NULL, error));
    if (labels->count != features->shape[0]) {
        return MN_FAIL(error, MN_INVALID, "there are %lld labels for %lld rows of features",
                       labels->count, features->shape[0]);
    }
    MN_OWNED(mn_zsl) zsl = NULL;
    MN_OWNED(mn_tensor) seen = NULL;
    MN_OWNED(mn_tensor) standardised = NULL;
    MN_OWNED(mn_indices) renumbered = NULL;
    MN_TRY(find_seen(labels, classes, &seen, &renumbered, error));
    MN_TRY(MN_NEW_ZEROED(zsl, 1, error));
    zsl->method = options.method;
    MN_TRY(fit_standard(seen, &zsl->classes, &zsl->seen, error));
    MN_TRY(fit_standard(features, &zsl->features, &standardised, error));
    const mn_examples examples = {standardised, options.method == MN_ZSL_DAP ? seen : zsl->seen,
                                  renumbered};
    MN_TRY(train(zsl, examples, options, random, task, error));
    *out = MN_TAKE(zsl);
    return MN_OK;
}

int mn_zsl_linear(const mn_zsl *zsl, const mn_tensor *classes, mn_tensor **weights,
                  mn_tensor **biases, mn_error *error) {
    if (zsl->method == MN_ZSL_DAP) {
        return MN_FAIL(error, MN_INVALID, "dap is not a linear model");
    }
    MN_OWNED(mn_tensor) vectors = NULL;
    MN_OWNED(mn_tensor) likeness = NULL;
    MN_OWNED(mn_tensor) rows = NULL;
    MN_TRY(check_matrix(classes, "the class vectors", &zsl->classes, error));
    MN_TRY(standardise(zsl->classes, classes, &vectors, error));
    MN_TRY(mn_tensor_matmul(vectors, zsl->seen, MN_TRANSPOSE_RIGHT, &likeness, error));
    MN_TRY(mn_tensor_matmul(likeness, zsl->directions, MN_TRANSPOSE_NEITHER, &rows, error));
    MN_TRY(mn_tensor_new_vector(rows->shape[0], biases, error));
    const int width = (int)rows->shape[1];
    for (long long c = 0; c < rows->shape[0]; c++) {
        /* The mean m nearest to x has the highest x.m - m.m / 2. */
        float *row = rows->data + c * width;
        const float own = zsl->method == MN_ZSL_RIDGE ? cblas_sdot(width, row, 1, row, 1) / 2 : 0;
        cblas_sscal(width, zsl->features.scale, row, 1);
        (*biases)->data[c] = -own - cblas_sdot(width, row, 1, zsl->features.centre->data, 1);
    }
    *weights = MN_TAKE(rows);
    return MN_OK;
}

int mn_zsl_scores(const mn_zsl *zsl, const mn_tensor *features, const mn_tensor *classes,
                  mn_tensor **out, const mn_task *task, mn_error *error) {
    MN_TRY(check_matrix(features, "the features", &zsl->features, error));
    if (zsl->method == MN_ZSL_DAP) {
        MN_OWNED(mn_tensor) rows = NULL;
        MN_OWNED(mn_tensor) attributes = NULL;
        MN_TRY(check_matrix(classes, "the class vectors", &zsl->classes, error));
        MN_TRY(standardise(zsl->features, features, &rows, error));
        MN_TRY(mn_dap_predict(zsl->sides, rows, &attributes, task, error));
        MN_TRY(mn_tensor_new_matrix(rows->shape[0], classes->shape[0], out, error));
        const long long width = classes->shape[1];
        for (long long i = 0; i < (*out)->count; i++) {
            (*out)->data[i] =
                -mn_squared_distance(attributes->data + i / classes->shape[0] * width,
                                     classes->data + i % classes->shape[0] * width, width);
        }
        return MN_OK;
    }
    MN_OWNED(mn_tensor) weights = NULL;
    MN_OWNED(mn_tensor) biases = NULL;
    MN_OWNED(mn_tensor) raw = NULL;
    MN_TRY(mn_zsl_linear(zsl, classes, &weights, &biases, error));
    MN_TRY(mn_tensor_matmul(features, weights, MN_TRANSPOSE_RIGHT, &raw, error));
    return mn_tensor_combine(raw, MN_ADD, biases, out, error);
}
