#pragma once

/* Int8 products without VNNI. There, bytes multiply into 16-bit sums, and widening those costs as
 * much as multiplying. Weights that are narrow enough never overflow them, even when eight products
 * are added before each widening, so this kernel is half as fast again as oneDNN's. */

#include <stdint.h>

/* Depth and columns are multiples of this. */
enum { MN_NARROW_MULTIPLE = 16 };

/* The smallest step at which one column's weights, once rounded, are narrow enough. */
float mn_narrow_step(const float *weights, int depth);

/* From weights[columns][depth] into as many bytes. */
void mn_narrow_pack(const int8_t *weights, int depth, int columns, int8_t *packed);

/* sums[rows][columns] = left[rows][depth] x the packed weights, for 3 rows or more. Needs AVX2. */
void mn_narrow_multiply(const uint8_t *left, const int8_t *packed, int rows, int depth, int columns,
                        int32_t *sums);
