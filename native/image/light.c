#include "image/light.h"

#include <lapacke.h>
#include <limits.h>
#include <math.h>
#include <meniscus/filters.h>
#include <meniscus/view.h>
#include <string.h>

#include "image/regions.h"
#include "image/resize.h"

enum { COARSE_PIXELS = 1 << 16, TERMS = 6, GRID = 32, REWEIGHTINGS = 5, MOST_REFINEMENTS = 10 };

/* The radius over which light is taken to be even, as a share of the picture's size. */
static const double EVEN_WITHIN = 0.025;

/* What takes away this share of the peak contrast, and of the light, is not lighting. */
static const float STRONG = 0.4F, LEAST_STRONG = 0.08F;

/* Nor is what lies within this share of the way from the darkest place to the usual light. */
static const float UNLIT = 0.22F;

/* The light has settled once a refinement leaves this share of the strong contrast. */
static const double SETTLED = 0.98;

/* The first guess is a quadratic surface: a slope and a vignette, too stiff to follow an object. */
static void terms_at(const mn_image *image, int x, int y, double *terms) {
    const double u = (x + 0.5) / image->width - 0.5;
    const double v = (y + 0.5) / image->height - 0.5;
    memcpy(terms, (double[TERMS]){1, u, v, u * u, u * v, v * v}, TERMS * sizeof *terms);
}

static double light_at(const double *surface, const double *terms) {
    double light = 0;
    for (int i = 0; i < TERMS; i++) {
        light += surface[i] * terms[i];
    }
    return light;
}

/* One round of least squares on a grid, weighted so that repeated rounds minimise absolute errors
 * and pay little heed to a nozzle or a shadow. */
static void refit(const mn_image *grey, const uint8_t *ignored, bool weighted, double *surface) {
    double normal[TERMS][TERMS] = {{0}};
    double right[TERMS] = {0};
    for (int row = 0; row < GRID; row++) {
        for (int column = 0; column < GRID; column++) {
            const int x = column * (grey->width - 1) / (GRID - 1);
            const int y = row * (grey->height - 1) / (GRID - 1);
            if (ignored[y * grey->width + x]) {
                continue;
            }
            double terms[TERMS];
            terms_at(grey, x, y, terms);
            const double value = mn_floats(grey)[y * grey->width + x];
            const double weight =
                weighted ? 1 / fmax(fabs(value - light_at(surface, terms)), MN_FAINTEST) : 1;
            for (int i = 0; i < TERMS; i++) {
                right[i] += weight * terms[i] * value;
                for (int j = 0; j < TERMS; j++) {
                    normal[i][j] += weight * terms[i] * terms[j];
                }
            }
        }
    }
    for (int i = 1; i < TERMS; i++) {
        normal[i][i] += 1e-6 * normal[0][0]; /* a picture one pixel wide fixes only some terms */
    }
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', TERMS, 1, *normal, TERMS, right, TERMS) == 0) {
        memcpy(surface, right, sizeof right);
    }
}

static void fit_surface(const mn_image *grey, const mn_image *ignored, float *light) {
    double surface[TERMS] = {0};
    for (int round = 0; round <= REWEIGHTINGS; round++) {
        refit(grey, ignored->samples, round > 0, surface);
    }
    for (int y = 0; y < grey->height; y++) {
        for (int x = 0; x < grey->width; x++) {
            double terms[TERMS];
            terms_at(grey, x, y, terms);
            *light++ = mn_clamp_unit((float)light_at(surface, terms));
        }
    }
}

/* Objects are on the side of the light where the large differences are. */
static bool objects_are_dark(const mn_image *grey, const uint8_t *hidden, const float *light) {
    double skew = 0;
    for (long long i = 0; i < mn_image_area(grey); i++) {
        const double difference = hidden[i] ? 0 : mn_floats(grey)[i] - light[i];
        skew += difference * difference * difference;
    }
    return skew <= 0;
}

static void negate(mn_image *grey) {
    for (long long i = 0; i < mn_image_area(grey); i++) {
        mn_floats(grey)[i] = 1 - mn_floats(grey)[i];
    }
}

/* The noise is measured on the side of the light where there are no objects. With
 * `either`, things of the other polarity are marked too. Returns the area marked. */
static long long mark_strong(const mn_image *grey, const uint8_t *hidden, bool either,
                             mn_lighting *self) {
    const long long count = mn_image_area(grey);
    const float *values = grey->samples;
    const float *light = self->light->samples;
    float peak = 0;
    for (long long i = 0; i < count; i++) {
        const float contrast = hidden[i] ? 0 : mn_contrast(values[i], light[i], MN_FAINTEST);
        peak = contrast > peak ? contrast : peak;
    }
    double excess = 0;
    double quiet = 0;
    double lit = 0;
    for (long long i = 0; i < count; i += (count >> 12) | 1) {
        if (!hidden[i] && values[i] >= light[i]) {
            excess += mn_clamp_unit(-mn_contrast(values[i], light[i], MN_FAINTEST));
            lit += light[i];
            quiet++;
        }
    }
    self->usual = quiet > 0 ? (float)(lit / quiet) : light[0];
    const float level =
        fmax(fmaxf(STRONG * peak, LEAST_STRONG), fmin(4 * excess / (quiet + 1), peak / 2));
    const float glare = either ? level * self->usual + MN_FAINTEST : INFINITY;
    uint8_t *restrict marks = self->strong->samples;
    long long area = 0;
    for (long long i = 0; i < count; i++) {
        const bool strong = (mn_contrast(values[i], light[i], MN_FAINTEST) > level) |
                            (values[i] - light[i] > glare);
        marks[i] = strong | hidden[i] ? 255 : 0;
        area += strong;
    }
    self->peak = peak;
    return area;
}

/* Two passes of a box are smooth enough, and cost the same at any radius. */
static int smooth(mn_image **plane, mn_error *error) {
    const float radius = ceilf(EVEN_WITHIN * sqrt((double)mn_image_area(*plane)));
    MN_OWNED(mn_image) once = NULL;
    MN_TRY(mn_image_filter(*plane, MN_FILTER_BOX, radius, NULL, &once, error));
    mn_image_free(MN_TAKE(*plane));
    return mn_image_filter(once, MN_FILTER_BOX, radius, NULL, plane, error);
}

/* Makes the light `base` plus the local mean of its error on the background. Each call follows a
 * soft shadow further in, and none gets past a sharp edge. A margin keeps blurred rims out of the
 * mean. */
static int refine(const mn_image *grey, const float *base, mn_lighting *self, mn_error *error) {
    MN_OWNED(mn_image) covered = NULL;
    MN_OWNED(mn_image) errors = NULL;
    MN_OWNED(mn_image) weights = NULL;
    MN_TRY(mn_image_filter(self->strong, MN_FILTER_MAXIMUM, 2, NULL, &covered, error));
    MN_TRY(mn_fill_holes(covered, mn_image_area(grey) / MN_FIELD_OF_VIEW, NULL, error));
    MN_TRY(mn_image_new_like(grey, grey->width, grey->height, &errors, error));
    MN_TRY(mn_image_new_like(grey, grey->width, grey->height, &weights, error));
    float *light = self->light->samples;
    for (long long i = 0; i < mn_image_area(grey); i++) {
        mn_floats(weights)[i] = mn_bytes(covered)[i] ? 0 : 1;
        mn_floats(errors)[i] = mn_bytes(covered)[i] ? 0 : mn_floats(grey)[i] - base[i];
    }
    MN_TRY(smooth(&errors, error));
    MN_TRY(smooth(&weights, error));
    for (long long i = 0; i < mn_image_area(grey); i++) {
        light[i] = mn_clamp_unit(base[i] + mn_floats(errors)[i] / (mn_floats(weights)[i] + 0.02F));
    }
    return MN_OK;
}

/* Where the light fades into a dark rig, the fit follows it down and finds little contrast. */
static void mark_unlit(const mn_image *grey, mn_lighting *self) {
    float darkest = 0;
    float brightest = 0;
    mn_image_range(grey, &darkest, &brightest);
    const float level = darkest + UNLIT * (self->usual - darkest);
    for (long long i = 0; darkest < self->usual / 2 && i < mn_image_area(grey); i++) {
        mn_bytes(self->strong)[i] |= mn_floats(grey)[i] < level ? 255 : 0;
    }
}

/* The surface is first fitted to the picture's edge, in case an object fills most of the rest. */
int mn_lighting_find(const mn_image *grey, const mn_image *ignored, int polarity, mn_lighting *self,
                     mn_error *error) {
    MN_OWNED(mn_image) coarse = NULL;
    MN_OWNED(mn_image) hidden = NULL;
    MN_TRY(mn_shrink_grey(grey, 0, 1, COARSE_PIXELS, &coarse, error));
    MN_TRY(mn_mask_new(coarse, &hidden, error));
    MN_TRY(mn_mask_new(coarse, &self->strong, error));
    MN_TRY(mn_image_copy(coarse, &self->light, error));
    for (int y = 0, i = 0; y < coarse->height; y++) {
        for (int x = 0; x < coarse->width; x++, i++) {
            const bool inner = x > 0 && y > 0 && x < coarse->width - 1 && y < coarse->height - 1;
            mn_bytes(hidden)[i] = ignored && mn_bytes(ignored)[mn_index_in(ignored, coarse, x, y)];
            mn_bytes(self->strong)[i] = ignored ? mn_bytes(hidden)[i] : inner;
        }
    }
    self->dark = true;
    for (int round = 0; round < 2; round++) {
        fit_surface(coarse, self->strong, self->light->samples);
        if (polarity == MN_POLARITY_AUTO
                ? !objects_are_dark(coarse, hidden->samples, self->light->samples)
                : self->dark != (polarity == MN_POLARITY_DARK)) {
            self->dark = !self->dark;
            negate(coarse);
            negate(self->light);
        }
        mark_strong(coarse, hidden->samples, round > 0, self);
    }
    MN_OWNED(mn_image) surface = NULL;
    MN_TRY(mn_image_copy(self->light, &surface, error));
    long long area = LLONG_MAX;
    for (int round = 0; round < MOST_REFINEMENTS; round++) {
        const double before = (double)area;
        MN_TRY(refine(coarse, surface->samples, self, error));
        area = mark_strong(coarse, hidden->samples, true, self);
        if ((double)area >= SETTLED * before) {
            break;
        }
    }
    MN_TRY(refine(coarse, self->light->samples, self, error));
    mark_unlit(coarse, self);
    return MN_OK;
}

void mn_lighting_clear(mn_lighting *self) {
    mn_image_free(self->light);
    mn_image_free(self->strong);
}
