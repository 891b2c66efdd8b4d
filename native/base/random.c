#include <math.h>
#include <meniscus/random.h>

static unsigned long long rotate(unsigned long long bits, int by) {
    return bits << by | bits >> (64 - by);
}

/* SplitMix64, which turns alike seeds into unlike states. */
static unsigned long long scramble(unsigned long long *counter) {
    unsigned long long bits = *counter += 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

void mn_random_seed(mn_random *random, unsigned long long seed, unsigned long long stream) {
    unsigned long long counter = scramble(&seed) + stream;
    counter = scramble(&counter);
    for (int i = 0; i < 4; i++) {
        random->state[i] = scramble(&counter);
    }
}

unsigned long long mn_random_bits(mn_random *random) {
    unsigned long long *state = random->state;
    const unsigned long long result = rotate(state[0] + state[3], 23) + state[0];
    const unsigned long long shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate(state[3], 45);
    return result;
}

double mn_random_uniform(mn_random *random) {
    return (double)(mn_random_bits(random) >> 11) * 0x1p-53;
}

double mn_random_normal(mn_random *random) {
    const double radius = sqrt(-2 * log(1 - mn_random_uniform(random)));
    return radius * cos(2 * M_PI * mn_random_uniform(random));
}

long long mn_random_below(mn_random *random, long long bound) {
    if (bound <= 0) {
        return 0;
    }
    const unsigned long long range = (unsigned long long)bound;
    const unsigned long long uneven = -range % range;
    unsigned long long bits = mn_random_bits(random);
    while (bits < uneven) {
        bits = mn_random_bits(random);
    }
    return (long long)(bits % range);
}
