#pragma once

/* What each kind of pretrained network provides. Each has a file, and a line in checkpoint.c. */

#include <meniscus/encoder.h>
#include <meniscus/tensor.h>

#include "encoder/transformer.h"

typedef enum { MN_READS_IMAGES, MN_READS_TEXT } mn_medium;

enum { MN_TOWER_MOST_BLOCKS = 5, MN_CHANNELS = 3 };

/* How a network was taught to see each channel's values, from 0 to 1. */
typedef struct {
    float mean[MN_CHANNELS], deviation[MN_CHANNELS];
} mn_pixel_scale;

static const mn_pixel_scale MN_IMAGENET_SCALE = {{0.485F, 0.456F, 0.406F},
                                                 {0.229F, 0.224F, 0.225F}};

/* What is known of a network before its weights are read. */
typedef struct {
    mn_transformer_shape shape; /* only its layers, unless it is a transformer */
    mn_feature_block blocks[MN_TOWER_MOST_BLOCKS];
    int block_count;
    int side; /* of an image, in pixels */
    int grid; /* patches along that side, if it can fill a workspace's `without` */
    mn_pixel_scale pixels;
} mn_tower_outline;

/* One thread's memory. Zeroed is ready. */
typedef struct {
    mn_transformer_workspace transformer;
    mn_buffer planes, patch, tokens, spare[2];
    mn_tensor *without; /* if set, row 1 + i gets the features without the patches around i */
} mn_tower_workspace;

static inline void mn_tower_workspace_clear(mn_tower_workspace *workspace) {
    mn_transformer_workspace_clear(&workspace->transformer);
    mn_buffer_clear(&workspace->planes);
    mn_buffer_clear(&workspace->patch);
    mn_buffer_clear(&workspace->tokens);
    mn_buffer_clear(&workspace->spare[0]);
    mn_buffer_clear(&workspace->spare[1]);
}

/* All that a network is loaded from. */
typedef struct {
    mn_settings settings;
    mn_tower_outline outline;
    mn_archive *archive;
    mn_arithmetic arithmetic;
} mn_tower_source;

typedef struct {
    const char *type; /* config.json's model_type */
    mn_medium medium;
    mn_rounding rounding; /* unless float32 is asked for */

    /* Fills a zeroed outline, or refuses settings that cannot be run. */
    int (*outline)(mn_settings settings, mn_tower_outline *outline, mn_error *error);

    /* `load` fills a zeroed network of `size` bytes. `clear` undoes as much as it did. */
    size_t size;
    int (*load)(void *network, const mn_tower_source *source, mn_error *error);
    void (*clear)(void *network);

    /* For images: from the workspace's planes[channels][side][side], already scaled. A network
     * for text is an mn_text_tower instead. */
    int (*encode)(const void *network, mn_tower_workspace *workspace, float *features,
                  mn_error *error);
} mn_tower_kind;

extern const mn_tower_kind MN_DINOV2, MN_SIGLIP_IMAGE, MN_RESNET, MN_SIGLIP_TEXT, MN_BERT;
