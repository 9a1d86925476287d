#include "lab/video.h"

#include "core/fail.h"
#include "io/output.h"
#include "lab/job.h"
#include "lab/scene.h"
#include "plot/png.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

struct mbs_video {
    const struct video_encoding *encoding;
    mbs_output output;
    int log_descriptor; // a pipe from ffmpeg's standard error
    GPid encoder;
    FILE *pipe;
    cairo_surface_t *frame;
    long total_frames, repeat_count;
    bool failed, exited;
    mbs_job *write_job;
};

// Naming the encoder makes a missing one an error. Colours are converted to BT.709 and tagged.
#define BT709                                                                                                          \
    "-vf scale=out_color_matrix=bt709:out_range=tv -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 "         \
    "-color_trc iec61966-2-1 -color_range tv "

typedef struct video_encoding {
    const char *extension, *encoder, *options;
} video_encoding;

static const video_encoding encodings[] = {
    {".mp4", "libx264", BT709 "-preset veryfast -crf 18 -movflags +faststart"},
    {".webm", "libvpx-vp9", BT709 "-crf 28 -b:v 0 -deadline realtime -cpu-used 6"},
    {".gif", "gif", "-vf fps=15,split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"},
};

static const video_encoding *find_encoding(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        if (mbs_has_extension(path, encodings[i].extension)) {
            return &encodings[i];
        }
    }
    return nullptr;
}

bool mbs_is_video_path(const char *path) {
    return find_encoding(path) != nullptr;
}

// Keeps the terminal's SIGINT from reaching ffmpeg, so that the video can be finalised.
static void leave_process_group(void *) {
#ifdef G_OS_UNIX
    setpgid(0, 0);
#endif
}

static mbs_status spawn_encoder(mbs_video *video, int width, int height, mbs_error *error) {
    const video_encoding *encoding = video->encoding;
    // The "file:" prefix stops ffmpeg from parsing the path as an option or URL.
    g_autofree char *quoted_path = g_shell_quote(video->output.temporary);
    g_autofree char *command = g_strdup_printf(
        "ffmpeg -loglevel error -xerror -y -f rawvideo -pixel_format %s -video_size %dx%d -framerate %d "
        "-i pipe:0 -c:v %s %s file:%s",
        G_BYTE_ORDER == G_LITTLE_ENDIAN ? "bgr0" : "0rgb", width, height, MBS_VIDEO_FRAME_RATE, encoding->encoder,
        encoding->options, quoted_path);
    g_auto(GStrv) arguments = nullptr;
    int input = -1;
    if (!g_shell_parse_argv(command, nullptr, &arguments, nullptr) ||
        !g_spawn_async_with_pipes(nullptr, arguments, nullptr, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                  leave_process_group, nullptr, &video->encoder, &input, nullptr,
                                  &video->log_descriptor, nullptr)) {
        return MBS_FAIL(error, MBS_FAILURE,
                        "video output needs the program ffmpeg, which could not be started; install it");
    }

#ifdef G_OS_UNIX
    signal(SIGPIPE, SIG_IGN); // an encoder crash becomes a write error
#endif
    video->pipe = fdopen(input, "wb");
    return MBS_OK;
}

mbs_status mbs_video_start(const char *path, int width, int height, mbs_video **video, mbs_error *error) {
    // Video codecs require even dimensions.
    width += width % 2;
    height += height % 2;
    mbs_video result = {find_encoding(path)};
    MBS_TRY(mbs_output_check(path, true, error));
    MBS_TRY(mbs_output_open(path, &result.output, error));
    const mbs_status status = spawn_encoder(&result, width, height, error);
    if (status != MBS_OK) {
        mbs_output_discard(&result.output);
        return status;
    }
    result.frame = mbs_image_new(CAIRO_FORMAT_RGB24, width, height);
    *video = g_memdup2(&result, sizeof result);
    return MBS_OK;
}

static void write_frames(void *context) {
    mbs_video *video = context;
    const size_t bytes =
        (size_t)cairo_image_surface_get_stride(video->frame) * (size_t)cairo_image_surface_get_height(video->frame);
    for (long i = 0; i < video->repeat_count && !video->failed; i++) {
        video->failed = fwrite(cairo_image_surface_get_data(video->frame), bytes, 1, video->pipe) != 1;
    }
}

static void copy_to_fit(cairo_surface_t *source, cairo_surface_t *destination) {
    double scale = fmin((double)cairo_image_surface_get_width(destination) / cairo_image_surface_get_width(source),
                        (double)cairo_image_surface_get_height(destination) / cairo_image_surface_get_height(source));
    scale = fabs(scale - 1) < 0.01 ? 1 : scale;
    cairo_t *cr = cairo_create(destination);
    cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
    cairo_scale(cr, scale, scale);
    cairo_set_source_surface(cr, source, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
    cairo_surface_flush(destination);
}

// Waits until ffmpeg exits, and returns its first error message or "". Free with g_free.
static char *read_first_message(mbs_video *video) {
    char text[400] = {};
    FILE *log = fdopen(video->log_descriptor, "r");
    if (log == nullptr) {
        return g_strdup("");
    }
    const bool has_message = fgets(text, sizeof text, log) != nullptr;
    while (!feof(log) && !ferror(log)) {
        (void)fgetc(log);
    }
    fclose(log);
    return g_strstrip(g_utf8_make_valid(has_message ? text : "", -1));
}

mbs_status mbs_video_extend(mbs_video *video, cairo_surface_t *image, long frame_count, bool wait, mbs_error *error) {
    mbs_job_collect(&video->write_job, wait);
    if (video->write_job != nullptr || frame_count <= video->total_frames) {
        return MBS_OK;
    }
    if (video->failed) {
        return MBS_FAIL(error, MBS_FAILURE, "ffmpeg stopped"); // mbs_video_finish gives the cause
    }
    copy_to_fit(image, video->frame);
    video->repeat_count = frame_count - video->total_frames;
    video->total_frames = frame_count;
    video->write_job = mbs_job_start(write_frames, video);
    return MBS_OK;
}

static void handle_encoder_exit(GPid encoder, gint wait_status, void *context) {
    mbs_video *video = context;
    video->failed |= wait_status != 0;
    video->exited = true;
    g_spawn_close_pid(encoder);
}

mbs_status mbs_video_finish(mbs_video *video, mbs_status status, mbs_error *error) {
    mbs_job_collect(&video->write_job, true);
    video->failed |= fclose(video->pipe) != 0;
    g_autofree char *message = read_first_message(video);
    g_child_watch_add(video->encoder, handle_encoder_exit, video);
    while (!video->exited) {
        g_main_context_iteration(nullptr, TRUE);
    }
    // ffmpeg exits with 0 if only the last writes fail, so any message is a failure.
    if ((status == MBS_OK || status == MBS_FAILURE) && (video->failed || message[0] != '\0')) {
        status = MBS_FAIL(error, MBS_FAILURE, "ffmpeg could not write %s with the encoder %s%s%s", video->output.path,
                          video->encoding->encoder, message[0] != '\0' ? ": " : "", message);
    }
    status = mbs_output_finish(&video->output, status, error);
    cairo_surface_destroy(video->frame);
    g_free(video);
    return status;
}
