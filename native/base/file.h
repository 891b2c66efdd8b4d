#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

/* A whole file, mapped read-only. Only for files that nobody shortens in place. */
typedef struct {
    const unsigned char *bytes;
    size_t size;
} mn_mapping;

int mn_mapping_open(const char *path, mn_mapping *mapping, mn_error *error);
void mn_mapping_close(mn_mapping *mapping); /* harmless on a zeroed one */
#define MN_SCOPED_MAPPING __attribute__((cleanup(mn_mapping_close))) mn_mapping

/* A file that appears whole or not at all: it is written beside its place and renamed into it.
 * Write to `stream` freely; mn_output_commit reports any failure. */
typedef struct {
    FILE *stream;
    char *path, *draft;
} mn_output;

int mn_output_open(const char *path, mn_output *output, mn_error *error);
int mn_output_commit(mn_output *output, mn_error *error);
void mn_output_close(mn_output *output); /* discards what was not committed */
#define MN_SCOPED_OUTPUT __attribute__((cleanup(mn_output_close))) mn_output

/* A stream that is closed when its scope ends, unless it is null. */
void mn_stream_close(FILE **stream);
#define MN_SCOPED_STREAM __attribute__((cleanup(mn_stream_close))) FILE *

/* Whether a path ends in one of these, which have their dots, in any letter case. */
bool mn_has_extension(const char *path, const char *const *extensions, int count);

/* Makes a folder and any missing folders above it. */
int mn_make_folder(const char *path, mn_error *error);

/* Makes the folders that a file's path leads through. */
int mn_make_folder_for(const char *path, mn_error *error);
