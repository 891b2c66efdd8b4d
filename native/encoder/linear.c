/* In int8, weights are symmetric with a step for each output, and inputs asymmetric with a range
 * for each row, which needs no calibration data. Row 0 is the class token, where rounding does most
 * harm, so its remainders go through the product as one more row and give it 13 bits.
 *
 * One outlier coarsens its whole row. MN_SPREAD_INT8 first rotates inputs and weights alike, which
 * leaves their products as they were and the rows without outliers. */
#include "encoder/linear.h"

#include <string.h>

#include "encoder/narrow.h"
#include "encoder/rows.h"
#include "encoder/wide.h"

struct mn_linear {
    mn_product_shape shape; /* of one tile of rows; our own kernels take any number */
    mn_product *product;    /* or else: */
    mn_buffer packed;       /* the weights for one of our own kernels */
    bool spreads;
    mn_buffer columns;
    float *bias, *steps, *totals; /* in `columns` */
};

static int keep_quantised(mn_linear *self, const float *weights, mn_error *error) {
    const int depth = self->shape.depth;
    const int columns = self->shape.columns;
    const mn_processor processor = mn_product_processor();
    if (processor == MN_PROCESSOR_AVX2) {
        self->shape.rows = 1;
        MN_TRY(mn_buffer_reserve(&self->packed, mn_narrow_size(depth, columns), 1, error));
        mn_narrow_pack(weights, depth, columns, self->packed.data, self->steps, self->totals);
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
    const int count = self->shape.depth * self->shape.columns;
    if (self->shape.number == MN_INT16 && self->shape.depth % 2 == 0) {
        self->shape.rows = 1;
        MN_TRY(mn_buffer_reserve(&self->packed, count, sizeof(int16_t), error));
        mn_wide_pack(weights, self->shape.depth, self->shape.columns, self->packed.data,
                     self->steps);
        memset(self->totals, 0, self->shape.columns * sizeof *self->totals);
        return MN_OK;
    }
    if (self->shape.number == MN_BFLOAT16 && mn_product_is_fast(self->shape)) {
        MN_SCOPED uint16_t *rounded = NULL;
        MN_TRY(MN_NEW(rounded, count, error));
        mn_rows_store((mn_rows){weights, 1, count, 0}, MN_BFLOAT16, rounded);
        return mn_product_new(self->shape, rounded, &self->product, error);
    }
    self->shape.number = MN_FLOAT32;
    return mn_product_new(self->shape, weights, &self->product, error);
}

static int keep_spread(mn_linear *self, const float *weights, mn_error *error) {
    const int depth = self->shape.depth;
    MN_SCOPED float *spread = NULL;
    MN_TRY(MN_NEW(spread, depth * self->shape.columns, error));
    for (int i = 0; i < self->shape.columns; i++) {
        float *row = memcpy(spread + i * depth, weights + i * depth, depth * sizeof *row);
        mn_row_scale(row, depth, 1 / (float)mn_row_spread(row, depth), row);
    }
    self->spreads = true;
    self->shape.number = MN_INT8;
    return keep_weights(self, spread, error);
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
    MN_TRY((shape.number == MN_SPREAD_INT8 ? keep_spread : keep_weights)(self, weights, error));
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_linear_free(mn_linear *linear) {
    if (linear) {
        mn_product_free(linear->product);
        mn_buffer_clear(&linear->packed);
        mn_buffer_clear(&linear->columns);
        free(linear);
    }
}

void mn_linear_workspace_clear(mn_linear_workspace *workspace) {
    mn_buffer_clear(&workspace->inputs);
    mn_buffer_clear(&workspace->spread);
    mn_buffer_clear(&workspace->ranges);
    mn_buffer_clear(&workspace->sums);
    mn_buffer_clear(&workspace->scratch);
}

static bool is_quantised(const mn_linear *self) {
    return self->shape.number == MN_INT8 || self->shape.number == MN_INT16;
}

/* With any row of remainders, and up to whole tiles. */
static int padded_rows(const mn_linear *self, int rows) {
    const int tile = self->shape.rows;
    return (rows + (self->shape.number == MN_INT8) + tile - 1) / tile * tile;
}

static void *input(const mn_linear *self, const mn_linear_workspace *workspace, int row) {
    return (char *)workspace->inputs.data +
           mn_number_size(self->shape.number) * self->shape.depth * row;
}

int mn_linear_begin(const mn_linear *linear, mn_linear_workspace *workspace, int rows,
                    mn_error *error) {
    const size_t row_size = mn_number_size(linear->shape.number) * linear->shape.depth;
    const int padded = padded_rows(linear, rows);
    MN_TRY(mn_buffer_reserve(&workspace->inputs, padded, row_size, error));
    memset(input(linear, workspace, rows), 0, row_size * (padded - rows));
    workspace->rows = rows;
    MN_TRY(mn_buffer_reserve(&workspace->spread, linear->shape.depth, sizeof(float), error));
    return mn_buffer_reserve(&workspace->ranges, rows, sizeof(mn_row_range), error);
}

void mn_linear_put(const mn_linear *linear, mn_linear_workspace *workspace, int row,
                   const float *values) {
    const mn_product_shape shape = linear->shape;
    void *place = input(linear, workspace, row);
    mn_row_range *ranges = workspace->ranges.data;
    if (linear->spreads) {
        values = memcpy(workspace->spread.data, values, shape.depth * sizeof *values);
        mn_row_spread(workspace->spread.data, shape.depth);
    }
    if (shape.number == MN_INT8) {
        uint8_t *remainders = row == 0 ? input(linear, workspace, workspace->rows) : NULL;
        ranges[row] = mn_row_quantise(values, shape.depth, place, remainders);
    } else if (shape.number == MN_INT16) {
        ranges[row] = (mn_row_range){.step = mn_row_quantise_wide(values, shape.depth, place)};
    } else {
        mn_rows_store((mn_rows){values, 1, shape.depth, 0}, shape.number, place);
    }
}

int mn_linear_run(const mn_linear *linear, mn_linear_workspace *workspace, mn_error *error) {
    const mn_product_shape shape = linear->shape;
    const int rows = padded_rows(linear, workspace->rows);
    MN_TRY(mn_buffer_reserve(&workspace->sums, rows * shape.columns, sizeof(float), error));
    const void *inputs = workspace->inputs.data;
    int32_t *sums = workspace->sums.data;
    if (linear->product) {
        for (int row = 0; row < rows; row += shape.rows) {
            MN_TRY(mn_product_run(linear->product, input(linear, workspace, row), NULL,
                                  sums + row * shape.columns, &workspace->scratch, error));
        }
    } else if (shape.number == MN_INT8) {
        mn_narrow_multiply(inputs, linear->packed.data, rows, shape.depth, shape.columns, sums);
    } else {
        mn_wide_multiply(inputs, linear->packed.data, rows, shape.depth, shape.columns, sums);
    }
    const int32_t *remainders = sums + workspace->rows * shape.columns;
    for (int i = 0; shape.number == MN_INT8 && i < shape.columns; i++) {
        sums[i] += remainders[i] / MN_ROW_PARTS;
    }
    return MN_OK;
}

void mn_linear_get(const mn_linear *linear, const mn_linear_workspace *workspace, int row,
                   float *values) {
    const int columns = linear->shape.columns;
    if (is_quantised(linear)) {
        const int32_t *sums = workspace->sums.data;
        const mn_row_range *ranges = workspace->ranges.data;
        mn_row_dequantise(sums + row * columns, columns, ranges[row], linear->steps, linear->totals,
                          linear->bias, values);
    } else {
        const float *sums = workspace->sums.data;
        mn_row_add(sums + row * columns, linear->bias, columns, values);
    }
}

int mn_linear_apply(const mn_linear *linear, mn_linear_workspace *workspace, int rows,
                    const float *inputs, float *outputs, mn_error *error) {
    MN_TRY(mn_linear_begin(linear, workspace, rows, error));
    for (int row = 0; row < rows; row++) {
        mn_linear_put(linear, workspace, row, inputs + row * linear->shape.depth);
    }
    MN_TRY(mn_linear_run(linear, workspace, error));
    for (int row = 0; row < rows; row++) {
        mn_linear_get(linear, workspace, row, outputs + row * linear->shape.columns);
    }
    return MN_OK;
}
