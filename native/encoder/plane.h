#pragma once

#include <stdint.h>

#include "image/view.h"

/* One channel in 12 bits, so that sums of sixteen samples fit the narrow lanes of a vector. It is
 * mirrored into a margin, and loops may run on to `span`, so that filters need no edge cases. */
typedef struct {
    int width, height;
    int span, stride;
    int16_t *samples, *block;
} mn_plane;

enum { MN_PLANE_WHITE = 4095, MN_PLANE_MARGIN = 16 };

void mn_plane_clear(mn_plane *plane);
#define MN_SCOPED_PLANE __attribute__((cleanup(mn_plane_clear))) mn_plane

/* Each call below replaces what its outputs held. No side may end up shorter than the margin. */

/* Averages squares of `factor` pixels, a power of two. A grey picture leaves the colours empty. */
int mn_plane_read(const mn_sight *sight, int factor, mn_plane *grey, mn_plane *red, mn_plane *blue,
                  mn_error *error);

/* By the 3 x 3 binomial filter. */
int mn_plane_blur(const mn_plane *plane, mn_plane *out, mn_error *error);
int mn_plane_halve(const mn_plane *plane, mn_plane *out, mn_error *error);

/* The logarithm of the finest detail's strength, at half the size, in 256 steps an octave. */
int mn_plane_roughness(const mn_plane *plane, mn_plane *out, mn_error *error);
