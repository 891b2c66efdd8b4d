#include "encoder/plane.h"

#include <stdlib.h>
#include <string.h>

#include "base/vectorise.h"

enum { MARGIN = MN_PLANE_MARGIN, LANES = 32 };

void mn_plane_clear(mn_plane *plane) {
    free(plane->block);
    *plane = (mn_plane){0};
}

static int make(int width, int height, mn_plane *out, mn_error *error) {
    const int span = (width + LANES - 1) / LANES * LANES;
    const int stride = span + 2 * LANES;
    int16_t *block = NULL;
    MN_TRY(MN_NEW_ZEROED(block, (height + 2LL * MARGIN) * stride, error));
    mn_plane_clear(out);
    *out = (mn_plane){width, height, span, stride, block + MARGIN * stride + LANES, block};
    return MN_OK;
}

static void mirror(const mn_plane *plane) {
    const int stride = plane->stride;
    for (int y = 0; y < plane->height; y++) {
        int16_t *row = plane->samples + y * stride;
        for (int i = 0; i < MARGIN; i++) {
            row[-1 - i] = row[i];
            row[plane->width + i] = row[plane->width - 1 - i];
        }
    }
    int16_t *top = plane->samples - LANES;
    int16_t *end = top + plane->height * stride;
    for (int i = 0; i < MARGIN; i++) {
        memcpy(top - (1 + i) * stride, top + i * stride, stride * sizeof *top);
        memcpy(end + i * stride, end - (1 + i) * stride, stride * sizeof *top);
    }
}

MN_VECTORISED static void add_row(const float *row, int count, float *restrict sums) {
    for (int i = 0; i < count; i++) {
        sums[i] += row[i];
    }
}

/* Parts a row of RGB into grey, and red and blue less grey, which lie around `middle`. */
MN_VECTORISED static void part_colours(const float *row, int width, float middle,
                                       float *restrict lines) {
    for (long long x = 0; x < width; x++) {
        const float grey = (row[3 * x] + row[3 * x + 2]) / 4 + row[3 * x + 1] / 2;
        lines[x] = grey;
        lines[width + x] = middle + (row[3 * x] - row[3 * x + 1]) / 2;
        lines[2LL * width + x] = middle + (row[3 * x + 2] - grey) / 2;
    }
}

MN_VECTORISED static void add_pairs(const float *line, int count, float *restrict sums) {
    for (long long x = 0; x < count; x++) {
        sums[x] = line[2 * x] + line[2 * x + 1];
    }
}

MN_VECTORISED static void quantise(const float *line, int count, float black, float gain,
                                   int16_t *restrict row) {
    for (int x = 0; x < count; x++) {
        row[x] = (int16_t)(MN_PLANE_WHITE * mn_clamp_unit((line[x] - black) * gain));
    }
}

int mn_plane_read(const mn_sight *sight, int factor, mn_plane *grey, mn_plane *red, mn_plane *blue,
                  mn_error *error) {
    const mn_image *image = sight->picture;
    mn_plane *planes[] = {grey, red, blue};
    const int channels = image->channels == 1 ? 1 : MN_COUNT(planes);
    const int width = image->width / factor;
    const int length = width * factor * channels;
    for (int c = 0; c < channels; c++) {
        MN_TRY(make(width, image->height / factor, planes[c], error));
    }
    MN_SCOPED float *rows = NULL;
    MN_TRY(MN_NEW(rows, 2 * length, error));
    const float count = (float)(factor * factor);
    const float black = sight->scale.black;
    const float white = sight->scale.white;
    for (int y = 0; y < grey->height; y++) {
        float *row = rows;
        float *spare = rows + length;
        for (int i = 0; i < factor; i++) {
            mn_image_load(image, ((long long)y * factor + i) * image->width * channels, length,
                          i ? spare : row);
            add_row(spare, i ? length : 0, row);
        }
        if (channels > 1) {
            part_colours(row, width * factor, (float)factor * (black + white) / 2, spare);
            row = spare;
            spare = rows;
        }
        for (int left = length / 2; left >= width * channels; left /= 2) {
            float *sums = spare;
            add_pairs(row, left, sums);
            spare = row;
            row = sums;
        }
        for (int c = 0; c < channels; c++) {
            quantise(row + c * width, width, count * black, 1 / (count * (white - black)),
                     planes[c]->samples + y * grey->stride);
        }
    }
    for (int c = 0; c < channels; c++) {
        mirror(planes[c]);
    }
    return MN_OK;
}

static inline int16_t blurred(const int16_t *at, int stride) {
    const int16_t *above = at - stride;
    const int16_t *below = at + stride;
    const uint16_t sum = 4 * at[0] + 2 * (at[-1] + at[1] + above[0] + below[0]) + above[-1] +
                         above[1] + below[-1] + below[1] + 8;
    return (int16_t)(sum >> 4);
}

typedef void row_filter(const int16_t *row, int stride, int count, int16_t *restrict out);

MN_VECTORISED static void blur_row(const int16_t *row, int stride, int count,
                                   int16_t *restrict out) {
    for (int x = 0; x < count; x++) {
        out[x] = blurred(row + x, stride);
    }
}

MN_VECTORISED static void detail_row(const int16_t *row, int stride, int count,
                                     int16_t *restrict out) {
    for (int x = 0; x < count; x++) {
        out[x] = (int16_t)abs((int16_t)(row[x] - blurred(row + x, stride)));
    }
}

MN_VECTORISED static void halve_row(const int16_t *row, int stride, int count,
                                    int16_t *restrict out) {
    const int16_t *below = row + stride;
    for (long long x = 0; x < count; x++) {
        const uint16_t sum = row[2 * x] + row[2 * x + 1] + below[2 * x] + below[2 * x + 1] + 2;
        out[x] = (int16_t)(sum >> 2);
    }
}

/* A float's bits are its logarithm, near enough. */
MN_VECTORISED static void logarithm_row(const int16_t *row, int stride, int count,
                                        int16_t *restrict out) {
    for (int x = 0; x < count; x++) {
        const union {
            float value;
            int32_t bits;
        } number = {(float)(blurred(row + x, stride) + 2)};
        out[x] = (int16_t)((number.bits >> 15) - 128 * 256);
    }
}

static int apply(row_filter *filter, int step, const mn_plane *plane, mn_plane *out,
                 mn_error *error) {
    MN_TRY(make(plane->width / step, plane->height / step, out, error));
    for (int y = 0; y < out->height; y++) {
        filter(plane->samples + y * step * plane->stride, plane->stride, out->span,
               out->samples + y * out->stride);
    }
    mirror(out);
    return MN_OK;
}

int mn_plane_blur(const mn_plane *plane, mn_plane *out, mn_error *error) {
    return apply(blur_row, 1, plane, out, error);
}

int mn_plane_halve(const mn_plane *plane, mn_plane *out, mn_error *error) {
    return apply(halve_row, 2, plane, out, error);
}

int mn_plane_roughness(const mn_plane *plane, mn_plane *out, mn_error *error) {
    MN_SCOPED_PLANE half = {0};
    MN_SCOPED_PLANE detail = {0};
    MN_TRY(apply(detail_row, 1, plane, &detail, error));
    MN_TRY(mn_plane_halve(&detail, &half, error));
    return apply(logarithm_row, 1, &half, out, error);
}
