/* Downloads, on libcurl, which follows the usual proxy variables by itself. */
#include <curl/curl.h>
#include <meniscus/digest.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "binding.h"
#include "interrupt.h"
#include "modules.h"
#include "progress.h"

static const int USUAL_PATIENCE = 30; /* seconds */
static const long MOST_REDIRECTS = 10;
static const long HTTP_OK = 200;
static const long long MEGABYTE = 1000000;

typedef struct {
    char problem[CURL_ERROR_SIZE];
    long status;
    char tag[128];
    bool tag_is_linked;
} request;

/* The hub gives a large file's hash as X-Linked-ETag when it redirects, and the ETag of the server
 * behind it is then something else. The headers of every response come here, a proxy's too. */
static size_t note_tag(char *line, size_t size, size_t count, void *context) {
    request *self = context;
    char text[256];
    snprintf(text, sizeof text, "%.*s", (int)(size * count), line);
    if (!self->tag_is_linked && strncmp(text, "HTTP/", 5) == 0) {
        self->tag[0] = '\0';
    }
    const bool linked = strncasecmp(text, "X-Linked-ETag:", 14) == 0;
    if (linked || (!self->tag_is_linked && strncasecmp(text, "ETag:", 5) == 0)) {
        sscanf(text, "%*[^\"]\"%127[^\"]", self->tag);
        self->tag_is_linked = linked;
    }
    return size * count;
}

static int report(void *context, curl_off_t total, curl_off_t done,
                  __attribute__((unused)) curl_off_t upload_total,
                  __attribute__((unused)) curl_off_t uploaded) {
    const mn_task *task = context;
    return done < MEGABYTE ? interrupt_pending()
                           : task->report(task->context, done / MEGABYTE, total / MEGABYTE);
}

static void trust_certificates(CURL *curl) {
    static const char *const VARIABLES[] = {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}; /* the last wins */
    for (int i = 0; i < 2; i++) {
        const char *file = getenv(VARIABLES[i]);
        if (file && *file) {
            curl_easy_setopt(curl, CURLOPT_CAINFO, file);
        }
    }
}

/* With a null stream, asks only for the headers. */
static int perform(request *self, const char *url, FILE *stream, long patience, const mn_task *task,
                   mn_error *error) {
    static bool started; /* only when it is needed, and for good */
    started = started || curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    CURL *curl = started ? curl_easy_init() : NULL;
    if (!curl) {
        return MN_FAIL(error, MN_SYSTEM, "cannot start libcurl");
    }
    trust_certificates(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    /* Only an address that says so is read in the clear, and only then may its redirects be. */
    curl_easy_setopt(curl, CURLOPT_DEFAULT_PROTOCOL, "https");
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http,file");
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                     strncasecmp(url, "http:", 5) == 0 ? "https,http" : "https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "meniscus");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, patience);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, self->problem);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, note_tag);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, task);
    curl_easy_setopt(curl, CURLOPT_NOBODY, stream ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, stream);
    const CURLcode outcome = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &self->status);
    curl_easy_cleanup(curl);
    if (outcome == CURLE_ABORTED_BY_CALLBACK) {
        return MN_FAIL(error, MN_STOPPED, "interrupted");
    }
    /* libcurl fails only from status 400 on, and not always then. A file has no status. */
    if (outcome == CURLE_OK && self->status != 0 && self->status != HTTP_OK) {
        return MN_FAIL(error, MN_SYSTEM, "the server answered with HTTP %ld, and not with the file",
                       self->status);
    }
    return outcome == CURLE_OK
               ? MN_OK
               : MN_FAIL(error, MN_SYSTEM, "%s",
                         *self->problem ? self->problem : curl_easy_strerror(outcome));
}

static int check_hash(const mn_output *output, const char *expected, mn_error *error) {
    mn_digest digest;
    char text[MN_DIGEST_TEXT_SIZE];
    MN_TRY(mn_digest_of_file(output->draft ? output->draft : output->path, &digest, error));
    if (strcmp(mn_digest_to_text(&digest, text), expected) != 0) {
        return MN_FAIL(error, MN_DAMAGED, "its SHA-256 is %s, not the published %s", text,
                       expected);
    }
    return MN_OK;
}

static int save(request *self, const char *url, const char *path, const char *hash, long patience,
                const mn_task *task, mn_error *error) {
    MN_SCOPED_OUTPUT output = {0};
    MN_TRY(mn_output_open(path, &output, error));
    const int status = perform(self, url, output.stream, patience, task, error);
    if (fflush(output.stream) != 0 || ferror(output.stream)) {
        return MN_FAIL_SYSTEM(error, "write", path);
    }
    MN_TRY(status);
    MN_TRY(hash ? check_hash(&output, hash, error) : MN_OK);
    return mn_output_commit(&output, error);
}

static int push_failure(lua_State *L, const request *self, const mn_error *error) {
    if (error->code == MN_STOPPED) {
        check_status(L, error->code, error);
    }
    luaL_pushfail(L);
    lua_pushstring(L, error->message);
    lua_pushinteger(L, self->status);
    return 3;
}

static int download_save(lua_State *L) {
    check_options(L, 3, (const char *const[]){"sha256", "title", "patience", NULL});
    const char *url = check_text(L, 1);
    const char *path = check_text(L, 2);
    const char *hash = option_text(L, 3, "sha256", NULL);
    const int patience = option_int(L, 3, "patience", USUAL_PATIENCE);
    request self = {0};
    mn_error error;
    progress shown;
    progress_begin(L, &shown, option_text(L, 3, "title", NULL));
    const int status = save(&self, url, path, hash, patience, &shown.task, &error);
    progress_end(&shown);
    if (status != MN_OK) {
        return push_failure(L, &self, &error);
    }
    lua_pushboolean(L, true);
    return 1;
}

static int download_tag(lua_State *L) {
    const mn_task task = silent_task(L);
    request self = {0};
    mn_error error;
    const int status = perform(&self, check_text(L, 1), NULL, USUAL_PATIENCE, &task, &error);
    /* The address that the hub redirects to may be signed for GET alone. */
    if (status == MN_STOPPED || (status != MN_OK && !self.tag_is_linked)) {
        return push_failure(L, &self, &error);
    }
    lua_pushstring(L, self.tag);
    return 1;
}

int open_download(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"save", download_save}, {"tag", download_tag}, {0}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}
