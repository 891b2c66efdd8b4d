#pragma once

/* A stack of transformer layers, each with normalisation before its attention and before its MLP.
 * What goes in and what is taken out is the model's business. */

#include "archive/archive.h"
#include "encoder/attention.h"
#include "encoder/linear.h"

/* How a network computes. */
typedef struct {
    const char *name;
    mn_number bulk;     /* the linear layers */
    mn_number delicate; /* what int8 would harm: attention, the embedding, the first MLP */
} mn_arithmetic;

/* Float32 throughout, or int8 in the way that suits this processor. */
mn_arithmetic mn_arithmetic_choose(bool int8);

/* A layer's tensors are "STACK.NUMBER.NAME.weight" and ".bias". The factors are one tensor each,
 * "STACK.NUMBER.NAME", and multiply the two branches' outputs (LayerScale). */
typedef struct {
    const char *stack;
    const char *attention_norm, *query, *key, *value, *project, *attention_factors;
    const char *mlp_norm, *expand, *contract, *mlp_factors;
} mn_transformer_names;

typedef struct {
    int layers, tokens, width, heads, mlp_width;
    float epsilon;
} mn_transformer_shape;

/* Fails for sizes that the layers cannot take. `source` says where they came from. */
int mn_transformer_check(mn_transformer_shape shape, const char *source, mn_error *error);

/* Layer normalisation. Zeroed is empty. */
typedef struct {
    mn_tensor *gain, *bias;
    float epsilon;
} mn_norm;

int mn_norm_load(const mn_archive *archive, const char *name, mn_transformer_shape shape,
                 mn_norm *norm, mn_error *error);
void mn_norm_apply(const mn_norm *norm, const float *row, float *out);
void mn_norm_clear(mn_norm *norm);

typedef struct mn_transformer mn_transformer;

/* Reads and packs the layers on every core. */
int mn_transformer_load(const mn_archive *archive, const mn_transformer_names *names,
                        mn_transformer_shape shape, mn_arithmetic arithmetic, mn_transformer **out,
                        mn_error *error);
void mn_transformer_free(mn_transformer *transformer);
MN_DEFINE_OWNED(mn_transformer)

/* One thread's memory. Zeroed is ready. */
typedef struct {
    mn_linear_workspace linear;
    mn_attention_workspace attention;
    mn_buffer row;
} mn_transformer_workspace;

void mn_transformer_workspace_clear(mn_transformer_workspace *workspace);

/* Passes tokens[tokens][width], in place, through the layers from `first` up to but not `end`. */
int mn_transformer_run(const mn_transformer *transformer, mn_transformer_workspace *workspace,
                       int first, int end, float *tokens, mn_error *error);
