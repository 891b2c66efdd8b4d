#include "image/regions.h"

#include <stdlib.h>

/* Floods outwards from `pixels[0]`, with the list of pixels found as the queue. Returns its length.
 */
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

int mn_regions_find(const mn_image *mask, bool objects, int least_area, mn_regions **out,
                    mn_error *error) {
    const int count = mask->width * mask->height;
    MN_SCOPED bool *waiting = NULL;
    MN_TRY(MN_NEW(waiting, count, error));
    int total = 0;
    for (int i = 0; i < count; i++) {
        waiting[i] = (((const uint8_t *)mask->samples)[i] != 0) == objects;
        total += waiting[i];
    }
    MN_OWNED(mn_regions) regions = NULL;
    MN_TRY(MN_NEW_ZEROED(regions, 1, error));
    MN_TRY(MN_NEW(regions->pixels, total, error));
    regions->all.pixels = regions->pixels;

    long long capacity = 0;
    for (int i = 0; i < count; i++) {
        if (!waiting[i]) {
            continue;
        }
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

static bool touches_edge(mn_region region, const mn_image *image) {
    for (int i = 0; i < region.area; i++) {
        const mn_pixel at = region.pixels[i];
        if (at.x == 0 || at.y == 0 || at.x == image->width - 1 || at.y == image->height - 1) {
            return true;
        }
    }
    return false;
}

int mn_fill_holes(mn_image *mask, int *holes, int *area, mn_error *error) {
    MN_OWNED(mn_regions) background = NULL;
    MN_TRY(mn_regions_find(mask, false, 1, &background, error));
    *holes = *area = 0;
    for (int r = 0; r < background->count; r++) {
        const mn_region part = background->each[r];
        if (touches_edge(part, mask)) {
            continue;
        }
        *holes += 1;
        *area += part.area;
        for (int i = 0; i < part.area; i++) {
            ((uint8_t *)mask->samples)[part.pixels[i].y * mask->width + part.pixels[i].x] = 255;
        }
    }
    return MN_OK;
}
