#include "encoder/settings.h"

#include <string.h>

int mn_settings_read(const char *path, mn_settings *settings, mn_error *error) {
    json_error_t problem;
    json_t *values = json_load_file(path, 0, &problem);
    if (!values) {
        return MN_FAIL(error, MN_DAMAGED, "cannot read %s: %s", path, problem.text);
    }
    *settings = (mn_settings){values, path};
    return MN_OK;
}

mn_settings mn_settings_within(mn_settings settings, const char *key) {
    return (mn_settings){json_object_get(settings.values, key), settings.path};
}

double mn_setting(mn_settings settings, const char *key, double otherwise) {
    const json_t *given = json_object_get(settings.values, key);
    const double value = given ? json_number_value(given) : otherwise;
    return value > 0 && value < 1e6 ? value : 0;
}

const char *mn_setting_text(mn_settings settings, const char *key, const char *otherwise) {
    const json_t *given = json_object_get(settings.values, key);
    return !given ? otherwise : json_is_string(given) ? json_string_value(given) : "";
}

int mn_setting_require(mn_settings settings, const char *key, const char *only, mn_error *error) {
    const char *value = mn_setting_text(settings, key, only);
    if (strcmp(value, only) != 0) {
        return MN_FAIL(error, MN_UNSUPPORTED,
                       "%s describes a model with %s as its %s; Meniscus runs those with %s",
                       settings.path, value, key, only);
    }
    return MN_OK;
}
