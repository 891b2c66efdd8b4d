#pragma once

#include <meniscus/archive.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_archive)

/* Like mn_archive_open for a file's bytes, which must outlast the archive. Errors use the name. */
int mn_archive_borrow(const char *name, const void *bytes, long long size, mn_archive **out,
                      mn_error *error);

/* Turns into the archive that is stored as one of its tensors. After a failure, only free it. */
int mn_archive_enter(mn_archive *archive, const char *name, mn_error *error);

/* An archive's own bytes, and where in its file they start. */
typedef struct {
    const unsigned char *bytes;
    long long size, offset;
} mn_extent;

mn_extent mn_archive_extent(const mn_archive *archive);
