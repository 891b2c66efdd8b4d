/* Products and distances. BLAS prints when it dislikes an argument, so it never sees an empty
 * matrix. */
#include <cblas.h>

#include "base/vectorise.h"
#include "tensor/lanes.h"
#include "tensor/ordered.h"

void mn_mirror_lower(float *matrix, long long size) {
    enum { BAND = 32 };
    for (long long top = 0; top < size; top += BAND) {
        const long long bottom = mn_least(top + BAND, size);
        mn_transpose_block(matrix + top * size, size, matrix + top, size, bottom - top, top,
                           sizeof *matrix);
        for (long long row = top; row < bottom; row++) {
            for (long long column = top; column < row; column++) {
                matrix[column * size + row] = matrix[row * size + column];
            }
        }
    }
}

/* A matrix as it is stored, and whether the product uses it transposed. */
typedef struct {
    const float *data;
    int rows, columns;
    bool transposed;
} factor;

/* BLAS would take longer to copy the left factor than to multiply it by so few columns. For a
 * large one, its threads make up for that. */
enum { NARROW = 8, LARGE = 1 << 22 };

static CBLAS_TRANSPOSE flag(bool transposed) {
    return transposed ? CblasTrans : CblasNoTrans;
}

static void multiply(factor left, factor right, int rows, int depth, int columns, float *product) {
    if (rows == 0 || columns == 0 || depth == 0) {
        memset(product, 0, (size_t)rows * columns * sizeof *product);
    } else if (rows == 1 || columns == 1) {
        memset(product, 0, (size_t)rows * columns * sizeof *product);
        const factor matrix = columns == 1 ? left : right;
        cblas_sgemv(CblasRowMajor, flag(columns == 1 ? left.transposed : !right.transposed),
                    matrix.rows, matrix.columns, 1, matrix.data, matrix.columns,
                    columns == 1 ? right.data : left.data, 1, 1, product, 1);
    } else if (left.data == right.data && rows == columns && left.transposed != right.transposed) {
        cblas_ssyrk(CblasRowMajor, CblasLower, flag(left.transposed), rows, depth, 1, left.data,
                    left.columns, 0, product, rows);
        mn_mirror_lower(product, rows);
    } else if (columns <= NARROW && (long long)rows * depth <= LARGE && !right.transposed) {
        memset(product, 0, (size_t)rows * columns * sizeof *product);
        const mn_matrix turned = {left.data, rows, depth, 1, rows};
        mn_add_terms(MN_TERM_PRODUCT,
                     left.transposed ? turned : mn_dense_matrix(left.data, rows, depth), right.data,
                     columns, product, columns);
    } else {
        cblas_sgemm(CblasRowMajor, flag(left.transposed), flag(right.transposed), rows, columns,
                    depth, 1, left.data, left.columns, right.data, right.columns, 0, product,
                    columns);
    }
}

/* A vector is a row on the left and a column on the right. */
static factor as_factor(const mn_tensor *tensor, bool transposed, bool on_right) {
    return tensor->rank == 2
               ? (factor){tensor->data, (int)tensor->shape[0], (int)tensor->shape[1], transposed}
               : (factor){tensor->data, 1, (int)tensor->count, on_right};
}

int mn_tensor_matmul(const mn_tensor *left, const mn_tensor *right, mn_transposition transposition,
                     mn_tensor **out, mn_error *error) {
    const factor a = as_factor(left, transposition & MN_TRANSPOSE_LEFT, false);
    const factor b = as_factor(right, transposition & MN_TRANSPOSE_RIGHT, true);
    const int rows = a.transposed ? a.columns : a.rows;
    const int depth = a.transposed ? a.rows : a.columns;
    const int columns = b.transposed ? b.rows : b.columns;
    if (left->rank < 1 || left->rank > 2 || right->rank < 1 || right->rank > 2 ||
        depth != (b.transposed ? b.columns : b.rows)) {
        return MN_FAIL(error, MN_INVALID, "cannot multiply %s%s by %s%s", mn_shape_of(left).text,
                       transposition & MN_TRANSPOSE_LEFT ? " transposed" : "",
                       mn_shape_of(right).text,
                       transposition & MN_TRANSPOSE_RIGHT ? " transposed" : "");
    }
    const long long shape[] = {rows, columns};
    MN_TRY(mn_tensor_new(left->rank + right->rank - 2, shape + (left->rank == 1), out, error));
    multiply(a, b, rows, depth, columns, (*out)->data);
    return MN_OK;
}

int mn_tensor_outer(const mn_tensor *left, const mn_tensor *right, mn_tensor **out,
                    mn_error *error) {
    if (left->rank != 1 || right->rank != 1) {
        return MN_FAIL(error, MN_INVALID, "an outer product needs two vectors, not %s and %s",
                       mn_shape_of(left).text, mn_shape_of(right).text);
    }
    const mn_tensor column = {left->data, left->count, 2, {left->count, 1}};
    return mn_tensor_combine(&column, MN_MULTIPLY, right, out, error);
}

/* The order of these additions is written out, so that neither alignment nor the compiler chooses
 * it. */
MN_VECTORISED float mn_squared_distance(const float *a, const float *b, long long count) {
    enum { WIDTH = 16 };
    float parts[WIDTH] = {0};
    long long i = 0;
    for (; i + WIDTH <= count; i += WIDTH) {
#pragma omp simd
        for (int j = 0; j < WIDTH; j++) {
            const float gap = a[i + j] - b[i + j];
            parts[j] += gap * gap;
        }
    }
    float total = 0;
    for (; i < count; i++) {
        const float gap = a[i] - b[i];
        total += gap * gap;
    }
    for (int j = 0; j < WIDTH / 4; j++) {
        total += (parts[j] + parts[j + 4]) + (parts[j + 8] + parts[j + 12]);
    }
    return total;
}

int mn_check_rows(const mn_tensor *left, const mn_tensor *right, mn_error *error) {
    if (left->rank != 2 || right->rank != 2 || left->shape[1] != right->shape[1]) {
        return MN_FAIL(error, MN_INVALID,
                       "distances need matrices with rows of one length, not %s and %s",
                       mn_shape_of(left).text, mn_shape_of(right).text);
    }
    MN_TRY(mn_check_finite(left, "the points", error));
    return left == right ? MN_OK : mn_check_finite(right, "the points", error);
}

MN_VECTORISED static void products_to_distances(float *products, long long count, float norm,
                                                const float *norms) {
    for (long long j = 0; j < count; j++) {
        const float squared = norm * norm + norms[j] * norms[j] - 2 * products[j];
        products[j] = squared > 0 ? squared : 0;
    }
}

int mn_tensor_squared_distances(const mn_tensor *left, const mn_tensor *right, mn_tensor **out,
                                mn_error *error) {
    MN_TRY(mn_check_rows(left, right, error));

    /* |a|^2 + |b|^2 - 2ab loses its digits far from the origin, so that moves to the points. */
    const bool same = left == right;
    MN_OWNED(mn_tensor) origin = NULL;
    MN_OWNED(mn_tensor) a = NULL;
    MN_OWNED(mn_tensor) b = NULL;
    MN_OWNED(mn_tensor) norms = NULL;
    MN_TRY(mn_tensor_reduce(right, MN_MEAN, 0, false, &origin, error));
    MN_TRY(mn_tensor_combine(right, MN_SUBTRACT, origin, &b, error));
    MN_TRY(same ? MN_OK : mn_tensor_combine(left, MN_SUBTRACT, origin, &a, error));
    MN_TRY(mn_tensor_reduce(b, MN_NORM, 1, false, &norms, error));
    MN_TRY(mn_tensor_matmul(same ? b : a, b, MN_TRANSPOSE_RIGHT, out, error));
    const long long width = left->shape[1];
    for (long long i = 0; i < left->shape[0]; i++) {
        float *row = (*out)->data + i * norms->count;
        const float norm =
            same ? norms->data[i] : (float)mn_reduce_run(MN_NORM, a->data + i * width, width);
        products_to_distances(row, norms->count, norm, norms->data);
        if (same) {
            row[i] = 0;
        }
    }
    if (same) {
        mn_mirror_lower((*out)->data, norms->count);
    }
    return MN_OK;
}
