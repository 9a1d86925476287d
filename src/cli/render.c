// mbsoup render: an image or a video of the window, without a display.
#include "cli/lab_options.h"
#include "cli/progress.h"
#include "core/fail.h"
#include "io/output.h"
#include "lab/video.h"

#include <inttypes.h>
#include <string.h>

typedef struct render_job {
    mbs_lab *lab;
    int size[2];
    mbs_video *video;
    long image_count, max_images; // max_images is 0 without --seconds
} render_job;

static void queue_numeric_command(mbs_lab *lab, const char *command, int64_t number) {
    g_autofree char *line = g_strdup_printf("%s %" PRId64, command, number);
    mbs_lab_queue_command(lab, line);
}

// Records for at least `seconds`, and then while commands are pending, up to max_images.
static mbs_status record_for(render_job *job, double seconds, mbs_error *error) {
    const long min_images = job->image_count + lround(seconds * MBS_VIDEO_FRAME_RATE);
    mbs_lab_status status = mbs_lab_get_status(job->lab);
    while ((job->max_images == 0 || job->image_count < job->max_images) &&
           (job->image_count < min_images || (status.script_pending && status.busy))) {
        MBS_TRY(mbs_lab_advance(job->lab, job->image_count > 0 ? 1.0 / MBS_VIDEO_FRAME_RATE : 0, error));
        cairo_surface_t *image = mbs_lab_paint(job->lab, job->size[0], job->size[1], nullptr);
        MBS_TRY(mbs_video_extend(job->video, image, ++job->image_count, true, error));
        status = mbs_lab_get_status(job->lab);
        MBS_TRY(cli_report_progress("recording video",
                                    job->max_images > 0     ? (double)job->image_count / (double)job->max_images
                                    : status.step_count > 0 ? (double)(status.step - 1) / (double)status.step_count
                                                            : (double)status.scene->current_frame /
                                                                  (double)MAX(status.scene->frame_count, 1),
                                    error));
    }
    return MBS_OK;
}

static mbs_status record_lesson(render_job *job, mbs_error *error) {
    for (;;) {
        const mbs_lab_status status = mbs_lab_get_status(job->lab);
        const double reading_seconds = 2 + (double)strlen(status.caption) / 16;
        MBS_TRY(record_for(job, reading_seconds, error));
        if (status.step >= status.step_count || job->image_count == job->max_images) {
            return MBS_OK;
        }
        mbs_lab_queue_command(job->lab, "next");
        MBS_TRY(mbs_lab_advance(job->lab, 0, error));
    }
}

static mbs_status record_video(render_job *job, mbs_error *error) {
    if (mbs_lab_get_status(job->lab).step_count > 0) {
        return record_lesson(job, error);
    }
    MBS_TRY(record_for(job, 1.0 / MBS_VIDEO_FRAME_RATE, error));
    const mbs_lab_status status = mbs_lab_get_status(job->lab);
    // If no command specified a duration, play to the end.
    if (job->max_images == 0 && job->image_count == 1 && status.scene->current_frame < status.scene->frame_count) {
        queue_numeric_command(job->lab, "play", status.scene->frame_count - status.scene->current_frame);
    }
    return record_for(job, (double)job->max_images / MBS_VIDEO_FRAME_RATE, error);
}

static mbs_status render_to_file(const cli_args *args, const char *path, render_job *job, mbs_error *error) {
    const bool is_video = mbs_is_video_path(path);
    g_autofree char *lowercase_path = g_ascii_strdown(path, -1);
    if (!is_video && !g_str_has_suffix(lowercase_path, ".png")) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "--out must name a .png, .mp4, .webm or .gif file");
    }
    double seconds = 0;
    int64_t frame = -1;
    MBS_TRY(cli_parse_lab_size(args, job->size, error));
    MBS_TRY(cli_parse_number(args, "seconds", 0.05, 86400, &seconds, error));
    MBS_TRY(cli_parse_integer(args, "frame", 0, 2000000000, &frame, error));
    MBS_TRY(mbs_output_check(path, args->force, error));
    MBS_TRY(cli_open_lab(args, "lantern", job->lab, error));
    const mbs_lab_status status = mbs_lab_get_status(job->lab);
    if (frame >= 0 || !(is_video || status.opened_by_script)) {
        queue_numeric_command(job->lab, "frame", frame >= 0 ? frame : status.scene->frame_count);
    }
    cli_queue_lab_commands(args, job->lab);
    if (!is_video) {
        mbs_lab_disable_pacing(job->lab);
        MBS_TRY(mbs_lab_advance(job->lab, 0, error));
        return mbs_image_save_png(mbs_lab_paint(job->lab, job->size[0], job->size[1], nullptr), path, error);
    }
    job->max_images = lround(seconds * MBS_VIDEO_FRAME_RATE);
    cli_catch_interrupts();
    MBS_TRY(mbs_video_start(path, job->size[0], job->size[1], &job->video, error));
    return mbs_video_finish(job->video, record_video(job, error), error);
}

static mbs_status execute_render(const cli_args *args, mbs_error *error) {
    const char *path = cli_get_value(args, "out");
    const bool hide_controls = cli_get_value(args, "controls") == nullptr;
    render_job job = {mbs_lab_new(&(mbs_lab_options){.synchronous = true, .hide_controls = hide_controls}),
                      {1280, 720}};
    const mbs_status status = render_to_file(args, path != nullptr ? path : "", &job, error);
    cli_clear_progress();
    mbs_lab_free(job.lab);
    return status;
}

const cli_command cli_render_command = {
    .name = "render",
    .operands = CLI_LAB_OPERANDS,
    .max_operands = 1,
    .summary = "render the window as an image or a video, without a display",
    .details = "An image shows the end of the run, of the log or of the lesson's step, and then any --do. "
               "A video runs from the start to the end of the run, log or lesson, or for as long as the "
               "commands given with --do play. Videos need ffmpeg. The output is deterministic.",
    .shared_options = CLI_SEED | CLI_THREADS | CLI_FORCE,
    .options =
        (const cli_option[]){
            {"out", "FILE", "The file to write: .png, .mp4, .webm or .gif"},
            CLI_LAB_OPTIONS,
            {"frame", "N", "The frame of the image, or the first of the video"},
            {"seconds", "S", "The duration of the video"},
            {"controls", nullptr, "Also draw the buttons"},
            {},
        },
    .run = execute_render,
};
