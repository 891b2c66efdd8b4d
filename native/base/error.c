#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void mn_error_set(mn_error *error, mn_status code, const char *format, ...) {
    if (!error) {
        return;
    }
    /* Formatted aside, so that a caller can quote the message that it is replacing. */
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->code = (int)code;
}

int mn_check_range(const char *name, double value, double least, double most, mn_error *error) {
    if (!(value >= least && value <= most)) {
        return MN_FAIL(error, MN_INVALID, "%s must be from %.7g to %.7g, not %.7g", name, least,
                       most, value);
    }
    return MN_OK;
}

const char *mn_version(void) {
    return MENISCUS_VERSION;
}
