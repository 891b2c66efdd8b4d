/* OpenSSL's plain SHA-256 calls cannot fail and need no set-up. The EVP ones first load providers
 * and a configuration file, in every process. */
#define OPENSSL_API_COMPAT 10101

#include <fcntl.h>
#include <meniscus/digest.h>
#include <openssl/sha.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static const char DIGITS[] = "0123456789abcdef";

mn_digest mn_digest_of_bytes(const void *bytes, long long size) {
    mn_digest digest;
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, bytes, size > 0 ? (size_t)size : 0);
    SHA256_Final(digest.bytes, &state);
    return digest;
}

mn_digest mn_digest_of_string(const char *string) {
    return mn_digest_of_bytes(string, (long long)strlen(string));
}

int mn_digest_of_file(const char *path, mn_digest *out, mn_error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return MN_FAIL_SYSTEM(error, "open", path);
    }
    SHA256_CTX state;
    SHA256_Init(&state);
    unsigned char block[1 << 16];
    ssize_t size = 0;
    while ((size = read(descriptor, block, sizeof block)) > 0) {
        SHA256_Update(&state, block, (size_t)size);
    }
    const int status = size == 0 ? MN_OK : MN_FAIL_SYSTEM(error, "read", path);
    close(descriptor);
    SHA256_Final(out->bytes, &state);
    return status;
}

char *mn_digest_to_text(const mn_digest *digest, char text[MN_DIGEST_TEXT_SIZE]) {
    for (size_t i = 0; i < sizeof digest->bytes; i++) {
        text[2 * i] = DIGITS[digest->bytes[i] >> 4];
        text[2 * i + 1] = DIGITS[digest->bytes[i] & 15];
    }
    text[MN_DIGEST_TEXT_SIZE - 1] = '\0';
    return text;
}

int mn_digest_from_text(const char *text, mn_digest *out, mn_error *error) {
    if (strspn(text, DIGITS) != MN_DIGEST_TEXT_SIZE - 1 || text[MN_DIGEST_TEXT_SIZE - 1]) {
        return MN_FAIL(error, MN_INVALID, "\"%.80s\" is not a SHA-256 hash", text);
    }
    for (size_t i = 0; i < sizeof out->bytes; i++) {
        const long high = strchr(DIGITS, text[2 * i]) - DIGITS;
        const long low = strchr(DIGITS, text[2 * i + 1]) - DIGITS;
        out->bytes[i] = (unsigned char)(high << 4 | low);
    }
    return MN_OK;
}
