/* SigLIP (Zhai et al. 2023): a tower for images and one for text, whose embeddings are compared by
 * cosine. Each is loaded without the other. */
#include <string.h>

#include "encoder/patches.h"
#include "encoder/rows.h"
#include "encoder/text_tower.h"
#include "encoder/weights.h"

enum { LARGEST_PATCH = 64, LARGEST_SIDE = 1024 };

static int read_shape(mn_settings tower, mn_transformer_shape *shape, mn_error *error) {
    *shape = (mn_transformer_shape){.mlp_width = 3072, .epsilon = 1e-6F};
    MN_TRY(mn_setting_require(tower, "hidden_act", "gelu_pytorch_tanh", error));
    return mn_transformer_read_shape(tower, shape, error);
}

static int load_layers(const mn_tower_source *source, const char *stack, mn_transformer **out,
                       mn_error *error) {
    const mn_transformer_design design = {
        .stack = stack,
        .attention_norm = "layer_norm1",
        .query = "self_attn.q_proj",
        .key = "self_attn.k_proj",
        .value = "self_attn.v_proj",
        .project = "self_attn.out_proj",
        .mlp_norm = "layer_norm2",
        .expand = "mlp.fc1",
        .contract = "mlp.fc2",
    };
    return mn_transformer_load(source->archive, &design, source->outline.shape, source->arithmetic,
                               out, error);
}

static int outline_text(mn_settings settings, mn_tower_outline *out, mn_error *error) {
    const mn_settings tower = mn_settings_within(settings, "text_config");
    MN_TRY(read_shape(tower, &out->shape, error));
    return mn_text_tower_outline(tower, 64, out, error);
}

static int load_text(void *network, const mn_tower_source *source, mn_error *error) {
    mn_text_tower *self = network;
    const mn_archive *archive = source->archive;
    const mn_transformer_shape shape = self->shape = source->outline.shape;
    const mn_settings tower = mn_settings_within(source->settings, "text_config");
    const long long words = (long long)mn_setting(tower, "vocab_size", 32000);
    MN_TRY(mn_weights_read(archive, words * shape.width, &self->words, error,
                           "text_model.embeddings.token_embedding.weight"));
    MN_TRY(mn_weights_read(archive, shape.tokens * shape.width, &self->positions, error,
                           "text_model.embeddings.position_embedding.weight"));
    MN_TRY(mn_norm_load(archive, "text_model.final_layer_norm", shape, &self->last_norm, error));
    const mn_linear_shape head = {1, shape.width, shape.width, source->arithmetic.delicate};
    MN_TRY(mn_weights_linear(archive, "text_model.head", NULL, head, &self->head, error));
    return load_layers(source, "text_model.encoder.layers", &self->transformer, error);
}

const mn_tower_kind MN_SIGLIP_TEXT = {
    .type = "siglip",
    .medium = MN_READS_TEXT,
    .rounding = MN_SIXTEEN_BITS,
    .outline = outline_text,
    .size = sizeof(mn_text_tower),
    .load = load_text,
    .clear = mn_text_tower_clear,
};

/* The tokens are pooled by attention from one learnt query. That query is folded into the keys'
 * weights, and the tokens are mixed before they become values, so neither is computed for each. */
typedef struct {
    mn_transformer_shape shape;
    mn_patches patches;
    mn_tensor *positions;
    mn_transformer *transformer;
    mn_norm norm, mlp_norm;
    mn_linear *score, *value, *project, *expand, *contract;
} image_tower;

static int patch_side(mn_settings settings) {
    return (int)mn_setting(mn_settings_within(settings, "vision_config"), "patch_size", 16);
}

static int outline_image(mn_settings settings, mn_tower_outline *out, mn_error *error) {
    const mn_settings tower = mn_settings_within(settings, "vision_config");
    const int patch = patch_side(settings);
    const int side = (int)mn_setting(tower, "image_size", 224);
    const int tokens = patch > 0 && side <= LARGEST_SIDE ? (side / patch) * (side / patch) : 0;
    if (tokens == 0 || tokens > MN_MOST_TOKENS || patch > LARGEST_PATCH) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s has patch_size %d and image_size %d; Meniscus takes at most %d and %d, "
                       "and 1 to %d patches",
                       settings.path, patch, side, LARGEST_PATCH, LARGEST_SIDE, MN_MOST_TOKENS);
    }
    MN_TRY(read_shape(tower, &out->shape, error));
    out->shape.tokens = out->shape.rows = tokens;
    out->blocks[out->block_count++] =
        (mn_feature_block){"pooled", out->shape.width, MN_BLOCK_EMBEDDING};
    out->side = side;
    out->pixels = (mn_pixel_scale){{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}};
    return MN_OK;
}

#define HEAD "vision_model.head."

static int load_pooling(image_tower *self, const mn_archive *archive, mn_number number,
                        mn_error *error) {
    const int width = self->shape.width;
    const int heads = self->shape.heads;
    MN_OWNED(mn_tensor) probe = NULL;
    MN_OWNED(mn_tensor) weights = NULL; /* for the query, the keys and the values */
    MN_OWNED(mn_tensor) bias = NULL;
    MN_SCOPED float *folded = NULL;
    MN_TRY(mn_weights_read(archive, width, &probe, error, HEAD "probe"));
    MN_TRY(mn_weights_read(archive, 3 * width * width, &weights, error,
                           HEAD "attention.in_proj_weight"));
    MN_TRY(mn_weights_read(archive, 3 * width, &bias, error, HEAD "attention.in_proj_bias"));
    MN_TRY(MN_NEW_ZEROED(folded, heads * width + heads, error));
    for (int i = 0; i < width; i++) {
        float query = bias->data[i];
        for (int j = 0; j < width; j++) {
            query += weights->data[i * width + j] * probe->data[j];
        }
        mn_row_add_scaled(weights->data + (width + i) * width, width,
                          query * mn_attention_query_factor(width / heads),
                          folded + i / (width / heads) * width);
    }
    /* The keys' bias moves all of a head's scores alike, so zeros serve. */
    MN_TRY(mn_linear_new((mn_linear_shape){self->shape.tokens, width, heads, MN_FLOAT32}, folded,
                         folded + heads * width, &self->score, error));
    return mn_linear_new((mn_linear_shape){heads, width, width, number},
                         weights->data + 2 * width * width, bias->data + 2 * width, &self->value,
                         error);
}

static int load_image(void *network, const mn_tower_source *source, mn_error *error) {
    image_tower *self = network;
    const mn_archive *archive = source->archive;
    const mn_transformer_shape shape = self->shape = source->outline.shape;
    const mn_number number = source->arithmetic.delicate;
    const mn_linear_shape project = {1, shape.width, shape.width, number};
    const mn_linear_shape expand = {1, shape.width, shape.mlp_width, number};
    const mn_linear_shape contract = {1, shape.mlp_width, shape.width, number};
    MN_TRY(mn_patches_load(source, "vision_model.embeddings.patch_embedding",
                           patch_side(source->settings), &self->patches, error));
    MN_TRY(mn_weights_read(archive, shape.tokens * shape.width, &self->positions, error,
                           "vision_model.embeddings.position_embedding.weight"));
    MN_TRY(mn_norm_load(archive, "vision_model.post_layernorm", shape, &self->norm, error));
    MN_TRY(load_pooling(self, archive, number, error));
    MN_TRY(mn_weights_linear(archive, HEAD "attention.out_proj", NULL, project, &self->project,
                             error));
    MN_TRY(mn_norm_load(archive, HEAD "layernorm", shape, &self->mlp_norm, error));
    MN_TRY(mn_weights_linear(archive, HEAD "mlp.fc1", NULL, expand, &self->expand, error));
    MN_TRY(mn_weights_linear(archive, HEAD "mlp.fc2", NULL, contract, &self->contract, error));
    return load_layers(source, "vision_model.encoder.layers", &self->transformer, error);
}

static void clear_image(void *network) {
    image_tower *self = network;
    mn_linear *layers[] = {self->patches.linear, self->score,  self->value,
                           self->project,        self->expand, self->contract};
    for (int i = 0; i < MN_COUNT(layers); i++) {
        mn_linear_free(layers[i]);
    }
    mn_tensor_free(self->positions);
    mn_transformer_free(self->transformer);
    mn_norm_clear(&self->norm);
    mn_norm_clear(&self->mlp_norm);
}

/* Puts each head's weighted mean of the tokens into the layer of values. */
static int mix_tokens(const image_tower *self, mn_linear_workspace *linear, const float *tokens,
                      float *scores, float *row, mn_error *error) {
    const mn_transformer_shape shape = self->shape;
    MN_TRY(mn_linear_apply(self->score, linear, shape.tokens, tokens, scores, error));
    MN_TRY(mn_linear_begin(self->value, linear, shape.heads, error));
    for (int head = 0; head < shape.heads; head++) {
        float own[MN_MOST_TOKENS];
        float weights[MN_MOST_TOKENS];
        for (int token = 0; token < shape.tokens; token++) {
            own[token] = scores[token * shape.heads + head];
        }
        const float total = mn_row_exponentiate(own, shape.tokens, MN_FLOAT32, weights);
        memset(row, 0, shape.width * sizeof *row);
        for (int token = 0; token < shape.tokens; token++) {
            mn_row_add_scaled(tokens + token * shape.width, shape.width, weights[token] / total,
                              row);
        }
        mn_linear_put(self->value, linear, head, row);
    }
    return MN_OK;
}

/* `scratch` is as large as the tokens. */
static int pool(const image_tower *self, mn_transformer_worker *worker, const float *tokens,
                float *scratch, float *pooled, mn_error *error) {
    const int head_width = self->shape.width / self->shape.heads;
    mn_linear_workspace *linear = &worker->linear;
    MN_TRY(mn_buffer_reserve(&worker->row, self->shape.width + self->shape.mlp_width, sizeof(float),
                             error));
    float *row = worker->row.data;
    MN_TRY(mix_tokens(self, linear, tokens, scratch, row, error));
    MN_TRY(mn_linear_run(self->value, linear, error));
    for (int head = 0; head < self->shape.heads; head++) {
        mn_linear_get(self->value, linear, head, row);
        memcpy(pooled + head * head_width, row + head * head_width, head_width * sizeof *row);
    }
    MN_TRY(mn_linear_apply(self->project, linear, 1, pooled, pooled, error));
    mn_norm_apply(&self->mlp_norm, pooled, row);
    MN_TRY(mn_linear_apply(self->expand, linear, 1, row, row, error));
    mn_row_gelu(row, self->shape.mlp_width);
    MN_TRY(mn_linear_apply(self->contract, linear, 1, row, row, error));
    mn_row_add(pooled, row, self->shape.width, pooled);
    return MN_OK;
}

static int encode(const void *network, mn_tower_workspace *workspace, float *features,
                  mn_error *error) {
    const image_tower *self = network;
    const int count = self->shape.tokens;
    const int width = self->shape.width;
    MN_TRY(mn_buffer_reserve(&workspace->tokens, count * width, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->spare[0], count * width, sizeof(float), error));
    float *tokens = workspace->tokens.data;
    float *normalised = workspace->spare[0].data;
    MN_TRY(mn_patches_embed(&self->patches, workspace, tokens, error));
    mn_row_add(tokens, self->positions->data, count * width, tokens);
    MN_TRY(mn_transformer_run(self->transformer, &workspace->transformer, 0, self->shape.layers,
                              (mn_sequences){tokens, &count, 1}, error));
    for (int token = 0; token < count; token++) {
        mn_norm_apply(&self->norm, tokens + token * width, normalised + token * width);
    }
    return pool(self, &workspace->transformer.workers[0], normalised, tokens, features, error);
}

const mn_tower_kind MN_SIGLIP_IMAGE = {
    .type = "siglip",
    .medium = MN_READS_IMAGES,
    .rounding = MN_SPREAD_EIGHT_BITS,
    .outline = outline_image,
    .size = sizeof(image_tower),
    .load = load_image,
    .clear = clear_image,
    .encode = encode,
};
