#pragma once

/* A pretrained model's weights file. */

#include <meniscus/digest.h>

#include "archive/archive.h"
#include "encoder/linear.h"
#include "tensor/tensor.h"

/* The SHA-256 of all or part of a file. It is remembered in the cache folder for as long as the
 * file is unchanged. */
int mn_weights_digest(const char *path, mn_extent part, char text[MN_DIGEST_TEXT_SIZE],
                      mn_error *error);

/* Reads the tensor with a formatted name. It must hold `count` numbers, all of a plausible size. */
__attribute__((format(printf, 5, 6))) int mn_weights_read(const mn_archive *archive,
                                                          long long count, mn_tensor **out,
                                                          mn_error *error, const char *name, ...);

/* A layer from "NAME.weight" and "NAME.bias". Unless null, `factors` multiply its outputs. */
int mn_weights_linear(const mn_archive *archive, const char *name, const float *factors,
                      mn_linear_shape shape, mn_linear **out, mn_error *error);
