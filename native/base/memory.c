#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

void *mn_allocate(long long count, size_t size, mn_error *error) {
    return mn_reallocate(NULL, count, size, error);
}

void *mn_allocate_zeroed(long long count, size_t size, mn_error *error) {
    void *block = mn_allocate(count, size, error);
    return block ? memset(block, 0, (size_t)count * size) : NULL;
}

char *mn_format(mn_error *error, const char *format, ...) {
    va_list measured;
    va_list printed;
    va_start(measured, format);
    va_copy(printed, measured);
    char brief[256]; /* most texts are names, which are then formatted only once */
    const int size = vsnprintf(brief, sizeof brief, format, measured) + 1;
    char *text = mn_allocate(size, 1, error);
    if (text && size <= MN_COUNT(brief)) {
        memcpy(text, brief, (size_t)size);
    } else if (text) {
        vsnprintf(text, (size_t)size, format, printed);
    }
    va_end(printed);
    va_end(measured);
    return text;
}

int mn_reserve(void **array, long long *capacity, long long count, size_t size, mn_error *error) {
    if (count <= *capacity && *array) {
        return MN_OK;
    }
    const long long wanted = mn_most(count, 2 * *capacity);
    void *grown = mn_reallocate(*array, wanted, size, error);
    if (!grown) {
        return MN_NO_MEMORY;
    }
    *array = grown;
    *capacity = wanted;
    return MN_OK;
}

int mn_string_append(mn_string *string, const void *bytes, long long size, mn_error *error) {
    MN_TRY(MN_RESERVE(string->data, string->capacity, string->size + size + 1, error));
    if (size > 0) {
        memcpy(string->data + string->size, bytes, (size_t)size);
    }
    string->size += size;
    string->data[string->size] = '\0';
    return MN_OK;
}

void mn_release_memory(void *variable) {
    free(*(void **)variable);
}
