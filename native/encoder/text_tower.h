#pragma once

/* The shape that BERT and SigLIP's text tower share. They differ only in what they load. */

#include "encoder/tower.h"
#include "tensor/tensor.h"

/* Its vector is the mean over the tokens from `first` up to but not `end`. */
typedef struct {
    const long long *tokens;
    long long count, first, end;
} mn_sentence;

typedef struct {
    mn_transformer_shape shape;
    mn_tensor *words, *positions; /* [][width] */
    mn_norm first_norm;           /* may be empty */
    mn_transformer *transformer;
    mn_norm last_norm; /* may be empty */
    mn_linear *head;   /* may be null */
} mn_text_tower;

/* Sentences share a pass until they have this many tokens, since weights are slow to fetch. */
enum { MN_BATCH_TOKENS = 256 };

/* Completes an outline's shape. `tokens` is the default for the longest sentence. */
int mn_text_tower_outline(mn_settings settings, int tokens, mn_tower_outline *outline,
                          mn_error *error);

void mn_text_tower_clear(void *network);

/* Writes vectors[count][width], for at most MN_BATCH_TOKENS sentences of usable lengths. */
int mn_text_tower_run(const mn_text_tower *network, mn_tower_workspace *workspace,
                      const mn_sentence *sentences, int count, float *vectors, mn_error *error);
