#pragma once

#include <meniscus/archive.h>
#include <meniscus/digest.h>
#include <meniscus/encoder.h>
#include <meniscus/model.h>

#include "encoder/holder.h"
#include "gcn/gcn.h"
#include "tensor/tensor.h"

enum { MN_PROJECTION_MOST_BLOCKS = 64, MN_MODEL_BATCH = 64 };

static inline long long mn_model_batches(const mn_tensor *rows) {
    return (rows->shape[0] + MN_MODEL_BATCH - 1) / MN_MODEL_BATCH;
}

/* Shares the matrix's memory. */
static inline mn_tensor mn_model_batch(const mn_tensor *rows, long long batch) {
    const long long first = batch * MN_MODEL_BATCH;
    const long long count = mn_least(rows->shape[0] - first, MN_MODEL_BATCH);
    const long long width = rows->shape[1];
    return (mn_tensor){rows->data + first * width, count * width, 2, {count, width}};
}

/* Block b of the features goes to (x - mean) components[b], then to lengths[b] unless that is 0. */
typedef struct {
    const mn_tensor *mean, *lengths;
    const mn_tensor *components[MN_PROJECTION_MOST_BLOCKS];
    long long dimensions;
} mn_projection;

/* The parts that descriptions add; all null in a model without any. */
typedef struct {
    const mn_tensor *scores;   /* a row for each class */
    const mn_tensor *labelled; /* 1 for each class that has a label */
    const mn_tensor *attributes, *texts, *foils;
} mn_prior;

/* An encoder, opened when first needed. */
typedef struct {
    mn_encoder *encoder;
    mn_encoder_workspace *workspace;
} mn_reader;

struct mn_model {
    mn_archive_entry *parts; /* owned, sorted by name */
    long long part_count;

    /* Into the parts: */
    mn_projection projection;
    const mn_tensor *landmarks;       /* landmarks x dimensions */
    const mn_tensor *landmark_scores; /* landmarks x classes */
    const mn_tensor *focus;           /* dimensions */
    const mn_tensor *linear;          /* dimensions + 1 x classes */
    const mn_tensor *support;         /* dimensions x labelled images */
    const mn_tensor *weights;         /* labelled images x classes */
    const mn_tensor *novelty;         /* what distance and backing count for, and a constant */
    float ceiling;
    mn_prior prior;

    mn_network *perceptron; /* or null; with one there are no landmarks */
    mn_gcn *gcn;            /* or null */

    struct json_t *classes;
    mn_view *view;
    char *holder; /* or null */
    int threads;
    mn_reader readers[2]; /* the second is for the descriptions */
};

MN_DEFINE_OWNED(mn_model)

void mn_reader_close(mn_reader *reader);

/* Leaves `holding` empty unless the reader has a pretrained encoder that is not the first's. */
int mn_reader_hold(const mn_model *model, int reader, const char *name, mn_holding *holding,
                   mn_error *error);

/* Finds a tensor and checks its shape, in which -1 is any positive length. */
int mn_part_find(const mn_archive_entry *parts, long long count, const char *name, int rank,
                 const long long *shape, const mn_tensor **out, mn_error *error);

int mn_projection_find(const mn_archive_entry *parts, long long count, mn_projection *out,
                       mn_error *error);
int mn_projection_apply(const mn_projection *projection, const mn_tensor *features,
                        const mn_task *task, mn_tensor **out, mn_error *error);

/* As mn_model_score, with the scores starting from `start` unless that is null. */
int mn_model_score_from(const mn_model *model, const mn_tensor *positions, const mn_graph *anchors,
                        const mn_tensor *start, const mn_task *task, mn_tensor **out,
                        mn_error *error);

int mn_prior_find(mn_model *model, mn_error *error);
int mn_prior_predict(const mn_model *model, const mn_tensor *features, const mn_task *task,
                     mn_tensor **out, mn_error *error);

/* What an answer for one row of features rests on. */
int mn_prior_basis(const mn_model *model, const mn_tensor *features, int class_index, int *out,
                   mn_error *error);
