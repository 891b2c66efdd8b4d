#pragma once

/* Int16 products on AVX2, which has no bfloat16. An instruction multiplies twice as many numbers as
 * in float32, and rounding them costs a tenth of what it does in bfloat16, outliers or none. Both
 * sides are rows from mn_row_quantise_wide. */

#include <stdint.h>

/* Rows are a multiple of this. Depth is even; otherwise it and columns are as in narrow.h. */
enum { MN_WIDE_ROWS = 6 };

/* Quantises weights[columns][depth] into as many int16, which must start on a multiple of 32. */
void mn_wide_pack(const float *weights, int depth, int columns, int16_t *packed, float *steps);

/* sums[rows][columns] = left[rows][depth] x the packed weights. */
void mn_wide_multiply(const int16_t *left, const int16_t *packed, int rows, int depth, int columns,
                      int32_t *sums);
