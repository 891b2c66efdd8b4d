/* Tells what a file holds from its first bytes, and hands it to that decoder. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "image/raster.h"

typedef struct {
    int offset, size;
    const char *magic;
    mn_decoder *decode;  /* null for TIFF, which has pages, and for what is refused */
    const char *refused; /* the name of a kind that is known but not read */
} file_kind;

#define AT(offset, magic) offset, sizeof(magic) - 1, magic
static const file_kind KINDS[] = {
    {AT(0, "\x89PNG"), mn_decode_png, NULL},
    {AT(0, "\xff\xd8\xff"), mn_decode_jpeg, NULL},
    {AT(0, "II*\0"), NULL, NULL},
    {AT(0, "MM\0*"), NULL, NULL},
    {AT(0, "II+\0"), NULL, NULL},
    {AT(0, "MM\0+"), NULL, NULL},
    {AT(0, "BM"), mn_decode_bmp, NULL},
    {AT(0, "P1"), mn_decode_pnm, NULL},
    {AT(0, "P2"), mn_decode_pnm, NULL},
    {AT(0, "P3"), mn_decode_pnm, NULL},
    {AT(0, "P4"), mn_decode_pnm, NULL},
    {AT(0, "P5"), mn_decode_pnm, NULL},
    {AT(0, "P6"), mn_decode_pnm, NULL},
    {AT(0, "GIF87a"), NULL, "GIF"},
    {AT(0, "GIF89a"), NULL, "GIF"},
    {AT(8, "WEBPVP8"), NULL, "WebP"},
    {AT(4, "ftyphei"), NULL, "HEIC"},
    {AT(4, "ftypmif1"), NULL, "HEIC"},
    {AT(4, "ftypavif"), NULL, "AVIF"},
    {AT(4, "jP  \r\n"), NULL, "JPEG 2000"},
    {AT(4, "JXL \r\n"), NULL, "JPEG XL"},
};

static const char *const EXTENSIONS[] = {
    ".png", ".jpg", ".jpeg", ".jpe",  ".jfif", ".tif",  ".tiff", ".bmp", ".pbm", ".pgm",
    ".ppm", ".pnm", ".gif",  ".webp", ".heic", ".heif", ".avif", ".jp2", ".jxl"};

/* It holds no descriptor: each call opens the path anew, so threads share nothing. */
struct mn_image_file {
    char *path;
    mn_page *pages;
    int count;
};

typedef struct {
    FILE *stream;
    const file_kind *kind;
} source;

static void close_source(source *self) {
    mn_stream_close(&self->stream);
}
#define SCOPED_SOURCE __attribute__((cleanup(close_source))) source

static int open_source(const char *path, source *self, mn_error *error) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return MN_FAIL(error, MN_INVALID, "it is not a file");
    }
    self->stream = fopen(path, "re");
    char head[16];
    const ssize_t size = self->stream ? pread(fileno(self->stream), head, sizeof head, 0) : -1;
    if (size < 0) {
        return MN_FAIL(error, MN_SYSTEM, "%m");
    }
    if (size == 0) {
        return MN_FAIL(error, MN_DAMAGED, "the file is empty");
    }
    for (const file_kind *kind = KINDS; kind < KINDS + MN_COUNT(KINDS); kind++) {
        if (kind->offset + kind->size <= size &&
            memcmp(head + kind->offset, kind->magic, kind->size) == 0) {
            self->kind = kind;
            return kind->refused
                       ? MN_FAIL(error, MN_UNSUPPORTED,
                                 "%s images are not read; convert it to PNG or TIFF", kind->refused)
                       : MN_OK;
        }
    }
    return MN_FAIL(error, MN_UNSUPPORTED,
                   "it is not a PNG, JPEG, TIFF, BMP, PBM, PGM or PPM image");
}

/* Puts the image's name before a failure's cause. `page` counts from 1; 0 is the whole file. */
static void name_failure(int status, const char *path, int page, mn_error *error) {
    if (status != MN_OK && error && page > 0) {
        mn_error_set(error, status, "cannot read %s#%d: %s", path, page, error->message);
    } else if (status != MN_OK && error) {
        mn_error_set(error, status, "cannot read %s: %s", path, error->message);
    }
}

/* A look that costs far less than decoding. */
static bool looks_whole(const source *opened, const mn_raster *raster) {
    const char *ending = opened->kind->decode == mn_decode_png    ? "IEND\xae\x42\x60\x82"
                         : opened->kind->decode == mn_decode_jpeg ? "\xff\xd9"
                                                                  : NULL;
    const int descriptor = fileno(opened->stream);
    char tail[8];
    if (!ending) {
        return raster->file_size > 0 && pread(descriptor, tail, 1, raster->file_size - 1) == 1;
    }
    const ssize_t size = (ssize_t)strlen(ending);
    return pread(descriptor, tail, size, lseek(descriptor, 0, SEEK_END) - size) == size &&
           memcmp(tail, ending, size) == 0;
}

static int list_pages(const char *path, mn_image_file **out, mn_error *error) {
    SCOPED_SOURCE opened = {0};
    MN_TRY(open_source(path, &opened, error));
    MN_OWNED(mn_image_file) file = NULL;
    MN_TRY(MN_NEW_ZEROED(file, 1, error));
    MN_TRY(MN_FORMAT(file->path, error, "%s", path));
    if (opened.kind->decode) {
        mn_raster raster = {0};
        MN_TRY(opened.kind->decode(opened.stream, true, &raster, error));
        MN_TRY(MN_NEW(file->pages, 1, error));
        file->pages[file->count++] =
            (mn_page){.format = raster.pixels.format, .doubtful = !looks_whole(&opened, &raster)};
    } else {
        MN_TRY(mn_list_tiff_pages(opened.stream, &file->pages, &file->count, error));
    }
    *out = MN_TAKE(file);
    return MN_OK;
}

int mn_image_file_open(const char *path, mn_image_file **out, mn_error *error) {
    const int status = list_pages(path, out, error);
    name_failure(status, path, 0, error);
    return status;
}

void mn_image_file_free(mn_image_file *file) {
    if (file) {
        free(file->path);
        free(file->pages);
        free(file);
    }
}

int mn_image_file_pages(const mn_image_file *file) {
    return file->count;
}

int mn_image_file_format(const mn_image_file *file, int page) {
    return page >= 0 && page < file->count ? file->pages[page].format : -1;
}

bool mn_image_file_is_doubtful(const mn_image_file *file, int page) {
    return file->pages[page].doubtful;
}

static int decode_page(const char *path, mn_page page, mn_image **out, mn_error *error) {
    SCOPED_SOURCE opened = {0};
    MN_TRY(open_source(path, &opened, error));
    MN_SCOPED_RASTER raster = {0};
    MN_TRY(opened.kind->decode ? opened.kind->decode(opened.stream, false, &raster, error)
                               : mn_decode_tiff_page(opened.stream, page, &raster, error));
    if (raster.pixels.format != page.format) {
        return MN_FAIL(error, MN_DAMAGED, "it changed while it was being read");
    }
    return mn_raster_finish(&raster, out, error);
}

int mn_image_file_decode(const mn_image_file *file, int page, mn_image **out, mn_error *error) {
    if (page < 0 || page >= file->count) {
        return MN_FAIL(error, MN_INVALID, "cannot read %s#%lld: the file has %d page%s", file->path,
                       page + 1LL, file->count, file->count == 1 ? "" : "s");
    }
    const int status = decode_page(file->path, file->pages[page], out, error);
    name_failure(status, file->path, file->count > 1 ? page + 1 : 0, error);
    return status;
}

int mn_image_read(const char *path, int page, mn_image **out, mn_error *error) {
    MN_OWNED(mn_image_file) file = NULL;
    MN_TRY(mn_image_file_open(path, &file, error));
    return mn_image_file_decode(file, page, out, error);
}

bool mn_image_file_is_meant(const char *path) {
    const char *name = basename(path);
    if (strncmp(name, "._", 2) == 0) {
        return false; /* where macOS keeps another file's attributes */
    }
    if (mn_has_extension(name, EXTENSIONS, MN_COUNT(EXTENSIONS))) {
        return true;
    }
    SCOPED_SOURCE opened = {0};
    open_source(path, &opened, NULL);
    /* A note may start with any two letters, so those need a sound header after them. */
    mn_raster raster = {0};
    return opened.kind && (opened.kind->size > 2 ||
                           opened.kind->decode(opened.stream, true, &raster, NULL) != MN_DAMAGED);
}
