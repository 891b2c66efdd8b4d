#pragma once

/* The connected regions of a mask (see meniscus/masks.h). */

#include <stdbool.h>

#include "image/image.h"

typedef struct {
    int x, y;
} mn_pixel;

/* Any set of pixels. It borrows them. */
typedef struct {
    const mn_pixel *pixels;
    int area;
} mn_region;

typedef struct {
    mn_region *each; /* in reading order of their first pixels */
    int count;
    mn_region all;
    mn_pixel *pixels;
} mn_regions;

/* The mask's objects, whose pixels join at corners too, or else the parts of its background, whose
 * pixels join only at sides. Pieces of fewer than `least_area` pixels are left out. */
int mn_regions_find(const mn_image *mask, bool objects, int least_area, mn_regions **out,
                    mn_error *error);
void mn_regions_free(mn_regions *regions);
MN_DEFINE_OWNED(mn_regions)

/* Moves two corners apart until they hold the region. */
void mn_region_enclose(mn_region region, mn_pixel *low, mn_pixel *high);

mn_box mn_region_box(mn_region region); /* of at least one pixel */
bool mn_region_touches_edge(mn_region region, const mn_image *image);

/* Sets the region's pixels in an image of one channel. */
void mn_region_paint(mn_region region, float value, mn_image *image);

typedef struct {
    int count, area;
} mn_holes;

/* Adds to the objects each piece of background that they enclose, of up to `most_area` pixels.
 * `filled`, unless null, is raised by what that was. */
int mn_fill_holes(mn_image *mask, long long most_area, mn_holes *filled, mn_error *error);
