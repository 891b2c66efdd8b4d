#pragma once

#include <meniscus/archive.h>
#include <meniscus/digest.h>
#include <meniscus/encoder.h>
#include <meniscus/model.h>

#include "tensor/tensor.h"

enum { MN_MOST_BLOCKS = 64 };

/* Block b of the features goes to (x - mean) components[b], then to lengths[b] unless that is 0. */
typedef struct {
    const mn_tensor *mean, *lengths;
    const mn_tensor *components[MN_MOST_BLOCKS];
    long long dimensions;
} mn_projection;

struct mn_model {
    mn_archive_entry *parts; /* owned, sorted by name */
    long long part_count;

    /* Into the parts: */
    mn_projection projection;
    const mn_tensor *landmarks;       /* landmarks x dimensions */
    const mn_tensor *landmark_scores; /* landmarks x classes */
    const mn_tensor *support;         /* dimensions x labelled images */
    const mn_tensor *weights;         /* labelled images x classes */
    float ceiling;

    struct json_t *classes;
    mn_view *view;
    mn_encoder *encoder; /* opened when first needed */
    mn_encoder_workspace *workspace;
};

MN_DEFINE_OWNED(mn_model)

/* Finds a tensor and checks its shape, in which -1 is any positive length. */
int mn_part_find(const mn_archive_entry *parts, long long count, const char *name, int rank,
                 const long long *shape, const mn_tensor **out, mn_error *error);

int mn_projection_find(const mn_archive_entry *parts, long long count, mn_projection *out,
                       mn_error *error);
int mn_projection_apply(const mn_projection *projection, const mn_tensor *features,
                        const mn_task *task, mn_tensor **out, mn_error *error);
