#pragma once

/* A vision transformer's first step: each square of the image becomes a token. */

#include "encoder/tower.h"

typedef struct {
    mn_linear *linear; /* the owner frees it */
    int side, image_side, width;
} mn_patches;

int mn_patches_load(const mn_tower_source *source, const char *name, int side, mn_patches *patches,
                    mn_error *error);

/* From the workspace's planes to tokens[patches][width]. */
int mn_patches_embed(const mn_patches *patches, mn_tower_workspace *workspace, float *tokens,
                     mn_error *error);
