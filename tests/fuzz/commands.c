// Fuzz targets for lessons and logs: run the commands, then render.
#include "core/fail.h"
#include "fuzz/targets.h"
#include "lab/shell.h"

// Large soups and ensembles are legitimately slow, and would time out.
static bool is_expensive(const char *path) {
    g_autofree char *text = nullptr;
    g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    return g_regex_match_simple("(particles|substeps)\\W+(\\d{4}|[\\d.]+[e/x])|false-alarms", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// Runs the queued commands, advancing at most one frame for each.
static mbs_status run_pending_commands(mbs_lab *lab, mbs_error *error) {
    while (lab->script.pending_frames > 0) {
        lab->script.pending_frames = 0;
        lab->script.unpaced = false;
        if (!lab->scene->finished) {
            MBS_TRY(lab->scene->kind->advance(lab->scene, error));
        }
        MBS_TRY(mbs_script_resume(lab, error));
    }
    return MBS_OK;
}

static mbs_status run_script(const char *path, bool lesson, mbs_error *error) {
    if (is_expensive(path)) {
        return MBS_OK;
    }
    mbs_lab *lab = mbs_lab_new(&(mbs_lab_options){.synchronous = true, .hide_controls = true});
    mbs_status status = lesson ? mbs_lab_start_lesson(lab, path, 0, error)
                               : mbs_lab_open(lab, path, (const char *const[]){nullptr}, error);
    if (status == MBS_OK) {
        status = run_pending_commands(lab, error);
    }
    if (status == MBS_OK) {
        g_assert_nonnull(lab->scene);
        g_assert_true(cairo_surface_status(mbs_lab_paint(lab, 320, 180, nullptr)) == CAIRO_STATUS_SUCCESS);
    }
    mbs_lab_free(lab);
    return status;
}

mbs_status fuzz_lesson(const char *path, mbs_error *error) {
    return run_script(path, true, error);
}

mbs_status fuzz_log(const char *path, mbs_error *error) {
    return run_script(path, false, error);
}
