#include "image/resize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/vectorise.h"

enum { LANES = 8 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

/* Along one axis, output i sums weights[i][k] * input[starts[i] + k] over k < counts[i]. */
typedef struct {
    int *starts, *counts;
    float *weights; /* outputs x taps, padded with zeros */
    int taps;       /* a multiple of LANES */
} filter;

static void free_filter(filter *self) {
    free(self->starts);
    free(self->counts);
    free(self->weights);
}
#define SCOPED_FILTER __attribute__((cleanup(free_filter))) filter

static double catmull_rom(double distance) {
    const double x = fabs(distance);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

static int make_filter(int inputs, int outputs, filter *self, mn_error *error) {
    const double step = (double)inputs / outputs;
    const double stretch = fmax(step, 1);
    self->taps = ((int)fmin(4 * stretch + 2, inputs) + LANES - 1) / LANES * LANES;
    MN_TRY(MN_NEW(self->starts, outputs, error));
    MN_TRY(MN_NEW(self->counts, outputs, error));
    MN_TRY(MN_NEW_ZEROED(self->weights, (long long)outputs * self->taps, error));
    for (int i = 0; i < outputs; i++) {
        const double centre = (i + 0.5) * step;
        const int start = (int)fmax(centre - 2 * stretch + 0.5, 0);
        const int count = (int)fmin(centre + 2 * stretch + 0.5, inputs) - start;
        float *weights = self->weights + (long long)i * self->taps;
        double total = 0;
        for (int k = 0; k < count; k++) {
            weights[k] = (float)catmull_rom((start + k + 0.5 - centre) / stretch);
            total += weights[k];
        }
        for (int k = 0; k < count; k++) {
            weights[k] /= (float)total;
        }
        self->starts[i] = start;
        self->counts[i] = count;
    }
    return MN_OK;
}

/* Parts a row of RGB into lines that are `spacing` apart. */
MN_VECTORISED static void part_channels(const float *restrict row, int width, float *restrict lines,
                                        int spacing) {
    for (long long x = 0; x < width; x++) {
        lines[x] = row[3 * x];
        lines[spacing + x] = row[3 * x + 1];
        lines[2LL * spacing + x] = row[3 * x + 2];
    }
}

MN_VECTORISED static void normalise(float *values, long long count, float black, float gain) {
    for (long long i = 0; i < count; i++) {
        values[i] = mn_clamp_unit((values[i] - black) * gain);
    }
}

/* The line is followed by `taps` zeros, so that every sum can take whole vectors. */
MN_VECTORISED static void filter_line(const filter *across, const float *line, int width,
                                      float *restrict resized) {
    for (int x = 0; x < width; x++) {
        const lanes *weights = (const lanes *)(across->weights + (long long)x * across->taps);
        const lanes *inputs = (const lanes *)(line + across->starts[x]);
        lanes sum = {0};
        for (int k = 0; k < across->taps / LANES; k++) {
            sum += weights[k] * inputs[k];
        }
        resized[x] =
            ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
    }
}

MN_VECTORISED static void add_line(float *restrict sums, float weight, const float *line,
                                   int width) {
    for (int x = 0; x < width; x++) {
        sums[x] += weight * line[x];
    }
}

/* Each row of the image is resized once and added to the few output rows that it reaches, so the
 * work space is a few rows, however tall the image is. */
int mn_resize(const mn_image *image, float black, float white, int width, int height, float *planes,
              mn_error *error) {
    SCOPED_FILTER across = {0};
    SCOPED_FILTER down = {0};
    MN_TRY(make_filter(image->width, width, &across, error));
    MN_TRY(make_filter(image->height, height, &down, error));
    const int channels = image->channels;
    const long long length = (long long)image->width * channels;
    const int spacing = image->width + across.taps;
    MN_SCOPED float *row = NULL;
    MN_SCOPED float *lines = NULL;
    MN_SCOPED float *resized = NULL;
    MN_TRY(MN_NEW(row, length, error));
    MN_TRY(MN_NEW_ZEROED(lines, spacing * channels, error));
    MN_TRY(MN_NEW(resized, width, error));

    const long long area = (long long)width * height;
    const float gain = white == black ? 0 : (float)(1 / ((double)white - black));
    memset(planes, 0, channels * area * sizeof *planes);
    int first = 0;
    for (int y = 0; y < image->height; y++) {
        while (first < height && down.starts[first] + down.counts[first] <= y) {
            first++;
        }
        mn_image_load(image, y * length, length, channels == 1 ? lines : row);
        if (channels == 3) {
            part_channels(row, image->width, lines, spacing);
        }
        for (int c = 0; c < channels; c++) {
            normalise(lines + c * spacing, image->width, black, gain);
            filter_line(&across, lines + c * spacing, width, resized);
            normalise(resized, width, 0, 1);
            for (long long i = first; i < height && down.starts[i] <= y; i++) {
                const float weight = down.weights[i * down.taps + y - down.starts[i]];
                add_line(planes + c * area + i * width, weight, resized, width);
            }
        }
    }
    normalise(planes, channels * area, 0, 1);
    return MN_OK;
}

int mn_resize_grey(const mn_image *image, float black, float white, int width, int height,
                   mn_image **out, mn_error *error) {
    if (width == image->width && height == image->height) {
        MN_TRY(mn_image_grey(image, out, error));
        normalise(mn_floats(*out), mn_image_area(image), black, 1 / (white - black));
        return MN_OK;
    }
    MN_OWNED(mn_image) grey = NULL;
    MN_OWNED(mn_image) resized = NULL;
    MN_TRY(image->channels == 1 ? MN_OK : mn_image_grey(image, &grey, error));
    MN_TRY(mn_image_new(width, height, 1, MN_SAMPLES_FLOAT, &resized, error));
    MN_TRY(mn_resize(grey ? grey : image, black, white, width, height, resized->samples, error));
    *out = MN_TAKE(resized);
    return MN_OK;
}

int mn_shrink_grey(const mn_image *image, float black, float white, double most_pixels,
                   mn_image **out, mn_error *error) {
    const double zoom = fmin(1, sqrt(most_pixels / (double)mn_image_area(image)));
    return mn_resize_grey(image, black, white, (int)ceil(image->width * zoom),
                          (int)ceil(image->height * zoom), out, error);
}

int mn_resize_into(const mn_image *image, float black, float white, int width, int height,
                   int format, float low, float high, mn_image **out, mn_error *error) {
    MN_OWNED(mn_image) resized = NULL;
    MN_TRY(mn_image_new(width, height, image->channels, format, &resized, error));
    const long long area = mn_image_area(resized);
    MN_SCOPED float *planes = NULL;
    MN_TRY(MN_NEW(planes, image->channels * area, error));
    MN_TRY(mn_resize(image, black, white, width, height, planes, error));
    for (int c = 0; c < image->channels; c++) {
        for (long long i = 0; i < area; i++) {
            const double value = low + ((double)high - low) * planes[c * area + i];
            mn_image_put(resized, i * image->channels + c, (float)value);
        }
    }
    *out = MN_TAKE(resized);
    return MN_OK;
}

int mn_image_resize(const mn_image *image, int width, int height, mn_image **out, mn_error *error) {
    float low = 0;
    float high = 0;
    mn_image_range(image, &low, &high);
    MN_TRY(mn_resize_into(image, low, high, width, height, image->format, low, high, out, error));
    const double zoom = sqrt((double)mn_image_area(image) / (double)mn_image_area(*out));
    (*out)->um_per_px = (float)(image->um_per_px * zoom);
    return MN_OK;
}
