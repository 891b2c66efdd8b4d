/* DINOv2 (Oquab et al. 2023). */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "encoder/patches.h"
#include "encoder/rows.h"
#include "encoder/weights.h"

enum { SIDE = 224, SMALLEST_PATCH = 7, LARGEST_TRAINED_SIDE = 4096 };

static const mn_transformer_design DESIGN = {
    .stack = "encoder.layer",
    .attention_norm = "norm1",
    .query = "attention.attention.query",
    .key = "attention.attention.key",
    .value = "attention.attention.value",
    .project = "attention.output.dense",
    .attention_factors = "layer_scale1.lambda1",
    .mlp_norm = "norm2",
    .expand = "mlp.fc1",
    .contract = "mlp.fc2",
    .mlp_factors = "layer_scale2.lambda1",
};

typedef struct {
    mn_transformer_shape shape;
    mn_patches patches;
    float *positions; /* [tokens][width]; the first includes the class token */
    mn_transformer *transformer;
    mn_norm norm;
} dinov2;

/* Each block sums up tokens[count][width], where the class token comes first, into out[width]. */
typedef void summary(const float *tokens, int count, int width, float *restrict out);

static void class_token(const float *tokens, MN_UNUSED int count, int width, float *restrict out) {
    memcpy(out, tokens, width * sizeof *out);
}

static void patch_mean(const float *tokens, int count, int width, float *restrict out) {
    memset(out, 0, width * sizeof *out);
    for (int token = 1; token < count; token++) {
        mn_row_add(out, tokens + token * width, width, out);
    }
    mn_row_scale(out, width, 1 / (float)(count - 1), out);
}

/* Follows the mean's block. */
static void patch_deviation(const float *tokens, int count, int width, float *restrict out) {
    const float *mean = out - width;
    memset(out, 0, width * sizeof *out);
    for (int token = 1; token < count; token++) {
        for (int i = 0; i < width; i++) {
            const float difference = tokens[token * width + i] - mean[i];
            out[i] += difference * difference;
        }
    }
    for (int i = 0; i < width; i++) {
        out[i] = sqrtf(out[i] / (float)(count - 1));
    }
}

static void patch_maximum(const float *tokens, int count, int width, float *restrict out) {
    memcpy(out, tokens + width, width * sizeof *out);
    for (int token = 2; token < count; token++) {
        for (int i = 0; i < width; i++) {
            out[i] = tokens[token * width + i] > out[i] ? tokens[token * width + i] : out[i];
        }
    }
}

/* Middle layers keep the texture that the last layer abstracts away. */
static const struct {
    const char *name;
    int quarters; /* of the way through the layers */
    summary *summarise;
} BLOCKS[] = {
    {"cls", 2, class_token}, {"mean", 3, patch_mean},   {"std", 3, patch_deviation},
    {"cls", 4, class_token}, {"max", 4, patch_maximum},
};

static int block_depth(mn_transformer_shape shape, int block) {
    return shape.layers * BLOCKS[block].quarters / 4;
}

static int patch_side(mn_settings settings) {
    return (int)mn_setting(settings, "patch_size", 14);
}

static int trained_side(mn_settings settings) {
    return (int)mn_setting(settings, "image_size", SIDE);
}

static int outline(mn_settings settings, mn_tower_outline *out, mn_error *error) {
    if (json_is_true(json_object_get(settings.values, "use_swiglu_ffn"))) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s describes a DINOv2 with SwiGLU; Meniscus runs those with GELU: the "
                       "small, base and large ones",
                       settings.path);
    }
    MN_TRY(mn_setting_require(settings, "hidden_act", "gelu", error));
    const int patch = patch_side(settings);
    const int trained = trained_side(settings);
    if (patch < SMALLEST_PATCH || SIDE % patch != 0 || trained < patch ||
        trained > LARGEST_TRAINED_SIDE) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s has patch_size %d and image_size %d; Meniscus needs patches of %d "
                       "pixels or more that divide %d, and images of at most %d",
                       settings.path, patch, trained, SMALLEST_PATCH, SIDE, LARGEST_TRAINED_SIDE);
    }
    const int tokens = 1 + (SIDE / patch) * (SIDE / patch);
    const double mlp_width =
        mn_setting(settings, "hidden_size", 768) * mn_setting(settings, "mlp_ratio", 4);
    *out = (mn_tower_outline){
        .shape = {.mlp_width = (int)fmin(mlp_width, 1e6),
                  .epsilon = 1e-6F,
                  .tokens = tokens,
                  .rows = tokens},
        .block_count = MN_COUNT(BLOCKS),
        .side = SIDE,
        .grid = patch < SIDE ? SIDE / patch : 0,
        .pixels = MN_IMAGENET_SCALE,
    };
    MN_TRY(mn_transformer_read_shape(settings, &out->shape, error));
    for (int i = 0; i < MN_COUNT(BLOCKS); i++) {
        mn_feature_block *block = &out->blocks[i];
        *block = (mn_feature_block){.width = out->shape.width, .kind = MN_BLOCK_EMBEDDING};
        snprintf(block->name, sizeof block->name, "%s%d", BLOCKS[i].name,
                 block_depth(out->shape, i));
    }
    return MN_OK;
}

typedef struct {
    int source;
    float weight;
} tap;

/* One of the four that make `target`, in PyTorch's bicubic resizing: Keys' kernel with a = -0.75,
 * cell centres aligned, edges repeated, and no antialiasing. */
static tap cubic_tap(int target, int targets, int sources, int which) {
    const double centre = (target + 0.5) * sources / targets - 0.5;
    const double source = floor(centre) - 1 + which;
    const double x = fabs(centre - source);
    const double weight =
        x <= 1 ? (1.25 * x - 2.25) * x * x + 1 : -0.75 * (((x - 5) * x + 8) * x - 4);
    return (tap){(int)fmin(fmax(source, 0), sources - 1), (float)weight};
}

/* The position embeddings were learnt on another grid of patches, and are resized to ours. */
static int load_positions(dinov2 *self, const mn_archive *archive, int trained_grid,
                          mn_error *error) {
    const int width = self->shape.width;
    const int grid = SIDE / self->patches.side;
    MN_OWNED(mn_tensor) first = NULL;
    MN_OWNED(mn_tensor) trained = NULL;
    MN_TRY(mn_weights_read(archive, width, &first, error, "embeddings.cls_token"));
    MN_TRY(mn_weights_read(archive, (1LL + trained_grid * trained_grid) * width, &trained, error,
                           "embeddings.position_embeddings"));
    MN_TRY(MN_NEW_ZEROED(self->positions, self->shape.tokens * width, error));
    mn_row_add(first->data, trained->data, width, self->positions);
    for (int patch = 0; patch < grid * grid; patch++) {
        float *position = self->positions + (1 + patch) * width;
        for (int which = 0; which < 16; which++) {
            const tap y = cubic_tap(patch / grid, grid, trained_grid, which / 4);
            const tap x = cubic_tap(patch % grid, grid, trained_grid, which % 4);
            const float *source = trained->data + (1 + y.source * trained_grid + x.source) * width;
            for (int i = 0; i < width; i++) {
                position[i] += y.weight * x.weight * source[i];
            }
        }
    }
    return MN_OK;
}

static int load(void *network, const mn_tower_source *source, mn_error *error) {
    dinov2 *self = network;
    const int patch = patch_side(source->settings);
    self->shape = source->outline.shape;
    MN_TRY(mn_patches_load(source, "embeddings.patch_embeddings.projection", patch, &self->patches,
                           error));
    MN_TRY(load_positions(self, source->archive, trained_side(source->settings) / patch, error));
    MN_TRY(mn_norm_load(source->archive, "layernorm", self->shape, &self->norm, error));
    return mn_transformer_load(source->archive, &DESIGN, self->shape, source->arithmetic,
                               &self->transformer, error);
}

static void clear(void *network) {
    dinov2 *self = network;
    mn_linear_free(self->patches.linear);
    free(self->positions);
    mn_transformer_free(self->transformer);
    mn_norm_clear(&self->norm);
}

/* Patches cover for their neighbours, so each is left out together with those around it. */
static int summarise_without_each(const dinov2 *self, int block, const float *tokens,
                                  mn_tower_workspace *workspace, mn_error *error) {
    const int width = self->shape.width;
    const int grid = SIDE / self->patches.side;
    const int reach = grid / 16;
    const int patches = BLOCKS[block].summarise == class_token ? 0 : grid * grid;
    MN_TRY(
        mn_buffer_reserve(&workspace->spare[1], self->shape.tokens * width, sizeof(float), error));
    float *kept = memcpy(workspace->spare[1].data, tokens, width * sizeof *kept);
    for (int centre = 0; centre < grid * grid; centre++) {
        int count = 1;
        for (int i = 0; i < patches; i++) {
            if (abs(i % grid - centre % grid) > reach || abs(i / grid - centre / grid) > reach) {
                memcpy(kept + width * count++, tokens + (1 + i) * width, width * sizeof *kept);
            }
        }
        float *row = workspace->without->data + (1 + centre) * workspace->without->shape[1];
        BLOCKS[block].summarise(kept, count, width, row + block * width);
    }
    return MN_OK;
}

static int encode(const void *network, mn_tower_workspace *workspace, float *features,
                  mn_error *error) {
    const dinov2 *self = network;
    const int count = self->shape.tokens;
    const int width = self->shape.width;
    MN_TRY(mn_buffer_reserve(&workspace->tokens, count * width, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->spare[0], count * width, sizeof(float), error));
    float *tokens = workspace->tokens.data;
    float *normalised = workspace->spare[0].data;
    memset(tokens, 0, width * sizeof *tokens);
    MN_TRY(mn_patches_embed(&self->patches, workspace, tokens + width, error));
    mn_row_add(tokens, self->positions, count * width, tokens);

    for (int block = 0, done = 0; block < MN_COUNT(BLOCKS); block++) {
        const int depth = block_depth(self->shape, block);
        if (depth > done) {
            MN_TRY(mn_transformer_run(self->transformer, &workspace->transformer, done, depth,
                                      (mn_sequences){tokens, &count, 1}, error));
            for (int token = 0; token < count; token++) {
                mn_norm_apply(&self->norm, tokens + token * width, normalised + token * width);
            }
            done = depth;
        }
        BLOCKS[block].summarise(normalised, count, width, features + block * width);
        if (workspace->without) {
            MN_TRY(summarise_without_each(self, block, normalised, workspace, error));
        }
    }
    return MN_OK;
}

const mn_tower_kind MN_DINOV2 = {
    .type = "dinov2",
    .medium = MN_READS_IMAGES,
    .rounding = MN_EIGHT_BITS,
    .outline = outline,
    .size = sizeof(dinov2),
    .load = load,
    .clear = clear,
    .encode = encode,
};
