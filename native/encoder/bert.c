/* BERT (Devlin et al. 2019), without the heads that it was trained with. */
#include <stdio.h>

#include "encoder/rows.h"
#include "encoder/text_tower.h"
#include "encoder/weights.h"

static int outline(mn_settings settings, mn_tower_outline *out, mn_error *error) {
    MN_TRY(mn_setting_require(settings, "hidden_act", "gelu", error));
    MN_TRY(mn_setting_require(settings, "position_embedding_type", "absolute", error));
    out->shape = (mn_transformer_shape){.mlp_width = 3072, .epsilon = 1e-12F};
    MN_TRY(mn_transformer_read_shape(settings, &out->shape, error));
    return mn_text_tower_outline(settings, 512, out, error);
}

static int load_embeddings(mn_text_tower *self, const mn_tower_source *source, const char *prefix,
                           mn_error *error) {
    const mn_archive *archive = source->archive;
    const int width = self->shape.width;
    const long long words = (long long)mn_setting(source->settings, "vocab_size", 30522);
    const long long types = (long long)mn_setting(source->settings, "type_vocab_size", 2);
    MN_OWNED(mn_tensor) segments = NULL;
    MN_TRY(mn_weights_read(archive, words * width, &self->words, error,
                           "%sembeddings.word_embeddings.weight", prefix));
    MN_TRY(mn_weights_read(archive, self->shape.tokens * width, &self->positions, error,
                           "%sembeddings.position_embeddings.weight", prefix));
    MN_TRY(mn_weights_read(archive, (types > 0 ? types : 1) * width, &segments, error,
                           "%sembeddings.token_type_embeddings.weight", prefix));
    for (int i = 0; i < self->shape.tokens; i++) { /* a lone sentence is all of the first segment */
        mn_row_add_scaled(segments->data, width, 1, self->positions->data + i * width);
    }
    char name[32];
    snprintf(name, sizeof name, "%sembeddings.LayerNorm", prefix);
    return mn_norm_load(archive, name, self->shape, &self->first_norm, error);
}

static int load(void *network, const mn_tower_source *source, mn_error *error) {
    mn_text_tower *self = network;
    const bool with_head =
        mn_archive_has(source->archive, "bert.embeddings.word_embeddings.weight");
    const mn_transformer_design design = {
        .stack = with_head ? "bert.encoder.layer" : "encoder.layer",
        .query = "attention.self.query",
        .key = "attention.self.key",
        .value = "attention.self.value",
        .project = "attention.output.dense",
        .attention_norm = "attention.output.LayerNorm",
        .expand = "intermediate.dense",
        .contract = "output.dense",
        .mlp_norm = "output.LayerNorm",
        .norms_last = true,
    };
    self->shape = source->outline.shape;
    MN_TRY(load_embeddings(self, source, with_head ? "bert." : "", error));
    return mn_transformer_load(source->archive, &design, self->shape, source->arithmetic,
                               &self->transformer, error);
}

const mn_tower_kind MN_BERT = {
    .type = "bert",
    .medium = MN_READS_TEXT,
    .rounding = MN_SIXTEEN_BITS,
    .outline = outline,
    .size = sizeof(mn_text_tower),
    .load = load,
    .clear = mn_text_tower_clear,
};
