// The networks in their maze.
#include "agents/demos/runner.h"
#include "report/agents/charts.h"

constexpr int CELLS = MAZE_ROWS * MAZE_COLUMNS;
constexpr int AVERAGE_WINDOW = 10;

static const struct bias {
    const char *name;
    mbs_colour colour;
} biases[] = {{"left bias", MBS_COLOUR_PURPLE}, {"even", MBS_COLOUR_INTERNAL}, {"right bias", MBS_COLOUR_GREEN}};

static size_t count_runners(const mbs_agent *agent) {
    return mbs_agent_find_series(agent, "leaning")->rows;
}

static const struct bias *get_bias(const mbs_agent *agent, size_t runner) {
    return &biases[(int)*mbs_agent_row(agent, "leaning", (int64_t)runner) + 1];
}

// A runner stops only on alternate cells. A cell between two takes the smaller of their counts.
static double get_visit_count(const double *visits, size_t cell) {
    const size_t row = cell / MAZE_COLUMNS;
    const size_t column = cell % MAZE_COLUMNS;
    if (visits[cell] != 0 || (row + column) % 2 == 0 || column == MAZE_COLUMNS - 1) {
        return visits[cell];
    }
    const size_t stride = row % 2 == 0 ? MAZE_COLUMNS : 1;
    return fmin(visits[cell - stride], visits[cell + stride]);
}

// The labels are beside the maze, so that it can use the full height.
static void plot_maze(mbs_figure *figure, const mbs_agent *agent, size_t runner) {
    const double *visits = mbs_agent_row(agent, "visits", (int64_t)runner);
    const double *position = mbs_agent_row(agent, "place", (int64_t)runner);
    const struct bias *bias = get_bias(agent, runner);
    mbs_panel_spec spec = mbs_make_scene_spec(nullptr, -26, MAZE_COLUMNS + 4, MAZE_ROWS - 0.5, -0.5);
    spec.colours = (mbs_colour_scale){nullptr, 0, 1, MBS_MAP_SHADE};
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    mbs_plot_text(panel, -13, 4, bias->colour, bias->name);
    mbs_plot_text(panel, -13, 9, MBS_COLOUR_MUTED,
                  mbs_figure_format_text(figure, "episode %.0f", *mbs_agent_row(agent, "episode", 0)));
    mbs_plot_text(panel, -13, 14, position[3] > 0 ? MBS_COLOUR_FOREGROUND : MBS_COLOUR_MUTED,
                  mbs_figure_format_text(figure, position[3] > 0 ? "exit at %.0f" : "move %.0f", position[2]));
    double walls[CELLS];
    double visit_shades[CELLS];
    for (size_t cell = 0; cell < CELLS; cell++) {
        walls[cell] = isnan(visits[cell]) ? 0.6 : NAN;
        const double count = get_visit_count(visits, cell);
        visit_shades[cell] = count > 0 ? 0.45 + log(count) / 9 : NAN;
    }
    mbs_layer layer = {MBS_HEATMAP,
                       nullptr,
                       CELLS,
                       .value = mbs_doubles(walls),
                       .columns = MAZE_COLUMNS,
                       .colour = MBS_COLOUR_EXTERNAL,
                       .decoration = true};
    mbs_plot(panel, &layer);
    layer.value = mbs_doubles(visit_shades);
    layer.colour = MBS_COLOUR_ACTIVE;
    mbs_plot(panel, &layer);
    layer.value = mbs_doubles(visits);
    layer.name = "visits";
    layer.decoration = false;
    layer.csv_only = true;
    mbs_plot(panel, &layer);
    mbs_plot_mark(panel, MAZE_COLUMNS + 1.5, (MAZE_ROWS - 1) / 2.0,
                  (mbs_layer){MBS_POINTS, .colour = bias->colour, .width = position[3] > 0 ? 8 : 5,
                              .shape = MBS_SHAPE_STAR, .decoration = true});
    mbs_plot_mark(panel, position[0], position[1],
                  (mbs_layer){MBS_POINTS, .colour = MBS_COLOUR_FOREGROUND, .width = 5, .decoration = true});
}

static void plot_mazes(mbs_figure *figure, const mbs_agent_view *view) {
    for (size_t runner = 0; runner < count_runners(view->agent); runner++) {
        plot_maze(figure, view->agent, runner);
    }
}

static void plot_network(mbs_figure *figure, const mbs_agent_view *view) {
    static const char *const moves[] = {"up", "down", "left", "right", nullptr};
    const mbs_agent *agent = view->agent;
    const mbs_colour_scale shades = {nullptr, 0, 1, MBS_MAP_SHADE};
    mbs_add_image_panel(figure, mbs_agent_find_series(agent, "view"), "Input", 1, 1, shades,
                        (mbs_layer){.colour = MBS_COLOUR_SENSORY});
    mbs_add_image_panel(figure, mbs_agent_find_series(agent, "believed_view"), "Posterior", 1, 1, shades,
                        (mbs_layer){.colour = MBS_COLOUR_INTERNAL});
    const char *title = mbs_figure_format_text(figure, "Output (%s)", get_bias(agent, count_runners(agent) / 2)->name);
    mbs_plot(
        mbs_figure_panel(figure, &(mbs_panel_spec){title, {.categories = moves}, {"probability", 0, 1}, .width = 2}),
        &(mbs_layer){MBS_BARS, nullptr, MAZE_MOVES, .y = mbs_doubles(mbs_agent_row(agent, "inclination", 0)),
                     .colour = MBS_COLOUR_ACTIVE, .width = 0.6});
    static const char *const risk_label[] = {"risk", nullptr};
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){"Risk", {.categories = risk_label}, {nullptr, 0, 1}, .width = 0.7});
    mbs_plot(panel, &(mbs_layer){MBS_BARS, nullptr, 1, .y = mbs_doubles(mbs_agent_row(agent, "risk", 0)),
                                 .name = "risk", .colour = MBS_COLOUR_SENSORY, .width = 0.6});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, nullptr, 1, .y = mbs_constant(0.5), .decoration = true});
}

// Episodes are slow, so the axis grows in steps of 20.
static mbs_agent_view fit_span(const mbs_agent_view *view) {
    mbs_agent_view clipped = *view;
    clipped.span = MIN(view->span, (mbs_agent_find_series(view->agent, "duration")->rows / 20 + 1) * 20);
    return clipped;
}

static void plot_durations(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_series_window durations = mbs_get_series_window(view, "duration");
    const mbs_agent_view clipped = fit_span(view);
    mbs_panel *panel = mbs_add_time_panel(figure, &clipped, "duration", "episode",
                                          (mbs_panel_spec){.y = {"moves", 0, 1.04 * MAZE_TIME_LIMIT}});
    double *means = mbs_figure_alloc_doubles(figure, durations.rows);
    for (size_t runner = 0; runner < count_runners(view->agent); runner++) {
        const struct bias *bias = get_bias(view->agent, runner);
        double sum = 0;
        for (size_t i = 0; i < durations.rows; i++) {
            const double *duration = durations.values + i * durations.width + runner;
            sum += *duration - (i >= AVERAGE_WINDOW ? *(duration - AVERAGE_WINDOW * durations.width) : 0);
            means[i] = sum / (double)MIN(i + 1, AVERAGE_WINDOW);
        }
        mbs_plot_series(panel, view, "duration", runner,
                        (mbs_layer){MBS_POINTS, .colour = bias->colour, .opacity = 0.5, .width = 2});
        mbs_plot(panel, &(mbs_layer){MBS_LINE, bias->name, durations.rows, mbs_linear_sequence(durations.first, 1),
                                     mbs_doubles(means), .colour = bias->colour, .width = 2.5});
    }
}

static void plot_priors(mbs_figure *figure, const mbs_agent_view *view) {
    const size_t count = count_runners(view->agent);
    const char *names[G_N_ELEMENTS(biases) + 1] = {nullptr};
    for (size_t runner = 0; runner < count; runner++) {
        names[runner] = get_bias(view->agent, runner)->name;
    }
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){view->title, {.categories = names}, {"P(right)", 0, 0.5}});
    const mbs_series_window truth = mbs_get_series_window(view, "prior");
    const mbs_series_window estimate = mbs_get_series_window(view, "estimated_prior");
    mbs_plot(panel, &(mbs_layer){MBS_BARS, "true", count, .y = mbs_get_window_column(&truth, MAZE_RIGHT),
                                 .colour = MBS_COLOUR_INTERNAL, .width = 0.5});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, "estimated from episode 1", estimate.rows,
                                 .y = mbs_get_window_column(&estimate, MAZE_RIGHT), .colour = MBS_COLOUR_ACTIVE,
                                 .shape = MBS_SHAPE_ACTIVE, .width = 6});
}

static void plot_costs(mbs_figure *figure, const mbs_agent_view *view) {
    const size_t runner = count_runners(view->agent) / 2;
    const mbs_agent_view clipped = fit_span(view);
    mbs_panel *panel = mbs_add_time_panel(figure, &clipped, "cost", "episode", (mbs_panel_spec){.y = {"nats", 0, 5e4}});
    mbs_plot_series(panel, view, "free_energy", runner,
                    (mbs_layer){MBS_POINTS, "free energy", .colour = MBS_COLOUR_GREEN, .width = 4, .hollow = true});
    mbs_plot_series(panel, view, "cost", runner,
                    (mbs_layer){MBS_POINTS, "neural cost", .colour = MBS_COLOUR_FOREGROUND, .width = 1.5});
}

const mbs_agent_view_descriptor mbs_maze_view = {
    .name = "maze",
    .description = "A network of rate neurons receives the surrounding walls as input and samples "
                   "a move. Every 200 moves a risk signal reports its progress and modulates "
                   "Hebbian plasticity. Equivalently, its rates are posteriors, its synapses "
                   "likelihoods, and its thresholds priors.",
    .role_descriptions = {"the maze", "an 11 by 11 view", "121 rate neurons", "256 decision neurons"},
    .charts =
        (const mbs_agent_chart *const[]){
            &(const mbs_agent_chart){"world",
                                     "The maze",
                                     "Visit counts of each network in its last episode. The start "
                                     "is on the left, and the exit on the right.",
                                     plot_mazes,
                                     {.height = 380}},
            &(const mbs_agent_chart){"network",
                                     "Network activity",
                                     "The input, the middle layer, and the output summed by direction, at the last "
                                     "step. A risk above the line weakens the last 200 decisions.",
                                     plot_network,
                                     {4, .height = 220}},
            &(const mbs_agent_chart){"learning", "Episode duration",
                                     "The duration of each episode, and the moving average of ten. "
                                     "An episode fails at 20,000 moves.",
                                     plot_durations},
            &(const mbs_agent_chart){
                "priors", "True and estimated decision prior",
                "Before learning, mean activity equals the prior encoded by the thresholds, so the "
                "prior can be estimated from the decisions.",
                plot_priors},
            &(const mbs_agent_chart){"cost", "Neural cost and variational free energy",
                                     "The last step of each episode, computed from weights and thresholds, and "
                                     "independently from probabilities. The bands are the three levels of risk.",
                                     plot_costs},
            nullptr},
    .hint = "Click or drag in the maze to build and clear walls. The next seed is another maze.",
    .frames_per_step = 1,
    .span = 100,
};
