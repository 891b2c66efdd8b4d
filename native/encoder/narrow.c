#include "encoder/narrow.h"

#include <math.h>

/* A vector holds a quad of consecutive weights for each of 8 columns. A tile is 3 rows by 2 vectors
 * and widens after a run of 4 quads, so that its 16-bit and 32-bit sums just fill the registers. */
enum { QUAD = 4, QUADS = 4, RUN = QUADS * QUAD };
enum { TILE_ROWS = MN_NARROW_ROWS, TILE_VECTORS = 2, TILE_COLUMNS = 8 * TILE_VECTORS };
enum { LARGEST_FACTOR = 32 };

/* One run of a tile's columns. A 16-bit sum takes the same half of each of a column's quads. */
typedef struct {
    int8_t quads[QUADS][TILE_COLUMNS][QUAD];
    int16_t factors[TILE_COLUMNS][2];
} packed_run;

size_t mn_narrow_size(int depth, int columns) {
    return sizeof(packed_run) * (depth / RUN) * (columns / TILE_COLUMNS);
}

/* The least step for half of a run. With inputs up to 255, a 16-bit sum is safe while neither its
 * positive nor its negative weights add up to over 128, and rounding can add a half to each. */
static float least_step(const float *half) {
    float total = 0;
    float size = 0;
    for (int i = 0; i < RUN; i += QUAD) {
        total += half[i] + half[i + 1];
        size += fabsf(half[i]) + fabsf(half[i + 1]);
    }
    return (size + fabsf(total)) * (0.5F / (128 - QUADS));
}

static void pack_column(const float *weights, int runs, int place, packed_run *restrict packed,
                        float *step, float *total) {
    float least[MN_NARROW_MOST_DEPTH / RUN * 2];
    float largest = 1e-30F;
    for (int run = 0; run < runs; run++) {
        least[2 * run] = least_step(weights + run * RUN);
        least[2 * run + 1] = least_step(weights + run * RUN + 2);
        const float larger =
            least[2 * run] > least[2 * run + 1] ? least[2 * run] : least[2 * run + 1];
        largest = larger > largest ? larger : largest;
    }
    /* Factors are rounded up, so the largest has to start just below its limit. */
    *step = largest / (LARGEST_FACTOR - 0.01F);
    int sum = 0;
    for (int run = 0; run < runs; run++, weights += RUN) {
        int16_t *factors = packed[run].factors[place];
        factors[0] = (int16_t)(1 + least[2 * run] / *step);
        factors[1] = (int16_t)(1 + least[2 * run + 1] / *step);
        const float first = 1 / (*step * (float)factors[0]);
        const float second = 1 / (*step * (float)factors[1]);
        for (int i = 0; i < RUN; i++) {
            const long rounded = lrintf(weights[i] * (i % QUAD < 2 ? first : second));
            packed[run].quads[i / QUAD][place][i % QUAD] = (int8_t)rounded;
            sum += (int)rounded * factors[i % QUAD / 2];
        }
    }
    *total = (float)sum;
}

void mn_narrow_pack(const float *weights, int depth, int columns, void *packed, float *steps,
                    float *totals) {
    const int runs = depth / RUN;
    for (int i = 0; i < columns; i++) {
        pack_column(weights + i * depth, runs, i % TILE_COLUMNS,
                    (packed_run *)packed + i / TILE_COLUMNS * runs, &steps[i], &totals[i]);
    }
}

#ifdef __x86_64__
#include "encoder/avx2.h"

AVX2 static inline void multiply_tile(const uint8_t *left, const packed_run *weights, long depth,
                                      long columns, int32_t *sums) {
    __m256i wide[TILE_ROWS][TILE_VECTORS] = {0};
    for (const uint8_t *run = left; run < left + depth; run += RUN, weights++) {
        __m256i narrow[TILE_ROWS][TILE_VECTORS] = {0};
        EACH(quad, QUADS) EACH(row, TILE_ROWS) EACH(v, TILE_VECTORS) {
            const __m256i bytes = repeated(run + row * depth + quad * QUAD);
            const __m256i right = ((const __m256i *)weights->quads[quad])[v];
            const __m256i pairs = _mm256_maddubs_epi16(bytes, right);
            narrow[row][v] = _mm256_add_epi16(narrow[row][v], pairs);
            IN_ORDER(narrow[row][v]);
        }
        EACH(row, TILE_ROWS) EACH(v, TILE_VECTORS) {
            const __m256i factors = ((const __m256i *)weights->factors)[v];
            wide[row][v] =
                _mm256_add_epi32(wide[row][v], _mm256_madd_epi16(narrow[row][v], factors));
        }
    }
    EACH(row, TILE_ROWS) EACH(v, TILE_VECTORS) {
        _mm256_storeu_si256((__m256i *)(sums + row * columns) + v, wide[row][v]);
    }
}

AVX2 void mn_narrow_multiply(const uint8_t *left, const void *packed, int rows, int depth,
                             int columns, int32_t *sums) {
    const packed_run *weights = packed;
    for (int column = 0; column < columns; column += TILE_COLUMNS, weights += depth / RUN) {
        for (int next = 0; next < rows; next += TILE_ROWS) {
            const int row = next + TILE_ROWS <= rows ? next : rows - TILE_ROWS; /* may overlap */
            multiply_tile(left + row * depth, weights, depth, columns,
                          sums + row * columns + column);
        }
    }
}
#else
void mn_narrow_multiply(const uint8_t *, const void *, int, int, int, int32_t *) {
    __builtin_trap(); /* no other architecture reports AVX2 */
}
#endif
