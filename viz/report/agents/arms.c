// Reaching, writing and observing.
#include "agents/demos/arm.h"
#include "agents/demos/writer.h"
#include "report/agents/charts.h"

// The paper moves one limb length in this many steps.
constexpr int PAPER_STEPS = 120;

static void interpolate_joints(const mbs_agent_view *view, const char *angles, double joints[4]) {
    mbs_arm_compute_joints(
        (const double[]){mbs_interpolate_series(view, angles, 0), mbs_interpolate_series(view, angles, 1)}, joints);
}

// Draws the limbs in the given style, and their joints as discs.
static void plot_limbs(mbs_panel *panel, const double joints[4], double joint_radius, mbs_layer layer) {
    layer.count = 3;
    layer.x = mbs_doubles((const double[]){0, joints[0], joints[2]});
    layer.y = mbs_doubles((const double[]){0, joints[1], joints[3]});
    layer.decoration = true;
    mbs_plot(panel, &layer);
    layer.mark = MBS_POINTS;
    layer.label = nullptr;
    layer.width = joint_radius;
    mbs_plot(panel, &layer);
}

// Draws a curved arrow around a joint, with a length that increases with the torque.
static void plot_torque(mbs_panel *panel, double x, double y, double radius, double torque, mbs_colour colour) {
    const double angle = 5 * tanh(2.5 * torque);
    const double shaft_angle = angle - copysign(0.6, angle);
    const mbs_layer style = {.colour = colour, .width = 3, .decoration = true};
    if (fabs(angle) > 0.6) {
        mbs_layer head = style;
        head.mark = MBS_ARROWS;
        head.x2 = mbs_constant(x + radius * cos(angle));
        head.y2 = mbs_constant(y + radius * sin(angle));
        mbs_plot_arc(panel, x, y, radius, 0, shaft_angle, style);
        mbs_plot_mark(panel, x + radius * cos(shaft_angle), y + radius * sin(shaft_angle), head);
    }
}

static void plot_path(mbs_panel *panel, const mbs_agent_view *view, size_t trail) {
    const mbs_agent_view short_view = {view->agent, .span = view->span > 0 ? trail : 0};
    const mbs_series_window hand = mbs_get_series_window(&short_view, "hand");
    mbs_plot(panel,
             &(mbs_layer){MBS_LINE, "hand trajectory", hand.rows - (view->blend < 1), mbs_get_window_column(&hand, 0),
                          mbs_get_window_column(&hand, 1), .colour = MBS_COLOUR_FOREGROUND});
}

static void plot_arm(mbs_panel *panel, const mbs_agent_view *view) {
    double joints[4];
    double believed[4];
    interpolate_joints(view, "angles", joints);
    interpolate_joints(view, "believed_angles", believed);
    plot_limbs(panel, joints, 10, (mbs_layer){MBS_LINE, "arm", .colour = MBS_COLOUR_EXTERNAL, .width = 13});
    plot_limbs(panel, believed, 4.5, (mbs_layer){MBS_LINE, "estimated arm", .colour = MBS_COLOUR_INTERNAL, .width = 4});
    if (mbs_agent_find_series(view->agent, "actor_units")->rows == 0) {
        mbs_plot(panel, &(mbs_layer){MBS_LINE, "torque", .colour = MBS_COLOUR_ACTIVE, .width = 3});
    }
    plot_torque(panel, 0, 0, 0.16, mbs_interpolate_series(view, "action", 0), MBS_COLOUR_ACTIVE);
    plot_torque(panel, joints[0], joints[1], 0.16, mbs_interpolate_series(view, "action", 1), MBS_COLOUR_ACTIVE);
    if (view->agent->setup.config.vision == MBS_ON) {
        mbs_plot_mark(panel, joints[2], joints[3],
                      (mbs_layer){MBS_POINTS, "observed hand", .colour = MBS_COLOUR_SENSORY, .width = 5,
                                  .shape = MBS_SHAPE_SENSORY, .decoration = true});
    }
}

// Draws the model's fictive spring, from the estimated hand to the estimated target.
static void plot_spring(mbs_panel *panel, const mbs_agent_view *view) {
    constexpr int VERTEX_COUNT = 15;
    double joints[4];
    double spring[2][VERTEX_COUNT];
    interpolate_joints(view, "believed_angles", joints);
    const double dx = mbs_interpolate_series(view, "believed_target", 0) - joints[2];
    const double dy = mbs_interpolate_series(view, "believed_target", 1) - joints[3];
    for (int i = 0; i < VERTEX_COUNT; i++) {
        const double along = (double)i / (VERTEX_COUNT - 1);
        const double offset = i % (VERTEX_COUNT - 1) == 0 ? 0 : (i % 2 - 0.5) / (1 + 10 * hypot(dx, dy));
        spring[0][i] = joints[2] + along * dx - offset * dy;
        spring[1][i] = joints[3] + along * dy + offset * dx;
    }
    const double strength = mbs_interpolate_series(view, "believed_target", 2);
    mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, VERTEX_COUNT, mbs_doubles(spring[0]), mbs_doubles(spring[1]),
                                 .colour = MBS_COLOUR_INTERNAL, .width = 2, .opacity = CLAMP(4 * strength, 0.001, 1),
                                 .decoration = true});
}

static void plot_load(mbs_panel *panel, const mbs_agent_view *view) {
    const double load = view->agent->setup.config.reaching.load;
    double joints[4];
    interpolate_joints(view, "angles", joints);
    if (load != 0) {
        mbs_plot_text(panel, joints[0] - 0.5, joints[1], MBS_COLOUR_MUTED, "loaded");
        plot_torque(panel, joints[0], joints[1], 0.26, load, MBS_COLOUR_EXTERNAL);
    }
}

static void plot_reach(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_agent_config *config = &view->agent->setup.config;
    const double x = config->reaching.target_x;
    const double y = config->reaching.target_y;
    const mbs_panel_spec spec =
        view->span > 0 ? mbs_make_scene_spec(view->title, -1.8, 2.1, -0.4, 1.6)
                       : mbs_make_scene_spec(nullptr, fmin(x, -1) - 0.2, 2.2, fmin(y, 0) - 0.25, fmax(y, 1.2) + 0.2);
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    mbs_plot_arc(panel, x, y, 0.14, 0, 2 * G_PI,
                 (mbs_layer){MBS_POLYGON, .colour = MBS_COLOUR_LIGHT,
                             .opacity = 0.02 + 0.9 * CLAMP(mbs_interpolate_series(view, "target", 2), 0, 1)});
    mbs_plot_arc(panel, x, y, 0.14, 0, 2 * G_PI, (mbs_layer){.colour = MBS_COLOUR_EXTERNAL});
    mbs_plot_text(panel, x, y - 0.22, MBS_COLOUR_MUTED, "target");
    plot_path(panel, view, 64);
    plot_spring(panel, view);
    plot_load(panel, view);
    plot_arm(panel, view);
}

static void plot_torques(mbs_figure *figure, const mbs_agent_view *view) {
    mbs_panel *panel = mbs_add_time_panel(figure, view, "action", "step", (mbs_panel_spec){.y.label = "torque"});
    mbs_extend_y_axis(panel, view, -0.3);
    mbs_extend_y_axis(panel, view, 0.3);
    mbs_plot_series(panel, view, "action", 0,
                    (mbs_layer){.label = "shoulder", .colour = MBS_COLOUR_ACTIVE, .width = 2});
    mbs_plot_series(panel, view, "action", 1,
                    (mbs_layer){.label = "elbow", .colour = MBS_COLOUR_ACTIVE, .dashed = true});
}

static const mbs_agent_chart torque_chart = {
    "action", "Action", "The torques descend the gradient of the sensory prediction errors.", plot_torques};

static void plot_target_beliefs(mbs_figure *figure, const mbs_agent_view *view) {
    mbs_panel *panel =
        mbs_add_time_panel(figure, view, "target", "step", (mbs_panel_spec){.y = {"brightness", -0.1, 1.1}});
    mbs_plot_series(panel, view, "target", 2, (mbs_layer){.label = "true", .colour = MBS_COLOUR_EXTERNAL, .width = 5});
    mbs_plot_series(panel, view, "believed_target", 2,
                    (mbs_layer){.label = "estimated", .colour = MBS_COLOUR_INTERNAL, .width = 2});
}

const mbs_agent_view_descriptor mbs_reaching_view = {
    .name = "reaching",
    .description = "The generative model contains a force that the world lacks: a lit target pulls "
                   "the hand like a spring. When the target lights up, the agent predicts "
                   "movement, and reflexes cancel the prediction error by moving the arm.",
    .role_descriptions = {"arm and target", "joint angles, vision", "estimates of both", "two torques"},
    .charts =
        (const mbs_agent_chart *const[]){
            &(const mbs_agent_chart){"world",
                                     "The arm and its target",
                                     "The final posture, and the trajectory of the hand.",
                                     plot_reach,
                                     {.height = 400}},
            &torque_chart,
            &(const mbs_agent_chart){"beliefs", "Estimated target brightness",
                                     "The predicted force on the hand is proportional to the estimated brightness.",
                                     plot_target_beliefs},
            &mbs_sensory_error_chart, &mbs_free_energy_chart, nullptr},
    .hint = "Drag the target. Then shut the agent's eyes, and drag it again.",
    .frames_per_step = 4,
    .span = 128,
};

// Returns the softmax weight of each unit, for each row.
static double *compute_unit_weights(mbs_figure *figure, const mbs_agent_view *view, const mbs_series_window *units) {
    const bool cycle = view->agent->setup.config.writing.sequence == MBS_SEQUENCE_CYCLE;
    double *weights = mbs_figure_alloc_doubles(figure, units->rows * units->width);
    for (size_t row = 0; row < units->rows; row++) {
        double *row_weights = weights + row * units->width;
        mbs_vector_add_scaled(row_weights, cycle ? 2 : 1e4, units->values + row * units->width, units->width);
        mbs_apply_softmax(row_weights, units->width);
    }
    return weights;
}

static void plot_attractors(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_agent_series *points = mbs_agent_find_series(view->agent, "points");
    const mbs_series_window units = mbs_get_series_window(&(mbs_agent_view){view->agent, .span = 1}, "units");
    const double *weights = compute_unit_weights(figure, view, &units);
    const mbs_panel_spec arm_spec = mbs_make_scene_spec("The arm", -0.35, 1.6, 1.6, -0.25);
    const mbs_panel_spec detail_spec = mbs_make_scene_spec("Attractor points", 0.6, 1.6, 1.45, 0.25);
    mbs_panel *panel = mbs_figure_panel(figure, &arm_spec);
    plot_path(panel, view, 100);
    plot_arm(panel, view);
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, points->rows, mbs_strided_doubles(points->values, 2),
                                 mbs_strided_doubles(points->values + 1, 2), .colour = MBS_COLOUR_INTERNAL,
                                 .width = 2.5, .shape = MBS_SHAPE_INTERNAL, .decoration = true});
    panel = mbs_figure_panel(figure, &detail_spec);
    plot_path(panel, view, 100);
    mbs_plot_mark(panel, mbs_interpolate_series(view, "hand", 0), mbs_interpolate_series(view, "hand", 1),
                  (mbs_layer){MBS_POINTS, .colour = MBS_COLOUR_EXTERNAL, .width = 6, .decoration = true});
    for (size_t i = 0; i < points->rows; i++) {
        const double *point = points->values + 2 * i;
        const mbs_layer style = {MBS_POINTS, .colour = MBS_COLOUR_INTERNAL, .width = 4 + 5 * weights[i],
                                 .shape = MBS_SHAPE_INTERNAL, .decoration = true};
        mbs_plot_mark(panel, point[0], point[1], style);
        // The first and the fourth point coincide, so their numbers go on opposite sides.
        mbs_plot_text(panel, point[0] + (i == 0 ? 0.06 : -0.05), point[1] + (i == 0 || i == 1 ? 0.06 : -0.06),
                      MBS_COLOUR_INTERNAL, mbs_figure_format_text(figure, "%zu", i + 1));
    }
}

static void plot_handwriting(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_series_window hand =
        mbs_get_series_window(&(mbs_agent_view){view->agent, .span = 2 * view->span}, "hand");
    double *paper_x = mbs_figure_alloc_doubles(figure, hand.rows);
    for (size_t i = 0; i < hand.rows; i++) {
        paper_x[i] = hand.values[2 * i] + (double)i / PAPER_STEPS;
    }
    mbs_panel_spec spec = {view->title, {.hidden = true}, {.reversed = true, .hidden = true}, .equal_scales = true};
    if (view->span > 0) {
        spec.y.min = 0.4;
        spec.y.max = 1.45;
        spec.x.min = 0.8;
        spec.x.max = 1.3 + 2.0 * (double)view->span / PAPER_STEPS;
    }
    mbs_plot(mbs_figure_panel(figure, &spec),
             &(mbs_layer){MBS_LINE, nullptr, hand.rows, mbs_doubles(paper_x), mbs_get_window_column(&hand, 1),
                          .name = "hand", .colour = MBS_COLOUR_FOREGROUND, .width = 2});
}

static void plot_units(mbs_figure *figure, const mbs_agent_view *view) {
    const char *labels[] = {"1", "2", "3", "4", "5", "6", "7", "8", nullptr};
    const mbs_series_window units = mbs_get_series_window(view, "units");
    const mbs_series_window actor = mbs_get_series_window(view, "actor_units");
    const double *weights = compute_unit_weights(figure, view, &units);
    labels[units.width] = nullptr;
    mbs_panel *panel = mbs_add_time_panel(
        figure, view, "units", "step",
        (mbs_panel_spec){.y = {"unit", .categories = labels}, .colours = {nullptr, 0, 1, MBS_MAP_SHADE}});
    mbs_plot_raster(panel, &units, weights, MBS_COLOUR_INTERNAL);
    double *dominant_units = mbs_figure_alloc_doubles(figure, actor.rows);
    for (size_t row = 0; row < actor.rows; row++) {
        dominant_units[row] = (double)mbs_vector_find_argmax(actor.values + row * actor.width, actor.width);
    }
    if (actor.rows > 0) {
        mbs_plot(panel,
                 &(mbs_layer){MBS_POINTS, "actor's dominant unit", actor.rows, mbs_linear_sequence(actor.first, 1),
                              mbs_doubles(dominant_units), .colour = MBS_COLOUR_FOREGROUND, .width = 1.2});
    }
}

static const mbs_agent_chart attractor_chart = {
    "world",
    "The arm and its attractor points",
    "The final posture, and the trajectory of the hand. Each numbered point belongs to one hidden "
    "unit, and exists only in the generative model.",
    plot_attractors,
    {2, .height = 420, .shared_legend = true}};

static const mbs_agent_chart handwriting_chart = {
    "handwriting", "Handwriting", "The trajectory of the hand, translated horizontally at constant speed.",
    plot_handwriting};

static const mbs_agent_chart units_chart = {
    "beliefs", "Hidden unit activity",
    "The shade is each unit's weight in the attractor position. The units dominate in sequence.", plot_units};

const mbs_agent_view_descriptor mbs_writing_view = {
    .name = "writing",
    .description = "Hidden units dominate in sequence, and the generative model predicts that the "
                   "dominant unit's point attracts the hand. The sequence exists only in the "
                   "model. Action fulfils the predictions, which produces handwriting.",
    .role_descriptions = {"the arm", "joint angles, vision", "a cycle of units", "two torques"},
    .charts =
        (const mbs_agent_chart *const[]){&attractor_chart, &handwriting_chart, &units_chart, &mbs_sensory_error_chart,
                                         &mbs_free_energy_chart, &torque_chart, nullptr},
    .hint = "Drag a numbered point to change the letter, or numb the arm.",
    .frames_per_step = 2,
    .span = 256,
};

static void plot_mirror_responses(mbs_figure *figure, const mbs_agent_view *view) {
    for (size_t unit = 0; unit < mbs_agent_find_series(view->agent, "units")->width; unit++) {
        mbs_agent_view titled = *view;
        titled.title = mbs_figure_format_text(figure, "Unit %zu", unit + 1);
        mbs_panel *panel = mbs_add_time_panel(figure, &titled, "units", "step", (mbs_panel_spec){});
        mbs_plot_series(panel, view, "actor_units", unit,
                        (mbs_layer){.label = "writing", .colour = MBS_COLOUR_EXTERNAL, .width = 3});
        mbs_plot_series(panel, view, "units", unit, (mbs_layer){.label = "observing", .colour = MBS_COLOUR_INTERNAL});
    }
}

const mbs_agent_view_descriptor mbs_observing_view = {
    .name = "observing",
    .description = "This agent has the writer's generative model, but observes another's arm, "
                   "without proprioception or action. To predict its visual input it infers the "
                   "same sequence of hidden states, as mirror neurons are thought to.",
    .role_descriptions = {"another's arm", "vision only", "the writer's hidden units", "none"},
    .charts =
        (const mbs_agent_chart *const[]){
            &attractor_chart, &handwriting_chart, &units_chart, &mbs_visual_error_chart, &mbs_free_energy_chart,
            &(const mbs_agent_chart){"mirror",
                                     "Mirror responses",
                                     "Each unit's state during writing, and during observation of the same movement.",
                                     plot_mirror_responses,
                                     {3, .height = 380, .shared_legend = true, .shared_y = true}},
            nullptr},
    .hint = "Reverse the watched movement, or shut the observer's eyes.",
    .frames_per_step = 2,
    .span = 256,
};
