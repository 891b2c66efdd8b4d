#pragma once

#include <stddef.h>

#include "base/error.h"

/* All of the project's own memory comes from here and goes back through free(), so that one test
 * can fail each allocation in turn. `block` is null or an earlier result, which a failure leaves
 * as it was. A count of 0 still gives a pointer. */
void *mn_reallocate(void *block, long long count, size_t size, mn_error *error);

/* Uninitialised; null on failure. */
void *mn_allocate(long long count, size_t size, mn_error *error);
void *mn_allocate_zeroed(long long count, size_t size, mn_error *error);

/* A new string; null on failure. */
__attribute__((format(printf, 2, 3))) char *mn_format(mn_error *error, const char *format, ...);

/* These point `pointer` at `count` new elements and evaluate to a status, for MN_TRY. */
#define MN_NEW(pointer, count, error) \
    (((pointer) = mn_allocate(count, sizeof *(pointer), error)) ? MN_OK : MN_NO_MEMORY)
#define MN_NEW_ZEROED(pointer, count, error) \
    (((pointer) = mn_allocate_zeroed(count, sizeof *(pointer), error)) ? MN_OK : MN_NO_MEMORY)
#define MN_FORMAT(pointer, error, ...) \
    (((pointer) = mn_format(error, __VA_ARGS__)) ? MN_OK : MN_NO_MEMORY)

/* Makes room for `count` elements in a growing array, doubling its `capacity` as needed. */
#define MN_RESERVE(pointer, capacity, count, error) \
    mn_reserve((void **)&(pointer), &(capacity), count, sizeof *(pointer), error)
int mn_reserve(void **array, long long *capacity, long long count, size_t size, mn_error *error);

/* Bytes that grow at their end, with a zero after them. Zeroed is empty; free `data`. */
typedef struct {
    char *data;
    long long size, capacity;
} mn_string;
int mn_string_append(mn_string *string, const void *bytes, long long size, mn_error *error);

/* A pointer that is freed when its scope ends: `MN_SCOPED float *row = NULL;`. */
#define MN_SCOPED __attribute__((cleanup(mn_release_memory)))
void mn_release_memory(void *variable);

/* The same for an object with a TYPE_free function: after one MN_DEFINE_OWNED(mn_tensor),
 * `MN_OWNED(mn_tensor) scores = NULL;`. */
#define MN_DEFINE_OWNED(type)                                                    \
    __attribute__((unused)) static inline void type##_release(type **variable) { \
        type##_free(*variable);                                                  \
    }
#define MN_OWNED(type) __attribute__((cleanup(type##_release))) type *

/* Hands a scoped pointer on, leaving null behind: `*out = MN_TAKE(scores);`. */
#define MN_TAKE(pointer) ((__typeof__(pointer))mn_take(&(pointer)))
static inline void *mn_take(void *variable) {
    void *pointer = *(void **)variable;
    *(void **)variable = NULL;
    return pointer;
}

#define MN_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
