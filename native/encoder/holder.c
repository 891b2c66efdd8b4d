#include "encoder/holder.h"

#include <string.h>

#include "encoder/checkpoint.h"

/* It sorts after a model's own tensors, which so stay aligned. */
#define PREFIX "with/"
#define SETTINGS PREFIX "%s/config.json"
#define WEIGHTS PREFIX "%s/model.safetensors"

bool mn_is_held(const char *entry) {
    return strncmp(entry, PREFIX, strlen(PREFIX)) == 0;
}

int mn_holder_open(const char *holder, const char *name, char **place, mn_settings *settings,
                   mn_archive **weights, mn_error *error) {
    MN_SCOPED char *settings_entry = NULL;
    MN_SCOPED char *weights_entry = NULL;
    MN_TRY(MN_FORMAT(settings_entry, error, SETTINGS, name));
    MN_TRY(MN_FORMAT(weights_entry, error, WEIGHTS, name));
    MN_TRY(MN_FORMAT(*place, error, "the config.json in %s", holder));
    MN_TRY(mn_archive_open(holder, weights, error));
    const char *text = mn_archive_metadata(*weights, settings_entry);
    *settings = (mn_settings){text ? json_loads(text, 0, NULL) : NULL, *place};
    return settings->values
               ? mn_archive_enter(*weights, weights_entry, error)
               : MN_FAIL(error, MN_DAMAGED, "%s does not hold the encoder %s", holder, name);
}

int mn_holding_make(mn_encoder_options options, const char *name, mn_holding *holding,
                    mn_error *error) {
    MN_OWNED(mn_checkpoint) checkpoint = NULL;
    MN_TRY(mn_checkpoint_open(options, MN_READS_IMAGES, &checkpoint, error));
    memcpy(holding->digest, checkpoint->weights, sizeof holding->digest);
    holding->archive = MN_TAKE(checkpoint->source.archive);
    const mn_extent file = mn_archive_extent(holding->archive);
    holding->weights = (mn_archive_entry){.bytes = file.bytes, .size = file.size};
    holding->settings.text = json_dumps(checkpoint->source.settings.values, JSON_COMPACT);
    if (!holding->settings.text) {
        return MN_FAIL(error, MN_NO_MEMORY, "not enough memory for an encoder's settings");
    }
    MN_TRY(MN_FORMAT(holding->settings.name, error, SETTINGS, name));
    return MN_FORMAT(holding->weights.name, error, WEIGHTS, name);
}

void mn_holding_clear(mn_holding *holding) {
    mn_archive_free(holding->archive);
    free((char *)holding->settings.text);
    free((char *)holding->settings.name);
    free((char *)holding->weights.name);
    *holding = (mn_holding){0};
}
