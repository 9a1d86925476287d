// Replaces lab/video.c: a browser cannot run ffmpeg.
#include "lab/video.h"

#include "core/fail.h"

mbs_status mbs_video_start(const char *, int, int, mbs_video **, mbs_error *error) {
    return MBS_FAIL(error, MBS_BAD_INPUT, "the page cannot record video; save the log and pass it to 'mbsoup render'");
}

mbs_status mbs_video_extend(mbs_video *, cairo_surface_t *, long, bool, mbs_error *) {
    return MBS_FAILURE;
}

mbs_status mbs_video_finish(mbs_video *, mbs_status status, mbs_error *) {
    return status;
}
