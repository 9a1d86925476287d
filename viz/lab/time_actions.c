// Shell actions for playback, the seed and the settings.
#include "lab/shell.h"

#include "core/fail.h"

#include <inttypes.h>
#include <string.h>

constexpr int MIN_SPEED_EXPONENT = -4;
constexpr int MAX_SPEED_EXPONENT = 6;
constexpr int64_t MAX_FRAMES = 2000000000;

static mbs_status restart_scene(mbs_lab *lab, mbs_error *error) {
    MBS_TRY(lab->scene->kind->restart(lab->scene, error));
    if (lab->source == MBS_FROM_USER) {
        mbs_script_clear(&lab->script);
    }
    return MBS_OK;
}

static mbs_status run_reset(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    if (lab->lesson.step_count > 0 && lab->source == MBS_FROM_USER) {
        return mbs_lab_go_to_step(lab, lab->step_index, error);
    }
    MBS_TRY(restart_scene(lab, error));
    mbs_lab_append_log(lab, call->log_entry->str);
    return MBS_OK;
}

static mbs_status run_play(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    if (call->on && call->token_count > 0) {
        MBS_TRY(mbs_token_parse_integer(call->tokens[0], 1, MAX_FRAMES, &lab->script.pending_frames, error));
        lab->script.pause_when_done = true;
    } else if (call->on && lab->scene->finished && lab->source == MBS_FROM_USER) {
        MBS_TRY(mbs_lab_run_command(lab, "reset", MBS_FROM_USER, error));
    }
    if (!call->on && lab->script.unpaced) {
        mbs_script_clear(&lab->script); // cancels a long jump
    }
    lab->playing = call->on;
    return MBS_OK;
}

static bool is_playing(const void *self, int) {
    return ((const mbs_lab *)self)->playing;
}

// Seeks if possible; otherwise simulates up to `frame`, restarting first if it is in the past.
static mbs_status go_to_frame(mbs_lab *lab, int64_t frame, mbs_error *error) {
    mbs_scene *scene = lab->scene;
    if (lab->source == MBS_FROM_USER) {
        mbs_script_clear(&lab->script);
        lab->playing = false;
    }
    lab->script.needs_recompute = lab->source != MBS_FROM_USER;
    if (scene->kind->seek != nullptr && frame >= scene->first_frame && frame <= scene->last_frame) {
        MBS_TRY(scene->kind->seek(scene, frame, error));
        g_autofree char *command = g_strdup_printf("frame %" PRId64, frame);
        mbs_lab_append_log(lab, command);
        return MBS_OK;
    }
    if (frame < scene->current_frame) {
        MBS_TRY(scene->kind->restart(scene, error));
        mbs_lab_append_log(lab, "reset");
    }
    lab->script.pending_frames = MAX(frame - scene->current_frame, 0);
    lab->script.unpaced = lab->script.pending_frames > 0;
    lab->script.pause_when_done = false;
    return MBS_OK;
}

static mbs_status run_frame(void *self, mbs_action_call *call, mbs_error *error) {
    int64_t frame = 0;
    MBS_TRY(mbs_token_parse_integer(call->tokens[0], -MAX_FRAMES, MAX_FRAMES, &frame, error));
    return go_to_frame(self, frame, error);
}

static mbs_status run_step(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    const mbs_scene *scene = lab->scene;
    // Key events can outpace frames, so earlier steps may still be pending.
    const int64_t frame = scene->current_frame + (lab->script.unpaced ? lab->script.pending_frames : 0) + call->value;
    if (frame < scene->current_frame && (scene->kind->seek == nullptr || frame < scene->first_frame)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "no earlier frame is retained");
    }
    return go_to_frame(lab, frame, error);
}

static mbs_status change_speed(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    double factor = ldexp(1, lab->speed_exponent + call->value);
    if (call->value == 0) {
        MBS_TRY(mbs_action_call_parse_numbers(call, 1, &factor, error));
    }
    if (factor <= 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the speed must be positive, not %g", factor);
    }
    lab->speed_exponent = (int)CLAMP(round(log2(factor)), MIN_SPEED_EXPONENT, MAX_SPEED_EXPONENT);
    return MBS_OK;
}

static mbs_status change_seed(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    mbs_scene *scene = lab->scene;
    if (scene->seedless) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no seed to change", scene->name);
    }
    const uint64_t previous = scene->seed;
    uint64_t seed = previous + 1;
    if (call->value == 0) {
        MBS_TRY(mbs_token_parse_seed(call->token_count > 0 ? call->tokens[0] : "", &seed, error));
    }
    scene->seed = seed;
    const mbs_status status = restart_scene(lab, error);
    scene->seed = status == MBS_OK ? seed : previous;
    g_string_printf(call->log_entry, "seed %" PRIu64, seed);
    return status;
}

static mbs_status run_set(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    mbs_scene *scene = lab->scene;
    // Accepts "KEY VALUE", "KEY=VALUE" and "KEY = VALUE".
    g_autofree char *line = g_strjoinv(" ", (char **)call->tokens);
    const size_t length = strcspn(line, " =");
    if (line[length] == '\0') {
        return MBS_FAIL(error, MBS_BAD_INPUT, "set requires a key and a value, as in 'set soup.noise 2'");
    }
    const char *value = line + length + strspn(line + length, " =");
    line[length] = '\0';
    mbs_param param;
    char previous[MBS_PARAM_TEXT_SIZE];
    MBS_TRY(mbs_params_find_active(scene->params, scene->values, line, &param, error));
    mbs_param_format(&param, scene->values, previous);
    MBS_TRY(mbs_params_set(scene->params, scene->values, param.key, value, error));
    const mbs_status status = scene->kind->apply_setting != nullptr
                                  ? scene->kind->apply_setting(scene, param.key, error)
                                  : scene->kind->restart(scene, error);
    if (status != MBS_OK) {
        (void)mbs_params_set(scene->params, scene->values, param.key, previous, nullptr);
    }
    return status;
}

#define TIME_ACTION(command, label, key, help, ...)                                                                    \
    {command, MBS_GROUP_TIME, label, key, help, .policy = MBS_ACTION_UNLOGGED, .run = __VA_ARGS__}

const mbs_action mbs_time_actions[] = {
    TIME_ACTION("reset", "Reset", "R", "Start again", run_reset),
    TIME_ACTION("step back", "Back", ",", "Go back one frame", run_step, .value = -1),
    TIME_ACTION("play", "Play", "Space", "Play or pause", run_play, .is_on = is_playing, .inverse_command = "pause"),
    TIME_ACTION("step", "Step", ".", "Go on one frame", run_step, .value = 1),
    TIME_ACTION("slower", "Slower", "[", "Halve the speed", change_speed, .value = -1),
    TIME_ACTION("faster", "Faster", "]", "Double the speed", change_speed, .value = 1),
    TIME_ACTION("speed", nullptr, nullptr, nullptr, change_speed),
    {"next seed", "Run", "Next seed", "N", "Start again from the next seed", change_seed, 1},
    {"seed", "Run", "Seed…", "#", "Type a seed", change_seed, .prompts = true},
    {"frame", "Run", "Frame…", "@", "Type a frame to go to; or drag the bar below", run_frame,
     .policy = MBS_ACTION_UNLOGGED, .prompts = true},
    {"set", "Run", "Set…", "*", "Type any setting and its value", run_set, .prompts = true},
    {},
};
