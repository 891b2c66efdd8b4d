#pragma once

typedef struct mn_error mn_error;

enum { MN_TENSOR_MOST_AXES = 4 };

/* Dense floats in row-major order. A tensor owns its data and shares it with no other. */
typedef struct mn_tensor mn_tensor;
struct mn_tensor {
    float *data;
    long long count; /* the product of the shape */
    int rank;
    long long shape[MN_TENSOR_MOST_AXES];
};

/* Positions along an axis, from 0. They are not tensors, since a float is exact only to 2^24. */
typedef struct mn_indices mn_indices;
struct mn_indices {
    long long *data;
    long long count;
};

/* These leave the elements uninitialised. */
int mn_tensor_new(int rank, const long long *shape, mn_tensor **out, mn_error *error);
int mn_tensor_new_vector(long long count, mn_tensor **out, mn_error *error);
int mn_tensor_new_matrix(long long rows, long long columns, mn_tensor **out, mn_error *error);
int mn_indices_new(long long count, mn_indices **out, mn_error *error);

int mn_tensor_copy(const mn_tensor *tensor, mn_tensor **out, mn_error *error);

void mn_tensor_free(mn_tensor *tensor);
void mn_indices_free(mn_indices *indices);
