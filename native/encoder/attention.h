#pragma once

/* One head of attention, between a fixed number of tokens. It has no weights. */

#include "encoder/product.h"

typedef struct mn_attention mn_attention;

/* One thread's memory. Zeroed is ready. */
typedef struct {
    mn_buffer inputs;          /* [3][padded tokens][width]: queries, keys, values */
    mn_buffer packed;          /* the keys and values again, as wide.h wants them */
    mn_buffer scores, weights; /* [tokens][padded tokens] */
    mn_buffer mixed;           /* [tokens][width] */
    mn_buffer scratch;
} mn_attention_workspace;

void mn_attention_workspace_clear(mn_attention_workspace *workspace);

enum { MN_MOST_TOKENS = 1025 };

/* `width` is the head's. It computes in MN_FLOAT32 where `number` would be slow. */
int mn_attention_new(int tokens, int width, mn_number number, mn_attention **out, mn_error *error);
void mn_attention_free(mn_attention *attention);
MN_DEFINE_OWNED(mn_attention)

/* The caller multiplies queries by this, which it can fold into their weights. */
float mn_attention_query_factor(int head_width);

/* From inputs[tokens][3][stride], the queries, keys and values, to outputs[tokens][stride]. Both
 * point at the head's own columns. */
int mn_attention_run(const mn_attention *attention, mn_attention_workspace *workspace,
                     const float *inputs, float *outputs, int stride, mn_error *error);
