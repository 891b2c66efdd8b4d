#pragma once

#include <meniscus/zsl.h>

#include "tensor/tensor.h"

/* What moves rows to a mean of 0 and a mean squared length of 1. */
typedef struct {
    mn_tensor *centre;
    float scale;
} mn_standard;

/* Every W here is a sum over the seen classes, W = directions' x seen, and is kept as those two
 * factors: ten classes take a seventieth of the room and time of a 2,048 x 768 matrix. */
struct mn_zsl {
    mn_zsl_method method;
    mn_standard features, classes;
    mn_tensor *seen;       /* seen classes x attributes, standardised */
    mn_tensor *directions; /* seen classes x features */

    /* For DAP, in place of the directions. An attribute's two sides are the seen classes that have
     * less and more of it than their mean. */
    mn_tensor *sides; /* attributes x 2 x (value, log weight, means, halved precisions) */
};

MN_DEFINE_OWNED(mn_zsl)

/* Standardised examples, whose labels are rows of `seen`. */
typedef struct {
    const mn_tensor *features, *seen;
    const mn_indices *labels;
} mn_examples;

/* Trains by SGD. `out` is examples x seen classes: each example's part in each direction. */
int mn_zsl_descend(mn_examples examples, mn_zsl_options options, mn_random *random, mn_tensor **out,
                   const mn_task *task, mn_error *error);

/* Takes the class vectors as given, with their `centre`: whole numbers keep ties exact. */
int mn_dap_fit(mn_examples examples, const float *centre, mn_tensor **sides, const mn_task *task,
               mn_error *error);

/* The attributes that standardised features seem to have: rows x attributes. */
int mn_dap_predict(const mn_tensor *sides, const mn_tensor *features, mn_tensor **out,
                   const mn_task *task, mn_error *error);
