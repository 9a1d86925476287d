// The mouse and its choices.
#include "agents/demos/tmaze.h"

#include "report/agents/charts.h"

static const char *const moves[] = {"stay", "left", "right", "cue", nullptr};
static const double locations[TMAZE_LOCATIONS][2] = {{0, 0}, {-2.2, 0}, {2.2, 0}, {0, -2}};

// Returns the 0-based index of the last step within its trial.
static int64_t get_trial_step(const mbs_agent *agent) {
    return (agent->steps - 1) % TMAZE_STEPS;
}

static size_t get_index(const mbs_agent *agent, const char *name, int64_t row, size_t column) {
    return (size_t)mbs_agent_row(agent, name, row)[column] - 1;
}

typedef struct mouse {
    double x, y;
    double ahead[2]; // a unit vector
} mouse;

// The mouse moves through the centre, and is reset there between trials.
static mouse interpolate_mouse(const mbs_agent_view *view) {
    const double *to = locations[get_index(view->agent, "state", -1, 0)];
    const double *from = get_trial_step(view->agent) > 0 ? locations[get_index(view->agent, "state", -2, 0)] : to;
    const double from_distance = hypot(from[0], from[1]);
    const double to_distance = hypot(to[0], to[1]);
    const double travelled = (from_distance + to_distance) * (from == to ? 1 : fmin(1, 1.6 * view->blend));
    if (travelled < from_distance) {
        return (mouse){from[0] * (1 - travelled / from_distance),
                       from[1] * (1 - travelled / from_distance),
                       {-from[0] / from_distance, -from[1] / from_distance}};
    }
    return to_distance > 0 ? (mouse){to[0] * (travelled - from_distance) / to_distance,
                                     to[1] * (travelled - from_distance) / to_distance,
                                     {to[0] / to_distance, to[1] / to_distance}}
                           : (mouse){0, 0, {0, 1}};
}

// Plots a curve given in the mouse's body frame (forward, lateral).
static void plot_on_mouse(mbs_panel *panel, mouse pose, double (*curve)[2], mbs_layer layer) {
    for (size_t i = 0; i < layer.count; i++) {
        const double ahead = curve[i][0];
        curve[i][0] = pose.x + ahead * pose.ahead[0] - curve[i][1] * pose.ahead[1];
        curve[i][1] = pose.y + ahead * pose.ahead[1] + curve[i][1] * pose.ahead[0];
    }
    layer.x = mbs_strided_doubles(&curve[0][0], 2);
    layer.y = mbs_strided_doubles(&curve[0][1], 2);
    layer.opacity = 1;
    layer.decoration = true;
    mbs_plot(panel, &layer);
}

static void plot_mouse(mbs_panel *panel, mouse pose, double blend) {
    constexpr int VERTEX_COUNT = 24;
    static const struct {
        double ahead, lateral, length, width, taper;
        mbs_colour colour;
    } parts[] = {
        {-0.1, 0, 0.48, 0.25, 0.45, MBS_COLOUR_FOREGROUND},    {0.06, 0.21, 0.1, 0.11, 0, MBS_COLOUR_FOREGROUND},
        {0.06, -0.21, 0.1, 0.11, 0, MBS_COLOUR_FOREGROUND},    {0.22, 0.06, 0.025, 0.025, 0, MBS_COLOUR_BACKGROUND},
        {0.22, -0.06, 0.025, 0.025, 0, MBS_COLOUR_BACKGROUND}, {0.39, 0, 0.05, 0.05, 0, MBS_COLOUR_SENSORY}};
    double curve[VERTEX_COUNT][2];
    for (int i = 0; i < VERTEX_COUNT; i++) {
        curve[i][0] = -0.55 - 0.025 * i;
        curve[i][1] = 0.005 * i * sin(0.25 * i - 2 * G_PI * blend);
    }
    plot_on_mouse(panel, pose, curve, (mbs_layer){MBS_LINE, nullptr, VERTEX_COUNT, .width = 2});
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++) {
        for (int i = 0; i < VERTEX_COUNT; i++) {
            const double angle = 2 * G_PI * i / VERTEX_COUNT;
            curve[i][0] = parts[k].ahead + parts[k].length * cos(angle);
            curve[i][1] = parts[k].lateral + parts[k].width * sin(angle) * (1 - parts[k].taper * cos(angle));
        }
        plot_on_mouse(panel, pose, curve, (mbs_layer){MBS_POLYGON, nullptr, VERTEX_COUNT, .colour = parts[k].colour});
    }
}

// Draws the moves completed in this trial.
static void plot_route(mbs_panel *panel, const mbs_agent *agent, bool arrived) {
    for (int64_t back = arrived ? 1 : 2; back <= get_trial_step(agent); back++) {
        const double *location = locations[get_index(agent, "state", -back, 0)];
        mbs_plot_mark(panel, 0, 0,
                      (mbs_layer){MBS_SEGMENTS, .x2 = mbs_constant(location[0]), .y2 = mbs_constant(location[1]),
                                  .colour = MBS_COLOUR_ACTIVE, .width = 3, .dashed = true, .decoration = true});
    }
}

// The cue's outcome stays visible for the rest of the trial.
static void plot_outcomes(mbs_panel *panel, const mbs_agent *agent, mouse pose, bool arrived) {
    static const char *const reward_labels[] = {"", "reward", "no reward"};
    size_t visual_outcome = 0;
    for (int64_t back = get_trial_step(agent); back >= (arrived ? 1 : 2); back--) {
        visual_outcome = MAX(visual_outcome, get_index(agent, "outcome", -back, 0));
    }
    if (visual_outcome >= TMAZE_CUE) {
        mbs_plot_text(panel, 1.6, -2, MBS_COLOUR_SENSORY, visual_outcome == TMAZE_CUE ? "cue: left" : "cue: right");
    }
    if (arrived) {
        mbs_plot_text(panel, pose.x, -0.8, MBS_COLOUR_SENSORY, reward_labels[get_index(agent, "outcome", -1, 1)]);
    }
}

static void plot_maze(mbs_figure *figure, const mbs_agent_view *view) {
    static const double floor_x[] = {-3.3, 3.3, 3.3, 0.55, 0.55, -0.55, -0.55, -3.3};
    static const double floor_y[] = {0.55, 0.55, -0.55, -0.55, -2.55, -2.55, -0.55, -0.55};
    const mbs_agent *agent = view->agent;
    const char *title = mbs_figure_format_text(figure, "Trial %d", (int)((agent->steps - 1) / TMAZE_STEPS) + 1);
    const mbs_panel_spec spec = mbs_make_scene_spec(title, -3.5, 3.5, -2.7, 1.45);
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    const bool arrived = view->blend > 0.6;
    const double *belief = mbs_agent_row(agent, "belief", arrived || get_trial_step(agent) == 0 ? -1 : -2);
    mbs_plot(panel, &(mbs_layer){MBS_POLYGON, nullptr, 8, mbs_doubles(floor_x), mbs_doubles(floor_y),
                                 .colour = MBS_COLOUR_EXTERNAL, .opacity = 0.35, .decoration = true});
    mbs_plot_text(panel, -1, -2, MBS_COLOUR_MUTED, "cue");
    mbs_plot_mark(panel, get_index(agent, "state", -1, 1) == 0 ? -2.9 : 2.9, 0,
                  (mbs_layer){MBS_POINTS, "food", .colour = MBS_COLOUR_GREEN, .shape = MBS_SHAPE_STAR, .width = 14});
    for (size_t side = 0; side < TMAZE_SIDES; side++) {
        const double x = locations[TMAZE_LEFT + side][0];
        const double probability = belief[TMAZE_LOCATIONS + side];
        mbs_plot_mark(panel, x - probability, 0.72,
                      (mbs_layer){MBS_BOXES, "posterior probability of food", .x2 = mbs_constant(x + probability),
                                  .y2 = mbs_constant(0.95), .colour = MBS_COLOUR_INTERNAL, .opacity = 1});
        mbs_plot_text(panel, x, 1.17, MBS_COLOUR_INTERNAL, mbs_figure_format_text(figure, "%.2f", probability));
    }
    const mouse pose = interpolate_mouse(view);
    plot_route(panel, agent, arrived);
    plot_mouse(panel, pose, view->blend);
    plot_outcomes(panel, agent, pose, arrived);
}

static void plot_first_choices(mbs_figure *figure, const mbs_agent_view *view) {
    static const mbs_colour colours[] = {0, MBS_COLOUR_BLUE, MBS_COLOUR_RED, MBS_COLOUR_PURPLE};
    const mbs_agent_view trials = {view->agent, 1, view->span / TMAZE_STEPS, view->title};
    mbs_panel *panel =
        mbs_add_time_panel(figure, &trials, "first_choice", "trial", (mbs_panel_spec){.y = {"probability", 0, 1}});
    for (size_t move = TMAZE_CUE; move > TMAZE_CENTRE; move--) {
        mbs_plot_series(
            panel, &trials, "first_choice", move,
            (mbs_layer){.label = moves[move], .colour = colours[move], .width = 2, .dashed = move == TMAZE_RIGHT});
    }
}

// The report shows the first trial and the last.
static void plot_policy_scores(mbs_figure *figure, const mbs_agent_view *view) {
    mbs_agent_view titled = *view;
    if (view->title == nullptr) {
        titled.title = "First trial";
        mbs_plot_action_scores(figure, &titled, 0, moves);
        titled.title = "Last trial";
    }
    mbs_plot_action_scores(figure, &titled, -1 - get_trial_step(view->agent), moves);
}

static void plot_precision(mbs_figure *figure, const mbs_agent_view *view) {
    mbs_panel *panel = mbs_add_time_panel(figure, view, "precision", "step", (mbs_panel_spec){.y.label = "γ"});
    mbs_plot_series(panel, view, "precision", 0, (mbs_layer){.colour = MBS_COLOUR_INTERNAL});
}

static void plot_learning(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_agent_view trials = {view->agent, 1, view->span / TMAZE_STEPS, view->title};
    mbs_panel *panel =
        mbs_add_time_panel(figure, &trials, "side_counts", "trial", (mbs_panel_spec){.y = {"count", 0, NAN}});
    for (size_t side = 0; side < TMAZE_SIDES; side++) {
        mbs_plot_series(panel, &trials, "side_counts", side,
                        (mbs_layer){.label = moves[TMAZE_LEFT + side],
                                    .colour = side == 0 ? MBS_COLOUR_BLUE : MBS_COLOUR_RED,
                                    .width = 2,
                                    .dashed = side == 1});
    }
}

const mbs_agent_view_descriptor mbs_tmaze_view = {
    .name = "tmaze",
    .description = "The mouse has two moves. The arms are absorbing, and only one holds food. Each policy is "
                   "scored by its expected free energy, which combines information gain and pragmatic value. "
                   "Across trials the mouse learns a prior over the food's location.",
    .role_descriptions = {"where the food is", "location, cue, reward", "beliefs and policies", "its moves"},
    .charts =
        (const mbs_agent_chart *const[]){
            &(const mbs_agent_chart){"world", "The maze", "The end of the last trial.", plot_maze, {.height = 400}},
            &(const mbs_agent_chart){"choices", "Posterior over the first action",
                                     "The posterior probability of each first action. The mouse "
                                     "selects the most probable.",
                                     plot_first_choices},
            &(const mbs_agent_chart){
                "reasons",
                "Expected free energy by policy",
                "The negative expected free energy of the best policy that starts with each "
                "action, split into pragmatic value (relative to the worst action) and information "
                "gain. Grey is the contribution of the action's other policies and of the evidence "
                "for them. The action with the tallest bar is selected.",
                plot_policy_scores,
                {.height = 400}},
            &(const mbs_agent_chart){"learning", "Learned prior over the food's location",
                                     "The Dirichlet counts from which each trial's prior comes.", plot_learning},
            &mbs_surprise_chart,
            &(const mbs_agent_chart){"precision", "Precision",
                                     "The precision of beliefs about policies, which SPM associates with dopamine. It "
                                     "is constant under the plain scheme.",
                                     plot_precision},
            nullptr},
    .hint = "Click an arm to put the food there from the next trial on.",
    .frames_per_step = 24,
    .span = 32 * TMAZE_STEPS,
};
