#include "encoder/wide.h"

#include <string.h>

#include "encoder/narrow.h"
#include "encoder/rows.h"

/* A vector holds a pair of consecutive weights for each of 8 columns. They are packed as
 * [columns / TILE_COLUMNS][depth / PAIR][TILE_COLUMNS][PAIR]. */
enum { PAIR = 2, TILE_VECTORS = 2, TILE_COLUMNS = 8 * TILE_VECTORS };

void mn_wide_place_column(const int16_t *column, int depth, int index, int16_t *packed) {
    const int place = index % TILE_COLUMNS;
    int16_t *first = packed + (index - place) * depth + place * PAIR;
    for (int i = 0; i < depth; i += PAIR) {
        memcpy(first + i * TILE_COLUMNS, column + i, PAIR * sizeof *column);
    }
}

void mn_wide_place_rows(const int16_t *restrict rows, int depth, int columns,
                        int16_t *restrict packed) {
    for (const int16_t *tile = rows; tile < rows + columns; tile += TILE_COLUMNS) {
        for (long row = 0; row < depth; row += PAIR, packed += TILE_COLUMNS * PAIR) {
            for (int i = 0; i < TILE_COLUMNS; i++) {
                packed[i * PAIR] = tile[row * columns + i];
                packed[i * PAIR + 1] = tile[(row + 1) * columns + i];
            }
        }
    }
}

void mn_wide_pack(const float *weights, int depth, int columns, int16_t *packed, float *steps) {
    int16_t rounded[MN_NARROW_MOST_DEPTH];
    for (int column = 0; column < columns; column++) {
        steps[column] = mn_row_quantise_wide(weights + column * depth, depth, rounded);
        mn_wide_place_column(rounded, depth, column, packed);
    }
}

#ifdef __x86_64__
#include "encoder/avx2.h"

TILE void multiply_tile(const int16_t *left, const __m256i *weights, int rows, long depth,
                        long columns, int32_t *sums) {
    __m256i totals[MN_WIDE_ROWS][TILE_VECTORS] = {0};
    for (const int16_t *next = left; next < left + depth; next += PAIR, weights += TILE_VECTORS) {
        EACH(row, rows) EACH(v, TILE_VECTORS) {
            const __m256i products = _mm256_madd_epi16(repeated(next + row * depth), weights[v]);
            totals[row][v] = _mm256_add_epi32(totals[row][v], products);
            IN_ORDER(totals[row][v]);
        }
    }
    EACH(row, rows) EACH(v, TILE_VECTORS) {
        _mm256_storeu_si256((__m256i *)(sums + row * columns) + v, totals[row][v]);
    }
}

AVX2 void mn_wide_multiply(const int16_t *left, const int16_t *packed, int rows, int depth,
                           int columns, int32_t *sums) {
    for (int column = 0; column < columns; column += TILE_COLUMNS) {
        const __m256i *weights = (const __m256i *)(packed + column * depth);
        int row = 0;
        for (; row + MN_WIDE_ROWS <= rows; row += MN_WIDE_ROWS) {
            multiply_tile(left + row * depth, weights, MN_WIDE_ROWS, depth, columns,
                          sums + row * columns + column);
        }
        for (; row < rows; row++) {
            multiply_tile(left + row * depth, weights, 1, depth, columns,
                          sums + row * columns + column);
        }
    }
}
#else
void mn_wide_multiply(const int16_t *, const int16_t *, int, int, int, int32_t *) {
    __builtin_trap(); /* no other architecture reports AVX2 */
}
#endif
