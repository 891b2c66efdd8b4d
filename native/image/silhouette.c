#include "image/silhouette.h"

#include <lapacke.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { TERMS = 6, GRID = 48, REWEIGHTINGS = 5, LEVELS = 256 };

/* Differences below about one grey level in 255 are taken for none. */
static const double FAINTEST = 0.004;

/* Light is a quadratic surface: a slope and a vignette, too stiff to follow an object. */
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
            const double value = ((const float *)grey->samples)[y * grey->width + x];
            const double weight =
                weighted ? 1 / fmax(fabs(value - light_at(surface, terms)), FAINTEST) : 1;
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

int mn_fit_light(const mn_image *grey, const mn_image *ignored, mn_image **out, mn_error *error) {
    double surface[TERMS] = {0};
    for (int round = 0; round <= REWEIGHTINGS; round++) {
        refit(grey, ignored->samples, round > 0, surface);
    }
    MN_TRY(mn_image_new(grey->width, grey->height, 1, MN_SAMPLES_FLOAT, out, error));
    float *light = (*out)->samples;
    for (int y = 0; y < grey->height; y++) {
        for (int x = 0; x < grey->width; x++) {
            double terms[TERMS];
            terms_at(grey, x, y, terms);
            *light++ = mn_clamp_unit((float)light_at(surface, terms));
        }
    }
    return MN_OK;
}

float mn_otsu_level(const float *values, long long count) {
    long long counts[LEVELS] = {0};
    double total = 0;
    for (long long i = 0; i < count; i++) {
        const int level = (int)(mn_clamp_unit(values[i]) * (LEVELS - 1) + 0.5F);
        counts[level]++;
        total += level;
    }
    double below = 0;
    double sum_below = 0;
    double best = 0;
    double best_level = LEVELS - 1;
    for (int level = 0; level < LEVELS; level++) {
        below += (double)counts[level];
        sum_below += (double)counts[level] * level;
        const double above = (double)count - below;
        if (below > 0 && above > 0) {
            const double low = sum_below / below;
            const double high = (total - sum_below) / above;
            const double parting = below * above * (high - low) * (high - low);
            best_level = parting > best ? (low + high) / 2 : best_level;
            best = fmax(best, parting);
        }
    }
    return (float)(best_level / (LEVELS - 1));
}

/* The mask of everything but the outermost pixels. */
static int new_interior(const mn_image *image, mn_image **out, mn_error *error) {
    MN_TRY(mn_image_new(image->width, image->height, 1, MN_SAMPLES_U8, out, error));
    uint8_t *inside = (*out)->samples;
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            *inside++ = x > 0 && y > 0 && x < image->width - 1 && y < image->height - 1 ? 255 : 0;
        }
    }
    return MN_OK;
}

/* Objects are on the side of the light where the large differences are. */
static bool objects_are_dark(const float *values, const float *light, long long count) {
    double skew = 0;
    for (long long i = 0; i < count; i++) {
        const double difference = values[i] - light[i];
        skew += difference * difference * difference;
    }
    return skew <= 0;
}

/* Marks what differs from the light by more than both Otsu's level and the noise. `light` is
 * replaced by that contrast: the share that a shadow takes away, or what a bright object adds. */
static void mark_objects(const float *values, float *light, long long count, bool dark,
                         uint8_t *mask) {
    double noise = 0; /* measured on the side where there are no objects */
    long long quiet = 0;
    for (long long i = 0; i < count; i++) {
        const float added = values[i] - light[i];
        light[i] = dark ? -added / (light[i] + (float)FAINTEST) : added;
        if (light[i] <= 0) {
            noise += mn_clamp_unit(-light[i]);
            quiet++;
        }
    }
    const double least = fmax(4 * noise / fmax((double)quiet, 1), 2 * FAINTEST);
    const float level = (float)fmax(mn_otsu_level(light, count), fmin(least, 0.5));
    for (long long i = 0; i < count; i++) {
        mask[i] = light[i] > level ? 255 : 0;
    }
}

/* The light is first fitted to the picture's edge, and then to all that is not an object. */
int mn_silhouette_of_photograph(const mn_image *grey, mn_image **out, mn_error *error) {
    const long long count = (long long)grey->width * grey->height;
    MN_OWNED(mn_image) mask = NULL;
    MN_TRY(new_interior(grey, &mask, error));
    for (int round = 0; round < 2; round++) {
        MN_OWNED(mn_image) light = NULL;
        MN_TRY(mn_fit_light(grey, mask, &light, error));
        const bool dark = objects_are_dark(grey->samples, light->samples, count);
        mark_objects(grey->samples, light->samples, count, dark, mask->samples);
    }
    *out = MN_TAKE(mask);
    return MN_OK;
}

/* The background is the tone that holds most of the edge. That fails for a tight crop of a few
 * pixels, whose object fills the edge too; there, a bright centre means a bright object. */
int mn_silhouette_of_two_tones(const mn_image *grey, float level, mn_image **out, mn_error *error) {
    enum { TINY_SIDE = 24 };
    MN_TRY(new_interior(grey, out, error));
    uint8_t *mask = (*out)->samples;
    const float *values = grey->samples;
    const long long count = (long long)grey->width * grey->height;
    long long bright_lead = 0;
    for (long long i = 0; i < count; i++) {
        bright_lead += mask[i] ? 0 : values[i] > level ? 1 : -1;
    }
    const bool tiny = grey->width < TINY_SIDE || grey->height < TINY_SIDE;
    const bool bright_centre = values[grey->height / 2 * grey->width + grey->width / 2] > level;
    const bool dark = bright_lead > 0 && !(tiny && bright_centre);
    for (long long i = 0; i < count; i++) {
        mask[i] = (values[i] > level) != dark ? 255 : 0;
    }
    return MN_OK;
}
