/* Matrix products in which each cell is summed in one fixed order. BLAS rounds a row
 * differently with its place in a batch; here a cell depends only on its row and column. */
#pragma once

/* Cell (i, j) is data[i * row_step + j * column_step]. */
typedef struct {
    const float *data;
    long long rows, columns, row_step, column_step;
} mn_matrix;

static inline mn_matrix mn_dense_matrix(const float *data, long long rows, long long columns) {
    return (mn_matrix){data, rows, columns, columns, 1};
}

/* What a cell of the left matrix and one of the right add to a sum. */
typedef enum { MN_TERM_PRODUCT, MN_TERM_SQUARED_GAP, MN_TERM_ABSOLUTE_GAP } mn_term;

/* Adds left x right to `sums`, whose rows are `step` apart. `right` is dense, `columns` wide. */
void mn_add_terms(mn_term term, mn_matrix left, const float *right, long long columns, float *sums,
                  long long step);
