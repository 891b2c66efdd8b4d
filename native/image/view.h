#pragma once

#include <meniscus/view.h>
#include <stdbool.h>

#include "image/image.h"

MN_DEFINE_OWNED(mn_view)

typedef struct {
    float black, white; /* equal until the scale is fixed */
} mn_scale;

typedef struct {
    mn_image *pixels;  /* one 8-bit channel, perhaps reduced; null if there is no such layer */
    int width, height; /* of the images that it fits */
} mn_view_layer;

struct mn_view {
    mn_scale scales[MN_SAMPLE_FORMATS];
    mn_view_steps steps;
    mn_view_layer layers[MN_LAYERS];
};

static inline mn_box mn_steps_region(const mn_view_steps *steps) {
    return (mn_box){steps->region.left, steps->region.top, steps->region.width,
                    steps->region.height};
}

/* Fails with MN_MISFIT if the view has a scale for the format that does not hold these samples. */
int mn_view_check_range(const mn_view *view, int format, float low, float high, mn_error *error);

/* The scale that the view gives an image. */
int mn_view_range(const mn_view *view, const mn_image *image, mn_scale *out, mn_error *error);

/* What a view makes of an image, before the last resizing. */
typedef struct {
    const mn_image *picture; /* the image itself, or `made` */
    mn_scale scale;          /* the picture's */
    mn_image *made;
    mn_image *mask; /* of the objects, holes and all, if they were looked for */
    double zoom;    /* the side of the mask's pixels in the image's */
    mn_view_facts facts;
    mn_image *hidden; /* the picture's pixels that the view's mask hides, if it painted any */
    mn_box box;       /* the part of the image that the picture shows; it may reach outside */
} mn_sight;

enum { MN_WORKING_PIXELS = 1 << 19 };

/* Works on about `most_pixels` at most, unless the view follows objects, which may be tiny. */
int mn_view_look(const mn_view *view, const mn_image *image, double most_pixels, bool wants_mask,
                 mn_sight *sight, mn_error *error);

/* The last step of mn_view_apply. */
int mn_sight_resize(const mn_sight *sight, int width, int height, float *planes, mn_error *error);
void mn_sight_clear(mn_sight *sight);
#define MN_SCOPED_SIGHT __attribute__((cleanup(mn_sight_clear))) mn_sight
