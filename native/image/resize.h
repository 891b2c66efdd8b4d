#pragma once

#include "image/image.h"

/* Maps `black` to 0 and `white` to 1, and resizes into one plane of height x width for each of the
 * image's channels. As in Pillow's BICUBIC, the filter is Catmull-Rom, widened when shrinking and
 * applied along rows first, and each pass is clamped. */
int mn_resize(const mn_image *image, float black, float white, int width, int height, float *planes,
              mn_error *error);
