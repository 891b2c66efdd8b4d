#include "image/regions.h"

#include <stdlib.h>
#include <string.h>

/* Floods outwards from `pixels[0]`, with the pixels found as the queue. Returns its length. */
static int flood(const mn_image *mask, bool *waiting, int directions, mn_pixel *pixels) {
    static const mn_pixel STEPS[] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                     {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    int found = 1;
    waiting[pixels->y * mask->width + pixels->x] = false;
    for (int next = 0; next < found; next++) {
        for (int i = 0; i < directions; i++) {
            const int x = pixels[next].x + STEPS[i].x;
            const int y = pixels[next].y + STEPS[i].y;
            if (x >= 0 && y >= 0 && x < mask->width && y < mask->height &&
                waiting[y * mask->width + x]) {
                waiting[y * mask->width + x] = false;
                pixels[found++] = (mn_pixel){x, y};
            }
        }
    }
    return found;
}

static int check_mask(const mn_image *mask, mn_error *error) {
    return mask->channels == 1 && mask->format == MN_SAMPLES_U8
               ? MN_OK
               : MN_FAIL(error, MN_INVALID,
                         "a mask has one 8-bit channel; threshold the image first");
}

int mn_regions_find(const mn_image *mask, bool objects, int least_area, mn_regions **out,
                    mn_error *error) {
    MN_TRY(check_mask(mask, error));
    const int count = mask->width * mask->height;
    MN_SCOPED bool *waiting = NULL;
    MN_TRY(MN_NEW(waiting, count, error));
    const uint8_t *samples = mask->samples;
    int total = 0;
    for (int i = 0; i < count; i++) {
        waiting[i] = (samples[i] != 0) == objects;
        total += waiting[i];
    }
    MN_OWNED(mn_regions) regions = NULL;
    MN_TRY(MN_NEW_ZEROED(regions, 1, error));
    MN_TRY(MN_NEW(regions->pixels, total, error));
    regions->all.pixels = regions->pixels;

    long long capacity = 0;
    for (const bool *next = waiting; (next = memchr(next, true, waiting + count - next));) {
        const int i = (int)(next - waiting);
        mn_pixel *pixels = regions->pixels + regions->all.area;
        *pixels = (mn_pixel){i % mask->width, i / mask->width};
        const int area = flood(mask, waiting, objects ? 8 : 4, pixels);
        if (area >= least_area) {
            MN_TRY(MN_RESERVE(regions->each, capacity, regions->count + 1, error));
            regions->each[regions->count++] = (mn_region){pixels, area};
            regions->all.area += area;
        }
    }
    *out = MN_TAKE(regions);
    return MN_OK;
}

void mn_regions_free(mn_regions *regions) {
    if (regions) {
        free(regions->each);
        free(regions->pixels);
        free(regions);
    }
}

void mn_region_enclose(mn_region region, mn_pixel *low, mn_pixel *high) {
    for (int i = 0; i < region.area; i++) {
        const mn_pixel at = region.pixels[i];
        *low = (mn_pixel){at.x < low->x ? at.x : low->x, at.y < low->y ? at.y : low->y};
        *high = (mn_pixel){at.x > high->x ? at.x : high->x, at.y > high->y ? at.y : high->y};
    }
}

mn_box mn_region_box(mn_region region) {
    mn_pixel low = region.pixels[0];
    mn_pixel high = low;
    mn_region_enclose(region, &low, &high);
    return (mn_box){low.x, low.y, high.x - low.x + 1, high.y - low.y + 1};
}

bool mn_region_touches_edge(mn_region region, const mn_image *image) {
    const mn_box box = mn_region_box(region);
    return box.left == 0 || box.top == 0 || box.left + box.width == image->width ||
           box.top + box.height == image->height;
}

void mn_region_paint(mn_region region, float value, mn_image *image) {
    for (int i = 0; i < region.area; i++) {
        mn_image_put(image, region.pixels[i].y * image->width + region.pixels[i].x, value);
    }
}

/* Fills the holes that lie wholly within a box. */
static int fill_within(mn_image *mask, mn_box box, long long most_area, mn_holes *filled,
                       mn_error *error) {
    MN_OWNED(mn_image) inside = NULL;
    MN_OWNED(mn_regions) background = NULL;
    MN_TRY(mn_image_crop(mask, box, &inside, error));
    MN_TRY(mn_regions_find(inside, false, 1, &background, error));
    for (int r = 0; r < background->count; r++) {
        const mn_region part = background->each[r];
        if (part.area > most_area || mn_region_touches_edge(part, inside)) {
            continue;
        }
        if (filled) {
            *filled = (mn_holes){filled->count + 1, filled->area + part.area};
        }
        for (int i = 0; i < part.area; i++) {
            const mn_pixel at = part.pixels[i];
            mn_bytes(mask)[(box.top + at.y) * mask->width + box.left + at.x] = 255;
        }
    }
    return MN_OK;
}

/* Where objects are sparse, looking only around each spares a flood of the whole background. */
int mn_fill_holes(mn_image *mask, long long most_area, mn_holes *filled, mn_error *error) {
    MN_OWNED(mn_regions) objects = NULL;
    MN_TRY(mn_regions_find(mask, true, 4, &objects, error));
    long long boxed = 0;
    for (int i = 0; i < objects->count; i++) {
        const mn_box box = mn_region_box(objects->each[i]);
        boxed += (long long)box.width * box.height;
    }
    if (boxed > mn_image_area(mask)) {
        return fill_within(mask, (mn_box){0, 0, mask->width, mask->height}, most_area, filled,
                           error);
    }
    for (int i = 0; i < objects->count; i++) {
        MN_TRY(fill_within(mask, mn_region_box(objects->each[i]), most_area, filled, error));
    }
    return MN_OK;
}
