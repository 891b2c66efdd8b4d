#pragma once

/* The feature cache is a folder of segments, each written once and renamed into place. A segment
 * is `count` keys, then `count` rows of floats; its size and the row's width give the count. */

#include <meniscus/digest.h>
#include <stdbool.h>

#include "base/file.h"

typedef struct {
    mn_digest item;
    unsigned long long checksum; /* of the item and its row */
} mn_segment_key;

typedef struct {
    const mn_segment_key *keys;
    const float *rows;
    long long count;
    int width;
    char name[MN_DIGEST_TEXT_SIZE];
    mn_mapping mapping; /* of a published segment */
    void *memory;       /* of one that is being filled, or that the cache had no room for */
} mn_segment;

/* An empty segment in memory. */
int mn_segment_new(long long capacity, int width, mn_segment *segment, mn_error *error);

/* `row` may be the segment's own next row, or any later one. */
void mn_segment_append(mn_segment *segment, const mn_digest *item, const float *row);

/* Writes a segment into the folder, then maps that file in place of the memory. After a failure the
 * segment is as it was. */
int mn_segment_publish(mn_segment *segment, const char *folder, mn_error *error);

/* Null if the row is damaged. */
const float *mn_segment_row(const mn_segment *segment, long long index);

/* Takes a published segment's pages out of the process's memory. They come back when next read. */
void mn_segment_unload(const mn_segment *segment);

/* Renews a published segment's time, by which the cache is trimmed. */
void mn_segment_mark_used(const mn_segment *segment, const char *folder);

void mn_segment_close(mn_segment *segment);

typedef struct {
    mn_segment *segments;
    long long count, capacity;
} mn_segment_list;

/* Maps the folder's segments, if there is such a folder. Many small ones are merged on the way. */
int mn_segment_list_open(const char *folder, int width, mn_segment_list *list, mn_error *error);

/* Replaces the file of each damaged segment with one of its sound rows. */
int mn_segment_list_repair(const mn_segment_list *list, const char *folder, mn_error *error);

void mn_segment_list_close(mn_segment_list *list);
