#include "base/keys.h"

#include <stdlib.h>
#include <string.h>

#include "base/checksum.h"

/* The slot that holds the key, or the free one where it belongs. */
static int *slot_of(const mn_keys *keys, const void *bytes, size_t size, unsigned long long hash) {
    for (unsigned long long probe = hash;; probe++) {
        int *slot = &keys->slots[probe & (unsigned long long)(keys->slot_count - 1)];
        if (!*slot) {
            return slot;
        }
        const mn_key *key = &keys->keys[*slot - 1];
        if (key->hash == hash && (size_t)key->size == size &&
            memcmp(keys->bytes + key->start, bytes, size) == 0) {
            return slot;
        }
    }
}

static int spread(mn_keys *keys, mn_error *error) {
    const long long count = keys->slot_count ? 4 * keys->slot_count : 64;
    int *slots = NULL;
    MN_TRY(MN_NEW_ZEROED(slots, count, error));
    free(keys->slots);
    keys->slots = slots;
    keys->slot_count = count;
    for (int i = 0; i < keys->count; i++) {
        *slot_of(keys, mn_keys_get(keys, i), (size_t)keys->keys[i].size, keys->keys[i].hash) =
            i + 1;
    }
    return MN_OK;
}

int mn_keys_add(mn_keys *keys, const void *bytes, size_t size, long long *out, mn_error *error) {
    if (2 * keys->count >= keys->slot_count) {
        MN_TRY(spread(keys, error));
    }
    const unsigned long long hash = mn_checksum(bytes, size, 0);
    int *slot = slot_of(keys, bytes, size, hash);
    if (!*slot) {
        const long long end = keys->used + (long long)((size / sizeof end + 1) * sizeof end);
        MN_TRY(MN_RESERVE(keys->bytes, keys->room, end, error));
        MN_TRY(MN_RESERVE(keys->keys, keys->capacity, keys->count + 1, error));
        *(char *)mempcpy(keys->bytes + keys->used, bytes, size) = 0;
        keys->keys[keys->count] = (mn_key){keys->used, (long long)size, hash};
        keys->used = end;
        *slot = (int)++keys->count;
    }
    *out = *slot - 1;
    return MN_OK;
}

long long mn_keys_find(const mn_keys *keys, const void *bytes, size_t size) {
    return keys->count ? *slot_of(keys, bytes, size, mn_checksum(bytes, size, 0)) - 1 : -1;
}

void mn_keys_clear(mn_keys *keys) {
    free(keys->bytes);
    free(keys->keys);
    free(keys->slots);
    *keys = (mn_keys){0};
}
