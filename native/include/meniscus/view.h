#pragma once

typedef struct mn_error mn_error;
typedef struct mn_image mn_image;

/* All that happens between a file and an encoder: the intensity scale, and resizing.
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

/* JSON, the same for equal views. Release it with free(). */
int mn_view_to_text(const mn_view *view, char **text, mn_error *error);
int mn_view_from_text(const char *text, mn_view **out, mn_error *error);

/* Fills `planes` (3 x height x width: red, green, blue, from 0 to 1) with the whole image, resized
 * by antialiased bicubic interpolation. Fails with MN_OFF_SCALE if it lies beyond a fixed scale. */
int mn_view_apply(const mn_view *view, const mn_image *image, int width, int height, float *planes,
                  mn_error *error);

/* The same as 8-bit samples with the image's own channels, for showing. */
int mn_view_render(const mn_view *view, const mn_image *image, int width, int height,
                   mn_image **out, mn_error *error);

/* The foreground of what the view sees, with its holes filled: one 8-bit channel, 255 on objects
 * and 0 elsewhere. The light, the threshold and the polarity are found from the image unless the
 * view fixes them. It is shrunk to about half a megapixel if it would be larger. */
int mn_view_silhouette(const mn_view *view, const mn_image *image, mn_image **out, mn_error *error);
