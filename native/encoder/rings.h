#pragma once

enum { MN_RINGS_WIDTH = 15 };

/* Where a picture is bright and where it is patchy, by distance from its centre. A network all but
 * ignores this, though with a fixed camera it can be the whole difference between two classes.
 * It reads planes[3][side][side]. */
void mn_rings_measure(const float *planes, int side, float *features);
