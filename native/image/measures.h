#pragma once

/* Measures of a region of at least one pixel. Pixels count as unit squares, so no length is 0. */

#include "image/regions.h"

/* The ellipse with the region's second moments. */
typedef struct {
    double x, y;             /* the centroid */
    double major, minor;     /* the full lengths of the axes */
    double along_x, along_y; /* the major axis as a unit vector, towards the region's longer tail */
    double skew;             /* of the pixels along it; never negative */
} mn_ellipse;

mn_ellipse mn_region_ellipse(mn_region region);

/* How far a pixel lies from the centroid, along the major axis. */
static inline double mn_ellipse_position(const mn_ellipse *ellipse, mn_pixel pixel) {
    return (pixel.x - ellipse->x) * ellipse->along_x + (pixel.y - ellipse->y) * ellipse->along_y;
}

typedef struct {
    double perimeter; /* by Crofton's formula in four directions */
    double hull_area; /* the number of pixels whose centres the convex hull covers */
    double hull_perimeter;
    double feret;     /* the greatest distance between two points */
    double thickness; /* the diameter of the largest disc inside */
} mn_outline;

int mn_region_outline(mn_region region, mn_outline *out, mn_error *error);
