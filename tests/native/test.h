#pragma once

#include <meniscus/error.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* cmocka needs the headers above. */
#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* In both, `call` passes `&error`. */
#define assert_ok(call)                    \
    do {                                   \
        mn_error error = {0};              \
        if ((call) != MN_OK) {             \
            fail_msg("%s", error.message); \
            __builtin_trap();              \
        }                                  \
    } while (0)

#define assert_fails(call, words)                                          \
    do {                                                                   \
        mn_error error = {0};                                              \
        if ((call) == MN_OK || !strstr(error.message, words)) {            \
            fail_msg("expected \"%s\", got \"%s\"", words, error.message); \
        }                                                                  \
    } while (0)
