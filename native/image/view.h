#pragma once

#include <meniscus/view.h>

#include "image/image.h"

MN_DEFINE_OWNED(mn_view)

/* The silhouette before its holes are filled. */
typedef struct {
    mn_image *mask;
    double zoom;    /* the side of the mask's pixels in the image's */
    int least_area; /* smaller pieces are noise */
} mn_foreground;

int mn_view_foreground(const mn_view *view, const mn_image *image, mn_foreground *out,
                       mn_error *error);

static inline void mn_foreground_clear(mn_foreground *self) {
    mn_image_free(self->mask);
}
