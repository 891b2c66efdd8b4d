#pragma once

#include <limits.h>
#include <meniscus/digest.h>
#include <meniscus/folders.h>

/* Where the cache keeps what belongs to a key: TOPIC/KEY in its folder. */
int mn_cache_path(const char *topic, mn_digest key, char path[PATH_MAX], mn_error *error);
