// The eye and the face.
#include "agents/demos/face.h"
#include "report/agents/charts.h"

// Crops the blank margin of the image.
constexpr double ZOOM = 1.6;

static const mbs_colour_scale greys = {nullptr, -0.05, 0.1, MBS_MAP_GREY};

static void plot_gaze(mbs_panel *panel, const mbs_agent_view *view) {
    const mbs_series_window gaze = mbs_get_series_window(view, "gaze");
    const double x = mbs_interpolate_series(view, "gaze", 1);
    const double y = mbs_interpolate_series(view, "gaze", 0);
    const double half = MBS_RETINA_WIDTH / 2;
    mbs_plot(panel,
             &(mbs_layer){MBS_LINE, "eye movements", gaze.rows - (view->blend < 1), mbs_get_window_column(&gaze, 1),
                          mbs_get_window_column(&gaze, 0), .colour = MBS_COLOUR_ACTIVE});
    mbs_plot_arc(panel, x, y, half, 0, 2 * G_PI,
                 (mbs_layer){MBS_LINE, "field of view", .colour = MBS_COLOUR_SENSORY, .width = 2.5,
                             .dashed = view->agent->setup.config.vision == MBS_OFF});
}

static void plot_world(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_agent *agent = view->agent;
    plot_gaze(mbs_add_image_panel(figure, mbs_agent_find_series(agent, "face"), "The face", MBS_FACE_HALF_WIDTH, ZOOM,
                                  greys, (mbs_layer){.smooth = true, .decoration = true}),
              view);
    mbs_panel *panel = mbs_add_image_panel(figure, mbs_agent_find_series(agent, "salience"), "Salience",
                                           MBS_FACE_HALF_WIDTH, ZOOM, (mbs_colour_scale){.map = MBS_MAP_SHADE},
                                           (mbs_layer){.colour = MBS_COLOUR_INTERNAL, .smooth = true});
    const double *next = mbs_agent_row(agent, "next_target", -1);
    mbs_plot_mark(
        panel, next != nullptr ? next[1] : NAN, next != nullptr ? next[0] : NAN,
        (mbs_layer){MBS_POINTS, "next fixation", .colour = MBS_COLOUR_ACTIVE, .shape = MBS_SHAPE_ACTIVE, .width = 6});
}

static void plot_retina(mbs_figure *figure, const mbs_agent_view *view) {
    const bool has_vision = view->agent->setup.config.vision == MBS_ON;
    mbs_add_image_panel(
        figure, mbs_agent_find_series(view->agent, "retina"), has_vision ? "Retinal input" : "Vision off", 1, 1,
        (mbs_colour_scale){nullptr, -0.03, 0.06, MBS_MAP_GREY}, (mbs_layer){.opacity = has_vision ? 1 : 0.001});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){"Posterior", {.categories = mbs_face_names}, {"probability", 0, 1}, .width = 1.8});
    mbs_plot(panel,
             &(mbs_layer){MBS_BARS, nullptr, MBS_FACE_COUNT, .y = mbs_doubles(mbs_agent_row(view->agent, "belief", -1)),
                          .colour = MBS_COLOUR_INTERNAL, .width = 0.6});
}

static void plot_beliefs(mbs_figure *figure, const mbs_agent_view *view) {
    static const mbs_colour colours[] = {MBS_COLOUR_INTERNAL, MBS_COLOUR_SKY, MBS_COLOUR_PURPLE};
    mbs_panel *panel = mbs_add_time_panel(figure, view, "belief", "step", (mbs_panel_spec){.y = {"probability", 0, 1}});
    for (size_t face = 0; face < MBS_FACE_COUNT; face++) {
        mbs_plot_series(
            panel, view, "belief", face,
            (mbs_layer){.label = mbs_face_names[face], .colour = colours[face], .width = 2, .dashed = face == 1});
    }
}

const mbs_agent_view_descriptor mbs_saccades_view = {
    .name = "saccades",
    .description = "The agent has three hypotheses about the image, and samples a small patch of it. After "
                   "each fixation it computes the salience of every location: the posterior precision "
                   "expected from fixating there. The most salient location, after inhibition of return, "
                   "becomes its prior for the gaze, which action fulfils.",
    .role_descriptions = {"the face, the eye", "a small retina", "face and saccade target", "eye muscles"},
    .charts =
        (const mbs_agent_chart *const[]){
            &(const mbs_agent_chart){"world",
                                     "Scan path and salience",
                                     "The scan path over the face, and the last salience map, "
                                     "which depends only on the agent's beliefs.",
                                     plot_world,
                                     {2, .height = 400, .shared_legend = true}},
            &(const mbs_agent_chart){"glimpse",
                                     "Last fixation",
                                     "The 256 retinal inputs, and the posterior probability of each hypothesis.",
                                     plot_retina,
                                     {2}},
            &(const mbs_agent_chart){"beliefs", "Posterior over faces",
                                     "A fixation lasts 16 steps. Beliefs decay slowly, so they "
                                     "need not increase with every fixation.",
                                     plot_beliefs},
            &mbs_visual_error_chart, &mbs_free_energy_chart, nullptr},
    .hint = "Click the face to turn it, and watch the belief change.",
    .frames_per_step = 4,
    .span = 128,
};
