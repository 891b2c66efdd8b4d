/* Lists the files under a folder. A listing says which are plain files, so their stamps are left to
 * be taken together, on all threads: that is most of the time that a large pool takes to open. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "pool/survey.h"

typedef struct {
    mn_survey *survey;
    const char *real_root;
    const mn_task *task;
} walk;

/* A folder that is being listed. */
typedef struct level {
    const char *path; /* ends in a slash */
    struct stat facts;
    const struct level *above;
} level;

static int list_folder(const walk *self, const level *folder, mn_error *error);

static bool is_within(const char *path, const char *folder) {
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (length == 1 || !path[length] || path[length] == '/');
}

/* A link into the pool adds nothing, and one above it would bring in the pool's neighbours. */
static bool is_circular_link(const char *path, const char *real_root) {
    struct stat facts;
    char target[PATH_MAX];
    return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode) && realpath(path, target) &&
           (is_within(target, real_root) || is_within(real_root, target));
}

static bool is_being_listed(const struct stat *facts, const level *folder) {
    for (; folder; folder = folder->above) {
        if (folder->facts.st_dev == facts->st_dev && folder->facts.st_ino == facts->st_ino) {
            return true;
        }
    }
    return false;
}

static int visit(const walk *self, const level *folder, const struct dirent *found,
                 mn_error *error) {
    MN_SCOPED char *path = NULL;
    MN_TRY(MN_FORMAT(path, error, "%s%s", folder->path, found->d_name));
    struct stat facts;
    if (found->d_type == DT_REG) {
        return mn_survey_add(self->survey, path, NULL, NULL, error);
    }
    if (stat(path, &facts) != 0) {
        const bool dangling = found->d_type == DT_LNK && errno == ENOENT;
        const char *problem = dangling ? "a link to nothing" : strerror(errno);
        return mn_is_meant(path) ? mn_survey_add(self->survey, path, NULL, problem, error) : MN_OK;
    }
    if (!S_ISDIR(facts.st_mode)) {
        return S_ISREG(facts.st_mode) ? mn_survey_add(self->survey, path, &facts, NULL, error)
                                      : MN_OK;
    }
    if (is_circular_link(path, self->real_root) || is_being_listed(&facts, folder)) {
        return MN_OK;
    }
    MN_SCOPED char *inside = NULL;
    MN_TRY(MN_FORMAT(inside, error, "%s/", path));
    const int status = list_folder(self, &(level){inside, facts, folder}, error);
    return status == MN_SYSTEM ? mn_survey_add(self->survey, path, NULL, strerror(errno), error)
                               : status;
}

static int list_folder(const walk *self, const level *folder, mn_error *error) {
    DIR *listing = opendir(folder->path);
    if (!listing) {
        return folder->above ? MN_SYSTEM : MN_FAIL_SYSTEM(error, "read", folder->path);
    }
    int status = MN_OK;
    for (const struct dirent *found = NULL; status == MN_OK && (found = readdir(listing));) {
        status = found->d_name[0] == '.' ? MN_OK : visit(self, folder, found, error);
        status = status ? status : mn_task_report(self->task, self->survey->count, 0, error);
    }
    closedir(listing);
    return status;
}

int mn_survey_walk(mn_survey *survey, const struct stat *facts, const char *real_root,
                   const mn_task *task, mn_error *error) {
    const level top = {survey->root, *facts, NULL};
    return list_folder(&(walk){survey, real_root, task}, &top, error);
}
