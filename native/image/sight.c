/* Takes an image through a view's steps. */
#include <math.h>
#include <meniscus/masks.h>
#include <string.h>

#include "image/regions.h"
#include "image/resize.h"
#include "image/silhouette.h"
#include "image/view.h"

/* Where even light ends up. It leaves room for glints. */
static const float FLAT_LIGHT = 0.75F;

/* The least that a crop leaves around the objects that it follows, as a multiple of their size. */
static const double ROOM = 1.1;

void mn_sight_clear(mn_sight *sight) {
    mn_image_free(sight->made);
    mn_image_free(sight->mask);
    mn_image_free(sight->hidden);
}

/* Takes the picture over. */
static void show(mn_sight *sight, mn_image *picture, mn_scale scale) {
    mn_image_free(sight->made);
    sight->picture = sight->made = picture;
    sight->scale = scale;
}

static int check_fit(const mn_view *view, const mn_image *image, mn_error *error) {
    for (int i = 0; i < MN_LAYERS; i++) {
        const mn_view_layer *layer = &view->layers[i];
        if (layer->pixels && (layer->width != image->width || layer->height != image->height)) {
            return MN_FAIL(error, MN_MISFIT, "it is %dx%d pixels, but the view's %s is %dx%d",
                           image->width, image->height, i == MN_LAYER_MASK ? "mask" : "background",
                           layer->width, layer->height);
        }
    }
    return MN_OK;
}

/* A layer's share of the region, as a grey picture of the size of `like`. */
static int lay_over(const mn_view *view, int index, const mn_image *like, mn_image **out,
                    mn_error *error) {
    const mn_view_layer *layer = &view->layers[index];
    const mn_box region = mn_steps_region(&view->steps);
    if (!region.width) {
        return mn_resize_grey(layer->pixels, 0, UINT8_MAX, like->width, like->height, out, error);
    }
    MN_OWNED(mn_image) whole = NULL;
    MN_OWNED(mn_image) part = NULL;
    MN_TRY(mn_resize_grey(layer->pixels, 0, UINT8_MAX, layer->width, layer->height, &whole, error));
    MN_TRY(mn_image_crop(whole, region, &part, error));
    return mn_resize_grey(part, 0, 1, like->width, like->height, out, error);
}

static int find_hidden(const mn_view *view, const mn_image *like, mn_image **out, mn_error *error) {
    MN_OWNED(mn_image) kept = NULL;
    MN_TRY(lay_over(view, MN_LAYER_MASK, like, &kept, error));
    return mn_image_threshold(kept, 0.5F, 0, false, NULL, out, error);
}

/* What is left lies around the background's mean, so that both polarities survive. */
static int subtract_background(const mn_view *view, mn_image *grey, mn_error *error) {
    MN_OWNED(mn_image) background = NULL;
    MN_TRY(lay_over(view, MN_LAYER_BACKGROUND, grey, &background, error));
    const long long count = mn_image_area(grey);
    double sum = 0;
    for (long long i = 0; i < count; i++) {
        sum += mn_floats(background)[i];
    }
    const float mean = (float)(sum / (double)count);
    for (long long i = 0; i < count; i++) {
        mn_floats(grey)[i] = mn_clamp_unit(mn_floats(grey)[i] - mn_floats(background)[i] + mean);
    }
    return MN_OK;
}

/* The scale under which contrast looks like the picture in even light. */
static mn_scale flat_scale(bool dark) {
    const float glint = 1 - 1 / FLAT_LIGHT;
    return dark ? (mn_scale){1, glint} : (mn_scale){glint, 1};
}

/* Uses `*grey` up. Contrast is shown only where the view asks for even light or for no rig. */
static int find_objects(const mn_view *view, mn_image **grey, bool two_tones, mn_sight *sight,
                        mn_error *error) {
    const mn_view_steps *steps = &view->steps;
    MN_OWNED(mn_image) hidden = NULL;
    MN_TRY(view->layers[MN_LAYER_MASK].pixels ? find_hidden(view, *grey, &hidden, error) : MN_OK);
    const mn_search search = {steps->polarity, steps->threshold, steps->rig / sight->zoom, hidden};
    long long kept = mn_image_area(*grey);
    for (long long i = 0; hidden && i < mn_image_area(hidden); i++) {
        kept -= mn_bytes(hidden)[i] != 0;
    }
    sight->facts.area = (float)((double)kept * sight->zoom * sight->zoom);
    if (two_tones && !steps->rig) {
        return mn_silhouette_of_two_tones(*grey, search, &sight->mask, &sight->facts, error);
    }
    MN_TRY(mn_silhouette_of_photograph(*grey, search, &sight->mask, &sight->facts, error));
    if (steps->flatten || steps->rig) {
        show(sight, MN_TAKE(*grey), flat_scale(sight->facts.dark));
    }
    return MN_OK;
}

/* Paints what the mask hides with 0, which is black, or even light in a picture of contrast. */
static int hide(const mn_view *view, mn_sight *sight, mn_error *error) {
    MN_TRY(find_hidden(view, sight->picture, &sight->hidden, error));
    const mn_image *hidden = sight->hidden;
    if (!sight->made) {
        MN_TRY(mn_image_copy(sight->picture, &sight->made, error));
        sight->picture = sight->made;
    }
    const long long size = sight->made->channels * mn_sample_size(sight->made->format);
    for (long long i = 0; i < mn_image_area(hidden); i++) {
        if (mn_bytes(hidden)[i]) {
            memset(mn_bytes(sight->made) + i * size, 0, size);
        }
    }
    return MN_OK;
}

/* The crop keeps its size, so that a drop keeps its own, unless that would lose an object. */
static int follow(const mn_view_steps *steps, mn_sight *sight, mn_error *error) {
    MN_OWNED(mn_regions) objects = NULL;
    MN_TRY(mn_regions_find(sight->mask, true, 1, &objects, error));
    const mn_box around = objects->count
                              ? mn_region_box(objects->all)
                              : (mn_box){sight->mask->width / 2, sight->mask->height / 2, 0, 0};
    const double growth = fmax(1, ROOM * fmax((double)around.width / steps->follow_width,
                                              (double)around.height / steps->follow_height));
    const double longest = ROOM * fmax(sight->mask->width, sight->mask->height);
    const int width = (int)fmin(growth * steps->follow_width, fmax(longest, steps->follow_width));
    const int height =
        (int)fmin(growth * steps->follow_height, fmax(longest, steps->follow_height));
    const mn_box box = {around.left + (around.width - width) / 2,
                        around.top + (around.height - height) / 2, width, height};
    const float blank = 0;
    mn_image *picture = NULL;
    MN_TRY(mn_image_window(sight->picture, box, &blank, &picture, error));
    show(sight, picture, sight->scale);
    sight->box = (mn_box){sight->box.left + box.left, sight->box.top + box.top, width, height};
    MN_OWNED(mn_image) hidden = MN_TAKE(sight->hidden);
    MN_TRY(hidden ? mn_image_window(hidden, box, &blank, &sight->hidden, error) : MN_OK);
    MN_OWNED(mn_image) whole = MN_TAKE(sight->mask);
    return mn_image_window(whole, box, &blank, &sight->mask, error);
}

/* Every step but following. */
static int look_at_region(const mn_view *view, const mn_image *image, double most_pixels,
                          bool wants_mask, mn_sight *sight, mn_error *error) {
    const mn_view_steps *steps = &view->steps;
    MN_TRY(check_fit(view, image, error));
    sight->picture = image;
    sight->box =
        steps->region.width ? mn_steps_region(steps) : (mn_box){0, 0, image->width, image->height};
    if (steps->region.width) {
        MN_TRY(mn_image_crop(image, mn_steps_region(steps), &sight->made, error));
        sight->picture = sight->made;
    }
    MN_TRY(mn_view_range(view, sight->picture, &sight->scale, error));
    const bool subtracts = view->layers[MN_LAYER_BACKGROUND].pixels;
    const bool searches = wants_mask || steps->flatten || steps->rig || steps->silhouette;
    if (subtracts || searches) {
        const bool two_tones = !subtracts && mn_image_has_two_tones(sight->picture);
        MN_OWNED(mn_image) grey = NULL;
        MN_TRY(mn_shrink_grey(sight->picture, sight->scale.black, sight->scale.white, most_pixels,
                              &grey, error));
        sight->zoom = sqrt((double)mn_image_area(sight->picture) / (double)mn_image_area(grey));
        if (subtracts) {
            mn_image *copy = NULL;
            MN_TRY(subtract_background(view, grey, error));
            MN_TRY(mn_image_copy(grey, &copy, error));
            show(sight, copy, (mn_scale){0, 1});
        }
        MN_TRY(searches ? find_objects(view, &grey, two_tones, sight, error) : MN_OK);
    }
    if (steps->silhouette) {
        mn_image *filled = NULL;
        MN_TRY(mn_mask_fill_holes(sight->mask, &filled, error));
        show(sight, filled, (mn_scale){0, UINT8_MAX});
        return MN_OK;
    }
    return view->layers[MN_LAYER_MASK].pixels ? hide(view, sight, error) : MN_OK;
}

int mn_view_look(const mn_view *view, const mn_image *image, double most_pixels, bool wants_mask,
                 mn_sight *sight, mn_error *error) {
    if (!view->steps.follow_width) {
        return look_at_region(view, image, most_pixels, wants_mask, sight, error);
    }
    MN_TRY(look_at_region(view, image, INFINITY, true, sight, error));
    return follow(&view->steps, sight, error);
}

int mn_sight_resize(const mn_sight *sight, int width, int height, float *planes, mn_error *error) {
    const size_t area = (size_t)width * height;
    MN_TRY(mn_resize(sight->picture, sight->scale.black, sight->scale.white, width, height, planes,
                     error));
    for (int c = sight->picture->channels; c < 3; c++) {
        memcpy(planes + c * area, planes, area * sizeof *planes);
    }
    return MN_OK;
}

int mn_view_apply(const mn_view *view, const mn_image *image, int width, int height, float *planes,
                  mn_error *error) {
    MN_TRY(mn_image_check_size(width, height, error));
    const size_t area = (size_t)width * height;
    MN_SCOPED_SIGHT sight = {0};
    MN_TRY(mn_view_look(view, image, fmax(area, MN_WORKING_PIXELS), false, &sight, error));
    return mn_sight_resize(&sight, width, height, planes, error);
}

int mn_view_render(const mn_view *view, const mn_image *image, int width, int height,
                   mn_image **out, mn_error *error) {
    MN_SCOPED_SIGHT sight = {0};
    MN_TRY(mn_view_look(view, image, fmax((double)width * height, MN_WORKING_PIXELS), false, &sight,
                        error));
    if (width == 0 && height == 0) {
        width = sight.picture->width;
        height = sight.picture->height;
    }
    return mn_resize_into(sight.picture, sight.scale.black, sight.scale.white, width, height,
                          MN_SAMPLES_U8, 0, UINT8_MAX, out, error);
}

int mn_view_silhouette(const mn_view *view, const mn_image *image, mn_image **out,
                       mn_error *error) {
    MN_SCOPED_SIGHT sight = {0};
    MN_TRY(mn_view_look(view, image, MN_WORKING_PIXELS, true, &sight, error));
    return mn_mask_fill_holes(sight.mask, out, error);
}

int mn_view_objects(const mn_view *view, const mn_image *image, int least_area, mn_image **out,
                    mn_view_facts *facts, mn_error *error) {
    MN_SCOPED_SIGHT sight = {0};
    MN_OWNED(mn_regions) objects = NULL;
    MN_TRY(look_at_region(view, image, INFINITY, true, &sight, error));
    MN_TRY(mn_fill_holes(sight.mask, MN_IMAGE_MOST_PIXELS, NULL, error));
    MN_TRY(mn_regions_find(sight.mask, true, 1, &objects, error));
    for (int i = 0; i < objects->count; i++) {
        if (objects->each[i].area < least_area) {
            mn_region_paint(objects->each[i], 0, sight.mask);
        }
    }
    const mn_box whole = {-view->steps.region.left, -view->steps.region.top, image->width,
                          image->height};
    MN_TRY(mn_image_window(sight.mask, whole, &(float){0}, out, error));
    *facts = sight.facts;
    return MN_OK;
}
