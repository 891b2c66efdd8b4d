#include "encoder/attention.h"

#include <math.h>
#include <string.h>

#include "encoder/rows.h"

enum { QUERIES, KEYS, VALUES, PARTS };

/* Keys and values are padded with zeros to whole vectors, and their scores masked. */
enum { VECTOR = 16 };
static const float MASKED = -1e30F;

struct mn_attention {
    int tokens, padded, heads, head_width;
    mn_number number;
    mn_product *score, *mix;
};

int mn_attention_new(int tokens, int heads, int head_width, mn_number number, mn_attention **out,
                     mn_error *error) {
    const int padded = (tokens + VECTOR - 1) / VECTOR * VECTOR;
    mn_product_shape score = {tokens, head_width, padded, number, .transposed = true};
    mn_product_shape mix = {tokens, padded, head_width, number, .transposed = false};
    if (number != MN_BFLOAT16 || !mn_product_is_fast(score) || !mn_product_is_fast(mix)) {
        score.number = mix.number = number = MN_FLOAT32;
    }
    MN_OWNED(mn_attention) self = NULL;
    MN_TRY(MN_NEW(self, 1, error));
    *self = (mn_attention){tokens, padded, heads, head_width, .number = number};
    MN_TRY(mn_product_new(score, NULL, &self->score, error));
    MN_TRY(mn_product_new(mix, NULL, &self->mix, error));
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_attention_free(mn_attention *attention) {
    if (attention) {
        mn_product_free(attention->score);
        mn_product_free(attention->mix);
        free(attention);
    }
}

void mn_attention_workspace_clear(mn_attention_workspace *workspace) {
    mn_buffer_clear(&workspace->inputs);
    mn_buffer_clear(&workspace->scores);
    mn_buffer_clear(&workspace->weights);
    mn_buffer_clear(&workspace->mixed);
    mn_buffer_clear(&workspace->totals);
    mn_buffer_clear(&workspace->scratch);
}

/* The usual 1 / sqrt(head width), and what turns powers of e into powers of 2. */
float mn_attention_query_factor(int head_width) {
    return (float)(M_LOG2E / sqrt(head_width));
}

static void *input(const mn_attention *self, const mn_attention_workspace *workspace, int part,
                   int head, int token) {
    const int row = (part * self->heads + head) * self->padded + token;
    return (char *)workspace->inputs.data + mn_number_size(self->number) * self->head_width * row;
}

static float *mixed(const mn_attention *self, const mn_attention_workspace *workspace, int head,
                    int token) {
    return (float *)workspace->mixed.data + (head * self->tokens + token) * self->head_width;
}

int mn_attention_begin(const mn_attention *attention, mn_attention_workspace *workspace,
                       mn_error *error) {
    const size_t size = mn_number_size(attention->number);
    const int width = attention->heads * attention->head_width;
    const int tokens = attention->tokens;
    const int padded = attention->padded;
    MN_TRY(mn_buffer_reserve(&workspace->inputs, PARTS * padded * width, size, error));
    MN_TRY(mn_buffer_reserve(&workspace->scores, tokens * padded, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->weights, tokens * padded, size, error));
    MN_TRY(mn_buffer_reserve(&workspace->mixed, tokens * width, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->totals, tokens * attention->heads, sizeof(float), error));
    for (int part = KEYS; part <= VALUES; part++) {
        for (int head = 0; head < attention->heads; head++) {
            memset(input(attention, workspace, part, head, tokens), 0,
                   size * (padded - tokens) * attention->head_width);
        }
    }
    return MN_OK;
}

void mn_attention_put(const mn_attention *attention, mn_attention_workspace *workspace, int token,
                      const float *values) {
    for (int part = 0; part < PARTS; part++) {
        for (int head = 0; head < attention->heads; head++, values += attention->head_width) {
            mn_row_store(values, attention->head_width, attention->number,
                         input(attention, workspace, part, head, token));
        }
    }
}

static void weigh_scores(const mn_attention *self, mn_attention_workspace *workspace, int head) {
    float *scores = workspace->scores.data;
    char *weights = workspace->weights.data;
    float *totals = (float *)workspace->totals.data + head * self->tokens;
    /* All masks come first: a vector load stalls on single stores that are still under way. */
    for (int token = 0; token < self->tokens; token++) {
        for (int key = self->tokens; key < self->padded; key++) {
            scores[token * self->padded + key] = MASKED;
        }
    }
    for (int token = 0; token < self->tokens; token++) {
        const int row = token * self->padded;
        totals[token] = mn_row_exponentiate(scores + row, self->padded, self->number,
                                            weights + mn_number_size(self->number) * row);
    }
}

int mn_attention_run(const mn_attention *attention, mn_attention_workspace *workspace,
                     mn_error *error) {
    for (int head = 0; head < attention->heads; head++) {
        MN_TRY(mn_product_run(attention->score, input(attention, workspace, QUERIES, head, 0),
                              input(attention, workspace, KEYS, head, 0), workspace->scores.data,
                              &workspace->scratch, error));
        weigh_scores(attention, workspace, head);
        MN_TRY(mn_product_run(attention->mix, workspace->weights.data,
                              input(attention, workspace, VALUES, head, 0),
                              mixed(attention, workspace, head, 0), &workspace->scratch, error));
    }
    return MN_OK;
}

void mn_attention_get(const mn_attention *attention, const mn_attention_workspace *workspace,
                      int token, float *values) {
    const float *totals = workspace->totals.data;
    for (int head = 0; head < attention->heads; head++, values += attention->head_width) {
        mn_row_scale(mixed(attention, workspace, head, token), attention->head_width,
                     1 / totals[head * attention->tokens + token], values);
    }
}
