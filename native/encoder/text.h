#pragma once

/* Turns sentences, as tokens, into vectors. Predicting has no need of it, so the library does not
 * export it, and the tokenizers belong to the program. */

#include <meniscus/task.h>

#include "encoder/checkpoint.h"
#include "encoder/text_tower.h"

typedef struct {
    mn_checkpoint *checkpoint;
    float logit_scale, logit_bias; /* 0 unless the model was trained against images */
} mn_text_encoder;

/* Quick: the weights are loaded when a sentence is first missing from the cache. */
int mn_text_encoder_open(mn_encoder_options options, mn_text_encoder **out, mn_error *error);
void mn_text_encoder_free(mn_text_encoder *encoder);
MN_DEFINE_OWNED(mn_text_encoder)

/* A row for each sentence, whatever the others are. */
int mn_text_encoder_embed(const mn_text_encoder *encoder, const mn_sentence *sentences,
                          long long count, const mn_task *task, mn_tensor **out, mn_error *error);
