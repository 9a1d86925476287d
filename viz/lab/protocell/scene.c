// The protocell scene: the preset with its cells, a movable food source, cuts and lesions.
#include "lab/protocell/protocell_scene.h"

#include "core/fail.h"
#include "experiment/credit.h"
#include "mbsoup/setup_file.h"
#include "numerics/vectors.h"

#include <math.h>
#include <string.h>

static const char preset_name[] = "protocell";
constexpr int64_t DETECTION_PERIOD = 3; // frames
constexpr double CUT_RADIUS = 2;        // from a cell's centre

static void free_world(mbs_cell_world *world) {
    mbs_soup_destroy(world->soup);
    mbs_history_destroy(world->history);
    mbs_cells_free(&world->cells);
    g_free(world->nutrient);
    *world = (mbs_cell_world){};
}

static mbs_status detect_cells(const mbs_protocell_scene *self, mbs_cell_world *world, mbs_error *error) {
    // A shorter window cannot tell a cell from a chance encounter, so it is treated as empty.
    const size_t frame_count = mbs_history_get_count(world->history);
    mbs_cells cells;
    MBS_TRY(mbs_cells_find_in_history(world->history,
                                      frame_count < mbs_history_get_capacity(world->history) ? 0 : frame_count,
                                      &self->setup.blanket, &cells, error));
    mbs_cells_free(&world->cells);
    world->cells = cells;
    return MBS_OK;
}

static mbs_status evaluate_nutrient(const mbs_protocell_scene *self, const mbs_cell_world *world, mbs_error *error) {
    const mbs_frame *frame = mbs_soup_get_frame(world->soup);
    return mbs_soup_compute_observable(&self->setup.soup, &self->state, "nutrient", &frame, 1, world->nutrient, error);
}

// Starts a world at `state`, with the frames and the trace of `source` unless it is nullptr.
static mbs_status init_world(const mbs_protocell_scene *self, const mbs_soup_state *state, const mbs_cell_world *source,
                             mbs_cell_world *world, mbs_error *error) {
    world->nutrient = g_new0(float, state->particle_count);
    mbs_vector_fill(world->index_trace, MBS_INDEX_TRACE_FRAMES, NAN);
    MBS_TRY(mbs_soup_restore(&self->setup.soup, state, &world->soup, error));
    MBS_TRY(mbs_history_create((size_t)self->setup.blanket.window, &world->history, error));
    if (source != nullptr) {
        memcpy(world->index_trace, source->index_trace, sizeof world->index_trace);
        for (size_t i = 0; i < mbs_history_get_count(source->history); i++) {
            MBS_TRY(mbs_history_append(world->history, mbs_history_get_frame(source->history, i), error));
        }
    }
    return detect_cells(self, world, error);
}

// Replaces world `index`, which is unchanged on failure.
static mbs_status replace_world(mbs_protocell_scene *self, size_t index, const mbs_soup_state *state,
                                const mbs_cell_world *source, mbs_error *error) {
    mbs_cell_world world = {.viewport = self->worlds[index].viewport};
    const mbs_status status = init_world(self, state, source, &world, error);
    free_world(status == MBS_OK ? &self->worlds[index] : &world);
    if (status == MBS_OK) {
        self->worlds[index] = world;
    }
    return status;
}

// Continues every world with the current settings, and with the food at `position`.
static mbs_status reconfigure_worlds(mbs_protocell_scene *self, const double position[2], mbs_error *error) {
    self->food_speed = mbs_protocell_scene_get_parameter(self, "model.food_speed");
    for (size_t axis = 0; axis < 2; axis++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        const double start =
            (position[axis] - mbs_protocell_scene_compute_food_travel(self)) / mbs_soup_get_box_size(&self->setup.soup);
        MBS_TRY(mbs_setup_set_value(&self->setup, mbs_protocell_food_keys[axis],
                                    g_ascii_dtostr(text, sizeof text, mbs_apply_minimum_image(1, start)), error));
    }
    for (size_t i = 0; i < self->world_count; i++) {
        mbs_soup_save(self->worlds[i].soup, &self->state);
        MBS_TRY(replace_world(self, i, &self->state, &self->worlds[i], error));
        MBS_TRY(evaluate_nutrient(self, &self->worlds[i], error));
    }
    return MBS_OK;
}

static mbs_status end_lesion(void *scene, mbs_action_call *, mbs_error *) {
    mbs_protocell_scene *self = scene;
    free_world(&self->worlds[1]);
    self->world_count = 1;
    return MBS_OK;
}

static void update_credit(mbs_protocell_scene *self) {
    // Moving the food does not modify the model.
    for (size_t axis = 0; axis < 2; axis++) {
        char text[MBS_PARAM_TEXT_SIZE] = "";
        (void)mbs_setup_get_value(&self->setup, mbs_protocell_food_keys[axis], text, nullptr);
        (void)mbs_setup_set_value(&self->original_setup, mbs_protocell_food_keys[axis], text, nullptr);
    }
    mbs_setup_update_credit(&self->setup, &self->original_setup);
    self->scene.credit = self->setup.about.credit;
}

static mbs_status restart(mbs_scene *scene, mbs_error *error) {
    mbs_protocell_scene *self = (mbs_protocell_scene *)scene;
    MBS_TRY(mbs_setup_check(&self->setup, error));
    if (self->setup.soup.dimensions != 2 || self->setup.soup.boundary != MBS_BOUNDARY_PERIODIC ||
        strcmp(self->setup.soup.model.text, self->original_setup.soup.model.text) != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "this scene requires its own model in a periodic square; open a setup file instead");
    }
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(mbs_soup_state_sample(&self->setup.soup, scene->seed, &state, error));
    MBS_TRY(replace_world(self, 0, &state, nullptr, error));
    mbs_soup_state_free(&self->state);
    self->state = state;
    state = (mbs_soup_state){};
    self->food_speed = mbs_protocell_scene_get_parameter(self, "model.food_speed");
    scene->current_frame = 0;
    scene->frame_count = self->setup.soup.frames;
    update_credit(self);
    return end_lesion(self, nullptr, error);
}

static void record_index(mbs_cell_world *world) {
    double sum = 0;
    for (uint32_t cell = 0; cell < world->cells.cell_count; cell++) {
        sum += mbs_members_compute_mean(
            mbs_cells_get_members(&world->cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL), world->nutrient, 1);
    }
    memmove(world->index_trace, world->index_trace + 1, (MBS_INDEX_TRACE_FRAMES - 1) * sizeof(double));
    world->index_trace[MBS_INDEX_TRACE_FRAMES - 1] = 2 * sum / world->cells.cell_count - 1;
}

static mbs_status advance(mbs_scene *scene, mbs_error *error) {
    mbs_protocell_scene *self = (mbs_protocell_scene *)scene;
    for (mbs_cell_world *world = self->worlds; world < self->worlds + self->world_count; world++) {
        MBS_TRY(mbs_soup_run(world->soup, 1, mbs_history_append, world->history, error));
        if (scene->current_frame % DETECTION_PERIOD == 0) {
            MBS_TRY(detect_cells(self, world, error));
        }
        MBS_TRY(evaluate_nutrient(self, world, error));
        record_index(world);
    }
    scene->current_frame++;
    return MBS_OK;
}

static bool is_adjustable(const mbs_scene *, const char *key) {
    return g_str_has_prefix(key, "model.") && strcmp(key, mbs_protocell_food_keys[0]) != 0 &&
           strcmp(key, mbs_protocell_food_keys[1]) != 0;
}

static mbs_status apply_setting(mbs_scene *scene, const char *key, mbs_error *error) {
    mbs_protocell_scene *self = (mbs_protocell_scene *)scene;
    if (!is_adjustable(scene, key) && !g_str_has_prefix(key, "blanket.")) {
        return restart(scene, error);
    }
    MBS_TRY(mbs_setup_check(&self->setup, error));
    double position[2];
    mbs_protocell_scene_locate_food(self, position);
    MBS_TRY(reconfigure_worlds(self, position, error));
    update_credit(self);
    return MBS_OK;
}

static mbs_status move_food(void *scene, mbs_action_call *call, mbs_error *error) {
    double position[2];
    MBS_TRY(mbs_action_call_parse_numbers(call, 2, position, error));
    return reconfigure_worlds(scene, position, error);
}

// Returns the cell whose centre is nearest to `point`, within CUT_RADIUS, or MBS_INVALID_INDEX.
static uint32_t find_cell_at(const mbs_cell_world *world, const double point[2], double direction[2]) {
    const mbs_frame *frame = mbs_soup_get_frame(world->soup);
    uint32_t nearest = MBS_INVALID_INDEX;
    double min_distance = CUT_RADIUS;
    for (uint32_t cell = 0; cell < world->cells.cell_count; cell++) {
        double centre[2];
        mbs_members_find_centre(frame, mbs_cells_get_members(&world->cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL),
                                centre);
        const double dx = mbs_apply_minimum_image(frame->box_size, point[0] - centre[0]);
        const double dy = mbs_apply_minimum_image(frame->box_size, point[1] - centre[1]);
        if (hypot(dx, dy) < min_distance) {
            min_distance = hypot(dx, dy);
            nearest = cell;
            direction[0] = dx;
            direction[1] = dy;
        }
    }
    return nearest;
}

// `call->value` is true to cut every cell; otherwise the arguments are a point on one cell.
static mbs_status cut_cells(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_protocell_scene *self = scene;
    double point[2] = {};
    MBS_TRY(mbs_action_call_parse_numbers(call, call->value ? 0 : 2, point, error));
    uint32_t count = 0;
    for (mbs_cell_world *world = self->worlds; world < self->worlds + self->world_count; world++) {
        double direction[2] = {0, 1};
        const uint32_t selected = call->value ? MBS_INVALID_INDEX : find_cell_at(world, point, direction);
        mbs_soup_save(world->soup, &self->state);
        for (uint32_t cell = 0; cell < world->cells.cell_count; cell++) {
            if (call->value || cell == selected) {
                count += mbs_cell_cut(&world->cells, cell, mbs_soup_get_frame(world->soup), direction, &self->state);
            }
        }
        MBS_TRY(mbs_soup_load(world->soup, &self->state, error));
    }
    g_string_printf(call->reply, count > 0 ? "Moved %u blanket particles into the medium." : "There is no cell to cut.",
                    count);
    return MBS_OK;
}

static mbs_status start_lesion(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_protocell_scene *self = scene;
    if (self->worlds[0].cells.cell_count < (uint32_t)MAX(self->setup.blanket.cell, 1)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "there is no cell to lesion yet");
    }
    mbs_soup_save(self->worlds[0].soup, &self->state);
    const uint32_t count =
        mbs_cells_close_role(&self->worlds[0].cells, &self->setup.blanket, (mbs_role)call->value, &self->state);
    MBS_TRY(replace_world(self, 1, &self->state, &self->worlds[0], error));
    self->lesion_role = (mbs_role)call->value;
    self->world_count = 2;
    g_string_printf(call->reply, "Closed %u %s particles.", count, mbs_role_name(self->lesion_role));
    return evaluate_nutrient(self, &self->worlds[1], error);
}

static bool is_lesioned(const void *scene, int role) {
    const mbs_protocell_scene *self = scene;
    return self->world_count == 2 && (int)self->lesion_role == role;
}

static mbs_status toggle_inference(void *scene, mbs_action_call *call, mbs_error *) {
    ((mbs_protocell_scene *)scene)->hides_inference = !call->on;
    return MBS_OK;
}

static bool shows_inference(const void *scene, int) {
    return !((const mbs_protocell_scene *)scene)->hides_inference;
}

static const mbs_action actions[] = {
    {"lesion sensory", "Lesion", "Sensory", "S", "Close the sensory layer, beside an intact twin", start_lesion,
     MBS_ROLE_SENSORY, is_lesioned},
    {"lesion active", "Lesion", "Active", "A", "Close the active layer, beside an intact twin", start_lesion,
     MBS_ROLE_ACTIVE, is_lesioned},
    {"lesion internal", "Lesion", "Internal", "I", "Close the core, beside an intact twin", start_lesion,
     MBS_ROLE_INTERNAL, is_lesioned},
    {"lesion sham", "Lesion", "Sham", "X", "Close external particles, as a control", start_lesion, MBS_ROLE_EXTERNAL,
     is_lesioned},
    {"heal", "Lesion", "Heal", "H", "End the lesion and keep the intact twin", end_lesion},
    {"cut all", "Lesion", "Cut all", "C", "Remove a third of every cell's blanket", cut_cells, true},
    {"cut at", "Lesion", nullptr, nullptr, "Cut the cell at X Y, on that side", cut_cells, false},
    {"food", "Lesion", nullptr, nullptr, "Move the food to X Y", move_food},
    {"show estimates", "Show", "Estimates", "E", "Each cell's estimate and prediction errors", toggle_inference, 0,
     shows_inference, "hide estimates", .display_only = true},
    {},
};

static const mbs_main_control main_controls[] = {
    {"model.food_speed", "Settings", "Speed of the food"},
    {"model.thrust", "Settings", "Thrust"},
    {"model.adhesion", "Settings", "Adhesion"},
    {"cut all", "Experiment", "Cut every cell"},
    {"lesion sensory", "Experiment", "Sensory lesion"},
    {"lesion active", "Experiment", "Active lesion"},
    {"lesion internal", "Experiment", "Internal lesion"},
    {"heal", "Experiment", "Heal"},
    {},
};

// A press on a cell cuts it; a press or drag elsewhere moves the food.
static bool handle_pointer(mbs_scene *scene, const mbs_pointer_event *pointer, GString *command) {
    mbs_protocell_scene *self = (mbs_protocell_scene *)scene;
    const bool is_press = pointer->event == MBS_POINTER_PRESS;
    self->is_dragging_food &= pointer->event == MBS_POINTER_DRAG;
    for (const mbs_cell_world *world = self->worlds; world < self->worlds + self->world_count; world++) {
        const mbs_rect rect = world->viewport;
        if ((is_press || self->is_dragging_food) && mbs_rect_contains(rect, pointer->x, pointer->y)) {
            const double box_size = mbs_soup_get_box_size(&self->setup.soup);
            const double point[2] = {round(100 * box_size * ((pointer->x - rect.x) / rect.width - 0.5)) / 100,
                                     round(100 * box_size * (0.5 - (pointer->y - rect.y) / rect.height)) / 100};
            self->is_dragging_food = !is_press || find_cell_at(world, point, (double[2]){}) == MBS_INVALID_INDEX;
            mbs_command_format(command, self->is_dragging_food ? "food" : "cut at", 2, point);
        }
    }
    return false;
}

static bool get_info(size_t index, mbs_scene_info *info) {
    *info = (mbs_scene_info){preset_name, "Cells that form, follow food and heal"};
    return index == 0;
}

static void destroy(mbs_scene *scene) {
    mbs_protocell_scene *self = (mbs_protocell_scene *)scene;
    free_world(&self->worlds[0]);
    free_world(&self->worlds[1]);
    mbs_soup_state_free(&self->state);
    g_free(self);
}

static mbs_status create(const char *, mbs_scene **scene, mbs_error *error) {
    g_autofree mbs_protocell_scene *self = g_new0(mbs_protocell_scene, 1);
    MBS_TRY(mbs_setup_load(preset_name, &self->setup, error));
    self->original_setup = self->setup;
    self->scene =
        (mbs_scene){.hint = "Click a cell to cut it. Click or drag elsewhere to move the food. F5 starts the lessons.",
                    .actions = actions,
                    .params = mbs_setup_params,
                    .values = &self->setup,
                    .frame_rate = 24,
                    .main_controls = main_controls};
    *scene = &g_steal_pointer(&self)->scene;
    return MBS_OK;
}

const mbs_scene_kind mbs_protocell_scene_kind = {
    .heading = "Cells",
    .get_info = get_info,
    .create = create,
    .destroy = destroy,
    .restart = restart,
    .advance = advance,
    .draw = mbs_protocell_scene_draw,
    .apply_setting = apply_setting,
    .is_adjustable = is_adjustable,
    .handle_pointer = handle_pointer,
    .saves_ini = true,
};
