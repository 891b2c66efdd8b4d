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

const char *mn_version(void) {
    return MENISCUS_VERSION;
}
