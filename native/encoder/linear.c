/* In int8, weights are symmetric with a step for each output, and inputs asymmetric with a range
 * for each row, which needs no calibration data. Row 0 is the class token, where rounding does most
 * harm, so its remainders go through the product as one more row and give it 13 bits. */
#include "encoder/linear.h"

#include <string.h>

#include "encoder/narrow.h"
#include "encoder/rows.h"

struct mn_linear {
    mn_product_shape shape;
    mn_product *product; /* or else: */
    mn_buffer narrow;    /* the weights for mn_narrow_multiply */
    mn_buffer columns;
    float *bias, *steps, *totals; /* in `columns` */
};

static int keep_quantised(mn_linear *self, const float *weights, mn_error *error) {
    const int depth = self->shape.depth;
    const int columns = self->shape.columns;
    const mn_processor processor = mn_product_processor();
    if (processor == MN_PROCESSOR_AVX2) {
        MN_TRY(mn_buffer_reserve(&self->narrow, mn_narrow_size(depth, columns), 1, error));
        mn_narrow_pack(weights, depth, columns, self->narrow.data, self->steps, self->totals);
        return MN_OK;
    }
    /* Without VNNI, oneDNN adds pairs of products in 16 bits, and saturates in silence. */
    const float largest = processor >= MN_PROCESSOR_VNNI ? 127 : 63;
    MN_SCOPED int8_t *rounded = NULL;
    MN_TRY(MN_NEW(rounded, depth * columns, error));
    for (int i = 0; i < columns; i++) {
        const float *column = weights + i * depth;
        self->steps[i] = mn_row_peak(column, depth) / largest;
        self->totals[i] =
            (float)mn_row_quantise_weights(column, depth, self->steps[i], rounded + i * depth);
    }
    return mn_product_new(self->shape, rounded, &self->product, error);
}

static int keep_weights(mn_linear *self, const float *weights, mn_error *error) {
    if (self->shape.number == MN_INT8) {
        self->shape.rows++;
        return keep_quantised(self, weights, error);
    }
    if (self->shape.number == MN_BFLOAT16 && mn_product_is_fast(self->shape)) {
        const int count = self->shape.depth * self->shape.columns;
        MN_SCOPED uint16_t *rounded = NULL;
        MN_TRY(MN_NEW(rounded, count, error));
        mn_row_store(weights, count, MN_BFLOAT16, rounded);
        return mn_product_new(self->shape, rounded, &self->product, error);
    }
    self->shape.number = MN_FLOAT32;
    return mn_product_new(self->shape, weights, &self->product, error);
}

int mn_linear_new(mn_linear_shape shape, const float *weights, const float *bias, mn_linear **out,
                  mn_error *error) {
    MN_OWNED(mn_linear) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    self->shape = (mn_product_shape){shape.rows, shape.inputs, shape.outputs, shape.number, true};
    MN_TRY(mn_buffer_reserve(&self->columns, 3 * shape.outputs, sizeof(float), error));
    self->bias = memcpy(self->columns.data, bias, shape.outputs * sizeof *bias);
    self->steps = self->bias + shape.outputs;
    self->totals = self->steps + shape.outputs;
    MN_TRY(keep_weights(self, weights, error));
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_linear_free(mn_linear *linear) {
    if (linear) {
        mn_product_free(linear->product);
        mn_buffer_clear(&linear->narrow);
        mn_buffer_clear(&linear->columns);
        free(linear);
    }
}

void mn_linear_workspace_clear(mn_linear_workspace *workspace) {
    mn_buffer_clear(&workspace->inputs);
    mn_buffer_clear(&workspace->ranges);
    mn_buffer_clear(&workspace->sums);
    mn_buffer_clear(&workspace->scratch);
}

int mn_linear_begin(const mn_linear *linear, mn_linear_workspace *workspace, mn_error *error) {
    const mn_product_shape shape = linear->shape;
    MN_TRY(mn_buffer_reserve(&workspace->inputs, shape.rows * shape.depth,
                             mn_number_size(shape.number), error));
    return shape.number == MN_INT8
               ? mn_buffer_reserve(&workspace->ranges, shape.rows, sizeof(mn_row_range), error)
               : MN_OK;
}

void mn_linear_put(const mn_linear *linear, mn_linear_workspace *workspace, int row,
                   const float *values) {
    const mn_product_shape shape = linear->shape;
    uint8_t *inputs = workspace->inputs.data;
    uint8_t *place = inputs + mn_number_size(shape.number) * row * shape.depth;
    if (shape.number == MN_INT8) {
        uint8_t *remainders = row == 0 ? inputs + (shape.rows - 1) * shape.depth : NULL;
        mn_row_range *ranges = workspace->ranges.data;
        ranges[row] = mn_row_quantise(values, shape.depth, place, remainders);
    } else {
        mn_row_store(values, shape.depth, shape.number, place);
    }
}

int mn_linear_run(const mn_linear *linear, mn_linear_workspace *workspace, mn_error *error) {
    const mn_product_shape shape = linear->shape;
    MN_TRY(mn_buffer_reserve(&workspace->sums, shape.rows * shape.columns, sizeof(float), error));
    const void *inputs = workspace->inputs.data;
    int32_t *sums = workspace->sums.data;
    if (linear->product) {
        MN_TRY(mn_product_run(linear->product, inputs, NULL, sums, &workspace->scratch, error));
    } else {
        mn_narrow_multiply(inputs, linear->narrow.data, shape.rows, shape.depth, shape.columns,
                           sums);
    }
    for (int i = 0; shape.number == MN_INT8 && i < shape.columns; i++) {
        sums[i] += sums[(shape.rows - 1) * shape.columns + i] / MN_ROW_PARTS;
    }
    return MN_OK;
}

void mn_linear_get(const mn_linear *linear, const mn_linear_workspace *workspace, int row,
                   float *values) {
    const int columns = linear->shape.columns;
    if (linear->shape.number == MN_INT8) {
        const int32_t *sums = workspace->sums.data;
        const mn_row_range *ranges = workspace->ranges.data;
        mn_row_dequantise(sums + row * columns, columns, ranges[row], linear->steps, linear->totals,
                          linear->bias, values);
    } else {
        const float *sums = workspace->sums.data;
        mn_row_add(sums + row * columns, linear->bias, columns, values);
    }
}
