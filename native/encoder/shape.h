#pragma once

#include "image/view.h"

enum { MN_SHAPE_WIDTH = 36 };

/* The `shape` encoder: fills `features` with MN_SHAPE_WIDTH measures of the image's silhouette.
 * They are finite for any image, and on scales of their own, so standardise each column. */
int mn_shape_measure(const mn_view *view, const mn_image *image, float *features, mn_error *error);

/* Raise it with any change that moves only these features. */
enum { MN_SHAPE_VERSION = 2 };
