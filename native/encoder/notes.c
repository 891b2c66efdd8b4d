#include "encoder/notes.h"

#include <limits.h>
#include <meniscus/folders.h>

#include "base/checksum.h"
#include "base/file.h"

static bool find(const char *topic, mn_digest key, char path[PATH_MAX]) {
    char cache[PATH_MAX];
    char name[MN_DIGEST_TEXT_SIZE];
    return mn_folder_path(MN_FOLDER_CACHE, cache, sizeof cache, NULL) == MN_OK &&
           snprintf(path, PATH_MAX, "%s/%s/%s", cache, topic, mn_digest_to_text(&key, name)) <
               PATH_MAX;
}

static unsigned long long sum_of(mn_digest key, const void *bytes, size_t size) {
    return mn_checksum(bytes, size, mn_checksum(&key, sizeof key, 0));
}

bool mn_note_recall(const char *topic, mn_digest key, void *bytes, size_t size) {
    char path[PATH_MAX];
    FILE *stream = find(topic, key, path) ? fopen(path, "re") : NULL;
    if (!stream) {
        return false;
    }
    unsigned long long sum = 0;
    const bool whole =
        fread(bytes, size, 1, stream) == 1 && fread(&sum, sizeof sum, 1, stream) == 1;
    fclose(stream);
    return whole && sum == sum_of(key, bytes, size);
}

void mn_note_remember(const char *topic, mn_digest key, const void *bytes, size_t size) {
    char path[PATH_MAX];
    MN_SCOPED_OUTPUT output = {0};
    if (find(topic, key, path) && mn_make_folder_for(path, NULL) == MN_OK &&
        mn_output_open(path, &output, NULL) == MN_OK) {
        const unsigned long long sum = sum_of(key, bytes, size);
        fwrite(bytes, size, 1, output.stream);
        fwrite(&sum, sizeof sum, 1, output.stream);
        mn_output_commit(&output, NULL);
    }
}
