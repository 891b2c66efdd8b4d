/* TIFF, block by block: libtiff's RGBA interface would cut samples to 8 bits. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

#include "image/raster.h"

enum { MOST_SAMPLES = 8, LARGEST_SPARE_BLOCK = 1 << 28 };

typedef struct {
    TIFF *tiff;
    char complaint[200]; /* libtiff's first, or empty */
    bool lost_palette;
} reader;

/* How a page's samples are stored. */
typedef struct {
    uint16_t bits, number_kind, samples, photometric, planes;
    uint16_t *palette[3];
    float palette_gain, gain; /* to the raster's values, from a palette entry and from a sample */
} layout;

static int note_error(MN_UNUSED TIFF *tiff, void *context, MN_UNUSED const char *module,
                      const char *format, va_list arguments) {
    reader *self = context;
    if (!self->complaint[0]) {
        vsnprintf(self->complaint, sizeof self->complaint, format, arguments);
    }
    return 1;
}

/* libtiff only warns when its JPEG and fax codecs have to invent pixels, and when a palette lies
 * past the end of the file, whose indices it would then pass off as grey. */
static int note_warning(TIFF *tiff, void *context, const char *module, const char *format,
                        va_list arguments) {
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0)) {
        return note_error(tiff, context, module, format, arguments);
    }
    char warning[200];
    vsnprintf(warning, sizeof warning, format, arguments);
    ((reader *)context)->lost_palette |= strstr(warning, "IO error") && strstr(warning, "ColorMap");
    return 1;
}

static int fail_damaged(const reader *self, mn_error *error) {
    return MN_FAIL(error, MN_DAMAGED, "the TIFF data is damaged or cut short (%s)",
                   self->complaint[0] ? self->complaint : "a part is missing");
}

static void close_reader(reader *self) {
    if (self->tiff) {
        TIFFCleanup(self->tiff); /* which leaves the stream's descriptor open */
    }
}
#define SCOPED_READER __attribute__((cleanup(close_reader))) reader

/* In `mode`, "m" keeps libtiff from mapping the file, "h" from reading the first directory, and "O"
 * from reading the places of blocks until it needs them. */
static int open_reader(FILE *stream, const char *mode, reader *self, mn_error *error) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        return MN_FAIL(error, MN_NO_MEMORY, "not enough memory");
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, self);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, self);
    lseek(fileno(stream), 0, SEEK_SET);
    self->tiff = TIFFFdOpenExt(fileno(stream), "TIFF", mode, options);
    TIFFOpenOptionsFree(options);
    return self->tiff ? MN_OK : fail_damaged(self, error);
}

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise) {
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static long long long_field(TIFF *tiff, uint32_t tag, uint32_t otherwise) {
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static layout layout_of(TIFF *tiff) {
    layout page = {.bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                   .number_kind = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
                   .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1)};
    page.photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC,
                                   page.samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    const bool planar = short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    page.planes = planar ? page.samples : 1;
    if (page.number_kind == SAMPLEFORMAT_VOID) {
        page.number_kind = SAMPLEFORMAT_UINT;
    }
    return page;
}

/* These are left to libtiff's conversion to RGB. */
static bool needs_conversion(const layout *page) {
    return page->photometric == PHOTOMETRIC_YCBCR || page->photometric == PHOTOMETRIC_CIELAB;
}

static int format_of(const layout *page) {
    if (page->photometric == PHOTOMETRIC_PALETTE || needs_conversion(page)) {
        return MN_SAMPLES_U8;
    }
    if (page->number_kind != SAMPLEFORMAT_UINT || page->bits > 16) {
        return MN_SAMPLES_FLOAT;
    }
    return page->bits > 8 ? MN_SAMPLES_U16 : MN_SAMPLES_U8;
}

/* ImageJ gives a stack of over 4 GB one directory, and counts the pages in its description. */
static long promised_pages(TIFF *tiff) {
    const char *text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    const char *count = strncmp(text, "ImageJ=", 7) == 0 ? strstr(text, "\nimages=") : NULL;
    return count ? strtol(count + strlen("\nimages="), NULL, 10) : 0;
}

/* tifffile can do the same, and says so in its own description. */
static bool is_truncated(TIFF *tiff) {
    const char *text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    return text[0] == '{' && strstr(text, "\"truncated\": true");
}

static double file_size(TIFF *tiff) {
    return (double)TIFFGetSizeProc(tiff)(TIFFClientdata(tiff));
}

static bool ends_early(TIFF *tiff) {
    const uint32_t last = (TIFFIsTiled(tiff) ? TIFFNumberOfTiles : TIFFNumberOfStrips)(tiff)-1;
    const double start = (double)TIFFGetStrileOffset(tiff, last);
    return start == 0 || start + (double)TIFFGetStrileByteCount(tiff, last) > file_size(tiff);
}

/* Tools that save one page of a stack copy the description too, so the file's size decides. */
static bool hides_pages(TIFF *tiff) {
    const double page_size =
        (double)TIFFScanlineSize64(tiff) * long_field(tiff, TIFFTAG_IMAGELENGTH, 0);
    const long promised = is_truncated(tiff) ? 2 : promised_pages(tiff);
    return promised > 1 && TIFFLastDirectory(tiff) &&
           file_size(tiff) >= page_size * (double)promised;
}

/* The bytes around the last number that was read. */
typedef struct {
    TIFF *tiff;
    uint64_t start, size;
    uint8_t bytes[512];
} window;

/* 0 past the end of the file. */
static uint64_t number_at(window *self, uint64_t offset, unsigned size) {
    if (offset - self->start >= self->size || offset - self->start + size > self->size) {
        self->start = offset;
        self->size = mn_most(
            0, pread(TIFFFileno(self->tiff), self->bytes, sizeof self->bytes, (off_t)offset));
    }
    uint64_t number = 0;
    if (size <= self->size) {
        memcpy(&number, self->bytes + (offset - self->start), size);
    }
    return TIFFIsBigEndian(self->tiff) ? __builtin_bswap64(number) >> (64 - 8 * size) : number;
}

/* Follows only the links between directories; TIFFNumberOfDirectories() takes four system calls for
 * each. A chain that is broken, or comes back to a `marked` directory, is left for libtiff to name.
 */
static int check_page_count(TIFF *tiff, mn_error *error) {
    const bool big = TIFFIsBigTIFF(tiff);
    const unsigned count_size = big ? 8 : 2, entry_size = big ? 20 : 12, link_size = big ? 8 : 4;
    window near = {.tiff = tiff};
    uint64_t offset = TIFFCurrentDirOffset(tiff), marked = 0;
    for (int pages = 1; offset && offset != marked; pages++) {
        if (pages > MN_IMAGE_MOST_PAGES) {
            return MN_FAIL(error, MN_TOO_LARGE, "it is past the limit of %d pages", pages - 1);
        }
        marked = pages & (pages - 1) ? marked : offset;
        const uint64_t entries = number_at(&near, offset, count_size);
        offset = number_at(&near, offset + count_size + entries * entry_size, link_size);
    }
    return MN_OK;
}

int mn_list_tiff_pages(FILE *stream, mn_page **pages, int *count, mn_error *error) {
    SCOPED_READER self = {0};
    MN_TRY(open_reader(stream, "rmO", &self, error));
    if (hides_pages(self.tiff) || long_field(self.tiff, TIFFTAG_IMAGEDEPTH, 1) > 1) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "it is a stack that lists only its first page, as ImageJ's largest do; "
                       "save it as BigTIFF, with a page for each image");
    }
    MN_TRY(check_page_count(self.tiff, error));
    long long capacity = 0;
    while (true) {
        const long long role = long_field(self.tiff, TIFFTAG_SUBFILETYPE, 0);
        if (!(role & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))) {
            MN_TRY(MN_RESERVE(*pages, capacity, *count + 1, error));
            const layout page = layout_of(self.tiff);
            (*pages)[(*count)++] =
                (mn_page){TIFFCurrentDirOffset(self.tiff), format_of(&page), ends_early(self.tiff)};
        }
        if (TIFFLastDirectory(self.tiff)) {
            return *count ? MN_OK : MN_FAIL(error, MN_UNSUPPORTED, "it holds only thumbnails");
        }
        self.complaint[0] = '\0';
        if (!TIFFReadDirectory(self.tiff)) {
            return fail_damaged(&self, error);
        }
    }
}

/* The samples that give a pixel's colour, or 0 for a kind that is not read. */
static int count_colours(TIFF *tiff, const layout *page) {
    switch (page->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
        return 1;
    case PHOTOMETRIC_RGB:
        return 3;
    case PHOTOMETRIC_SEPARATED:
        return short_field(tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK ? 4 : 0;
    default:
        return 0;
    }
}

static int read_palette(TIFF *tiff, layout *page, mn_error *error) {
    uint16_t **palette = page->palette;
    if (page->bits > 16 || page->number_kind != SAMPLEFORMAT_UINT ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2])) {
        return MN_FAIL(error, MN_DAMAGED, "the TIFF's palette is damaged");
    }
    /* Entries should have 16 bits, but some programs write 8. */
    int used = 0;
    for (int i = 0; i < 1 << page->bits; i++) {
        used |= palette[0][i] | palette[1][i] | palette[2][i];
    }
    page->palette_gain = used <= UINT8_MAX ? 1 : used & UINT8_MAX ? 1.0F / 257 : 1.0F / 256;
    return MN_OK;
}

static int describe(TIFF *tiff, layout *page, mn_raster *raster, mn_error *error) {
    const bool whole = page->number_kind <= SAMPLEFORMAT_INT;
    const bool is_float = page->number_kind == SAMPLEFORMAT_IEEEFP &&
                          (page->bits == 16 || page->bits == 32 || page->bits == 64);
    if (!is_float && !(whole && page->bits >= 1 && (page->bits <= 32 || page->bits == 64))) {
        return MN_FAIL(error, MN_UNSUPPORTED, "TIFF samples of %d bits in format %d are not read",
                       page->bits, page->number_kind);
    }
    uint16_t extras = 0;
    const uint16_t *extra = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &extra);
    const int colours = count_colours(tiff, page);
    raster->alpha = page->samples > colours && extras && extra[0] != EXTRASAMPLE_UNSPECIFIED;
    raster->premultiplied = raster->alpha && extra[0] == EXTRASAMPLE_ASSOCALPHA;
    raster->inverted = page->photometric == PHOTOMETRIC_MINISWHITE;
    raster->from_palette = page->photometric == PHOTOMETRIC_PALETTE;
    /* Further samples beside a colour are padding; beside grey they are data that would be lost. */
    const int most = colours == 1 ? 1 + raster->alpha : MOST_SAMPLES;
    if (colours == 0 || page->samples < colours || page->samples > most) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "its %d channels (TIFF colour space %d) are not grey, RGB or CMYK",
                       page->samples, page->photometric);
    }
    MN_TRY(mn_raster_describe(
        raster, long_field(tiff, TIFFTAG_IMAGEWIDTH, 0), long_field(tiff, TIFFTAG_IMAGELENGTH, 0),
        (raster->from_palette ? 3 : colours) + raster->alpha, format_of(page), error));
    const int value_bits = page->bits - (page->number_kind == SAMPLEFORMAT_INT);
    const float greatest = whole ? ldexpf(1, value_bits) - 1 : 1;
    if (raster->pixels.format != MN_SAMPLES_U8) {
        raster->full = greatest;
    }
    page->gain = raster->full / greatest;
    return raster->from_palette ? read_palette(tiff, page, error) : MN_OK;
}

/* libtiff puts whole bytes in the machine's order; other widths are packed from the top bit down.
 * This reads eight bytes, so blocks are padded. */
static inline float unpack(const layout *page, const uint8_t *row, long long index) {
    const long long bit = index * page->bits;
    const int unused = 64 - page->bits;
    union {
        uint64_t whole;
        float single;
        double twice;
    } word;
    memcpy(&word, row + bit / 8, sizeof word);
    if (page->number_kind == SAMPLEFORMAT_IEEEFP) {
        return page->bits == 16   ? mn_from_half(word.whole & UINT16_MAX)
               : page->bits == 32 ? word.single
                                  : (float)word.twice;
    }
    const uint64_t top =
        page->bits % 8 ? __builtin_bswap64(word.whole) << bit % 8 : word.whole << unused;
    return page->number_kind == SAMPLEFORMAT_INT ? (float)((int64_t)top >> unused)
                                                 : (float)(top >> unused);
}

/* Stores `count` pixels of one plane, from the image's pixel `first` on. */
static void store_row(const layout *page, int plane, const uint8_t *row, int count, mn_image *image,
                      long long first) {
    const int step = page->samples / page->planes;
    const int size = mn_sample_size(image->format);
    const bool same_numbers = image->format == MN_SAMPLES_FLOAT
                                  ? page->number_kind == SAMPLEFORMAT_IEEEFP
                                  : !page->palette[0];
    if (same_numbers && step == image->channels && page->bits == 8 * size) {
        memcpy((char *)image->samples + first * step * size, row, (size_t)count * step * size);
        return;
    }
    for (int s = 0; s < step; s++) {
        const int sample = plane + s;
        const int channel = page->palette[0] && sample > 0 ? sample + 2 : sample;
        for (long long x = 0; x < count && channel < image->channels; x++) {
            const float value = unpack(page, row, x * step + s);
            const long long place = (first + x) * image->channels + channel;
            if (page->palette[0] && sample == 0) {
                for (int c = 0; c < 3; c++) {
                    const float entry = page->palette[c][(int)value];
                    mn_image_put(image, place + c, entry * page->palette_gain);
                }
            } else {
                mn_image_put(image, place, value * page->gain);
            }
        }
    }
}

/* Decodes the first `size` bytes of a block, which is a tile or a strip of whole rows. */
static int read_block(reader *self, uint32_t index, void *block, long long size, mn_error *error) {
    TIFF *tiff = self->tiff;
    const bool tiled = TIFFIsTiled(tiff);
    const int compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    /* For a plain block that is absent or short, libtiff would give whatever bytes lie there. */
    if (compression == COMPRESSION_NONE && (TIFFGetStrileOffset(tiff, index) == 0 ||
                                            TIFFGetStrileByteCount(tiff, index) < (uint64_t)size)) {
        return fail_damaged(self, error);
    }
    bool whole = false;
    if (compression != COMPRESSION_CCITTRLE) {
        whole =
            (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, block, size) == size;
    } else {
        /* MATLAB saves masks this way. libtiff garbles the last row if it looks ahead past the end
         * of the codes, so they get padding. They never take 8 bits for a pixel. */
        enum { PADDING = 4 };
        MN_SCOPED uint8_t *codes = NULL;
        MN_TRY(MN_NEW_ZEROED(codes, 8 * size + PADDING, error));
        const tmsize_t got =
            (tiled ? TIFFReadRawTile : TIFFReadRawStrip)(tiff, index, codes, 8 * size);
        whole = got > 0 && TIFFReadFromUserBuffer(tiff, index, codes, got + PADDING, block, size);
    }
    return whole && !self->complaint[0] ? MN_OK : fail_damaged(self, error);
}

static int read_blocks(reader *self, const layout *page, mn_raster *raster, mn_error *error) {
    TIFF *tiff = self->tiff;
    mn_image *image = &raster->pixels;
    const bool tiled = TIFFIsTiled(tiff);
    const long long across = tiled ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : image->width;
    const long long down =
        long_field(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, image->height);
    const long long row_size = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    const long long size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    if (across < 1 || down < 1 || row_size < 1 || size < 1) {
        return fail_damaged(self, error);
    }
    if (tiled && size > mn_image_bytes(image) + LARGEST_SPARE_BLOCK) {
        return MN_FAIL(error, MN_TOO_LARGE, "its tiles of %lldx%lld pixels are too large", across,
                       down);
    }
    MN_TRY(mn_raster_allocate(raster, error));
    MN_SCOPED uint8_t *block = NULL;
    MN_TRY(MN_NEW(block, size + sizeof(uint64_t), error));

    for (int plane = 0; plane < page->planes; plane++) {
        for (long long y = 0; y < image->height; y += down) {
            for (long long x = 0; x < image->width; x += across) {
                const long long rows = mn_least(down, image->height - y);
                const long long columns = mn_least(across, image->width - x);
                const uint32_t index = tiled ? TIFFComputeTile(tiff, x, y, 0, plane)
                                             : TIFFComputeStrip(tiff, y, plane);
                MN_TRY(read_block(self, index, block, tiled ? size : rows * row_size, error));
                for (long long row = 0; row < rows; row++) {
                    store_row(page, plane, block + row * row_size, (int)columns, image,
                              (y + row) * image->width + x);
                }
            }
        }
    }
    return MN_OK;
}

static int read_converted(reader *self, mn_raster *raster, mn_error *error) {
    mn_image *image = &raster->pixels;
    raster->alpha = raster->premultiplied = true;
    MN_TRY(mn_raster_describe(raster, long_field(self->tiff, TIFFTAG_IMAGEWIDTH, 0),
                              long_field(self->tiff, TIFFTAG_IMAGELENGTH, 0), 4, MN_SAMPLES_U8,
                              error));
    MN_TRY(mn_raster_allocate(raster, error));
    /* libtiff knows only four of the orientations, so it is made to leave the rows as they are. */
    TIFFSetField(self->tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    const bool done = TIFFReadRGBAImageOriented(self->tiff, image->width, image->height,
                                                image->samples, ORIENTATION_TOPLEFT, 1);
    return done && !self->complaint[0] ? MN_OK : fail_damaged(self, error);
}

int mn_decode_tiff_page(FILE *stream, mn_page place, mn_raster *raster, mn_error *error) {
    SCOPED_READER self = {0};
    MN_TRY(open_reader(stream, "rmh", &self, error));
    if (!TIFFSetSubDirectory(self.tiff, place.offset) || self.lost_palette) {
        return fail_damaged(&self, error);
    }
    self.complaint[0] = '\0'; /* about tags that libtiff could do without */
    const int compression = short_field(self.tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured(compression)) {
        return MN_FAIL(error, MN_UNSUPPORTED, "TIFF compression %d is not read", compression);
    }
    raster->orientation = short_field(self.tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    layout page = layout_of(self.tiff);
    if (needs_conversion(&page)) {
        return read_converted(&self, raster, error);
    }
    MN_TRY(describe(self.tiff, &page, raster, error));
    return read_blocks(&self, &page, raster, error);
}
