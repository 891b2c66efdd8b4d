#pragma once

/* A stack of transformer layers, for every model. What goes in and what is taken out is the
 * model's business. */

#include "archive/archive.h"
#include "encoder/arithmetic.h"
#include "encoder/attention.h"
#include "encoder/linear.h"
#include "encoder/settings.h"

/* How a model's layers are built and named. A layer's tensors are "STACK.NUMBER.NAME.weight" and
 * ".bias". The factors, if there are any, are one tensor each, "STACK.NUMBER.NAME", and multiply
 * the two branches' outputs (LayerScale). */
typedef struct {
    const char *stack;
    const char *attention_norm, *query, *key, *value, *project, *attention_factors;
    const char *mlp_norm, *expand, *contract, *mlp_factors;
    bool norms_last; /* each follows its branch's sum, instead of starting the branch */
} mn_transformer_design;

typedef struct {
    int layers, width, heads, mlp_width;
    float epsilon;
    int tokens; /* the most in a sequence */
    int rows;   /* the tokens that a pass is planned for */
} mn_transformer_shape;

/* Reads all but the tokens and rows, and fails for sizes that the layers cannot take. `shape` comes
 * with the defaults for the MLP's width and epsilon. */
int mn_transformer_read_shape(mn_settings settings, mn_transformer_shape *shape, mn_error *error);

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
int mn_transformer_load(const mn_archive *archive, const mn_transformer_design *design,
                        mn_transformer_shape shape, mn_arithmetic arithmetic, mn_transformer **out,
                        mn_error *error);
void mn_transformer_free(mn_transformer *transformer);
MN_DEFINE_OWNED(mn_transformer)

/* One thread's memory. */
typedef struct {
    mn_linear_workspace linear;
    mn_attention_workspace attention;
    mn_attention *by_length[MN_MOST_TOKENS + 1]; /* planned when first needed */
    mn_buffer row;
} mn_transformer_worker;

enum { MN_MOST_WORKERS = 6 };

/* The memory for one pass at a time through one transformer. Zeroed is ready. */
typedef struct {
    int helpers; /* threads that may join the caller, which changes no result */
    mn_transformer_worker workers[MN_MOST_WORKERS]; /* the first is the caller */
    mn_buffer asked;    /* [tokens][3][width]: queries, keys and values */
    mn_buffer answered; /* [tokens][width] */
} mn_transformer_workspace;

void mn_transformer_workspace_clear(mn_transformer_workspace *workspace);

/* Sequences that lie end to end in tokens[][width]. Each attends only to itself. */
typedef struct {
    float *tokens;
    const int *lengths;
    int count;
} mn_sequences;

/* Passes them, in place, through the layers from `first` up to but not `end`. */
int mn_transformer_run(const mn_transformer *transformer, mn_transformer_workspace *workspace,
                       int first, int end, mn_sequences sequences, mn_error *error);
