#pragma once

/* From grey pictures to masks. A grey picture has one channel of floats from 0 to 1. A mask has one
 * channel of 8 bits: 255 on objects and 0 elsewhere. */

#include "image/image.h"

/* A smooth estimate of the lighting, as a grey picture, from the pixels outside `ignored`. */
int mn_fit_light(const mn_image *grey, const mn_image *ignored, mn_image **out, mn_error *error);

/* The level that best parts values from 0 to 1 into two groups (Otsu 1979). */
float mn_otsu_level(const float *values, long long count);

/* The mask of what stands out, darker or brighter, from an unevenly lit background. */
int mn_silhouette_of_photograph(const mn_image *grey, mn_image **out, mn_error *error);

/* The same for a picture that was already cut into two tones, which lie either side of `level`. */
int mn_silhouette_of_two_tones(const mn_image *grey, float level, mn_image **out, mn_error *error);
