#pragma once

/* Compiles a hot loop once for each level of x86-64; the loader picks one for the processor.
 * Clang 14 gives such a function no symbol of its own name, so other files could not link to it. */
#if !defined(__x86_64__) || defined(__clang__)
#define MN_VECTORISED
#elif __GNUC__ < 12
#define MN_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define MN_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif
