#include "encoder/weights.h"

#include <limits.h>
#include <math.h>
#include <meniscus/folders.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/vectorise.h"

/* A file younger than this could change again without its times changing. */
enum { SETTLING_SECONDS = 2 };

/* Far above any trained weight, and low enough that scaling and quantising cannot overflow. */
static const float LARGEST_WEIGHT = 1e6F;

static bool recall(const char *note, char text[MN_DIGEST_TEXT_SIZE]) {
    FILE *stream = fopen(note, "re");
    if (!stream) {
        return false;
    }
    mn_digest digest;
    const bool whole = fgets(text, MN_DIGEST_TEXT_SIZE, stream) &&
                       mn_digest_from_text(text, &digest, NULL) == MN_OK;
    fclose(stream);
    return whole;
}

/* A cache that cannot be written only costs time. */
static void remember(const char *folder, const char *note, const char *text) {
    MN_SCOPED_OUTPUT output = {0};
    if (mn_make_folder(folder, NULL) == MN_OK && mn_output_open(note, &output, NULL) == MN_OK) {
        fputs(text, output.stream);
        mn_output_commit(&output, NULL);
    }
}

int mn_weights_digest(const char *path, char text[MN_DIGEST_TEXT_SIZE], mn_error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return MN_FAIL_SYSTEM(error, "read", path);
    }
    const long long state[] = {facts.st_dev,         facts.st_ino,          facts.st_size,
                               facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,
                               facts.st_ctim.tv_nsec};
    mn_digest digest = mn_digest_of_bytes(state, sizeof state);
    char cache[PATH_MAX];
    MN_SCOPED char *folder = NULL;
    MN_SCOPED char *note = NULL;
    if (mn_folder_path(MN_FOLDER_CACHE, cache, sizeof cache, NULL) == MN_OK) {
        MN_TRY(MN_FORMAT(folder, error, "%s/hashes", cache));
        MN_TRY(MN_FORMAT(note, error, "%s/%s", folder, mn_digest_to_text(&digest, text)));
        if (recall(note, text)) {
            return MN_OK;
        }
    }
    const bool settled = time(NULL) - facts.st_ctim.tv_sec >= SETTLING_SECONDS;
    MN_TRY(mn_digest_of_file(path, &digest, error));
    mn_digest_to_text(&digest, text);
    if (note && settled) {
        remember(folder, note, text);
    }
    return MN_OK;
}

MN_VECTORISED static bool all_plausible(const float *values, long long count) {
    int faults = 0;
    for (long long i = 0; i < count; i++) {
        faults |= !(fabsf(values[i]) <= LARGEST_WEIGHT);
    }
    return !faults;
}

int mn_weights_read(const mn_archive *archive, long long count, mn_tensor **out, mn_error *error,
                    const char *name, ...) {
    char formatted[256];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(formatted, sizeof formatted, name, arguments);
    va_end(arguments);

    MN_OWNED(mn_tensor) tensor = NULL;
    MN_TRY(mn_archive_tensor(archive, formatted, &tensor, error));
    if (tensor->count != count) {
        return MN_FAIL(error, MN_DAMAGED,
                       "the weights \"%s\" are %lld numbers, where config.json calls for %lld",
                       formatted, tensor->count, count);
    }
    if (!all_plausible(tensor->data, count)) {
        return MN_FAIL(error, MN_DAMAGED, "the weights \"%s\" hold NaN or a number beyond %g",
                       formatted, LARGEST_WEIGHT);
    }
    *out = MN_TAKE(tensor);
    return MN_OK;
}
