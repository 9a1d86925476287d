// Interactive edits of a live soup. Each modifies the saved state of the current frame.
#include "lab/soup/soup_scene.h"

#include "core/fail.h"
#include "io/state_file.h"

#include <string.h>

// Lesion targets in addition to the roles.
enum { SHAM = MBS_ROLE_EXTERNAL, LISTED };

constexpr double MAX_DRAG_SPEED = 24;

void mbs_soup_scene_update_frame_range(mbs_soup_scene *self) {
    mbs_scene *scene = &self->scene;
    scene->first_frame = mbs_timeline_get_first_frame(&self->timelines[MBS_PRIMARY_SOUP]);
    scene->last_frame = mbs_timeline_get_last_frame(&self->timelines[MBS_PRIMARY_SOUP]);
    scene->frame_count = self->path != nullptr ? scene->last_frame : self->setup.soup.frames;
    scene->finished = self->path != nullptr && scene->current_frame == scene->last_frame;
}

mbs_status mbs_soup_scene_parse_particle(const mbs_soup_scene *self, const char *token, uint32_t *particle,
                                         mbs_error *error) {
    int64_t number = 0;
    MBS_TRY(mbs_token_parse_integer(token, 0, mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP)->particle_count - 1,
                                    &number, error));
    *particle = (uint32_t)number;
    return MBS_OK;
}

void mbs_soup_scene_end_lesion(mbs_soup_scene *self) {
    if (!self->panels_chosen && mbs_soup_scene_count_soups(self) > 1) {
        self->panels[self->last_panel] = self->overlays[MBS_SHOW_GHOSTS] = false;
    }
    mbs_timeline_free(&self->timelines[MBS_TWIN_SOUP]);
    mbs_integrity_free(&self->integrity);
    mbs_analyses_clear_results(&self->analyses, MBS_TWIN_SOUP);
    mbs_analyses_invalidate(&self->analyses, true);
}

mbs_status mbs_soup_scene_branch(mbs_soup_scene *self, const mbs_soup_config *config, mbs_error *error) {
    if (mbs_soup_scene_count_soups(self) > 1 && self->scene.current_frame < self->lesion_frame) {
        mbs_soup_scene_end_lesion(self);
    }
    for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self); soup++) {
        MBS_TRY(mbs_timeline_branch(&self->timelines[soup], self->scene.current_frame, config, error));
    }
    mbs_scene *scene = &self->scene;
    while (scene->mark_count > 0 && scene->marks[scene->mark_count - 1] > (double)scene->current_frame) {
        scene->mark_count--;
    }
    mbs_soup_scene_update_frame_range(self);
    return MBS_OK;
}

static mbs_soup_state *get_current_state(const mbs_soup_scene *self, size_t soup) {
    return mbs_timeline_get_state(&self->timelines[soup], self->scene.current_frame);
}

// Computes the displacement in the view plane from `particle` to `point`, and returns its length.
static double compute_displacement(const mbs_soup_scene *self, const mbs_soup_state *state, size_t particle,
                                   const double point[2], double displacement[2]) {
    const double box_size = mbs_soup_get_box_size(&self->setup.soup);
    const size_t width = state->shape.dimension_count;
    const double *position = state->position + width * particle;
    for (size_t axis = 0; axis < 2; axis++) {
        displacement[axis] = width == 2 ? mbs_apply_minimum_image(box_size, point[axis] - position[axis]) : point[axis];
        for (size_t k = 0; width == 3 && k < 3; k++) {
            displacement[axis] -=
                mbs_camera_get_basis(&self->camera, axis, k) * mbs_apply_minimum_image(box_size, position[k]);
        }
    }
    return sqrt(displacement[0] * displacement[0] + displacement[1] * displacement[1]);
}

// Returns component `axis` of a vector that is given in the view plane.
static double unproject_vector(const mbs_soup_scene *self, const double vector[2], size_t axis) {
    return self->layout.shape.dimension_count == 2 ? vector[axis]
                                                   : vector[0] * mbs_camera_get_basis(&self->camera, 0, axis) +
                                                         vector[1] * mbs_camera_get_basis(&self->camera, 1, axis);
}

static void move_particle(const mbs_soup_scene *self, mbs_soup_state *state, size_t particle,
                          const double displacement[2]) {
    for (size_t axis = 0; axis < state->shape.dimension_count; axis++) {
        state->position[state->shape.dimension_count * particle + axis] += unproject_vector(self, displacement, axis);
    }
}

// Only in Friston's equations is the response to a velocity known, so other particles are moved directly.
static bool responds_to_impulses(const mbs_soup_scene *self) {
    return self->layout.extends_friston && self->layout.is_inertial;
}

// Sets the velocity instead of the position, so that the particle displaces others in its path.
mbs_status mbs_soup_scene_apply_drag(mbs_soup_scene *self, mbs_error *error) {
    if (self->dragged == MBS_INVALID_INDEX) {
        return MBS_OK;
    }
    for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self); soup++) {
        mbs_soup_state *state = get_current_state(self, soup);
        double displacement[2];
        const double distance = compute_displacement(self, state, self->dragged, self->drag_target, displacement);
        const double gain = fmin(0.5 / self->setup.soup.frame, MAX_DRAG_SPEED / (distance + 1e-9));
        const size_t width = state->shape.dimension_count;
        for (size_t axis = 0; responds_to_impulses(self) && axis < width; axis++) {
            state->velocity[width * self->dragged + axis] = (float)(gain * unproject_vector(self, displacement, axis));
        }
        if (!responds_to_impulses(self)) {
            move_particle(self, state, self->dragged, displacement);
        }
    }
    return mbs_soup_scene_branch(self, nullptr, error);
}

static mbs_status parse_coordinates(const mbs_action_call *call, size_t count, double *numbers, mbs_error *error) {
    MBS_TRY(mbs_action_call_parse_numbers(call, count, numbers, error));
    for (size_t i = 0; i < count; i++) {
        if (fabs(numbers[i]) > 1e7) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is out of range; the maximum magnitude is 1e7", call->tokens[i]);
        }
    }
    return MBS_OK;
}

// "hold PARTICLE X Y" drags a particle during playback; "move PARTICLE X Y" moves it immediately.
static mbs_status drag_particle(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_soup_scene *self = scene;
    double numbers[3];
    uint32_t particle = MBS_INVALID_INDEX;
    if (call->on) {
        MBS_TRY(parse_coordinates(call, 3, numbers, error));
        MBS_TRY(mbs_soup_scene_parse_particle(self, call->tokens[0], &particle, error));
        memcpy(self->drag_target, numbers + 1, sizeof self->drag_target);
    }
    self->dragged = call->value == 0 ? particle : MBS_INVALID_INDEX;
    for (size_t soup = 0; call->value != 0 && soup < mbs_soup_scene_count_soups(self); soup++) {
        mbs_soup_state *state = get_current_state(self, soup);
        double displacement[2];
        compute_displacement(self, state, particle, self->drag_target, displacement);
        move_particle(self, state, particle, displacement);
    }
    return call->value != 0 ? mbs_soup_scene_branch(self, nullptr, error) : MBS_OK;
}

// "stir X Y RADIUS DX DY" gives the particles in a disc an impulse that moves them about (DX, DY).
static mbs_status stir_particles(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_soup_scene *self = scene;
    double numbers[5];
    MBS_TRY(parse_coordinates(call, 5, numbers, error));
    for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self); soup++) {
        mbs_soup_state *state = get_current_state(self, soup);
        for (size_t i = 0; i < state->particle_count; i++) {
            double displacement[2];
            if (compute_displacement(self, state, i, numbers, displacement) >= numbers[2]) {
                continue;
            }
            // The stopping distance is the speed divided by the friction.
            const size_t width = state->shape.dimension_count;
            for (size_t axis = 0; responds_to_impulses(self) && axis < width; axis++) {
                state->velocity[width * i + axis] +=
                    (float)(self->setup.soup.friction * unproject_vector(self, numbers + 3, axis));
            }
            if (!responds_to_impulses(self)) {
                move_particle(self, state, i, numbers + 3);
            }
        }
    }
    return mbs_soup_scene_branch(self, nullptr, error);
}

// Parses "CLOSED... inside INTERNAL...". Both lists are optional.
static mbs_status parse_particle_lists(const mbs_soup_scene *self, const mbs_action_call *call, GArray *closed,
                                       GArray *internal_ids, mbs_error *error) {
    GArray *list = closed;
    for (size_t i = 0; i < call->token_count; i++) {
        uint32_t particle = 0;
        if (strcmp(call->tokens[i], "inside") == 0) {
            list = internal_ids;
        } else if (!g_ascii_isdigit(call->tokens[i][0])) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "lesion takes sensory, active, internal, sham or particle indices, "
                            "not '%s'",
                            call->tokens[i]);
        } else {
            MBS_TRY(mbs_soup_scene_parse_particle(self, call->tokens[i], &particle, error));
            g_array_append_val(list, particle);
        }
    }
    return MBS_OK;
}

// Appends the particles that are displayed with `role`, in every creature that is shown.
static void append_role_members(const mbs_soup_scene *self, mbs_role role, GArray *members) {
    for (uint32_t i = 0; i < self->analyses.blanket.partition.particle_count; i++) {
        if (mbs_soup_scene_get_roles(self)[i] == role) {
            g_array_append_val(members, i);
        }
    }
}

// A sham lesion closes as many external particles as a sensory lesion would close.
static void select_lesion_targets(const mbs_soup_scene *self, int target, GArray *closed) {
    mbs_soup_state trial = *get_current_state(self, MBS_PRIMARY_SOUP);
    const uint8_t *before = trial.closed;
    g_autofree uint8_t *after = trial.closed = g_memdup2(before, trial.particle_count);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    append_role_members(self, (mbs_role)target, candidates);
    uint32_t max_count = target == SHAM ? 0 : UINT32_MAX;
    for (uint32_t i = 0; target == SHAM && i < trial.particle_count; i++) {
        max_count += mbs_soup_scene_get_roles(self)[i] == MBS_ROLE_SENSORY && before[i] == 0;
    }
    mbs_lesion_close_particles(&trial, (uint32_t *)candidates->data, candidates->len, max_count, 0);
    for (uint32_t i = 0; i < trial.particle_count; i++) {
        if (after[i] != before[i]) {
            g_array_append_val(closed, i);
        }
    }
}

static void append_list(GString *line, const uint32_t *particles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(line, " %u", particles[i]);
    }
}

static mbs_status create_twin(mbs_soup_scene *self, mbs_error *error) {
    MBS_TRY(mbs_soup_scene_branch(self, nullptr, error));
    MBS_TRY(mbs_timeline_copy(&self->timelines[MBS_PRIMARY_SOUP], &self->timelines[MBS_TWIN_SOUP], error));
    self->lesion_frame = self->scene.current_frame;
    if (!self->panels_chosen) {
        self->overlays[MBS_SHOW_GHOSTS] = mbs_soup_scene_has_light(self);
        self->last_panel = mbs_find_panel_plugin(mbs_soup_scene_has_light(self) ? "prediction" : "integrity");
        self->panels[self->last_panel] = true;
    }
    return mbs_integrity_create(&self->analyses.blanket.partition, mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP),
                                &self->integrity, error);
}

static void mark_current_frame(mbs_scene *scene) {
    if (scene->mark_count == MBS_MAX_TIME_MARKS) {
        memmove(scene->marks, scene->marks + 1, --scene->mark_count * sizeof *scene->marks);
    }
    scene->marks[scene->mark_count++] = (double)scene->current_frame;
}

// The displayed roles depend on job timing, so the log entry lists the particles explicitly.
static mbs_status apply_lesion(void *scene, mbs_action_call *call, mbs_error *error) {
    static const char *const names[] = {"internal", "active", "sensory", "sham", ""};
    mbs_soup_scene *self = scene;
    g_autoptr(GArray) closed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) internal_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    MBS_TRY(parse_particle_lists(self, call, closed, internal_ids, error));
    const bool is_first_lesion =
        mbs_soup_scene_count_soups(self) == 1 || self->scene.current_frame < self->lesion_frame;
    if (is_first_lesion && self->overlays[MBS_SHOW_CREATURES] &&
        (internal_ids->len > 0 || !mbs_soup_scene_shows_creatures(self))) {
        mbs_analyses_update(scene, MBS_ANALYSE_RECOMPUTE); // a replay has not displayed its creatures
    }
    if (internal_ids->len == 0) {
        append_role_members(self, MBS_ROLE_INTERNAL, internal_ids);
    }
    if (is_first_lesion) {
        MBS_TRY(mbs_analyses_compute_roles(self, (uint32_t *)internal_ids->data, internal_ids->len, error));
    }
    if (closed->len == 0 && call->value != LISTED) {
        select_lesion_targets(self, call->value, closed);
    }
    if (closed->len == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "there are no open particles of that kind to close");
    }
    const mbs_status status = is_first_lesion ? create_twin(self, error) : MBS_OK;
    if (status != MBS_OK) {
        mbs_soup_scene_end_lesion(self);
        return status;
    }
    self->lesion_name = is_first_lesion || self->lesion_name == names[call->value] ? names[call->value] : "";
    for (guint i = 0; i < closed->len; i++) {
        get_current_state(self, MBS_PRIMARY_SOUP)->closed[g_array_index(closed, uint32_t, i)] = 1;
    }
    mark_current_frame(scene);
    g_string_printf(call->log_entry, "lesion%s%s", call->value != LISTED ? " " : "", names[call->value]);
    append_list(call->log_entry, (uint32_t *)closed->data, closed->len);
    append_list(g_string_append(call->log_entry, " inside"), (uint32_t *)internal_ids->data, internal_ids->len);
    return mbs_soup_scene_branch(self, nullptr, error);
}

// Seeking backwards can reach a lesion whose twin is gone, so this restores the initial flags.
static mbs_status heal_lesion(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_soup_scene *self = scene;
    mbs_soup_state *state = get_current_state(self, MBS_PRIMARY_SOUP);
    if (mbs_soup_scene_count_soups(self) == 1 &&
        memcmp(state->closed, self->initially_closed, state->particle_count) == 0) {
        g_string_assign(call->reply, "There is no lesion to heal");
        return MBS_OK;
    }
    memcpy(state->closed, self->initially_closed, state->particle_count);
    mbs_soup_scene_end_lesion(self);
    while (self->scene.mark_count > 0 &&
           self->scene.marks[self->scene.mark_count - 1] >= (double)self->scene.current_frame) {
        self->scene.mark_count--;
    }
    return mbs_soup_scene_branch(self, nullptr, error);
}

// "inside PARTICLE..." fixes the internal set; with no particles, the eigenvector selects it again.
static mbs_status set_internal_set(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_soup_scene *self = scene;
    mbs_blanket_config config = self->setup.blanket;
    g_autofree char *ids = g_strjoinv(",", (char **)call->tokens);
    if (mbs_soup_scene_count_soups(self) > 1) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the roles are fixed during a lesion; heal it first");
    }
    if (g_strlcpy(config.internal_ids, ids, sizeof config.internal_ids) >= sizeof config.internal_ids) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%zu particles do not fit in blanket.internal_ids, which holds %zu characters",
                        call->token_count, sizeof config.internal_ids - 1);
    }
    uint32_t indices[MBS_MAX_INTERNAL_ID_COUNT];
    uint32_t count = 0;
    MBS_TRY(mbs_blanket_resolve_internal_ids(&config, self->analyses.blanket.partition.particle_count, indices, &count,
                                             error));
    self->setup.blanket = config;
    mbs_analyses_invalidate(&self->analyses, false);
    return mbs_analyses_compute_roles(self, indices, count, error);
}

// Sets both stages of the stimulus filter, so that the light is bright at once and fades as usual.
static mbs_status flash_light(void *scene, mbs_action_call *, mbs_error *error) {
    constexpr double FLASH_STANDARD_DEVIATIONS = 3;
    mbs_soup_scene *self = scene;
    if (!mbs_soup_scene_has_light(self)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "this soup has no light; raise chemistry.light above 0");
    }
    for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self); soup++) {
        mbs_soup_state *state = get_current_state(self, soup);
        state->light[0] = state->light[1] = FLASH_STANDARD_DEVIATIONS;
    }
    self->overlays[MBS_SHOW_SIGNAL] = true;
    return mbs_soup_scene_branch(self, nullptr, error);
}

static mbs_status select_tool(void *scene, mbs_action_call *call, mbs_error *) {
    ((mbs_soup_scene *)scene)->tool = call->on ? (mbs_tool)call->value : MBS_TOOL_DRAG;
    if (call->on && call->value == MBS_TOOL_INSIDE) {
        g_string_assign(call->reply,
                        "Paint over particles to make them internal. Tap empty space to let the soup choose");
    }
    return MBS_OK;
}

static bool is_tool_selected(const void *scene, int value) {
    return ((const mbs_soup_scene *)scene)->tool == (mbs_tool)value;
}

static mbs_status save_state(void *scene, mbs_action_call *call, mbs_error *error) {
    g_autofree char *path = mbs_scene_make_file_name(scene, "csv");
    MBS_TRY(mbs_state_file_write(path, get_current_state(scene, MBS_PRIMARY_SOUP), &((mbs_soup_scene *)scene)->setup,
                                 error));
    mbs_action_call_report_saved(call, path);
    return MBS_OK;
}

#define TOOL_ACTION(tool) select_tool, tool, is_tool_selected, .policy = MBS_ACTION_UNLOGGED

const mbs_action mbs_edit_actions[] = {
    {"tool drag", "Hand", "Drag", "D", "Click to inspect a particle; drag to move it, or to pan",
     TOOL_ACTION(MBS_TOOL_DRAG)},
    {"tool stir", "Hand", "Stir", "W", "Drag through the soup to stir it", TOOL_ACTION(MBS_TOOL_STIR)},
    {"tool brush", "Hand", "Brush", "B", "Paint over particles to close them", TOOL_ACTION(MBS_TOOL_BRUSH)},
    {"tool inside", "Hand", "Inside", "M", "Paint the internal set, and watch its Markov blanket follow",
     TOOL_ACTION(MBS_TOOL_INSIDE), .inverse_command = "tool none"},
    {"inside", .run = set_internal_set},
    {"heal", "Hand", "Heal", "H", "Open the lesioned particles again, and drop the twin", heal_lesion},
    {"lesion sensory", "Lesion", "Sensory", "S", "Close the sensory particles, beside an intact twin", apply_lesion,
     MBS_ROLE_SENSORY},
    {"lesion active", "Lesion", "Active", "A", "Close the active particles", apply_lesion, MBS_ROLE_ACTIVE},
    {"lesion internal", "Lesion", "Internal", "I", "Close the internal particles", apply_lesion, MBS_ROLE_INTERNAL},
    {"lesion sham", "Lesion", "Sham", "X", "Close as many external particles as there are sensory", apply_lesion, SHAM},
    {"lesion", .run = apply_lesion, .value = LISTED},
    {"hold", .run = drag_particle, .inverse_command = "release"},
    {"move", .run = drag_particle, .value = 1},
    {"stir", .run = stir_particles},
    {},
};

const mbs_action mbs_light_actions[] = {
    {"flash", "Stimulus", "Flash", "Q", "Flash the light, and show the signal as it spreads; or click the sun",
     flash_light},
    {},
};

const mbs_action mbs_save_state_actions[] = {
    {"save state", "Save", "State", "Ctrl+E", "Save the particles, to open here or for mbsoup simulate --state",
     save_state, .policy = MBS_ACTION_INTERACTIVE},
    {},
};
