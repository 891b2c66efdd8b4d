/* PNG, through libpng's full interface: its simplified one would apply gamma. */
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "image/raster.h"

/* A text chunk of our own, since pHYs so often holds a screen's 72 dots an inch. Its value is a
 * whole number, which reads the same in any locale. */
static char SCALE_KEY[] = "Meniscus picometres per pixel";

static float read_scale(png_structp png, png_infop info) {
    png_textp texts = NULL;
    for (int i = png_get_text(png, info, &texts, NULL) - 1; i >= 0; i--) {
        const long long picometres = strtoll(texts[i].text, NULL, 10);
        if (strcmp(texts[i].key, SCALE_KEY) == 0 && picometres > 0) {
            return (float)((double)picometres / 1e6);
        }
    }
    return 0;
}

static void write_scale(png_structp png, png_infop info, float um_per_px) {
    char value[64];
    snprintf(value, sizeof value, "%.0f", um_per_px * 1e6);
    const png_text text = {
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = SCALE_KEY, .text = value};
    png_set_text(png, info, &text, um_per_px > 0 ? 1 : 0);
}

static void leave_with_error(png_structp png, const char *message) {
    mn_error_set(png_get_error_ptr(png), MN_DAMAGED, "the PNG data is damaged (%s)", message);
    png_longjmp(png, 1);
}

static void ignore_warning(MN_UNUSED png_structp png, MN_UNUSED const char *message) {
}

static int read_pixels(png_structp png, png_infop info, bool headers_only, mn_raster *raster,
                       mn_error *error) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours has the clearer message */
    png_read_info(png, info);
    const int kind = png_get_color_type(png, info);
    raster->from_palette = kind == PNG_COLOR_TYPE_PALETTE;
    raster->alpha = kind & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    MN_TRY(mn_raster_describe(
        raster, png_get_image_width(png, info), png_get_image_height(png, info),
        (kind & PNG_COLOR_MASK_COLOR ? 3 : 1) + raster->alpha,
        png_get_bit_depth(png, info) == 16 ? MN_SAMPLES_U16 : MN_SAMPLES_U8, error));
    if (headers_only) {
        return MN_OK;
    }

    png_set_expand(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_size = png_get_rowbytes(png, info);
    if ((long long)row_size * raster->pixels.height != mn_image_bytes(&raster->pixels)) {
        png_error(png, "invalid transparency");
    }
    MN_TRY(mn_raster_allocate(raster, error));
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < raster->pixels.height; y++) {
            png_read_row(png, (png_bytep)raster->pixels.samples + y * row_size, NULL);
        }
    }
    png_read_end(png, info); /* EXIF data may follow the pixels */
    raster->pixels.um_per_px = read_scale(png, info);

    png_uint_32 size = 0;
    png_bytep exif = NULL;
    return png_get_eXIf_1(png, info, &size, &exif) ? mn_raster_read_exif(raster, exif, size, error)
                                                   : MN_OK;
}

static int read_or_catch(png_structp png, png_infop info, FILE *stream, bool headers_only,
                         mn_raster *raster, mn_error *error) {
    if (setjmp(png_jmpbuf(png))) {
        return feof(stream) ? MN_FAIL_CUT_SHORT(error) : MN_DAMAGED;
    }
    png_init_io(png, stream);
    return read_pixels(png, info, headers_only, raster, error);
}

int mn_decode_png(FILE *stream, bool headers_only, mn_raster *raster, mn_error *error) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, leave_with_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    const int status = info ? read_or_catch(png, info, stream, headers_only, raster, error)
                            : MN_FAIL(error, MN_NO_MEMORY, "not enough memory");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static bool write_pixels(png_structp png, png_infop info, const mn_image *image, FILE *stream) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_init_io(png, stream);
    png_set_IHDR(png, info, image->width, image->height, 8 * mn_sample_size(image->format),
                 image->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* Camera noise leaves no long matches, so looking for them would only cost time. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    write_scale(png, info, image->um_per_px);
    png_write_info(png, info);
    png_set_swap(png);
    for (int y = 0; y < image->height; y++) {
        png_write_row(png, (png_bytep)image->samples + y * png_get_rowbytes(png, info));
    }
    png_write_end(png, NULL);
    return true;
}

int mn_image_save_png(const mn_image *image, const char *path, mn_error *error) {
    if (image->format == MN_SAMPLES_FLOAT) {
        return MN_FAIL(error, MN_INVALID,
                       "cannot write %s: PNG holds no floats; render the image with a view first",
                       path);
    }
    MN_SCOPED_OUTPUT output = {0};
    MN_TRY(mn_output_open(path, &output, error));
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, leave_with_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    const int status = info && write_pixels(png, info, image, output.stream)
                           ? mn_output_commit(&output, error)
                           : MN_FAIL_SYSTEM(error, "write", path);
    png_destroy_write_struct(&png, &info);
    return status;
}
