/* A safetensors file is the length of a JSON header in eight little-endian bytes, that header, and
 * the tensors' bytes. */
#include "archive/archive.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "tensor/tensor.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are copied as they are stored");

static const char METADATA[] = "__metadata__";
static const uint64_t LONGEST_HEADER = 100000000; /* the format's own limit */

struct mn_archive {
    char *path;
    mn_mapping file;
    mn_extent whole;
    json_t *header;
    const unsigned char *data;
    long long data_size;
    const char **names;
    long long name_count;
};

/* Types are named with their bits, as in F32, BF16, U8 and F8_E4M3, except for BOOL. */
static long element_bits(const char *type) {
    return strcmp(type, "BOOL") == 0 ? 8 : strtol(type + strcspn(type, "123456789"), NULL, 10);
}

/* Takes the tensor's bytes from those that are `unclaimed`. */
static bool is_sound_tensor(json_t *entry, long long data_size, long long *unclaimed) {
    const char *type = NULL;
    json_t *shape = NULL;
    json_int_t begin = 0;
    json_int_t end = 0;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &begin, &end) != 0 ||
        !json_is_array(shape) || begin < 0 || end < begin || end > data_size) {
        return false;
    }
    long long bits = element_bits(type);
    for (size_t axis = 0; axis < json_array_size(shape); axis++) {
        const json_t *size = json_array_get(shape, axis);
        if (!json_is_integer(size) || json_integer_value(size) < 0 ||
            __builtin_mul_overflow(bits, json_integer_value(size), &bits)) {
            return false;
        }
    }
    *unclaimed -= end - begin;
    return bits == 8 * (end - begin) && *unclaimed >= 0;
}

static int read_header(mn_archive *self, mn_extent whole, mn_error *error) {
    const size_t size = (size_t)whole.size;
    uint64_t length = 0;
    if (size <= sizeof length || whole.bytes[sizeof length] != '{') {
        return MN_FAIL(error, MN_DAMAGED, "%s is not a safetensors file", self->path);
    }
    memcpy(&length, whole.bytes, sizeof length);
    if (length > size - sizeof length) {
        return MN_FAIL(error, MN_DAMAGED, "%s is cut short, or not a safetensors file", self->path);
    }
    if (length > LONGEST_HEADER) {
        return MN_FAIL(error, MN_TOO_LARGE, "%s has a header over the limit of 100 MB", self->path);
    }
    const unsigned char *text = whole.bytes + sizeof length;
    json_error_t problem;
    self->header = json_loadb((const char *)text, length, JSON_REJECT_DUPLICATES, &problem);
    if (!self->header) {
        return MN_FAIL(error, MN_DAMAGED, "%s has a damaged header: %s", self->path, problem.text);
    }
    self->whole = whole;
    self->data = text + length;
    self->data_size = (long long)(size - sizeof length - length);
    return MN_OK;
}

static int list_entries(mn_archive *self, mn_error *error) {
    json_t *texts = json_object_get(self->header, METADATA);
    MN_TRY(MN_NEW(self->names, json_object_size(texts) + json_object_size(self->header), error));
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(texts, name, entry) {
        if (!json_is_string(entry)) {
            return MN_FAIL(error, MN_DAMAGED, "%s is damaged: its metadata \"%s\" is not text",
                           self->path, name);
        }
        self->names[self->name_count++] = name;
    }
    long long unclaimed = self->data_size;
    json_object_foreach(self->header, name, entry) {
        if (entry == texts) {
            continue;
        }
        if (!is_sound_tensor(entry, self->data_size, &unclaimed)) {
            return MN_FAIL(error, MN_DAMAGED,
                           "%s is cut short or damaged: the tensor \"%s\" does not fit its bytes",
                           self->path, name);
        }
        self->names[self->name_count++] = name;
    }
    return unclaimed == 0
               ? MN_OK
               : MN_FAIL(error, MN_DAMAGED, "%s is damaged: %lld of its bytes belong to no tensor",
                         self->path, unclaimed);
}

int mn_archive_open(const char *path, mn_archive **out, mn_error *error) {
    MN_OWNED(mn_archive) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    MN_TRY(MN_FORMAT(self->path, error, "%s", path));
    MN_TRY(mn_mapping_open(path, &self->file, error));
    MN_TRY(read_header(self, (mn_extent){self->file.bytes, (long long)self->file.size, 0}, error));
    MN_TRY(list_entries(self, error));
    *out = MN_TAKE(self);
    return MN_OK;
}

int mn_archive_borrow(const char *name, const void *bytes, long long size, mn_archive **out,
                      mn_error *error) {
    MN_OWNED(mn_archive) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    MN_TRY(MN_FORMAT(self->path, error, "%s", name));
    MN_TRY(read_header(self, (mn_extent){bytes, size, 0}, error));
    MN_TRY(list_entries(self, error));
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_archive_free(mn_archive *archive) {
    if (archive) {
        json_decref(archive->header);
        mn_mapping_close(&archive->file);
        free(archive->names);
        free(archive->path);
        free(archive);
    }
}

const char *mn_archive_name(const mn_archive *archive, long long index) {
    return index >= 0 && index < archive->name_count ? archive->names[index] : NULL;
}

const char *mn_archive_metadata(const mn_archive *archive, const char *key) {
    return json_string_value(json_object_get(json_object_get(archive->header, METADATA), key));
}

bool mn_archive_has(const mn_archive *archive, const char *name) {
    return strcmp(name, METADATA) != 0 && json_object_get(archive->header, name);
}

/* Where the tensor of this name lies. */
static int find_tensor(const mn_archive *self, const char *name, mn_extent *out, mn_error *error) {
    if (!mn_archive_has(self, name)) {
        return MN_FAIL(error, MN_DAMAGED, "%s has no tensor \"%s\"", self->path, name);
    }
    const json_t *ends = json_object_get(json_object_get(self->header, name), "data_offsets");
    const long long begin = json_integer_value(json_array_get(ends, 0));
    const long long end = json_integer_value(json_array_get(ends, 1));
    const long long header_size = self->whole.size - self->data_size;
    *out = (mn_extent){self->data + begin, end - begin, self->whole.offset + header_size + begin};
    return MN_OK;
}

int mn_archive_enter(mn_archive *archive, const char *name, mn_error *error) {
    mn_extent inner;
    MN_TRY(find_tensor(archive, name, &inner, error));
    json_decref(MN_TAKE(archive->header));
    free(MN_TAKE(archive->names));
    archive->name_count = 0;
    MN_TRY(read_header(archive, inner, error));
    return list_entries(archive, error);
}

mn_extent mn_archive_extent(const mn_archive *archive) {
    return archive->whole;
}

static float from_bfloat(unsigned bits) {
    const union {
        uint32_t bits;
        float value;
    } wide = {bits << 16};
    return wide.value;
}

int mn_archive_tensor(const mn_archive *archive, const char *name, mn_tensor **out,
                      mn_error *error) {
    mn_extent stored;
    MN_TRY(find_tensor(archive, name, &stored, error));
    const json_t *entry = json_object_get(archive->header, name);
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    const json_t *sizes = json_object_get(entry, "shape");
    float (*widen)(unsigned) = strcmp(type, "F16") == 0    ? mn_from_half
                               : strcmp(type, "BF16") == 0 ? from_bfloat
                                                           : NULL;
    if ((!widen && strcmp(type, "F32") != 0) || json_array_size(sizes) > MN_TENSOR_MOST_AXES) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "the tensor \"%s\" in %s is %s with %zu axes; Meniscus reads F32, F16 and "
                       "BF16 with up to %d",
                       name, archive->path, type, json_array_size(sizes), MN_TENSOR_MOST_AXES);
    }
    const int rank = (int)json_array_size(sizes);
    long long shape[MN_TENSOR_MOST_AXES] = {0};
    for (int axis = 0; axis < rank; axis++) {
        shape[axis] = json_integer_value(json_array_get(sizes, axis));
    }
    mn_tensor *tensor = NULL;
    MN_TRY(mn_tensor_new(rank, shape, &tensor, error));

    const unsigned char *bytes = stored.bytes;
    if (widen) {
        for (long long i = 0; i < tensor->count; i++) {
            tensor->data[i] = widen(bytes[2 * i] | bytes[2 * i + 1] << 8);
        }
    } else {
        memcpy(tensor->data, bytes, tensor->count * sizeof(float));
    }
    /* Otherwise a model would be in the process's memory twice while it loads. Borrowed bytes
     * have no file to come back from. */
    if (archive->file.bytes) {
        const size_t lead = (uintptr_t)bytes % sysconf(_SC_PAGESIZE);
        madvise((void *)(bytes - lead), lead + stored.size, MADV_DONTNEED);
    }
    *out = tensor;
    return MN_OK;
}

static json_t *describe_tensor(const mn_tensor *tensor, json_int_t *offset) {
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (json_array_append_new(shape, json_integer(tensor->shape[axis])) != 0) {
            json_decref(shape);
            return NULL;
        }
    }
    const json_int_t begin = *offset;
    *offset += tensor->count * (json_int_t)sizeof(float);
    return json_pack("{s:s, s:o, s:[II]}", "dtype", "F32", "shape", shape, "data_offsets", begin,
                     *offset);
}

static json_t *describe_bytes(json_int_t size, json_int_t *offset) {
    *offset += size;
    return json_pack("{s:s, s:[I], s:[II]}", "dtype", "U8", "shape", size, "data_offsets",
                     *offset - size, *offset);
}

/* The entries are sorted, so a repeated name follows itself. */
static int write_header(const mn_archive_entry *entries, long long count, FILE *stream,
                        mn_error *error) {
    json_auto_t *header = json_pack("{s:{}}", METADATA);
    json_t *texts = json_object_get(header, METADATA);
    json_int_t offset = 0;
    for (long long i = 0; i < count; i++) {
        const mn_archive_entry *entry = &entries[i];
        if (strcmp(entry->name, METADATA) == 0 || (i && !strcmp(entry->name, entry[-1].name))) {
            return MN_FAIL(error, MN_INVALID, "the name \"%s\" is taken", entry->name);
        }
        json_t *value = entry->tensor  ? describe_tensor(entry->tensor, &offset)
                        : entry->bytes ? describe_bytes(entry->size, &offset)
                                       : json_string(entry->text);
        if (json_object_set_new(entry->text ? texts : header, entry->name, value) != 0) {
            return MN_FAIL(error, MN_INVALID, "cannot store \"%s\": names and texts must be UTF-8",
                           entry->name);
        }
    }
    MN_SCOPED char *text = json_dumps(header, JSON_COMPACT);
    if (!text) {
        return MN_FAIL(error, MN_NO_MEMORY, "not enough memory for a safetensors header");
    }
    const uint64_t length = (strlen(text) + 7) / 8 * 8; /* spaces align the tensors */
    if (length > LONGEST_HEADER) {
        return MN_FAIL(error, MN_TOO_LARGE, "a safetensors file holds at most 100 MB of text");
    }
    fwrite(&length, sizeof length, 1, stream);
    fprintf(stream, "%-*s", (int)length, text);
    return MN_OK;
}

static int by_name(const void *first, const void *second) {
    return strcmp(((const mn_archive_entry *)first)->name,
                  ((const mn_archive_entry *)second)->name);
}

int mn_archive_save(const char *path, const mn_archive_entry *entries, long long count,
                    mn_error *error) {
    MN_SCOPED mn_archive_entry *sorted = NULL;
    MN_TRY(MN_NEW(sorted, count, error));
    for (long long i = 0; i < count; i++) {
        if (!entries[i].name || entries[i].size < 0 ||
            !!entries[i].tensor + !!entries[i].text + !!entries[i].bytes != 1) {
            return MN_FAIL(error, MN_INVALID,
                           "an entry needs a name, and a tensor, a text or bytes");
        }
        sorted[i] = entries[i];
    }
    qsort(sorted, count, sizeof *sorted, by_name);

    MN_SCOPED_OUTPUT output = {0};
    MN_TRY(mn_output_open(path, &output, error));
    MN_TRY(write_header(sorted, count, output.stream, error));
    for (long long i = 0; i < count; i++) {
        if (sorted[i].tensor) {
            fwrite(sorted[i].tensor->data, sizeof(float), sorted[i].tensor->count, output.stream);
        } else if (sorted[i].bytes) {
            fwrite(sorted[i].bytes, 1, sorted[i].size, output.stream);
        }
    }
    return mn_output_commit(&output, error);
}
