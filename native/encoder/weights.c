#include "encoder/weights.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/vectorise.h"
#include "encoder/notes.h"
#include "encoder/rows.h"

/* A file younger than this could change again without its times changing. */
enum { SETTLING_SECONDS = 2 };

/* Far above any trained weight, and low enough that scaling and quantising cannot overflow. */
static const float LARGEST_WEIGHT = 1e6F;

int mn_weights_digest(const char *path, mn_extent part, char text[MN_DIGEST_TEXT_SIZE],
                      mn_error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return MN_FAIL_SYSTEM(error, "read", path);
    }
    const long long state[] = {
        facts.st_dev,          facts.st_ino,         facts.st_size,         facts.st_mtim.tv_sec,
        facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec, part.offset};
    const mn_digest key = mn_digest_of_bytes(state, sizeof state);
    mn_digest digest;
    text[MN_DIGEST_TEXT_SIZE - 1] = '\0';
    if (mn_note_recall("hashes", key, text, MN_DIGEST_TEXT_SIZE - 1) &&
        mn_digest_from_text(text, &digest, NULL) == MN_OK) {
        return MN_OK;
    }
    const bool settled = time(NULL) - facts.st_ctim.tv_sec >= SETTLING_SECONDS;
    if (part.offset > 0) {
        digest = mn_digest_of_bytes(part.bytes, part.size);
    } else { /* reading, unlike mapping, does not add the file to the process's memory */
        MN_TRY(mn_digest_of_file(path, &digest, error));
    }
    mn_digest_to_text(&digest, text);
    if (settled) {
        mn_note_remember("hashes", key, text, MN_DIGEST_TEXT_SIZE - 1);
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

int mn_weights_linear(const mn_archive *archive, const char *name, const float *factors,
                      mn_linear_shape shape, mn_linear **out, mn_error *error) {
    MN_OWNED(mn_tensor) weights = NULL;
    MN_OWNED(mn_tensor) bias = NULL;
    MN_TRY(
        mn_weights_read(archive, shape.outputs * shape.inputs, &weights, error, "%s.weight", name));
    MN_TRY(mn_weights_read(archive, shape.outputs, &bias, error, "%s.bias", name));
    for (int i = 0; factors && i < shape.outputs; i++) {
        float *row = weights->data + i * shape.inputs;
        mn_row_scale(row, shape.inputs, factors[i], row);
        bias->data[i] *= factors[i];
    }
    return mn_linear_new(shape, weights->data, bias->data, out, error);
}
