#include "image/measures.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

mn_ellipse mn_region_ellipse(mn_region region) {
    mn_ellipse ellipse = {0};
    for (int i = 0; i < region.area; i++) {
        ellipse.x += region.pixels[i].x;
        ellipse.y += region.pixels[i].y;
    }
    ellipse.x /= region.area;
    ellipse.y /= region.area;

    double xx = 0;
    double yy = 0;
    double xy = 0;
    for (int i = 0; i < region.area; i++) {
        const double x = region.pixels[i].x - ellipse.x;
        const double y = region.pixels[i].y - ellipse.y;
        xx += x * x;
        yy += y * y;
        xy += x * y;
    }
    const double mean = (xx + yy) / 2 / region.area + 1.0 / 12; /* a unit square's own variance */
    const double spread = hypot((xx - yy) / 2, xy) / region.area;
    const double angle = atan2(2 * xy, xx - yy) / 2;
    ellipse.major = 4 * sqrt(mean + spread);
    ellipse.minor = 4 * sqrt(mean - spread);
    ellipse.along_x = cos(angle);
    ellipse.along_y = sin(angle);

    double cubes = 0;
    for (int i = 0; i < region.area; i++) {
        const double position = mn_ellipse_position(&ellipse, region.pixels[i]);
        cubes += position * position * position;
    }
    ellipse.skew = fabs(cubes) / region.area / pow(mean + spread, 1.5);
    ellipse.along_x *= copysign(1, cubes);
    ellipse.along_y *= copysign(1, cubes);
    return ellipse;
}

/* A region alone in its bounding box, with a margin of one pixel: 0 outside, and more inside. */
typedef struct {
    float *depths;
    int width, height;
} patch;

static void free_patch(patch *self) {
    free(self->depths);
}

static int cut_patch(mn_region region, patch *self, mn_error *error) {
    const mn_box box = mn_region_box(region);
    self->width = box.width + 2;
    self->height = box.height + 2;
    MN_TRY(MN_NEW_ZEROED(self->depths, self->width * self->height, error));
    for (int i = 0; i < region.area; i++) {
        const mn_pixel at = region.pixels[i];
        self->depths[(at.y - box.top + 1) * self->width + at.x - box.left + 1] = INFINITY;
    }
    return MN_OK;
}

/* Counts where lines in each direction enter the region. */
static double perimeter_of(const patch *self) {
    long long straight = 0;
    long long diagonal = 0;
    for (int i = self->width + 1; i < self->width * (self->height - 1); i++) {
        const float *above = self->depths + i - self->width;
        if (self->depths[i] > 0) {
            straight += (self->depths[i - 1] == 0) + (above[0] == 0);
            diagonal += (above[-1] == 0) + (above[1] == 0);
        }
    }
    return M_PI / 4 * ((double)straight + (double)diagonal / M_SQRT2);
}

/* Two sweeps of a chamfer distance transform, which is within 8% of the true distance. */
static double thickness_of(patch *self) {
    const int count = self->width * self->height;
    float deepest = 0;
    for (int step = 1; step >= -1; step -= 2) {
        for (int i = step > 0 ? 0 : count - 1; i >= 0 && i < count; i += step) {
            float *depth = self->depths + i;
            if (*depth > 0) {
                const float *passed = depth - step * self->width;
                const float straight = fminf(depth[-step], passed[0]) + 1;
                const float diagonal = fminf(passed[-1], passed[1]) + (float)M_SQRT2;
                *depth = fminf(*depth, fminf(straight, diagonal));
                deepest = step < 0 ? fmaxf(deepest, *depth) : 0;
            }
        }
    }
    return 2 * deepest - 1;
}

static double turn(mn_pixel from, mn_pixel through, mn_pixel to) {
    return (double)(through.x - from.x) * (to.y - from.y) -
           (double)(through.y - from.y) * (to.x - from.x);
}

/* The hull is taken one side at a time, in half pixels, around the middles of the pixels' edges.
 * `ends` holds each row's outermost pixel, or NONE; the left side is mirrored, so that outermost is
 * always greatest. Andrew's monotone chain then gives the corners. Returns their number. */
enum { NONE = INT_MIN / 4 };

static int find_corners(const int *ends, int rows, mn_pixel *corners) {
    int count = 0;
    for (int y = 1; y < 2 * rows - 2; y++) {
        const int above = ends[y / 2];
        const int below = ends[(y + 1) / 2];
        const int end = above > below ? above : below;
        const mn_pixel corner = {2 * end + 1 - y % 2, y};
        if (end != NONE) {
            while (count >= 2 && turn(corners[count - 2], corners[count - 1], corner) <= 0) {
                count--;
            }
            corners[count++] = corner;
        }
    }
    return count;
}

static double distance(mn_pixel a, mn_pixel b) {
    return sqrt(pow(a.x - b.x, 2) + pow(a.y - b.y, 2)) / 2;
}

/* Adds a side's share to the hull's area and perimeter. `side` is 1 for the right, -1 for the left.
 * Gives the corners of the pixels that the hull covers, as scikit-image takes them for Feret. */
static int add_hull_side(const patch *self, int side, int *ends, mn_pixel *corners,
                         mn_outline *out) {
    for (int y = 0; y < self->height; y++) {
        ends[y] = NONE;
        for (int x = 0; x < self->width; x++) {
            ends[y] =
                self->depths[y * self->width + x] > 0 && side * x > ends[y] ? side * x : ends[y];
        }
    }
    int count = find_corners(ends, self->height, corners);
    out->hull_perimeter += (corners[0].x + corners[count - 1].x) / 2.0; /* the top and the bottom */
    for (int i = 1; i < count; i++) {
        const mn_pixel from = corners[i - 1];
        const mn_pixel to = corners[i];
        out->hull_perimeter += distance(from, to);
        for (int y = from.y / 2 + 1; 2 * y <= to.y; y++) {
            const double run = (double)(to.x - from.x) * (2 * y - from.y) / (to.y - from.y);
            ends[y] = (int)floor((from.x + run) / 2);
            out->hull_area += ends[y] + 0.5;
        }
    }
    count = find_corners(ends, self->height, corners);
    for (int i = 0; i < count; i++) {
        corners[i].x *= side;
    }
    return count;
}

int mn_region_outline(mn_region region, mn_outline *out, mn_error *error) {
    __attribute__((cleanup(free_patch))) patch box = {0};
    MN_TRY(cut_patch(region, &box, error));
    MN_SCOPED int *ends = NULL;
    MN_SCOPED mn_pixel *corners = NULL;
    MN_TRY(MN_NEW(ends, box.height, error));
    MN_TRY(MN_NEW_ZEROED(corners, 4 * box.height, error));

    *out = (mn_outline){.perimeter = perimeter_of(&box)};
    out->thickness = thickness_of(&box);
    int count = add_hull_side(&box, 1, ends, corners, out);
    count += add_hull_side(&box, -1, ends, corners + count, out);
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            out->feret = fmax(out->feret, distance(corners[i], corners[j]));
        }
    }
    return MN_OK;
}
