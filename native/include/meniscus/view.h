#pragma once

typedef struct mn_error mn_error;
typedef struct mn_image mn_image;

/* All that happens between a file and an encoder: the intensity scale, the steps and layers
 * below, and resizing. docs/views.md describes them.
 *
 * Brightness can carry the class, so each sample format has one scale for all of its images: the
 * values that count as black and as white. 8-bit samples always run from 0 to 255. Until another
 * format's scale is fixed, each image gets the one that would cover it alone. */
typedef struct mn_view mn_view;

int mn_view_new(mn_view **out, mn_error *error);
int mn_view_copy(const mn_view *view, mn_view **out, mn_error *error);
void mn_view_free(mn_view *view);

/* Fixes a format's scale, unless it has one, to a usual range that holds `low` to `high`: 8, 10,
 * 12, 14 or 16 bits; for floats also 0 to 1, or a power of two. */
void mn_view_cover(mn_view *view, int format, float low, float high);

int mn_view_set_scale(mn_view *view, int format, float black, float white, mn_error *error);

/* False if the format's scale is not fixed. */
_Bool mn_view_scale(const mn_view *view, int format, float *black, float *white);

typedef enum { MN_POLARITY_AUTO, MN_POLARITY_DARK, MN_POLARITY_BRIGHT } mn_polarity;

enum { MN_VIEW_LONGEST_CROP = 4096 }; /* each side of one that follows objects */

/* Zero leaves a step out. Lengths are in the image's own pixels. */
typedef struct mn_view_steps mn_view_steps;
struct mn_view_steps {
    struct {
        int left, top, width, height;
    } region;         /* the part to look at */
    _Bool flatten;    /* even out the light */
    int polarity;     /* an mn_polarity: whether objects are darker than their background */
    float threshold;  /* the contrast that an object must reach; else it is found from the image */
    int rig;          /* erase what is attached to the edge and at least this wide */
    _Bool silhouette; /* show the objects as white on black */
    int follow_width, follow_height; /* a crop around the objects, which grows if it must */
};

mn_view_steps mn_view_get_steps(const mn_view *view);
int mn_view_set_steps(mn_view *view, mn_view_steps steps, mn_error *error);

/* A mask hides what is black in it, and a background is subtracted. The view keeps a reduced copy,
 * and then fits only images of this one's size. A null image removes the layer. */
typedef enum { MN_LAYER_MASK, MN_LAYER_BACKGROUND, MN_LAYERS } mn_layer;
int mn_view_set_layer(mn_view *view, int layer, const mn_image *image, mn_error *error);

/* JSON, the same for equal views. Release it with free(). */
int mn_view_to_text(const mn_view *view, char **text, mn_error *error);
int mn_view_from_text(const char *text, mn_view **out, mn_error *error);

/* Fills `planes` (3 x height x width: red, green, blue, from 0 to 1) with all that the view sees,
 * resized by antialiased bicubic interpolation. Like the calls below, it fails with MN_MISFIT if
 * the image lies beyond a fixed scale, lacks the region, or differs in size from a layer. */
int mn_view_apply(const mn_view *view, const mn_image *image, int width, int height, float *planes,
                  mn_error *error);

/* The same as 8-bit samples for showing: grey, unless the view keeps the image's colour. A size of
 * 0 x 0 means that of what the view sees. */
int mn_view_render(const mn_view *view, const mn_image *image, int width, int height,
                   mn_image **out, mn_error *error);

/* The foreground of what the view sees, with its holes filled: one 8-bit channel, 255 on objects
 * and 0 elsewhere. The light, the threshold and the polarity are found from the image unless the
 * view fixes them. Unless the view follows objects, it has about half a megapixel at most. */
int mn_view_silhouette(const mn_view *view, const mn_image *image, mn_image **out, mn_error *error);

/* How plainly an image shows objects. Contrast is the share of the light that is taken away. */
typedef struct mn_view_facts mn_view_facts;
struct mn_view_facts {
    _Bool dark;     /* objects were taken to be darker than their background */
    float contrast; /* of the strongest object */
    float noise;    /* the background's standard deviation, as a contrast */
    float rig;      /* the share of the region that was erased as rig */
    float area;     /* the number of pixels in the region that the mask leaves */
};

/* The same foreground at full resolution, where it lies in the whole image. Objects of fewer than
 * `least_area` pixels are left out; 0 leaves out only specks of noise. */
int mn_view_objects(const mn_view *view, const mn_image *image, int least_area, mn_image **out,
                    mn_view_facts *facts, mn_error *error);
