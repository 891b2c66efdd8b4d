#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static int map_descriptor(int descriptor, const char *path, mn_mapping *mapping, mn_error *error) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0) {
        return MN_FAIL_SYSTEM(error, "read", path);
    }
    if (!S_ISREG(facts.st_mode)) {
        return MN_FAIL(error, MN_INVALID, "%s is not a file", path);
    }
    if (facts.st_size == 0) {
        return MN_FAIL(error, MN_DAMAGED, "%s is empty", path);
    }
    const void *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED) {
        return MN_FAIL_SYSTEM(error, "read", path);
    }
    *mapping = (mn_mapping){bytes, (size_t)facts.st_size};
    return MN_OK;
}

int mn_mapping_open(const char *path, mn_mapping *mapping, mn_error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return MN_FAIL_SYSTEM(error, "open", path);
    }
    const int status = map_descriptor(descriptor, path, mapping, error);
    close(descriptor);
    return status;
}

void mn_mapping_close(mn_mapping *mapping) {
    if (mapping->bytes) {
        munmap((void *)mapping->bytes, mapping->size);
    }
    *mapping = (mn_mapping){0};
}

int mn_output_open(const char *path, mn_output *output, mn_error *error) {
    MN_TRY(MN_FORMAT(output->path, error, "%s", path));

    /* Renaming would replace a device or a pipe, so those are written directly. */
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        output->stream = fopen(path, "we");
        return output->stream ? MN_OK : MN_FAIL_SYSTEM(error, "write", path);
    }

    unsigned long long unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0) {
        return MN_FAIL_SYSTEM(error, "write", path);
    }
    const char *slash = strrchr(path, '/');
    const int folder_length = slash ? (int)(slash - path) + 1 : 0;
    MN_TRY(MN_FORMAT(output->draft, error, "%.*s.draft-%016llx", folder_length, path, unique));
    output->stream = fopen(output->draft, "wxe");
    return output->stream ? MN_OK : MN_FAIL_SYSTEM(error, "write", path);
}

int mn_output_commit(mn_output *output, mn_error *error) {
    if (fflush(output->stream) != 0 || ferror(output->stream)) {
        return MN_FAIL_SYSTEM(error, "write", output->path);
    }
    if (output->draft) {
        if (fdatasync(fileno(output->stream)) != 0 || rename(output->draft, output->path) != 0) {
            return MN_FAIL_SYSTEM(error, "write", output->path);
        }
        free(MN_TAKE(output->draft));
    }
    return MN_OK;
}

void mn_output_close(mn_output *output) {
    if (output->stream) {
        fclose(output->stream);
        if (output->draft) {
            unlink(output->draft);
        }
    }
    free(output->path);
    free(output->draft);
    *output = (mn_output){0};
}

void mn_stream_close(FILE **stream) {
    if (*stream) {
        fclose(*stream);
    }
}

bool mn_has_extension(const char *path, const char *const *extensions, int count) {
    const char *extension = strrchr(path, '.');
    for (int i = 0; extension && i < count; i++) {
        if (strcasecmp(extension, extensions[i]) == 0) {
            return true;
        }
    }
    return false;
}

int mn_make_folder(const char *path, mn_error *error) {
    MN_SCOPED char *inside = NULL;
    MN_TRY(MN_FORMAT(inside, error, "%s/", path));
    return mn_make_folder_for(inside, error);
}

int mn_make_folder_for(const char *path, mn_error *error) {
    MN_SCOPED char *parents = NULL;
    MN_TRY(MN_FORMAT(parents, error, "%s", path));
    for (char *slash = strchr(parents, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (*parents && mkdir(parents, 0777) != 0 && errno != EEXIST) {
            return MN_FAIL_SYSTEM(error, "make the folder", parents);
        }
        *slash = '/';
    }
    return MN_OK;
}
