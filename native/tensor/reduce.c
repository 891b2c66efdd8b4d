/* Many elements to one. Sums are kept in doubles, and this file alone lets the compiler reorder
 * them. */
#include "base/vectorise.h"
#include "tensor/lanes.h"

/* The greatest order key, which is that of NaN if there is one. */
MN_VECTORISED static int32_t greatest_key(const float *values, long long count, bool reversed) {
    int32_t greatest = -INT32_MAX;
    for (long long i = 0; i < count; i++) {
        const int32_t key = mn_order_key(values[i], reversed);
        greatest = key > greatest ? key : greatest;
    }
    return greatest;
}

MN_VECTORISED static double sum(const float *values, long long count) {
    double total = 0;
    for (long long i = 0; i < count; i++) {
        total += values[i];
    }
    return total;
}

MN_VECTORISED static double sum_squares(const float *values, long long count, double centre) {
    double total = 0;
    for (long long i = 0; i < count; i++) {
        total += (values[i] - centre) * (values[i] - centre);
    }
    return total;
}

MN_VECTORISED static double sum_products(const float *a, const float *b, long long count) {
    double total = 0;
    for (long long i = 0; i < count; i++) {
        total += (double)a[i] * b[i];
    }
    return total;
}

MN_VECTORISED int mn_count_between(const float *values, long long count, float low, float high) {
    int found = 0;
    for (long long i = 0; i < count; i++) {
        found += (values[i] >= low) & (values[i] <= high);
    }
    return found;
}

/* Whether some element is zero, or else whether some is not. */
static bool holds(const float *values, long long count, bool zero) {
    enum { BLOCK = 4096 };
    for (long long start = 0; start < count; start += BLOCK) {
        const long long length = mn_least(BLOCK, count - start);
        if (mn_count_between(values + start, length, 0, 0) != (zero ? 0 : length)) {
            return true;
        }
    }
    return false;
}

double mn_reduce_run(mn_reduction reduction, const float *values, long long count) {
    switch (reduction) {
    case MN_SUM:
        return sum(values, count);
    case MN_MEAN:
        return sum(values, count) / (double)count;
    case MN_VARIANCE:
        return sum_squares(values, count, mn_reduce_run(MN_MEAN, values, count)) / (double)count;
    case MN_DEVIATION:
        return sqrt(mn_reduce_run(MN_VARIANCE, values, count));
    case MN_NORM:
        return sqrt(sum_squares(values, count, 0));
    case MN_SMALLEST:
    case MN_LARGEST:
        return mn_key_value(greatest_key(values, count, reduction == MN_SMALLEST),
                            reduction == MN_SMALLEST);
    case MN_ANY:
        return holds(values, count, false);
    case MN_ALL:
        return !holds(values, count, true);
    }
    return NAN;
}

static int check_reduction(mn_reduction reduction, long long length, mn_error *error) {
    if ((unsigned)reduction > MN_ALL) {
        return MN_FAIL(error, MN_INVALID, "there is no reduction %d", reduction);
    }
    if (length == 0 && (reduction == MN_SMALLEST || reduction == MN_LARGEST)) {
        return MN_FAIL(error, MN_INVALID, "there are no elements to take the %s of",
                       reduction == MN_LARGEST ? "largest" : "smallest");
    }
    return MN_OK;
}

int mn_tensor_reduce_all(const mn_tensor *tensor, mn_reduction reduction, double *out,
                         mn_error *error) {
    MN_TRY(check_reduction(reduction, tensor->count, error));
    *out = mn_reduce_run(reduction, tensor->data, tensor->count);
    return MN_OK;
}

int mn_tensor_dot(const mn_tensor *left, const mn_tensor *right, double *out, mn_error *error) {
    if (!mn_same_shape(left, right)) {
        return MN_FAIL(error, MN_INVALID,
                       "dot needs equal shapes, not %s and %s; matmul multiplies matrices",
                       mn_shape_of(left).text, mn_shape_of(right).text);
    }
    *out = sum_products(left->data, right->data, left->count);
    return MN_OK;
}

enum { STRIP = 4096 };

/* Four rows at a time, so that a column's running result is loaded and stored less often. */
#define DOWN_COLUMNS(statement)                                \
    for (long long row = 0; row + 4 <= rows; row += 4) {       \
        ACROSS(4, statement)                                   \
    }                                                          \
    for (long long row = rows - rows % 4; row < rows; row++) { \
        ACROSS(1, statement)                                   \
    }
#define ACROSS(depth, statement)                                \
    for (long long j = 0; j < width; j++) {                     \
        for (int below = 0; below < (depth); below++) {         \
            const float x = values[(row + below) * stride + j]; \
            statement;                                          \
        }                                                       \
    }

/* Reduces up to STRIP columns at once, reading memory in its own order. */
MN_VECTORISED static void reduce_columns(mn_reduction reduction, const float *restrict values,
                                         long long rows, long long stride, long long width,
                                         float *restrict results) {
    if (reduction == MN_SMALLEST || reduction == MN_LARGEST) {
        const float sign = reduction == MN_LARGEST ? 1 : -1;
        memcpy(results, values, width * sizeof *results);
        DOWN_COLUMNS(results[j] = (sign * x > sign * results[j]) | isnan(x) ? x : results[j])
        return;
    }
    double centres[STRIP];
    double squares[STRIP];
    memset(centres, 0, width * sizeof *centres);
    memset(squares, 0, width * sizeof *squares);
    const double divisor = reduction == MN_SUM || reduction == MN_NORM ? 1 : (double)rows;
    if (reduction != MN_NORM) {
        DOWN_COLUMNS(centres[j] += x)
    }
    for (long long j = 0; j < width; j++) {
        centres[j] /= divisor;
        results[j] = (float)centres[j];
    }
    if (reduction != MN_SUM && reduction != MN_MEAN) {
        DOWN_COLUMNS(squares[j] += (x - centres[j]) * (x - centres[j]))
        for (long long j = 0; j < width; j++) {
            results[j] = (float)(reduction == MN_VARIANCE ? squares[j] / divisor
                                                          : sqrt(squares[j] / divisor));
        }
    }
}

static void reduce_lane(const float *lane, long long length, void *results, const void *context) {
    *(float *)results = (float)mn_reduce_run(*(const mn_reduction *)context, lane, length);
}

int mn_tensor_reduce(const mn_tensor *tensor, mn_reduction reduction, int axis, bool keep,
                     mn_tensor **out, mn_error *error) {
    mn_lanes lanes;
    MN_OWNED(mn_tensor) result = NULL;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    MN_TRY(check_reduction(reduction, lanes.length, error));
    MN_TRY(mn_lanes_reduced(&lanes, keep, &result, error));
    if (lanes.inner <= 1 || reduction == MN_ANY || reduction == MN_ALL) {
        MN_TRY(
            mn_lanes_each(&lanes, reduce_lane, &reduction, result->data, 1, sizeof(float), error));
    } else {
        for (long long i = 0; i < lanes.outer; i++) {
            for (long long first = 0; first < lanes.inner; first += STRIP) {
                reduce_columns(reduction, tensor->data + i * lanes.length * lanes.inner + first,
                               lanes.length, lanes.inner, mn_least(STRIP, lanes.inner - first),
                               result->data + i * lanes.inner + first);
            }
        }
    }
    *out = MN_TAKE(result);
    return MN_OK;
}

/* Finds the best block at vector speed, and only then looks inside it. */
static void locate_lane(const float *lane, long long length, void *results, const void *context) {
    const bool reversed = *(const bool *)context;
    const long long block = length > 4096 ? 1024 : 128;
    int32_t best = INT32_MIN;
    long long position = 0;
    for (long long start = 0; start < length; start += block) {
        const int32_t key = greatest_key(lane + start, mn_least(block, length - start), reversed);
        position = key > best ? start : position;
        best = key > best ? key : best;
    }
    while (mn_order_key(lane[position], reversed) != best) {
        position++;
    }
    *(long long *)results = position;
}

int mn_tensor_locate(const mn_tensor *tensor, bool largest, int axis, mn_indices **out,
                     mn_error *error) {
    mn_lanes lanes;
    MN_OWNED(mn_indices) found = NULL;
    MN_TRY(mn_lanes_of(tensor, axis, &lanes, error));
    MN_TRY(check_reduction(largest ? MN_LARGEST : MN_SMALLEST, lanes.length, error));
    MN_TRY(mn_indices_new(lanes.outer * lanes.inner, &found, error));
    MN_TRY(mn_lanes_each(&lanes, locate_lane, &(bool){!largest}, found->data, 1,
                         sizeof *found->data, error));
    *out = MN_TAKE(found);
    return MN_OK;
}

int mn_tensor_locate_all(const mn_tensor *tensor, bool largest, long long *out, mn_error *error) {
    MN_TRY(check_reduction(largest ? MN_LARGEST : MN_SMALLEST, tensor->count, error));
    locate_lane(tensor->data, tensor->count, out, &(bool){!largest});
    return MN_OK;
}
