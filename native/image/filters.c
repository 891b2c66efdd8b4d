#include <math.h>
#include <meniscus/filters.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/vectorise.h"
#include "image/image.h"

/* A separable filter works on strips of this many lines at once, one to a vector lane. */
enum { LANES = 16 };

typedef struct {
    int filter, reach;
    float *weights; /* 2 * reach + 1, for a Gaussian */
} kernel;

/* Each of these takes `length + 2 * reach` steps of LANES values, and leaves `length` results. */

MN_VECTORISED static void slide_weights(const kernel *self, float *strip, long long length) {
    for (long long i = 0; i < length; i++) {
        float sums[LANES] = {0};
        for (int k = 0; k <= 2 * self->reach; k++) {
            for (int lane = 0; lane < LANES; lane++) {
                sums[lane] += self->weights[k] * strip[(i + k) * LANES + lane];
            }
        }
        memcpy(strip + i * LANES, sums, sizeof sums);
    }
}

MN_VECTORISED static void slide_mean(int side, float *strip, long long length) {
    double sums[LANES] = {0};
    for (int i = 0; i < (side - 1) * LANES; i++) {
        sums[i % LANES] += strip[i];
    }
    for (float *step = strip; step < strip + length * LANES; step += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            const double sum = sums[lane] + step[(side - 1) * LANES + lane];
            sums[lane] = sum - step[lane];
            step[lane] = (float)(sum / side);
        }
    }
}

/* Each round doubles the span that a value covers. */
MN_VECTORISED static void slide_extreme(int side, bool greatest, float *strip, long long length) {
    for (int span = 1; span < side;) {
        const int shift = (int)mn_least(span, side - span);
        span += shift;
        for (long long i = 0; i < (length + side - span) * LANES; i++) {
            const float other = strip[i + shift * LANES];
            strip[i] = (other > strip[i]) == greatest ? other : strip[i];
        }
    }
}

/* Filters along the first axis of `length` x `lines` values, and transposes them, so that a second
 * call does the other axis and restores the order. */
static int filter_axis(const kernel *self, const float *values, int length, long long lines,
                       const mn_task *task, float *out, mn_error *error) {
    const int side = 2 * self->reach + 1;
    MN_SCOPED float *strip = NULL;
    MN_TRY(MN_NEW_ZEROED(strip, (length + side) * LANES, error));
    for (long long first = 0; first < lines; first += LANES) {
        MN_TRY(mn_task_report(task, first, lines, error));
        const int lanes = (int)mn_least(lines - first, LANES);
        for (int i = 0; i < length + side - 1; i++) {
            const float *source = values + mn_clamp_index(i - self->reach, length) * lines + first;
            memcpy(strip + i * LANES, source, lanes * sizeof *strip);
        }
        if (self->filter == MN_FILTER_GAUSSIAN) {
            slide_weights(self, strip, length);
        } else if (self->filter == MN_FILTER_BOX) {
            slide_mean(side, strip, length);
        } else {
            slide_extreme(side, self->filter == MN_FILTER_MAXIMUM, strip, length);
        }
        for (int lane = 0; lane < lanes; lane++) {
            for (int i = 0; i < length; i++) {
                out[(first + lane) * length + i] = strip[i * LANES + lane];
            }
        }
    }
    return MN_OK;
}

/* Hoare's selection. */
static float middle_of(float *values, int count) {
    const int middle = count / 2;
    for (int low = 0, high = count - 1; low < high;) {
        const float pivot = values[middle];
        int i = low;
        int j = high;
        while (i <= j) {
            while (values[i] < pivot) {
                i++;
            }
            while (values[j] > pivot) {
                j--;
            }
            if (i <= j) {
                const float held = values[i];
                values[i++] = values[j];
                values[j--] = held;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return values[middle];
}

/* `values` are the samples that `image` is to be filtered from. */
static int take_medians(const float *values, int reach, const mn_task *task, mn_image *image,
                        mn_error *error) {
    float window[(2 * MN_MEDIAN_MOST_RADIUS + 1) * (2 * MN_MEDIAN_MOST_RADIUS + 1)] = {0};
    const int channels = image->channels;
    const long long length = (long long)image->width * channels;
    for (int y = 0; y < image->height; y++) {
        MN_TRY(mn_task_report(task, y, image->height, error));
        for (int i = 0; i < length; i++) {
            int count = 0;
            for (int v = y - reach; v <= y + reach; v++) {
                const float *row = values + mn_clamp_index(v, image->height) * length;
                for (int u = i / channels - reach; u <= i / channels + reach; u++) {
                    window[count++] =
                        row[mn_clamp_index(u, image->width) * channels + i % channels];
                }
            }
            mn_image_put(image, y * length + i, middle_of(window, count));
        }
    }
    return MN_OK;
}

/* The same for the separable filters, which use `values` up. */
static int filter_both_axes(const kernel *self, float *values, const mn_task *task, mn_image *image,
                            mn_error *error) {
    const long long area = mn_image_area(image);
    const int channels = image->channels;
    MN_SCOPED float *turned = NULL;
    MN_TRY(MN_NEW(turned, area * channels, error));
    MN_TRY(filter_axis(self, values, image->height, image->width * channels, task, turned, error));
    MN_TRY(filter_axis(self, turned, image->width, image->height * channels, task, values, error));
    for (int c = 0; c < channels; c++) { /* two transpositions have left them as planes */
        for (long long i = 0; i < area; i++) {
            mn_image_put(image, i * channels + c, values[c * area + i]);
        }
    }
    return MN_OK;
}

static int weigh_gaussian(kernel *self, float deviation, mn_error *error) {
    self->reach = (int)(4 * deviation + 0.5F);
    MN_TRY(MN_NEW(self->weights, 2 * self->reach + 1, error));
    double total = 0;
    for (int k = -self->reach; k <= self->reach; k++) {
        self->weights[k + self->reach] = k ? expf(-0.5F * k * k / (deviation * deviation)) : 1;
        total += self->weights[k + self->reach];
    }
    for (int k = 0; k <= 2 * self->reach; k++) {
        self->weights[k] /= (float)total;
    }
    return MN_OK;
}

static void free_kernel(kernel *self) {
    free(self->weights);
}

int mn_image_filter(const mn_image *image, int filter, float radius, const mn_task *task,
                    mn_image **out, mn_error *error) {
    const int most = filter == MN_FILTER_MEDIAN ? MN_MEDIAN_MOST_RADIUS : MN_FILTER_MOST_RADIUS;
    if (filter < MN_FILTER_BOX || filter > MN_FILTER_CLOSING) {
        return MN_FAIL(error, MN_INVALID, "there is no filter %d", filter);
    }
    const bool whole = filter != MN_FILTER_GAUSSIAN;
    if (!(radius >= 0 && radius <= (float)most) || (whole && radius != floorf(radius))) {
        return MN_FAIL(error, MN_INVALID, "this filter's radius is a %snumber from 0 to %d, not %g",
                       whole ? "whole " : "", most, radius);
    }
    MN_OWNED(mn_image) result = NULL;
    if (filter >= MN_FILTER_OPENING) {
        const int order[] = {MN_FILTER_MINIMUM, MN_FILTER_MAXIMUM, MN_FILTER_MINIMUM};
        const int *steps = order + (filter == MN_FILTER_CLOSING);
        MN_TRY(mn_image_filter(image, steps[0], radius, task, &result, error));
        return mn_image_filter(result, steps[1], radius, task, out, error);
    }
    __attribute__((cleanup(free_kernel))) kernel self = {.filter = filter, .reach = (int)radius};
    MN_TRY(whole ? MN_OK : weigh_gaussian(&self, radius, error));
    MN_SCOPED float *values = NULL;
    MN_TRY(MN_NEW(values, mn_image_area(image) * image->channels, error));
    mn_image_load(image, 0, mn_image_area(image) * image->channels, values);
    MN_TRY(mn_image_new_like(image, image->width, image->height, &result, error));
    MN_TRY(filter == MN_FILTER_MEDIAN ? take_medians(values, self.reach, task, result, error)
                                      : filter_both_axes(&self, values, task, result, error));
    *out = MN_TAKE(result);
    return MN_OK;
}
