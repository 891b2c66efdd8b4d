#pragma once

/* A linear layer, in any mn_number. Rows go in and come out one at a
 * time as floats, so that the caller's work on a row is done while it is in the cache:
 *
 *     mn_linear_begin, mn_linear_put for each row, mn_linear_run, mn_linear_get for each row
 *
 * The next layer may begin, and take each row, as soon as that row has come out of this one. */

#include "encoder/product.h"

typedef struct mn_linear mn_linear;

/* One thread's memory, for any layers. Zeroed is ready. */
typedef struct {
    mn_buffer inputs, spread, ranges, sums, scratch;
    int rows;
} mn_linear_workspace;

void mn_linear_workspace_clear(mn_linear_workspace *workspace);

/* In integers `outputs` is a multiple of MN_NARROW_MULTIPLE, and in int8 so is `inputs`. Any number
 * of rows may be run, but oneDNN takes them `rows` at a time. */
typedef struct {
    int rows, inputs, outputs;
    mn_number number; /* 16 bits become MN_FLOAT32 where they would be slow */
} mn_linear_shape;

/* Copies weights[outputs][inputs] and bias[outputs]. */
int mn_linear_new(mn_linear_shape shape, const float *weights, const float *bias, mn_linear **out,
                  mn_error *error);
void mn_linear_free(mn_linear *linear);
MN_DEFINE_OWNED(mn_linear)

int mn_linear_begin(const mn_linear *linear, mn_linear_workspace *workspace, int rows,
                    mn_error *error);
void mn_linear_put(const mn_linear *linear, mn_linear_workspace *workspace, int row,
                   const float *values);
int mn_linear_run(const mn_linear *linear, mn_linear_workspace *workspace, mn_error *error);
void mn_linear_get(const mn_linear *linear, const mn_linear_workspace *workspace, int row,
                   float *values);

/* All four steps, from inputs[rows][] to outputs[rows][]. */
int mn_linear_apply(const mn_linear *linear, mn_linear_workspace *workspace, int rows,
                    const float *inputs, float *outputs, mn_error *error);
