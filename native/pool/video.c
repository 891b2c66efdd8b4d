#include "pool/video.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "image/image.h"

struct mn_video {
    char *path;
    pid_t process; /* 0 once it has ended */
    FILE *frames;  /* as PAM images */
    int complaints;
    int position;
};

bool mn_is_video(const char *path) {
    static const char *const EXTENSIONS[] = {".avi", ".m4v", ".mkv",  ".mov",  ".mp4",
                                             ".mpg", ".mts", ".mpeg", ".webm", ".wmv"};
    return mn_has_extension(path, EXTENSIONS, MN_COUNT(EXTENSIONS));
}

/* The lists of formats and protocols keep a playlist in disguise from opening anything else. */
#define READING(input)                                                        \
    "-loglevel", "error", "-protocol_whitelist", "file", "-format_whitelist", \
        "asf,avi,matroska,mov,mpeg,mpegts", "-i", input

/* The process gets a group of its own, or Ctrl-C would make a sound video look damaged. */
static int spawn(mn_video *video, char *const *words, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, video->complaints, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1); /* the caller's own */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int cause =
        posix_spawnp(&video->process, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static int start(const char *path, char *const *words, mn_video **out, mn_error *error) {
    MN_OWNED(mn_video) video = NULL;
    MN_TRY(MN_NEW(video, 1, error));
    *video = (mn_video){.complaints = memfd_create("ffmpeg", MFD_CLOEXEC)};
    MN_TRY(MN_FORMAT(video->path, error, "%s", path));

    int ends[2];
    if (video->complaints < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        return MN_FAIL_SYSTEM(error, "read", path);
    }
    video->frames = fdopen(ends[0], "r");
    const int cause = video->frames ? spawn(video, words, ends[1]) : errno;
    close(ends[1]);
    if (!video->frames) {
        close(ends[0]);
    }
    if (cause != 0) {
        video->process = 0;
        return MN_FAIL(error, MN_SYSTEM, "%s: videos need ffmpeg, which %s", path,
                       cause == ENOENT ? "is not installed (apt install ffmpeg)" : "did not start");
    }
    *out = MN_TAKE(video);
    return MN_OK;
}

int mn_video_open(const char *path, int first, mn_video **out, mn_error *error) {
    MN_SCOPED char *input = NULL;
    MN_SCOPED char *filters = NULL;
    MN_TRY(MN_FORMAT(input, error, "file:%s", path));
    MN_TRY(
        MN_FORMAT(filters, error, "select=gte(n\\,%d),format=gray|gray16be|rgb24|rgb48be", first));
    /* clang-format off */
    char *words[] = {
        "ffmpeg", "-nostdin", "-xerror", READING(input), "-map", "0:v:0", "-vf", filters,
        "-filter_threads", "1", /* one for each core may not fit under a limit on memory */
        "-fps_mode", "passthrough", "-codec:v", "pam", "-f", "image2pipe", "pipe:1", NULL};
    /* clang-format on */
    MN_TRY(start(path, words, out, error));
    (*out)->position = first;
    return MN_OK;
}

/* The frames that the header gives, or else the packets, up to one past the limit. Any trouble
 * gives 0, and is left for decoding to name. */
static long probe(const char *path, bool counting) {
    MN_SCOPED char *input = NULL;
    MN_OWNED(mn_video) answer = NULL;
    char packets[32];
    char line[32];
    snprintf(packets, sizeof packets, "%%+#%d", MN_IMAGE_MOST_PAGES + 1);
    if (MN_FORMAT(input, NULL, "file:%s", path) != MN_OK) {
        return 0;
    }
    /* clang-format off */
    char *words[] = {
        "ffprobe", READING(input), "-select_streams", "v:0", "-read_intervals", packets,
        "-of", "csv=p=0", "-show_entries", counting ? "stream=nb_read_packets" : "stream=nb_frames",
        counting ? "-count_packets" : NULL, NULL};
    /* clang-format on */
    const bool told =
        start(path, words, &answer, NULL) == MN_OK && fgets(line, sizeof line, answer->frames);
    return told ? strtol(line, NULL, 10) : 0;
}

bool mn_video_is_too_long(const char *path) {
    struct stat facts;
    /* A frame takes a byte at least, so a small file need not wait for ffprobe. */
    if (stat(path, &facts) != 0 || facts.st_size <= MN_IMAGE_MOST_PAGES) {
        return false;
    }
    const long promised = probe(path, false);
    return (promised ? promised : probe(path, true)) > MN_IMAGE_MOST_PAGES;
}

/* Whether ffmpeg succeeded. */
static bool await_end(mn_video *video) {
    int ending = 0;
    while (video->process && waitpid(video->process, &ending, 0) < 0 && errno == EINTR) {
    }
    video->process = 0;
    return ending == 0;
}

void mn_video_free(mn_video *video) {
    if (!video) {
        return;
    }
    if (video->process) {
        kill(video->process, SIGKILL);
        await_end(video);
    }
    mn_stream_close(&video->frames);
    close(video->complaints);
    free(video->path);
    free(video);
}

int mn_video_position(const mn_video *video) {
    return video->position;
}

/* ffmpeg conceals some damage and succeeds, so any complaint counts. */
static int judge_end(mn_video *video, mn_error *error) {
    if (ferror(video->frames) && errno == EINTR) {
        return MN_FAIL(error, MN_STOPPED, "interrupted");
    }
    if (!feof(video->frames)) {
        return MN_FAIL(error, MN_DAMAGED, "%s: ffmpeg gave something other than frames",
                       video->path);
    }
    const bool succeeded = await_end(video);
    char text[300] = "";
    if (pread(video->complaints, text, sizeof text - 1, 0) <= 0 && succeeded) {
        return MN_OK;
    }
    const char *words = text[0] == '[' && strstr(text, "] ") ? strstr(text, "] ") + 2 : text;
    return MN_FAIL(error, MN_DAMAGED, "%s is damaged, or not a video; ffmpeg says: %.*s",
                   video->path, (int)strcspn(words, "\r\n"), words);
}

/* Reads the lines up to ENDHDR. False if they are not there. */
static bool read_header(FILE *frames, int *width, int *height, int *channels, int *largest) {
    const struct {
        const char *key;
        int *value;
    } fields[] = {
        {"WIDTH ", width}, {"HEIGHT ", height}, {"DEPTH ", channels}, {"MAXVAL ", largest}};
    for (char line[64]; fgets(line, sizeof line, frames);) {
        if (strcmp(line, "ENDHDR\n") == 0) {
            return true;
        }
        for (int i = 0; i < MN_COUNT(fields); i++) {
            if (strncmp(line, fields[i].key, strlen(fields[i].key)) == 0) {
                *fields[i].value = (int)strtol(line + strlen(fields[i].key), NULL, 10);
            }
        }
    }
    return false;
}

int mn_video_read(mn_video *video, mn_image **out, mn_error *error) {
    int width = 0;
    int height = 0;
    int channels = 0;
    int largest = 0;
    *out = NULL;
    if (!read_header(video->frames, &width, &height, &channels, &largest)) {
        return judge_end(video, error);
    }
    const bool wide = largest > UINT8_MAX;
    MN_OWNED(mn_image) image = NULL;
    MN_TRY(mn_image_new(width, height, channels, wide ? MN_SAMPLES_U16 : MN_SAMPLES_U8, &image,
                        error));
    const size_t count = (size_t)width * height * channels;
    if (fread(image->samples, wide ? 2 : 1, count, video->frames) != count) {
        return judge_end(video, error);
    }
    uint16_t *samples = image->samples;
    for (size_t i = 0; wide && i < count; i++) {
        samples[i] = be16toh(samples[i]);
    }
    video->position++;
    *out = MN_TAKE(image);
    return MN_OK;
}
