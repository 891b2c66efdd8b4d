#pragma once

/* From grey pictures, which have one channel of floats from 0 to 1, to masks of their objects. */

#include <meniscus/view.h>

#include "image/image.h"

/* Zero for each means that it is found from the picture, or left out. */
typedef struct {
    int polarity;
    float threshold;
    double rig;              /* its least width, in the picture's pixels */
    const mn_image *ignored; /* a mask of the picture's size */
} mn_search;

/* Finds what stands out from an unevenly lit background. It replaces the picture by its contrast
 * with that background, which is 0 on the rig and on what is ignored. */
int mn_silhouette_of_photograph(mn_image *grey, mn_search search, mn_image **out,
                                mn_view_facts *facts, mn_error *error);

/* For a picture that was already cut into two tones. */
int mn_silhouette_of_two_tones(const mn_image *grey, mn_search search, mn_image **out,
                               mn_view_facts *facts, mn_error *error);
