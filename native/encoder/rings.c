#include "encoder/rings.h"

#include <math.h>

#include "base/vectorise.h"

/* Each count of rings leaves out the corners, which are one more. */
enum { GRID = 56, FINE_RINGS = 8, COARSE_RINGS = 4, SMOOTHING = 4 };

_Static_assert(MN_RINGS_WIDTH == FINE_RINGS + COARSE_RINGS + 3, "update MN_RINGS_WIDTH");

typedef struct {
    double count, sum, squares;
} moments;

static void add(moments *to, double value) {
    to->count += 1;
    to->sum += value;
    to->squares += value * value;
}

static double mean_of(moments of) {
    return of.sum / of.count;
}

static int ring_of(int x, int y, int cells, int rings) {
    const float across = (float)(2 * x + 1 - cells);
    const float down = (float)(2 * y + 1 - cells);
    const int ring = (int)(sqrtf(across * across + down * down) * (float)rings / (float)cells);
    return ring < rings ? ring : rings;
}

MN_VECTORISED static float brightness(const float *planes, int side, int x, int y, int cells) {
    const int area = side * side;
    const int top = y * side / cells;
    const int left = x * side / cells;
    const int span = (side + cells - 1) / cells;
    float sum = 0;
    for (const float *row = planes + top * side; row < planes + (top + span) * side; row += side) {
        for (int i = left; i < left + span; i++) {
            sum += 0.299F * row[i] + 0.587F * row[area + i] + 0.114F * row[2 * area + i];
        }
    }
    return sum / (float)(span * span);
}

void mn_rings_measure(const float *planes, int side, float *features) {
    enum { BLOCKS = GRID / SMOOTHING };
    moments fine[FINE_RINGS + 1] = {0};
    moments blocks[BLOCKS][BLOCKS] = {0};
    for (int y = 0; y < GRID; y++) {
        for (int x = 0; x < GRID; x++) {
            const float value = brightness(planes, side, x, y, GRID);
            add(&fine[ring_of(x, y, GRID, FINE_RINGS)], value);
            add(&blocks[y / SMOOTHING][x / SMOOTHING], value);
        }
    }
    moments coarse[COARSE_RINGS + 1] = {0};
    for (int y = 0; y < BLOCKS; y++) {
        for (int x = 0; x < BLOCKS; x++) {
            add(&coarse[ring_of(x, y, BLOCKS, COARSE_RINGS)], mean_of(blocks[y][x]));
        }
    }

    double level = 0;
    for (int ring = 0; ring <= FINE_RINGS; ring++) {
        level += mean_of(fine[ring]) / (FINE_RINGS + 1);
    }
    *features++ = (float)level;
    for (int ring = 0; ring <= FINE_RINGS; ring++) {
        *features++ = (float)(mean_of(fine[ring]) - level);
    }
    for (int ring = 0; ring <= COARSE_RINGS; ring++) {
        const double mean = mean_of(coarse[ring]);
        *features++ = (float)sqrt(fmax(coarse[ring].squares / coarse[ring].count - mean * mean, 0));
    }
}
