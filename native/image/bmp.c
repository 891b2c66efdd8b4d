/* BMP. The usual library, stb_image, takes half a file as a success and refuses the run-length
 * coding that common tools use for grey images. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/raster.h"

enum { PLAIN, RUNS_OF_8_BITS, RUNS_OF_4_BITS, MASKED, MASKED_WITH_ALPHA = 6 };
enum { FILE_HEADER = 14, OS2_HEADER = 12, WINDOWS_HEADER = 40, LONGEST_HEADER = 124 };

typedef struct {
    uint32_t start; /* of the pixels */
    uint32_t header_size, bits, coding;
    uint32_t masks[4];       /* red, green, blue, alpha */
    uint8_t palette[256][4]; /* blue, green, red */
    bool top_down;
} bitmap;

static uint32_t little_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint32_t)bytes[i] << 8 * i;
    }
    return value;
}

static bool is_known_coding(uint32_t coding, uint32_t bits) {
    if (coding == PLAIN) {
        return bits == 1 || bits == 2 || bits == 4 || (bits % 8 == 0 && bits >= 8 && bits <= 32);
    }
    return (coding == RUNS_OF_8_BITS && bits == 8) || (coding == RUNS_OF_4_BITS && bits == 4) ||
           ((coding == MASKED || coding == MASKED_WITH_ALPHA) && (bits == 16 || bits == 32));
}

static int read_header(FILE *stream, bitmap *bmp, mn_raster *raster, mn_error *error) {
    uint8_t bytes[FILE_HEADER + LONGEST_HEADER] = {0};
    const size_t size = fread(bytes, 1, sizeof bytes, stream);
    const uint8_t *header = bytes + FILE_HEADER;
    raster->file_size = little_endian(bytes + 2, 4);
    bmp->start = little_endian(bytes + 10, 4);
    bmp->header_size = little_endian(header, 4);
    const bool os2 = bmp->header_size == OS2_HEADER;
    if ((!os2 && bmp->header_size < WINDOWS_HEADER) || bmp->header_size > LONGEST_HEADER ||
        bmp->start < FILE_HEADER + bmp->header_size) {
        return MN_FAIL(error, MN_DAMAGED, "the BMP header is damaged");
    }
    if (size < FILE_HEADER + bmp->header_size) {
        return MN_FAIL_CUT_SHORT(error);
    }
    const size_t side = os2 ? 2 : 4;
    const long long width = (int32_t)little_endian(header + 4, side);
    const long long height = (int32_t)little_endian(header + 4 + side, side);
    bmp->top_down = height < 0;
    bmp->bits = little_endian(header + 6 + 2 * side, 2);
    bmp->coding = os2 ? PLAIN : little_endian(header + 16, 4);
    if (!is_known_coding(bmp->coding, bmp->bits)) {
        return MN_FAIL(error, MN_UNSUPPORTED, "BMP of %u bits with compression %u is not read",
                       bmp->bits, bmp->coding);
    }

    const int depth = bmp->bits == 16 ? 5 : 8;
    for (int c = 0; c < 3; c++) {
        bmp->masks[c] = bmp->coding >= MASKED ? little_endian(header + WINDOWS_HEADER + 4 * c, 4)
                                              : ((1U << depth) - 1) << (2 - c) * depth;
    }
    if (bmp->coding == MASKED_WITH_ALPHA || (bmp->coding == MASKED && bmp->header_size >= 56)) {
        bmp->masks[3] = little_endian(header + WINDOWS_HEADER + 12, 4);
    }
    raster->alpha = bmp->masks[3] != 0;
    raster->from_palette = bmp->bits <= 8;
    return mn_raster_describe(raster, width, llabs(height), 3 + raster->alpha, MN_SAMPLES_U8,
                              error);
}

static int read_palette(FILE *stream, bitmap *bmp, mn_error *error) {
    const uint32_t first = FILE_HEADER + bmp->header_size;
    const uint32_t size = bmp->header_size == OS2_HEADER ? 3 : 4;
    const uint32_t count = (bmp->start - first) / size;
    if (count == 0) {
        return MN_FAIL(error, MN_DAMAGED, "the BMP has no palette");
    }
    fseek(stream, first, SEEK_SET);
    for (uint32_t i = 0; i < count && i < MN_COUNT(bmp->palette); i++) {
        if (!fread(bmp->palette[i], size, 1, stream)) {
            return MN_FAIL_CUT_SHORT(error);
        }
    }
    return MN_OK;
}

/* Pixel `x` of packed bytes: a palette index, or all of its channels. */
static uint32_t unpack(const uint8_t *bytes, long long x, uint32_t bits) {
    const uint8_t *first = bytes + x * bits / 8;
    return bits >= 8 ? little_endian(first, bits / 8)
                     : *first >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
}

/* Rows count in the file's order. */
static uint8_t *pixel_at(const bitmap *bmp, mn_image *image, long long x, long long row) {
    const long long y = bmp->top_down ? row : image->height - 1 - row;
    return (uint8_t *)image->samples + (y * image->width + x) * image->channels;
}

/* Runs may reach into a row's padding, which is passed over. */
static inline void paint(const bitmap *bmp, mn_image *image, long long x, long long row,
                         uint32_t value) {
    if (x >= image->width || row >= image->height) {
        return;
    }
    uint8_t *pixel = pixel_at(bmp, image, x, row);
    if (bmp->bits <= 8) {
        for (int c = 0; c < 3; c++) {
            pixel[c] = bmp->palette[value][2 - c];
        }
        return;
    }
    for (int c = 0; c < image->channels; c++) {
        const uint32_t mask = bmp->masks[c];
        pixel[c] = mask ? (uint8_t)lrintf((float)(value & mask) / (float)mask * UINT8_MAX) : 0;
    }
}

/* Cameras write 8 or 24 bits, so those get a quicker loop. */
static void paint_row(const bitmap *bmp, mn_image *image, int row, const uint8_t *bytes) {
    const long long width = image->width;
    if (bmp->bits != 8 && bmp->bits != 24) {
        for (long long x = 0; x < width; x++) {
            paint(bmp, image, x, row, unpack(bytes, x, bmp->bits));
        }
        return;
    }
    const bool indexed = bmp->bits == 8;
    uint8_t *restrict pixels = pixel_at(bmp, image, 0, row);
    for (long long x = 0; x < width; x++) {
        const uint8_t *colour = indexed ? bmp->palette[bytes[x]] : bytes + 3 * x;
        for (int c = 0; c < 3; c++) {
            pixels[3 * x + c] = colour[2 - c];
        }
    }
}

static int read_rows(FILE *stream, const bitmap *bmp, mn_image *image, mn_error *error) {
    const long long size = ((long long)image->width * bmp->bits + 31) / 32 * 4;
    MN_SCOPED uint8_t *bytes = NULL;
    MN_TRY(MN_NEW(bytes, size, error));
    for (int row = 0; row < image->height; row++) {
        if (!fread(bytes, size, 1, stream)) {
            return MN_FAIL_CUT_SHORT(error);
        }
        paint_row(bmp, image, row, bytes);
    }
    return MN_OK;
}

/* Each code is a count and a byte to repeat, or else 0 and one of these, or else 0 and the number
 * of plain pixels that follow. Pixels that the codes pass over are black. */
static int read_runs(FILE *stream, const bitmap *bmp, mn_image *image, mn_error *error) {
    enum { END_OF_ROW, END_OF_IMAGE, JUMP };
    memset(image->samples, 0, mn_image_bytes(image));
    long long x = 0;
    long long row = 0;
    uint8_t code[2];
    uint8_t bytes[256];
    while (fread(code, 2, 1, stream)) {
        if (code[0] > 0) {
            for (int i = 0; i < code[0]; i++) {
                paint(bmp, image, x++, row, unpack(code + 1, bmp->bits == 4 && i % 2, bmp->bits));
            }
        } else if (code[1] == END_OF_IMAGE) {
            return MN_OK;
        } else if (code[1] == END_OF_ROW) {
            x = 0;
            row++;
        } else if (code[1] == JUMP && fread(bytes, 2, 1, stream)) {
            x += bytes[0];
            row += bytes[1];
        } else if (fread(bytes, (code[1] * bmp->bits + 15) / 16 * 2, 1, stream)) {
            for (int i = 0; i < code[1]; i++) {
                paint(bmp, image, x++, row, unpack(bytes, i, bmp->bits));
            }
        }
    }
    return MN_FAIL_CUT_SHORT(error);
}

int mn_decode_bmp(FILE *stream, bool headers_only, mn_raster *raster, mn_error *error) {
    bitmap bmp = {0};
    MN_TRY(read_header(stream, &bmp, raster, error));
    if (headers_only) {
        return MN_OK;
    }
    if (raster->from_palette) {
        MN_TRY(read_palette(stream, &bmp, error));
    }
    MN_TRY(mn_raster_allocate(raster, error));
    fseek(stream, bmp.start, SEEK_SET);
    if (bmp.coding == RUNS_OF_8_BITS || bmp.coding == RUNS_OF_4_BITS) {
        return read_runs(stream, &bmp, &raster->pixels, error);
    }
    return read_rows(stream, &bmp, &raster->pixels, error);
}
