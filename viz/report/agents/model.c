// Any discrete model.
#include "report/agents/charts.h"

// Limits of legibility.
constexpr int MAX_AXIS_LABELS = 16;
constexpr int MAX_PLOTTED_STEPS = 2048;

static mbs_plot_axis make_category_axis(char *const *names) {
    const guint count = g_strv_length((char **)names);
    return (mbs_plot_axis){.min = -0.5,
                           .max = count - 0.5,
                           .reversed = true,
                           .integer_ticks = true,
                           .categories = count <= MAX_AXIS_LABELS ? (const char *const *)names : nullptr};
}

static mbs_agent_view clip_view(const mbs_agent_view *view) {
    const mbs_agent *agent = view->agent;
    const size_t steps = agent->setup.task->world->shape.steps * (size_t)agent->setup.config.model.trials;
    mbs_agent_view clipped = *view;
    clipped.span = MIN(steps, view->span > 0 ? view->span : MAX_PLOTTED_STEPS);
    return clipped;
}

// Plots a series of 1-based indices, stacking the factors or modalities along y.
static void plot_indices(mbs_figure *figure, mbs_panel *panel, const mbs_agent_view *view, const char *name,
                         const size_t *sizes, mbs_layer layer) {
    const mbs_series_window indices = mbs_get_series_window(view, name);
    double *rows = mbs_figure_alloc_doubles(figure, indices.rows);
    for (size_t part = 0, first = 0; part < indices.width && indices.rows > 0; first += sizes[part++]) {
        for (size_t i = 0; i < indices.rows; i++) {
            rows[i] = (double)first + indices.values[i * indices.width + part] - 1;
        }
        layer.mark = MBS_POINTS;
        layer.count = indices.rows;
        layer.width = indices.rows > 128 ? 1.5 : 4;
        layer.x = mbs_linear_sequence(indices.first, 1);
        layer.y = mbs_doubles(rows);
        mbs_plot(panel, &layer);
    }
}

static void plot_states(mbs_figure *figure, const mbs_agent_view *full_view) {
    const mbs_agent_view view = clip_view(full_view);
    const mbs_agent_task *task = view.agent->setup.task;
    const mbs_series_window beliefs = mbs_get_series_window(&view, "belief");
    mbs_panel *panel = mbs_add_time_panel(
        figure, &view, "belief", "step",
        (mbs_panel_spec){.y = make_category_axis(task->states), .colours = {"belief", 0, 1, MBS_MAP_SHADE}});
    mbs_plot_raster(panel, &beliefs, beliefs.values, MBS_COLOUR_INTERNAL);
    plot_indices(figure, panel, &view, "state", task->world->shape.states,
                 (mbs_layer){.label = "true state", .colour = MBS_COLOUR_FOREGROUND});
}

static void plot_outcomes(mbs_figure *figure, const mbs_agent_view *full_view) {
    const mbs_agent_view view = clip_view(full_view);
    const mbs_agent_task *task = view.agent->setup.task;
    plot_indices(
        figure,
        mbs_add_time_panel(figure, &view, "outcome", "step", (mbs_panel_spec){.y = make_category_axis(task->outcomes)}),
        &view, "outcome", task->world->shape.outcomes,
        (mbs_layer){.name = "outcome", .colour = MBS_COLOUR_SENSORY, .shape = MBS_SHAPE_SENSORY});
}

static void plot_actions(mbs_figure *figure, const mbs_agent_view *full_view) {
    const mbs_agent_view view = clip_view(full_view);
    const mbs_agent_task *task = view.agent->setup.task;
    plot_indices(
        figure,
        mbs_add_time_panel(figure, &view, "action", "step", (mbs_panel_spec){.y = make_category_axis(task->actions)}),
        &view, "action", &task->world->actions,
        (mbs_layer){.name = "action", .colour = MBS_COLOUR_ACTIVE, .shape = MBS_SHAPE_ACTIVE});
}

// The window shows the latest choice, and the report the first.
static void plot_action_scores(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_agent_task *task = view->agent->setup.task;
    const bool ended = view->agent->steps % (int64_t)task->world->shape.steps == 0;
    mbs_plot_action_scores(figure, view, view->title == nullptr ? 0 : -1 - ended,
                           make_category_axis(task->actions).categories);
}

static void plot_surprise(mbs_figure *figure, const mbs_agent_view *full_view) {
    const mbs_agent_view view = clip_view(full_view);
    mbs_surprise_chart.plot(figure, &view);
}

const mbs_agent_view_descriptor mbs_model_view = {
    .name = "model",
    .description = "The agent infers hidden states from outcomes with your A, B and D. If it has a choice, it "
                   "scores each policy by its expected free energy under your preferences C.",
    .role_descriptions = {"hidden states", "outcomes", "beliefs and policies", "actions"},
    .charts =
        (const mbs_agent_chart *const[]){
            &(const mbs_agent_chart){"beliefs",
                                     "Posterior over hidden states",
                                     "The belief at each step, given the outcomes so far.",
                                     plot_states,
                                     {.height = 340}},
            &(const mbs_agent_chart){"outcomes", "Outcomes", "The observed outcome at each step.", plot_outcomes},
            &(const mbs_agent_chart){"actions", "Actions", "The action that led to each step.", plot_actions},
            &(const mbs_agent_chart){"reasons", "Expected free energy by policy",
                                     "The negative expected free energy of the best policy that starts with each "
                                     "action, at the first step. Pragmatic value is relative to the worst action. Grey "
                                     "is the contribution of the action's other policies and of E.",
                                     plot_action_scores},
            &(const mbs_agent_chart){"surprise", "Surprise and free energy",
                                     "The negative log probability of each outcome under the agent's prediction, and "
                                     "the free energy accumulated over the trial.",
                                     plot_surprise},
            nullptr},
    .hint = "Disable its observations, or try the next seed.",
    .frames_per_step = 20,
    .span = 64,
};
