#include "image/raster.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

int mn_raster_describe(mn_raster *raster, long long width, long long height, int channels,
                       int format, mn_error *error) {
    if (width < 1 || height < 1) {
        return MN_FAIL(error, MN_DAMAGED, "it claims to be %lldx%lld pixels", width, height);
    }
    MN_TRY(mn_image_check_size(width, height, error));
    raster->pixels = (mn_image){(int)width, (int)height, channels, format, NULL, 0};
    raster->full = format == MN_SAMPLES_U8 ? UINT8_MAX : format == MN_SAMPLES_U16 ? UINT16_MAX : 1;
    return MN_OK;
}

int mn_raster_allocate(mn_raster *raster, mn_error *error) {
    raster->pixels.samples = mn_allocate(mn_image_bytes(&raster->pixels), 1, error);
    return raster->pixels.samples ? MN_OK : MN_NO_MEMORY;
}

void mn_raster_close(mn_raster *raster) {
    free(MN_TAKE(raster->pixels.samples));
}

int mn_raster_read_exif(mn_raster *raster, const void *block, size_t size, mn_error *error) {
    static const char PREFIX[6] = "Exif\0"; /* libexif looks for it, and PNG leaves it out */
    MN_SCOPED unsigned char *bytes = NULL;
    MN_TRY(MN_NEW(bytes, sizeof PREFIX + size, error));
    memcpy(bytes, PREFIX, sizeof PREFIX);
    memcpy(bytes + sizeof PREFIX, block, size);
    ExifData *exif = exif_data_new_from_data(bytes, sizeof PREFIX + size);
    if (!exif) {
        return MN_FAIL(error, MN_NO_MEMORY, "not enough memory for its EXIF data");
    }
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
        raster->orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    }
    exif_data_unref(exif);
    return MN_OK;
}

/* An alpha that is the same everywhere says nothing: programs leave it zero, and cameras fill it
 * with their own white, such as 4095 in 16 bits. */
static bool alpha_varies(const mn_image *image) {
    const long long size = mn_sample_size(image->format);
    const long long step = size * image->channels;
    const long long end = mn_image_bytes(image);
    const char *bytes = image->samples;
    for (long long place = 2 * step - size; place < end; place += step) {
        if (memcmp(bytes + place, bytes + step - size, size) != 0) {
            return true;
        }
    }
    return false;
}

/* Turns one stored pixel into grey or RGB on white, in place. */
static void develop_pixel(const mn_raster *raster, int colours, float *pixel) {
    const float full = raster->full;
    const float opacity = raster->alpha ? mn_clamp_unit(pixel[colours] / full) : 1;
    for (int c = 0; c < colours; c++) {
        if (raster->premultiplied && opacity > 0) {
            pixel[c] /= opacity;
        }
        pixel[c] = raster->inverted ? full - pixel[c] : pixel[c];
    }
    for (int c = 0; c < colours && c < 3; c++) {
        const float light = colours == 4 ? (full - pixel[c]) * (1 - pixel[3] / full) : pixel[c];
        pixel[c] = light * opacity + full * (1 - opacity);
    }
}

/* Works in place, since a pixel never grows. */
static int develop(mn_raster *raster, mn_error *error) {
    const mn_image stored = raster->pixels;
    const int colours = stored.channels - raster->alpha;
    if (!raster->alpha && !raster->inverted && colours != 4) {
        return MN_OK;
    }
    const long long length = (long long)stored.width * stored.channels;
    MN_SCOPED float *row = NULL;
    MN_TRY(MN_NEW(row, length, error));
    raster->pixels.channels = colours == 1 ? 1 : 3;
    raster->alpha = raster->alpha && alpha_varies(&stored);
    long long written = 0;
    for (int y = 0; y < stored.height; y++) {
        mn_image_load(&stored, y * length, length, row);
        for (float *pixel = row; pixel < row + length; pixel += stored.channels) {
            develop_pixel(raster, colours, pixel);
            for (int c = 0; c < raster->pixels.channels; c++) {
                mn_image_put(&raster->pixels, written++, pixel[c]);
            }
        }
    }
    return MN_OK;
}

static int turn_upright(const mn_image *stored, int orientation, mn_image **out, mn_error *error) {
    const bool transposed = orientation >= 5;
    const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool from_bottom = orientation >= 3 && orientation != 5 && orientation != 8;
    const int width = transposed ? stored->height : stored->width;
    const int height = transposed ? stored->width : stored->height;
    MN_TRY(mn_image_new_like(stored, width, height, out, error));

    const long long size = stored->channels * mn_sample_size(stored->format);
    char *target = (*out)->samples;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, target += size) {
            long long column = transposed ? y : x;
            long long row = transposed ? x : y;
            column = from_right ? stored->width - 1 - column : column;
            row = from_bottom ? stored->height - 1 - row : row;
            memcpy(target, (char *)stored->samples + (row * stored->width + column) * size, size);
        }
    }
    return MN_OK;
}

int mn_raster_finish(mn_raster *raster, mn_image **out, mn_error *error) {
    MN_TRY(develop(raster, error));
    MN_TRY(mn_image_make_finite(&raster->pixels, error));
    MN_OWNED(mn_image) grey = NULL;
    MN_TRY(raster->from_palette ? mn_image_if_grey(&raster->pixels, &grey, error) : MN_OK);
    if (raster->orientation >= 2 && raster->orientation <= 8) {
        return turn_upright(grey ? grey : &raster->pixels, raster->orientation, out, error);
    }
    if (grey) {
        *out = MN_TAKE(grey);
        return MN_OK;
    }
    mn_image *image = NULL;
    MN_TRY(MN_NEW(image, 1, error));
    *image = raster->pixels;
    raster->pixels.samples = NULL;
    *out = image;
    return MN_OK;
}
