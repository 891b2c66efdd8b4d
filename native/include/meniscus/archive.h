#pragma once

typedef struct mn_error mn_error;
typedef struct mn_tensor mn_tensor;

/* A safetensors file: named tensors, and named texts as its metadata. It holds pretrained weights
 * and exported models. Any number of threads may read it at once. */
typedef struct mn_archive mn_archive;

/* Maps the file and checks its whole header. */
int mn_archive_open(const char *path, mn_archive **out, mn_error *error);
void mn_archive_free(mn_archive *archive);

/* The names of the texts, then those of the tensors; null past the last. */
const char *mn_archive_name(const mn_archive *archive, long long index);

/* Null if there is no such text. It lasts as long as the archive. */
const char *mn_archive_metadata(const mn_archive *archive, const char *key);

/* Whether there is a tensor of this name. */
_Bool mn_archive_has(const mn_archive *archive, const char *name);

/* A copy, as floats, of a tensor stored as F32, F16 or BF16. */
int mn_archive_tensor(const mn_archive *archive, const char *name, mn_tensor **out,
                      mn_error *error);

/* A tensor, a text, or `size` bytes to store as U8; the other two are null. Names and texts are
 * UTF-8. */
typedef struct mn_archive_entry mn_archive_entry;
struct mn_archive_entry {
    const char *name;
    const mn_tensor *tensor;
    const char *text;
    const void *bytes;
    long long size;
};

/* The file appears whole or not at all. Its bytes do not depend on the order of the entries. */
int mn_archive_save(const char *path, const mn_archive_entry *entries, long long count,
                    mn_error *error);
