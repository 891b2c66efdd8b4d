/* A view as JSON. Only what differs from a new view is written, so that adding a step to views
 * changes no text. A layer's pixels are deflated, and then in base64. */
#include <float.h>
#include <jansson.h>
#include <math.h>
#include <openssl/evp.h>
#include <string.h>
#include <zlib.h>

#include "image/view.h"

enum { MOST_LAYER_PIXELS = 1 << 23 };

static const char *const FORMAT_KEYS[] = {"u8", "u16", "float"};
static const char *const LAYER_KEYS[] = {"mask", "background"};
static const char *const POLARITIES[] = {"auto", "dark", "bright"};

/* Takes the value over. Null stands for one that could not be made. */
static int put(json_t *root, const char *key, json_t *value, mn_error *error) {
    return json_object_set_new(root, key, value) == 0
               ? MN_OK
               : MN_FAIL(error, MN_NO_MEMORY, "not enough memory to describe a view");
}

static int put_layer(json_t *root, const char *key, const mn_view_layer *layer, mn_error *error) {
    const mn_image *pixels = layer->pixels;
    uLongf size = compressBound(mn_image_area(pixels));
    MN_SCOPED unsigned char *packed = NULL;
    MN_SCOPED unsigned char *text = NULL;
    MN_TRY(MN_NEW(packed, size, error));
    MN_TRY(MN_NEW(text, size / 3 * 4 + 5, error));
    if (compress(packed, &size, pixels->samples, mn_image_area(pixels)) != Z_OK) {
        return put(root, key, NULL, error);
    }
    EVP_EncodeBlock(text, packed, (int)size);
    return put(root, key,
               json_pack("{s[ii]s[ii]ss}", "fits", layer->width, layer->height, "size",
                         pixels->width, pixels->height, "pixels", text),
               error);
}

static int put_steps(json_t *root, const mn_view_steps *steps, mn_error *error) {
    const mn_box box = mn_steps_region(steps);
#define PUT_IF(set, key, ...) MN_TRY(set ? put(root, key, json_pack(__VA_ARGS__), error) : MN_OK)
    PUT_IF(box.width, "region", "[iiii]", box.left, box.top, box.width, box.height);
    PUT_IF(steps->flatten, "flatten", "b", true);
    PUT_IF(steps->polarity, "polarity", "s", POLARITIES[steps->polarity]);
    PUT_IF(steps->threshold > 0, "threshold", "f", steps->threshold);
    PUT_IF(steps->rig, "rig", "i", steps->rig);
    PUT_IF(steps->silhouette, "silhouette", "b", true);
    PUT_IF(steps->follow_width, "follow", "[ii]", steps->follow_width, steps->follow_height);
    return MN_OK;
}

int mn_view_to_text(const mn_view *view, char **text, mn_error *error) {
    json_auto_t *root = json_object();
    for (int format = MN_SAMPLES_U16; format < MN_SAMPLE_FORMATS; format++) {
        const mn_scale ends = view->scales[format];
        PUT_IF(ends.black < ends.white, FORMAT_KEYS[format], "{sfsf}", "black", ends.black, "white",
               ends.white);
    }
    MN_TRY(put_steps(root, &view->steps, error));
    for (int i = 0; i < MN_LAYERS; i++) {
        const mn_view_layer *layer = &view->layers[i];
        MN_TRY(layer->pixels ? put_layer(root, LAYER_KEYS[i], layer, error) : MN_OK);
    }
    const size_t style = JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(FLT_DECIMAL_DIG);
    const size_t size = json_dumpb(root, NULL, 0, style);
    MN_SCOPED char *written = NULL;
    MN_TRY(MN_NEW_ZEROED(written, size + 1, error));
    if (size == 0 || json_dumpb(root, written, size, style) != size) {
        return put(root, "", NULL, error);
    }
    *text = MN_TAKE(written);
    return MN_OK;
}

static int unpack(json_t *value, mn_error *error, const char *format, ...) {
    json_error_t problem;
    va_list places;
    va_start(places, format);
    const int failed = json_vunpack_ex(value, &problem, JSON_STRICT, format, places);
    va_end(places);
    return failed ? MN_FAIL(error, MN_INVALID, "this is not a view: %s", problem.text) : MN_OK;
}

static int read_layer(json_t *value, mn_view_layer *layer, mn_error *error) {
    int width = 0;
    int height = 0;
    const char *text = "";
    MN_TRY(unpack(value, error, "{s[ii]s[ii]ss}", "fits", &layer->width, &layer->height, "size",
                  &width, &height, "pixels", &text));
    const size_t length = strlen(text);
    if ((long long)width * height > MOST_LAYER_PIXELS || length > 2UL * MOST_LAYER_PIXELS) {
        return MN_FAIL(error, MN_TOO_LARGE, "this is not a view: its pictures are too large");
    }
    MN_SCOPED unsigned char *packed = NULL;
    MN_TRY(MN_NEW(packed, length, error));
    MN_TRY(mn_image_new(width, height, 1, MN_SAMPLES_U8, &layer->pixels, error));
    const int size = EVP_DecodeBlock(packed, (const unsigned char *)text, (int)length);
    uLongf area = mn_image_area(layer->pixels);
    if (size < 0 || uncompress(layer->pixels->samples, &area, packed, size) != Z_OK ||
        (long long)area != mn_image_area(layer->pixels)) {
        return MN_FAIL(error, MN_INVALID, "this is not a view: its pictures are damaged");
    }
    return MN_OK;
}

static int read_view(json_t *root, mn_view *view, mn_error *error) {
    json_t *scales[MN_SAMPLE_FORMATS] = {0};
    json_t *layers[MN_LAYERS] = {0};
    mn_view_steps steps = {0};
    const char *polarity = POLARITIES[0];
    double threshold = 0;
    int flatten = 0;
    int silhouette = 0;
    MN_TRY(unpack(root, error, "{s?o s?o s?o s?o s?[iiii] s?b s?s s?F s?i s?b s?[ii]}",
                  FORMAT_KEYS[1], &scales[1], FORMAT_KEYS[2], &scales[2], LAYER_KEYS[0], &layers[0],
                  LAYER_KEYS[1], &layers[1], "region", &steps.region.left, &steps.region.top,
                  &steps.region.width, &steps.region.height, "flatten", &flatten, "polarity",
                  &polarity, "threshold", &threshold, "rig", &steps.rig, "silhouette", &silhouette,
                  "follow", &steps.follow_width, &steps.follow_height));
    while (steps.polarity < MN_COUNT(POLARITIES) &&
           strcmp(polarity, POLARITIES[steps.polarity]) != 0) {
        steps.polarity++;
    }
    steps.threshold = (float)threshold;
    steps.flatten = flatten;
    steps.silhouette = silhouette;
    MN_TRY(mn_view_set_steps(view, steps, error));
    for (int format = 0; format < MN_SAMPLE_FORMATS; format++) {
        double black = 0;
        double white = 0;
        if (scales[format]) {
            MN_TRY(unpack(scales[format], error, "{sFsF}", "black", &black, "white", &white));
            MN_TRY(mn_view_set_scale(view, format, (float)black, (float)white, error));
        }
    }
    for (int i = 0; i < MN_LAYERS; i++) {
        MN_TRY(layers[i] ? read_layer(layers[i], &view->layers[i], error) : MN_OK);
    }
    return MN_OK;
}

int mn_view_from_text(const char *text, mn_view **out, mn_error *error) {
    json_error_t problem;
    json_auto_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!root) {
        return MN_FAIL(error, MN_INVALID, "this is not a view: %s", problem.text);
    }
    MN_OWNED(mn_view) view = NULL;
    MN_TRY(mn_view_new(&view, error));
    MN_TRY(read_view(root, view, error));
    *out = MN_TAKE(view);
    return MN_OK;
}
