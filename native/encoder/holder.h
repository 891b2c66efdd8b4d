#pragma once

/* An exported model may hold its encoders: each one's config.json as a text, and its
 * model.safetensors, byte for byte, as a tensor. Their hashes and features are then unchanged. */

#include <meniscus/digest.h>
#include <meniscus/encoder.h>
#include <stdbool.h>

#include "archive/archive.h"
#include "encoder/settings.h"

/* Whether an archive's entry is one of those. */
bool mn_is_held(const char *entry);

/* The caller frees the last three even after a failure. `place` names the settings in errors. */
int mn_holder_open(const char *holder, const char *name, char **place, mn_settings *settings,
                   mn_archive **weights, mn_error *error);

/* The two entries for one encoder, and what they point into. Zeroed is empty. */
typedef struct {
    mn_archive_entry settings, weights;
    mn_archive *archive;
    char digest[MN_DIGEST_TEXT_SIZE];
} mn_holding;

/* Opens an encoder, to be held under `name`. */
int mn_holding_make(mn_encoder_options options, const char *name, mn_holding *holding,
                    mn_error *error);
void mn_holding_clear(mn_holding *holding);
