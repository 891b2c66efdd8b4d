#pragma once

typedef struct mn_digest mn_digest;
typedef struct mn_error mn_error;
typedef struct mn_image mn_image;
typedef struct mn_indices mn_indices;
typedef struct mn_task mn_task;
typedef struct mn_view mn_view;

/* The images in a folder, or the rows of a table.
 *
 * An *item* is one distinct image or row, known by the hash of its content. Items are numbered in
 * the order of those hashes, so that no result can depend on a file's name, and any run of them is
 * a random sample. An *entry* is one place where an item occurs: a path, "stack.tif#3", or a row.
 * Copies are one item with several entries. Entries are in the order of their paths or rows. */
typedef struct mn_pool mn_pool;

/* Which of a folder's files to open. Fields that are 0 or null have no effect. */
typedef struct mn_pool_choice mn_pool_choice;
struct mn_pool_choice {
    /* Only these paths within the folder, up to a null. They are taken to be passing through, so
     * neither they nor their features are looked for in the cache, or added to it. */
    const char *const *files;

    /* Only the files that fall to this shard, from 0. That depends on a file's own path alone. */
    int shard, shards;

    /* Other cache folders, up to a null. What their indexes know is added to this cache's. */
    const char *const *caches;
};

/* Opens a folder, searched at any depth, or one file. Videos are read by the system's ffmpeg.
 * Hidden files are passed over. An index in the cache folder spares unchanged files from being read
 * again. */
int mn_pool_open(const char *path, mn_pool_choice choice, const mn_task *task, mn_pool **out,
                 mn_error *error);

/* For each shard, a number that changes with the paths and sizes of the images that fall to it. */
void mn_pool_shard_sums(const mn_pool *pool, int shards, unsigned long long *sums);

/* A row's id is the hash of its floats. Without `names`, rows are named by their number from 1. */
int mn_pool_of_table(const mn_digest *ids, long long count, const char *const *names, mn_pool **out,
                     mn_error *error);

/* A pool of the given entries alone, in that order. It does not need `pool` to live on. */
int mn_pool_part(const mn_pool *pool, const mn_indices *entries, mn_pool **out, mn_error *error);

void mn_pool_free(mn_pool *pool);

long long mn_pool_item_count(const mn_pool *pool);
long long mn_pool_entry_count(const mn_pool *pool);

/* These give null or -1 where there is no such thing. */
const mn_digest *mn_pool_item_id(const mn_pool *pool, long long item);
long long mn_pool_item_entry(const mn_pool *pool, long long item); /* its first */
const char *mn_pool_entry_name(const mn_pool *pool, long long entry);
long long mn_pool_entry_item(const mn_pool *pool, long long entry);
long long mn_pool_find(const mn_pool *pool, const mn_digest *id);

/* Gives -1 unless just one item has exactly this name. The first call indexes the names. */
int mn_pool_find_name(mn_pool *pool, const char *name, long long *item, mn_error *error);

/* An image that was left out, and why. */
typedef struct mn_pool_problem mn_pool_problem;
struct mn_pool_problem {
    char *name;
    char *message;
};

/* Null past the last. */
const mn_pool_problem *mn_pool_problem_at(const mn_pool *pool, long long index);

/* Fixes the view's missing scales so that they hold every image of the pool. */
void mn_pool_cover(const mn_pool *pool, mn_view *view);

/* Leaves out, without reading them, the files of one image that lie beyond the view's scales. It
 * renumbers the items, so it comes before encoding, which would find the same files. */
int mn_pool_leave_out_off_scale(mn_pool *pool, const mn_view *view, mn_error *error);

/* Fails if the file has changed since the pool was opened. */
int mn_pool_read(const mn_pool *pool, long long item, mn_image **out, mn_error *error);
