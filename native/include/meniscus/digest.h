#pragma once

typedef struct mn_error mn_error;

/* A SHA-256 hash, which is how Meniscus knows an image, a set of weights or a view. */
typedef struct mn_digest mn_digest;
struct mn_digest {
    unsigned char bytes[32];
};

enum { MN_DIGEST_TEXT_SIZE = 65 };

mn_digest mn_digest_of_bytes(const void *bytes, long long size);
mn_digest mn_digest_of_string(const char *string);
int mn_digest_of_file(const char *path, mn_digest *out, mn_error *error);

/* Writes lower-case hexadecimal and returns `text`. */
char *mn_digest_to_text(const mn_digest *digest, char text[MN_DIGEST_TEXT_SIZE]);
int mn_digest_from_text(const char *text, mn_digest *out, mn_error *error);
