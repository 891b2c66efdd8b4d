#include "image/silhouette.h"

#include <math.h>

#include "base/vectorise.h"
#include "image/light.h"
#include "image/regions.h"
#include "image/resize.h"
#include "image/rig.h"

enum { SPECK = 5 };

/* An object must reach this many standard deviations of the noise, and unless told otherwise, this
 * share of the strongest contrast in the picture, and this much in any case. Dust and stains do
 * not. */
static const float CLEAR_OF_NOISE = 6, SHARE_OF_PEAK = 0.18F, LEAST = 0.06F;

MN_VECTORISED static void compare_with_light(float *restrict values, const float *light,
                                             long long count, bool dark, float dimmest) {
    for (long long i = 0; i < count; i++) {
        values[i] = mn_contrast(dark ? values[i] : 1 - values[i], light[i], dimmest);
    }
}

/* Dividing by very little light would turn noise into objects. */
static int take_contrast(mn_image *grey, const mn_lighting *lighting, mn_error *error) {
    MN_OWNED(mn_image) light = NULL;
    MN_TRY(mn_resize_grey(lighting->light, 0, 1, grey->width, grey->height, &light, error));
    compare_with_light(grey->samples, light->samples, mn_image_area(grey), lighting->dark,
                       lighting->usual / 3 + MN_FAINTEST);
    return MN_OK;
}

static int erase(mn_image *contrast, const mn_image *zones, const mn_image *ignored,
                 mn_error *error) {
    MN_SCOPED int *columns = NULL;
    MN_TRY(MN_NEW(columns, contrast->width, error));
    for (int x = 0; x < contrast->width; x++) {
        columns[x] = (int)(mn_index_in(zones, contrast, x, 0) % zones->width);
    }
    for (int y = 0, i = 0; y < contrast->height; y++) {
        const uint8_t *row = mn_bytes(zones) + mn_index_in(zones, contrast, 0, y) - columns[0];
        for (int x = 0; x < contrast->width; x++, i++) {
            if (row[columns[x]] == MN_ON_RIG || (ignored && mn_bytes(ignored)[i])) {
                mn_floats(contrast)[i] = 0;
            }
        }
    }
    return MN_OK;
}

/* From a sample of the pixels that are brighter than the light, where there are no objects. */
static float noise_of(const mn_image *contrast) {
    const long long count = mn_image_area(contrast);
    double sum = 0;
    double quiet = 0;
    for (long long i = 0; i < count; i += (count >> 16) | 1) {
        sum += mn_clamp_unit(-mn_floats(contrast)[i]);
        quiet += mn_floats(contrast)[i] < 0;
    }
    return (float)(sqrt(M_PI / 2) * sum / (quiet + 1));
}

MN_VECTORISED static void mark_above(const float *values, long long count, float level,
                                     uint8_t *restrict mask) {
    for (long long i = 0; i < count; i++) {
        mask[i] = values[i] > level ? 255 : 0;
    }
}

static float value_at(const mn_image *grey, mn_pixel at) {
    return mn_floats(grey)[at.y * grey->width + at.x];
}

static float peak_of(mn_region piece, const mn_image *contrast) {
    float peak = 0;
    for (int i = 0; i < piece.area; i++) {
        peak = fmaxf(peak, value_at(contrast, piece.pixels[i]));
    }
    return peak;
}

/* An object's outline lies at half of its own contrast, so that a faint satellite and a black drop
 * both get their true size. That contrast is the mean of its stronger half. */
static void trim(mn_region piece, const mn_image *contrast, mn_image *mask) {
    const float peak = peak_of(piece, contrast);
    double sum = 0;
    double core = 0;
    for (int i = 0; i < piece.area; i++) {
        const float value = value_at(contrast, piece.pixels[i]);
        sum += value >= peak / 2 ? value : 0;
        core += value >= peak / 2;
    }
    for (int i = 0; i < piece.area; i++) {
        const mn_pixel at = piece.pixels[i];
        mn_bytes(mask)[at.y * mask->width + at.x] =
            value_at(contrast, at) > sum / core / 2 ? 255 : 0;
    }
}

/* The rig's corners and wetted face cling to it, and its blurred rim lies faint beside it. A jet
 * reaches away, and a satellite near the nozzle is free and strong. */
static bool is_of_rig(mn_region piece, const mn_image *contrast, const mn_image *zones,
                      bool strong) {
    bool touches = false;
    for (int i = 0; i < piece.area; i++) {
        const mn_pixel at = piece.pixels[i];
        const int zone = mn_bytes(zones)[mn_index_in(zones, contrast, at.x, at.y)];
        if (zone == MN_FAR_FROM_RIG) {
            return false;
        }
        touches |= zone >= MN_BESIDE_RIG;
    }
    return touches || !strong;
}

/* Noise counts for more in a shadow, and for less the more pixels agree. A faint piece must be
 * large, or the rim of a blurred drop would crumble into many. */
static bool is_of_noise(mn_region piece, const mn_image *contrast, const mn_lighting *lighting,
                        float clear, float asked) {
    double sum = 0;
    for (int i = 0; i < piece.area; i++) {
        sum += value_at(contrast, piece.pixels[i]);
    }
    const mn_pixel at = piece.pixels[0];
    const float light =
        mn_floats(lighting->light)[mn_index_in(lighting->light, contrast, at.x, at.y)];
    const double weight = sum / sqrt(piece.area);
    return piece.area < SPECK || weight * light < 1.5 * clear * lighting->usual ||
           weight < fminf(lighting->peak, SPECK * asked);
}

static int mark_objects(const mn_image *contrast, const mn_lighting *lighting,
                        const mn_image *zones, float wanted, mn_image *mask, mn_view_facts *facts,
                        mn_error *error) {
    /* In a texture nothing is clear of the noise, and the stronger half is the best answer. */
    const float clear = fminf(CLEAR_OF_NOISE * facts->noise, fmaxf(0.75F * lighting->peak, 0.5F));
    const float asked = wanted > 0 ? wanted : fmaxf(SHARE_OF_PEAK * lighting->peak, LEAST);
    const float threshold = fmaxf(fmaxf(asked, clear), 6 * MN_FAINTEST);
    mark_above(contrast->samples, mn_image_area(mask), threshold / 2, mask->samples);
    MN_OWNED(mn_regions) pieces = NULL;
    MN_TRY(mn_regions_find(mask, true, 1, &pieces, error));
    for (int i = 0; i < pieces->count; i++) {
        trim(pieces->each[i], contrast, mask);
    }
    mn_regions_free(MN_TAKE(pieces));
    MN_TRY(mn_regions_find(mask, true, 1, &pieces, error));
    for (int i = 0; i < pieces->count; i++) {
        const mn_region piece = pieces->each[i];
        const float own = peak_of(piece, contrast);
        if (own < threshold || is_of_noise(piece, contrast, lighting, clear, asked) ||
            is_of_rig(piece, contrast, zones, own > lighting->peak / 2)) {
            mn_region_paint(piece, 0, mask);
        } else {
            facts->contrast = fmaxf(facts->contrast, own);
        }
    }
    return MN_OK;
}

int mn_silhouette_of_photograph(mn_image *grey, mn_search search, mn_image **out,
                                mn_view_facts *facts, mn_error *error) {
    __attribute__((cleanup(mn_lighting_clear))) mn_lighting lighting = {0};
    MN_OWNED(mn_image) zones = NULL;
    MN_OWNED(mn_image) mask = NULL;
    MN_TRY(mn_lighting_find(grey, search.ignored, search.polarity, &lighting, error));
    const double rig = search.rig * lighting.strong->width / grey->width;
    MN_TRY(rig > 0 ? mn_rig_find(lighting.strong, rig, &zones, &facts->rig, error)
                   : mn_mask_new(lighting.strong, &zones, error));
    MN_TRY(take_contrast(grey, &lighting, error));
    MN_TRY(erase(grey, zones, search.ignored, error));
    facts->dark = lighting.dark;
    facts->noise = noise_of(grey);
    MN_TRY(mn_mask_new(grey, &mask, error));
    MN_TRY(mark_objects(grey, &lighting, zones, search.threshold, mask, facts, error));
    *out = MN_TAKE(mask);
    return MN_OK;
}

/* The background is the tone that holds most of the edge. That fails for a tight crop of a few
 * pixels, whose object fills the edge too; there, a bright centre means a bright object. */
static bool dark_on_bright(const mn_image *grey, float level) {
    enum { TINY_SIDE = 24 };
    const float *values = grey->samples;
    long long bright_lead = 0;
    for (int y = 0; y < grey->height; y++) {
        const bool inner = y > 0 && y < grey->height - 1 && grey->width > 1;
        for (int x = 0; x < grey->width; x += inner ? grey->width - 1 : 1) {
            bright_lead += values[y * grey->width + x] > level ? 1 : -1;
        }
    }
    const bool tiny = grey->width < TINY_SIDE || grey->height < TINY_SIDE;
    const bool bright_centre = values[grey->height / 2 * grey->width + grey->width / 2] > level;
    return bright_lead > 0 && !(tiny && bright_centre);
}

int mn_silhouette_of_two_tones(const mn_image *grey, mn_search search, mn_image **out,
                               mn_view_facts *facts, mn_error *error) {
    float low = 0;
    float high = 0;
    mn_image_range(grey, &low, &high);
    /* One tone may be a crop that its object fills, and resizing may have left rounding errors. */
    const float level = high - low < 1e-3F ? 0.5F : (low + high) / 2;
    facts->dark =
        search.polarity ? search.polarity == MN_POLARITY_DARK : dark_on_bright(grey, level);
    facts->contrast = high - low;
    MN_TRY(mn_mask_new(grey, out, error));
    for (long long i = 0; i < mn_image_area(grey); i++) {
        const bool hidden = search.ignored && mn_bytes(search.ignored)[i];
        mn_bytes(*out)[i] = !hidden && (mn_floats(grey)[i] > level) != facts->dark ? 255 : 0;
    }
    return MN_OK;
}
