#pragma once

/* How a network computes, given what it can bear and what the processor has. */

#include "encoder/product.h"

typedef enum {
    MN_EXACT,
    MN_SIXTEEN_BITS,
    MN_EIGHT_BITS,
    MN_SPREAD_EIGHT_BITS /* for a network whose activations have outliers */
} mn_rounding;

typedef struct {
    const char *name;
    mn_number bulk;     /* the linear layers */
    mn_number delicate; /* what int8 would harm: attention and the first layers */
} mn_arithmetic;

mn_arithmetic mn_arithmetic_choose(mn_rounding rounding);
