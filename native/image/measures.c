#include "image/measures.h"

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
    mn_pixel low = region.pixels[0];
    mn_pixel high = low;
    for (int i = 1; i < region.area; i++) {
        const mn_pixel at = region.pixels[i];
        low = (mn_pixel){at.x < low.x ? at.x : low.x, at.y < low.y ? at.y : low.y};
        high = (mn_pixel){at.x > high.x ? at.x : high.x, at.y > high.y ? at.y : high.y};
    }
    self->width = high.x - low.x + 3;
    self->height = high.y - low.y + 3;
    MN_TRY(MN_NEW_ZEROED(self->depths, self->width * self->height, error));
    for (int i = 0; i < region.area; i++) {
        const mn_pixel at = region.pixels[i];
        self->depths[(at.y - low.y + 1) * self->width + at.x - low.x + 1] = INFINITY;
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

/* Adds one side of the convex hull by Andrew's monotone chain: down the right if `step` is 1, and
 * up the left if -1. Points are pixels' corners. Returns the new length. */
static int add_hull_side(const patch *self, int step, mn_pixel *hull, int length) {
    const int start = length;
    for (int y = step > 0 ? 1 : self->height - 1; y >= 1 && y < self->height; y += step) {
        const float *row = self->depths + y * self->width;
        int x = step > 0 ? self->width - 1 : 0;
        while (x >= 0 && x < self->width && row[x] == 0 && row[x - self->width] == 0) {
            x -= step;
        }
        if (x < 0 || x == self->width) {
            continue;
        }
        const mn_pixel corner = {step > 0 ? x + 1 : x, y};
        while (length >= start + 2 && turn(hull[length - 2], hull[length - 1], corner) <= 0) {
            length--;
        }
        hull[length++] = corner;
    }
    return length;
}

static double distance(mn_pixel a, mn_pixel b) {
    return hypot(a.x - b.x, a.y - b.y);
}

int mn_region_outline(mn_region region, mn_outline *out, mn_error *error) {
    __attribute__((cleanup(free_patch))) patch box = {0};
    MN_TRY(cut_patch(region, &box, error));
    MN_SCOPED mn_pixel *hull = NULL;
    MN_TRY(MN_NEW(hull, 2 * box.height, error));
    const int corners = add_hull_side(&box, -1, hull, add_hull_side(&box, 1, hull, 0));

    *out = (mn_outline){.perimeter = perimeter_of(&box)};
    out->thickness = thickness_of(&box);
    for (int i = 0; i < corners; i++) {
        const mn_pixel next = hull[(i + 1) % corners];
        out->hull_area += turn(hull[0], hull[i], next) / 2;
        out->hull_perimeter += distance(hull[i], next);
        for (int j = 0; j < i; j++) {
            out->feret = fmax(out->feret, distance(hull[i], hull[j]));
        }
    }
    return MN_OK;
}
