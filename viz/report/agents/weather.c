// The lawn and the rain.
#include "report/agents/charts.h"

static size_t count_rows(const mbs_agent_view *view, const char *name) {
    return mbs_agent_find_series(view->agent, name)->rows;
}

// Adds a panel that spans the observed days and `forecast_days` more.
static mbs_panel *add_day_panel(mbs_figure *figure, const mbs_agent_view *view, size_t forecast_days, mbs_plot_axis y) {
    const double days = (double)(count_rows(view, "wet") + forecast_days);
    return mbs_figure_panel(figure, &(mbs_panel_spec){view->title, {"day", 0.5, days + 0.5, .integer_ticks = true}, y});
}

// Rain is a hidden state, so the number of drops shows its posterior probability.
static void plot_night(mbs_panel *panel, double x, double probability) {
    constexpr int DROPS = 40;
    static const double cloud_circles[][3] = {{-0.22, 0, 0.17}, {0.22, 0, 0.17}, {0, 0.07, 0.24}};
    double drops[4][DROPS];
    for (int i = 0; i < DROPS; i++) {
        drops[0][i] = x - 0.3 + 0.64 * fmod(0.7549 * i, 1);
        drops[1][i] = 1.75 - 0.8 * fmod(0.5698 * i, 1);
        drops[2][i] = drops[0][i] - 0.03;
        drops[3][i] = drops[1][i] - 0.11;
    }
    mbs_plot(panel, &(mbs_layer){MBS_SEGMENTS, "posterior probability of rain",
                                 isnan(probability) ? 0 : (size_t)lround(DROPS * probability), mbs_doubles(drops[0]),
                                 mbs_doubles(drops[1]), mbs_doubles(drops[2]), mbs_doubles(drops[3]),
                                 .colour = MBS_COLOUR_INTERNAL, .width = 2.5, .decoration = true});
    mbs_plot_mark(panel, x, probability,
                  (mbs_layer){MBS_POINTS, .name = "posterior probability of rain", .csv_only = true});
    for (size_t i = 0; i < G_N_ELEMENTS(cloud_circles); i++) {
        mbs_plot_arc(panel, x + cloud_circles[i][0], 2 + cloud_circles[i][1], cloud_circles[i][2], 0, 2 * G_PI,
                     (mbs_layer){MBS_POLYGON, .colour = MBS_COLOUR_EXTERNAL, .opacity = 1});
    }
}

static void plot_lawn(mbs_panel *panel, double x, double wet, double opacity) {
    constexpr int BLADES = 9;
    double tips[2][BLADES];
    for (int i = 0; i < BLADES; i++) {
        tips[0][i] = x - 0.36 + 0.09 * i + 0.05 * sin(2.4 * i);
        tips[1][i] = 0.26 + 0.07 * cos(4.1 * i);
    }
    mbs_layer layer = {MBS_SEGMENTS,
                       nullptr,
                       BLADES,
                       mbs_doubles(tips[0]),
                       mbs_doubles(tips[1]),
                       mbs_linear_sequence(x - 0.36, 0.09),
                       mbs_constant(0),
                       .colour = isnan(wet) ? MBS_COLOUR_FAINT : MBS_COLOUR_GREEN,
                       .opacity = opacity,
                       .width = 3,
                       .decoration = true};
    mbs_plot(panel, &layer);
    if (wet == 1) {
        layer.mark = MBS_POINTS;
        layer.colour = MBS_COLOUR_SENSORY;
        layer.shape = MBS_SHAPE_SENSORY;
        mbs_plot(panel, &layer);
    }
}

static void plot_lawns(mbs_figure *figure, const mbs_agent_view *view) {
    const size_t days = count_rows(view, "wet");
    const size_t inferred_days = count_rows(view, "smoothed");
    const mbs_panel_spec spec = mbs_make_scene_spec(view->title, 0.4, (double)days + 0.6, -0.55, 2.35);
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    for (size_t day = 0; day < days; day++) {
        const double x = (double)day + 1;
        const double wet = *mbs_agent_row(view->agent, "wet", (int64_t)day);
        const bool is_inferred = day < inferred_days;
        const double probability = is_inferred ? *mbs_agent_row(view->agent, "smoothed", (int64_t)day) : NAN;
        plot_night(panel, x, probability);
        plot_lawn(panel, x, wet, is_inferred ? 1 : 0.2);
        if (days <= 12) {
            mbs_plot_text(panel, x, 2, MBS_COLOUR_BACKGROUND, "?");
            mbs_plot_text(panel, x, -0.16, is_inferred ? MBS_COLOUR_SENSORY : MBS_COLOUR_MUTED,
                          isnan(wet) ? "unseen"
                          : wet == 1 ? "wet"
                                     : "dry");
            mbs_plot_text(panel, x, 0.62, MBS_COLOUR_INTERNAL,
                          is_inferred ? mbs_figure_format_text(figure, "%.2f", probability) : "");
            mbs_plot_text(panel, x, -0.42, MBS_COLOUR_MUTED, mbs_figure_format_text(figure, "day %zu", day + 1));
        }
    }
}

static void plot_beliefs(mbs_figure *figure, const mbs_agent_view *view) {
    mbs_panel *panel = add_day_panel(figure, view, count_rows(view, "forecast"), (mbs_plot_axis){"probability", 0, 1});
    mbs_plot_series(panel, view, "smoothed", 0,
                    (mbs_layer){.label = "smoothed", .colour = MBS_COLOUR_INTERNAL, .width = 2});
    mbs_plot_series(
        panel, view, "filtered", 0,
        (mbs_layer){MBS_POINTS, "filtered", .colour = MBS_COLOUR_INTERNAL, .width = 4.5, .shape = MBS_SHAPE_INTERNAL});
    mbs_plot_series(panel, view, "predicted", 0,
                    (mbs_layer){MBS_POINTS, "predicted", .colour = MBS_COLOUR_SKY, .width = 4.5, .hollow = true});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, "forecast", count_rows(view, "forecast"),
                                 mbs_linear_sequence((double)count_rows(view, "filtered") + 1, 1),
                                 mbs_doubles(mbs_agent_row(view->agent, "forecast", 0)), .colour = MBS_COLOUR_PURPLE,
                                 .width = 4.5});
}

// Plots each day's iterations, with the exact value as a dashed line.
static void plot_iterations(mbs_figure *figure, const mbs_agent_view *view, const char *name, const char *exact,
                            mbs_plot_axis axis, mbs_layer layer) {
    constexpr int DAY_STEPS = 17;
    const mbs_agent_series *series = mbs_agent_find_series(view->agent, name);
    mbs_panel *panel = add_day_panel(figure, view, 0, axis);
    for (size_t day = 0; day < count_rows(view, exact); day++) {
        const double x = (double)day + 0.6;
        mbs_plot_mark(panel, x, *mbs_agent_row(view->agent, exact, (int64_t)day),
                      (mbs_layer){MBS_SEGMENTS, g_str_equal(exact, "surprise") ? exact : "exact",
                                  .x2 = mbs_constant(x + 0.8), .colour = MBS_COLOUR_MUTED, .dashed = true});
        layer.count = MIN(DAY_STEPS, series->rows - day * DAY_STEPS);
        layer.x = mbs_linear_sequence(x, 0.8 / (DAY_STEPS - 1));
        layer.y = mbs_doubles(series->values + day * DAY_STEPS);
        mbs_plot(panel, &layer);
    }
}

static void plot_descent(mbs_figure *figure, const mbs_agent_view *view) {
    plot_iterations(figure, view, "descent", "filtered", (mbs_plot_axis){"probability", 0, 1},
                    (mbs_layer){.label = "gradient descent", .colour = MBS_COLOUR_INTERNAL, .width = 2.5});
}

static void plot_energy(mbs_figure *figure, const mbs_agent_view *view) {
    plot_iterations(figure, view, "free_energy", "surprise", (mbs_plot_axis){"nats", 0, NAN},
                    (mbs_layer){.label = "free energy", .colour = MBS_COLOUR_GREEN, .width = 2.5});
}

static void plot_surprises(mbs_figure *figure, const mbs_agent_view *view) {
    mbs_panel *panel = add_day_panel(figure, view, 0, (mbs_plot_axis){"nats", 0, NAN});
    mbs_plot_series(panel, view, "surprise", 0, (mbs_layer){MBS_BARS, .colour = MBS_COLOUR_SENSORY});
}

const mbs_agent_view_descriptor mbs_weather_view = {
    .name = "weather",
    .description = "Rain in the night is a hidden state, and the lawn in the morning is the "
                   "observation. The agent knows the likelihood and the transition probabilities. "
                   "Bayes' rule gives the exact posterior; descent on free energy converges to it.",
    .role_descriptions = {"the night's rain", "the morning's lawn", "probability of rain", "none"},
    .charts =
        (const mbs_agent_chart *const[]){
            &(const mbs_agent_chart){"world",
                                     "Observations and hidden states",
                                     "Each morning's lawn, and the posterior probability of rain "
                                     "given all observations.",
                                     plot_lawns,
                                     {.height = 380}},
            &(const mbs_agent_chart){"beliefs", "Posterior probability of rain",
                                     "Prediction uses earlier observations, filtering adds the "
                                     "current one, and smoothing adds the later ones.",
                                     plot_beliefs},
            &(const mbs_agent_chart){"descent", "Convergence of the posterior",
                                     "Sixteen steps of descent on free energy, from a uniform belief.", plot_descent},
            &(const mbs_agent_chart){"surprise", "Surprise",
                                     "The negative log probability of each observation under the agent's prediction.",
                                     plot_surprises},
            &(const mbs_agent_chart){"free-energy", "Free energy",
                                     "The free energy converges to its lower bound, the surprise.", plot_energy},
            nullptr},
    .hint = "Click a lawn to make it wet, dry or unseen. The sliders change what the agent assumes.",
    .frames_per_step = 5,
    .span = 0,
};
