#include "image/view.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "image/resize.h"

static const char *const FORMAT_NAMES[] = {"8-bit", "16-bit", "floating-point"};

/* Filtering leaves floats a little beyond their nominal range: up to this share of it. */
static const float OVERSHOOT = 0.05F;

int mn_view_new(mn_view **out, mn_error *error) {
    const mn_view blank = {.scales[MN_SAMPLES_U8] = {0, UINT8_MAX}};
    return mn_view_copy(&blank, out, error);
}

int mn_view_copy(const mn_view *view, mn_view **out, mn_error *error) {
    MN_OWNED(mn_view) copy = NULL;
    MN_TRY(MN_NEW(copy, 1, error));
    *copy = *view;
    for (int i = 0; i < MN_LAYERS; i++) {
        copy->layers[i].pixels = NULL;
    }
    for (int i = 0; i < MN_LAYERS; i++) {
        const mn_image *pixels = view->layers[i].pixels;
        MN_TRY(pixels ? mn_image_copy(pixels, &copy->layers[i].pixels, error) : MN_OK);
    }
    *out = MN_TAKE(copy);
    return MN_OK;
}

void mn_view_free(mn_view *view) {
    for (int i = 0; view && i < MN_LAYERS; i++) {
        mn_image_free(view->layers[i].pixels);
    }
    free(view);
}

static bool is_format(int format) {
    return format >= 0 && format < MN_SAMPLE_FORMATS;
}

static bool is_fixed(mn_scale self) {
    return self.black < self.white;
}

static bool holds(mn_scale self, int format, float low, float high) {
    const double slack =
        format == MN_SAMPLES_FLOAT ? OVERSHOOT * ((double)self.white - self.black) : 0;
    return low >= self.black - slack && high <= self.white + slack;
}

/* The least bit depth that holds a sample, or else 16 bits. */
static mn_scale bit_depth(int format, float sample) {
    mn_scale depth = {0, UINT8_MAX};
    while (depth.white < UINT16_MAX && !holds(depth, format, 0, sample)) {
        depth.white = 4 * depth.white + 3;
    }
    return depth;
}

static mn_scale snap(int format, float low, float high) {
    if (format != MN_SAMPLES_FLOAT) {
        return bit_depth(format, high);
    }
    const float size = fmaxf(high, -low);
    const mn_scale usual = size > 16 ? bit_depth(format, size) : (mn_scale){0, 1};
    /* Floats far below 1 are in units of their own, and would look black. */
    if ((size == 0 || size >= 1.0F / 256) && holds(usual, format, low, high)) {
        return usual;
    }
    const float power = fminf(exp2f(ceilf(log2f(fmaxf(size, FLT_MIN)))), FLT_MAX);
    return (mn_scale){holds((mn_scale){0, power}, format, low, high) ? 0 : -power, power};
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
    const mn_scale old = view->scales[format];
    if (view->layers[MN_LAYER_BACKGROUND].pixels && is_fixed(old) &&
        (old.black != black || old.white != white)) {
        return MN_FAIL(error, MN_INVALID,
                       "the view's background was taken under the present scale; "
                       "to change that, give the background again");
    }
    view->scales[format] = (mn_scale){black + 0.0F, white + 0.0F}; /* -0 would change the text */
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

int mn_view_check_range(const mn_view *view, int format, float low, float high, mn_error *error) {
    const mn_scale scale = view->scales[format];
    if (!is_fixed(scale) || holds(scale, format, low, high)) {
        return MN_OK;
    }
    return MN_FAIL(
        error, MN_MISFIT,
        "its samples run from %g to %g, beyond the scale of %g to %g that is fixed for "
        "%s images; widen that with `meniscus view POOL --%s LEVEL`, and export any model again",
        low, high, scale.black, scale.white, FORMAT_NAMES[format],
        high > scale.white ? "white" : "black");
}

int mn_view_range(const mn_view *view, const mn_image *image, mn_scale *out, mn_error *error) {
    mn_scale chosen = view->scales[image->format];
    if (image->format != MN_SAMPLES_U8) {
        float low = 0;
        float high = 0;
        mn_image_range(image, &low, &high);
        MN_TRY(mn_view_check_range(view, image->format, low, high, error));
        chosen = is_fixed(chosen) ? chosen : snap(image->format, low, high);
    }
    *out = chosen;
    return MN_OK;
}

mn_view_steps mn_view_get_steps(const mn_view *view) {
    return view->steps;
}

int mn_view_set_steps(mn_view *view, mn_view_steps steps, mn_error *error) {
    const mn_box region = mn_steps_region(&steps);
    if ((region.left || region.top || region.width || region.height) &&
        (region.left < 0 || region.top < 0 || region.width < 1 || region.height < 1)) {
        return MN_FAIL(error, MN_INVALID,
                       "a region is its left and top, from 0, and its width and height, from 1, "
                       "not %d,%d,%d,%d",
                       region.left, region.top, region.width, region.height);
    }
    /* Every image is padded to this size, however small it is. */
    if (steps.follow_width > MN_VIEW_LONGEST_CROP || steps.follow_height > MN_VIEW_LONGEST_CROP) {
        return MN_FAIL(error, MN_TOO_LARGE,
                       "a crop of %dx%d is past the limit of %d pixels on a side",
                       steps.follow_width, steps.follow_height, MN_VIEW_LONGEST_CROP);
    }
    if (steps.follow_width || steps.follow_height) {
        MN_TRY(mn_image_check_size(steps.follow_width, steps.follow_height, error));
    }
    if (steps.polarity < MN_POLARITY_AUTO || steps.polarity > MN_POLARITY_BRIGHT) {
        return MN_FAIL(error, MN_INVALID, "the polarity must be auto, dark or bright");
    }
    if (!(steps.threshold >= 0 && steps.threshold <= 1)) {
        return MN_FAIL(error, MN_INVALID, "the threshold is a contrast from 0 to 1, not %g",
                       steps.threshold);
    }
    if (steps.rig < 0) {
        return MN_FAIL(error, MN_INVALID, "the rig cannot be %d pixels wide", steps.rig);
    }
    view->steps = steps;
    return MN_OK;
}

/* A mask keeps more detail than a background, since it packs so much better. */
int mn_view_set_layer(mn_view *view, int layer, const mn_image *image, mn_error *error) {
    static const int MOST_PIXELS[] = {[MN_LAYER_MASK] = 1 << 22, [MN_LAYER_BACKGROUND] = 1 << 19};
    if (layer < 0 || layer >= MN_LAYERS) {
        return MN_FAIL(error, MN_INVALID, "a view has no layer %d", layer);
    }
    mn_view_layer made = {0};
    if (image) {
        mn_scale range = {0};
        if (layer == MN_LAYER_MASK) {
            mn_image_range(image, &range.black, &range.white);
            range.black = 0;
        } else {
            MN_TRY(mn_view_range(view, image, &range, error));
        }
        if (!is_fixed(range)) {
            return MN_FAIL(error, MN_INVALID, "the mask is all black, so it would hide everything");
        }
        MN_OWNED(mn_image) grey = NULL;
        MN_TRY(mn_shrink_grey(image, range.black, range.white, MOST_PIXELS[layer], &grey, error));
        MN_TRY(mn_mask_new(grey, &made.pixels, error));
        for (long long i = 0; i < mn_image_area(grey); i++) {
            const float value = mn_floats(grey)[i];
            mn_image_put(made.pixels, i,
                         UINT8_MAX * (layer == MN_LAYER_MASK ? roundf(value) : value));
        }
        made.width = image->width;
        made.height = image->height;
    }
    mn_image_free(view->layers[layer].pixels);
    view->layers[layer] = made;
    return MN_OK;
}
