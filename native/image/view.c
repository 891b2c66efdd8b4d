#include "image/view.h"

#include <float.h>
#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "image/regions.h"
#include "image/resize.h"
#include "image/silhouette.h"

enum { WORKING_PIXELS = 1 << 19, SPECK = 5 };

typedef struct {
    float black, white; /* equal until the scale is fixed */
} scale;

struct mn_view {
    scale scales[MN_SAMPLE_FORMATS];
};

static const char *const FORMAT_KEYS[] = {"u8", "u16", "float"};
static const char *const FORMAT_NAMES[] = {"8-bit", "16-bit", "floating-point"};

/* Filtering leaves floats a little beyond their nominal range: up to this share of it. */
static const float OVERSHOOT = 0.05F;

int mn_view_new(mn_view **out, mn_error *error) {
    const mn_view blank = {.scales[MN_SAMPLES_U8] = {0, UINT8_MAX}};
    return mn_view_copy(&blank, out, error);
}

int mn_view_copy(const mn_view *view, mn_view **out, mn_error *error) {
    mn_view *copy = NULL;
    MN_TRY(MN_NEW(copy, 1, error));
    *copy = *view;
    *out = copy;
    return MN_OK;
}

void mn_view_free(mn_view *view) {
    free(view);
}

static bool is_format(int format) {
    return format >= 0 && format < MN_SAMPLE_FORMATS;
}

static bool is_fixed(scale self) {
    return self.black < self.white;
}

static bool holds(scale self, int format, float low, float high) {
    const double slack =
        format == MN_SAMPLES_FLOAT ? OVERSHOOT * ((double)self.white - self.black) : 0;
    return low >= self.black - slack && high <= self.white + slack;
}

/* The least bit depth that holds a sample, or else 16 bits. */
static scale bit_depth(int format, float sample) {
    scale depth = {0, UINT8_MAX};
    while (depth.white < UINT16_MAX && !holds(depth, format, 0, sample)) {
        depth.white = 4 * depth.white + 3;
    }
    return depth;
}

static scale snap(int format, float low, float high) {
    if (format != MN_SAMPLES_FLOAT) {
        return bit_depth(format, high);
    }
    const float size = fmaxf(high, -low);
    const scale usual = size > 16 ? bit_depth(format, size) : (scale){0, 1};
    /* Floats far below 1 are in units of their own, and would look black. */
    if ((size == 0 || size >= 1.0F / 256) && holds(usual, format, low, high)) {
        return usual;
    }
    const float power = fminf(exp2f(ceilf(log2f(fmaxf(size, FLT_MIN)))), FLT_MAX);
    return (scale){holds((scale){0, power}, format, low, high) ? 0 : -power, power};
}

void mn_view_cover(mn_view *view, int format, float low, float high) {
    if (is_format(format) && !is_fixed(view->scales[format]) && low <= high) {
        view->scales[format] = snap(format, low, high);
    }
}

int mn_view_set_scale(mn_view *view, int format, float black, float white, mn_error *error) {
    if (format != MN_SAMPLES_U16 && format != MN_SAMPLES_FLOAT) {
        return MN_FAIL(error, MN_INVALID, "only 16-bit and floating-point images take a scale");
    }
    if (!isfinite(black) || !isfinite(white) || white - black < FLT_MIN) {
        return MN_FAIL(error, MN_INVALID, "white (%g) must be above black (%g), and both finite",
                       white, black);
    }
    view->scales[format] = (scale){black + 0.0F, white + 0.0F}; /* -0 would change the text */
    return MN_OK;
}

bool mn_view_scale(const mn_view *view, int format, float *black, float *white) {
    if (!is_format(format) || !is_fixed(view->scales[format])) {
        return false;
    }
    *black = view->scales[format].black;
    *white = view->scales[format].white;
    return true;
}

/* Only what differs from a new view is written, so that adding a step to views changes no text. */
int mn_view_to_text(const mn_view *view, char **text, mn_error *error) {
    json_auto_t *root = json_object();
    bool whole = root;
    for (int format = MN_SAMPLES_U16; format < MN_SAMPLE_FORMATS; format++) {
        const scale fixed = view->scales[format];
        if (whole && is_fixed(fixed)) {
            json_t *ends = json_pack("{sfsf}", "black", fixed.black, "white", fixed.white);
            whole = json_object_set_new(root, FORMAT_KEYS[format], ends) == 0;
        }
    }
    const size_t style = JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(FLT_DECIMAL_DIG);
    const size_t size = whole ? json_dumpb(root, NULL, 0, style) : 0;
    MN_SCOPED char *written = NULL;
    MN_TRY(MN_NEW_ZEROED(written, size + 1, error));
    if (size == 0 || json_dumpb(root, written, size, style) != size) {
        return MN_FAIL(error, MN_NO_MEMORY, "not enough memory to describe a view");
    }
    *text = MN_TAKE(written);
    return MN_OK;
}

int mn_view_from_text(const char *text, mn_view **out, mn_error *error) {
    json_error_t problem;
    json_auto_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    json_t *scales[MN_SAMPLE_FORMATS] = {0};
    if (!root || json_unpack_ex(root, &problem, JSON_STRICT, "{s?os?o}",
                                FORMAT_KEYS[MN_SAMPLES_U16], &scales[MN_SAMPLES_U16],
                                FORMAT_KEYS[MN_SAMPLES_FLOAT], &scales[MN_SAMPLES_FLOAT]) != 0) {
        return MN_FAIL(error, MN_INVALID, "this is not a view: %s", problem.text);
    }
    MN_OWNED(mn_view) view = NULL;
    MN_TRY(mn_view_new(&view, error));
    for (int format = 0; format < MN_SAMPLE_FORMATS; format++) {
        double black = 0;
        double white = 0;
        if (!scales[format]) {
            continue;
        }
        if (json_unpack_ex(scales[format], &problem, JSON_STRICT, "{sFsF}", "black", &black,
                           "white", &white) != 0) {
            return MN_FAIL(error, MN_INVALID, "this is not a view: %s", problem.text);
        }
        MN_TRY(mn_view_set_scale(view, format, (float)black, (float)white, error));
    }
    *out = MN_TAKE(view);
    return MN_OK;
}

/* Fills a plane for each of the image's own channels. */
static int see(const mn_view *view, const mn_image *image, int width, int height, float *planes,
               mn_error *error) {
    scale chosen = view->scales[image->format];
    if (image->format != MN_SAMPLES_U8) {
        float low = 0;
        float high = 0;
        mn_image_range(image, &low, &high);
        if (!is_fixed(chosen)) {
            chosen = snap(image->format, low, high);
        } else if (!holds(chosen, image->format, low, high)) {
            return MN_FAIL(error, MN_OFF_SCALE,
                           "its samples run from %g to %g, beyond the scale of %g to %g that is "
                           "fixed for %s images; set a wider one with --white",
                           low, high, chosen.black, chosen.white, FORMAT_NAMES[image->format]);
        }
    }
    return mn_resize(image, chosen.black, chosen.white, width, height, planes, error);
}

int mn_view_apply(const mn_view *view, const mn_image *image, int width, int height, float *planes,
                  mn_error *error) {
    MN_TRY(mn_image_check_size(width, height, error));
    MN_TRY(see(view, image, width, height, planes, error));
    const size_t area = (size_t)width * height;
    for (int c = image->channels; c < 3; c++) {
        memcpy(planes + c * area, planes, area * sizeof *planes);
    }
    return MN_OK;
}

int mn_view_render(const mn_view *view, const mn_image *image, int width, int height,
                   mn_image **out, mn_error *error) {
    const int channels = image->channels;
    MN_OWNED(mn_image) shown = NULL;
    MN_TRY(mn_image_new(width, height, channels, MN_SAMPLES_U8, &shown, error));
    const long long area = (long long)width * height;
    MN_SCOPED float *planes = NULL;
    MN_TRY(MN_NEW(planes, channels * area, error));
    MN_TRY(see(view, image, width, height, planes, error));
    for (long long i = 0; i < area; i++) {
        for (int c = 0; c < channels; c++) {
            mn_image_put(shown, i * channels + c, UINT8_MAX * planes[c * area + i]);
        }
    }
    *out = MN_TAKE(shown);
    return MN_OK;
}

static bool has_two_tones(const mn_image *image) {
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

/* What the view makes of the image, in grey, shrunk only if it is large. */
static int see_grey(const mn_view *view, const mn_image *image, mn_image **out, mn_error *error) {
    const double zoom = fmin(1, sqrt(WORKING_PIXELS / ((double)image->width * image->height)));
    const int width = (int)ceil(image->width * zoom);
    const int height = (int)ceil(image->height * zoom);
    const int count = width * height;
    MN_SCOPED float *planes = NULL;
    MN_TRY(MN_NEW(planes, 3 * count, error));
    MN_TRY(mn_view_apply(view, image, width, height, planes, error));
    MN_TRY(mn_image_new(width, height, 1, MN_SAMPLES_FLOAT, out, error));
    for (int i = 0; i < count; i++) {
        ((float *)(*out)->samples)[i] = (planes[i] + planes[count + i] + planes[2 * count + i]) / 3;
    }
    return MN_OK;
}

static int find_silhouette(const mn_image *grey, bool two_tones, mn_image **mask, mn_error *error) {
    if (!two_tones) {
        return mn_silhouette_of_photograph(grey, mask, error);
    }
    float low = 0;
    float high = 0;
    mn_image_range(grey, &low, &high);
    /* One tone may be a crop that its object fills, and resizing may have left rounding errors. */
    return mn_silhouette_of_two_tones(grey, high - low < 1e-3F ? 0.5F : (low + high) / 2, mask,
                                      error);
}

int mn_view_foreground(const mn_view *view, const mn_image *image, mn_foreground *out,
                       mn_error *error) {
    MN_OWNED(mn_image) grey = NULL;
    const bool two_tones = has_two_tones(image);
    MN_TRY(see_grey(view, image, &grey, error));
    MN_TRY(find_silhouette(grey, two_tones, &out->mask, error));
    out->zoom = sqrt((double)image->width * image->height / grey->width / grey->height);
    out->least_area = two_tones ? 1 : SPECK;
    return MN_OK;
}

int mn_view_silhouette(const mn_view *view, const mn_image *image, mn_image **out,
                       mn_error *error) {
    __attribute__((cleanup(mn_foreground_clear))) mn_foreground found = {0};
    MN_TRY(mn_view_foreground(view, image, &found, error));
    MN_TRY(mn_fill_holes(found.mask, &(int){0}, &(int){0}, error));
    *out = MN_TAKE(found.mask);
    return MN_OK;
}
