#pragma once

/* A pretrained network in a folder. It holds the weights' file open from the start, and swaps it
 * for the network when that is first needed. */

#include <meniscus/digest.h>
#include <pthread.h>

#include "encoder/tower.h"

typedef struct {
    const mn_tower_kind *kind;
    char *name;   /* opens it again from anywhere */
    char *recipe; /* changes whenever the results would */
    char weights[MN_DIGEST_TEXT_SIZE];
    int precision; /* never MN_PRECISION_FASTEST */
    mn_tower_source source;

    char *settings_path;
    pthread_mutex_t lock;
    void *network; /* null until loaded */
} mn_checkpoint;

/* Raise it with any change that moves an encoder's results, so that cached ones are not reused.
 * If they move by more than rounding, raise FEATURES in model/model.c too. */
enum { MN_RECIPE_VERSION = 5 };

/* Reads a config.json, and refuses by name a model that cannot be run on the medium. */
int mn_checkpoint_check(const char *path, mn_medium medium, const mn_tower_kind **kind,
                        mn_error *error);

int mn_checkpoint_open(mn_encoder_options options, mn_medium medium, mn_checkpoint **out,
                       mn_error *error);
void mn_checkpoint_free(mn_checkpoint *checkpoint);
MN_DEFINE_OWNED(mn_checkpoint)

/* Any thread may call it, any number of times. */
int mn_checkpoint_load(mn_checkpoint *checkpoint, mn_error *error);
