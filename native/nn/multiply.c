#include "nn/multiply.h"

#include <string.h>

#include "base/vectorise.h"
#include "tensor/tensor.h"

/* A tile's sums fill twelve of AVX2's sixteen registers. A run of the right side stays in the
 * nearest cache while the tiles go by. */
enum { TILE = 6, RUN = 64 };

typedef float lanes
    __attribute__((vector_size(MN_PANEL / 2 * sizeof(float)), aligned(4), may_alias));

typedef struct {
    const float *left[TILE];
    float *sums[TILE];
} tile;

typedef struct {
    int count;
    bool add;
    long long left[RUN], right[RUN]; /* the offsets of each depth */
} run;

static inline long long position(mn_positions positions, int index) {
    return positions.only ? positions.only[index] : index;
}

/* Inlined with a constant height, so that the loops over it unroll into registers. */
__attribute__((always_inline)) static inline void multiply_panel(int height, const tile *rows,
                                                                 const run *depths,
                                                                 const float *right, int column) {
    lanes low[TILE] = {0};
    lanes high[TILE] = {0};
#pragma GCC unroll 6
    for (int i = 0; i < height; i++) {
        if (depths->add) {
            low[i] = ((const lanes *)(rows->sums[i] + column))[0];
            high[i] = ((const lanes *)(rows->sums[i] + column))[1];
        }
    }
    for (int k = 0; k < depths->count; k++) {
        const lanes *row = (const lanes *)(right + depths->right[k]);
#pragma GCC unroll 6
        for (int i = 0; i < height; i++) {
            const float factor = rows->left[i][depths->left[k]];
            low[i] += factor * row[0];
            high[i] += factor * row[1];
        }
    }
#pragma GCC unroll 6
    for (int i = 0; i < height; i++) {
        ((lanes *)(rows->sums[i] + column))[0] = low[i];
        ((lanes *)(rows->sums[i] + column))[1] = high[i];
    }
}

/* A tile of fewer than four rows would be no faster, so its last row is repeated. */
MN_VECTORISED static void multiply_tile(int height, const tile *rows, const run *depths,
                                        const float *right, int columns) {
    for (int column = 0; column < columns; column += MN_PANEL) {
        if (height == 6) {
            multiply_panel(6, rows, depths, right + column, column);
        } else if (height == 5) {
            multiply_panel(5, rows, depths, right + column, column);
        } else {
            multiply_panel(4, rows, depths, right + column, column);
        }
    }
}

static void multiply_rows(const mn_factors *factors, int first, int height, const run *depths) {
    const int whole = factors->columns / MN_PANEL * MN_PANEL;
    const size_t rest = (factors->columns - whole) * sizeof(float);
    tile rows;
    for (int i = 0; i < TILE; i++) {
        const long long row = position(factors->rows, first + (int)mn_least(i, height - 1));
        rows.left[i] = factors->left + row * factors->row_step;
        rows.sums[i] = factors->sums + row * factors->columns;
    }
    multiply_tile(height, &rows, depths, factors->right, whole);
    if (rest) {
        float edge[TILE][MN_PANEL] = {0};
        tile padded = rows;
        for (int i = 0; i < TILE; i++) {
            padded.sums[i] = memcpy(edge[i], rows.sums[i] + whole, depths->add ? rest : 0);
        }
        multiply_tile(height, &padded, depths, factors->right + whole, MN_PANEL);
        for (int i = 0; i < height; i++) {
            memcpy(rows.sums[i] + whole, edge[i], rest);
        }
    }
}

void mn_multiply(mn_factors factors) {
    int done = 0;
    do {
        run depths;
        depths.count = (int)mn_least(RUN, factors.depths.count - done);
        depths.add = factors.add || done > 0;
        for (int k = 0; k < depths.count; k++) {
            depths.left[k] = position(factors.depths, done + k) * factors.depth_step;
            depths.right[k] = position(factors.depths, done + k) * factors.columns;
        }
        for (int row = 0, tiles = (factors.rows.count + TILE - 1) / TILE; tiles > 0; tiles--) {
            const int height = (factors.rows.count - row) / tiles;
            multiply_rows(&factors, row, height, &depths);
            row += height;
        }
        done += RUN;
    } while (done < factors.depths.count);
}

MN_VECTORISED static void mark_live(const float *matrix, int rows, int columns,
                                    int *restrict marks) {
    memset(marks, 0, columns * sizeof *marks);
    for (long long row = 0; row < rows; row++) {
        for (int j = 0; j < columns; j++) {
            marks[j] |= matrix[row * columns + j] != 0;
        }
    }
}

mn_positions mn_live_columns(const float *matrix, int rows, int columns, int *room) {
    mark_live(matrix, rows, columns, room);
    int count = 0;
    for (int j = 0; j < columns; j++) {
        const int live = room[j];
        room[count] = j;
        count += live;
    }
    return (mn_positions){count, room};
}
