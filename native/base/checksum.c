#include "base/checksum.h"

#include <string.h>

enum { LANES = 4 };

static unsigned long long mix(unsigned long long state, unsigned long long word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15ULL;
    return state ^ state >> 32;
}

unsigned long long mn_checksum(const void *bytes, size_t size, unsigned long long seed) {
    unsigned long long lanes[LANES] = {1, 2, 3, 4};
    const unsigned char *next = bytes;
    for (; size >= sizeof lanes; size -= sizeof lanes, next += sizeof lanes) {
        unsigned long long words[LANES];
        memcpy(words, next, sizeof words);
        for (int i = 0; i < LANES; i++) {
            lanes[i] = mix(lanes[i], words[i]);
        }
    }
    for (int i = 0; i < LANES; i++) {
        seed = mix(seed, lanes[i]);
    }
    for (size_t i = 0; i < size; i++) {
        seed = mix(seed, next[i]);
    }
    return seed;
}
