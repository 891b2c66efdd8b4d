#include "encoder/notes.h"

#include "base/checksum.h"
#include "base/file.h"
#include "base/folders.h"

static unsigned long long sum_of(mn_digest key, const void *bytes, size_t size) {
    return mn_checksum(bytes, size, mn_checksum(&key, sizeof key, 0));
}

bool mn_note_recall(const char *topic, mn_digest key, void *bytes, size_t size) {
    char path[PATH_MAX];
    MN_SCOPED_STREAM stream =
        mn_cache_path(topic, key, path, NULL) == MN_OK ? fopen(path, "re") : NULL;
    unsigned long long sum = 0;
    return stream && fread(bytes, size, 1, stream) == 1 &&
           fread(&sum, sizeof sum, 1, stream) == 1 && sum == sum_of(key, bytes, size);
}

void mn_note_remember(const char *topic, mn_digest key, const void *bytes, size_t size) {
    char path[PATH_MAX];
    MN_SCOPED_OUTPUT output = {0};
    if (mn_cache_path(topic, key, path, NULL) == MN_OK && mn_make_folder_for(path, NULL) == MN_OK &&
        mn_output_open(path, &output, NULL) == MN_OK) {
        const unsigned long long sum = sum_of(key, bytes, size);
        fwrite(bytes, size, 1, output.stream);
        fwrite(&sum, sizeof sum, 1, output.stream);
        mn_output_commit(&output, NULL);
    }
}
