#include "encoder/narrow.h"

#include <math.h>
#include <string.h>

#include "base/vectorise.h"

/* A vector holds a quad of consecutive weights for each of 8 columns. A tile is 3 rows by 2 vectors
 * and widens after a run of 4 quads, so that its 16-bit and 32-bit sums just fill the registers. */
enum { QUAD = 4, RUN = 4 * QUAD, LANES = 8, TILE_ROWS = 3, TILE_VECTORS = 2 };
enum { TILE_COLUMNS = TILE_VECTORS * LANES };

/* One 16-bit sum takes the same half of each quad in a run. With inputs up to 255 it is safe while
 * neither its positive nor its negative weights add up to more than 128, and rounding can add a
 * half to each of them. */
MN_VECTORISED float mn_narrow_step(const float *weights, int depth) {
    float largest = 0;
    for (const float *run = weights; run < weights + depth; run += RUN) {
        float totals[QUAD] = {0};
        float sizes[QUAD] = {0};
        for (int quad = 0; quad < RUN; quad += QUAD) {
            for (int i = 0; i < QUAD; i++) {
                totals[i] += run[quad + i];
                sizes[i] += fabsf(run[quad + i]);
            }
        }
        for (int i = 0; i < QUAD; i += 2) {
            const float one_sign = (sizes[i] + sizes[i + 1] + fabsf(totals[i] + totals[i + 1])) / 2;
            largest = one_sign > largest ? one_sign : largest;
        }
    }
    return largest / (128 - RUN / 4.0F);
}

void mn_narrow_pack(const int8_t *weights, int depth, int columns, int8_t *packed) {
    for (int first = 0; first < columns; first += TILE_COLUMNS) {
        for (int quad = 0; quad < depth; quad += QUAD) {
            for (int column = first; column < first + TILE_COLUMNS; column++, packed += QUAD) {
                memcpy(packed, weights + column * depth + quad, QUAD);
            }
        }
    }
}

#ifdef __x86_64__
#include <immintrin.h>

#define UNROLLED _Pragma("GCC unroll 4")

__attribute__((target("avx2"))) static inline void multiply_tile(const uint8_t *left,
                                                                 const __m256i *weights, long depth,
                                                                 long columns, int32_t *sums) {
    __m256i wide[TILE_ROWS][TILE_VECTORS] = {0};
    for (const uint8_t *run = left; run < left + depth; run += RUN) {
        __m256i narrow[TILE_ROWS][TILE_VECTORS] = {0};
        UNROLLED for (int quad = 0; quad < RUN; quad += QUAD, weights += TILE_VECTORS) {
            UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
                int32_t bytes = 0;
                memcpy(&bytes, run + row * depth + quad, QUAD);
                UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
                    narrow[row][v] = _mm256_add_epi16(
                        narrow[row][v], _mm256_maddubs_epi16(_mm256_set1_epi32(bytes), weights[v]));
                    /* Left to reorder these additions, the compiler runs out of registers. */
                    __asm__ volatile("" : "+x"(narrow[row][v]));
                }
            }
        }
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
            UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
                wide[row][v] = _mm256_add_epi32(
                    wide[row][v], _mm256_madd_epi16(narrow[row][v], _mm256_set1_epi16(1)));
            }
        }
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
            _mm256_storeu_si256((__m256i *)(sums + row * columns) + v, wide[row][v]);
        }
    }
}

__attribute__((target("avx2"))) void mn_narrow_multiply(const uint8_t *left, const int8_t *packed,
                                                        int rows, int depth, int columns,
                                                        int32_t *sums) {
    for (int column = 0; column < columns; column += TILE_COLUMNS) {
        for (int next = 0; next < rows; next += TILE_ROWS) {
            const int row = next + TILE_ROWS <= rows ? next : rows - TILE_ROWS; /* may overlap */
            multiply_tile(left + row * depth, (const __m256i *)(packed + column * depth), depth,
                          columns, sums + row * columns + column);
        }
    }
}
#else
void mn_narrow_multiply(const uint8_t *, const int8_t *, int, int, int, int32_t *) {
    __builtin_trap(); /* no other architecture reports AVX2 */
}
#endif
