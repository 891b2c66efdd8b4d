#pragma once

/* Tells the lighting of a picture from the things in it. */

#include <stdbool.h>

#include "image/image.h"

/* Differences below about one grey level in 255 are taken for none. */
#define MN_FAINTEST 0.004F

/* A hole of more than one part in this many of a picture is the view through an aperture. */
enum { MN_FIELD_OF_VIEW = 8 };

/* The share of the light that is taken away. Light counts as at least `dimmest`. */
static inline float mn_contrast(float value, float light, float dimmest) {
    return (light - value) / (light > dimmest ? light : dimmest);
}

/* All of it is coarse, and in the negative if objects are bright: they always take light away. */
typedef struct {
    bool dark;        /* objects are darker than their background */
    mn_image *light;  /* a grey picture of the background alone */
    mn_image *strong; /* the mask of what plainly is not background */
    float usual;      /* the mean light on the background */
    float peak;       /* the greatest share of the light that anything takes away */
} mn_lighting;

/* `ignored` is null, or a mask of any size. `polarity` is an mn_polarity. */
int mn_lighting_find(const mn_image *grey, const mn_image *ignored, int polarity, mn_lighting *self,
                     mn_error *error);
void mn_lighting_clear(mn_lighting *self);
