#pragma once

#include <stddef.h>

/* Notices accidental damage to a cached file, at the speed of memory. Pass one result as the next
 * call's seed to cover several pieces. */
unsigned long long mn_checksum(const void *bytes, size_t size, unsigned long long seed);
