#pragma once

typedef struct mn_error mn_error;
typedef struct mn_tensor mn_tensor;

enum mn_sample_format { MN_SAMPLES_U8, MN_SAMPLES_U16, MN_SAMPLES_FLOAT };
enum { MN_SAMPLE_FORMATS = 3 };

/* Anything larger is refused before memory is set aside for it. */
enum {
    MN_IMAGE_MOST_PIXELS = 1 << 28,
    MN_IMAGE_LONGEST_SIDE = 1000000,
    MN_IMAGE_MOST_PAGES = 500000
};

/* Upright and opaque pixels, row by row from the top left. Samples keep the values that the file
 * gave them; a view decides which of those are black and white. Floats are finite. */
typedef struct mn_image mn_image;
struct mn_image {
    int width, height;
    int channels; /* 1 for grey, or 3 for red, green and blue, interleaved */
    int format;   /* an mn_sample_format */
    void *samples;
    float um_per_px; /* a pixel's side in micrometres, or 0 if unknown; PNG files keep it */
};

/* A rectangle of pixels. The top left pixel of an image is at 0, 0. */
typedef struct mn_box mn_box;
struct mn_box {
    int left, top, width, height;
};

/* Leaves the samples uninitialised. */
int mn_image_new(int width, int height, int channels, int format, mn_image **out, mn_error *error);
void mn_image_free(mn_image *image);

/* The least and the greatest sample. */
void mn_image_range(const mn_image *image, float *low, float *high);

/* Fails with MN_MISFIT if the box reaches outside the image. */
int mn_image_crop(const mn_image *image, mn_box box, mn_image **out, mn_error *error);

/* By antialiased bicubic interpolation, within the range of the image's own samples. */
int mn_image_resize(const mn_image *image, int width, int height, mn_image **out, mn_error *error);

/* The mean of the channels, as floats. */
int mn_image_grey(const mn_image *image, mn_image **out, mn_error *error);

/* Tensors are height x width, or height x width x 3. Values are rounded and clamped to fit a format
 * of whole numbers, and otherwise unchanged. */
int mn_image_from_tensor(const mn_tensor *tensor, int format, mn_image **out, mn_error *error);
int mn_image_to_tensor(const mn_image *image, mn_tensor **out, mn_error *error);

/* Reads PNG, JPEG, TIFF, BMP, PBM, PGM or PPM, whatever the file's name. Pages count from 0. */
int mn_image_read(const char *path, int page, mn_image **out, mn_error *error);

/* Keeps 8-bit and 16-bit samples as they are. Floats must be rendered through a view first. */
int mn_image_save_png(const mn_image *image, const char *path, mn_error *error);

/* An open file, for reading many pages of one stack. Several threads may decode from it at once. */
typedef struct mn_image_file mn_image_file;

/* Reads only the headers. */
int mn_image_file_open(const char *path, mn_image_file **out, mn_error *error);
void mn_image_file_free(mn_image_file *file);

int mn_image_file_pages(const mn_image_file *file);

/* The mn_sample_format that the page decodes to, or -1 if there is no such page. */
int mn_image_file_format(const mn_image_file *file, int page);

/* Costs the same for any page. */
int mn_image_file_decode(const mn_image_file *file, int page, mn_image **out, mn_error *error);

/* Whether a file met in a folder is meant as an image, by its extension or else by its first bytes.
 * It may still be damaged, or of a kind that is refused by name. */
_Bool mn_image_file_is_meant(const char *path);
