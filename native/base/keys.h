#pragma once

#include "base/memory.h"

typedef struct {
    long long start, size;
    unsigned long long hash;
} mn_key;

/* Numbers strings of bytes from 0, in the order in which they first come. Start from zeroes. */
typedef struct {
    char *bytes; /* each key is aligned for a long long, and followed by a zero */
    long long used, room;
    mn_key *keys;
    long long count, capacity;
    int *slots; /* open addressing: a key's number plus 1, or 0 */
    long long slot_count;
} mn_keys;

int mn_keys_add(mn_keys *keys, const void *bytes, size_t size, long long *out, mn_error *error);
long long mn_keys_find(const mn_keys *keys, const void *bytes, size_t size); /* or -1 */
void mn_keys_clear(mn_keys *keys);

/* Valid until the next key is added. */
static inline const void *mn_keys_get(const mn_keys *keys, long long number) {
    return keys->bytes + keys->keys[number].start;
}
