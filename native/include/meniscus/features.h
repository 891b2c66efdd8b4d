#pragma once

typedef struct mn_encoder mn_encoder;
typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_pool mn_pool;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;
typedef struct mn_view mn_view;

/* A row of features for each item of a pool, mapped from the cache. */
typedef struct mn_features mn_features;

/* Encodes the items that the cache lacks, and adds them to it, even if the task is stopped.
 * An image that cannot be read is left out of the pool, which renumbers the items after it. */
int mn_features_of_pool(mn_pool *pool, const mn_encoder *encoder, const mn_view *view,
                        const mn_task *task, mn_features **out, mn_error *error);
void mn_features_free(mn_features *features);

/* The items that the cache has features for, in order. Nothing is encoded. */
int mn_features_cached(const mn_pool *pool, const mn_encoder *encoder, const mn_view *view,
                       mn_indices **out, mn_error *error);

/* Why new features could not be cached, or null if they were. They are usable either way. */
const char *mn_features_warning(const mn_features *features);

/* Rows are checked as they are read. If one is damaged, this and the next fail with MN_DAMAGED, and
 * take every damaged row out of the cache, so that mn_features_of_pool encodes those again. */
int mn_features_take(const mn_features *features, const mn_indices *items, mn_tensor **out,
                     mn_error *error);

/* Writes those rows as a .npy file, without holding them in memory. */
int mn_features_save(const mn_features *features, const mn_indices *items, const char *path,
                     mn_error *error);
