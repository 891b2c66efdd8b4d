#pragma once

/* The loops between the matrix products. Each takes one token's row, which stays in the first-level
 * cache from one loop to the next. They assume finite numbers. */

#include <stdint.h>

#include "encoder/product.h"

/* Several rows, which start `stride` apart. */
typedef struct {
    const float *first;
    int count, width, stride;
} mn_rows;

/* Copies them end to end, into MN_FLOAT32 or MN_BFLOAT16. */
void mn_rows_store(mn_rows rows, mn_number number, void *out);

/* The same into whole numbers, of which the largest in size is `limit`. Returns their step. The
 * width is a multiple of 16. */
float mn_rows_quantise(mn_rows rows, int limit, int16_t *out);

/* out = row x factor, and out = first + second, where `out` may be an input. */
void mn_row_scale(const float *row, int count, float factor, float *out);
void mn_row_scale_sums(const int32_t *row, int count, float factor, float *out);
void mn_row_add(const float *first, const float *second, int count, float *out);

/* total += row x factor. */
void mn_row_add_scaled(const float *row, int count, float factor, float *total);

/* highest = the larger of it and the row. */
void mn_row_raise(const float *row, int count, float *highest);

/* ReLU, in place, with a ceiling that only damaged weights reach. */
void mn_row_rectify(float *row, int count);

/* A Walsh-Hadamard transform between runs of 16, in place, which shares any outlier among several
 * numbers. Returns the factor by which it multiplies the dot product of two rows. */
int mn_row_spread(float *row, int count);

void mn_row_normalise(const float *row, int count, const float *gain, const float *bias,
                      float epsilon, float *out);

/* In place, to within 0.00025. It also serves for the form with tanh, which differs by 0.0005. */
void mn_row_gelu(float *row, int count);

/* Stores 2^(score - the largest) as `number` and returns their sum: a softmax before dividing. */
float mn_row_exponentiate(const float *scores, int count, mn_number number, void *out);

/* The same for scores in whole steps. The largest gets the top weight, and the rest are rounded. */
enum { MN_ROW_TOP_WEIGHT = 8192 };
int mn_row_exponentiate_wide(const int32_t *scores, int count, float step, int16_t *out);

/* A byte of a quantised row stands for low + step x byte. */
typedef struct {
    float low, step;
} mn_row_range;

/* Unless it is null, `remainders` gets what the bytes leave over, in parts of a step. */
enum { MN_ROW_PARTS = 32 };
mn_row_range mn_row_quantise(const float *row, int count, uint8_t *bytes, uint8_t *remainders);

/* Scales to a length of 32,000 and rounds. No number can then overflow 16 bits, nor can any sum of
 * products with another such row overflow 32, by Cauchy-Schwarz. Returns the step. */
float mn_row_quantise_wide(const float *row, int count, int16_t *out);

/* The largest magnitude. */
float mn_row_peak(const float *row, int count);

/* Rounds weight / step, and returns the sum of the results. */
int mn_row_quantise_weights(const float *weights, int count, float step, int8_t *out);

/* Turns the sums of a quantised row times quantised weights back into floats. For each column,
 * `steps` has its weights' step and `totals` their sum. */
void mn_row_dequantise(const int32_t *sums, int count, mn_row_range range, const float *steps,
                       const float *totals, const float *bias, float *out);
