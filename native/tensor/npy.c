/* NumPy's .npy format: a magic string, a version, a Python dictionary, then the elements. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "tensor/lanes.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_SIZE = 6, LONGEST_HEADER = 10000, CHUNK = 4096 };

typedef struct {
    char kind; /* f, i, u or b */
    int size;
    bool swapped, fortran;
    mn_tensor form;
} layout;

/* What follows the key and its colon, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static int parse_type(const char *type, const char *path, layout *out, mn_error *error) {
    const int length = (int)strcspn(type, "'\"");
    if (length >= 2 && type[1] == 'O') {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s holds pickled Python objects; save an array of numbers", path);
    }
    static const char KNOWN[][3] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                    "i8", "u1", "u2", "u4", "u8", "b1"};
    for (int i = 0; length == 3 && strchr("<>|=", type[0]) && i < MN_COUNT(KNOWN); i++) {
        if (memcmp(type + 1, KNOWN[i], 2) == 0) {
            out->kind = type[1];
            out->size = type[2] - '0';
            out->swapped = type[0] == '>';
            return MN_OK;
        }
    }
    return MN_FAIL(error, MN_UNSUPPORTED, "%s holds %.*s, not floats, integers or booleans", path,
                   type[0] == '[' ? 7 : length, type[0] == '[' ? "records" : type);
}

static int parse_header(const char *header, const char *path, layout *out, mn_error *error) {
    const char *type = value_of(header, "descr");
    const char *order = value_of(header, "fortran_order");
    const char *next = value_of(header, "shape");
    out->fortran = strncmp(order, "True", 4) == 0;
    if (!*type || *next != '(' || !(out->fortran || strncmp(order, "False", 5) == 0)) {
        return MN_FAIL(error, MN_DAMAGED, "%s has a malformed header", path);
    }
    MN_TRY(parse_type(type, path, out, error));
    for (next++; *next != ')'; next += strspn(next, "L, ")) {
        char *end = NULL;
        const long long length = strtoll(next, &end, 10);
        if (end == next || length < 0) {
            return MN_FAIL(error, MN_DAMAGED, "%s has a malformed shape", path);
        }
        if (out->form.rank == MN_TENSOR_MOST_AXES) {
            return MN_FAIL(error, MN_UNSUPPORTED, "%s has more than %d axes", path,
                           MN_TENSOR_MOST_AXES);
        }
        out->form.shape[out->form.rank++] = length;
        next = end;
    }
    if (out->form.rank == 0) {
        out->form = (mn_tensor){.rank = 1, .shape = {1}};
    }
    return MN_OK;
}

static int read_header(FILE *stream, const char *path, layout *out, mn_error *error) {
    unsigned char start[MAGIC_SIZE + 2] = {0};
    if (fread(start, sizeof start, 1, stream) != 1 || memcmp(start, MAGIC, MAGIC_SIZE) != 0) {
        const char *hint = start[0] == 0x80              ? ": it is a Python pickle"
                           : memcmp(start, "PK", 2) == 0 ? ": it is a zip archive, such as .npz"
                                                         : "";
        return MN_FAIL(error, MN_DAMAGED, "%s is not a .npy file%s", path, hint);
    }
    const int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3) {
        return MN_FAIL(error, MN_UNSUPPORTED, "%s is in version %d of the .npy format", path,
                       version);
    }
    uint32_t length = 0;
    char header[LONGEST_HEADER + 1];
    if (fread(&length, version == 1 ? 2 : 4, 1, stream) != 1 || length > LONGEST_HEADER ||
        fread(header, 1, length, stream) != length) {
        return MN_FAIL(error, MN_DAMAGED, "%s has a header that is cut short or too long", path);
    }
    header[length] = '\0';
    return parse_header(header, path, out, error);
}

/* Reads 8 bytes whatever the size, as a little-endian processor does. */
static double decode(const unsigned char *bytes, const layout *type) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value;
    memcpy(&value, bytes, sizeof value);
    const int unused = 64 - 8 * type->size;
    value.bits = (type->swapped ? __builtin_bswap64(value.bits) : value.bits << unused) >> unused;
    if (type->kind == 'f') {
        return type->size == 8   ? value.wide
               : type->size == 4 ? value.narrow
                                 : mn_from_half((unsigned)value.bits);
    }
    return type->kind == 'i' ? (double)((int64_t)(value.bits << unused) >> unused)
                             : (double)value.bits;
}

static int read_elements(FILE *stream, const char *path, const layout *type, mn_tensor *tensor,
                         mn_error *error) {
    const bool native = type->kind == 'f' && type->size == sizeof(float) && !type->swapped;
    unsigned char bytes[(CHUNK + 1) * sizeof(double)] = {0};
    for (long long done = 0, count = 0; done < tensor->count; done += count) {
        count = native ? tensor->count : mn_least(CHUNK, tensor->count - done);
        if ((long long)fread(native ? (void *)tensor->data : bytes, type->size, count, stream) !=
            count) {
            return MN_FAIL(error, MN_DAMAGED, "%s is cut short", path);
        }
        for (long long i = 0; i < count && !native; i++) {
            const double value = decode(bytes + i * type->size, type);
            tensor->data[done + i] = (float)value;
            if (isinf(tensor->data[done + i]) && !isinf(value)) {
                return MN_FAIL(error, MN_TOO_LARGE,
                               "%s holds %g, which is too large for a 32-bit float", path, value);
            }
        }
    }
    return MN_OK;
}

/* Leaves the stream at the first element. Close it whether this succeeds or not. */
static int open_npy(const char *path, FILE **stream, layout *type, mn_error *error) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return MN_FAIL(error, MN_INVALID, "%s is not a file", path);
    }
    *stream = fopen(path, "rbe");
    if (!*stream || fstat(fileno(*stream), &facts) != 0) {
        return MN_FAIL_SYSTEM(error, "open", path);
    }
    MN_TRY(read_header(*stream, path, type, error));
    double promised = type->size;
    for (int axis = 0; axis < type->form.rank; axis++) {
        promised *= (double)type->form.shape[axis];
    }
    const long long present = facts.st_size - ftell(*stream);
    if (promised != (double)present) {
        return MN_FAIL(error, MN_DAMAGED,
                       "%s has %lld bytes of data, but its header promises %.0f for %s", path,
                       present, promised, mn_shape_of(&type->form).text);
    }
    return MN_OK;
}

int mn_tensor_load_npy_rows(const char *path, const mn_indices *rows, mn_tensor **out,
                            long long *total, mn_error *error) {
    MN_SCOPED_STREAM stream = NULL;
    layout type = {0};
    MN_TRY(open_npy(path, &stream, &type, error));
    if (type.form.rank != 2 || type.fortran) {
        return MN_FAIL(error, MN_UNSUPPORTED, "%s is not a matrix stored by rows", path);
    }
    const long long start = ftell(stream);
    const long long width = type.form.shape[1];
    MN_OWNED(mn_tensor) taken = NULL;
    MN_TRY(mn_tensor_new_matrix(rows->count, width, &taken, error));
    for (long long i = 0, run = 0; i < rows->count; i += run) {
        const long long first = rows->data[i];
        run = 1;
        while (first >= 0 && i + run < rows->count && rows->data[i + run] > first &&
               rows->data[i + run] - first == run) {
            run++;
        }
        if (first < 0 || first > type.form.shape[0] - run) {
            return MN_FAIL(error, MN_INVALID, "%s has only %lld rows", path, type.form.shape[0]);
        }
        if (fseek(stream, start + first * width * type.size, SEEK_SET) != 0) {
            return MN_FAIL_SYSTEM(error, "read", path);
        }
        mn_tensor part = {.data = taken->data + i * width, .count = run * width};
        MN_TRY(read_elements(stream, path, &type, &part, error));
    }
    *total = type.form.shape[0];
    *out = MN_TAKE(taken);
    return MN_OK;
}

int mn_tensor_load_npy(const char *path, mn_tensor **out, mn_error *error) {
    MN_SCOPED_STREAM stream = NULL;
    layout type = {0};
    MN_TRY(open_npy(path, &stream, &type, error));

    /* Fortran's order is ours with the axes reversed. */
    const int rank = type.form.rank;
    long long shape[MN_TENSOR_MOST_AXES];
    for (int axis = 0; axis < rank; axis++) {
        shape[axis] = type.form.shape[type.fortran ? rank - 1 - axis : axis];
    }
    MN_OWNED(mn_tensor) tensor = NULL;
    MN_TRY(mn_tensor_new(rank, shape, &tensor, error));
    MN_TRY(read_elements(stream, path, &type, tensor, error));
    for (int axis = 0; type.fortran && axis < rank / 2; axis++) {
        MN_OWNED(mn_tensor) stored = MN_TAKE(tensor);
        MN_TRY(mn_tensor_transpose(stored, axis, rank - 1 - axis, &tensor, error));
    }
    *out = MN_TAKE(tensor);
    return MN_OK;
}

void mn_npy_write_header(FILE *stream, int rank, const long long *shape) {
    enum { HEADER = 118 }; /* room for any shape; the elements start at byte 128 */
    char text[HEADER];
    int used = sprintf(text, "{'descr': '<f4', 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < rank; axis++) {
        used += sprintf(text + used, "%s%lld", axis ? ", " : "", shape[axis]);
    }
    sprintf(text + used, "%s), }", rank == 1 ? "," : "");
    fprintf(stream, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, HEADER, 0, HEADER - 1, text);
}

int mn_tensor_save_npy(const mn_tensor *tensor, const char *path, mn_error *error) {
    MN_SCOPED_OUTPUT output = {0};
    MN_TRY(mn_output_open(path, &output, error));
    mn_npy_write_header(output.stream, tensor->rank, tensor->shape);
    fwrite(tensor->data, sizeof *tensor->data, tensor->count, output.stream);
    return mn_output_commit(&output, error);
}
