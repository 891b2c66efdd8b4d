/* Compiled with loose arithmetic (see CMakeLists.txt), so a check for NaN here would vanish. */
#include "encoder/rows.h"

#include <math.h>
#include <string.h>

#include "base/vectorise.h"

/* A plain `inline` is not inlined into a clone for another processor. */
#define INLINED static inline __attribute__((always_inline))

typedef union {
    float value;
    uint32_t bits;
} float_bits;

INLINED uint16_t to_bfloat(float value) {
    return (uint16_t)(((float_bits){value}.bits + 0x8000) >> 16);
}

/* The rows lie too far apart for the processor to foresee them. */
INLINED const float *row_and_prefetch(mn_rows rows, long y) {
    enum { AHEAD = 8, LINE = 16 };
    for (int i = 0; y + AHEAD < rows.count && i < rows.width; i += LINE) {
        __builtin_prefetch(rows.first + (y + AHEAD) * rows.stride + i);
    }
    return rows.first + y * rows.stride;
}

MN_VECTORISED void mn_rows_store(mn_rows rows, mn_number number, void *restrict out) {
    for (long y = 0; y < rows.count; y++) {
        const float *row = row_and_prefetch(rows, y);
        if (number == MN_FLOAT32) {
            memcpy((float *)out + y * rows.width, row, rows.width * sizeof *row);
            continue;
        }
        for (int i = 0; i < rows.width; i++) {
            ((uint16_t *)out)[y * rows.width + i] = to_bfloat(row[i]);
        }
    }
}

MN_VECTORISED float mn_row_peak(const float *row, int count) {
    float peak = 0;
    for (int i = 0; i < count; i++) {
        peak = fmaxf(peak, fabsf(row[i]));
    }
    return peak;
}

MN_VECTORISED float mn_rows_quantise(mn_rows rows, int limit, int16_t *restrict out) {
    enum { RUN = 16 };
    float peaks[RUN] = {1e-15F};
    for (long y = 0; y < rows.count; y++) {
        const float *row = row_and_prefetch(rows, y);
        for (const float *run = row; run < row + rows.width; run += RUN) {
#pragma GCC unroll 1 /* so that it is vectorised as a loop */
            for (int i = 0; i < RUN; i++) {
                peaks[i] = fmaxf(peaks[i], fabsf(run[i]));
            }
        }
    }
    const float factor = (float)limit / mn_row_peak(peaks, RUN);
    for (long y = 0; y < rows.count; y++, out += rows.width) {
        for (int i = 0; i < rows.width; i++) {
            out[i] = (int16_t)(int)rintf(rows.first[y * rows.stride + i] * factor);
        }
    }
    return 1 / factor;
}

MN_VECTORISED void mn_row_scale(const float *row, int count, float factor, float *out) {
    for (int i = 0; i < count; i++) {
        out[i] = row[i] * factor;
    }
}

MN_VECTORISED void mn_row_scale_sums(const int32_t *row, int count, float factor,
                                     float *restrict out) {
    for (int i = 0; i < count; i++) {
        out[i] = (float)row[i] * factor;
    }
}

MN_VECTORISED void mn_row_add(const float *first, const float *second, int count, float *out) {
    for (int i = 0; i < count; i++) {
        out[i] = first[i] + second[i];
    }
}

MN_VECTORISED void mn_row_add_scaled(const float *restrict row, int count, float factor,
                                     float *restrict total) {
    for (int i = 0; i < count; i++) {
        total[i] += row[i] * factor;
    }
}

MN_VECTORISED void mn_row_raise(const float *restrict row, int count, float *restrict highest) {
    for (int i = 0; i < count; i++) {
        highest[i] = fmaxf(highest[i], row[i]);
    }
}

MN_VECTORISED void mn_row_rectify(float *row, int count) {
    for (int i = 0; i < count; i++) {
        row[i] = fminf(fmaxf(row[i], 0), 1e9F);
    }
}

enum { SPREAD_RUN = 16 };

INLINED void butterfly(float *restrict first, float *restrict second) {
#pragma GCC unroll 1 /* so that it is vectorised as a loop */
    for (int i = 0; i < SPREAD_RUN; i++) {
        const float sum = first[i] + second[i];
        second[i] = first[i] - second[i];
        first[i] = sum;
    }
}

MN_VECTORISED int mn_row_spread(float *row, int count) {
    int gap = SPREAD_RUN;
    for (; count % (2 * gap) == 0; gap *= 2) {
        for (int i = 0; i < count; i = ((i | gap) + SPREAD_RUN) & ~gap) {
            butterfly(row + i, row + i + gap);
        }
    }
    return gap / SPREAD_RUN;
}

MN_VECTORISED void mn_row_normalise(const float *row, int count, const float *gain,
                                    const float *bias, float epsilon, float *restrict out) {
    /* One pass is safe from cancellation if it measures from one of the row's own numbers. */
    float sum = 0;
    float squares = 0;
    for (int i = 0; i < count; i++) {
        const float offset = row[i] - row[0];
        sum += offset;
        squares += offset * offset;
    }
    const float shift = sum / (float)count;
    const float mean = row[0] + shift;
    const float factor = 1 / sqrtf(fmaxf(squares / (float)count - shift * shift, 0) + epsilon);
    for (int i = 0; i < count; i++) {
        out[i] = (row[i] - mean) * factor * gain[i] + bias[i];
    }
}

/* x times the normal distribution function, for which a minimax polynomial stands in between -4
 * and 4, where it is made to reach exactly 0 and 1. */
MN_VECTORISED void mn_row_gelu(float *row, int count) {
    for (int i = 0; i < count; i++) {
        const float x = fmaxf(row[i], -4);
        const float held = fminf(x, 4);
        const float square = held * held;
        float odd = 2.36811997e-08F;
        odd = odd * square - 1.65265471e-06F;
        odd = odd * square + 4.92377521e-05F;
        odd = odd * square - 0.000829204685F;
        odd = odd * square + 0.00886555183F;
        odd = odd * square - 0.0648466859F;
        odd = odd * square + 0.398172237F;
        row[i] = x * (0.5F + held * odd);
    }
}

/* For powers up to 0, to within 8 parts in 100,000. The floor keeps later products clear of
 * subnormal numbers, which are slow. */
INLINED float power_of_two(float power) {
    const float held = fmaxf(power, -60);
    const float whole = rintf(held);
    const float part = held - whole;
    float_bits result = {((0.0551716446F * part + 0.242611197F) * part + 0.693260996F) * part +
                         0.999928061F};
    result.bits += (uint32_t)(int32_t)whole << 23;
    return result.value;
}

MN_VECTORISED float mn_row_exponentiate(const float *restrict scores, int count, mn_number number,
                                        void *restrict out) {
    float largest = scores[0];
    for (int i = 0; i < count; i++) {
        largest = fmaxf(largest, scores[i]);
    }
    float sum = 0;
    if (number == MN_FLOAT32) {
        for (int i = 0; i < count; i++) {
            sum += ((float *)out)[i] = power_of_two(scores[i] - largest);
        }
    } else {
        for (int i = 0; i < count; i++) {
            const float weight = power_of_two(scores[i] - largest);
            ((uint16_t *)out)[i] = to_bfloat(weight);
            sum += weight;
        }
    }
    return sum;
}

MN_VECTORISED int mn_row_exponentiate_wide(const int32_t *restrict scores, int count, float step,
                                           int16_t *restrict out) {
    int32_t largest = scores[0];
    for (int i = 0; i < count; i++) {
        largest = scores[i] > largest ? scores[i] : largest;
    }
    int sum = 0;
    for (int i = 0; i < count; i++) {
        const float share = power_of_two((float)(scores[i] - largest) * step);
        const int weight = (int)(share * MN_ROW_TOP_WEIGHT + 0.5F);
        out[i] = (int16_t)weight;
        sum += weight;
    }
    return sum;
}

MN_VECTORISED mn_row_range mn_row_quantise(const float *restrict row, int count,
                                           uint8_t *restrict bytes, uint8_t *restrict remainders) {
    float low = row[0];
    float high = row[0];
    const float *rest = row + count / 2; /* two at a time halves the wait for each result */
    for (int i = 0; i < (count + 1) / 2; i++) {
        low = fminf(low, fminf(row[i], rest[i]));
        high = fmaxf(high, fmaxf(row[i], rest[i]));
    }
    const float step = fmaxf(high - low, 1e-20F) / 255;
    const float factor = 1 / step;
    if (remainders) {
        for (int i = 0; i < count; i++) {
            const int parts = (int)rintf((row[i] - low) * factor * MN_ROW_PARTS);
            bytes[i] = (uint8_t)(parts / MN_ROW_PARTS);
            remainders[i] = (uint8_t)(parts % MN_ROW_PARTS);
        }
    } else {
        for (int i = 0; i < count; i++) {
            bytes[i] = (uint8_t)(int)((row[i] - low) * factor + 0.5F);
        }
    }
    return (mn_row_range){low, step};
}

MN_VECTORISED float mn_row_quantise_wide(const float *restrict row, int count,
                                         int16_t *restrict out) {
    float squares = 0;
    for (int i = 0; i < count; i++) {
        squares += row[i] * row[i];
    }
    const float step = sqrtf(fmaxf(squares, 1e-30F)) / 32000;
    const float factor = 1 / step;
    for (int i = 0; i < count; i++) {
        out[i] = (int16_t)(int)rintf(row[i] * factor);
    }
    return step;
}

MN_VECTORISED int mn_row_quantise_weights(const float *restrict weights, int count, float step,
                                          int8_t *restrict out) {
    const float factor = 1 / fmaxf(step, 1e-30F);
    int total = 0;
    for (int i = 0; i < count; i++) {
        const int rounded = (int)rintf(weights[i] * factor);
        out[i] = (int8_t)rounded;
        total += rounded;
    }
    return total;
}

MN_VECTORISED void mn_row_dequantise(const int32_t *sums, int count, mn_row_range range,
                                     const float *steps, const float *totals, const float *bias,
                                     float *restrict out) {
    for (int i = 0; i < count; i++) {
        out[i] = ((float)sums[i] * range.step + totals[i] * range.low) * steps[i] + bias[i];
    }
}
