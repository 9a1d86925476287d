// The soup scene's lifecycle: opening and running a soup, a stored run or tracks.
#include "lab/soup/soup_scene.h"

#include "core/fail.h"
#include "hdf5/h5md.h"
#include "io/builtins.h"
#include "io/state_file.h"
#include "mbsoup/setup_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// The scene with default settings, from which a log reconstructs the soup of a setup file.
static const char custom_scene_name[] = "custom";

#define EXPERIMENT_CONTROLS                                                                                            \
    {"lesion sensory", "Experiment", "Lesion"}, {"heal", "Experiment", "Heal"},                                        \
        {"tool inside", "Experiment", "Paint the inside"}
#define COMMON_MAIN_CONTROLS                                                                                           \
    {"soup.noise", "Settings", "Noise"}, {"blanket.internal", "Settings", "Internal states"}, EXPERIMENT_CONTROLS

static const mbs_main_control model_main_controls[] = {{"model."}, EXPERIMENT_CONTROLS, {}};
static const mbs_main_control lit_main_controls[] = {
    {"chemistry.light", "Settings", "Light"}, COMMON_MAIN_CONTROLS, {"flash", "Experiment", "Flash the light"}, {}};
static const mbs_main_control coupled_main_controls[] = {
    {"chemistry.diffusion", "Settings", "Coupling"}, COMMON_MAIN_CONTROLS, {}};
static const mbs_main_control default_main_controls[] = {
    {"force.gain", "Settings", "Attraction"}, COMMON_MAIN_CONTROLS, {}};
static const mbs_main_control recording_main_controls[] = {{"blanket.internal", "Settings", "Internal states"},
                                                           {"blanket.window", "Settings", "Window, in frames"},
                                                           {"show trails", "Show", "Trails"},
                                                           {"show prediction", "Show", "Prediction"},
                                                           {}};

static bool get_info(size_t index, mbs_scene_info *info) {
    // The preset `protocell` has a scene kind of its own.
    for (size_t i = 0; i <= index && mbs_preset_get_name(i) != nullptr; i++) {
        index += strcmp(mbs_preset_get_name(i), "protocell") == 0;
    }
    mbs_setup setup;
    if (mbs_preset_get_name(index) != nullptr) {
        *info = (mbs_scene_info){mbs_preset_get_name(index)};
        if (mbs_setup_load(info->name, &setup, nullptr) == MBS_OK) {
            g_strlcpy(info->summary, setup.about.summary, sizeof info->summary);
        }
        return true;
    }
    *info = (mbs_scene_info){custom_scene_name, "The default settings, to make your own from"};
    return mbs_preset_get_name(index - 1) != nullptr;
}

// A saved state has a column `closed`, and unlike tracks it starts with the position.
static bool has_state_header(const char *path) {
    char header[256] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : nullptr;
    if (file == nullptr) {
        return false;
    }
    const bool has_header = fgets(header, sizeof header, file) != nullptr;
    (void)fclose(file);
    return has_header && g_str_has_prefix(header, "x,y,") && strstr(header, ",closed") != nullptr &&
           strstr(header, "frame") == nullptr;
}

static mbs_status load_source(mbs_soup_scene *self, const char *name, mbs_error *error) {
    self->setup = mbs_setup_get_default();
    const bool preset = mbs_builtin_find("", name) != nullptr;
    if (preset || mbs_has_extension(name, ".ini")) {
        self->scene.origin = preset ? nullptr : custom_scene_name;
        return mbs_setup_load(name, &self->setup, error);
    }
    if (strcmp(name, custom_scene_name) == 0) {
        return MBS_OK;
    }
    g_autofree char *setup_path = mbs_state_file_get_setup_path(name);
    const bool has_setup = g_file_test(setup_path, G_FILE_TEST_IS_REGULAR);
    if (has_state_header(name)) {
        self->scene.origin = self->state_path = g_canonicalize_filename(name, nullptr);
        return has_setup ? mbs_state_file_read_setup(setup_path, &self->setup, error) : MBS_OK;
    }
    self->scene.origin = self->path = g_canonicalize_filename(name, nullptr);
    self->scene.seedless = true;
    if (mbs_is_run_file(name) && !mbs_is_foreign_hdf5(name)) {
        MBS_TRY(mbs_run_file_open(name, &self->file, error));
        self->setup = mbs_run_file_get_info(self->file)->setup;
        self->scene.seed = mbs_run_file_get_info(self->file)->state.seed;
    }
    return MBS_OK;
}

static void destroy(mbs_scene *scene) {
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    mbs_soup_scene_end_lesion(self);
    mbs_analyses_free(&self->analyses);
    mbs_timeline_free(&self->timelines[MBS_PRIMARY_SOUP]);
    mbs_run_file_close(self->file);
    mbs_tracks_free(&self->tracks);
    for (size_t role = 0; role < MBS_ROLE_COUNT; role++) {
        mbs_sprite_free(&self->sprites[role][0]);
        mbs_sprite_free(&self->sprites[role][1]);
    }
    mbs_sprite_free(&self->ghost_sprite);
    g_clear_pointer(&self->actions, g_array_unref);
    g_string_chunk_free(self->strings);
    g_free(self->brushed);
    g_free(self->initially_closed);
    g_free(self->path);
    g_free(self->state_path);
    g_free(self);
}

static mbs_status create(const char *name, mbs_scene **scene, mbs_error *error) {
    mbs_soup_scene *self = g_new0(mbs_soup_scene, 1);
    self->strings = g_string_chunk_new(1024);
    const mbs_status status = load_source(self, name, error);
    if (status != MBS_OK) {
        destroy(&self->scene);
        return status;
    }
    self->original_setup = self->setup;
    self->scene.params = mbs_setup_params;
    self->scene.values = &self->setup;
    self->scene.frame_rate = self->path != nullptr && self->file == nullptr ? 30 : 60;
    self->scene.hint = self->path == nullptr ? "Click a particle to learn its role, or drag it. Drag the background "
                                               "to pan, and scroll to zoom. Lessons starts a guided tour."
                                             : "Click a particle to learn its role. Drag to pan, and scroll to zoom.";
    self->interaction_range = 1;
    self->overlays[MBS_SHOW_ROLES] = self->overlays[MBS_SHOW_OUTLINE] = true;
    self->overlays[MBS_SHOW_CREATURES] = strstr(self->setup.stages, "nesting") != nullptr;
    self->colouring = -1;
    self->camera.following = true;
    mbs_soup_scene_build_actions(self);
    *scene = &self->scene;
    return MBS_OK;
}

static void update_credit(mbs_soup_scene *self) {
    mbs_setup_update_credit(&self->setup, &self->original_setup);
    const char *credit = self->setup.about.credit;
    if (self->file != nullptr) {
        g_autofree char *stored = g_strdup_printf("%s  ·  a stored run of seed %" PRIu64, credit, self->scene.seed);
        self->scene.credit = g_string_chunk_insert_const(self->strings, stored);
        return;
    }
    self->scene.credit = credit[0] != '\0' ? credit : self->path != nullptr ? "Your tracks" : "A custom soup";
}

// Replaces the defaults that depend on the tracks, except where the user has changed them.
static void adapt_defaults(mbs_soup_scene *self) {
    mbs_setup defaults = mbs_setup_get_default();
    mbs_tracks_adapt_setup(&self->tracks, &defaults);
    mbs_param param;
    for (size_t i = 0; mbs_params_get_row(mbs_setup_params, i, &param); i++) {
        if (param.type != MBS_PARAM_TEXT &&
            mbs_param_get_number(&param, &self->setup) == mbs_param_get_number(&param, &self->original_setup)) {
            (void)mbs_param_set_number(&param, &self->setup, mbs_param_get_number(&param, &defaults), nullptr);
        }
    }
    self->original_setup = defaults;
}

static mbs_status read_tracks(mbs_soup_scene *self, mbs_timeline *timeline, mbs_error *error) {
    mbs_tracks tracks = {};
    MBS_TRY(mbs_tracks_read(self->path, &self->setup.tracks, &tracks, error));
    mbs_tracks_free(&self->tracks);
    self->tracks = tracks;
    timeline->history = g_steal_pointer(&self->tracks.history);
    timeline->capacity = SIZE_MAX;
    self->interaction_range = tracks.range;
    adapt_defaults(self);
    if (tracks.notes != nullptr && tracks.notes[0] != '\0') {
        self->scene.hint = g_strdelimit(tracks.notes, "\n", ' ');
    }
    return MBS_OK;
}

// The actions depend on the layout, which is known only after the settings are applied.
static mbs_status update_layout(mbs_soup_scene *self, mbs_error *error) {
    const bool had_species = self->layout.species_count > 0;
    const uint32_t previous_dimension_count = self->layout.shape.dimension_count;
    MBS_TRY(mbs_soup_get_layout(&self->setup.soup, &self->layout, error));
    self->interaction_range = self->setup.soup.range;
    for (size_t k = 0; k < MBS_MAX_STATES; k++) {
        self->state_names[k] = self->layout.state_names[k];
    }
    if (self->layout.shape.dimension_count != previous_dimension_count) {
        g_clear_pointer(&self->actions, g_array_unref);
        mbs_soup_scene_build_actions(self);
    }
    for (int i = 0; !had_species && self->layout.species_count > 0 && mbs_view_plugins[i] != nullptr; i++) {
        self->colouring = mbs_view_plugins[i]->needs_species ? i : self->colouring;
    }
    return MBS_OK;
}

static mbs_status start_simulation(mbs_soup_scene *self, mbs_timeline *timeline, mbs_error *error) {
    if (self->state_path == nullptr) {
        return mbs_timeline_start(&self->setup.soup, self->scene.seed, nullptr, timeline, error);
    }
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(mbs_state_file_read(self->state_path, &self->setup.soup, self->scene.seed, &state, error));
    return mbs_timeline_start(&self->setup.soup, self->scene.seed, &state, timeline, error);
}

static const mbs_main_control *select_main_controls(const mbs_soup_scene *self) {
    return self->path != nullptr                    ? recording_main_controls
           : self->setup.soup.model.text[0] != '\0' ? model_main_controls
           : mbs_soup_scene_has_light(self)         ? lit_main_controls
           : self->setup.soup.diffusion != 0        ? coupled_main_controls
                                                    : default_main_controls;
}

static mbs_status restart(mbs_scene *scene, mbs_error *error) {
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    MBS_TRY(mbs_setup_check(&self->setup, error));
    if (self->file != nullptr && mbs_setup_is_modified(&self->setup, &self->original_setup)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a stored run's dynamics cannot be changed");
    }
    mbs_timeline timeline = {};
    const mbs_status status = self->file != nullptr   ? mbs_timeline_read(self->file, &timeline, error)
                              : self->path != nullptr ? read_tracks(self, &timeline, error)
                                                      : start_simulation(self, &timeline, error);
    if (status != MBS_OK) {
        mbs_timeline_free(&timeline);
        return status;
    }
    scene->mark_count = 0;
    // A slider must not vanish while it is dragged, so the choice is made once.
    scene->main_controls = scene->main_controls != nullptr ? scene->main_controls : select_main_controls(self);
    mbs_soup_scene_end_lesion(self);
    mbs_timeline_free(&self->timelines[MBS_PRIMARY_SOUP]);
    self->timelines[MBS_PRIMARY_SOUP] = timeline;
    scene->current_frame = mbs_timeline_get_first_frame(&timeline);
    if (self->path == nullptr) {
        const mbs_soup_state *start = mbs_timeline_get_state(&timeline, scene->current_frame);
        g_free(self->initially_closed);
        self->initially_closed = g_memdup2(start->closed, start->particle_count);
    }
    if (self->path == nullptr || self->file != nullptr) {
        MBS_TRY(update_layout(self, error));
    }
    self->selected = self->dragged = self->pressed = MBS_INVALID_INDEX;
    self->camera.initialised = false;
    g_clear_pointer(&self->brushed, g_free);
    update_credit(self);
    mbs_soup_scene_update_frame_range(self);
    mbs_analyses_free(&self->analyses);
    return mbs_analyses_compute_roles(self, nullptr, 0, error);
}

// Markers and outlines scale with the range, which in a dense model spans many particles.
static void update_length_scale(mbs_soup_scene *self) {
    constexpr double MAX_DEGREE = 8;
    const mbs_frame *frame = mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP);
    if (self->setup.soup.model.text[0] != '\0' && frame->edge_count > 0) {
        const double ratio = MAX_DEGREE * frame->particle_count / (double)frame->edge_count;
        self->interaction_range = self->setup.soup.range * pow(fmin(ratio, 1), 1.0 / frame->dimension_count);
    }
}

static mbs_status show_frame(mbs_soup_scene *self, int64_t frame, mbs_error *error) {
    mbs_status status = MBS_OK;
    for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self) && status == MBS_OK; soup++) {
        status = mbs_timeline_ensure_frame(&self->timelines[soup], frame, error);
    }
    if (status == MBS_OK) {
        self->scene.current_frame = frame;
        update_length_scale(self);
    } else if (mbs_soup_scene_count_soups(self) > 1) {
        (void)mbs_soup_scene_branch(self, nullptr, nullptr); // one soup may be a frame ahead
    }
    mbs_soup_scene_update_frame_range(self);
    return status;
}

static mbs_status advance(mbs_scene *scene, mbs_error *error) {
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    MBS_TRY(mbs_soup_scene_apply_drag(self, error));
    MBS_TRY(show_frame(self, scene->current_frame + 1, error));
    if (scene->finished) {
        // Recomputing without hysteresis makes a stored run end with the roles in its report.
        mbs_analyses_invalidate(&self->analyses, false);
    }
    return MBS_OK;
}

static mbs_status seek(mbs_scene *scene, int64_t frame, mbs_error *error) {
    constexpr int NEARBY_FRAMES = 64;
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    const bool nearby = ABS(frame - scene->current_frame) < NEARBY_FRAMES;
    MBS_TRY(show_frame(self, frame, error));
    mbs_analyses_invalidate(&self->analyses, nearby && !scene->finished);
    return MBS_OK;
}

static bool is_dynamics_key(const char *key) {
    return g_str_has_prefix(key, MBS_PARAM_MODEL_KEY ".") ||
           mbs_params_find((const mbs_param_group[]){{mbs_soup_params}, {}}, key, &(mbs_param){}, nullptr) == MBS_OK;
}

static bool is_adjustable(const mbs_scene *scene, const char *key) {
    const mbs_soup_scene *self = (const mbs_soup_scene *)scene;
    static const char *const decoder_keys[] = {"decode.decoder", "decode.source", "decode.target", nullptr};
    return (self->path == nullptr && is_dynamics_key(key)) || g_str_has_prefix(key, "blanket.") ||
           g_strv_contains(decoder_keys, key);
}

static mbs_status apply_setting(mbs_scene *scene, const char *key, mbs_error *error) {
    static const char *const initial_state_keys[] = {
        "soup.dimensions", "soup.particles",  "soup.closed",        "soup.boundary",         "soup.spread",
        "soup.density",    "chemistry.rates", "chemistry.rate_min", "chemistry.rate_spread", nullptr};
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    if (self->path != nullptr && is_dynamics_key(key)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a recording's dynamics cannot be changed");
    }
    if (g_strv_contains(initial_state_keys, key) || g_str_has_prefix(key, "tracks.")) {
        return restart(scene, error);
    }
    MBS_TRY(mbs_setup_check(&self->setup, error));
    if (is_dynamics_key(key)) {
        MBS_TRY(mbs_soup_scene_branch(self, &self->setup.soup, error));
        self->interaction_range = self->setup.soup.range;
    }
    if (strcmp(key, "blanket.internal") == 0) {
        self->setup.blanket.internal_ids[0] = '\0'; // a painted set would override the count
    }
    update_credit(self);
    mbs_analyses_invalidate(&self->analyses, is_dynamics_key(key));
    return MBS_OK;
}

const mbs_scene_kind mbs_soup_scene_kind = {
    .heading = "Soups",
    .get_info = get_info,
    .create = create,
    .destroy = destroy,
    .restart = restart,
    .advance = advance,
    .draw = mbs_soup_scene_draw,
    .apply_setting = apply_setting,
    .is_adjustable = is_adjustable,
    .seek = seek,
    .handle_pointer = mbs_soup_scene_handle_pointer,
    .update_analyses = mbs_analyses_update,
    .saves_ini = true,
};
