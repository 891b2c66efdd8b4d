#pragma once

/* The one matrix product of the networks. Their matrices are too small to repay the packing that
 * BLAS does, and ReLU leaves whole rows and columns of zeros, which this passes over. A result is
 * summed in one fixed order, so a row's does not depend on the rows beside it. */

#include <stdbool.h>

/* Columns are taken this many at a time. The right side is read, to no effect, up to that far past
 * its end. */
enum { MN_PANEL = 16 };

/* `count` positions: those in `only`, or with a null pointer the first. */
typedef struct {
    int count;
    const int *only;
} mn_positions;

/* sums[i][j] = the sum over k of left[i * row_step + k * depth_step] * right[k][j], for i in
 * `rows`, k in `depths` and j below `columns`. Other rows of `sums` are left alone. */
typedef struct {
    mn_positions rows, depths;
    int columns;
    const float *left;
    long long row_step, depth_step;
    const float *right;
    float *sums;
    bool add; /* to what `sums` holds */
} mn_factors;

void mn_multiply(mn_factors factors);

/* The columns of a matrix that hold anything but zeros. `room` has space for them all. */
mn_positions mn_live_columns(const float *matrix, int rows, int columns, int *room);
