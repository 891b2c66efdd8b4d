#include "encoder/text_tower.h"

#include <string.h>

#include "encoder/rows.h"

int mn_text_tower_outline(mn_settings settings, int tokens, mn_tower_outline *outline,
                          mn_error *error) {
    outline->shape.tokens = (int)mn_setting(settings, "max_position_embeddings", tokens);
    outline->shape.rows = MN_BATCH_TOKENS / 2;
    if (outline->shape.tokens < 3 || outline->shape.tokens > MN_MOST_TOKENS) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s has max_position_embeddings %d; Meniscus takes 3 to %d", settings.path,
                       outline->shape.tokens, MN_MOST_TOKENS);
    }
    return MN_OK;
}

void mn_text_tower_clear(void *network) {
    mn_text_tower *self = network;
    mn_tensor_free(self->words);
    mn_tensor_free(self->positions);
    mn_norm_clear(&self->first_norm);
    mn_transformer_free(self->transformer);
    mn_norm_clear(&self->last_norm);
    mn_linear_free(self->head);
}

static void normalise_if_any(const mn_norm *norm, const float *row, int width, float *out) {
    if (norm->gain) {
        mn_norm_apply(norm, row, out);
    } else {
        memcpy(out, row, width * sizeof *row);
    }
}

static int look_up(const mn_text_tower *self, mn_sentence sentence, float *row, float *tokens,
                   mn_error *error) {
    const int width = self->shape.width;
    for (int i = 0; i < sentence.count; i++) {
        const long long word = sentence.tokens[i];
        if (word < 0 || word >= self->words->count / width) {
            return MN_FAIL(error, MN_DAMAGED, "token %lld is not among the %lld of the weights",
                           word, self->words->count / width);
        }
        mn_row_add(self->words->data + word * width, self->positions->data + i * width, width, row);
        normalise_if_any(&self->first_norm, row, width, tokens + i * width);
    }
    return MN_OK;
}

static void average(const mn_text_tower *self, mn_sentence sentence, const float *tokens,
                    float *row, float *vector) {
    const int width = self->shape.width;
    memset(vector, 0, width * sizeof *vector);
    for (long long i = sentence.first; i < sentence.end; i++) {
        normalise_if_any(&self->last_norm, tokens + i * width, width, row);
        mn_row_add_scaled(row, width, 1 / (float)(sentence.end - sentence.first), vector);
    }
}

int mn_text_tower_run(const mn_text_tower *network, mn_tower_workspace *workspace,
                      const mn_sentence *sentences, int count, float *vectors, mn_error *error) {
    const int width = network->shape.width;
    int lengths[MN_BATCH_TOKENS];
    int rows = 0;
    for (int i = 0; i < count; i++) {
        rows += lengths[i] = (int)sentences[i].count;
    }
    MN_TRY(mn_buffer_reserve(&workspace->tokens, rows * width, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->spare[0], width, sizeof(float), error));
    float *tokens = workspace->tokens.data;
    float *row = workspace->spare[0].data;
    for (int i = 0, first = 0; i < count; first += lengths[i++]) {
        MN_TRY(look_up(network, sentences[i], row, tokens + first * width, error));
    }
    MN_TRY(mn_transformer_run(network->transformer, &workspace->transformer, 0,
                              network->shape.layers, (mn_sequences){tokens, lengths, count},
                              error));
    for (int i = 0, first = 0; i < count; first += lengths[i++]) {
        average(network, sentences[i], tokens + first * width, row, vectors + i * width);
    }
    return network->head ? mn_linear_apply(network->head, &workspace->transformer.workers[0].linear,
                                           count, vectors, vectors, error)
                         : MN_OK;
}
