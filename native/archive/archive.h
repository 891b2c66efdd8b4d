#pragma once

#include <meniscus/archive.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_archive)

/* Like mn_archive_open for a file's bytes, which must outlast the archive. Errors use the name. */
int mn_archive_borrow(const char *name, const void *bytes, long long size, mn_archive **out,
                      mn_error *error);
