/* A survey's facts on disk. Each record is a file's facts, its path with the closing zero, and a
 * checksum of both; records are sorted by path. */
#include <fcntl.h>
#include <string.h>

#include "base/checksum.h"
#include "base/file.h"
#include "pool/survey.h"

/* Seeds every checksum, so changing it retires all older indexes. */
enum { FORMAT = 1 };

/* A file written this recently could change again without its times showing it. */
static const long long SETTLING_NANOSECONDS = 1000000000;

static unsigned long long checksum_of(const mn_file_facts *facts, const char *path) {
    return mn_checksum(path, strlen(path), mn_checksum(facts, sizeof *facts, FORMAT));
}

/* Returns the record's path and moves past it; null at the end, or at damage. */
static const char *read_record(const mn_mapping *index, size_t *offset, mn_file_facts *facts) {
    unsigned long long checksum = 0;
    const size_t left = index->size - *offset;
    if (left <= sizeof *facts + sizeof checksum) {
        return NULL;
    }
    const char *path = (const char *)index->bytes + *offset + sizeof *facts;
    const char *end = memchr(path, '\0', left - sizeof *facts - sizeof checksum);
    if (!end) {
        return NULL;
    }
    memcpy(facts, index->bytes + *offset, sizeof *facts);
    memcpy(&checksum, end + 1, sizeof checksum);
    *offset += sizeof *facts + (size_t)(end + 1 - path) + sizeof checksum;
    return checksum == checksum_of(facts, path) ? path : NULL;
}

void mn_survey_recall(mn_survey *survey, const char *index_path) {
    MN_SCOPED_MAPPING index = {0};
    if (!index_path || mn_mapping_open(index_path, &index, NULL) != MN_OK) {
        return;
    }
    utimensat(AT_FDCWD, index_path, NULL, 0); /* the cache is trimmed by the time of last use */
    size_t offset = 0;
    mn_file_facts facts;
    const char *path = read_record(&index, &offset, &facts);
    for (long long i = 0; i < survey->count && path;) {
        mn_surveyed_file *file = &survey->files[i];
        const int order = strcmp(path, file->path);
        if (order == 0 && memcmp(&facts.stamp, &file->facts.stamp, sizeof facts.stamp) == 0) {
            file->facts = facts;
        }
        path = order <= 0 ? read_record(&index, &offset, &facts) : path;
        i += order >= 0;
    }
}

void mn_survey_remember(const mn_survey *survey) {
    MN_SCOPED_OUTPUT output = {0};
    if (!survey->index || mn_make_folder_for(survey->index, NULL) != MN_OK ||
        mn_output_open(survey->index, &output, NULL) != MN_OK) {
        return;
    }
    for (long long i = 0; i < survey->count; i++) {
        const mn_surveyed_file *file = &survey->files[i];
        const bool settled = file->facts.stamp.changed < survey->started - SETTLING_NANOSECONDS;
        if (file->facts.suspect || (file->facts.pages && settled)) {
            const unsigned long long checksum = checksum_of(&file->facts, file->path);
            fwrite(&file->facts, sizeof file->facts, 1, output.stream);
            fwrite(file->path, strlen(file->path) + 1, 1, output.stream);
            fwrite(&checksum, sizeof checksum, 1, output.stream);
        }
    }
    mn_output_commit(&output, NULL);
}
