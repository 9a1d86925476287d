// The false-positive scene. Each frame pairs the internal states of one soup with the external
// states of another, so every detection is a false positive.
#include "lab/alarms_scene.h"

#include "analysis/decode/null_simulation.h"
#include "core/fail.h"
#include "core/parallel.h"
#include "core/random.h"
#include "lab/job.h"
#include "mbsoup/setup_file.h"
#include "numerics/statistics.h"
#include "report/soup_figures.h"

enum { PUBLISHED, HELDOUT, TEST_COUNT };
constexpr int MAX_PAIRS = 2000;
constexpr int MAX_JOBS = 16;
constexpr int EXAMPLE_FRAMES = 200;

static const struct {
    const char *name, *example_title, *curve_label;
    mbs_colour colour;
} tests[TEST_COUNT] = {{"Published test", "In-sample fit", "fitted", MBS_COLOUR_RED},
                       {"Held-out test", "Out-of-sample prediction", "predicted", MBS_COLOUR_BLUE}};

typedef struct settings {
    int32_t pairs;
    char soup[MBS_PARAM_TEXT_SIZE];
} settings;

static const mbs_param params[] = {
    {"alarms.pairs", MBS_PARAM_FIELD(INT, settings, pairs), 400, 1, MAX_PAIRS,
     "How many pairs of unrelated soups to test", nullptr, 20, 1000},
    {"alarms.soup", MBS_PARAM_FIELD(TEXT, settings, soup), 0, 0, 0,
     "The preset or setup file of those soups; friston2013 if empty"},
    {},
};

const mbs_param_group mbs_alarms_params[] = {{params, 0}, {}};

typedef struct pair_task {
    mbs_setup setup;
    uint64_t seed;
    bool keeps_soups;
    mbs_null_simulation soups[2]; // the last frames of the source and the target, if `keeps_soups`
    mbs_decoding decoding;
    mbs_error error;
} pair_task;

typedef struct alarms_scene {
    mbs_scene scene;
    settings settings;
    mbs_setup setup;
    double alarm_counts[TEST_COUNT][MAX_PAIRS + 1]; // cumulative, after 0, 1, ... pairs
    pair_task *latest;
    mbs_job *jobs[MAX_JOBS]; // pair i runs in job i % MAX_JOBS
    pair_task *next;         // finished but not yet displayed
    int64_t started_count;
    bool show_soups; // instead of the tests, while the first pair is the latest
} alarms_scene;

static void test_pair(void *context) {
    pair_task *self = context;
    const mbs_simulation_spec simulation = {&self->setup.soup, &self->setup.blanket, self->seed};
    self->error.status = mbs_decode_independent_soups(&simulation, &self->setup.decode, &self->decoding, &self->error);
    if (self->error.status == MBS_OK && self->keeps_soups) {
        self->error.status =
            mbs_null_simulation_run_pair(&simulation, 1, &self->soups[0], &self->soups[1], &self->error);
    }
}

static void free_pair(void *context) {
    pair_task *task = context;
    if (task != nullptr) {
        mbs_decoding_free(&task->decoding);
        mbs_null_simulation_free(&task->soups[0]);
        mbs_null_simulation_free(&task->soups[1]);
        g_free(task);
    }
}

static void start_pairs(alarms_scene *self) {
    const int64_t prefetch_limit = self->scene.current_frame + MIN(mbs_get_thread_count(), MAX_JOBS);
    for (; self->started_count < MIN(prefetch_limit, self->settings.pairs); self->started_count++) {
        mbs_random seeds = mbs_random_create_stream(self->scene.seed, "alarms", (uint64_t)self->started_count);
        const pair_task task = {self->setup, mbs_random_next_bits(&seeds), self->started_count == 0};
        self->jobs[self->started_count % MAX_JOBS] = mbs_job_start(test_pair, g_memdup2(&task, sizeof task));
    }
}

static void fetch_next(alarms_scene *self, bool wait) {
    start_pairs(self);
    if (self->next == nullptr) {
        self->next = mbs_job_collect(&self->jobs[self->scene.current_frame % MAX_JOBS], wait);
    }
    self->scene.stalled = self->next == nullptr && !self->scene.finished;
}

static bool update_analyses(mbs_scene *scene, mbs_wait_mode) {
    fetch_next((alarms_scene *)scene, false);
    return scene->stalled;
}

static mbs_status advance(mbs_scene *scene, mbs_error *error) {
    alarms_scene *self = (alarms_scene *)scene;
    fetch_next(self, true);
    if (self->next->error.status != MBS_OK) {
        return MBS_FAIL(error, self->next->error.status, "%s", self->next->error.message);
    }
    free_pair(self->latest);
    self->latest = g_steal_pointer(&self->next);
    const int64_t pair_count = ++scene->current_frame;
    self->alarm_counts[PUBLISHED][pair_count] =
        self->alarm_counts[PUBLISHED][pair_count - 1] + (self->latest->decoding.published.p < MBS_DECODE_ALPHA);
    self->alarm_counts[HELDOUT][pair_count] =
        self->alarm_counts[HELDOUT][pair_count - 1] + self->latest->decoding.heldout.detected;
    scene->finished = pair_count == self->settings.pairs;
    fetch_next(self, false);
    return MBS_OK;
}

static void discard_pairs(alarms_scene *self) {
    for (size_t i = 0; i < MAX_JOBS; i++) {
        mbs_job_discard(&self->jobs[i], free_pair);
    }
    free_pair(g_steal_pointer(&self->latest));
    free_pair(g_steal_pointer(&self->next));
}

static mbs_status restart(mbs_scene *scene, mbs_error *error) {
    alarms_scene *self = (alarms_scene *)scene;
    mbs_setup setup;
    MBS_TRY(mbs_setup_load(self->settings.soup[0] != '\0' ? self->settings.soup : "friston2013", &setup, error));
    discard_pairs(self);
    self->setup = setup;
    // The smallest null ensemble that gives an exact test at the 5% level.
    self->setup.decode.method = MBS_DECODE_BOTH;
    self->setup.decode.null_soups = 7;
    self->setup.decode.stop_early = MBS_DECODE_ON;
    scene->current_frame = self->started_count = 0;
    scene->frame_count = self->settings.pairs;
    scene->finished = false;
    scene->stalled = true;
    return MBS_OK;
}

typedef struct card {
    mbs_decoding decoding; // empty before the first pair
    size_t test;
} card;

static mbs_figure *create_example_figure(const void *context) {
    const card *content = context;
    const mbs_heldout *heldout = &content->decoding.heldout;
    const mbs_series *motion = &content->decoding.published.motion;
    const double *curves[2] = {nullptr};
    size_t frame_count = 0;
    if (content->test == PUBLISHED && motion->values != nullptr) {
        curves[0] = mbs_series_get_column(motion, 0);
        curves[1] = mbs_series_get_column(motion, 1);
        frame_count = motion->frame_count;
    } else if (content->test == HELDOUT && heldout->signals != nullptr) {
        const uint32_t column = heldout->truth.signals[heldout->best_index].first_column;
        curves[0] = mbs_series_get_column(&heldout->truth, column);
        curves[1] = mbs_series_get_column(&heldout->predicted, column);
        frame_count = heldout->truth.frame_count;
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){tests[content->test].example_title,
                                                   {"frames", .hidden = true},
                                                   {"motion", .hidden = true},
                                                   .note = frame_count == 0 ? "No pair to show yet." : nullptr});
    for (size_t i = 0; i < 2 && frame_count > 0; i++) {
        mbs_plot(panel, &(mbs_layer){MBS_LINE, i == 0 ? "best particle" : tests[content->test].curve_label,
                                     MIN(frame_count, EXAMPLE_FRAMES), .y = mbs_doubles(curves[i]),
                                     .colour = i == 0 ? MBS_COLOUR_EXTERNAL : tests[content->test].colour});
    }
    return figure;
}

// Draws a dot for each pair, and a star for each false positive.
static void draw_outcome_grid(const alarms_scene *self, size_t test, const mbs_canvas *canvas) {
    const double *counts = self->alarm_counts[test];
    const double count = counts[self->scene.current_frame];
    const double tested_count = (double)self->scene.current_frame;
    mbs_rect content = mbs_rect_inset(mbs_ui_get_bounds(canvas), 14, 8);
    g_autofree char *score = g_strdup_printf("%.0f false alarm%s in %.0f: %.0f%%", count, count == 1 ? "" : "s",
                                             tested_count, 100 * count / fmax(tested_count, 1));
    mbs_ui_draw_text(canvas, mbs_rect_cut(&content, MBS_TOP, 26, 0),
                     (mbs_font){18, tests[test].colour, MBS_ALIGN_LEFT, true}, tests[test].name);
    mbs_ui_draw_text(canvas, mbs_rect_cut(&content, MBS_TOP, 26, 4),
                     (mbs_font){16, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT}, score);
    const size_t pairs = (size_t)self->settings.pairs;
    const size_t columns = 5 * (size_t)ceil(sqrt((double)pairs * content.width / content.height) / 5);
    for (size_t i = 0; i < pairs; i++) {
        const mbs_rect cell = mbs_rect_get_cell(content, columns, (pairs + columns - 1) / columns, i, 0);
        const bool tested = (double)i < tested_count;
        const bool alarm = tested && counts[i + 1] > counts[i];
        const mbs_colour dot_colour = tested ? MBS_COLOUR_SLATE : MBS_COLOUR_GRID;
        mbs_ui_draw_marker(canvas, cell, alarm ? MBS_SHAPE_STAR : MBS_SHAPE_CIRCLE,
                           alarm ? tests[test].colour : dot_colour,
                           fmin(cell.width, cell.height) * (alarm ? 0.36 : 0.2), false);
    }
}

static mbs_figure *create_totals_figure(const void *context) {
    const alarms_scene *self = context;
    const size_t pairs = (size_t)self->settings.pairs;
    double bounds[2][MAX_PAIRS + 1] = {};
    for (size_t n = 1; n <= pairs; n++) {
        for (size_t end = 0; end < 2; end++) {
            unsigned count = (unsigned)bounds[end][n - 1];
            count += mbs_compute_binomial_cdf(count, MBS_DECODE_ALPHA, (unsigned)n) < (end == 0 ? 0.025 : 0.975);
            bounds[end][n] = count;
        }
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){"Cumulative false positives",
                                                                  {"pairs of unrelated soups", 0, (double)pairs},
                                                                  {nullptr, 0, NAN, .integer_ticks = true}});
    mbs_plot(panel, &(mbs_layer){MBS_BAND, "95% binomial interval", pairs + 1, .y = mbs_doubles(bounds[0]),
                                 .y2 = mbs_doubles(bounds[1]), .colour = MBS_COLOUR_MUTED});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "nominal 5% rate", pairs + 1, .y = mbs_linear_sequence(0, MBS_DECODE_ALPHA),
                                 .colour = MBS_COLOUR_MUTED, .dashed = true});
    for (size_t test = 0; test < TEST_COUNT; test++) {
        mbs_plot(panel,
                 &(mbs_layer){MBS_LINE, tests[test].name, (size_t)self->scene.current_frame + 1,
                              .y = mbs_doubles(self->alarm_counts[test]), .colour = tests[test].colour, .width = 2.5});
    }
    return figure;
}

// Draws both soups, and highlights the particles that the tests read from each.
static mbs_figure *create_soups_figure(const void *context) {
    static const char *const titles[] = {"The inside of one soup", "The outside of another"};
    static const mbs_role roles[] = {MBS_ROLE_INTERNAL, MBS_ROLE_EXTERNAL};
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){2});
    for (size_t i = 0; i < 2; i++) {
        const mbs_null_simulation *soup = &((const pair_task *)context)->soups[i];
        const mbs_partition *partition = &soup->blanket.partition;
        const uint32_t count = partition->count[roles[i]];
        g_autofree float *positions = mbs_frame_project_positions(mbs_history_get_last_frame(soup->history));
        g_autofree float *members = mbs_gather_positions(positions, partition->members[roles[i]], count);
        mbs_panel_spec spec =
            mbs_bounds_make_panel_spec(mbs_compute_bounds(positions, partition->particle_count), titles[i]);
        spec.x = (mbs_plot_axis){nullptr, spec.x.min, spec.x.max, .hidden = true};
        spec.y = (mbs_plot_axis){nullptr, spec.y.min, spec.y.max, .hidden = true};
        mbs_panel *panel = mbs_figure_panel(figure, &spec);
        mbs_plot(panel,
                 &(mbs_layer){MBS_POINTS, "not used", partition->particle_count, mbs_strided_floats(positions, 2),
                              mbs_strided_floats(positions + 1, 2), .colour = MBS_COLOUR_FAINT, .width = 2});
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, mbs_role_name(roles[i]), count, mbs_strided_floats(members, 2),
                                     mbs_strided_floats(members + 1, 2), .colour = mbs_role_get_colour(roles[i]),
                                     .shape = mbs_role_get_shape(roles[i]), .width = 4});
    }
    return figure;
}

static mbs_status toggle_soups(void *scene, mbs_action_call *call, mbs_error *) {
    ((alarms_scene *)scene)->show_soups = call->on;
    return MBS_OK;
}

static const mbs_action actions[] = {
    {"show soups", .run = toggle_soups, .inverse_command = "hide soups", .display_only = true},
    {},
};

static void draw(mbs_scene *scene, mbs_ui *ui, mbs_rect area) {
    const alarms_scene *self = (const alarms_scene *)scene;
    if (self->show_soups && scene->current_frame == 1) {
        mbs_ui_add_figure(ui, area, MBS_TILE_CARD, scene->version, create_soups_figure, self->latest);
        return;
    }
    const mbs_rect totals = mbs_rect_is_portrait(area)
                                ? mbs_rect_cut(&area, MBS_BOTTOM, 0.3 * area.height, MBS_GAP)
                                : mbs_rect_cut(&area, MBS_RIGHT, (area.width - 2 * MBS_GAP) / 3, MBS_GAP);
    for (size_t test = 0; test < TEST_COUNT; test++) {
        mbs_rect column = mbs_rect_get_cell(area, TEST_COUNT, 1, test, MBS_GAP);
        const mbs_rect example_rect = mbs_rect_cut(&column, MBS_BOTTOM, 0.42 * area.height, MBS_GAP);
        const mbs_canvas *canvas = mbs_ui_begin_tile(ui, column, MBS_TILE_CARD, scene->version);
        if (canvas != nullptr) {
            draw_outcome_grid(self, test, canvas);
        }
        mbs_ui_add_figure(ui, example_rect, MBS_TILE_CARD, scene->version, create_example_figure,
                          &(card){self->latest != nullptr ? self->latest->decoding : (mbs_decoding){}, test});
    }
    mbs_ui_add_figure(ui, totals, MBS_TILE_CARD, scene->version, create_totals_figure, self);
}

static bool get_info(size_t index, mbs_scene_info *info) {
    *info = (mbs_scene_info){"false-alarms", "Two tests, on soups with nothing to find"};
    return index == 0;
}

static mbs_status create(const char *, mbs_scene **scene, mbs_error *) {
    alarms_scene *self = g_new0(alarms_scene, 1);
    mbs_params_reset(mbs_alarms_params, &self->settings);
    self->scene = (mbs_scene){.credit = self->setup.about.credit,
                              .hint = "Each dot pairs the inside of one soup with the outside of another.",
                              .actions = actions,
                              .params = mbs_alarms_params,
                              .values = &self->settings,
                              .frame_rate = 15,
                              .frame_label = "pair"};
    *scene = &self->scene;
    return MBS_OK;
}

static void destroy(mbs_scene *scene) {
    discard_pairs((alarms_scene *)scene);
    g_free(scene);
}

const mbs_scene_kind mbs_alarms_scene_kind = {
    .heading = "Statistics",
    .get_info = get_info,
    .create = create,
    .destroy = destroy,
    .restart = restart,
    .advance = advance,
    .draw = draw,
    .update_analyses = update_analyses,
};
