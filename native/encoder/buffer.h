#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

/* Memory that starts on a cache line, which wide vectors need for full speed. Zeroed is empty. */
typedef struct {
    void *data, *block;
    size_t size;
} mn_buffer;

static inline void mn_buffer_clear(mn_buffer *buffer) {
    free(buffer->block);
    *buffer = (mn_buffer){0};
}
#define MN_SCOPED_BUFFER __attribute__((cleanup(mn_buffer_clear))) mn_buffer

/* Makes room for `count` elements. The contents are lost if it has to grow. */
static inline int mn_buffer_reserve(mn_buffer *buffer, size_t count, size_t size, mn_error *error) {
    enum { LINE = 64 };
    if (!buffer->data || count * size > buffer->size) {
        char *block = NULL;
        MN_TRY(MN_NEW(block, count * size + LINE, error));
        free(buffer->block);
        *buffer = (mn_buffer){block + (-(uintptr_t)block % LINE), block, count * size};
    }
    return MN_OK;
}
