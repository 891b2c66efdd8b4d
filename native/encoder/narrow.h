#pragma once

/* Int8 products on AVX2 without VNNI. There, bytes multiply into 16-bit sums, and widening those
 * costs as much as multiplying. This kernel adds eight products before each widening, which makes
 * it half as fast again as oneDNN's. Each eight weights are kept narrow enough never to overflow,
 * and the widening multiplies by a factor of their own, which wins back the bits it costs. */

#include <stddef.h>
#include <stdint.h>

/* Depth and columns are multiples of the first. The 32-bit sums are safe up to the second. */
enum { MN_NARROW_MULTIPLE = 16, MN_NARROW_MOST_DEPTH = 16384 };

/* The bytes that packed weights take. They must start on a multiple of 32. */
size_t mn_narrow_size(int depth, int columns);

/* Quantises weights[columns][depth]. Gives each column's step, and its weights' sum in steps. */
void mn_narrow_pack(const float *weights, int depth, int columns, void *packed, float *steps,
                    float *totals);

/* sums[rows][columns] = left[rows][depth] x the packed weights. */
void mn_narrow_multiply(const uint8_t *left, const void *packed, int rows, int depth, int columns,
                        int32_t *sums);
