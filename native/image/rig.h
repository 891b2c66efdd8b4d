#pragma once

/* The rig: a nozzle, its holder and their shadow, which are attached to the frame's edge. */

#include "image/image.h"

enum { MN_FAR_FROM_RIG, MN_NEAR_RIG, MN_BESIDE_RIG, MN_ON_RIG };

/* From the mask of all that is not background, makes an 8-bit map of those zones. The rig is at
 * least `width` pixels wide, and covers `share` of the picture. */
int mn_rig_find(const mn_image *strong, double width, mn_image **out, float *share,
                mn_error *error);
