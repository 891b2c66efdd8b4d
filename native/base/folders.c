#include "base/folders.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

/* For each folder, the variables that can place it; the first that is set wins. */
static const struct place {
    mn_folder folder;
    const char *variable, *below;
} PLACES[] = {
    {MN_FOLDER_CACHE, "MENISCUS_CACHE", ""},
    {MN_FOLDER_CACHE, "XDG_CACHE_HOME", "/meniscus"},
    {MN_FOLDER_CACHE, "HOME", "/.cache/meniscus"},
    {MN_FOLDER_DATA, "XDG_DATA_HOME", "/meniscus"},
    {MN_FOLDER_DATA, "HOME", "/.local/share/meniscus"},
    {MN_FOLDER_MODELS, "MENISCUS_MODELS", ""},
    {MN_FOLDER_MODELS, "XDG_DATA_HOME", "/meniscus/models"},
    {MN_FOLDER_MODELS, "HOME", "/.local/share/meniscus/models"},
};

int mn_folder_path(int kind, char *path, long long size, mn_error *error) {
    const char *wanted = NULL;
    for (const struct place *place = PLACES; place < PLACES + MN_COUNT(PLACES); place++) {
        if ((int)place->folder != kind) {
            continue;
        }
        const char *value = getenv(place->variable);
        if (value && *value) {
            if (size <= 0 || snprintf(path, size, "%s%s", value, place->below) >= size) {
                return MN_FAIL(error, MN_TOO_LARGE, "the path in %s is too long", place->variable);
            }
            return MN_OK;
        }
        wanted = wanted ? wanted : place->variable;
    }
    return wanted ? MN_FAIL(error, MN_SYSTEM, "there is no home folder: set HOME or %s", wanted)
                  : MN_FAIL(error, MN_INVALID, "%d is not a kind of folder", kind);
}

int mn_cache_path(const char *topic, mn_digest key, char path[PATH_MAX], mn_error *error) {
    char cache[PATH_MAX];
    char name[MN_DIGEST_TEXT_SIZE];
    MN_TRY(mn_folder_path(MN_FOLDER_CACHE, cache, sizeof cache, error));
    if (snprintf(path, PATH_MAX, "%s/%s/%s", cache, topic, mn_digest_to_text(&key, name)) >=
        PATH_MAX) {
        return MN_FAIL(error, MN_TOO_LARGE, "the path of the cache folder is too long");
    }
    return MN_OK;
}
