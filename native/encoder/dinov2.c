#include "encoder/dinov2.h"

#include <jansson.h>
#include <math.h>
#include <meniscus/view.h>
#include <stdio.h>
#include <string.h>

#include "encoder/rows.h"
#include "encoder/weights.h"

enum { SIDE = 224, CHANNELS = 3, SMALLEST_PATCH = 7, LARGEST_TRAINED_SIDE = 4096 };

/* ImageNet's. */
static const float PIXEL_MEAN[CHANNELS] = {0.485F, 0.456F, 0.406F};
static const float PIXEL_DEVIATION[CHANNELS] = {0.229F, 0.224F, 0.225F};

static const mn_transformer_names NAMES = {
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

struct mn_dinov2 {
    mn_dinov2_config config;
    mn_linear *embedding;
    float *positions; /* [tokens][width]; the first includes the class token */
    mn_transformer *transformer;
    mn_norm norm;
};

/* Each block sums up tokens[count][width], where the class token comes first, into out[width]. */
typedef void summary(const float *tokens, int count, int width, float *restrict out);

static void class_token(const float *tokens, __attribute__((unused)) int count, int width,
                        float *restrict out) {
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
} BLOCKS[MN_DINOV2_BLOCKS] = {
    {"cls", 2, class_token}, {"mean", 3, patch_mean},   {"std", 3, patch_deviation},
    {"cls", 4, class_token}, {"max", 4, patch_maximum},
};

static int block_depth(const mn_dinov2_config *config, int block) {
    return config->shape.layers * BLOCKS[block].quarters / 4;
}

void mn_dinov2_blocks(const mn_dinov2_config *config, mn_feature_block blocks[MN_DINOV2_BLOCKS]) {
    for (int i = 0; i < MN_DINOV2_BLOCKS; i++) {
        blocks[i] = (mn_feature_block){.width = config->shape.width, .kind = MN_BLOCK_EMBEDDING};
        snprintf(blocks[i].name, sizeof blocks[i].name, "%s%d", BLOCKS[i].name,
                 block_depth(config, i));
    }
}

static int check_kind(const json_t *settings, const char *path, mn_error *error) {
    const char *type = json_string_value(json_object_get(settings, "model_type"));
    if (!type || strcmp(type, "dinov2") != 0) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s describes a model of type \"%s\"; Meniscus runs only \"dinov2\"", path,
                       type ? type : "");
    }
    const char *activation = json_is_true(json_object_get(settings, "use_swiglu_ffn"))
                                 ? "SwiGLU"
                                 : json_string_value(json_object_get(settings, "hidden_act"));
    if (activation && strcmp(activation, "gelu") != 0) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s describes a DINOv2 with %s; Meniscus runs those with GELU: the small, "
                       "base and large ones",
                       path, activation);
    }
    return MN_OK;
}

/* A missing or absurd number becomes 0, which no setting accepts. */
static double setting(const json_t *settings, const char *key) {
    const double value = json_number_value(json_object_get(settings, key));
    return value > 0 && value < 40000 ? value : 0;
}

int mn_dinov2_read_config(const char *path, mn_dinov2_config *config, mn_error *error) {
    json_error_t problem;
    json_auto_t *settings = json_load_file(path, 0, &problem);
    if (!settings) {
        return MN_FAIL(error, MN_DAMAGED, "cannot read %s: %s", path, problem.text);
    }
    MN_TRY(check_kind(settings, path, error));
    const int patch = (int)setting(settings, "patch_size");
    const int trained_side = (int)setting(settings, "image_size");
    if (patch < SMALLEST_PATCH || SIDE % patch != 0 || trained_side < patch ||
        trained_side > LARGEST_TRAINED_SIDE) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s has patch_size %d and image_size %d; Meniscus needs patches of %d "
                       "pixels or more that divide %d, and images of at most %d",
                       path, patch, trained_side, SMALLEST_PATCH, SIDE, LARGEST_TRAINED_SIDE);
    }
    const double width = setting(settings, "hidden_size");
    const mn_transformer_shape shape = {
        .layers = (int)setting(settings, "num_hidden_layers"),
        .tokens = 1 + (SIDE / patch) * (SIDE / patch),
        .width = (int)width,
        .heads = (int)setting(settings, "num_attention_heads"),
        .mlp_width = (int)(width * setting(settings, "mlp_ratio")),
        .epsilon = (float)setting(settings, "layer_norm_eps"),
    };
    if (shape.epsilon == 0) {
        return MN_FAIL(error, MN_DAMAGED, "%s needs a positive layer_norm_eps", path);
    }
    MN_TRY(mn_transformer_check(shape, path, error));
    *config = (mn_dinov2_config){shape, patch, trained_side / patch};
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
static int load_positions(mn_dinov2 *self, const mn_archive *archive, mn_error *error) {
    const int width = self->config.shape.width;
    const int trained_grid = self->config.trained_grid;
    const int grid = SIDE / self->config.patch_side;
    MN_OWNED(mn_tensor) first = NULL;
    MN_OWNED(mn_tensor) trained = NULL;
    MN_TRY(mn_weights_read(archive, width, &first, error, "embeddings.cls_token"));
    MN_TRY(mn_weights_read(archive, (1LL + trained_grid * trained_grid) * width, &trained, error,
                           "embeddings.position_embeddings"));
    MN_TRY(MN_NEW_ZEROED(self->positions, self->config.shape.tokens * width, error));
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

static int load_embedding(mn_dinov2 *self, const mn_archive *archive, mn_number number,
                          mn_error *error) {
    static const char NAME[] = "embeddings.patch_embeddings.projection";
    const int side = self->config.patch_side;
    const mn_linear_shape shape = {self->config.shape.tokens - 1, CHANNELS * side * side,
                                   self->config.shape.width, number};
    MN_OWNED(mn_tensor) weights = NULL;
    MN_OWNED(mn_tensor) bias = NULL;
    MN_TRY(
        mn_weights_read(archive, shape.outputs * shape.inputs, &weights, error, "%s.weight", NAME));
    MN_TRY(mn_weights_read(archive, shape.outputs, &bias, error, "%s.bias", NAME));
    return mn_linear_new(shape, weights->data, bias->data, &self->embedding, error);
}

int mn_dinov2_load(const mn_dinov2_config *config, const mn_archive *archive,
                   mn_arithmetic arithmetic, mn_dinov2 **out, mn_error *error) {
    MN_OWNED(mn_dinov2) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    self->config = *config;
    MN_TRY(load_positions(self, archive, error));
    MN_TRY(load_embedding(self, archive, arithmetic.delicate, error));
    MN_TRY(mn_norm_load(archive, "layernorm", config->shape, &self->norm, error));
    MN_TRY(
        mn_transformer_load(archive, &NAMES, config->shape, arithmetic, &self->transformer, error));
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_dinov2_free(mn_dinov2 *model) {
    if (model) {
        mn_linear_free(model->embedding);
        free(model->positions);
        mn_transformer_free(model->transformer);
        mn_norm_clear(&model->norm);
        free(model);
    }
}

void mn_dinov2_workspace_clear(mn_dinov2_workspace *workspace) {
    mn_transformer_workspace_clear(&workspace->transformer);
    mn_buffer_clear(&workspace->planes);
    mn_buffer_clear(&workspace->patch);
    mn_buffer_clear(&workspace->tokens);
    mn_buffer_clear(&workspace->normalised);
}

/* Copies a square of each plane, from `corner` in the first, into patch[channels][side][side]. */
static void cut_patch(const float *corner, int side, float *restrict patch) {
    for (int channel = 0; channel < CHANNELS; channel++) {
        const float factor = 1 / PIXEL_DEVIATION[channel];
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                *patch++ = (corner[(channel * SIDE + y) * SIDE + x] - PIXEL_MEAN[channel]) * factor;
            }
        }
    }
}

static int embed(const mn_dinov2 *self, mn_dinov2_workspace *workspace, mn_error *error) {
    const int width = self->config.shape.width;
    const int side = self->config.patch_side;
    const int grid = SIDE / side;
    mn_linear_workspace *linear = &workspace->transformer.linear;
    MN_TRY(mn_buffer_reserve(&workspace->patch, CHANNELS * side * side, sizeof(float), error));
    MN_TRY(mn_linear_begin(self->embedding, linear, error));
    const float *planes = workspace->planes.data;
    for (int patch = 0; patch < grid * grid; patch++) {
        cut_patch(planes + (patch / grid * SIDE + patch % grid) * side, side,
                  workspace->patch.data);
        mn_linear_put(self->embedding, linear, patch, workspace->patch.data);
    }
    MN_TRY(mn_linear_run(self->embedding, linear, error));

    float *tokens = workspace->tokens.data;
    memset(tokens, 0, width * sizeof *tokens);
    for (int patch = 0; patch < grid * grid; patch++) {
        mn_linear_get(self->embedding, linear, patch, tokens + (1 + patch) * width);
    }
    mn_row_add(tokens, self->positions, self->config.shape.tokens * width, tokens);
    return MN_OK;
}

int mn_dinov2_encode(const mn_dinov2 *model, mn_dinov2_workspace *workspace, const mn_view *view,
                     const mn_image *image, float *features, mn_error *error) {
    const int count = model->config.shape.tokens;
    const int width = model->config.shape.width;
    MN_TRY(mn_buffer_reserve(&workspace->planes, CHANNELS * SIDE * SIDE, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->tokens, count * width, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->normalised, count * width, sizeof(float), error));
    MN_TRY(mn_view_apply(view, image, SIDE, SIDE, workspace->planes.data, error));
    MN_TRY(embed(model, workspace, error));

    float *tokens = workspace->tokens.data;
    float *normalised = workspace->normalised.data;
    for (int block = 0, done = 0; block < MN_DINOV2_BLOCKS; block++) {
        const int depth = block_depth(&model->config, block);
        if (depth > done) {
            MN_TRY(mn_transformer_run(model->transformer, &workspace->transformer, done, depth,
                                      tokens, error));
            for (int token = 0; token < count; token++) {
                mn_norm_apply(&model->norm, tokens + token * width, normalised + token * width);
            }
            done = depth;
        }
        BLOCKS[block].summarise(normalised, count, width, features + block * width);
    }
    return MN_OK;
}
