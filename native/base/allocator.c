/* The one place that asks the system for memory. It has a file to itself so that the linker's
 * --wrap sees every call. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/memory.h"

static const size_t LARGEST_BLOCK = (size_t)1 << 38;
static const size_t LARGE_BLOCK = (size_t)4 << 20;
static const size_t PAGE = 4096;

void *mn_reallocate(void *block, long long count, size_t size, mn_error *error) {
    size_t bytes = 0;
    void *result = NULL;
    if (count >= 0 && !__builtin_mul_overflow(count, size, &bytes) && bytes <= LARGEST_BLOCK) {
        result = realloc(block, bytes ? bytes : 1);
    }
    if (!result) {
        mn_error_set(error, MN_NO_MEMORY, "not enough memory for %.3g MB",
                     (double)count * (double)size / 1e6);
    } else if (bytes >= LARGE_BLOCK) {
        /* Touching a large block for the first time is several times faster in huge pages. */
        const size_t skipped = PAGE - (uintptr_t)result % PAGE;
        madvise((char *)result + skipped, bytes - skipped, MADV_HUGEPAGE);
    }
    return result;
}
