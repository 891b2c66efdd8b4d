#include "encoder/checkpoint.h"

#include <limits.h>
#include <meniscus/folders.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "encoder/holder.h"
#include "encoder/weights.h"

static const mn_tower_kind *const KINDS[] = {
    &MN_DINOV2, &MN_SIGLIP_IMAGE, &MN_RESNET, &MN_SIGLIP_TEXT, &MN_BERT,
};

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* OWNER/MODEL, which cannot lead out of the models folder. */
static bool is_hub_name(const char *name) {
    static const char ALLOWED[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    const char *slash = name + strspn(name, ALLOWED);
    return *slash == '/' && slash > name && name[0] != '.' && slash[1] != '.' && slash[1] &&
           !slash[1 + strspn(slash + 1, ALLOWED)];
}

int mn_encoder_folder(const char *name, char *path, long long size, mn_error *error) {
    char start[PATH_MAX];
    const bool local = is_folder(name);
    if (local && !realpath(name, start)) {
        return MN_FAIL_SYSTEM(error, "open", name);
    }
    if (!local && !is_hub_name(name)) {
        return MN_FAIL(
            error, MN_INVALID,
            "unknown encoder \"%s\": give \"shape\", \"gcn\", \"gcn-geometry\", a name such as "
            "\"facebook/dinov2-small\", or a model's folder",
            name);
    }
    MN_TRY(local ? MN_OK : mn_folder_path(MN_FOLDER_MODELS, start, sizeof start, error));
    if (size <= 0 ||
        snprintf(path, size, "%s%s%s", start, local ? "" : "/", local ? "" : name) >= size) {
        return MN_FAIL(error, MN_TOO_LARGE, "the path of the encoder \"%.200s\" is too long", name);
    }
    return MN_OK;
}

static int identify(mn_settings settings, mn_medium medium, const mn_tower_kind **kind,
                    mn_tower_outline *outline, mn_error *error) {
    const char *type = mn_setting_text(settings, "model_type", "");
    char known[128] = "";
    for (int i = 0; i < MN_COUNT(KINDS); i++) {
        if (KINDS[i]->medium != medium) {
            continue;
        }
        if (strcmp(KINDS[i]->type, type) == 0) {
            MN_TRY(KINDS[i]->outline(settings, outline, error));
            *kind = KINDS[i];
            return MN_OK;
        }
        const size_t end = strlen(known);
        snprintf(known + end, sizeof known - end, "%s\"%s\"", end ? ", " : "", KINDS[i]->type);
    }
    return MN_FAIL(error, MN_UNSUPPORTED,
                   "%s describes a model of type \"%s\"; for %s, Meniscus runs only %s",
                   settings.path, type, medium == MN_READS_TEXT ? "text" : "images", known);
}

int mn_checkpoint_check(const char *path, mn_medium medium, const mn_tower_kind **kind,
                        mn_error *error) {
    mn_settings settings;
    MN_TRY(mn_settings_read(path, &settings, error));
    const int status = identify(settings, medium, kind, &(mn_tower_outline){0}, error);
    json_decref(settings.values);
    return status;
}

static int open_folder(mn_checkpoint *self, const char *name, char **weights_path,
                       mn_error *error) {
    char folder[PATH_MAX];
    MN_TRY(mn_encoder_folder(name, folder, sizeof folder, error));
    if (!is_folder(folder)) {
        return MN_FAIL(error, MN_INVALID,
                       "the encoder %s is not on this machine: put its config.json and "
                       "model.safetensors in %s",
                       name, folder);
    }
    MN_TRY(MN_FORMAT(self->name, error, "%s", is_folder(name) ? folder : name));
    MN_TRY(MN_FORMAT(self->settings_path, error, "%s/config.json", folder));
    MN_TRY(MN_FORMAT(*weights_path, error, "%s/model.safetensors", folder));
    return mn_settings_read(self->settings_path, &self->source.settings, error);
}

int mn_checkpoint_open(mn_encoder_options options, mn_medium medium, mn_checkpoint **out,
                       mn_error *error) {
    MN_OWNED(mn_checkpoint) self = NULL;
    MN_SCOPED char *weights_path = NULL;
    MN_TRY(MN_NEW(self, 1, error));
    *self = (mn_checkpoint){.precision = options.precision, .lock = PTHREAD_MUTEX_INITIALIZER};
    mn_tower_source *source = &self->source;
    if (options.holder) {
        MN_TRY(MN_FORMAT(self->name, error, "%s", options.name));
        MN_TRY(mn_holder_open(options.holder, options.name, &self->settings_path, &source->settings,
                              &source->archive, error));
    } else {
        MN_TRY(open_folder(self, options.name, &weights_path, error));
    }
    MN_TRY(identify(source->settings, medium, &self->kind, &source->outline, error));
    MN_TRY(options.holder ? MN_OK : mn_archive_open(weights_path, &source->archive, error));
    MN_TRY(mn_weights_digest(options.holder ? options.holder : weights_path,
                             mn_archive_extent(source->archive), self->weights, error));
    if (self->precision == MN_PRECISION_FASTEST) {
        const bool rounding_is_fast = mn_product_processor() >= MN_PROCESSOR_AVX2;
        self->precision = rounding_is_fast ? MN_PRECISION_INT8 : MN_PRECISION_FLOAT32;
    }
    source->arithmetic = mn_arithmetic_choose(
        self->precision == MN_PRECISION_FLOAT32 ? MN_EXACT : self->kind->rounding);

    /* These settings are the ones that the weights leave open. */
    const mn_transformer_shape shape = source->outline.shape;
    MN_TRY(MN_FORMAT(self->recipe, error, "%d %s %s layers=%d heads=%d epsilon=%a %s",
                     MN_RECIPE_VERSION, self->kind->type, self->weights, shape.layers, shape.heads,
                     shape.epsilon, source->arithmetic.name));
    *out = MN_TAKE(self);
    return MN_OK;
}

static void unload(mn_checkpoint *self) {
    if (self->network) {
        self->kind->clear(self->network);
        free(MN_TAKE(self->network));
    }
}

void mn_checkpoint_free(mn_checkpoint *checkpoint) {
    if (checkpoint) {
        unload(checkpoint);
        mn_archive_free(checkpoint->source.archive);
        json_decref(checkpoint->source.settings.values);
        free(checkpoint->settings_path);
        free(checkpoint->name);
        free(checkpoint->recipe);
        free(checkpoint);
    }
}

static int load(mn_checkpoint *self, mn_error *error) {
    self->network = mn_allocate_zeroed(1, self->kind->size, error);
    const int status =
        self->network ? self->kind->load(self->network, &self->source, error) : MN_NO_MEMORY;
    if (status == MN_OK) {
        mn_archive_free(MN_TAKE(self->source.archive));
    } else {
        unload(self);
    }
    return status;
}

int mn_checkpoint_load(mn_checkpoint *checkpoint, mn_error *error) {
    pthread_mutex_lock(&checkpoint->lock);
    const int status = checkpoint->network ? MN_OK : load(checkpoint, error);
    pthread_mutex_unlock(&checkpoint->lock);
    return status;
}
