#include "pool/survey.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/folders.h"
#include "base/parallel.h"
#include "image/image.h"
#include "pool/video.h"

static long long nanoseconds(struct timespec time) {
    return (long long)((unsigned long long)time.tv_sec * 1000000000 + (unsigned)time.tv_nsec);
}

mn_stamp mn_stamp_of(const struct stat *facts) {
    return (mn_stamp){facts->st_size, nanoseconds(facts->st_mtim), nanoseconds(facts->st_ctim),
                      (long long)facts->st_ino};
}

bool mn_is_meant(const char *path) {
    return mn_is_video(path) || mn_image_file_is_meant(path);
}

int mn_excuse(int status, char **reason, mn_error *error) {
    if (status == MN_OK || status == MN_NO_MEMORY || status == MN_STOPPED) {
        return status;
    }
    return MN_FORMAT(*reason, error, "%s", error->message);
}

int mn_survey_add(mn_survey *survey, const char *path, const struct stat *facts,
                  const char *problem, mn_error *error) {
    MN_TRY(MN_RESERVE(survey->files, survey->capacity, survey->count + 1, error));
    mn_surveyed_file *file = &survey->files[survey->count++];
    *file = (mn_surveyed_file){.facts.stamp = facts ? mn_stamp_of(facts) : (mn_stamp){0}};
    MN_TRY(MN_FORMAT(file->path, error, "%s", path + strlen(survey->root)));
    return problem ? MN_FORMAT(file->problem, error, "%s: %s", path, problem) : MN_OK;
}

static int take_stamp(void *context, MN_UNUSED int worker, long long index, mn_error *error) {
    const mn_survey *survey = context;
    mn_surveyed_file *file = &survey->files[index];
    if (file->facts.stamp.inode || file->problem) {
        return MN_OK;
    }
    MN_SCOPED char *path = NULL;
    MN_TRY(MN_FORMAT(path, error, "%s%s", survey->root, file->path));
    struct stat facts;
    if (stat(path, &facts) == 0) { /* otherwise reading it fails too, and says why */
        file->facts.stamp = mn_stamp_of(&facts);
    }
    return MN_OK;
}

static void widen_range(mn_file_facts *facts, const mn_image *image) {
    float low = 0;
    float high = 0;
    mn_image_range(image, &low, &high);
    facts->low[image->format] = fminf(facts->low[image->format], low);
    facts->high[image->format] = fmaxf(facts->high[image->format], high);
}

/* Only pages with more than 8 bits are decoded, for their range, and those that may be cut off. A
 * stack's page that fails here fails again when it is encoded, and is named then. */
static int look_at_image(const char *path, mn_file_facts *facts, mn_error *error) {
    MN_OWNED(mn_image_file) file = NULL;
    MN_TRY(mn_image_file_open(path, &file, error));
    facts->pages = mn_image_file_pages(file);
    for (int page = 0; page < facts->pages; page++) {
        if (mn_image_file_format(file, page) == MN_SAMPLES_U8 && !facts->suspect &&
            !mn_image_file_is_doubtful(file, page)) {
            continue;
        }
        MN_OWNED(mn_image) image = NULL;
        const int status = mn_image_file_decode(file, page, &image, error);
        if (status == MN_OK) {
            widen_range(facts, image);
        } else if (status == MN_NO_MEMORY || facts->pages == 1) {
            return status;
        }
    }
    return MN_OK;
}

/* Only decoding all of a video tells how many frames it has, and whether it is sound. */
static int look_at_video(const char *path, const mn_task *task, mn_file_facts *facts,
                         mn_error *error) {
    MN_OWNED(mn_video) video = NULL;
    const bool too_long = mn_video_is_too_long(path);
    MN_TRY(too_long ? MN_OK : mn_video_open(path, 0, &video, error));
    for (; !too_long && facts->pages <= MN_IMAGE_MOST_PAGES; facts->pages++) {
        MN_OWNED(mn_image) frame = NULL;
        MN_TRY(mn_video_read(video, &frame, error));
        if (!frame) {
            return facts->pages ? MN_OK : MN_FAIL(error, MN_DAMAGED, "%s has no frames", path);
        }
        widen_range(facts, frame);
        MN_TRY(mn_task_report(task, facts->pages, 0, error));
    }
    return MN_FAIL(error, MN_TOO_LARGE, "%s is past the limit of %d frames; split it", path,
                   MN_IMAGE_MOST_PAGES);
}

static int read_facts(const char *path, const mn_task *task, mn_file_facts *out, mn_error *error) {
    if (strpbrk(path, "\r\n")) {
        return MN_FAIL(error, MN_INVALID, "%s: its name holds a line break; rename it", path);
    }
    mn_file_facts facts = *out;
    for (int format = 0; format < MN_SAMPLE_FORMATS; format++) {
        facts.low[format] = INFINITY;
        facts.high[format] = -INFINITY;
    }
    MN_TRY(mn_is_video(path) ? look_at_video(path, task, &facts, error)
                             : look_at_image(path, &facts, error));
    MN_TRY(mn_digest_of_file(path, &facts.content, error));
    facts.suspect = false;
    *out = facts;
    return MN_OK;
}

typedef struct {
    const char *root;
    const mn_task *task;
    mn_surveyed_file **files;
    bool named; /* the user named this very file, so it is meant as an image */
} examination;

static int examine(void *context, int worker, long long index, mn_error *error) {
    const examination *work = context;
    mn_surveyed_file *file = work->files[index];
    MN_SCOPED char *path = NULL;
    MN_TRY(MN_FORMAT(path, error, "%s%s", work->root, file->path));
    if (!work->named && !mn_is_meant(path)) {
        return MN_OK;
    }
    const int status = read_facts(path, worker == 0 ? work->task : NULL, &file->facts, error);
    return mn_excuse(status, &file->problem, error);
}

static int examine_unknown(mn_survey *survey, bool named, const mn_task *task, mn_error *error) {
    MN_SCOPED mn_surveyed_file **unknown = NULL;
    MN_TRY(MN_NEW(unknown, survey->count, error));
    long long count = 0;
    for (long long i = 0; i < survey->count; i++) {
        if (!survey->files[i].facts.pages && !survey->files[i].problem) {
            unknown[count++] = &survey->files[i];
        }
    }
    const int status = mn_parallel(count, examine,
                                   &(examination){survey->root, task, unknown, named}, task, error);

    /* Also after Ctrl-C. A lone image is not worth an index. */
    for (long long i = 0; i < count; i++) {
        if (unknown[i]->facts.pages > (named ? 1 : 0)) {
            mn_survey_remember(survey);
            break;
        }
    }
    return status;
}

static int name_index(const char *real_path, mn_survey *survey, mn_error *error) {
    char path[PATH_MAX];
    const bool cached = mn_cache_path("pools", mn_digest_of_string(real_path), path, NULL) == MN_OK;
    return cached ? MN_FORMAT(survey->index, error, "%s", path) : MN_OK;
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const mn_surveyed_file *)a)->path, ((const mn_surveyed_file *)b)->path);
}

static int add_listed(mn_survey *survey, const char *const *names, mn_error *error) {
    for (; *names; names++) {
        MN_SCOPED char *path = NULL;
        MN_TRY(MN_FORMAT(path, error, "%s%s", survey->root, *names));
        struct stat facts;
        const bool found = stat(path, &facts) == 0;
        MN_TRY(mn_survey_add(survey, path, found ? &facts : NULL, found ? NULL : strerror(errno),
                             error));
    }
    return MN_OK;
}

int mn_survey_shard(const char *path, int shards) {
    const mn_digest digest = mn_digest_of_string(path);
    unsigned number = 0;
    memcpy(&number, &digest, sizeof number);
    return (int)(number % (unsigned)shards);
}

static void keep_shard(mn_survey *survey, int shard, int shards) {
    long long kept = 0;
    for (long long i = 0; i < survey->count; i++) {
        const mn_surveyed_file file = survey->files[i];
        if (mn_survey_shard(file.path, shards) == shard) {
            survey->files[kept++] = file;
        } else {
            free(file.path);
            free(file.problem);
        }
    }
    survey->count = kept;
}

static int recall_from(mn_survey *survey, const char *const *caches, mn_error *error) {
    for (; *caches; caches++) {
        MN_SCOPED char *index = NULL;
        MN_TRY(MN_FORMAT(index, error, "%s/pools/%s", *caches, basename(survey->index)));
        mn_survey_recall(survey, index);
    }
    mn_survey_remember(survey);
    return MN_OK;
}

int mn_survey_take(const char *path, mn_pool_choice choice, const mn_task *task, mn_survey *survey,
                   mn_error *error) {
    struct stat facts;
    char real_path[PATH_MAX];
    if (stat(path, &facts) != 0 || !realpath(path, real_path)) {
        return MN_FAIL_SYSTEM(error, "open", path);
    }
    survey->started = nanoseconds((struct timespec){.tv_sec = time(NULL)});
    survey->passing = choice.files;
    MN_TRY(survey->passing ? MN_OK : name_index(real_path, survey, error));

    const bool folder = S_ISDIR(facts.st_mode);
    if (folder) {
        MN_TRY(
            MN_FORMAT(survey->root, error, "%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/"));
        MN_TRY(choice.files ? add_listed(survey, choice.files, error)
                            : mn_survey_walk(survey, &facts, real_path, task, error));
    } else {
        const char *slash = strrchr(path, '/');
        MN_TRY(MN_FORMAT(survey->root, error, "%.*s", slash ? (int)(slash - path) + 1 : 0, path));
        MN_TRY(mn_survey_add(survey, path, &facts, NULL, error));
    }
    if (choice.shards > 0) {
        keep_shard(survey, choice.shard, choice.shards);
    }
    if (survey->count > 0) {
        qsort(survey->files, (size_t)survey->count, sizeof *survey->files, by_path);
    }
    MN_TRY(mn_parallel(survey->count, take_stamp, survey, task, error));
    mn_survey_recall(survey, survey->index);
    MN_TRY(choice.caches && survey->index ? recall_from(survey, choice.caches, error) : MN_OK);
    return examine_unknown(survey, !folder, task, error);
}

void mn_survey_clear(mn_survey *survey) {
    for (long long i = 0; i < survey->count; i++) {
        free(survey->files[i].path);
        free(survey->files[i].problem);
    }
    free(survey->files);
    free(survey->root);
    free(survey->index);
    *survey = (mn_survey){0};
}
