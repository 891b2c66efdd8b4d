#pragma once

/* What is known about each image file under a folder. */

#include <meniscus/digest.h>
#include <meniscus/image.h>
#include <meniscus/pool.h>
#include <meniscus/task.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/memory.h"

/* While these stay the same, so does the content. */
typedef struct {
    long long size, modified, changed, inode;
} mn_stamp;

/* Stored in the index as it is. */
typedef struct {
    mn_stamp stamp;
    mn_digest content;
    int pages;   /* 0 until the file has been read as an image */
    int suspect; /* it failed to decode, so each survey tries it again and says why */
    float low[MN_SAMPLE_FORMATS], high[MN_SAMPLE_FORMATS]; /* low > high for an absent format */
} mn_file_facts;

typedef struct {
    char *path; /* relative to the survey's root */
    char *problem;
    mn_file_facts facts;
} mn_surveyed_file;

typedef struct {
    char *root;   /* to put before a file's path: empty, or ending in a slash */
    char *index;  /* the index file, or null if there is no cache folder */
    bool passing; /* its files were listed by the caller, and stay out of the cache */
    long long started;
    mn_surveyed_file *files; /* sorted by path */
    long long count, capacity;
} mn_survey;

/* Whether it succeeds or not, clear the survey afterwards. */
int mn_survey_take(const char *path, mn_pool_choice choice, const mn_task *task, mn_survey *survey,
                   mn_error *error);
void mn_survey_clear(mn_survey *survey);

/* Without `facts`, the file's stamp is taken later, unless it has a `problem`. */
int mn_survey_add(mn_survey *survey, const char *path, const struct stat *facts,
                  const char *problem, mn_error *error);

/* Adds the files under the survey's root, whose own facts are given. */
int mn_survey_walk(mn_survey *survey, const struct stat *facts, const char *real_root,
                   const mn_task *task, mn_error *error);

/* A failure that is an image's own costs only that image: its message becomes the `reason`, and the
 * result is MN_OK. */
int mn_excuse(int status, char **reason, mn_error *error);

/* Whether a file is meant as an image or a video. */
bool mn_is_meant(const char *path);

int mn_survey_shard(const char *path, int shards);

mn_stamp mn_stamp_of(const struct stat *facts);

/* The index only saves time, so neither of these can fail. */
void mn_survey_recall(mn_survey *survey, const char *index_path);
void mn_survey_remember(const mn_survey *survey);
