#pragma once

#include "image/image.h"

/* Maps `black` to 0 and `white` to 1, and resizes into one plane of height x width for each of the
 * image's channels. As in Pillow's BICUBIC, the filter is Catmull-Rom, widened when shrinking and
 * applied along rows first, and each pass is clamped. */
int mn_resize(const mn_image *image, float black, float white, int width, int height, float *planes,
              mn_error *error);

/* The same into a new image, whose samples run from `low` to `high`. */
int mn_resize_into(const mn_image *image, float black, float white, int width, int height,
                   int format, float low, float high, mn_image **out, mn_error *error);

/* The same into a grey picture: one channel of floats from 0 to 1. */
int mn_resize_grey(const mn_image *image, float black, float white, int width, int height,
                   mn_image **out, mn_error *error);

/* The same at the image's own size, or shrunk to about `most_pixels` if it has more. */
int mn_shrink_grey(const mn_image *image, float black, float white, double most_pixels,
                   mn_image **out, mn_error *error);

/* The pixel of `coarse` that lies at x, y of `fine`, when both show the same scene. */
static inline long long mn_index_in(const mn_image *coarse, const mn_image *fine, int x, int y) {
    return (2LL * y + 1) * coarse->height / (2 * fine->height) * coarse->width +
           (2LL * x + 1) * coarse->width / (2 * fine->width);
}
