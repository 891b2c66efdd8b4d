#include <setjmp.h>
#include <string.h>

#include "image/raster.h"

/* These need stdio.h, and the second needs the first. */
#include <jpeglib.h>

#include <jerror.h>

static void leave_with_error(j_common_ptr jpeg) {
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

/* libjpeg only warns when it has to invent pixels. Other warnings are about harmless habits of
 * cameras, such as padding between segments. */
static void leave_if_pixels_are_lost(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL) {
        leave_with_error(jpeg);
    }
}

static int explain(j_common_ptr jpeg, mn_error *error) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
        return MN_FAIL_CUT_SHORT(error);
    case JERR_BAD_PRECISION:
    case JERR_SOF_UNSUPPORTED:
        return MN_FAIL(error, MN_UNSUPPORTED, "12-bit and lossless JPEG are not read (%s)",
                       message);
    default:
        return MN_FAIL(error, MN_DAMAGED, "the JPEG data is damaged (%s)", message);
    }
}

static int read_pixels(j_decompress_ptr jpeg, bool headers_only, mn_raster *raster,
                       mn_error *error) {
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    const int channels = jpeg->num_components;
    if (jpeg->out_color_space == JCS_UNKNOWN) {
        return MN_FAIL(error, MN_UNSUPPORTED, "a JPEG of %d channels is not read", channels);
    }
    MN_TRY(mn_raster_describe(raster, jpeg->image_width, jpeg->image_height, channels,
                              MN_SAMPLES_U8, error));
    if (headers_only) {
        return MN_OK;
    }
    raster->inverted = channels == 4 && jpeg->saw_Adobe_marker;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next) {
        if (marker->data_length > 6 && memcmp(marker->data, "Exif\0", 6) == 0) {
            MN_TRY(mn_raster_read_exif(raster, marker->data + 6, marker->data_length - 6, error));
            break;
        }
    }

    MN_TRY(mn_raster_allocate(raster, error));
    jpeg_start_decompress(jpeg);
    const size_t row_size = (size_t)jpeg->output_width * channels;
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)raster->pixels.samples + jpeg->output_scanline * row_size;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    return MN_OK;
}

static int read_or_catch(j_decompress_ptr jpeg, FILE *stream, bool headers_only, mn_raster *raster,
                         mn_error *error) {
    if (setjmp(*(jmp_buf *)jpeg->client_data)) {
        return explain((j_common_ptr)jpeg, error);
    }
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, stream);
    return read_pixels(jpeg, headers_only, raster, error);
}

int mn_decode_jpeg(FILE *stream, bool headers_only, mn_raster *raster, mn_error *error) {
    jmp_buf escape;
    struct jpeg_error_mgr handlers;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&handlers), .client_data = &escape};
    handlers.error_exit = leave_with_error;
    handlers.emit_message = leave_if_pixels_are_lost;
    const int status = read_or_catch(&jpeg, stream, headers_only, raster, error);
    jpeg_destroy_decompress(&jpeg);
    return status;
}
