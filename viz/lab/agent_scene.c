// The scene for all agents: the world, the charts, and the legend of the four roles.
#include "lab/agent_scene.h"

#include "core/fail.h"
#include "mbsoup/agent.h"
#include "report/agents/view_descriptor.h"

// A button that assigns a value to a setting. It appears for agents that have the setting.
typedef struct setting_button {
    const char *command, *inverse_command, *group, *label, *key, *help;
    const char *setting, *on_value, *off_value;
} setting_button;

static const setting_button setting_buttons[] = {
    {"light", "unlight", "Target", "Light it", "L", "Light the target, or put it out", "reaching.cue", "on", "off"},
    {"load", "unload", "Target", "Load arm", "W", "Twist the elbow, unknown to the agent", "reaching.load", "0.5", "0"},
    {"switching", "cycling", "Sequence", "Switching", "S",
     "Start again with units that hand over when the hand arrives", "writing.sequence", "switching", "cycle"},
    {"reverse", "restore", "Movement", "Reverse", "V", "Reverse the torques on the watched arm", "observing.reversed",
     "on", "off"},
    {"face upright", nullptr, "Face", "Upright", "1", "Show the face upright", "saccades.face", "upright"},
    {"face sideways", nullptr, "Face", "Sideways", "2", "Show the face on its side", "saccades.face", "sideways"},
    {"face inverted", nullptr, "Face", "Inverted", "3", "Show the face upside down", "saccades.face", "inverted"},
    {"soundproof", "reconnect", "Birds", "Wall", "W", "Stop the birds from hearing each other", "duet.hearing", "off",
     "on"},
    {"scatter", "gather", "Birds", "Any start", "S", "Start again from rhythms that the seed picks", "duet.start",
     "random", "published"},
    {"sprinkler", "no-sprinkler", "Lawn", "Sprinkler", "S", "The agent knows that a sprinkler often wets the lawn",
     "weather.wet_if_fine", "0.75", "0.3"},
    {"food left", nullptr, "Food", "Left", "1", "Put the food on the left", "tmaze.food", "left"},
    {"food right", nullptr, "Food", "Right", "2", "Put the food on the right", "tmaze.food", "right"},
    {"food random", nullptr, "Food", "Anywhere", "3", "Toss a coin in each trial", "tmaze.food", "random"},
    {"blur", "sharpen", "Mouse", "Bad cue", "U", "Make the cue a coin toss, as the mouse knows", "tmaze.cue", "0.5",
     "1"},
    {"decisive", "hesitant", "Mouse", "Decisive", "D", "Follow the one best plan: a precision of 8", "tmaze.precision",
     "8", "1"},
    {"crawl", "trot", "Pace", "Crawl", "C", "One move a frame", "maze.pace", "1", "200"},
    {"sprint", "jog", "Pace", "Sprint", "S", "A thousand moves a frame", "maze.pace", "1000", "200"},
    {"blind", "unblind", "Senses", "Shut eyes", "E", "Take sight away", "senses.vision", "off", "on"},
    {"numb", "feel", "Senses", "Numb arm", "F", "Take the feeling in the joints away", "senses.proprioception", "off",
     "on"},
    {"isolate", "connect", "Senses", "No senses", "E", "Take every outcome away", "model.senses", "off", "on"},
};

typedef struct agent_scene {
    mbs_scene scene;
    mbs_agent_setup setup; // edited by the shell
    mbs_agent_task *task;
    mbs_agent *agent;
    const mbs_agent_view_descriptor *descriptor;
    char *origin;
    mbs_action actions[G_N_ELEMENTS(setting_buttons) + MBS_WINDOW_CHART_COUNT + 3];
    size_t selected_chart; // the only chart beside the world, or 0 for all

    uint64_t charts_version; // changes per step, unlike the interpolated world
    mbs_viewport world_viewport;
    bool touched; // the last press hit the world
} agent_scene;

const mbs_agent *mbs_scene_get_agent(const mbs_scene *scene) {
    return ((const agent_scene *)scene)->agent;
}

static void mark_changed(agent_scene *self) {
    self->charts_version++;
    self->scene.finished = self->agent->finished && self->scene.current_frame % self->descriptor->frames_per_step == 0;
}

// Runs the first step, so that there is data to draw.
static mbs_status restart(mbs_scene *scene, mbs_error *error) {
    agent_scene *self = (agent_scene *)scene;
    mbs_agent *agent = nullptr;
    self->setup.seed = scene->seed;
    MBS_TRY(mbs_agent_create(&self->setup, &agent, error));
    const mbs_status status = mbs_agent_step(agent, error);
    mbs_agent_destroy(status == MBS_OK ? self->agent : agent);
    MBS_TRY(status);
    self->agent = agent;
    scene->current_frame = 0;
    // The maze's episode lengths are not known in advance.
    scene->frame_count =
        agent->progress > 0 ? (lround(1 / agent->progress) - 1) * self->descriptor->frames_per_step : 2000;
    mark_changed(self);
    return MBS_OK;
}

static mbs_status advance(mbs_scene *scene, mbs_error *error) {
    agent_scene *self = (agent_scene *)scene;
    if (scene->current_frame % self->descriptor->frames_per_step == 0) {
        MBS_TRY(mbs_agent_step(self->agent, error));
        self->charts_version++;
    }
    scene->finished = ++scene->current_frame % self->descriptor->frames_per_step == 0 && self->agent->finished;
    return MBS_OK;
}

static mbs_status apply_setting(mbs_scene *scene, const char *key, mbs_error *error) {
    agent_scene *self = (agent_scene *)scene;
    if (g_strv_contains(self->setup.kind->creation_only_keys, key)) {
        return restart(scene, error);
    }
    const mbs_agent_config previous_config = self->agent->setup.config;
    self->agent->setup.config = self->setup.config;
    const mbs_status status = mbs_agent_refresh(self->agent, error);
    if (status != MBS_OK) {
        self->agent->setup.config = previous_config;
    }
    mark_changed(self);
    return status;
}

static mbs_status press_setting_button(void *context, mbs_action_call *call, mbs_error *error) {
    agent_scene *self = context;
    const setting_button *button = &setting_buttons[call->value];
    MBS_TRY(mbs_params_set(self->scene.params, &self->setup.config, button->setting,
                           call->on ? button->on_value : button->off_value, error));
    return apply_setting(&self->scene, button->setting, error);
}

static bool is_setting_button_on(const void *context, int index) {
    const agent_scene *self = context;
    mbs_param param;
    char value[MBS_PARAM_TEXT_SIZE] = "";
    if (mbs_params_find(self->scene.params, setting_buttons[index].setting, &param, nullptr) == MBS_OK) {
        mbs_param_format(&param, &self->setup.config, value);
    }
    return g_str_equal(value, setting_buttons[index].on_value);
}

static mbs_status touch_world(void *context, mbs_action_call *call, mbs_error *error) {
    agent_scene *self = context;
    double position[2];
    MBS_TRY(mbs_action_call_parse_numbers(call, 2, position, error));
    MBS_TRY(mbs_agent_touch(self->agent, position[0], position[1], call->value != 0, error));
    self->setup.config = self->agent->setup.config;
    mark_changed(self);
    return MBS_OK;
}

static mbs_status select_chart(void *context, mbs_action_call *call, mbs_error *) {
    agent_scene *self = context;
    self->selected_chart = call->on ? (size_t)call->value : 0;
    self->charts_version++;
    return MBS_OK;
}

static bool is_chart_selected(const void *context, int index) {
    return ((const agent_scene *)context)->selected_chart == (size_t)index;
}

typedef struct card {
    const agent_scene *scene;
    size_t chart;
} card;

static mbs_figure *create_chart_figure(const void *context) {
    const card *content = context;
    const agent_scene *self = content->scene;
    const mbs_agent_chart *chart = self->descriptor->charts[content->chart];
    const int64_t frames = self->descriptor->frames_per_step;
    const double blend = (double)((self->scene.current_frame + frames - 1) % frames + 1) / (double)frames;
    return mbs_agent_create_figure(chart, &(mbs_agent_view){self->agent, blend, self->descriptor->span, chart->title});
}

static bool handle_pointer(mbs_scene *scene, const mbs_pointer_event *pointer, GString *command) {
    agent_scene *self = (agent_scene *)scene;
    const bool press = pointer->event == MBS_POINTER_PRESS;
    const bool drag = pointer->event == MBS_POINTER_DRAG && self->touched;
    if (!mbs_agent_is_touchable(self->setup.kind) || !(press || drag)) {
        return false;
    }
    mbs_figure *figure = create_chart_figure(&(card){self, 0});
    self->touched = drag;
    for (size_t panel = 0; panel < 3 && command->len == 0; panel++) {
        double position[2];
        if (mbs_figure_locate(figure, &self->world_viewport, panel, pointer->x, pointer->y, position)) {
            self->touched = true;
            mbs_command_format(command, press ? "touch" : "drag", 2,
                               (const double[]){round(position[0] * 1e3) / 1e3, round(position[1] * 1e3) / 1e3});
        }
    }
    mbs_figure_free(figure);
    return false;
}

static void draw_role_legend(const mbs_canvas *canvas, const mbs_agent_view_descriptor *descriptor, double size) {
    const mbs_rect bounds = mbs_rect_inset(mbs_ui_get_bounds(canvas), 12, 5);
    const size_t rows = canvas->height > 60 ? 2 : 1;
    for (size_t i = 0; i < MBS_AGENT_ROLE_COUNT; i++) {
        const mbs_agent_role_style *style = &mbs_agent_role_styles[i];
        mbs_rect cell = mbs_rect_get_cell(bounds, MBS_AGENT_ROLE_COUNT / rows, rows, i, rows > 1 ? 2 : MBS_GAP);
        mbs_ui_draw_marker(canvas, mbs_rect_cut(&cell, MBS_LEFT, 26, 4), style->shape, style->colour, 8, false);
        mbs_ui_draw_text(canvas, mbs_rect_cut(&cell, MBS_RIGHT, 28, 0), (mbs_font){18, MBS_COLOUR_MUTED},
                         i + 1 < MBS_AGENT_ROLE_COUNT ? "→" : "↺");
        mbs_ui_draw_text(canvas, mbs_rect_get_cell(cell, 1, 2, 0, 0),
                         (mbs_font){size, style->colour, MBS_ALIGN_LEFT, true}, style->name);
        mbs_ui_draw_text(canvas, mbs_rect_get_cell(cell, 1, 2, 1, 0),
                         (mbs_font){size, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT}, descriptor->role_descriptions[i]);
    }
}

static void lay_out_world(agent_scene *self, mbs_ui *ui, mbs_rect rect) {
    self->world_viewport = mbs_ui_get_viewport(ui, rect);
    mbs_ui_add_figure(ui, rect, MBS_TILE_CARD, self->scene.version, create_chart_figure, &(card){self, 0});
}

static void draw(mbs_scene *scene, mbs_ui *ui, mbs_rect area) {
    agent_scene *self = (agent_scene *)scene;
    if (mbs_ui_get_style(ui) == MBS_STYLE_THUMBNAIL) {
        lay_out_world(self, ui, mbs_rect_inset(area, 0.09 * area.width, 0));
        return;
    }
    const bool projector = mbs_ui_get_style(ui) == MBS_STYLE_PROJECTOR;
    const bool portrait = mbs_rect_is_portrait(area);
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, mbs_rect_cut(&area, MBS_BOTTOM, portrait ? 76 : 50, MBS_GAP),
                                                 MBS_TILE_CARD, (uintptr_t)self->descriptor);
    if (canvas != nullptr) {
        draw_role_legend(canvas, self->descriptor, portrait ? 13 : projector ? 17 : 14);
    }
    if (self->selected_chart > 0 || projector) {
        const mbs_rect rect = portrait ? mbs_rect_cut(&area, MBS_BOTTOM, 0.45 * area.height, MBS_GAP)
                                       : mbs_rect_cut(&area, MBS_RIGHT, 0.46 * area.width, MBS_GAP);
        lay_out_world(self, ui, area);
        mbs_ui_add_figure(ui, rect, MBS_TILE_DEFERRABLE, self->charts_version, create_chart_figure,
                          &(card){self, self->selected_chart > 0 ? self->selected_chart : 2});
        return;
    }
    const mbs_rect column = portrait ? mbs_rect_cut(&area, MBS_BOTTOM, 0.56 * area.height, MBS_GAP)
                                     : mbs_rect_cut(&area, MBS_RIGHT, 0.4 * area.width, MBS_GAP);
    constexpr int COLUMN_ROWS = MBS_WINDOW_CHART_COUNT - 2;
    const mbs_rect below_world =
        portrait
            ? area
            : mbs_rect_cut(&area, MBS_BOTTOM, mbs_rect_get_cell(column, 1, COLUMN_ROWS, 0, MBS_GAP).height, MBS_GAP);
    lay_out_world(self, ui, area);
    for (size_t i = 1; i < MBS_WINDOW_CHART_COUNT; i++) {
        const mbs_rect rect = portrait ? mbs_rect_get_cell(column, 2, MBS_WINDOW_CHART_COUNT / 2, i - 1, MBS_GAP)
                              : i == 1 ? below_world
                                       : mbs_rect_get_cell(column, 1, COLUMN_ROWS, i - 2, MBS_GAP);
        mbs_ui_add_figure(ui, rect, MBS_TILE_DEFERRABLE, self->charts_version, create_chart_figure, &(card){self, i});
    }
}

static void build_actions(agent_scene *self) {
    mbs_action *action = self->actions;
    for (int i = 0; i < (int)G_N_ELEMENTS(setting_buttons); i++) {
        const setting_button *button = &setting_buttons[i];
        if (mbs_params_find(self->setup.kind->table, button->setting, &(mbs_param){}, nullptr) == MBS_OK) {
            *action++ = (mbs_action){button->command,
                                     button->group,
                                     button->label,
                                     button->key,
                                     button->help,
                                     press_setting_button,
                                     i,
                                     is_setting_button_on,
                                     button->inverse_command};
        }
    }
    static const char *const commands[MBS_WINDOW_CHART_COUNT] = {nullptr, "plot 1", "plot 2", "plot 3", "plot 4"};
    static const char *const keys[MBS_WINDOW_CHART_COUNT] = {nullptr, "6", "7", "8", "9"};
    for (int i = 1; i < MBS_WINDOW_CHART_COUNT; i++) {
        const mbs_agent_chart *chart = self->descriptor->charts[i];
        *action++ = (mbs_action){commands[i],  "One plot", chart->name,       keys[i],    chart->title,
                                 select_chart, i,          is_chart_selected, "plot all", .display_only = true};
    }
    *action++ = (mbs_action){"touch", "World", .help = "Press on the world at X Y", .run = touch_world};
    *action = (mbs_action){"drag", "World", .help = "Drag on to X Y", .run = touch_world, .value = 1};
}

static bool get_info(size_t index, mbs_scene_info *info) {
    const mbs_agent_kind *kind = mbs_agent_kinds[index];
    if (kind != nullptr) {
        info->name = kind->name;
        g_strlcpy(info->summary, kind->summary, sizeof info->summary);
    }
    return kind != nullptr;
}

static mbs_status create(const char *name, mbs_scene **scene, mbs_error *error) {
    mbs_agent_setup setup;
    mbs_agent_task *task = nullptr;
    MBS_TRY(mbs_agent_setup_load(name, &setup, &task, error));
    agent_scene *self = g_new0(agent_scene, 1);
    self->setup = setup;
    self->setup.live = true;
    self->task = task;
    self->descriptor = mbs_agent_get_view_descriptor(setup.kind);
    self->origin = task != nullptr ? g_canonicalize_filename(name, nullptr) : nullptr;

    build_actions(self);
    self->scene = (mbs_scene){.credit = setup.kind->credit,
                              .hint = self->descriptor->hint,
                              .actions = self->actions,
                              .params = setup.kind->table,
                              .values = &self->setup.config,
                              .seed = 1,
                              .origin = self->origin,
                              .frame_rate = 60,
                              .seedless = !setup.kind->seeded};
    *scene = &self->scene;
    return MBS_OK;
}

static void destroy(mbs_scene *scene) {
    agent_scene *self = (agent_scene *)scene;
    mbs_agent_destroy(self->agent);
    mbs_agent_task_free(self->task);
    g_free(self->origin);
    g_free(self);
}

const mbs_scene_kind mbs_agent_scene_kind = {
    .heading = "Agents",
    .get_info = get_info,
    .create = create,
    .destroy = destroy,
    .restart = restart,
    .advance = advance,
    .draw = draw,
    .apply_setting = apply_setting,
    .handle_pointer = handle_pointer,
    .extension = ".json",
};
