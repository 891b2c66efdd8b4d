/* What LeakSanitizer passes over, because a library holds it and we cannot free it. */

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer chooses these names. */
const char *__lsan_default_suppressions(void), *__lsan_default_options(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig.so\n"               /* it reaches its settings through offsets */
           "leak:cairo_recording_surface_create\n" /* see free_canvas */
           "leak:raptor_new_term_from_\n"          /* raptor drops these at a syntax error */
           "leak:raptor_new_uri_from_counted_string";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
/* NOLINTEND(bugprone-reserved-identifier) */
