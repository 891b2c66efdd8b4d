#include "tensor/tensor.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int mn_tensor_new(int rank, const long long *shape, mn_tensor **out, mn_error *error) {
    if (rank < 0 || rank > MN_TENSOR_MOST_AXES) {
        return MN_FAIL(error, MN_INVALID, "a tensor has at most %d axes, not %d",
                       MN_TENSOR_MOST_AXES, rank);
    }
    MN_OWNED(mn_tensor) tensor = NULL;
    MN_TRY(MN_NEW(tensor, 1, error));
    *tensor = (mn_tensor){.count = 1, .rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        tensor->shape[axis] = shape[axis];
    }

    /* BLAS counts in ints. An empty axis does not excuse the others: loops still visit them. */
    double extent = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (tensor->shape[axis] < 0) {
            return MN_FAIL(error, MN_INVALID, "an axis cannot have length %lld",
                           tensor->shape[axis]);
        }
        extent *= tensor->shape[axis] ? (double)tensor->shape[axis] : 1;
        if (extent > INT_MAX) {
            return MN_FAIL(error, MN_TOO_LARGE, "a tensor of %s is past the limit of %d elements",
                           mn_shape_of(tensor).text, INT_MAX);
        }
        tensor->count *= tensor->shape[axis];
    }
    MN_TRY(MN_NEW(tensor->data, tensor->count, error));
    *out = MN_TAKE(tensor);
    return MN_OK;
}

int mn_tensor_new_vector(long long count, mn_tensor **out, mn_error *error) {
    return mn_tensor_new(1, &count, out, error);
}

int mn_tensor_new_matrix(long long rows, long long columns, mn_tensor **out, mn_error *error) {
    return mn_tensor_new(2, (long long[]){rows, columns}, out, error);
}

int mn_tensor_copy(const mn_tensor *tensor, mn_tensor **out, mn_error *error) {
    MN_TRY(mn_tensor_new(tensor->rank, tensor->shape, out, error));
    memcpy((*out)->data, tensor->data, (size_t)tensor->count * sizeof *tensor->data);
    return MN_OK;
}

void mn_tensor_free(mn_tensor *tensor) {
    if (tensor) {
        free(tensor->data);
        free(tensor);
    }
}

int mn_indices_new(long long count, mn_indices **out, mn_error *error) {
    if (count < 0 || count > INT_MAX) {
        return MN_FAIL(error, count < 0 ? MN_INVALID : MN_TOO_LARGE,
                       "there can be 0 to %d indices, not %lld", INT_MAX, count);
    }
    MN_OWNED(mn_indices) indices = NULL;
    MN_TRY(MN_NEW_ZEROED(indices, 1, error));
    MN_TRY(MN_NEW(indices->data, count, error));
    indices->count = count;
    *out = MN_TAKE(indices);
    return MN_OK;
}

void mn_indices_free(mn_indices *indices) {
    if (indices) {
        free(indices->data);
        free(indices);
    }
}

mn_shape_name mn_shape_of(const mn_tensor *tensor) {
    mn_shape_name name = {"a number"};
    int used = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        used += snprintf(name.text + used, sizeof name.text - used, "%s%lld", axis ? " x " : "",
                         tensor->shape[axis]);
    }
    return name;
}

bool mn_same_shape(const mn_tensor *a, const mn_tensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

int mn_resolve(long long position, long long length, const char *noun, long long *out,
               mn_error *error) {
    if (position < -length || position >= length) {
        return MN_FAIL(error, MN_INVALID, "%s %.0f is out of range: there %s %lld", noun,
                       (double)position + (position >= 0), length == 1 ? "is" : "are", length);
    }
    *out = position < 0 ? position + length : position;
    return MN_OK;
}

int mn_check_finite(const mn_tensor *tensor, const char *name, mn_error *error) {
    const double norm = mn_reduce_run(MN_NORM, tensor->data, tensor->count);
    if (!(norm < 1e18)) {
        return MN_FAIL(error, MN_INVALID, "found %s in %s",
                       isfinite(norm)
                           ? "values too large for 32-bit floats (a length of 1e18 or more)"
                           : "NaN or infinity",
                       name);
    }
    return MN_OK;
}

int mn_check_labels(const mn_indices *labels, long long rows, int *classes, mn_error *error) {
    enum { MOST_CLASSES = 1 << 16 };
    if (rows == 0 || labels->count != rows) {
        return MN_FAIL(error, MN_INVALID, "cannot learn from %lld examples with %lld labels", rows,
                       labels->count);
    }
    if (*classes < 0 || *classes > MOST_CLASSES) {
        return MN_FAIL(error, MN_INVALID, "there can be 1 to %d classes, not %d", MOST_CLASSES,
                       *classes);
    }
    const int bound = *classes ? *classes : MOST_CLASSES;
    for (long long i = 0; i < rows; i++) {
        if (labels->data[i] < 0 || labels->data[i] >= bound) {
            return MN_FAIL(error, MN_INVALID, "label %lld is not one of %d classes", i + 1, bound);
        }
        *classes = labels->data[i] < *classes ? *classes : (int)labels->data[i] + 1;
    }
    return MN_OK;
}
