#pragma once

/* A seeded generator (xoshiro256++). The same seed and stream give the same numbers everywhere. */
typedef struct mn_random mn_random;
struct mn_random {
    unsigned long long state[4];
};

/* Streams of one seed are independent, so that replication i can use (seed, i). */
void mn_random_seed(mn_random *random, unsigned long long seed, unsigned long long stream);

unsigned long long mn_random_bits(mn_random *random);

/* In [0, 1). */
double mn_random_uniform(mn_random *random);

/* Mean 0, deviation 1. */
double mn_random_normal(mn_random *random);

/* In [0, bound), without bias; 0 if bound is not positive. */
long long mn_random_below(mn_random *random, long long bound);
