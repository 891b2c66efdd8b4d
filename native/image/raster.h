#pragma once

/* What lies between the decoders and an mn_image. A decoder's errors give only the cause, and the
 * caller adds the file's name. */

#include <stdbool.h>
#include <stdio.h>

#include "image/image.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the decoders assume little-endian");

/* Pixels as a file stores them. */
typedef struct {
    mn_image pixels;     /* its channels are grey, RGB or CMYK, and then any alpha */
    bool alpha;          /* the last channel is opacity */
    bool premultiplied;  /* and the others have been multiplied by it */
    bool inverted;       /* the other channels count down from `full` */
    bool from_palette;   /* so three equal channels only mean grey */
    float full;          /* white, opaque, or solid ink */
    int orientation;     /* as in TIFF and EXIF; anything but 2 to 8 is upright */
    long long file_size; /* the least that the headers promise; 0 if they do not say */
} mn_raster;

/* Checks the size, and sets `pixels`, without samples, and the usual `full`. */
int mn_raster_describe(mn_raster *raster, long long width, long long height, int channels,
                       int format, mn_error *error);
int mn_raster_allocate(mn_raster *raster, mn_error *error);

/* Makes the pixels upright, opaque, and grey or RGB. It uses the raster up. */
int mn_raster_finish(mn_raster *raster, mn_image **out, mn_error *error);

void mn_raster_close(mn_raster *raster);
#define MN_SCOPED_RASTER __attribute__((cleanup(mn_raster_close))) mn_raster

/* Takes the orientation from an EXIF block, which starts with its TIFF header. */
int mn_raster_read_exif(mn_raster *raster, const void *block, size_t size, mn_error *error);

#define MN_FAIL_CUT_SHORT(error) MN_FAIL(error, MN_DAMAGED, "the file is cut short")

/* Reads one image from the start of a stream. With `headers_only` it stops once the raster is
 * described. */
typedef int mn_decoder(FILE *stream, bool headers_only, mn_raster *raster, mn_error *error);
mn_decoder mn_decode_png, mn_decode_jpeg, mn_decode_bmp, mn_decode_pnm;

typedef struct {
    unsigned long long offset; /* of a TIFF page's directory */
    int format;
    bool doubtful; /* the file may end before the page does */
} mn_page;

/* Grows `*pages`, which the caller frees even after a failure. */
int mn_list_tiff_pages(FILE *stream, mn_page **pages, int *count, mn_error *error);
int mn_decode_tiff_page(FILE *stream, mn_page place, mn_raster *raster, mn_error *error);
