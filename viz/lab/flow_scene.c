// The flow scene: an ensemble of particles whose density is at non-equilibrium steady state.
#include "lab/scene.h"
#include "report/flow_figures.h"

constexpr int PARTICLE_COUNT = 600;
constexpr int TRAIL_COUNT = 3;
constexpr int TRAIL_FRAMES = 120;
constexpr int TRACE_FRAMES = 600;

typedef enum flow_term { GRADIENT, NOISE, CIRCULATION, TERM_COUNT } flow_term;

typedef struct flow_scene {
    mbs_scene scene;
    mbs_flow_config config;
    bool disabled[TERM_COUNT];
    double points[PARTICLE_COUNT][2];
    // Recent frames, oldest first; NaN before the first frame.
    double trails[TRAIL_FRAMES][TRAIL_COUNT][2];
    double surprisal[TRACE_FRAMES];
    uint64_t flow_version; // incremented when the flow changes
} flow_scene;

static mbs_flow_config get_effective_config(const flow_scene *self) {
    const mbs_flow_config *config = &self->config;
    return (mbs_flow_config){self->disabled[GRADIENT] ? 0 : config->gradient, self->disabled[NOISE] ? 0 : config->noise,
                             self->disabled[CIRCULATION] ? 0 : config->circulation, config->bend};
}

static void record_frame(flow_scene *self) {
    memmove(self->trails, self->trails + 1, sizeof self->trails - sizeof self->trails[0]);
    memcpy(self->trails[TRAIL_FRAMES - 1], self->points, sizeof self->trails[0]);
    memmove(self->surprisal, self->surprisal + 1, (TRACE_FRAMES - 1) * sizeof(double));
    self->surprisal[TRACE_FRAMES - 1] = 0;
    for (size_t i = 0; i < PARTICLE_COUNT; i++) {
        self->surprisal[TRACE_FRAMES - 1] +=
            mbs_flow_compute_surprisal(&self->config, self->points[i]) / PARTICLE_COUNT;
    }
}

static void clear_trails(flow_scene *self) {
    for (size_t t = 0; t < TRAIL_FRAMES; t++) {
        for (size_t i = 0; i < TRAIL_COUNT; i++) {
            self->trails[t][i][0] = NAN;
        }
    }
}

static mbs_status restart(mbs_scene *scene, mbs_error *) {
    flow_scene *self = (flow_scene *)scene;
    mbs_flow_sample(&self->config, scene->seed, PARTICLE_COUNT, self->points[0]);
    clear_trails(self);
    for (size_t t = 0; t < TRACE_FRAMES; t++) {
        self->surprisal[t] = NAN;
    }
    record_frame(self);
    scene->current_frame = 0;
    self->flow_version++;
    return MBS_OK;
}

static mbs_status advance(mbs_scene *scene, mbs_error *) {
    flow_scene *self = (flow_scene *)scene;
    const mbs_flow_config config = get_effective_config(self);
    mbs_flow_advance(&config, scene->seed, (uint64_t)scene->current_frame++, PARTICLE_COUNT, self->points[0]);
    record_frame(self);
    return MBS_OK;
}

static mbs_status apply_setting(mbs_scene *scene, const char *, mbs_error *) {
    ((flow_scene *)scene)->flow_version++;
    return MBS_OK;
}

static mbs_figure *create_cloud_figure(const void *context) {
    const flow_scene *self = context;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_add_density_panel(figure, "Particles and steady-state density", &self->config);
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, PARTICLE_COUNT, mbs_strided_doubles(self->points[0], 2),
                                 mbs_strided_doubles(self->points[0] + 1, 2), .width = 2, .opacity = 0.65});
    const size_t stride = 2 * (size_t)TRAIL_COUNT;
    for (size_t i = 0; i < TRAIL_COUNT; i++) {
        const mbs_colour colour = mbs_get_series_colour(i + 1);
        mbs_plot(panel,
                 &(mbs_layer){MBS_LINE, nullptr, TRAIL_FRAMES, mbs_strided_doubles(self->trails[0][i], stride),
                              mbs_strided_doubles(self->trails[0][i] + 1, stride), .colour = colour, .width = 1.8});
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, 1, mbs_doubles(self->points[i]),
                                     mbs_doubles(self->points[i] + 1), .colour = colour, .width = 5.5});
    }
    return figure;
}

static mbs_figure *create_terms_figure(const void *context) {
    const mbs_flow_config config = get_effective_config(context);
    return mbs_create_flow_components_figure(&config);
}

static mbs_figure *create_surprisal_figure(const void *context) {
    const flow_scene *self = context;
    const double now = (double)self->scene.current_frame;
    double y_max = 5;
    for (size_t t = 0; t < TRACE_FRAMES; t++) {
        y_max = fmax(y_max, 1.1 * self->surprisal[t]);
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){"Mean surprisal",
                                                   {"frame", fmax(now - TRACE_FRAMES, 0), fmax(now, TRACE_FRAMES)},
                                                   {"nats", 0, y_max}});
    mbs_plot(panel,
             &(mbs_layer){MBS_LINE, "ensemble mean", TRACE_FRAMES, mbs_linear_sequence(now - TRACE_FRAMES + 1, 1),
                          mbs_doubles(self->surprisal), .colour = MBS_COLOUR_PURPLE, .width = 2.5});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "steady-state entropy", 1, .y = mbs_constant(mbs_flow_compute_entropy()),
                                 .dashed = true});
    return figure;
}

static void draw(mbs_scene *scene, mbs_ui *ui, mbs_rect area) {
    const flow_scene *self = (flow_scene *)scene;
    if (mbs_ui_get_style(ui) == MBS_STYLE_THUMBNAIL) {
        mbs_ui_add_figure(ui, area, MBS_TILE_CARD, scene->version, create_cloud_figure, self);
        return;
    }
    const bool portrait = mbs_rect_is_portrait(area);
    const size_t columns = portrait ? 2 : 1;
    const mbs_rect cloud = portrait ? mbs_rect_cut(&area, MBS_TOP, 0.58 * area.height, MBS_GAP)
                                    : mbs_rect_cut(&area, MBS_LEFT, 0.5 * area.width, MBS_GAP);
    mbs_ui_add_figure(ui, cloud, MBS_TILE_CARD, scene->version, create_cloud_figure, self);
    if (mbs_ui_get_style(ui) == MBS_STYLE_NORMAL) {
        mbs_ui_add_figure(ui, mbs_rect_get_cell(area, columns, 2 / columns, 0, MBS_GAP), MBS_TILE_CARD,
                          self->flow_version, create_terms_figure, self);
        area = mbs_rect_get_cell(area, columns, 2 / columns, 1, MBS_GAP);
    }
    mbs_ui_add_figure(ui, area, MBS_TILE_DEFERRABLE, scene->version, create_surprisal_figure, self);
}

static mbs_status toggle_term(void *scene, mbs_action_call *call, mbs_error *error) {
    ((flow_scene *)scene)->disabled[call->value] = !call->on;
    return apply_setting(scene, nullptr, error);
}

static bool is_term_enabled(const void *scene, int term) {
    return !((const flow_scene *)scene)->disabled[term];
}

// Contracts the ensemble and moves it to a region of low density.
static mbs_status displace_particles(void *scene, mbs_action_call *, mbs_error *) {
    flow_scene *self = scene;
    for (size_t i = 0; i < PARTICLE_COUNT; i++) {
        self->points[i][0] = 0.15 * self->points[i][0];
        self->points[i][1] = 0.15 * self->points[i][1] + 2.6;
    }
    clear_trails(self);
    return MBS_OK;
}

static const mbs_action actions[] = {
    {"start gradient", "Flow", "Gradient", "G", "Climb towards the likely states", toggle_term, GRADIENT,
     is_term_enabled, "stop gradient"},
    {"start noise", "Flow", "Noise", "J", "Jostle the particles at random", toggle_term, NOISE, is_term_enabled,
     "stop noise"},
    {"start circulation", "Flow", "Circulation", "C", "Go round the density's contours", toggle_term, CIRCULATION,
     is_term_enabled, "stop circulation"},
    {"displace", "Flow", "Displace", "D", "Put every particle somewhere unlikely", displace_particles},
    {},
};

static bool get_info(size_t index, mbs_scene_info *info) {
    *info = (mbs_scene_info){"flow", "Flow at steady state: up the density, and round it"};
    return index == 0;
}

static mbs_status create(const char *, mbs_scene **scene, mbs_error *) {
    flow_scene *self = g_new0(flow_scene, 1);
    mbs_params_reset(mbs_flow_params, &self->config);
    self->scene = (mbs_scene){"A toy density, not a soup",
                              "Switch off one part at a time, and watch the cloud.",
                              actions,
                              mbs_flow_params,
                              &self->config,
                              .frame_rate = 30,
                              .frame_count = 300};
    *scene = &self->scene;
    return MBS_OK;
}

static void destroy(mbs_scene *scene) {
    g_free(scene);
}

const mbs_scene_kind mbs_flow_scene_kind = {
    .heading = "Ideas",
    .get_info = get_info,
    .create = create,
    .destroy = destroy,
    .restart = restart,
    .advance = advance,
    .draw = draw,
    .apply_setting = apply_setting,
};
