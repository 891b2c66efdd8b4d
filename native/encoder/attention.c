#include "encoder/attention.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "encoder/rows.h"
#include "encoder/wide.h"

enum { QUERIES, KEYS, VALUES, PARTS };

/* Keys and values are padded with zeros to whole vectors. */
enum { VECTOR = 16 };
static const float MASKED = -1e30F;

struct mn_attention {
    int tokens, padded, width;
    mn_number number;
    mn_product *score, *mix; /* unless in MN_INT16 */
};

int mn_attention_new(int tokens, int width, mn_number number, mn_attention **out, mn_error *error) {
    const int padded = (tokens + VECTOR - 1) / VECTOR * VECTOR;
    mn_product_shape score = {tokens, width, padded, number, .transposed = true};
    mn_product_shape mix = {tokens, padded, width, number, .transposed = false};
    if (number == MN_INT16 ? width % VECTOR != 0
                           : !mn_product_is_fast(score) || !mn_product_is_fast(mix)) {
        score.number = mix.number = number = MN_FLOAT32;
    }
    MN_OWNED(mn_attention) self = NULL;
    MN_TRY(MN_NEW(self, 1, error));
    *self = (mn_attention){tokens, padded, width, .number = number};
    if (number != MN_INT16) {
        MN_TRY(mn_product_new(score, NULL, &self->score, error));
        MN_TRY(mn_product_new(mix, NULL, &self->mix, error));
    }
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
    mn_buffer_clear(&workspace->packed);
    mn_buffer_clear(&workspace->scores);
    mn_buffer_clear(&workspace->weights);
    mn_buffer_clear(&workspace->mixed);
    mn_buffer_clear(&workspace->scratch);
}

/* The usual 1 / sqrt(head width), and what turns powers of e into powers of 2. */
float mn_attention_query_factor(int head_width) {
    return (float)(M_LOG2E / sqrt(head_width));
}

static void *input(const mn_attention *self, const mn_attention_workspace *work, int part,
                   int token) {
    const int row = part * self->padded + token;
    return (char *)work->inputs.data + mn_number_size(self->number) * self->width * row;
}

static int run_in_floats(const mn_attention *self, mn_attention_workspace *work,
                         const float *inputs, float *outputs, int stride, mn_error *error) {
    for (int part = 0; part < PARTS; part++) {
        const mn_rows rows = {inputs + part * stride, self->tokens, self->width, PARTS * stride};
        mn_rows_store(rows, self->number, input(self, work, part, 0));
    }
    float *scores = work->scores.data;
    MN_TRY(mn_product_run(self->score, input(self, work, QUERIES, 0), input(self, work, KEYS, 0),
                          scores, &work->scratch, error));
    /* All masks come first: a vector load stalls on single stores that are still under way. */
    for (int token = 0; token < self->tokens; token++) {
        for (int key = self->tokens; key < self->padded; key++) {
            scores[token * self->padded + key] = MASKED;
        }
    }
    float totals[MN_MOST_TOKENS];
    char *weights = work->weights.data;
    for (int token = 0; token < self->tokens; token++) {
        const int row = token * self->padded;
        totals[token] = mn_row_exponentiate(scores + row, self->padded, self->number,
                                            weights + mn_number_size(self->number) * row);
    }
    float *mixed = work->mixed.data;
    MN_TRY(mn_product_run(self->mix, weights, input(self, work, VALUES, 0), mixed, &work->scratch,
                          error));
    for (int token = 0; token < self->tokens; token++) {
        mn_row_scale(mixed + token * self->width, self->width, 1 / totals[token],
                     outputs + token * stride);
    }
    return MN_OK;
}

/* The queries that go through both products together, so that their scores stay in the cache. */
enum { QUERY_RUN = 2 * MN_WIDE_ROWS };

/* Each part is rounded as finely as it can be without overflow: the difference of two scores must
 * fit 32 bits, and so must the values' sum when every key has the top weight. */
static void run_in_integers(const mn_attention *self, mn_attention_workspace *work,
                            const float *inputs, float *outputs, int stride) {
    const int width = self->width;
    const int depth = self->tokens + self->tokens % 2;
    float steps[PARTS];
    for (int part = 0; part < PARTS; part++) {
        const mn_rows rows = {inputs + part * stride, self->tokens, width, PARTS * stride};
        const int limit = part == VALUES ? INT32_MAX / MN_ROW_TOP_WEIGHT / self->padded
                                         : (int)sqrt(INT32_MAX / 2.0 / width);
        steps[part] = mn_rows_quantise(rows, limit, input(self, work, part, 0));
    }
    int16_t *keys = work->packed.data;
    int16_t *values = keys + self->padded * width;
    for (int key = 0; key < self->padded; key++) {
        mn_wide_place_column(input(self, work, KEYS, key), width, key, keys);
    }
    mn_wide_place_rows(input(self, work, VALUES, 0), depth, width, values);

    int32_t *scores = work->scores.data;
    int32_t *mixed = work->mixed.data;
    int16_t *weights = memset(work->weights.data, 0, QUERY_RUN * depth * sizeof *weights);
    for (int first = 0; first < self->tokens; first += QUERY_RUN) {
        const int count = (int)mn_least(self->tokens - first, QUERY_RUN);
        int totals[QUERY_RUN];
        mn_wide_multiply(input(self, work, QUERIES, first), keys, count, width, self->padded,
                         scores);
        for (int i = 0; i < count; i++) {
            totals[i] = mn_row_exponentiate_wide(scores + i * self->padded, self->tokens,
                                                 steps[QUERIES] * steps[KEYS], weights + i * depth);
        }
        mn_wide_multiply(weights, values, count, depth, width, mixed);
        for (int i = 0; i < count; i++) {
            mn_row_scale_sums(mixed + i * width, width, steps[VALUES] / (float)totals[i],
                              outputs + (first + i) * stride);
        }
    }
}

int mn_attention_run(const mn_attention *attention, mn_attention_workspace *workspace,
                     const float *inputs, float *outputs, int stride, mn_error *error) {
    const size_t size = mn_number_size(attention->number);
    const int width = attention->width;
    const int padded = attention->padded;
    const int rows = attention->number == MN_INT16 ? QUERY_RUN : attention->tokens;
    MN_TRY(mn_buffer_reserve(&workspace->inputs, PARTS * padded * width, size, error));
    MN_TRY(mn_buffer_reserve(&workspace->scores, rows * padded, sizeof(float), error));
    MN_TRY(mn_buffer_reserve(&workspace->weights, rows * padded, size, error));
    MN_TRY(mn_buffer_reserve(&workspace->mixed, rows * width, sizeof(float), error));
    for (int part = 0; part < PARTS; part++) {
        memset(input(attention, workspace, part, attention->tokens), 0,
               size * (padded - attention->tokens) * width);
    }
    if (attention->number != MN_INT16) {
        return run_in_floats(attention, workspace, inputs, outputs, stride, error);
    }
    MN_TRY(mn_buffer_reserve(&workspace->packed, 2 * padded * width, size, error));
    run_in_integers(attention, workspace, inputs, outputs, stride);
    return MN_OK;
}
