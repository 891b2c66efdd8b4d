/* Functions of each element, and of each pair under broadcasting. */
#include <math.h>
#include <string.h>

#include "base/vectorise.h"
#include "tensor/tensor.h"

/* glibc has vector versions of these, but announces them only under -ffast-math. They round unlike
 * the scalar ones, so they always get whole blocks: equal elements must give equal results. */
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"))) float expf(float), logf(float), tanhf(float), sinf(float),
    cosf(float), powf(float, float);
#elif defined(__clang__)
/* Clang cannot be told of them, so the loops that call them stay scalar. */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
enum { BLOCK = 16, AXES = MN_TENSOR_MOST_AXES };

#define EACH(x_is, y_is, expression)                            \
    _Pragma("omp simd") for (long long i = 0; i < count; i++) { \
        const float x = (x_is);                                 \
        MN_UNUSED const float y = (y_is);                       \
        results[i] = (float)(expression);                       \
    }

#define UNARY(operation, expression) \
    case operation:                  \
        EACH(values[i], 0, expression) break

MN_VECTORISED static void map_blocks(mn_unary operation, const float *values, float *results,
                                     long long count) {
    switch (operation) {
        // NOLINTNEXTLINE(bugprone-branch-clone): it does not look inside OpenMP loops
        UNARY(MN_NEGATE, -x);
        UNARY(MN_ABS, fabsf(x));
        UNARY(MN_SQRT, sqrtf(x));
        UNARY(MN_EXP, expf(x));
        UNARY(MN_LOG, logf(x));
        UNARY(MN_TANH, tanhf(x));
        UNARY(MN_SIGMOID, 1 / (1 + expf(-x)));
        UNARY(MN_SIN, sinf(x));
        UNARY(MN_COS, cosf(x));
        UNARY(MN_FLOOR, floorf(x));
        UNARY(MN_CEIL, ceilf(x));
        UNARY(MN_ROUND, nearbyintf(x));
        UNARY(MN_SIGN, x > 0 ? 1 : (x < 0 ? -1 : x));
        UNARY(MN_IS_NAN, isnan(x) != 0);
        UNARY(MN_IS_FINITE, fabsf(x) < INFINITY);
    }
}

void mn_map_run(mn_unary operation, const float *values, float *results, long long count) {
    const long long rest = count % BLOCK;
    const long long whole = count - rest;
    map_blocks(operation, values, results, whole);
    if (rest > 0) {
        float block[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            block[i] = values[whole + (i < rest ? i : 0)];
        }
        map_blocks(operation, block, block, BLOCK);
        memcpy(results + whole, block, rest * sizeof *block);
    }
}

int mn_tensor_map(const mn_tensor *tensor, mn_unary operation, mn_tensor **out, mn_error *error) {
    if ((unsigned)operation > MN_IS_FINITE) {
        return MN_FAIL(error, MN_INVALID, "there is no function %d", operation);
    }
    MN_TRY(mn_tensor_new(tensor->rank, tensor->shape, out, error));
    mn_map_run(operation, tensor->data, (*out)->data, tensor->count);
    return MN_OK;
}

MN_VECTORISED static void clamp_run(const float *values, float low, float high, float *results,
                                    long long count) {
    EACH(values[i], x < low ? low : x, y > high ? high : y)
}

int mn_tensor_clamp(const mn_tensor *tensor, float low, float high, mn_tensor **out,
                    mn_error *error) {
    if (!(low <= high)) {
        return MN_FAIL(error, MN_INVALID, "cannot clamp from %g to %g", low, high);
    }
    MN_TRY(mn_tensor_new(tensor->rank, tensor->shape, out, error));
    clamp_run(tensor->data, low, high, (*out)->data, tensor->count);
    return MN_OK;
}

/* An operand along the innermost axis. Its step is 1, or 0 where one element is repeated. */
typedef struct {
    const float *data;
    long long step;
} run;

typedef void kernel(int operation, const run *operands, float *results, long long count);

/* With the sign of the divisor, as in Lua and NumPy. */
static float modulo(float x, float y) {
    const float rest = fmodf(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

#define BINARY(operation, expression)                     \
    case operation:                                       \
        if (left.step == right.step) {                    \
            EACH(left.data[i], right.data[i], expression) \
        } else if (left.step) {                           \
            EACH(left.data[i], repeated, expression)      \
        } else {                                          \
            EACH(repeated, right.data[i], expression)     \
        }                                                 \
        break

MN_VECTORISED static void combine_run(int operation, const run *operands, float *results,
                                      long long count) {
    const run left = operands[0];
    const run right = operands[1];
    const float repeated = left.step ? right.data[0] : left.data[0];
    switch ((mn_binary)operation) {
        // NOLINTNEXTLINE(bugprone-branch-clone): it does not look inside OpenMP loops
        BINARY(MN_ADD, x + y);
        BINARY(MN_SUBTRACT, x - y);
        BINARY(MN_MULTIPLY, x * y);
        BINARY(MN_DIVIDE, x / y);
        BINARY(MN_POWER, powf(x, y));
        BINARY(MN_MODULO, modulo(x, y));
        BINARY(MN_FLOOR_DIVIDE, floor((double)x / y));
        BINARY(MN_MAXIMUM, (x > y) | isnan(x) ? x : y);
        BINARY(MN_MINIMUM, (x < y) | isnan(x) ? x : y);
        BINARY(MN_LESS, x < y);
        BINARY(MN_LESS_OR_EQUAL, x <= y);
        BINARY(MN_GREATER, x > y);
        BINARY(MN_GREATER_OR_EQUAL, x >= y);
        BINARY(MN_EQUAL, x == y);
        BINARY(MN_NOT_EQUAL, x != y);
    }
}

static void power_run(int operation, const run *operands, float *results, long long count) {
    const long long rest = count % BLOCK;
    const long long whole = count - rest;
    combine_run(operation, operands, results, whole);
    if (rest > 0) {
        float blocks[2][BLOCK];
        for (int i = 0; i < 2 * BLOCK; i++) {
            const run *operand = &operands[i / BLOCK];
            blocks[i / BLOCK][i % BLOCK] =
                operand->data[mn_least(whole + i % BLOCK, count - 1) * operand->step];
        }
        combine_run(operation, (run[]){{blocks[0], 1}, {blocks[1], 1}}, blocks[0], BLOCK);
        memcpy(results + whole, blocks[0], rest * sizeof *results);
    }
}

static void where_run(MN_UNUSED int operation, const run *operands, float *results,
                      long long count) {
    for (long long i = 0; i < count; i++) {
        const float choices[] = {operands[2].data[i * operands[2].step],
                                 operands[1].data[i * operands[1].step]};
        results[i] = choices[operands[0].data[i * operands[0].step] != 0];
    }
}

static void assign_run(MN_UNUSED int operation, const run *operands, float *results,
                       long long count) {
    for (long long i = 0; i < count; i++) {
        results[i] = operands->data[i * operands->step];
    }
}

/* Shapes are lined up at their ends, and go on with 1s before their starts. */
static long long length_from_end(const mn_tensor *tensor, int back) {
    return back < tensor->rank ? tensor->shape[tensor->rank - 1 - back] : 1;
}

/* Runs the kernel over `result`, to whose shape the operands (at most three) must broadcast. */
static void broadcast(kernel *work, int operation, const mn_tensor *const *operands, int count,
                      mn_tensor *result) {
    /* Innermost first. Axes that every operand crosses without a jump become one, for long runs. */
    long long lengths[AXES] = {1, 1, 1, 1};
    long long strides[3][AXES] = {{0}};
    long long sizes[3] = {1, 1, 1};
    int axes = 0;
    for (int back = 0; back < result->rank; back++) {
        const long long length = length_from_end(result, back);
        bool joins = axes > 0;
        for (int k = 0; k < count; k++) {
            strides[k][axes] = length_from_end(operands[k], back) == 1 ? 0 : sizes[k];
            sizes[k] *= length_from_end(operands[k], back);
            joins = joins && strides[k][axes] == strides[k][axes - 1] * lengths[axes - 1];
        }
        if (joins) {
            lengths[axes - 1] *= length;
        } else if (length != 1) {
            lengths[axes++] = length;
        }
    }
    float *next = result->data;
    for (long long outer = 0; next < result->data + result->count; outer++) {
        run runs[3];
        for (long long row = 0; row < lengths[1]; row++, next += lengths[0]) {
            for (int k = 0; k < count; k++) {
                const long long *stride = strides[k];
                runs[k] = row ? (run){runs[k].data + stride[1], stride[0]}
                              : (run){operands[k]->data + outer / lengths[2] * stride[3] +
                                          outer % lengths[2] * stride[2],
                                      stride[0]};
            }
            work(operation, runs, next, lengths[0]);
        }
    }
}

/* Widens `form` to the shape that it and the operand broadcast to. */
static int widen(mn_tensor *form, const mn_tensor *operand, mn_error *error) {
    mn_tensor both = {.rank = form->rank > operand->rank ? form->rank : operand->rank};
    for (int back = 0; back < both.rank; back++) {
        const long long ours = length_from_end(form, back);
        const long long theirs = length_from_end(operand, back);
        if (ours != theirs && ours != 1 && theirs != 1) {
            return MN_FAIL(error, MN_INVALID,
                           "shapes %s and %s do not broadcast: from the last axis back, lengths "
                           "must be equal or 1",
                           mn_shape_of(form).text, mn_shape_of(operand).text);
        }
        both.shape[both.rank - 1 - back] = ours == 1 ? theirs : ours;
    }
    *form = both;
    return MN_OK;
}

static int apply(kernel *work, int operation, const mn_tensor *const *operands, int count,
                 mn_tensor **out, mn_error *error) {
    mn_tensor form = *operands[0];
    for (int k = 1; k < count; k++) {
        MN_TRY(widen(&form, operands[k], error));
    }
    MN_TRY(mn_tensor_new(form.rank, form.shape, out, error));
    broadcast(work, operation, operands, count, *out);
    return MN_OK;
}

int mn_tensor_combine(const mn_tensor *left, mn_binary operation, const mn_tensor *right,
                      mn_tensor **out, mn_error *error) {
    if ((unsigned)operation > MN_NOT_EQUAL) {
        return MN_FAIL(error, MN_INVALID, "there is no operation %d", operation);
    }
    if (operation == MN_POWER && right->rank == 0 && *right->data == 2) {
        return mn_tensor_combine(left, MN_MULTIPLY, left, out, error);
    }
    if (operation == MN_POWER && right->rank == 0 && *right->data == 0.5F) {
        return mn_tensor_map(left, MN_SQRT, out, error);
    }
    return apply(operation == MN_POWER ? power_run : combine_run, operation,
                 (const mn_tensor *[]){left, right}, 2, out, error);
}

int mn_tensor_where(const mn_tensor *mask, const mn_tensor *chosen, const mn_tensor *otherwise,
                    mn_tensor **out, mn_error *error) {
    return apply(where_run, 0, (const mn_tensor *[]){mask, chosen, otherwise}, 3, out, error);
}

int mn_tensor_assign(mn_tensor *tensor, const mn_tensor *values, mn_error *error) {
    mn_tensor form = *tensor;
    if (widen(&form, values, NULL) != MN_OK || !mn_same_shape(&form, tensor)) {
        return MN_FAIL(error, MN_INVALID, "cannot assign %s values to a selection of %s",
                       mn_shape_of(values).text, mn_shape_of(tensor).text);
    }
    broadcast(assign_run, 0, &values, 1, tensor);
    return MN_OK;
}

bool mn_tensor_close(const mn_tensor *a, const mn_tensor *b, double relative, double absolute) {
    bool close = mn_same_shape(a, b);
    for (long long i = 0; close && i < a->count; i++) {
        const double x = a->data[i];
        const double y = b->data[i];
        close = x == y || (isfinite(y) && fabs(x - y) <= absolute + relative * fabs(y));
    }
    return close;
}
