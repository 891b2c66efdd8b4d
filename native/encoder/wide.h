#pragma once

/* Int16 products on AVX2, which has no bfloat16. An instruction multiplies twice as many numbers as
 * in float32, and rounding them costs a tenth of what it does in bfloat16, outliers or none. The
 * caller sees to it that the sums fit 32 bits, as mn_row_quantise_wide does. */

#include <stdint.h>

/* It is fastest on a multiple of this many rows. Depth is even, and columns are as in narrow.h. */
enum { MN_WIDE_ROWS = 6 };

/* Quantises weights[columns][depth] into as many int16, which must start on a multiple of 32. */
void mn_wide_pack(const float *weights, int depth, int columns, int16_t *packed, float *steps);

/* These pack what is already rounded: one column[depth], or all rows[depth][columns]. */
void mn_wide_place_column(const int16_t *column, int depth, int index, int16_t *packed);
void mn_wide_place_rows(const int16_t *rows, int depth, int columns, int16_t *packed);

/* sums[rows][columns] = left[rows][depth] x the packed weights. */
void mn_wide_multiply(const int16_t *left, const int16_t *packed, int rows, int depth, int columns,
                      int32_t *sums);
