#pragma once

/* Compiles a hot loop once for each level of x86-64; the loader picks one for the processor. */
#if !defined(__x86_64__)
#define MN_VECTORISED
#elif defined(__clang__) || __GNUC__ < 12
#define MN_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define MN_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif
