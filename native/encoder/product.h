#pragma once

/* Matrix products on the calling thread: all that the encoders ask of oneDNN. */

#include <stdbool.h>

#include "encoder/buffer.h"

/* What a product multiplies. Floats of either size give float32 sums. MN_INT8 is unsigned on the
 * left and signed on the right, and gives int32 sums. The last two are for linear.h alone. */
typedef enum { MN_FLOAT32, MN_BFLOAT16, MN_INT8, MN_INT16, MN_SPREAD_INT8 } mn_number;

static inline size_t mn_number_size(mn_number number) {
    return number == MN_FLOAT32 ? 4 : number == MN_INT8 ? 1 : 2;
}

/* Each level has what those before it have. DNNL_MAX_CPU_ISA lowers it. */
typedef enum {
    MN_PROCESSOR_PLAIN,
    MN_PROCESSOR_AVX2,
    MN_PROCESSOR_VNNI, /* int8 products that cannot saturate */
    MN_PROCESSOR_BFLOAT16
} mn_processor;

mn_processor mn_product_processor(void);

/* sums[rows][columns] = left[rows][depth] x right[depth][columns]. All three are dense: with any
 * other strides oneDNN passes over its fastest kernels. */
typedef struct {
    int rows, depth, columns;
    mn_number number;
    bool transposed; /* the right side is given as [columns][depth] */
} mn_product_shape;

/* False if oneDNN refuses the shape, or has only its reference code for it. */
bool mn_product_is_fast(mn_product_shape shape);

/* Threads may share one, each with its own scratch. */
typedef struct mn_product mn_product;

/* `weights` is a right side to pack once and keep, or null if each run brings its own. */
int mn_product_new(mn_product_shape shape, const void *weights, mn_product **out, mn_error *error);
void mn_product_free(mn_product *product);
MN_DEFINE_OWNED(mn_product)

int mn_product_run(const mn_product *product, const void *left, const void *right, void *sums,
                   mn_buffer *scratch, mn_error *error);
