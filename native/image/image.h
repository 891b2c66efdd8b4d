#pragma once

#include <meniscus/image.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/numbers.h"

MN_DEFINE_OWNED(mn_image)
MN_DEFINE_OWNED(mn_image_file)

static inline int mn_sample_size(int format) {
    return format == MN_SAMPLES_U8 ? 1 : format == MN_SAMPLES_U16 ? 2 : 4;
}

static inline long long mn_image_area(const mn_image *image) {
    return (long long)image->width * image->height;
}

static inline uint8_t *mn_bytes(const mn_image *image) {
    return image->samples;
}

static inline float *mn_floats(const mn_image *image) {
    return image->samples;
}

static inline long long mn_image_bytes(const mn_image *image) {
    return mn_image_area(image) * image->channels * mn_sample_size(image->format);
}

/* Refuses a size that is empty or past the limits. */
int mn_image_check_size(long long width, long long height, mn_error *error);

/* With another's channels, format and physical scale. Leaves the samples uninitialised. */
int mn_image_new_like(const mn_image *other, int width, int height, mn_image **out,
                      mn_error *error);
int mn_image_copy(const mn_image *image, mn_image **out, mn_error *error);

/* Grey cameras often save RGB. Gives such an 8-bit image with one channel, or else null. */
int mn_image_if_grey(const mn_image *image, mn_image **out, mn_error *error);

/* Whether it holds at most two values, as a mask does. */
bool mn_image_has_two_tones(const mn_image *image);

/* An empty mask of an image's size. */
int mn_mask_new(const mn_image *image, mn_image **out, mn_error *error);

/* A crop that may reach outside, where it holds `*fill`, or repeats the edge if that is null. */
int mn_image_window(const mn_image *image, mn_box box, const float *fill, mn_image **out,
                    mn_error *error);

/* Whether the file may have been cut off in this page, which decoding it would settle. */
bool mn_image_file_is_doubtful(const mn_image_file *file, int page);

/* Reads `count` samples from sample `start` on, whatever their format. */
void mn_image_load(const mn_image *image, long long start, long long count, float *values);

/* Writes one sample, rounded and clamped if the format is whole numbers. */
static inline void mn_image_put(mn_image *image, long long index, float value) {
    const float rounded = value > 0 ? value + 0.5F : 0;
    if (image->format == MN_SAMPLES_U8) {
        ((uint8_t *)image->samples)[index] = rounded < UINT8_MAX ? (uint8_t)rounded : UINT8_MAX;
    } else if (image->format == MN_SAMPLES_U16) {
        ((uint16_t *)image->samples)[index] = rounded < UINT16_MAX ? (uint16_t)rounded : UINT16_MAX;
    } else {
        ((float *)image->samples)[index] = value;
    }
}

/* Instruments mark missing points with NaN. It and minus infinity become the least finite sample,
 * and infinity the greatest. Fails if no sample is finite. */
int mn_image_make_finite(mn_image *image, mn_error *error);
