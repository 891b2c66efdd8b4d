#include "tensor/ordered.h"

#include <stdint.h>
#include <string.h>

#include "base/numbers.h"
#include "base/vectorise.h"

/* A tile of sums stays in registers, and a strip of the right matrix in the nearest cache. Summing
 * each strip apart also keeps a long sum's digits. */
enum { TILE = 8, STRIP = 512 };

typedef float lanes __attribute__((vector_size(TILE * sizeof(float))));
typedef int32_t lane_bits __attribute__((vector_size(sizeof(lanes))));

/* `left` has at most TILE rows, and a column for each row of the strip. */
static inline __attribute__((always_inline)) void add_tile(mn_matrix left, const lanes *strip,
                                                           long long columns, mn_term term,
                                                           float *sums, long long step) {
    const float *rows[TILE];
    lanes tile[TILE] = {0};
    for (long long i = 0; i < TILE; i++) {
        rows[i] = left.data + mn_least(i, left.rows - 1) * left.row_step;
    }
    for (long long k = 0; k < left.columns; k++) {
#pragma GCC unroll 8
        for (int i = 0; i < TILE; i++) {
            const float own = rows[i][k * left.column_step];
            const lanes gap = own - strip[k];
            tile[i] += term == MN_TERM_PRODUCT       ? own * strip[k]
                       : term == MN_TERM_SQUARED_GAP ? gap * gap
                                                     : (lanes)((lane_bits)gap & INT32_MAX);
        }
    }
    for (long long i = 0; i < left.rows; i++) {
        for (long long j = 0; j < columns; j++) {
            sums[i * step + j] += tile[i][j];
        }
    }
}

static inline __attribute__((always_inline)) void add_strips(mn_matrix left, const float *right,
                                                             long long columns, mn_term term,
                                                             float *sums, long long step) {
    lanes strip[STRIP];
    for (long long column = 0; column < columns; column += TILE) {
        const long long width = mn_least(columns - column, TILE);
        for (long long top = 0; top < left.columns; top += STRIP) {
            mn_matrix part = left;
            part.columns = mn_least(left.columns - top, STRIP);
            for (long long k = 0; k < part.columns; k++) {
                strip[k] = (lanes){0};
                memcpy(&strip[k], right + (top + k) * columns + column,
                       (size_t)width * sizeof(float));
            }
            for (long long row = 0; row < left.rows; row += TILE) {
                part.data = left.data + row * left.row_step + top * left.column_step;
                part.rows = mn_least(left.rows - row, TILE);
                add_tile(part, strip, width, term, sums + row * step + column, step);
            }
        }
    }
}

/* Each case is compiled apart, with no test of `term` in its loops. */
MN_VECTORISED void mn_add_terms(mn_term term, mn_matrix left, const float *right, long long columns,
                                float *sums, long long step) {
    switch (term) {
    case MN_TERM_PRODUCT:
        add_strips(left, right, columns, MN_TERM_PRODUCT, sums, step);
        break;
    case MN_TERM_SQUARED_GAP:
        add_strips(left, right, columns, MN_TERM_SQUARED_GAP, sums, step);
        break;
    case MN_TERM_ABSOLUTE_GAP:
        add_strips(left, right, columns, MN_TERM_ABSOLUTE_GAP, sums, step);
        break;
    }
}
