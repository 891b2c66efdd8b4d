#include "encoder/narrow.h"

/* A vector holds a quad of consecutive weights for each of 8 columns. A tile is 3 rows by 2 vectors
 * and widens after a run of 4 quads, so that its 16-bit and 32-bit sums just fill the registers. */
enum { QUAD = 4, QUADS = 4, RUN = QUADS * QUAD };
enum { TILE_ROWS = 3, TILE_VECTORS = 2, TILE_COLUMNS = 8 * TILE_VECTORS };
enum { LARGEST_FACTOR = 32 };

/* One run of a tile's columns. A 16-bit sum takes the same half of each of a column's quads. */
typedef struct {
    int8_t quads[QUADS][TILE_COLUMNS][QUAD];
    int16_t factors[TILE_COLUMNS][2];
} packed_run;

size_t mn_narrow_size(int depth, int columns) {
    return sizeof(packed_run) * (depth / RUN) * (columns / TILE_COLUMNS);
}

#ifdef __x86_64__
#include "encoder/avx2.h"

/* In a vector of two quads, gives every number the sum of its half of both. */
AVX2 static inline __m256 add_halves(__m256 quads) {
    const __m256 quad = quads + _mm256_permute2f128_ps(quads, quads, 1);
    return quad + _mm256_permute_ps(quad, _MM_SHUFFLE(2, 3, 0, 1));
}

/* The least step for each half of a run. With inputs up to 255, a 16-bit sum is safe while neither
 * its positive nor its negative weights add up to over 128, and rounding can add a half to each. */
AVX2 static inline __m256 least_steps(const __m256_u *run) {
    const __m256 zero = {0};
    const __m256 positive = add_halves(_mm256_max_ps(run[0], zero) + _mm256_max_ps(run[1], zero));
    const __m256 negative = add_halves(_mm256_min_ps(run[0], zero) + _mm256_min_ps(run[1], zero));
    return _mm256_max_ps(positive, -negative) * (1.0F / (128 - QUADS));
}

AVX2 static void pack_column(const __m256_u *weights, int runs, int place,
                             packed_run *restrict packed, float *step, float *total) {
    __m256 largest = _mm256_set1_ps(1e-30F);
    for (int run = 0; run < runs; run++) {
        largest = _mm256_max_ps(largest, least_steps(weights + 2 * run));
    }
    /* Factors are rounded up, so the largest has to start just below its limit. */
    *step = (largest[0] > largest[2] ? largest[0] : largest[2]) / (LARGEST_FACTOR - 0.01F);
    __m256 sums = {0}; /* whole numbers, and small enough to be exact */
    for (int run = 0; run < runs; run++, weights += 2) {
        const __m256 factors = _mm256_floor_ps(1 + least_steps(weights) * (1 / *step));
        const __m256 scale = 1 / (*step * factors);
        const __m256i first = _mm256_cvtps_epi32(weights[0] * scale);
        const __m256i second = _mm256_cvtps_epi32(weights[1] * scale);
        sums += _mm256_cvtepi32_ps(_mm256_add_epi32(first, second)) * factors;
        const __m256i shorts = _mm256_packs_epi32(first, second);
        const __v8si quads = (__v8si)_mm256_packs_epi16(shorts, shorts);
        EACH(quad, QUADS) { /* packing keeps to its own half of a vector */
            memcpy(packed[run].quads[quad][place], &(int){quads[quad % 2 * 4 + quad / 2]}, QUAD);
        }
        packed[run].factors[place][0] = (int16_t)factors[0];
        packed[run].factors[place][1] = (int16_t)factors[2];
    }
    sums = add_halves(sums);
    *total = sums[0] + sums[2];
}

void mn_narrow_pack(const float *weights, int depth, int columns, void *packed, float *steps,
                    float *totals) {
    const int runs = depth / RUN;
    for (int i = 0; i < columns; i++) {
        pack_column((const __m256_u *)(weights + i * depth), runs, i % TILE_COLUMNS,
                    (packed_run *)packed + i / TILE_COLUMNS * runs, &steps[i], &totals[i]);
    }
}

TILE void multiply_tile(const uint8_t *left, const packed_run *weights, int rows, long depth,
                        long columns, int32_t *sums) {
    __m256i wide[TILE_ROWS][TILE_VECTORS] = {0};
    for (const uint8_t *run = left; run < left + depth; run += RUN, weights++) {
        __m256i narrow[TILE_ROWS][TILE_VECTORS] = {0};
        EACH(quad, QUADS) EACH(row, rows) EACH(v, TILE_VECTORS) {
            const __m256i bytes = repeated(run + row * depth + quad * QUAD);
            const __m256i right = ((const __m256i *)weights->quads[quad])[v];
            const __m256i pairs = _mm256_maddubs_epi16(bytes, right);
            narrow[row][v] = _mm256_add_epi16(narrow[row][v], pairs);
            IN_ORDER(narrow[row][v]);
        }
        EACH(row, rows) EACH(v, TILE_VECTORS) {
            const __m256i factors = ((const __m256i *)weights->factors)[v];
            wide[row][v] =
                _mm256_add_epi32(wide[row][v], _mm256_madd_epi16(narrow[row][v], factors));
        }
    }
    EACH(row, rows) EACH(v, TILE_VECTORS) {
        _mm256_storeu_si256((__m256i *)(sums + row * columns) + v, wide[row][v]);
    }
}

AVX2 void mn_narrow_multiply(const uint8_t *left, const void *packed, int rows, int depth,
                             int columns, int32_t *sums) {
    const int runs = depth / RUN;
    /* Weights come from far off, so each tile fetches a share of those for the next columns. */
    enum { CACHE_LINE = 64 };
    const long share = (long)sizeof(packed_run) * runs * TILE_ROWS / rows;
    const packed_run *weights = packed;
    for (int column = 0; column < columns; column += TILE_COLUMNS, weights += runs) {
        const char *ahead = (const char *)(weights + runs); /* prefetching never faults */
        int row = 0;
        for (; row + TILE_ROWS <= rows; row += TILE_ROWS, ahead += share) {
            for (long i = 0; i < share; i += CACHE_LINE) {
                _mm_prefetch(ahead + i, _MM_HINT_T1);
            }
            multiply_tile(left + row * depth, weights, TILE_ROWS, depth, columns,
                          sums + row * columns + column);
        }
        for (; row < rows; row++) {
            multiply_tile(left + row * depth, weights, 1, depth, columns,
                          sums + row * columns + column);
        }
    }
}
#else
/* No other architecture reports AVX2. */
void mn_narrow_pack(const float *, int, int, void *, float *, float *) {
    __builtin_trap();
}

void mn_narrow_multiply(const uint8_t *, const void *, int, int, int, int32_t *) {
    __builtin_trap();
}
#endif
