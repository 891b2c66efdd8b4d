/* Factorisations. LAPACK sees our row-major matrices transposed, so its upper triangle is our
 * lower. Only its _work functions are used, since the others allocate and print. */
#include <cblas.h>
#include <float.h>
#include <lapacke.h>

#include "tensor/lanes.h"

static int check_square(const mn_tensor *matrix, mn_error *error) {
    if (matrix->rank != 2 || matrix->shape[0] != matrix->shape[1]) {
        return MN_FAIL(error, MN_INVALID, "the matrix must be square, not %s",
                       mn_shape_of(matrix).text);
    }
    return mn_check_finite(matrix, "the matrix", error);
}

/* LAPACK reads only one triangle, and would answer in silence for some other matrix. */
static int copy_symmetric(const mn_tensor *matrix, mn_tensor **out, mn_error *error) {
    MN_TRY(check_square(matrix, error));
    MN_TRY(mn_tensor_transpose(matrix, 0, 1, out, error));
    const double asymmetry = sqrtf(mn_squared_distance(matrix->data, (*out)->data, matrix->count));
    if (asymmetry > 1e-3 * mn_reduce_run(MN_NORM, matrix->data, matrix->count)) {
        return MN_FAIL(error, MN_INVALID, "the matrix is not symmetric");
    }
    return MN_OK;
}

static int singular(mn_error *error) {
    return MN_FAIL(error, MN_INVALID, "the matrix is singular");
}

int mn_tensor_cholesky(const mn_tensor *matrix, mn_tensor **out, mn_error *error) {
    MN_OWNED(mn_tensor) lower = NULL;
    MN_TRY(copy_symmetric(matrix, &lower, error));
    const int size = (int)matrix->shape[0];
    bool positive =
        size == 0 || LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', size, lower->data, size) == 0;
    for (long long i = 0; positive && i < size; i++) {
        /* A pivot that is all rounding error belongs to a singular matrix. */
        float *pivot = lower->data + i * size + i;
        positive = *pivot * *pivot > 4 * FLT_EPSILON * matrix->data[i * size + i];
        memset(pivot + 1, 0, (size - i - 1) * sizeof *pivot);
    }
    if (!positive) {
        return MN_FAIL(error, MN_INVALID, "the matrix is singular or not positive definite");
    }
    *out = MN_TAKE(lower);
    return MN_OK;
}

static void substitute(const mn_tensor *triangle, CBLAS_UPLO half, CBLAS_TRANSPOSE transposed,
                       mn_tensor *right) {
    const int size = (int)triangle->shape[0];
    const int columns = (int)(right->count / size);
    cblas_strsm(CblasRowMajor, CblasLeft, half, transposed, CblasNonUnit, size, columns, 1,
                triangle->data, size, right->data, columns);
}

/* In doubles, where a singular matrix of floats can be told from a merely awkward one. */
static int solve_general(const mn_tensor *matrix, mn_tensor *right, mn_error *error) {
    const int size = (int)matrix->shape[0];
    const int columns = (int)(right->count / size);
    MN_SCOPED double *factors = NULL;
    MN_SCOPED int *pivots = NULL;
    MN_TRY(MN_NEW(factors, matrix->count + right->count + 4LL * size, error));
    MN_TRY(MN_NEW(pivots, 2LL * size, error));
    double *sides = factors + matrix->count;
    double *work = sides + right->count;
    for (long long i = 0; i < matrix->count; i++) {
        factors[i] = matrix->data[i];
    }
    const double norm = LAPACKE_dlange_work(LAPACK_COL_MAJOR, '1', size, size, factors, size, work);
    double inverse_condition = 0;
    if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, size, size, factors, size, pivots) == 0) {
        LAPACKE_dgecon_work(LAPACK_COL_MAJOR, '1', size, factors, size, norm, &inverse_condition,
                            work, pivots + size);
    }
    if (!(inverse_condition > 4 * DBL_EPSILON)) {
        return singular(error);
    }
    for (long long i = 0; i < size; i++) {
        for (long long j = 0; j < columns; j++) {
            sides[j * size + i] = right->data[i * columns + j];
        }
    }
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'T', size, columns, factors, size, pivots, sides, size);
    for (long long i = 0; i < size; i++) {
        for (long long j = 0; j < columns; j++) {
            right->data[i * columns + j] = (float)sides[j * size + i];
        }
    }
    return MN_OK;
}

static int solve_in_place(const mn_tensor *matrix, mn_tensor *right, mn_structure structure,
                          mn_error *error) {
    MN_OWNED(mn_tensor) lower = NULL;
    switch (structure) {
    case MN_GENERAL:
        return solve_general(matrix, right, error);
    case MN_POSITIVE:
        MN_TRY(mn_tensor_cholesky(matrix, &lower, error));
        substitute(lower, CblasLower, CblasNoTrans, right);
        substitute(lower, CblasLower, CblasTrans, right);
        return MN_OK;
    case MN_LOWER:
    case MN_UPPER:
        for (long long i = 0; i < matrix->count; i += matrix->shape[0] + 1) {
            MN_TRY(matrix->data[i] == 0 ? singular(error) : MN_OK);
        }
        substitute(matrix, structure == MN_LOWER ? CblasLower : CblasUpper, CblasNoTrans, right);
        return MN_OK;
    }
    return MN_FAIL(error, MN_INVALID, "there is no structure %d", structure);
}

/* Hands a solution over, unless it overflowed. */
static int deliver(mn_tensor **solution, mn_tensor **out, mn_error *error) {
    if (!isfinite(mn_reduce_run(MN_SUM, (*solution)->data, (*solution)->count))) {
        return singular(error);
    }
    *out = MN_TAKE(*solution);
    return MN_OK;
}

int mn_tensor_solve(const mn_tensor *matrix, const mn_tensor *right, mn_structure structure,
                    mn_tensor **out, mn_error *error) {
    MN_TRY(check_square(matrix, error));
    if (right->rank < 1 || right->rank > 2 || right->shape[0] != matrix->shape[0]) {
        return MN_FAIL(error, MN_INVALID, "cannot solve %s for a right side of %s",
                       mn_shape_of(matrix).text, mn_shape_of(right).text);
    }
    MN_TRY(mn_check_finite(right, "the right side", error));
    MN_OWNED(mn_tensor) solution = NULL;
    MN_TRY(mn_tensor_copy(right, &solution, error));
    MN_TRY(right->count > 0 ? solve_in_place(matrix, solution, structure, error) : MN_OK);
    return deliver(&solution, out, error);
}

int mn_tensor_inverse(const mn_tensor *matrix, mn_structure structure, mn_tensor **out,
                      mn_error *error) {
    MN_TRY(check_square(matrix, error));
    const int size = (int)matrix->shape[0];
    MN_OWNED(mn_tensor) inverse = NULL;
    if (size > 0 && structure == MN_POSITIVE) {
        MN_TRY(mn_tensor_cholesky(matrix, &inverse, error));
        LAPACKE_spotri_work(LAPACK_COL_MAJOR, 'U', size, inverse->data, size);
        mn_mirror_lower(inverse->data, size);
    } else {
        MN_TRY(mn_tensor_identity(size, &inverse, error));
        MN_TRY(size > 0 ? solve_in_place(matrix, inverse, structure, error) : MN_OK);
    }
    return deliver(&inverse, out, error);
}

/* Leaves all the eigenvalues in `values` and the vectors of the last k in the rows of `vectors`,
 * both ascending. Divide and conquer finds all of the tridiagonal form's vectors sooner than
 * bisection finds a few, and only the wanted ones are transformed back. */
static int decompose(mn_tensor *matrix, int k, float *values, float *vectors, mn_error *error) {
    const int size = (int)matrix->shape[0];
    const long long room = matrix->count + 128LL * size + 8192;
    if (room > INT32_MAX) {
        return MN_FAIL(error, MN_TOO_LARGE, "a matrix of %s is too large to decompose",
                       mn_shape_of(matrix).text);
    }
    const int integer_room = 5 * size + 3;
    MN_SCOPED float *work = NULL;
    MN_SCOPED int *integers = NULL;
    MN_TRY(MN_NEW(work, room + 2LL * size, error));
    MN_TRY(MN_NEW(integers, integer_room, error));
    float *beside = work + room;
    float *reflectors = beside + size;
    LAPACKE_ssytrd_work(LAPACK_COL_MAJOR, 'L', size, matrix->data, size, values, beside, reflectors,
                        work, (int)room);
    if (LAPACKE_sstedc_work(LAPACK_COL_MAJOR, 'I', size, values, beside, vectors, size, work,
                            (int)room, integers, integer_room) != 0) {
        return MN_FAIL(error, MN_INVALID, "the eigenvalues did not converge");
    }
    LAPACKE_sormtr_work(LAPACK_COL_MAJOR, 'L', 'L', 'N', size, k, matrix->data, size, reflectors,
                        vectors + (long long)(size - k) * size, size, work, (int)room);
    return MN_OK;
}

int mn_tensor_eigen(const mn_tensor *matrix, long long k, mn_tensor **values, mn_tensor **vectors,
                    mn_error *error) {
    if (k < 0) {
        return MN_FAIL(error, MN_INVALID, "cannot find %lld eigenvalues", k);
    }
    MN_OWNED(mn_tensor) reduced = NULL;
    MN_OWNED(mn_tensor) largest = NULL;
    MN_SCOPED float *all = NULL;
    MN_TRY(copy_symmetric(matrix, &reduced, error));
    const long long size = matrix->shape[0];
    k = mn_least(k, size);
    MN_TRY(MN_NEW(all, size + matrix->count, error));
    MN_TRY(k > 0 ? decompose(reduced, (int)k, all, all + size, error) : MN_OK);
    MN_TRY(mn_tensor_new_vector(k, &largest, error));
    MN_TRY(mn_tensor_new_matrix(size, k, vectors, error));
    for (long long j = 0; j < k; j++) {
        largest->data[j] = all[size - 1 - j];
        const float *vector = all + size + (size - 1 - j) * size;
        const float sign = copysignf(1, vector[cblas_isamax((int)size, vector, 1)]);
        for (long long i = 0; i < size; i++) {
            (*vectors)->data[i * k + j] = sign * vector[i];
        }
    }
    *values = MN_TAKE(largest);
    return MN_OK;
}
