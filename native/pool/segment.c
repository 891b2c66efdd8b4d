#include "pool/segment.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/memory.h"

/* Predicting one image at a time leaves a segment each. */
enum { SMALL_ROWS = 256, MOST_SMALL = 32 };

static size_t row_size(int width) {
    return (size_t)width * sizeof(float);
}

static unsigned long long checksum_of(const mn_digest *item, const float *row, int width) {
    return mn_checksum(row, row_size(width), mn_checksum(item, sizeof *item, 0));
}

static mn_segment laid_out(const void *bytes, long long capacity, int width) {
    const mn_segment_key *keys = bytes;
    return (mn_segment){.keys = keys, .rows = (const float *)(keys + capacity), .width = width};
}

int mn_segment_new(long long capacity, int width, mn_segment *segment, mn_error *error) {
    void *memory = mn_allocate(capacity, sizeof(mn_segment_key) + row_size(width), error);
    if (!memory) {
        return MN_NO_MEMORY;
    }
    *segment = laid_out(memory, capacity, width);
    segment->memory = memory;
    return MN_OK;
}

void mn_segment_append(mn_segment *segment, const mn_digest *item, const float *row) {
    mn_segment_key *keys = segment->memory;
    keys[segment->count] = (mn_segment_key){*item, checksum_of(item, row, segment->width)};
    memmove((float *)segment->rows + segment->count++ * segment->width, row,
            row_size(segment->width));
}

const float *mn_segment_row(const mn_segment *segment, long long index) {
    const mn_segment_key *key = &segment->keys[index];
    const float *row = segment->rows + index * segment->width;
    return checksum_of(&key->item, row, segment->width) == key->checksum ? row : NULL;
}

static char *path_of(const char *folder, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

static int map_segment(const char *folder, const char *name, int width, mn_segment *segment,
                       mn_error *error) {
    char path[PATH_MAX];
    mn_mapping mapping;
    MN_TRY(mn_mapping_open(path_of(folder, name, path), &mapping, error));
    const long long count = (long long)(mapping.size / (sizeof(mn_segment_key) + row_size(width)));
    *segment = laid_out(mapping.bytes, count, width);
    segment->count = count;
    segment->mapping = mapping;
    memcpy(segment->name, name, sizeof segment->name);
    return MN_OK;
}

/* A segment is named after its keys, so that two processes never disagree about a name. */
int mn_segment_publish(mn_segment *segment, const char *folder, mn_error *error) {
    char name[MN_DIGEST_TEXT_SIZE];
    char path[PATH_MAX];
    const mn_digest digest =
        mn_digest_of_bytes(segment->keys, segment->count * (long long)sizeof *segment->keys);
    path_of(folder, mn_digest_to_text(&digest, name), path);
    MN_TRY(mn_make_folder(folder, error));
    MN_SCOPED_OUTPUT output = {0};
    MN_TRY(mn_output_open(path, &output, error));
    fwrite(segment->keys, sizeof *segment->keys, (size_t)segment->count, output.stream);
    fwrite(segment->rows, row_size(segment->width), (size_t)segment->count, output.stream);
    MN_TRY(mn_output_commit(&output, error));

    mn_segment published;
    MN_TRY(map_segment(folder, name, segment->width, &published, error));
    mn_segment_close(segment);
    *segment = published;
    return MN_OK;
}

void mn_segment_unload(const mn_segment *segment) {
    if (segment->mapping.bytes) {
        madvise((void *)segment->mapping.bytes, segment->mapping.size, MADV_DONTNEED);
    }
}

void mn_segment_mark_used(const mn_segment *segment, const char *folder) {
    char path[PATH_MAX];
    utimensat(AT_FDCWD, path_of(folder, segment->name, path), NULL, 0);
}

void mn_segment_close(mn_segment *segment) {
    mn_mapping_close(&segment->mapping);
    free(segment->memory);
    *segment = (mn_segment){0};
}

/* Puts one file of the segments' sound rows in place of theirs, if the folder can be written. The
 * segments stay usable: a mapping outlives its file. */
static int rewrite(const mn_segment *segments, long long count, const char *folder,
                   mn_error *error) {
    long long rows = 0;
    for (const mn_segment *old = segments; old < segments + count; old++) {
        rows += old->count;
    }
    __attribute__((cleanup(mn_segment_close))) mn_segment merged = {0};
    MN_TRY(mn_segment_new(rows, segments->width, &merged, error));
    for (const mn_segment *old = segments; old < segments + count; old++) {
        for (long long i = 0; i < old->count; i++) {
            const float *row = mn_segment_row(old, i);
            if (row) {
                mn_segment_append(&merged, &old->keys[i].item, row);
            }
        }
    }
    if (merged.count > 0 && mn_segment_publish(&merged, folder, NULL) != MN_OK) {
        return MN_OK;
    }
    for (const mn_segment *old = segments; old < segments + count; old++) {
        char path[PATH_MAX];
        if (strcmp(old->name, merged.name) != 0) {
            unlink(path_of(folder, old->name, path));
        }
    }
    return MN_OK;
}

static int by_count(const void *a, const void *b) {
    const long long first = ((const mn_segment *)a)->count;
    const long long second = ((const mn_segment *)b)->count;
    return (first > second) - (first < second);
}

static int merge_small(mn_segment_list *list, const char *folder, mn_error *error) {
    qsort(list->segments, (size_t)list->count, sizeof *list->segments, by_count);
    long long small = 0;
    while (small < list->count && list->segments[small].count < SMALL_ROWS) {
        small++;
    }
    return small > MOST_SMALL ? rewrite(list->segments, small, folder, error) : MN_OK;
}

int mn_segment_list_repair(const mn_segment_list *list, const char *folder, mn_error *error) {
    for (const mn_segment *each = list->segments; each < list->segments + list->count; each++) {
        long long sound = 0;
        while (sound < each->count && mn_segment_row(each, sound)) {
            sound++;
        }
        if (sound < each->count) {
            MN_TRY(rewrite(each, 1, folder, error));
        }
        mn_segment_unload(each);
    }
    return MN_OK;
}

static int add_segment(mn_segment_list *list, const char *folder, const char *name, int width,
                       mn_error *error) {
    MN_TRY(MN_RESERVE(list->segments, list->capacity, list->count + 1, error));
    list->count += map_segment(folder, name, width, &list->segments[list->count], NULL) == MN_OK;
    return MN_OK;
}

int mn_segment_list_open(const char *folder, int width, mn_segment_list *list, mn_error *error) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return MN_OK;
    }
    int status = MN_OK;
    for (const struct dirent *found = NULL; status == MN_OK && (found = readdir(listing));) {
        if (strlen(found->d_name) == MN_DIGEST_TEXT_SIZE - 1) {
            status = add_segment(list, folder, found->d_name, width, error);
        }
    }
    closedir(listing);
    return status == MN_OK && list->count > 0 ? merge_small(list, folder, error) : status;
}

void mn_segment_list_close(mn_segment_list *list) {
    for (long long i = 0; i < list->count; i++) {
        mn_segment_close(&list->segments[i]);
    }
    free(list->segments);
    *list = (mn_segment_list){0};
}
