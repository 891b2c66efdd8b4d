#pragma once

#include <math.h>

static inline long long mn_least(long long a, long long b) {
    return a < b ? a : b;
}

static inline long long mn_most(long long a, long long b) {
    return a > b ? a : b;
}

/* Unlike fminf and fmaxf, these are one instruction each. */
static inline float mn_least_float(float a, float b) {
    return a < b ? a : b;
}

static inline float mn_most_float(float a, float b) {
    return a > b ? a : b;
}

/* Limits a value to 0..1; NaN gives 0. */
static inline float mn_clamp_unit(float value) {
    return mn_least_float(mn_most_float(value, 0), 1);
}

/* The nearest of 0 to count - 1. */
static inline int mn_clamp_index(int index, int count) {
    return index < 0 ? 0 : index < count ? index : count - 1;
}

/* From the 16 bits of IEEE 754's half precision. */
static inline float mn_from_half(unsigned bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const int fraction = (int)(bits & 1023);
    const int steps = exponent ? 1024 + fraction : 2 * fraction;
    const float size = exponent < 31 ? (float)steps * (float)(1U << exponent) * 0x1p-25F
                       : fraction    ? NAN
                                     : INFINITY;
    return bits >> 15 ? -size : size;
}
