#pragma once

/* Small results that are slow to compute, each in a file of the cache folder. A cache that cannot
 * be read or written only costs time. */

#include <meniscus/digest.h>
#include <stdbool.h>
#include <stddef.h>

/* False unless there is an undamaged note, and it fills `bytes`. `topic` names a folder. */
bool mn_note_recall(const char *topic, mn_digest key, void *bytes, size_t size);
void mn_note_remember(const char *topic, mn_digest key, const void *bytes, size_t size);
