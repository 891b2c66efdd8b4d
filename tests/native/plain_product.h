#pragma once

/* encoder/product.h in plain C. While `pretended.active`, it replaces oneDNN through the linker's
 * --wrap, as a processor of any level. */

#include <string.h>

#include "encoder/product.h"

/* Declares real_NAME, and wrapped_NAME for the core to call instead. */
#define WRAPPED(name)                                             \
    extern __typeof__(name) real_##name __asm__("__real_" #name); \
    extern __typeof__(name) wrapped_##name __asm__("__wrap_" #name)

WRAPPED(mn_product_processor);
WRAPPED(mn_product_is_fast);
WRAPPED(mn_product_new);
WRAPPED(mn_product_free);
WRAPPED(mn_product_run);

typedef struct {
    bool active, slow_bfloat;
    mn_processor processor;
    int runs[MN_INT8 + 1]; /* by mn_number */
    int largest_weight;    /* in int8 */
} pretence;

static pretence pretended;

struct mn_product {
    mn_product_shape shape;
    unsigned char *weights;
};

mn_processor wrapped_mn_product_processor(void) {
    return pretended.active ? pretended.processor : real_mn_product_processor();
}

bool wrapped_mn_product_is_fast(mn_product_shape shape) {
    return pretended.active ? !pretended.slow_bfloat : real_mn_product_is_fast(shape);
}

int wrapped_mn_product_new(mn_product_shape shape, const void *weights, mn_product **out,
                           mn_error *error) {
    if (!pretended.active) {
        return real_mn_product_new(shape, weights, out, error);
    }
    const size_t size = mn_number_size(shape.number) * shape.depth * shape.columns;
    *out = malloc(sizeof **out);
    **out = (mn_product){shape, weights ? memcpy(malloc(size), weights, size) : NULL};
    return MN_OK;
}

void wrapped_mn_product_free(mn_product *product) {
    if (!pretended.active) {
        real_mn_product_free(product);
    } else if (product) {
        free(product->weights);
        free(product);
    }
}

static float float_at(const void *matrix, int index, mn_number number) {
    if (number == MN_FLOAT32) {
        return ((const float *)matrix)[index];
    }
    const union {
        uint32_t bits;
        float value;
    } wide = {(uint32_t)((const uint16_t *)matrix)[index] << 16};
    return wide.value;
}

static void multiply_one(mn_product_shape shape, const void *left, const void *right, int row,
                         int column, void *sums) {
    int32_t whole = 0;
    float real = 0;
    for (int k = 0; k < shape.depth; k++) {
        const int i = row * shape.depth + k;
        const int j = shape.transposed ? column * shape.depth + k : k * shape.columns + column;
        if (shape.number == MN_INT8) {
            const int8_t weight = ((const int8_t *)right)[j];
            whole += ((const uint8_t *)left)[i] * weight;
            if (abs(weight) > pretended.largest_weight) {
                pretended.largest_weight = abs(weight);
            }
        } else {
            real += float_at(left, i, shape.number) * float_at(right, j, shape.number);
        }
    }
    if (shape.number == MN_INT8) {
        ((int32_t *)sums)[row * shape.columns + column] = whole;
    } else {
        ((float *)sums)[row * shape.columns + column] = real;
    }
}

int wrapped_mn_product_run(const mn_product *product, const void *left, const void *right,
                           void *sums, mn_buffer *scratch, mn_error *error) {
    if (!pretended.active) {
        return real_mn_product_run(product, left, right, sums, scratch, error);
    }
    pretended.runs[product->shape.number]++;
    for (int row = 0; row < product->shape.rows; row++) {
        for (int column = 0; column < product->shape.columns; column++) {
            multiply_one(product->shape, left, right ? right : product->weights, row, column, sums);
        }
    }
    return MN_OK;
}
