#pragma once

/* Attention with several heads, between a fixed number of tokens. It has no weights. As with
 * linear.h, rows go in and come out one at a time. */

#include "encoder/product.h"

typedef struct mn_attention mn_attention;

/* One thread's memory. Zeroed is ready. */
typedef struct {
    mn_buffer inputs;          /* [3][heads][padded tokens][head width]: queries, keys, values */
    mn_buffer scores, weights; /* [tokens][padded tokens], for one head */
    mn_buffer mixed;           /* [heads][tokens][head width] */
    mn_buffer totals;          /* [heads][tokens]: what to divide `mixed` by */
    mn_buffer scratch;
} mn_attention_workspace;

void mn_attention_workspace_clear(mn_attention_workspace *workspace);

/* It computes in MN_BFLOAT16 if that is `number` and is fast, and otherwise in MN_FLOAT32. */
int mn_attention_new(int tokens, int heads, int head_width, mn_number number, mn_attention **out,
                     mn_error *error);
void mn_attention_free(mn_attention *attention);
MN_DEFINE_OWNED(mn_attention)

/* The caller multiplies queries by this, which it can fold into their weights. */
float mn_attention_query_factor(int head_width);

int mn_attention_begin(const mn_attention *attention, mn_attention_workspace *workspace,
                       mn_error *error);

/* `values` is the token's query, key and value, each with all of its heads. */
void mn_attention_put(const mn_attention *attention, mn_attention_workspace *workspace, int token,
                      const float *values);
int mn_attention_run(const mn_attention *attention, mn_attention_workspace *workspace,
                     mn_error *error);
void mn_attention_get(const mn_attention *attention, const mn_attention_workspace *workspace,
                      int token, float *values);
