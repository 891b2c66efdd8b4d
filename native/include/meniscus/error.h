#pragma once

/* What a fallible function returns, as an int. Any but MN_OK also fills the caller's mn_error. */
typedef enum {
    MN_OK = 0,
    MN_INVALID,     /* an argument is wrong */
    MN_NO_MEMORY,   /* an allocation failed */
    MN_SYSTEM,      /* the operating system or a library refused */
    MN_DAMAGED,     /* a file is cut short or malformed */
    MN_UNSUPPORTED, /* a file is sound, but of a kind that Meniscus does not read */
    MN_TOO_LARGE,   /* the input is past a stated limit */
    MN_MISFIT,      /* an image does not fit the view: its scale, its region or its size */
    MN_STOPPED      /* the task's callback asked to stop */
} mn_status;

/* Owned by the caller, who may pass a null pointer instead. Untouched on success. */
typedef struct mn_error mn_error;
struct mn_error {
    int code;
    char message[1020];
};

/* The library's version, as "major.minor.patch". */
const char *mn_version(void);
