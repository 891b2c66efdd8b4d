#include "encoder/shape.h"

#include <math.h>
#include <string.h>

#include "image/measures.h"
#include "image/view.h"

enum { BANDS = 8, SLICES = 64 };

/* Sizes and ratios are logarithms, and shares run from 0 to 1. "Along" is the silhouette's main
 * axis, from its heavy end to its tail. */
typedef struct {
    float area, elongation, roundness, solidity;
} piece_features;

typedef struct {
    piece_features whole; /* all the pieces as one */
    float length, thickness, convexity, disc_share, skew;
    float holes, hole_share, pieces;
    float widths[BANDS];     /* along, against the mean width */
    float bulge, neck_depth; /* the widest place, and the narrowest between two wider ones */
    float neck_position;
    float gap_share, first_gap, last_gap; /* with no gap, both positions are 1 */
    float first_share, last_share;        /* of the area, in the pieces at the two ends */
    piece_features first, last;
} shape_features;

_Static_assert(sizeof(shape_features) == MN_SHAPE_WIDTH * sizeof(float), "update MN_SHAPE_WIDTH");

static piece_features describe_piece(double area, const mn_ellipse *ellipse,
                                     const mn_outline *outline, double zoom) {
    return (piece_features){
        .area = log(area * zoom * zoom),
        .elongation = log(ellipse->major / ellipse->minor),
        .roundness = log(4 * M_PI * area / (outline->perimeter * outline->perimeter)),
        .solidity = area / outline->hull_area,
    };
}

static int measure_piece(mn_region piece, double zoom, piece_features *out, mn_error *error) {
    const mn_ellipse ellipse = mn_region_ellipse(piece);
    mn_outline outline;
    MN_TRY(mn_region_outline(piece, &outline, error));
    *out = describe_piece(piece.area, &ellipse, &outline, zoom);
    return MN_OK;
}

/* The area in each slice across the axis, against the mean. A pixel is spread over the slices that
 * it spans, so that a shape of a few pixels has no false gaps. */
static void slice_up(mn_region region, const mn_ellipse *axis, double *widths) {
    double start = INFINITY;
    double end = -INFINITY;
    for (int i = 0; i < region.area; i++) {
        start = fmin(start, mn_ellipse_position(axis, region.pixels[i]));
        end = fmax(end, mn_ellipse_position(axis, region.pixels[i]));
    }
    const double extent = fabs(axis->along_x) + fabs(axis->along_y); /* of one pixel */
    const double per_pixel = SLICES / (end - start + extent);
    for (int i = 0; i < region.area; i++) {
        const double from = (mn_ellipse_position(axis, region.pixels[i]) - start) * per_pixel;
        const double to = from + extent * per_pixel;
        for (int slice = (int)from; slice < to && slice < SLICES; slice++) {
            const double part = (fmin(to, slice + 1) - fmax(from, slice)) / (to - from);
            widths[slice] += part * SLICES / region.area;
        }
    }
}

static void measure_profile(mn_region region, const mn_ellipse *axis, shape_features *out) {
    double widths[SLICES] = {0};
    slice_up(region, axis, widths);
    double widest_after[SLICES + 1] = {0};
    double bands[BANDS] = {0};
    for (int i = SLICES - 1; i >= 0; i--) {
        widest_after[i] = fmax(widest_after[i + 1], widths[i]);
        bands[i * BANDS / SLICES] += widths[i] * BANDS / SLICES;
    }
    for (int i = 0; i < BANDS; i++) {
        out->widths[i] = log(bands[i] + 0.1);
    }
    out->bulge = log(widest_after[0]);

    double widest_before = 0;
    out->first_gap = out->last_gap = 1;
    for (int i = 0; i < SLICES; i++) {
        const float position = (i + 0.5F) / SLICES;
        widest_before = fmax(widest_before, widths[i]);
        const float depth = 1 - (widths[i] + 0.01) / (fmin(widest_before, widest_after[i]) + 0.01);
        if (depth > out->neck_depth + 1e-4F) {
            out->neck_depth = depth;
            out->neck_position = position;
        }
        if (widths[i] == 0) {
            out->gap_share += 1.0F / SLICES;
            out->first_gap = fminf(out->first_gap, position);
            out->last_gap = position;
        }
    }
}

/* Measures the first and last pieces along the axis, such as a nozzle and a drop's head. Dust is
 * passed over. */
static int measure_ends(const mn_regions *pieces, const mn_ellipse *axis, double zoom,
                        shape_features *out, mn_error *error) {
    mn_region first = pieces->all;
    mn_region last = pieces->all;
    double least = INFINITY;
    double most = -INFINITY;
    for (int i = 0; i < pieces->count; i++) {
        const mn_region piece = pieces->each[i];
        if (piece.area >= pieces->all.area / 100) {
            const mn_ellipse own = mn_region_ellipse(piece);
            const double position = mn_ellipse_position(axis, (mn_pixel){(int)own.x, (int)own.y});
            first = position < least ? piece : first;
            last = position > most ? piece : last;
            least = fmin(least, position);
            most = fmax(most, position);
        }
    }
    out->first_share = (float)first.area / pieces->all.area;
    out->last_share = (float)last.area / pieces->all.area;
    MN_TRY(measure_piece(first, zoom, &out->first, error));
    return measure_piece(last, zoom, &out->last, error);
}

/* `zoom` is the side of the mask's pixels in the image's, or in micrometres if those are known. */
static int measure_mask(mn_image *mask, double zoom, shape_features *out, mn_error *error) {
    mn_holes holes = {0};
    MN_TRY(mn_fill_holes(mask, MN_IMAGE_MOST_PIXELS, &holes, error));
    MN_OWNED(mn_regions) pieces = NULL;
    MN_TRY(mn_regions_find(mask, true, 1, &pieces, error));
    if (pieces->count == 0) {
        return MN_OK;
    }
    const double area = pieces->all.area;
    const mn_ellipse axis = mn_region_ellipse(pieces->all);
    mn_outline outline;
    MN_TRY(mn_region_outline(pieces->all, &outline, error));
    *out = (shape_features){
        .whole = describe_piece(area, &axis, &outline, zoom),
        .length = log(outline.feret * zoom),
        .thickness = log(outline.thickness * zoom),
        .convexity = log(outline.hull_perimeter / outline.perimeter),
        .disc_share = log(M_PI / 4 * outline.thickness * outline.thickness / area),
        .skew = log1p(axis.skew),
        .holes = log1p(holes.count),
        .hole_share = sqrt(holes.area / area),
        .pieces = log1p(pieces->count),
    };
    measure_profile(pieces->all, &axis, out);
    return measure_ends(pieces, &axis, zoom, out, error);
}

int mn_shape_measure(const mn_view *view, const mn_image *image, float *features, mn_error *error) {
    MN_SCOPED_SIGHT sight = {0};
    MN_TRY(mn_view_look(view, image, MN_WORKING_PIXELS, true, &sight, error));
    const double zoom = sight.zoom * (image->um_per_px > 0 ? image->um_per_px : 1);
    shape_features measured = {0};
    MN_TRY(measure_mask(sight.mask, zoom, &measured, error));
    memcpy(features, &measured, sizeof measured);
    return MN_OK;
}
