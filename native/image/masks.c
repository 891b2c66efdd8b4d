#include <math.h>
#include <meniscus/filters.h>
#include <meniscus/masks.h>
#include <string.h>

#include "image/measures.h"
#include "image/resize.h"
#include "tensor/tensor.h"

enum { LEVELS = 256 };

/* Where several levels part the groups equally well, this takes the middle one. */
int mn_image_otsu(const mn_image *image, float *level, mn_error *error) {
    MN_OWNED(mn_image) grey = NULL;
    MN_TRY(mn_image_grey(image, &grey, error));
    float low = 0;
    float high = 0;
    mn_image_range(grey, &low, &high);
    const double step = high > low ? ((double)high - low) / (LEVELS - 1) : 1;
    const long long count = mn_image_area(grey);
    double counts[LEVELS] = {0};
    double total = 0;
    for (long long i = 0; i < count; i++) {
        const int bin = (int)(((double)mn_floats(grey)[i] - low) / step + 0.5);
        counts[bin]++;
        total += bin;
    }
    double below = 0;
    double sum_below = 0;
    double best = 0;
    int first = 0;
    int last = 0;
    for (int bin = 0; bin < LEVELS - 1 && high > low; bin++) {
        below += counts[bin];
        sum_below += counts[bin] * bin;
        const double above = (double)count - below;
        const double parting =
            below * above * pow((total - sum_below) / above - sum_below / below, 2);
        first = parting > best ? bin : first;
        last = parting >= best ? bin + 1 : last;
        best = fmax(best, parting);
    }
    *level = (float)(low + step * (first + last) / 2);
    return MN_OK;
}

int mn_image_threshold(const mn_image *image, float level, int radius, bool above,
                       const mn_task *task, mn_image **out, mn_error *error) {
    if (isnan(level)) {
        return MN_FAIL(error, MN_INVALID, "a threshold must be a number, not NaN");
    }
    MN_OWNED(mn_image) grey = NULL;
    MN_OWNED(mn_image) means = NULL;
    MN_TRY(mn_image_grey(image, &grey, error));
    MN_TRY(radius ? mn_image_filter(grey, MN_FILTER_BOX, (float)radius, task, &means, error)
                  : MN_OK);
    MN_TRY(mn_mask_new(image, out, error));
    for (long long i = 0; i < mn_image_area(image); i++) {
        const float base = means ? mn_floats(means)[i] : 0;
        mn_bytes(*out)[i] = (mn_floats(grey)[i] > base + level) == above ? 255 : 0;
    }
    return MN_OK;
}

int mn_mask_fill_holes(const mn_image *mask, mn_image **out, mn_error *error) {
    MN_OWNED(mn_image) filled = NULL;
    MN_TRY(mn_image_copy(mask, &filled, error));
    MN_TRY(mn_fill_holes(filled, MN_IMAGE_MOST_PIXELS, NULL, error));
    *out = MN_TAKE(filled);
    return MN_OK;
}

int mn_mask_number(const mn_image *mask, mn_image **out, mn_error *error) {
    MN_OWNED(mn_regions) objects = NULL;
    MN_TRY(mn_regions_find(mask, true, 1, &objects, error));
    if (objects->count > 1 << 24) {
        return MN_FAIL(error, MN_TOO_LARGE, "floats cannot number %d objects", objects->count);
    }
    MN_TRY(mn_image_new(mask->width, mask->height, 1, MN_SAMPLES_FLOAT, out, error));
    memset((*out)->samples, 0, mn_image_bytes(*out));
    for (int i = 0; i < objects->count; i++) {
        mn_region_paint(objects->each[i], (float)i + 1, *out);
    }
    return MN_OK;
}

/* As in scikit-image, the axes are those of the pixels' centres, so a line has no width. The
 * elongation counts pixels as squares, which keeps it finite. */
static int measure(mn_region object, const mn_image *mask, float *row, mn_error *error) {
    const mn_box box = mn_region_box(object);
    const mn_ellipse ellipse = mn_region_ellipse(object);
    const double major = sqrt(fmax(ellipse.major * ellipse.major - 16.0 / 12, 0));
    const double minor = sqrt(fmax(ellipse.minor * ellipse.minor - 16.0 / 12, 0));
    mn_outline outline;
    MN_TRY(mn_region_outline(object, &outline, error));
    const float measures[MN_MEASURES] = {
        [MN_MEASURE_X] = ellipse.x,
        [MN_MEASURE_Y] = ellipse.y,
        [MN_MEASURE_LEFT] = box.left,
        [MN_MEASURE_TOP] = box.top,
        [MN_MEASURE_WIDTH] = box.width,
        [MN_MEASURE_HEIGHT] = box.height,
        [MN_MEASURE_AREA] = object.area,
        [MN_MEASURE_DIAMETER] = sqrt(4 / M_PI * object.area),
        [MN_MEASURE_FERET] = outline.feret,
        [MN_MEASURE_PERIMETER] = outline.perimeter,
        [MN_MEASURE_MAJOR_AXIS] = major,
        [MN_MEASURE_MINOR_AXIS] = minor,
        [MN_MEASURE_THICKNESS] = outline.thickness,
        [MN_MEASURE_ECCENTRICITY] = object.area > 1 ? sqrt(1 - pow(minor / major, 2)) : 0,
        [MN_MEASURE_ELONGATION] = ellipse.major / ellipse.minor,
        [MN_MEASURE_ROUNDNESS] = fmin(4 * M_PI * object.area / pow(outline.perimeter, 2), 1),
        [MN_MEASURE_SOLIDITY] = object.area / outline.hull_area,
        [MN_MEASURE_TOUCHES_EDGE] = mn_region_touches_edge(object, mask),
    };
    memcpy(row, measures, sizeof measures);
    return MN_OK;
}

int mn_mask_measure(const mn_image *mask, mn_tensor **out, mn_error *error) {
    MN_OWNED(mn_regions) objects = NULL;
    MN_OWNED(mn_tensor) table = NULL;
    MN_TRY(mn_regions_find(mask, true, 1, &objects, error));
    MN_TRY(mn_tensor_new_matrix(objects->count, MN_MEASURES, &table, error));
    for (long long i = 0; i < objects->count; i++) {
        MN_TRY(measure(objects->each[i], mask, table->data + i * MN_MEASURES, error));
    }
    *out = MN_TAKE(table);
    return MN_OK;
}

/* Colours the background within `reach` of the pixel. */
static void surround(mn_pixel at, int reach, int colour, const mn_image *mask, mn_image *drawn) {
    for (int y = at.y - reach; y <= at.y + reach; y++) {
        for (int x = at.x - reach; x <= at.x + reach; x++) {
            const long long i =
                mn_clamp_index(y, mask->height) * mask->width + mn_clamp_index(x, mask->width);
            if (!mn_bytes(mask)[i]) {
                memcpy(mn_bytes(drawn) + 3 * i, (uint8_t[]){colour >> 16, colour >> 8, colour}, 3);
            }
        }
    }
}

int mn_mask_outline(const mn_image *mask, const mn_image *picture, const int *colours,
                    long long count, mn_image **out, mn_error *error) {
    if (picture->format != MN_SAMPLES_U8 || picture->width != mask->width ||
        picture->height != mask->height || count < 1) {
        return MN_FAIL(error, MN_INVALID,
                       "outlines need a colour, and an 8-bit picture of the mask's size, %dx%d",
                       mask->width, mask->height);
    }
    MN_OWNED(mn_regions) objects = NULL;
    MN_TRY(mn_regions_find(mask, true, 1, &objects, error));
    MN_TRY(mn_image_new(mask->width, mask->height, 3, MN_SAMPLES_U8, out, error));
    for (long long i = 0; i < 3 * mn_image_area(mask); i++) {
        mn_bytes(*out)[i] = mn_bytes(picture)[picture->channels == 3 ? i : i / 3];
    }
    /* Lines must still show when the whole picture is fitted to a screen. */
    const int reach = 1 + (int)(sqrt((double)mn_image_area(mask)) / 700);
    for (int i = 0; i < objects->count; i++) {
        for (int k = 0; k < objects->each[i].area; k++) {
            surround(objects->each[i].pixels[k], reach, colours[i % count], mask, *out);
        }
    }
    return MN_OK;
}
