// The two birds.
#include "report/agents/charts.h"

constexpr int BIRDS = 2;

static const char *const names[BIRDS] = {"first bird", "second bird"};

// `side` is -1 for the bird on the left, which faces right.
static void plot_bird(mbs_panel *panel, double side, double loudness) {
    const double x = 2.4 * side;
    const double beak_gap = 0.02 + 0.16 * loudness;
    const mbs_layer body = {MBS_POLYGON, .colour = MBS_COLOUR_EXTERNAL, .opacity = 1, .decoration = true};
    mbs_layer part = body;
    mbs_plot_arc(panel, x, 0, 0.55, 0, 2 * G_PI, body);
    mbs_plot_arc(panel, x - 0.45 * side, 0.55, 0.33, 0, 2 * G_PI, body);
    part.count = 3;
    part.x = mbs_doubles((const double[]){x + 0.3 * side, x + 1.25 * side, x + 0.2 * side});
    part.y = mbs_doubles((const double[]){0.3, -0.45, -0.45});
    mbs_plot(panel, &part);
    const double cheek = x - 0.74 * side;
    const double tip = x - 1.12 * side;
    part.count = 5;
    part.colour = MBS_COLOUR_ACTIVE;
    part.x = mbs_doubles((const double[]){cheek, tip, cheek - 0.05 * side, tip, cheek});
    part.y = mbs_doubles((const double[]){0.68, 0.55 + beak_gap, 0.55, 0.55 - beak_gap, 0.42});
    mbs_plot(panel, &part);
    mbs_plot_arc(panel, x - 0.52 * side, 0.66, 0.05, 0, 2 * G_PI,
                 (mbs_layer){MBS_POLYGON, .colour = MBS_COLOUR_BACKGROUND, .opacity = 1});
    for (int wave = 1; wave <= 4; wave++) {
        const double facing = side < 0 ? 0 : G_PI;
        mbs_plot_arc(panel, tip, 0.55, 0.27 * wave, facing - 0.5, facing + 0.5,
                     (mbs_layer){.colour = MBS_COLOUR_SENSORY,
                                 .width = 3,
                                 .opacity = CLAMP(4 * loudness - wave + 0.7, 0.001, 1)});
    }
}

// Draws the slow attractor's trajectory above the bird.
static void plot_slow_attractor(mbs_figure *figure, mbs_panel *panel, const mbs_agent_view *view, size_t bird,
                                double x) {
    const mbs_series_window slow_x = mbs_get_series_window(view, "slow_swing");
    const mbs_series_window slow_z = mbs_get_series_window(view, "slow_state");
    double *path = mbs_figure_alloc_doubles(figure, 2 * slow_x.rows);
    for (size_t i = 0; i < slow_x.rows; i++) {
        path[2 * i] = x + slow_x.values[i * BIRDS + bird] / 26;
        path[2 * i + 1] = 2.2 + (slow_z.values[i * BIRDS + bird] - 29) / 34;
    }
    mbs_plot_arc(panel, x, 2.2, 1.15, 0, 2 * G_PI,
                 (mbs_layer){MBS_POLYGON, .colour = MBS_COLOUR_INTERNAL, .opacity = 0.12});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "slow attractor", slow_x.rows, mbs_strided_doubles(path, 2),
                                 mbs_strided_doubles(path + 1, 2), .colour = MBS_COLOUR_INTERNAL, .decoration = true});
    mbs_plot_mark(panel, path[2 * slow_x.rows - 2], path[2 * slow_x.rows - 1],
                  (mbs_layer){MBS_POINTS, .name = names[bird], .colour = MBS_COLOUR_INTERNAL,
                              .shape = MBS_SHAPE_INTERNAL, .width = 5});
}

static void plot_birds(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_panel_spec spec = mbs_make_scene_spec(view->title, -3.9, 3.9, -1.1, 3.4);
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    const double singer = *mbs_agent_row(view->agent, "singer", -1);
    for (size_t bird = 0; bird < BIRDS; bird++) {
        const double side = 2 * (double)bird - 1;
        plot_bird(panel, side, tanh(fabs(mbs_interpolate_series(view, "song", 2 * bird)) / 8));
        plot_slow_attractor(figure, panel, view, bird, 2.2 * side);
        mbs_plot_text(
            panel, 2.4 * side, -0.85, MBS_COLOUR_FOREGROUND,
            mbs_figure_format_text(figure, "%s %s", names[bird], singer == (double)bird + 1 ? "sings" : "listens"));
    }
    if (view->agent->setup.config.duet.hearing == MBS_OFF) {
        mbs_plot_mark(panel, -0.08, -0.6,
                      (mbs_layer){MBS_BOXES, .x2 = mbs_constant(0.08), .y2 = mbs_constant(2.4),
                                  .colour = MBS_COLOUR_EXTERNAL, .opacity = 1, .decoration = true});
        mbs_plot_text(panel, 0, 2.65, MBS_COLOUR_MUTED, "soundproof");
    }
}

static void plot_per_bird(mbs_figure *figure, const mbs_agent_view *view, const char *name, mbs_plot_axis axis,
                          mbs_colour colour) {
    mbs_panel *panel = mbs_add_time_panel(figure, view, name, "step", (mbs_panel_spec){.y = axis});
    const size_t column_stride = mbs_agent_find_series(view->agent, name)->width / BIRDS;
    for (size_t bird = 0; bird < BIRDS; bird++) {
        mbs_plot_series(panel, view, name, bird * column_stride,
                        (mbs_layer){.label = names[bird],
                                    .colour = bird == 0 ? colour : MBS_COLOUR_FOREGROUND,
                                    .width = bird == 0 ? 2.5 : 1.2});
    }
}

static void plot_song(mbs_figure *figure, const mbs_agent_view *view) {
    plot_per_bird(figure, view, "song", (mbs_plot_axis){.label = "syrinx"}, MBS_COLOUR_ACTIVE);
}

static void plot_slow_states(mbs_figure *figure, const mbs_agent_view *view) {
    plot_per_bird(figure, view, "slow_state", (mbs_plot_axis){"slow state", 0, 60}, MBS_COLOUR_INTERNAL);
}

static void plot_errors(mbs_figure *figure, const mbs_agent_view *view) {
    plot_per_bird(figure, view, "prediction_error", (mbs_plot_axis){"error (SD)", 0, NAN}, MBS_COLOUR_SENSORY);
}

const mbs_agent_view_descriptor mbs_duet_view = {
    .name = "duet",
    .description = "Both birds have the same generative model of song: a slow Lorenz attractor that controls "
                   "a fast one. The singer acts to fulfil its predictions. The listener updates its beliefs "
                   "from what it hears, which can synchronise its slow state with the singer's.",
    .role_descriptions = {"the other bird", "sound, proprioception", "two Lorenz attractors", "its song"},
    .charts =
        (const mbs_agent_chart *const[]){
            &(const mbs_agent_chart){"world",
                                     "Two birds",
                                     "Above each bird is the path of its slow attractor.",
                                     plot_birds,
                                     {.height = 420}},
            &(const mbs_agent_chart){"song", "The song", "The state of each syrinx that sets its loudness.", plot_song},
            &(const mbs_agent_chart){"beliefs", "Slow hidden states",
                                     "Synchrony is the correlation of these two lines.", plot_slow_states},
            &(const mbs_agent_chart){"errors", "Prediction errors", "The auditory prediction error of each bird.",
                                     plot_errors},
            &mbs_free_energy_chart, nullptr},
    .hint = "Put a soundproof wall between the birds, and see whether their slow states diverge.",
    .frames_per_step = 2,
    .span = 512,
};
