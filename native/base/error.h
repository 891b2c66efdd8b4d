#pragma once

#include <meniscus/error.h>

/* Fills the error, if there is one. Call it through MN_FAIL. */
__attribute__((format(printf, 3, 4))) void mn_error_set(mn_error *error, mn_status code,
                                                        const char *format, ...);

/* Fills the error and evaluates to its code, in a way that static analysis can follow. */
#define MN_FAIL(error, code, ...) (mn_error_set(error, code, __VA_ARGS__), (int)(code))

/* Fails with "cannot ACTION PATH: " and what errno says. */
#define MN_FAIL_SYSTEM(error, action, path) \
    MN_FAIL(error, MN_SYSTEM, "cannot %s %s: %m", action, path)

/* Fails with "NAME must be from LEAST to MOST", as NaN always does. */
int mn_check_range(const char *name, double value, double least, double most, mn_error *error);

/* For a parameter that a callback has no use for. */
#define MN_UNUSED __attribute__((unused))

/* Passes a failure on to the caller. Hold resources in MN_SCOPED variables, or none. */
#define MN_TRY(call)                   \
    do {                               \
        const int mn_status_ = (call); \
        if (mn_status_ != MN_OK) {     \
            return mn_status_;         \
        }                              \
    } while (0)
