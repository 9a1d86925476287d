// Video recording. video.c holds all use of ffmpeg and child processes, so another platform
// replaces that one file.
#pragma once

#include "mbsoup/core.h"

#include <cairo.h>

constexpr int MBS_VIDEO_FRAME_RATE = 30; // frames per second

// Returns whether `path` has the extension .mp4, .webm or .gif.
bool mbs_is_video_path(const char *path);

typedef struct mbs_video mbs_video;

mbs_status mbs_video_start(const char *path, int width, int height, mbs_video **video, mbs_error *error);

// Repeats `image`, scaled to fit, until the video has `frame_count` frames. Unless `wait` is set,
// an image is dropped while the encoder is busy, and the next image fills the gap.
mbs_status mbs_video_extend(mbs_video *video, cairo_surface_t *image, long frame_count, bool wait, mbs_error *error);

// Frees the video. Commits the output file if `status` is MBS_OK; otherwise discards it and returns
// `status`.
mbs_status mbs_video_finish(mbs_video *video, mbs_status status, mbs_error *error);
