#pragma once

/* What our two integer kernels are written in. */

#include <immintrin.h>
#include <stdint.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2")))
/* Inlined, so that its rows are a constant and its sums are registers. */
#define TILE AVX2 __attribute__((always_inline)) static inline
#define EACH(index, count) _Pragma("GCC unroll 6") for (int index = 0; index < (count); index++)

/* Left to reorder the additions to a sum, the compiler runs out of registers. */
#define IN_ORDER(sum) __asm__ volatile("" : "+x"(sum))

/* Four bytes, eight times over. */
AVX2 static inline __m256i repeated(const void *bytes) {
    int32_t four = 0;
    memcpy(&four, bytes, sizeof four);
    return _mm256_set1_epi32(four);
}
