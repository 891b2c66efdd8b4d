#pragma once

#include <meniscus/pool.h>

#include "pool/survey.h"
#include "pool/video.h"

typedef struct {
    mn_digest id;
    char *name;
    mn_surveyed_file *file; /* null in a table */
    int page;
    bool ambiguous; /* an earlier entry of another item has the same name */
    long long item;
} mn_pool_entry;

struct mn_pool {
    mn_survey survey;
    mn_pool_entry *entries;
    long long entry_count;
    mn_pool_entry **items; /* each item's first entry */
    long long item_count;
    long long *buckets; /* the first item in each equal range of ids, and then the item count */
    long long bucket_count;
    mn_pool_entry **by_name; /* a hash table, made when it is first needed */
    mn_pool_problem *problems;
    long long problem_count, problem_capacity;
};

MN_DEFINE_OWNED(mn_pool)

/* Keeps a file open from one item to the next, which spares a stack's headers being read again, and
 * a video being decoded again from its start. */
typedef struct {
    const mn_surveyed_file *source;
    mn_image_file *file;
    mn_video *video;
} mn_pool_reader;

void mn_pool_reader_close(mn_pool_reader *reader);

int mn_pool_read_with(const mn_pool *pool, mn_pool_reader *reader, long long item, mn_image **out,
                      mn_error *error);

/* Takes out each item that has a reason, keeping the others in order. */
int mn_pool_leave_out(mn_pool *pool, char *const *reasons, mn_error *error);
