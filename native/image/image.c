#include "image/image.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/vectorise.h"
#include "tensor/tensor.h"

int mn_image_check_size(long long width, long long height, mn_error *error) {
    if (width < 1 || height < 1) {
        return MN_FAIL(error, MN_INVALID, "an image cannot be %lldx%lld pixels", width, height);
    }
    if (width > MN_IMAGE_LONGEST_SIDE || height > MN_IMAGE_LONGEST_SIDE ||
        width * height > MN_IMAGE_MOST_PIXELS) {
        return MN_FAIL(error, MN_TOO_LARGE,
                       "%lldx%lld pixels is past the limit of %d megapixels, or %d on a side",
                       width, height, MN_IMAGE_MOST_PIXELS / 1000000, MN_IMAGE_LONGEST_SIDE);
    }
    return MN_OK;
}

int mn_image_new(int width, int height, int channels, int format, mn_image **out, mn_error *error) {
    MN_TRY(mn_image_check_size(width, height, error));
    if (channels != 1 && channels != 3) {
        return MN_FAIL(error, MN_INVALID, "an image has 1 or 3 channels, not %d", channels);
    }
    if (format < 0 || format >= MN_SAMPLE_FORMATS) {
        return MN_FAIL(error, MN_INVALID, "there is no sample format %d", format);
    }
    MN_OWNED(mn_image) image = NULL;
    MN_TRY(MN_NEW(image, 1, error));
    *image = (mn_image){width, height, channels, format, NULL, 0};
    image->samples = mn_allocate(mn_image_bytes(image), 1, error);
    if (!image->samples) {
        return MN_NO_MEMORY;
    }
    *out = MN_TAKE(image);
    return MN_OK;
}

int mn_image_new_like(const mn_image *other, int width, int height, mn_image **out,
                      mn_error *error) {
    MN_TRY(mn_image_new(width, height, other->channels, other->format, out, error));
    (*out)->um_per_px = other->um_per_px;
    return MN_OK;
}

int mn_image_copy(const mn_image *image, mn_image **out, mn_error *error) {
    return mn_image_crop(image, (mn_box){0, 0, image->width, image->height}, out, error);
}

int mn_mask_new(const mn_image *image, mn_image **out, mn_error *error) {
    MN_TRY(mn_image_new(image->width, image->height, 1, MN_SAMPLES_U8, out, error));
    memset((*out)->samples, 0, mn_image_area(image));
    return MN_OK;
}

void mn_image_free(mn_image *image) {
    if (image) {
        free(image->samples);
        free(image);
    }
}

static long long count_samples(const mn_image *image) {
    return mn_image_area(image) * image->channels;
}

MN_VECTORISED static void widen(const void *samples, int format, long long count,
                                float *restrict values) {
    if (format == MN_SAMPLES_U8) {
        for (long long i = 0; i < count; i++) {
            values[i] = ((const uint8_t *)samples)[i];
        }
    } else if (format == MN_SAMPLES_U16) {
        for (long long i = 0; i < count; i++) {
            values[i] = ((const uint16_t *)samples)[i];
        }
    } else {
        memcpy(values, samples, (size_t)count * sizeof *values);
    }
}

void mn_image_load(const mn_image *image, long long start, long long count, float *values) {
    const char *first = (const char *)image->samples + start * mn_sample_size(image->format);
    widen(first, image->format, count, values);
}

MN_VECTORISED static void average_channels(const float *row, int width, float *restrict means) {
    for (long long x = 0; x < width; x++) {
        means[x] = (float)(((double)row[3 * x] + row[3 * x + 1] + row[3 * x + 2]) * (1.0 / 3));
    }
}

int mn_image_grey(const mn_image *image, mn_image **out, mn_error *error) {
    const long long length = (long long)image->width * image->channels;
    MN_SCOPED float *row = NULL;
    MN_TRY(MN_NEW(row, length, error));
    MN_TRY(mn_image_new(image->width, image->height, 1, MN_SAMPLES_FLOAT, out, error));
    (*out)->um_per_px = image->um_per_px;
    for (long long y = 0; y < image->height; y++) {
        float *means = mn_floats(*out) + y * image->width;
        mn_image_load(image, y * length, length, image->channels == 1 ? means : row);
        if (image->channels == 3) {
            average_channels(row, image->width, means);
        }
    }
    return MN_OK;
}

/* Copies the reds, and tells whether the greens and blues are the same. */
MN_VECTORISED static bool take_reds(const uint8_t *restrict row, int width,
                                    uint8_t *restrict reds) {
    uint8_t differences = 0;
    for (long long x = 0; x < width; x++) {
        differences |= (row[3 * x] ^ row[3 * x + 1]) | (row[3 * x] ^ row[3 * x + 2]);
        reds[x] = row[3 * x];
    }
    return !differences;
}

int mn_image_if_grey(const mn_image *image, mn_image **out, mn_error *error) {
    MN_OWNED(mn_image) grey = NULL;
    if (image->channels == 3 && image->format == MN_SAMPLES_U8) {
        MN_TRY(mn_image_new(image->width, image->height, 1, MN_SAMPLES_U8, &grey, error));
        grey->um_per_px = image->um_per_px;
    }
    for (long long first = 0; grey && first < mn_image_area(image); first += image->width) {
        if (!take_reds(mn_bytes(image) + 3 * first, image->width, mn_bytes(grey) + first)) {
            mn_image_free(MN_TAKE(grey));
        }
    }
    *out = MN_TAKE(grey);
    return MN_OK;
}

bool mn_image_has_two_tones(const mn_image *image) {
    const size_t size = (size_t)image->channels * mn_sample_size(image->format);
    const char *first = image->samples;
    const char *other = NULL;
    for (const char *pixel = first; pixel < first + mn_image_bytes(image); pixel += size) {
        if (memcmp(pixel, first, size) != 0) {
            if (other && memcmp(pixel, other, size) != 0) {
                return false;
            }
            other = pixel;
        }
    }
    return true;
}

/* Keeps a range for each place in a run, since a single running minimum would not vectorise. */
MN_VECTORISED static void stretch_ranges(const float *values, int count, float *restrict lows,
                                         float *restrict highs) {
    for (int i = 0; i < count; i++) {
        lows[i] = values[i] < lows[i] ? values[i] : lows[i];
        highs[i] = values[i] > highs[i] ? values[i] : highs[i];
    }
}

void mn_image_range(const mn_image *image, float *low, float *high) {
    enum { RUN = 256 };
    float values[RUN];
    float lows[RUN];
    float highs[RUN];
    for (int i = 0; i < RUN; i++) {
        lows[i] = INFINITY;
        highs[i] = -INFINITY;
    }
    const long long total = count_samples(image);
    for (long long start = 0; start < total; start += RUN) {
        const int count = (int)mn_least(total - start, RUN);
        mn_image_load(image, start, count, values);
        stretch_ranges(values, count, lows, highs);
    }
    *low = lows[0];
    *high = highs[0];
    for (int i = 1; i < RUN; i++) {
        *low = fminf(*low, lows[i]);
        *high = fmaxf(*high, highs[i]);
    }
}

int mn_image_make_finite(mn_image *image, mn_error *error) {
    if (image->format != MN_SAMPLES_FLOAT) {
        return MN_OK;
    }
    float *samples = image->samples;
    const long long count = count_samples(image);
    float low = INFINITY;
    float high = -INFINITY;
    for (long long i = 0; i < count; i++) {
        if (isfinite(samples[i])) {
            low = samples[i] < low ? samples[i] : low;
            high = samples[i] > high ? samples[i] : high;
        }
    }
    if (low > high) {
        return MN_FAIL(error, MN_DAMAGED, "every sample is NaN or infinite");
    }
    for (long long i = 0; i < count; i++) {
        samples[i] = samples[i] > high ? high : samples[i] > low ? samples[i] : low;
    }
    return MN_OK;
}

int mn_image_from_tensor(const mn_tensor *tensor, int format, mn_image **out, mn_error *error) {
    const long long channels = tensor->rank == 3 ? tensor->shape[2] : 1;
    if (tensor->rank < 2 || tensor->rank > 3 || (channels != 1 && channels != 3)) {
        return MN_FAIL(error, MN_INVALID,
                       "an image needs a tensor of height x width, or of height x width x 3");
    }
    MN_TRY(mn_image_check_size(tensor->shape[1], tensor->shape[0], error));
    MN_OWNED(mn_image) image = NULL;
    MN_TRY(mn_image_new((int)tensor->shape[1], (int)tensor->shape[0], (int)channels, format, &image,
                        error));
    for (long long i = 0; i < count_samples(image); i++) {
        mn_image_put(image, i, tensor->data[i]);
    }
    MN_TRY(mn_image_make_finite(image, error));
    *out = MN_TAKE(image);
    return MN_OK;
}

int mn_image_to_tensor(const mn_image *image, mn_tensor **out, mn_error *error) {
    const long long shape[] = {image->height, image->width, image->channels};
    MN_TRY(mn_tensor_new(image->channels == 1 ? 2 : 3, shape, out, error));
    mn_image_load(image, 0, (*out)->count, (*out)->data);
    return MN_OK;
}
