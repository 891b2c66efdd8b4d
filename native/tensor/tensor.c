#include "tensor/tensor.h"

#include <stdlib.h>
#include <string.h>

int mn_tensor_new(int rank, const long long *shape, mn_tensor **out, mn_error *error) {
    if (rank < 0 || rank > MN_TENSOR_MOST_AXES) {
        return MN_FAIL(error, MN_INVALID, "a tensor has at most %d axes, not %d",
                       MN_TENSOR_MOST_AXES, rank);
    }
    MN_OWNED(mn_tensor) tensor = NULL;
    MN_TRY(MN_NEW_ZEROED(tensor, 1, error));
    tensor->rank = rank;
    tensor->count = 1;
    for (int axis = 0; axis < rank; axis++) {
        tensor->shape[axis] = shape[axis];
        if (shape[axis] < 0 || __builtin_mul_overflow(tensor->count, shape[axis], &tensor->count)) {
            return MN_FAIL(error, MN_INVALID, "an axis cannot have length %lld", shape[axis]);
        }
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
