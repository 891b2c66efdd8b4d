#pragma once

/* Axes and positions count from 0, or from the end if negative. Messages count from 1, as people
 * do. Every `out` is a new object, which the caller frees. */

typedef struct mn_error mn_error;
typedef struct mn_random mn_random;
typedef struct mn_task mn_task;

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

/* Making and arranging. */

int mn_tensor_full(int rank, const long long *shape, float value, mn_tensor **out, mn_error *error);
int mn_tensor_identity(long long size, mn_tensor **out, mn_error *error);
/* Both include `last`, if a step lands on it. */
int mn_tensor_range(double first, double last, double step, mn_tensor **out, mn_error *error);
int mn_tensor_linspace(double first, double last, long long count, mn_tensor **out,
                       mn_error *error);
/* One length may be -1, for whatever fits. */
int mn_tensor_reshape(const mn_tensor *tensor, int rank, const long long *shape, mn_tensor **out,
                      mn_error *error);
int mn_tensor_transpose(const mn_tensor *tensor, int axis, int other_axis, mn_tensor **out,
                        mn_error *error);
/* Along an axis that the parts have, or along a new one. */
int mn_tensor_concat(const mn_tensor *const *parts, long long count, int axis, mn_tensor **out,
                     mn_error *error);
int mn_tensor_stack(const mn_tensor *const *parts, long long count, int axis, mn_tensor **out,
                    mn_error *error);
/* A matrix's diagonal, or the square matrix with a vector on its diagonal. */
int mn_tensor_diagonal(const mn_tensor *tensor, mn_tensor **out, mn_error *error);
int mn_tensor_length(const mn_tensor *tensor, int axis, long long *out, mn_error *error);

/* Selecting. Assigned values are broadcast to the selection. A mask holds only 0 and 1, and has the
 * shape of the tensor's leading axes. */

/* Where in `data` the element at one position for each axis is. */
int mn_tensor_offset(const mn_tensor *tensor, const long long *positions, int count, long long *out,
                     mn_error *error);
/* One position of the first axis, without that axis. */
int mn_tensor_row(const mn_tensor *tensor, long long position, mn_tensor **out, mn_error *error);
/* Includes `last`; empty if that comes just before `first`. */
int mn_tensor_slice(const mn_tensor *tensor, int axis, long long first, long long last,
                    mn_tensor **out, mn_error *error);
int mn_tensor_take(const mn_tensor *tensor, const mn_indices *indices, int axis, mn_tensor **out,
                   mn_error *error);
int mn_tensor_put(mn_tensor *tensor, const mn_indices *rows, const mn_tensor *values,
                  mn_error *error);
int mn_tensor_take_masked(const mn_tensor *tensor, const mn_tensor *mask, mn_tensor **out,
                          mn_error *error);
int mn_tensor_put_masked(mn_tensor *tensor, const mn_tensor *mask, const mn_tensor *values,
                         mn_error *error);
int mn_tensor_nonzero(const mn_tensor *tensor, mn_indices **out, mn_error *error);

/* Element by element, with NumPy's broadcasting. A tensor of rank 0 is a number. */

typedef enum {
    MN_NEGATE,
    MN_ABS,
    MN_SQRT,
    MN_EXP,
    MN_LOG,
    MN_TANH,
    MN_SIGMOID,
    MN_SIN,
    MN_COS,
    MN_FLOOR,
    MN_CEIL,
    MN_ROUND,
    MN_SIGN,
    MN_IS_NAN,
    MN_IS_FINITE
} mn_unary;

typedef enum {
    MN_ADD,
    MN_SUBTRACT,
    MN_MULTIPLY,
    MN_DIVIDE,
    MN_POWER,
    MN_MODULO,
    MN_FLOOR_DIVIDE,
    MN_MAXIMUM,
    MN_MINIMUM,
    MN_LESS,
    MN_LESS_OR_EQUAL,
    MN_GREATER,
    MN_GREATER_OR_EQUAL,
    MN_EQUAL,
    MN_NOT_EQUAL
} mn_binary;

int mn_tensor_map(const mn_tensor *tensor, mn_unary operation, mn_tensor **out, mn_error *error);
int mn_tensor_combine(const mn_tensor *left, mn_binary operation, const mn_tensor *right,
                      mn_tensor **out, mn_error *error);
int mn_tensor_clamp(const mn_tensor *tensor, float low, float high, mn_tensor **out,
                    mn_error *error);
int mn_tensor_where(const mn_tensor *mask, const mn_tensor *chosen, const mn_tensor *otherwise,
                    mn_tensor **out, mn_error *error);
/* Whether the shapes are the same and |a - b| <= absolute + relative * |b| throughout. */
_Bool mn_tensor_close(const mn_tensor *a, const mn_tensor *b, double relative, double absolute);

/* Along an axis, or over everything. NaN spreads to the result. */

typedef enum {
    MN_SUM,
    MN_MEAN,
    MN_VARIANCE,
    MN_DEVIATION,
    MN_NORM,
    MN_SMALLEST,
    MN_LARGEST,
    MN_ANY,
    MN_ALL
} mn_reduction;

/* Results along an axis keep it, with length 1, only if `keep` is set. */
int mn_tensor_reduce(const mn_tensor *tensor, mn_reduction reduction, int axis, _Bool keep,
                     mn_tensor **out, mn_error *error);
int mn_tensor_reduce_all(const mn_tensor *tensor, mn_reduction reduction, double *out,
                         mn_error *error);
int mn_tensor_quantile(const mn_tensor *tensor, double share, int axis, _Bool keep, mn_tensor **out,
                       mn_error *error);
/* Where the first largest or smallest element is, or the first NaN. */
int mn_tensor_locate(const mn_tensor *tensor, _Bool largest, int axis, mn_indices **out,
                     mn_error *error);
int mn_tensor_locate_all(const mn_tensor *tensor, _Bool largest, long long *out, mn_error *error);
int mn_tensor_cumsum(const mn_tensor *tensor, int axis, mn_tensor **out, mn_error *error);
int mn_tensor_softmax(const mn_tensor *tensor, int axis, mn_tensor **out, mn_error *error);
/* To unit length; zeros stay zeros. */
int mn_tensor_normalise(const mn_tensor *tensor, int axis, mn_tensor **out, mn_error *error);

/* Ordering. Ties keep their order and NaN comes last. Indices are laid out like the values. */

int mn_tensor_sort(const mn_tensor *tensor, int axis, _Bool descending, mn_tensor **out,
                   mn_error *error);
int mn_tensor_argsort(const mn_tensor *tensor, int axis, _Bool descending, mn_indices **out,
                      mn_error *error);
/* The k largest, descending, or all if there are fewer. */
int mn_tensor_top(const mn_tensor *tensor, long long k, int axis, mn_tensor **values,
                  mn_indices **indices, mn_error *error);

/* Linear algebra. */

typedef enum {
    MN_TRANSPOSE_NEITHER,
    MN_TRANSPOSE_LEFT,
    MN_TRANSPOSE_RIGHT,
    MN_TRANSPOSE_BOTH
} mn_transposition;

/* Positive means symmetric positive definite. Of a triangular matrix only that half is used. */
typedef enum { MN_GENERAL, MN_POSITIVE, MN_LOWER, MN_UPPER } mn_structure;

/* Of matrices or vectors; two vectors give rank 0. */
int mn_tensor_matmul(const mn_tensor *left, const mn_tensor *right, mn_transposition transposition,
                     mn_tensor **out, mn_error *error);
int mn_tensor_dot(const mn_tensor *left, const mn_tensor *right, double *out, mn_error *error);
int mn_tensor_outer(const mn_tensor *left, const mn_tensor *right, mn_tensor **out,
                    mn_error *error);
/* From each row of `left` to each row of `right`; never negative. */
int mn_tensor_squared_distances(const mn_tensor *left, const mn_tensor *right, mn_tensor **out,
                                mn_error *error);
int mn_tensor_solve(const mn_tensor *matrix, const mn_tensor *right, mn_structure structure,
                    mn_tensor **out, mn_error *error);
int mn_tensor_inverse(const mn_tensor *matrix, mn_structure structure, mn_tensor **out,
                      mn_error *error);
/* The lower factor. */
int mn_tensor_cholesky(const mn_tensor *matrix, mn_tensor **out, mn_error *error);
/* A symmetric matrix's k largest eigenvalues (or all, if fewer), descending, and their unit vectors
 * as columns. Each vector's component of greatest magnitude is positive. */
int mn_tensor_eigen(const mn_tensor *matrix, long long k, mn_tensor **values, mn_tensor **vectors,
                    mn_error *error);
/* Lloyd's algorithm on the rows, seeded by k-means++. */
int mn_tensor_kmeans(const mn_tensor *points, long long k, int iterations, mn_random *random,
                     mn_tensor **centres, mn_indices **assignment, const mn_task *task,
                     mn_error *error);

/* Indices. */

int mn_indices_range(long long first, long long last, long long step, mn_indices **out,
                     mn_error *error);
int mn_indices_slice(const mn_indices *indices, long long first, long long last, mn_indices **out,
                     mn_error *error);
int mn_indices_take(const mn_indices *indices, const mn_indices *positions, mn_indices **out,
                    mn_error *error);
int mn_indices_concat(const mn_indices *const *parts, long long count, mn_indices **out,
                      mn_error *error);
int mn_indices_one_hot(const mn_indices *indices, long long classes, mn_tensor **out,
                       mn_error *error);
int mn_indices_counts(const mn_indices *indices, long long classes, mn_tensor **out,
                      mn_error *error);

/* Drawing at random. */

int mn_tensor_uniform(mn_random *random, int rank, const long long *shape, mn_tensor **out,
                      mn_error *error);
int mn_tensor_normal(mn_random *random, int rank, const long long *shape, mn_tensor **out,
                     mn_error *error);
/* `count` distinct positions below `bound`, in random order. */
int mn_indices_sample(mn_random *random, long long bound, long long count, mn_indices **out,
                      mn_error *error);
/* One position, in proportion to the weights. */
int mn_tensor_draw(mn_random *random, const mn_tensor *weights, long long *out, mn_error *error);

/* Text and files. */

/* Aligned text that leaves out the middle of long axes. */
enum { MN_TENSOR_TEXT_SIZE = 1 << 16 };
void mn_tensor_format(const mn_tensor *tensor, char text[MN_TENSOR_TEXT_SIZE]);
/* Reads floats, integers and booleans, in either byte order and either layout. */
int mn_tensor_load_npy(const char *path, mn_tensor **out, mn_error *error);
/* Reads only some rows of a matrix that is stored by rows, and says how many it has in all. */
int mn_tensor_load_npy_rows(const char *path, const mn_indices *rows, mn_tensor **out,
                            long long *total, mn_error *error);
int mn_tensor_save_npy(const mn_tensor *tensor, const char *path, mn_error *error);
