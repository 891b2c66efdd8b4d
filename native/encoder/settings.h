#pragma once

/* A pretrained model's config.json, as Hugging Face's transformers library saves it. */

#include <jansson.h>

#include "base/error.h"

typedef struct {
    json_t *values;
    const char *path; /* for messages */
} mn_settings;

/* The caller keeps `path`, and gives `values` to json_decref. */
int mn_settings_read(const char *path, mn_settings *settings, mn_error *error);

/* The settings under a key, such as those of one of two towers. */
mn_settings mn_settings_within(mn_settings settings, const char *key);

/* The library leaves out what has its default, here `otherwise`. A value that is absurd or of the
 * wrong type becomes 0 or "", which no setting accepts. */
double mn_setting(mn_settings settings, const char *key, double otherwise);
const char *mn_setting_text(mn_settings settings, const char *key, const char *otherwise);

/* Fails unless the text is absent or `only`. */
int mn_setting_require(mn_settings settings, const char *key, const char *only, mn_error *error);
