#pragma once

/* A video's frames, in order, from the system's ffmpeg. */

#include <meniscus/image.h>
#include <stdbool.h>

#include "base/memory.h"

typedef struct mn_video mn_video;

/* By its extension. */
bool mn_is_video(const char *path);

/* Whether it is known to have too many frames, without decoding any. */
bool mn_video_is_too_long(const char *path);

/* Starts at frame `first`, from 0. The frames before it are decoded and dropped. */
int mn_video_open(const char *path, int first, mn_video **out, mn_error *error);
void mn_video_free(mn_video *video);
MN_DEFINE_OWNED(mn_video)

/* The frame that comes next. */
int mn_video_position(const mn_video *video);

/* Gives null at the end of a sound video, and fails at the end of a damaged one. */
int mn_video_read(mn_video *video, mn_image **out, mn_error *error);
