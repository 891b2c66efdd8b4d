/* PBM, PGM and PPM: P1 to P3 hold their samples as text, and P4 to P6 as bytes. */
#include <limits.h>

#include "image/raster.h"

static bool is_blank(int letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static bool is_digit(int letter) {
    return letter >= '0' && letter <= '9';
}

/* A comment reads as the line break that ends it. */
static int next_letter(FILE *stream) {
    int letter = getc_unlocked(stream);
    if (letter == '#') {
        while (letter != '\n' && letter != '\r' && letter != EOF) {
            letter = getc_unlocked(stream);
        }
    }
    return letter;
}

static int next_word(FILE *stream) {
    int letter = ' ';
    while (is_blank(letter)) {
        letter = next_letter(stream);
    }
    return letter;
}

/* Also takes the one blank that ends the number. Negative if there is no such number. */
static long long next_number(FILE *stream) {
    long long number = 0;
    int letter = next_word(stream);
    if (!is_digit(letter)) {
        return -1;
    }
    for (; is_digit(letter) && number <= INT_MAX; letter = next_letter(stream)) {
        number = 10 * number + (letter - '0');
    }
    return is_blank(letter) || letter == EOF ? number : -1;
}

static int fail_malformed(FILE *stream, mn_error *error) {
    return feof(stream) ? MN_FAIL_CUT_SHORT(error)
                        : MN_FAIL(error, MN_DAMAGED, "the PBM, PGM or PPM data is damaged");
}

/* The next sample, or a negative number. `byte` carries packed bits along a row. */
static long long next_sample(FILE *stream, int kind, bool wide, long long column, int *byte) {
    if (kind == 1) {
        const int letter = next_word(stream);
        return letter == '0' ? 1 : letter == '1' ? 0 : -1;
    }
    if (kind <= 3) {
        return next_number(stream);
    }
    if (kind > 4 || column % 8 == 0) {
        *byte = getc_unlocked(stream);
    }
    if (kind == 4) {
        return *byte < 0 ? -1 : !(*byte << column % 8 & 0x80);
    }
    const int low = wide ? getc_unlocked(stream) : 0;
    return low < 0 ? -1 : wide ? *byte * 256 + low : *byte;
}

int mn_decode_pnm(FILE *stream, bool headers_only, mn_raster *raster, mn_error *error) {
    getc_unlocked(stream);
    const int kind = getc_unlocked(stream) - '0';
    const bool spaced = is_blank(next_letter(stream));
    const long long width = next_number(stream);
    const long long height = next_number(stream);
    const long long greatest = kind % 3 == 1 ? 1 : next_number(stream);
    if (!spaced || width < 0 || height < 0 || greatest < 1 || greatest > UINT16_MAX ||
        (kind <= 3 && !is_digit(ungetc(next_word(stream), stream)))) {
        return fail_malformed(stream, error);
    }
    const bool wide = greatest > UINT8_MAX;
    MN_TRY(mn_raster_describe(raster, width, height, kind % 3 == 0 ? 3 : 1,
                              wide ? MN_SAMPLES_U16 : MN_SAMPLES_U8, error));
    const long long length = width * raster->pixels.channels;
    raster->file_size = kind > 4 ? ftell(stream) + length * height * (1 + wide) : 0;
    if (headers_only) {
        return MN_OK;
    }

    MN_TRY(mn_raster_allocate(raster, error));
    if (kind > 4 && greatest == UINT8_MAX) {
        return fread(raster->pixels.samples, length * height, 1, stream) ? MN_OK
                                                                         : MN_FAIL_CUT_SHORT(error);
    }
    const float gain = wide ? 1 : UINT8_MAX / (float)greatest;
    int byte = 0;
    for (long long y = 0; y < height; y++) {
        for (long long i = 0; i < length; i++) {
            const long long sample = next_sample(stream, kind, wide, i, &byte);
            if (sample < 0 || sample > greatest) {
                return fail_malformed(stream, error);
            }
            mn_image_put(&raster->pixels, y * length + i, (float)sample * gain);
        }
    }
    return MN_OK;
}
