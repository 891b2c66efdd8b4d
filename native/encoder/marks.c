/* Filters for spots and lines run over a pyramid of the picture. Their responses are pooled into
 * cells, and each cell's extreme is divided by the usual response around it, as in a radar's
 * constant false alarm rate detector. So a mark counts by how odd it is, on any texture. */
#include "encoder/marks.h"

#include <math.h>
#include <meniscus/filters.h>
#include <stdlib.h>
#include <string.h>

#include "base/vectorise.h"
#include "encoder/plane.h"
#include "image/resize.h"

enum { MOST_PIXELS = 1400000, CELL = 8, BORDER = 2, DIRECTIONS = 12, RING = 4 };
enum { SPOT_MAPS = 4, LINE_MAPS = 8, SIGNS = 2 };

/* Both filters respond with about this multiple of a mark's contrast. */
static const float GAIN = 4;

/* In a plane's steps: the least noise that is believed, and the contrast that a faint spot is
 * marked down by, so that it can be seen beside a bold one that belongs in the frame. */
static const float LEAST_NOISE = 1.6F, BOLD = 3200;

/* How much the whole frame counts towards a cell's usual response. */
static const float FRAME_SHARE = 0.1F;

/* A level of the pyramid. Its maps have a value for each cell, inside a border of zeros. */
typedef struct {
    int columns, rows, stride, count;
    float cell_width, cell_height; /* as shares of the picture's sides */
    int span;
    int16_t *highest, *lowest; /* the responses in each column of pixels of one row of cells */
    uint16_t *activity;        /* and a quarter of the sum of their sizes */
    int16_t *sums;             /* along a line, for the last few rows of pixels */
    float *extremes[SIGNS], *means, *usual; /* of the responses: in a cell, and around it */
    float *seen, *neighbours;               /* 1 unless hidden, and the sum of that around it */
    float *spare, *maps;
    void *pixel_block, *cell_block;
} level;

static void clear_level(level *self) {
    free(self->pixel_block);
    free(self->cell_block);
}

static inline int16_t larger(int16_t a, int16_t b) {
    return (int16_t)(a > b ? a : b);
}

static inline int16_t smaller(int16_t a, int16_t b) {
    return (int16_t)(a < b ? a : b);
}

/* Over five cells, `step` apart. */
MN_VECTORISED static void sum_around(const float *map, int count, int step, float *restrict sums) {
    for (int i = 0; i < count; i++) {
        sums[i] = map[i - 2 * step] + map[i - step] + map[i] + map[i + step] + map[i + 2 * step];
    }
}

/* `hidden` is null, or the share of each part of the picture that the view's mask hides. */
static int make_level(const mn_plane *plane, const mn_image *hidden, level *self, mn_error *error) {
    self->columns = (plane->width + CELL - 1) / CELL;
    self->rows = (plane->height + CELL - 1) / CELL;
    self->stride = plane->span / CELL + BORDER;
    self->count = self->rows * self->stride;
    self->cell_width = (float)CELL / (float)plane->width;
    self->cell_height = (float)CELL / (float)plane->height;
    self->span = plane->span;

    int16_t *pixels = NULL;
    MN_TRY(MN_NEW_ZEROED(pixels, (3 + CELL) * plane->stride, error));
    self->pixel_block = self->highest = pixels;
    self->lowest = pixels + plane->span;
    self->activity = (uint16_t *)pixels + 2 * plane->span;
    self->sums = pixels + 3 * plane->stride;

    float **maps[] = {&self->extremes[0], &self->extremes[1], &self->means,      &self->usual,
                      &self->spare,       &self->seen,        &self->neighbours, &self->maps};
    const int border = BORDER * (self->stride + 1);
    float *cells = NULL;
    MN_TRY(MN_NEW_ZEROED(cells, (MN_COUNT(maps) + LINE_MAPS) * (border + self->count), error));
    self->cell_block = cells;
    for (int i = 0; i < MN_COUNT(maps); i++) {
        *maps[i] = cells + border + i * (border + self->count);
    }

    MN_OWNED(mn_image) shares = NULL;
    if (hidden) { /* the filters reach into the next cell */
        MN_OWNED(mn_image) own = NULL;
        MN_TRY(mn_resize_grey(hidden, 0, 1, self->columns, self->rows, &own, error));
        MN_TRY(mn_image_filter(own, MN_FILTER_MAXIMUM, 1, NULL, &shares, error));
    }
    for (int y = 0; y < self->rows; y++) {
        for (int x = 0; x < self->columns; x++) {
            self->seen[y * self->stride + x] =
                !shares || mn_floats(shares)[y * self->columns + x] < 1e-3F;
        }
    }
    sum_around(self->seen, self->count, 1, self->spare);
    sum_around(self->spare, self->count, self->stride, self->neighbours);
    return MN_OK;
}

MN_VECTORISED static void pool_columns(const int16_t *highest, const int16_t *lowest,
                                       const uint16_t *activity, const float *seen, int count,
                                       float *restrict above, float *restrict below,
                                       float *restrict means) {
    for (long long cell = 0; cell < count; cell++) {
        int16_t high = 0;
        int16_t low = 0;
        int sum = 0;
#pragma GCC unroll 8
        for (int i = 0; i < CELL; i++) {
            high = larger(high, highest[cell * CELL + i]);
            low = smaller(low, lowest[cell * CELL + i]);
            sum += activity[cell * CELL + i];
        }
        above[cell] = seen[cell] * (float)high / GAIN;
        below[cell] = seen[cell] * (float)-low / GAIN;
        means[cell] = seen[cell] * (float)sum / (GAIN * CELL * CELL / 4);
    }
}

/* Follows each row of pixels, and ends a row of cells. */
static void pool(const level *self, int y) {
    if (y % CELL == CELL - 1) {
        const int first = y / CELL * self->stride;
        pool_columns(self->highest, self->lowest, self->activity, self->seen + first,
                     self->span / CELL, self->extremes[0] + first, self->extremes[1] + first,
                     self->means + first);
        memset(self->highest, 0, 3 * sizeof *self->highest * self->span);
    }
}

MN_VECTORISED static void find_usual(const level *self) {
    float total = 0;
    float seen = 0;
    for (int i = 0; i < self->count; i++) {
        total += self->means[i];
        seen += self->seen[i];
    }
    const float base = LEAST_NOISE + FRAME_SHARE * total / mn_most_float(seen, 1);
    sum_around(self->means, self->count, 1, self->spare);
    sum_around(self->spare, self->count, self->stride, self->usual);
    for (int i = 0; i < self->count; i++) {
        self->usual[i] = base + self->usual[i] / mn_most_float(self->neighbours[i], 1);
    }
}

/* Half is the centre less the mean of a ring around it. Half is how far it lies beyond all of the
 * ring, which is nothing on an edge or a line. */
MN_VECTORISED static void filter_spots(const int16_t *row, int stride, int count,
                                       int16_t *restrict highest, int16_t *restrict lowest,
                                       uint16_t *restrict activity) {
    const int ring[] = {RING,           -RING,          RING * stride,   -RING * stride,
                        3 * stride + 3, 3 * stride - 3, -3 * stride + 3, -3 * stride - 3};
    for (int x = 0; x < count; x++) {
        int16_t high = 0;
        int16_t low = MN_PLANE_WHITE;
        int16_t sum = 0;
#pragma GCC unroll 8
        for (int i = 0; i < MN_COUNT(ring); i++) {
            high = larger(high, row[x + ring[i]]);
            low = smaller(low, row[x + ring[i]]);
            sum = (int16_t)(sum + row[x + ring[i]]);
        }
        const int16_t excess = (int16_t)(2 * row[x] - (sum >> 2));
        highest[x] = larger(highest[x], (int16_t)(excess + 2 * (row[x] - high)));
        lowest[x] = smaller(lowest[x], (int16_t)(excess + 2 * (row[x] - low)));
        activity[x] += (uint16_t)abs(excess) >> 1;
    }
}

/* Fills the maps: bright, dark, faintly bright and faintly dark. */
MN_VECTORISED static void map_spots(const level *self, const mn_plane *smooth) {
    for (int y = 0; y < self->rows * CELL; y++) {
        filter_spots(smooth->samples + y * smooth->stride, smooth->stride, self->span,
                     self->highest, self->lowest, self->activity);
        pool(self, y);
    }
    find_usual(self);
    for (int sign = 0; sign < SIGNS; sign++) {
        float *plain = self->maps + sign * self->count;
        float *faint = plain + SIGNS * self->count;
        for (int i = 0; i < self->count; i++) {
            const float contrast = self->extremes[sign][i];
            plain[i] = contrast / self->usual[i];
            faint[i] = contrast / (self->usual[i] + contrast * contrast / BOLD);
        }
    }
}

MN_VECTORISED static void sum_along(const int16_t *row, int near, int far, int count,
                                    int16_t *restrict sums) {
    for (int x = 0; x < count; x++) {
        sums[x] = (int16_t)(row[x - far] + row[x - near] + row[x] + row[x + near] + row[x + far]);
    }
}

/* A line differs from both of its sides in the same way, as an edge does not. */
MN_VECTORISED static void filter_lines(const int16_t *left, const int16_t *middle,
                                       const int16_t *right, int count, int16_t *restrict highest,
                                       int16_t *restrict lowest, uint16_t *restrict activity) {
    for (int x = 0; x < count; x++) {
        const int16_t one = (int16_t)(middle[x] - left[x]);
        const int16_t other = (int16_t)(middle[x] - right[x]);
        highest[x] = larger(highest[x], smaller(one, other));
        lowest[x] = smaller(lowest[x], larger(one, other));
        activity[x] += (uint16_t)((uint16_t)abs(one) + (uint16_t)abs(other)) >> 3;
    }
}

/* A line is as strong as the weakest of three cells along it, or of five for a long one. */
MN_VECTORISED static void chain(const float *links, int near, int far, int count,
                                float *restrict brief, float *restrict lengthy) {
    for (int i = 0; i < count; i++) {
        const float three =
            mn_least_float(links[i], mn_least_float(links[i - near], links[i + near]));
        brief[i] = mn_most_float(brief[i], three);
        lengthy[i] = mn_most_float(
            lengthy[i], mn_least_float(three, mn_least_float(links[i - far], links[i + far])));
    }
}

static int offset(double x, double y, double distance, int stride) {
    return (int)(lround(distance * y) * stride + lround(distance * x));
}

/* Adds one direction to the maps: bright and dark, short and long, for slanted lines and then for
 * those along the frame's axes, where seams, banners and the marks of rolling lie. */
MN_VECTORISED static void map_lines(const level *self, const mn_plane *smooth, int direction) {
    const double x = cos(M_PI * direction / DIRECTIONS);
    const double y = sin(M_PI * direction / DIRECTIONS);
    const int stride = smooth->stride;
    const int near = offset(x, y, 2, stride);
    const int far = offset(x, y, 4, stride);
    const int aside = (int)lround(-2 * y);
    const int down = (int)lround(2 * x);
    int16_t *sums[CELL];
    for (int i = 0; i < CELL; i++) {
        sums[i] = self->sums + i * stride + CELL;
    }
    for (int row = -4; row < self->rows * CELL; row++) {
        sum_along(smooth->samples + (row + 2) * stride - CELL, near, far, self->span + 4 * CELL,
                  sums[(row + 2 + CELL) % CELL] - CELL);
        if (row >= 0) {
            filter_lines(sums[(row + CELL - down) % CELL] - aside, sums[row % CELL],
                         sums[(row + CELL + down) % CELL] + aside, self->span, self->highest,
                         self->lowest, self->activity);
            pool(self, row);
        }
    }
    find_usual(self);
    const double step = 1 / fmax(fabs(x), fabs(y));
    float *maps = self->maps + (direction % (DIRECTIONS / 2) ? 0 : LINE_MAPS / 2 * self->count);
    for (int sign = 0; sign < SIGNS; sign++) {
        for (int i = 0; i < self->count; i++) {
            self->spare[i] = self->extremes[sign][i] / self->usual[i];
        }
        chain(self->spare, offset(x, y, step, self->stride), offset(x, y, 2 * step, self->stride),
              self->count, maps + sign * self->count, maps + (SIGNS + sign) * self->count);
    }
}

MN_VECTORISED static float largest(const float *values, int count) {
    float found = 0;
    for (int i = 0; i < count; i++) {
        found = mn_most_float(found, values[i]);
    }
    return found;
}

/* Leaves the map zeroed. */
static mn_mark take_peak(const level *self, float *map) {
    const float peak = largest(map, self->count);
    int place = 0;
    while (map[place] < peak) {
        place++;
    }
    const int column = place % self->stride;
    const int row = place / self->stride;
    const int apart = 2 + (self->columns + self->rows) / 16;
    const int left = mn_clamp_index(column - apart, self->columns);
    const int right = mn_clamp_index(column + apart, self->columns);
    for (int y = mn_clamp_index(row - apart, self->rows); y <= row + apart && y < self->rows; y++) {
        memset(map + y * self->stride + left, 0, (right - left + 1) * sizeof *map);
    }
    const float runner_up = largest(map, self->count);
    memset(map, 0, self->count * sizeof *map);
    return (mn_mark){log1pf(peak),
                     log1pf(runner_up),
                     ((float)column + 0.5F) * self->cell_width,
                     ((float)row + 0.5F) * self->cell_height,
                     self->cell_width / 2,
                     self->cell_height / 2};
}

typedef struct {
    int levels, spot_maps, line_levels;
} search;

static const search GREY = {5, SPOT_MAPS, 3}, ROUGHNESS = {4, SIGNS, 0}, COLOUR = {3, SIGNS, 0};

static int mark_count(search plan) {
    return plan.levels * plan.spot_maps + plan.line_levels * LINE_MAPS;
}

static bool can_halve(const mn_plane *plane) {
    return plane->width >= 2 * MN_PLANE_MARGIN && plane->height >= 2 * MN_PLANE_MARGIN;
}

/* Uses the plane up. */
static int scan(mn_plane *plane, search plan, const mn_image *hidden, mn_mark *marks,
                mn_error *error) {
    for (int depth = 0; depth < plan.levels; depth++) {
        __attribute__((cleanup(clear_level))) level self = {0};
        MN_SCOPED_PLANE smooth = {0};
        MN_TRY(make_level(plane, hidden, &self, error));
        MN_TRY(mn_plane_blur(plane, &smooth, error));
        if (depth < plan.line_levels) {
            for (int direction = 0; direction < DIRECTIONS; direction++) {
                map_lines(&self, &smooth, direction);
            }
            for (int i = 0; i < LINE_MAPS; i++) {
                *marks++ = take_peak(&self, self.maps + i * self.count);
            }
        }
        MN_TRY(mn_plane_blur(&smooth, plane, error));
        map_spots(&self, plane);
        for (int i = 0; i < plan.spot_maps; i++) {
            *marks++ = take_peak(&self, self.maps + i * self.count);
        }
        if (!can_halve(&smooth)) {
            break;
        }
        MN_TRY(mn_plane_halve(&smooth, plane, error));
    }
    return MN_OK;
}

int mn_marks_find(const mn_sight *sight, mn_mark marks[MN_MARKS], mn_error *error) {
    const mn_image *picture = sight->picture;
    memset(marks, 0, MN_MARKS * sizeof *marks);
    int factor = 1;
    while (mn_image_area(picture) / factor / factor > MOST_PIXELS) {
        factor *= 2;
    }
    if (fmin(picture->width, picture->height) < 2 * MN_PLANE_MARGIN * factor) {
        return MN_OK;
    }
    MN_SCOPED_PLANE grey = {0};
    MN_SCOPED_PLANE red = {0};
    MN_SCOPED_PLANE blue = {0};
    MN_SCOPED_PLANE half = {0};
    MN_OWNED(mn_image) hidden = NULL;
    MN_TRY(mn_plane_read(sight, factor, &grey, &red, &blue, error));
    MN_TRY(sight->hidden ? mn_resize_grey(sight->hidden, 0, UINT8_MAX, grey.width / 4,
                                          grey.height / 4, &hidden, error)
                         : MN_OK);
    MN_TRY(mn_plane_roughness(&grey, &half, error));
    MN_TRY(scan(&grey, GREY, hidden, marks, error));
    marks += mark_count(GREY);
    MN_TRY(scan(&half, ROUGHNESS, hidden, marks, error));
    marks += mark_count(ROUGHNESS);
    for (int i = 0; i < 2 && red.samples; i++, marks += mark_count(COLOUR)) {
        MN_TRY(mn_plane_halve(i ? &blue : &red, &half, error));
        MN_TRY(scan(&half, COLOUR, hidden, marks, error));
    }
    return MN_OK;
}

void mn_marks_describe(const mn_mark marks[MN_MARKS], float features[MN_MARKS_WIDTH]) {
    for (int i = 0; i < MN_MARKS; i++) {
        features[i] = marks[i].strength;
        features[MN_MARKS + i] = marks[i].runner_up;
    }
}

int mn_marks_leave_out(const mn_mark marks[MN_MARKS], int which, float features[MN_MARKS_WIDTH]) {
    const mn_mark own = marks[which];
    int count = 0;
    for (int i = 0; i < MN_MARKS; i++) {
        if (marks[i].width >= own.width &&
            fabsf(marks[i].x - own.x) <= 1.5F * (marks[i].width + own.width) &&
            fabsf(marks[i].y - own.y) <= 1.5F * (marks[i].height + own.height)) {
            features[i] = marks[i].runner_up;
            count++;
        }
    }
    return count;
}
