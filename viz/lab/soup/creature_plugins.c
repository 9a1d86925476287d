// View plugins for creature tracking, role confidence and nested blankets.
#include "analysis/choices/choices.h"
#include "analysis/nesting/nesting.h"
#include "analysis/stage.h"
#include "lab/soup/view_plugin.h"

#include "report/stages/tracking.h"

static size_t get_tracking_frame_count(const mbs_setup *setup) {
    return mbs_tracking_count_frames(&setup->blanket, MBS_STAGE_CONFIG(setup, tracking));
}

static void *run_tracking(const mbs_view *view) {
    mbs_tracking result;
    const mbs_status status = mbs_tracking_find(view->history, &view->setup->blanket,
                                                MBS_STAGE_CONFIG(view->setup, tracking), &result, nullptr);
    return status == MBS_OK ? g_memdup2(&result, sizeof result) : nullptr;
}

static void free_tracking(void *result) {
    mbs_tracking_free(result);
    g_free(result);
}

static const mbs_background_analysis tracking_analysis = {get_tracking_frame_count, true, 16, run_tracking,
                                                          free_tracking};

static mbs_figure *create_lifetime_figure(const mbs_view *view) {
    const mbs_tracking *tracking = view->result;
    const char *title = view->lesioned ? "Roles over time, lesioned" : "Roles over time";
    if (view->insufficient_capacity) {
        return mbs_create_placeholder_figure(title, "The window keeps too few frames of a soup this large.");
    }
    if (tracking == nullptr || tracking->sample_count < 2) {
        return mbs_create_placeholder_figure(title, "Gathering frames…");
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    if (tracking->alive) {
        title = mbs_figure_format_text(figure, "Roles over time: age %" G_GINT64_FORMAT "%s",
                                       tracking->lifespans[0].duration, tracking->lifespans[0].first == 0 ? "+" : "");
    }
    mbs_add_tracking_panel(figure, title, tracking, view->names);
    return figure;
}

// The result of each colouring's analysis is one float per particle.
static void copy_values(const mbs_view *view, float *values) {
    if (view->result != nullptr) {
        memcpy(values, view->result, mbs_view_get_frame(view)->particle_count * sizeof *values);
    }
}

// The sensitivity analysis uses at most two windows.
static size_t get_confidence_frame_count(const mbs_setup *setup) {
    return 2 * (size_t)setup->blanket.window;
}

static void *compute_confidence(const mbs_view *view) {
    mbs_choices choices;
    if (mbs_choices_find(view->history, view->blanket, &view->setup->blanket, &choices, nullptr) != MBS_OK) {
        return nullptr;
    }
    float *values = g_new(float, choices.particle_count);
    for (uint32_t i = 0; i < choices.particle_count; i++) {
        values[i] = (float)choices.confidence[i];
    }
    mbs_choices_free(&choices);
    return values;
}

static const mbs_background_analysis confidence_analysis = {get_confidence_frame_count, true, 32, compute_confidence,
                                                            g_free};

static mbs_colour_scale colour_by_confidence(const mbs_view *view, float *values) {
    copy_values(view, values);
    return (mbs_colour_scale){"role confidence", 0, 1};
}

static size_t get_nesting_frame_count(const mbs_setup *) {
    return 1;
}

// A group's hue comes from its lowest particle index, which is more stable than the group index.
static void *find_second_level(const mbs_view *view) {
    mbs_nesting_config config = *MBS_STAGE_CONFIG(view->setup, nesting);
    config.levels = 2;
    mbs_nesting nesting;
    if (mbs_nesting_find(&view->blanket->graph, nullptr, &view->setup->blanket, &config, nullptr, &nesting, nullptr) !=
        MBS_OK) {
        return nullptr;
    }
    const mbs_nesting_level *level = &nesting.levels[1];
    float *values = g_new(float, nesting.particle_count);
    g_autofree mbs_colour *hues = g_new0(mbs_colour, level->creatures.creature_count + 1);
    for (uint32_t i = 0; i < nesting.particle_count; i++) {
        const uint32_t group = nesting.level_count == 2 ? level->creatures.group[level->unit[i]] : 0;
        if (group < level->creatures.creature_count && hues[group] == 0) {
            hues[group] = (mbs_colour)(MBS_COLOUR_BLUE + i % MBS_HUE_COUNT);
        }
        values[i] = group < level->creatures.creature_count ? (float)hues[group] : NAN;
    }
    mbs_nesting_free(&nesting);
    return values;
}

static const mbs_background_analysis nesting_analysis = {get_nesting_frame_count, false, 64, find_second_level, g_free};

static mbs_colour_scale colour_by_nesting(const mbs_view *view, float *values) {
    copy_values(view, values);
    return (mbs_colour_scale){"second-level blankets", .map = MBS_MAP_PALETTE};
}

const mbs_view_plugin mbs_lifetime_plugin = {"lifetime",
                                             "Lifetime",
                                             "5",
                                             "The creature's roles over time, and its age",
                                             &tracking_analysis,
                                             create_lifetime_figure};

const mbs_view_plugin mbs_confidence_plugin = {"confidence",
                                               "Confidence",
                                               "K",
                                               "Colour by how often other settings give the same role",
                                               &confidence_analysis,
                                               .compute_colours = colour_by_confidence};

const mbs_view_plugin mbs_nesting_plugin = {"nests",
                                            "Nests",
                                            "J",
                                            "Colour the creatures that are made of creatures",
                                            &nesting_analysis,
                                            .compute_colours = colour_by_nesting};
