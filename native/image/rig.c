#include "image/rig.h"

#include <math.h>
#include <meniscus/filters.h>

#include "image/light.h"
#include "image/regions.h"

/* A gap in the rig of up to this share of the frame is a part of it, such as a glass nozzle. */
static const double WIDEST_BAY = 0.4;

/* Parts that enter the frame side by side, like the walls of a capillary, are one. */
static int join_along_edge(mn_image *centres, int reach, mn_error *error) {
    const int width = centres->width;
    const int height = centres->height;
    const mn_box edges[] = {
        {0, 0, width, 1}, {0, height - 1, width, 1}, {0, 0, 1, height}, {width - 1, 0, 1, height}};
    for (const mn_box *edge = edges; edge < edges + MN_COUNT(edges); edge++) {
        MN_OWNED(mn_image) line = NULL;
        MN_TRY(mn_image_crop(centres, *edge, &line, error));
        const int step = edge->height == 1 ? 1 : width;
        for (int i = 0, last = -1; i < mn_image_area(line); i++) {
            if (mn_bytes(line)[i]) {
                for (int k = last >= 0 && i - last <= 2 * reach ? last : i; k < i; k++) {
                    mn_bytes(centres)[edge->top * width + edge->left + k * step] = 255;
                }
                last = i;
            }
        }
    }
    return MN_OK;
}

/* Adds all that a square covers from a part's places, and the bays of that. */
static int add_rig_part(mn_region part, int radius, int bay, mn_image *rig, mn_error *error) {
    MN_OWNED(mn_image) centres = NULL;
    MN_OWNED(mn_image) grown = NULL;
    MN_OWNED(mn_image) shrunk = NULL;
    MN_TRY(mn_mask_new(rig, &centres, error));
    mn_region_paint(part, 255, centres);
    MN_TRY(mn_image_filter(centres, MN_FILTER_MAXIMUM, radius + 1 + bay, NULL, &grown, error));
    MN_TRY(mn_image_filter(grown, MN_FILTER_MINIMUM, bay, NULL, &shrunk, error));
    for (long long i = 0; i < mn_image_area(rig); i++) {
        mn_bytes(rig)[i] |= mn_bytes(shrunk)[i];
    }
    return MN_OK;
}

/* The rig is what a square of its width can sweep while staying within strong contrast, starting
 * outside the frame. The square cannot enter a ligament, so that and its drop are not rig. */
static int sweep_rig(const mn_image *strong, int radius, mn_image **out, mn_error *error) {
    const int bay = (int)(WIDEST_BAY / 2 * fmin(strong->width, strong->height));
    const int pad = radius + 2 + bay;
    const mn_box wider = {-pad, -pad, strong->width + 2 * pad, strong->height + 2 * pad};
    MN_OWNED(mn_image) padded = NULL;
    MN_OWNED(mn_image) centres = NULL;
    MN_OWNED(mn_image) rig = NULL;
    MN_OWNED(mn_regions) parts = NULL;
    MN_TRY(mn_image_window(strong, wider, NULL, &padded, error));
    MN_TRY(mn_fill_holes(padded, mn_image_area(strong) / MN_FIELD_OF_VIEW, NULL, error));
    MN_TRY(mn_image_filter(padded, MN_FILTER_MINIMUM, radius, NULL, &centres, error));
    MN_TRY(join_along_edge(centres, radius + bay, error));
    MN_TRY(mn_regions_find(centres, true, 1, &parts, error));
    MN_TRY(mn_mask_new(padded, &rig, error));
    for (int i = 0; i < parts->count; i++) {
        if (mn_region_touches_edge(parts->each[i], centres)) {
            MN_TRY(add_rig_part(parts->each[i], radius, bay, rig, error));
        }
    }
    return mn_image_crop(rig, (mn_box){pad, pad, strong->width, strong->height}, out, error);
}

int mn_rig_find(const mn_image *strong, double width, mn_image **out, float *share,
                mn_error *error) {
    const int radius = (int)fmax(fmin(width, fmin(strong->width, strong->height)) / 2, 1);
    MN_OWNED(mn_image) zones = NULL;
    MN_OWNED(mn_image) beside = NULL;
    MN_OWNED(mn_image) near = NULL;
    MN_TRY(sweep_rig(strong, radius, &zones, error));
    MN_TRY(mn_image_filter(zones, MN_FILTER_MAXIMUM, 1, NULL, &beside, error));
    MN_TRY(mn_image_filter(zones, MN_FILTER_MAXIMUM, radius, NULL, &near, error));
    double area = 0;
    for (long long i = 0; i < mn_image_area(zones); i++) {
        area += mn_bytes(zones)[i] != 0;
        mn_bytes(zones)[i] = !!mn_bytes(zones)[i] + !!mn_bytes(beside)[i] + !!mn_bytes(near)[i];
    }
    *share = (float)(area / (double)mn_image_area(zones));
    *out = MN_TAKE(zones);
    return MN_OK;
}
