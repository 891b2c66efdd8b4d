#pragma once

/* DINOv2 (Oquab et al. 2023), from the files that Hugging Face's transformers library saves. */

#include <meniscus/encoder.h>

#include "encoder/transformer.h"

enum { MN_DINOV2_BLOCKS = 5 };

typedef struct {
    mn_transformer_shape shape;
    int patch_side;   /* in pixels */
    int trained_grid; /* patches along a side of the images that it was trained on */
} mn_dinov2_config;

/* Reads config.json, and refuses any other kind of model by name. */
int mn_dinov2_read_config(const char *path, mn_dinov2_config *config, mn_error *error);

void mn_dinov2_blocks(const mn_dinov2_config *config, mn_feature_block blocks[MN_DINOV2_BLOCKS]);

typedef struct mn_dinov2 mn_dinov2;

int mn_dinov2_load(const mn_dinov2_config *config, const mn_archive *archive,
                   mn_arithmetic arithmetic, mn_dinov2 **out, mn_error *error);
void mn_dinov2_free(mn_dinov2 *model);
MN_DEFINE_OWNED(mn_dinov2)

/* One thread's memory. Zeroed is ready. */
typedef struct {
    mn_transformer_workspace transformer;
    mn_buffer planes, patch, tokens, normalised;
} mn_dinov2_workspace;

void mn_dinov2_workspace_clear(mn_dinov2_workspace *workspace);

int mn_dinov2_encode(const mn_dinov2 *model, mn_dinov2_workspace *workspace, const mn_view *view,
                     const mn_image *image, float *features, mn_error *error);
