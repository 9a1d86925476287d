// Figures and prose of the stage `lesion`.
#include "report/soup_figures.h"
#include "report/stage.h"

// More paths than this overplot the panel.
constexpr uint32_t MAX_PATHS_PER_ROLE = 64;

typedef struct trajectory_view {
    const mbs_lesions *lesions;
    const mbs_partition *partition;
    double box_size;
    mbs_bounds bounds;
    double radius; // of a marker
} trajectory_view;

static mbs_bounds compute_common_bounds(const mbs_lesions *lesions) {
    g_autoptr(GArray) positions = g_array_new(false, false, 2 * sizeof(float));
    for (size_t i = 0; i <= lesions->count; i++) {
        const mbs_lesion_trajectory *trajectory =
            i == 0 ? &lesions->intact_trajectory : &lesions->lesion[i - 1].trajectory;
        if (trajectory->member_positions != nullptr) {
            g_array_append_vals(positions, trajectory->member_positions,
                                (guint)lesions->sample_count * lesions->cluster.member_count);
        }
    }
    return mbs_compute_bounds(&g_array_index(positions, float, 0), positions->len);
}

static void plot_paths(mbs_panel *panel, const trajectory_view *view, const mbs_lesion_trajectory *trajectory) {
    const mbs_integrity *cluster = &view->lesions->cluster;
    const size_t stride = 2 * (size_t)cluster->member_count;
    uint32_t path_count[MBS_ROLE_COUNT] = {};
    for (size_t i = cluster->member_count; i-- > 0;) {
        const mbs_role role = view->partition->role[cluster->members[i]];
        if (path_count[role]++ >= MAX_PATHS_PER_ROLE) {
            continue;
        }
        g_autofree char *name = g_strdup_printf("trajectory of %u", cluster->members[i]);
        const float *path = trajectory->member_positions + 2 * i;
        mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, view->lesions->sample_count, mbs_strided_floats(path, stride),
                                     mbs_strided_floats(path + 1, stride), .name = name,
                                     .colour = mbs_role_get_colour(role), .opacity = 0.55, .width = 0.8});
    }
}

// Plots each particle at its periodic image nearest to the panel's centre, omitting distant ones.
static void plot_final_positions(mbs_panel *panel, const trajectory_view *view,
                                 const mbs_lesion_trajectory *trajectory) {
    const uint32_t particle_count = view->partition->particle_count;
    const mbs_bounds bounds = view->bounds;
    const double centre[2] = {(bounds.left + bounds.right) / 2, (bounds.bottom + bounds.top) / 2};
    const double max_offset = 0.75 * fmax(bounds.right - bounds.left, bounds.top - bounds.bottom);
    g_autofree float *positions = g_new(float, 2 * (size_t)particle_count);
    for (size_t i = 0; i < 2 * (size_t)particle_count; i++) {
        const double offset = mbs_apply_minimum_image(view->box_size, trajectory->final_positions[i] - centre[i % 2]);
        positions[i] = fabs(offset) < max_offset ? (float)(centre[i % 2] + offset) : NAN;
    }
    const mbs_integrity *cluster = &view->lesions->cluster;
    const float *last_sample =
        trajectory->member_positions + 2 * (view->lesions->sample_count - 1) * cluster->member_count;
    for (size_t i = 0; i < cluster->member_count; i++) {
        memcpy(&positions[2 * (size_t)cluster->members[i]], &last_sample[2 * i], 2 * sizeof(float));
    }
    mbs_plot_particles(panel, &(mbs_particle_layer){particle_count, positions, view->partition->role,
                                                    trajectory->closed, .radius = view->radius});
}

static void add_trajectory_panel(mbs_figure *figure, const trajectory_view *view, const char *title,
                                 const mbs_lesion_trajectory *trajectory, const char *skip_reason) {
    mbs_panel_spec spec = mbs_bounds_make_panel_spec(view->bounds, title);
    spec.note = skip_reason;
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    if (skip_reason == nullptr) {
        plot_paths(panel, view, trajectory);
        plot_final_positions(panel, view, trajectory);
    }
}

static mbs_figure *create_trajectory_figure(const mbs_lesions *lesions, const mbs_partition *partition,
                                            double box_size) {
    const size_t columns = lesions->count < MBS_MAX_LESIONS ? 2 : 3;
    mbs_figure *figure =
        mbs_figure_new(&(mbs_figure_spec){columns, .height = columns == 2 ? 720 : 520, .shared_legend = true});
    const trajectory_view view = {lesions, partition, box_size, compute_common_bounds(lesions), 6.0 / (double)columns};
    add_trajectory_panel(figure, &view, "Intact", &lesions->intact_trajectory, nullptr);
    for (size_t i = 0; i < lesions->count; i++) {
        const mbs_lesion *lesion = &lesions->lesion[i];
        add_trajectory_panel(
            figure, &view,
            mbs_figure_format_text(figure, "%c%s lesion", g_ascii_toupper(lesion->name[0]), lesion->name + 1),
            &lesion->trajectory, lesion->skipped);
    }
    return figure;
}

static const struct {
    const char *label;
    mbs_colour colour;
    mbs_shape shape;
} arm_styles[MBS_ARM_COUNT] = {
    [MBS_ARM_LESION] = {"lesion", MBS_COLOUR_FOREGROUND, MBS_SHAPE_CIRCLE},
    [MBS_ARM_INTACT] = {"intact", MBS_COLOUR_MUTED, MBS_SHAPE_CIRCLE},
    [MBS_ARM_SHAM] = {"external sham", MBS_COLOUR_GREEN, MBS_SHAPE_SQUARE},
    [MBS_ARM_INSIDE_SHAM] = {"within-cluster sham", MBS_COLOUR_PURPLE, MBS_SHAPE_TRIANGLE},
};

// In the order of mbs_lesions.lesion.
static const mbs_colour lesion_colours[MBS_MAX_LESIONS] = {MBS_COLOUR_ACTIVE, MBS_COLOUR_SENSORY, MBS_COLOUR_INTERNAL,
                                                           MBS_COLOUR_FOREGROUND};
static const mbs_shape lesion_shapes[MBS_MAX_LESIONS] = {MBS_SHAPE_ACTIVE, MBS_SHAPE_SENSORY, MBS_SHAPE_INTERNAL,
                                                         MBS_SHAPE_STAR};

static const char *get_measure_label(mbs_measure measure) {
    static const char *const labels[MBS_MEASURE_COUNT] = {
        "Neighbour retention", "Retention, spared pairs", "Relative radius",       "Survival time (frames)",
        "Amplitude of q1",     "Synchrony of q1",         "Held-out correlation r"};
    return labels[measure];
}

static bool is_measured(const mbs_lesions *lesions, mbs_measure measure) {
    for (size_t i = 0; i < lesions->count; i++) {
        if (mbs_lesion_measured(&lesions->lesion[i], measure)) {
            return true;
        }
    }
    return false;
}

static mbs_figure *create_retention_figure(const mbs_lesions *lesions) {
    if (!is_measured(lesions, MBS_MEASURE_RETENTION)) {
        return nullptr;
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){lesions->count, .height = 270, .shared_legend = true});
    for (size_t i = 0; i < lesions->count; i++) {
        const mbs_lesion *lesion = &lesions->lesion[i];
        const char *y_label = i == 0 ? get_measure_label(MBS_MEASURE_RETENTION) : nullptr;
        mbs_panel *panel = mbs_figure_panel(
            figure,
            &(mbs_panel_spec){mbs_figure_format_text(figure, "%c%s lesion (n = %u)", g_ascii_toupper(lesion->name[0]),
                                                     lesion->name + 1, lesion->closed_count[MBS_ARM_LESION]),
                              .x = {"time after lesion (frames)"}, .y = {y_label, 0, 1.02}});
        for (size_t arm = MBS_ARM_COUNT; lesion->skipped == nullptr && arm-- > 0;) {
            mbs_plot(panel, &(mbs_layer){MBS_LINE, arm_styles[arm].label, lesions->sample_count,
                                         mbs_doubles(lesions->sample_frame), mbs_doubles(lesion->retention[arm]),
                                         .colour = arm_styles[arm].colour, .width = arm == MBS_ARM_LESION ? 2.2 : 1.2,
                                         .dashed = arm == MBS_ARM_INTACT});
        }
    }
    return figure;
}

// Points with error bars. `style` provides the label, count, x, colour and shape.
static void plot_estimates(mbs_panel *panel, mbs_layer style, const mbs_estimate *estimates) {
    const size_t stride = sizeof *estimates / sizeof(double);
    g_autofree char *name = g_strconcat(style.label, ", confidence interval", nullptr);
    mbs_plot(panel,
             &(mbs_layer){MBS_ERROR_BARS, nullptr, style.count, style.x, mbs_strided_doubles(&estimates->low, stride),
                          .y2 = mbs_strided_doubles(&estimates->high, stride), .name = name, .colour = style.colour,
                          .width = 1});
    style.mark = MBS_POINTS;
    style.y = mbs_strided_doubles(&estimates->mean, stride);
    mbs_plot(panel, &style);
}

static void add_effect_panel(mbs_figure *figure, const mbs_lesions *lesions, mbs_measure measure) {
    const char *names[MBS_MAX_LESIONS + 1] = {nullptr};
    for (size_t i = 0; i < lesions->count; i++) {
        names[i] = lesions->lesion[i].name;
    }
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){get_measure_label(measure),
                                  .x = {nullptr, -0.5, (double)lesions->count - 0.5, .categories = names}});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, nullptr, 1, .y = mbs_constant(0), .name = "no effect",
                                 .colour = MBS_COLOUR_MUTED, .width = 1});
    for (size_t arm = MBS_ARM_INTACT; arm < MBS_ARM_COUNT; arm++) {
        mbs_estimate effects[MBS_MAX_LESIONS];
        for (size_t i = 0; i < lesions->count; i++) {
            const mbs_lesion *lesion = &lesions->lesion[i];
            effects[i] =
                lesion->skipped == nullptr ? lesion->effect[measure].difference[arm] : (mbs_estimate){NAN, NAN, NAN};
        }
        plot_estimates(panel,
                       (mbs_layer){.label = mbs_figure_format_text(figure, "lesion − %s", arm_styles[arm].label),
                                   .count = lesions->count,
                                   .x = mbs_linear_sequence(0.22 * ((double)arm - MBS_ARM_SHAM), 1),
                                   .colour = arm_styles[arm].colour,
                                   .shape = arm_styles[arm].shape},
                       effects);
    }
}

static void add_dose_panel(mbs_figure *figure, const mbs_lesions *lesions, mbs_measure measure) {
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){get_measure_label(measure), .x = {"fraction closed", -0.05, 1.05}});
    for (size_t i = 0; i < lesions->count; i++) {
        const mbs_lesion *lesion = &lesions->lesion[i];
        if (lesion->skipped != nullptr) {
            continue;
        }
        const mbs_estimate *curve = lesion->effect[measure].dose;
        const mbs_layer style = {.label = lesion->name,
                                 .count = lesions->dose_count + 1,
                                 .x = mbs_linear_sequence(0, 1.0 / lesions->dose_count),
                                 .colour = lesion_colours[i],
                                 .shape = lesion_shapes[i]};
        mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, style.count, style.x,
                                     mbs_strided_doubles(&curve->mean, sizeof *curve / sizeof(double)),
                                     .colour = style.colour, .decoration = true});
        plot_estimates(panel, style, curve);
    }
}

// One panel for each available measure; nullptr if there is none.
static mbs_figure *create_measure_figure(const mbs_lesions *lesions,
                                         void (*add_panel)(mbs_figure *, const mbs_lesions *, mbs_measure)) {
    mbs_figure *figure = nullptr;
    for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
        if (!is_measured(lesions, measure)) {
            continue;
        }
        if (figure == nullptr) {
            const double height = is_measured(lesions, MBS_MEASURE_DECODING) ? 640 : 440;
            figure = mbs_figure_new(&(mbs_figure_spec){3, .height = height, .shared_legend = true});
        }
        add_panel(figure, lesions, measure);
    }
    return figure;
}

static void add_number_cell(mbs_report *report, double number) {
    mbs_report_add_cell(report, isnan(number) ? "–" : "%.3g", number);
}

static void add_table_row(mbs_report *report, const mbs_lesion *lesion, mbs_measure measure) {
    const mbs_lesion_effect *effect = &lesion->effect[measure];
    mbs_report_add_cell(report, "%s", get_measure_label(measure));
    mbs_report_add_cell(report, "%s", lesion->name);
    for (size_t arm = 0; arm < MBS_ARM_COUNT; arm++) {
        add_number_cell(report, effect->value[arm].mean);
    }
    const mbs_estimate difference = effect->difference[MBS_ARM_SHAM];
    if (isnan(difference.low)) {
        add_number_cell(report, difference.mean);
    } else {
        mbs_report_add_cell(report, "%.3g (%.3g to %.3g)", difference.mean, difference.low, difference.high);
    }
    add_number_cell(report, effect->p);
    add_number_cell(report, effect->p_corrected);
}

static void add_table(mbs_report *report, const mbs_lesions *lesions) {
    mbs_report_add_table(report, "All measures by lesion",
                         (const char *const[]){"Measure", "Lesion", "Lesioned", "Intact", "External sham",
                                               "Within-cluster sham", "Lesion − external sham (90% CI)", "p",
                                               "Corrected p", nullptr});
    for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
        for (size_t i = 0; i < lesions->count; i++) {
            if (mbs_lesion_measured(&lesions->lesion[i], measure)) {
                add_table_row(report, &lesions->lesion[i], measure);
            }
        }
    }
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_lesions *lesions = &experiment->lesions;
    mbs_report_figure(report,
                      create_trajectory_figure(lesions, &experiment->blanket.partition,
                                               mbs_soup_get_box_size(&experiment->setup.soup)),
                      "lesions", "Trajectories with and without lesions",
                      "Trajectories and final positions of the cluster's particles over %d frames in the first "
                      "replicate. All runs start from the same state and use the same noise realisation. Colours "
                      "indicate roles at the time of the lesion; open symbols are closed particles.",
                      experiment->setup.lesion.frames);
    mbs_report_figure(
        report, create_retention_figure(lesions), "lesion-retention", "Neighbour retention after each lesion",
        "Fraction of the cluster's %zu neighbour pairs (open particles at a distance below %g at the time of "
        "the lesion) that have neither separated nor collapsed to less than half their distance, averaged "
        "over runs; n is the number of particles closed. A sham lesion closes the same number of "
        "particles, sampled at random from the external particles or from within the cluster.",
        lesions->cluster.pair_count, lesions->cluster.range);
    mbs_report_figure(report, create_measure_figure(lesions, add_effect_panel), "lesion-effects", "Lesion effect sizes",
                      "Differences between each lesion and each control. The 90%% intervals against the external "
                      "sham invert the permutation test; the others are 95%% intervals of paired differences under "
                      "the same noise realisation. Spared pairs "
                      "contain no lesioned particle. Survival time is the last frame at which "
                      "neighbour retention was at least %g%%. Amplitude and synchrony are computed "
                      "over the second half of the run; both decrease under oscillator death.",
                      100 * experiment->setup.lesion.survival);
    if (lesions->dose_count > 1) {
        mbs_report_figure(report, create_measure_figure(lesions, add_dose_panel), "lesion-doses",
                          "Dose–response curves",
                          "Each measure against the fraction of a role's open particles that is closed, sampled "
                          "at random, with 95%% confidence intervals over replicates.");
    }
    mbs_report_add_text(report,
                        "Each p-value is from an exact one-sided permutation test of %u lesioned runs against %u "
                        "external shams, each with an independent noise realisation. The interval inverts that "
                        "test, so it lies entirely on the side of harm if and only if p ≤ 0.05. Harm is reported if "
                        "a measure is significant after the Westfall–Young correction for all lesions and measures, "
                        "and at least %g%% worse than in both the intact run and the sham. The inference applies to "
                        "this realisation only; a sweep over seeds estimates its generality.",
                        lesions->replicate_count, lesions->sham_count, 100 * MBS_LESION_MIN_EFFECT);
    add_table(report, lesions);
}

// The measures that one clause of the headline covers.
typedef struct outcome_group {
    mbs_measure first, last;
    const char *singular, *plural;
} outcome_group;

static const outcome_group outcome_groups[] = {
    {MBS_MEASURE_RETENTION, MBS_MEASURE_SURVIVAL, "disrupts the cluster", "disrupt the cluster"},
    {MBS_MEASURE_AMPLITUDE, MBS_MEASURE_AMPLITUDE, "reduces amplitude", "reduce amplitude"},
    {MBS_MEASURE_SYNCHRONY, MBS_MEASURE_SYNCHRONY, "reduces synchrony", "reduce synchrony"},
    {MBS_MEASURE_DECODING, MBS_MEASURE_DECODING, "reduces decoding", "reduce decoding"},
};

// Appends a clause such as "the active and sensory lesions reduce synchrony", if any lesion does.
static void append_clause(GString *text, const mbs_lesions *lesions, const outcome_group *group) {
    const char *names[MBS_MAX_LESIONS];
    size_t count = 0;
    for (size_t i = 0; i < lesions->count; i++) {
        bool is_harmful = false;
        for (mbs_measure measure = group->first; measure <= group->last; measure++) {
            is_harmful |= mbs_lesion_is_harmful(&lesions->lesion[i], measure);
        }
        names[count] = lesions->lesion[i].name;
        count += is_harmful;
    }
    if (count == 0) {
        return;
    }
    g_string_append_printf(text, "%s %s", text->len > 0 ? "; the" : "The", names[0]);
    for (size_t i = 1; i < count; i++) {
        g_string_append_printf(text, "%s%s", i + 1 < count ? ", " : " and ", names[i]);
    }
    g_string_append_printf(text, count > 1 ? " lesions %s" : " lesion %s", count > 1 ? group->plural : group->singular);
}

static void write_headline(const mbs_lesions *lesions, mbs_finding *finding) {
    g_autoptr(GString) clauses = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(outcome_groups); i++) {
        append_clause(clauses, lesions, &outcome_groups[i]);
    }
    bool is_tested = false;
    for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
        is_tested |= is_measured(lesions, measure);
    }
    if (clauses->len >= sizeof finding->headline - 1) {
        mbs_finding_set_headline(finding, MBS_VERDICT_DETECTED,
                                 "Several lesions harm several outcomes, as listed below.");
    } else if (clauses->len > 0) {
        mbs_finding_set_headline(finding, MBS_VERDICT_DETECTED, "%s.", clauses->str);
    } else if (!is_tested) {
        mbs_finding_set_headline(finding, MBS_VERDICT_UNTESTED, "The lesions could not be tested.");
    } else if (!mbs_lesions_can_detect(lesions)) {
        mbs_finding_set_headline(finding, MBS_VERDICT_UNTESTED,
                                 "There are too few runs to reach significance; increase lesion.replicates.");
    } else {
        mbs_finding_set_headline(finding, MBS_VERDICT_NONE,
                                 "No lesion was shown to harm this cluster's structure%s; other seeds may differ.",
                                 is_measured(lesions, MBS_MEASURE_DECODING) ? ", oscillation or decoding"
                                                                            : " or oscillation");
    }
}

static void describe_measure(const mbs_lesion *lesion, mbs_measure measure, const char *separator,
                             mbs_finding *finding) {
    static const char *const labels[MBS_MEASURE_COUNT] = {
        "retention", "retention of spared pairs", "relative radius", "survival time", "amplitude", "synchrony",
        "decoding r"};
    const mbs_lesion_effect *effect = &lesion->effect[measure];
    const int digits = measure == MBS_MEASURE_SURVIVAL ? 0 : 2;
    const bool is_small = effect->p_corrected <= MBS_LESION_ALPHA && !mbs_lesion_is_harmful(lesion, measure);
    mbs_finding_append_detail(finding, "%s%s %.*f (sham %.*f, p = %.2g%s)", separator, labels[measure], digits,
                              effect->value[MBS_ARM_LESION].mean, digits, effect->value[MBS_ARM_SHAM].mean,
                              effect->p_corrected, is_small ? ", below the minimum effect size" : "");
}

// Lists retention, decoding, and each other measure that adds to the verdict.
static void describe_lesion(const mbs_lesion *lesion, mbs_finding *finding) {
    if (lesion->skipped != nullptr) {
        mbs_finding_append_detail(finding, "\n%s: skipped. %s", lesion->name, lesion->skipped);
        return;
    }
    mbs_finding_append_detail(finding, "\n%s, %u closed", lesion->name, lesion->closed_count[MBS_ARM_LESION]);
    if (lesion->closed_count[MBS_ARM_SHAM] < lesion->closed_count[MBS_ARM_LESION]) {
        mbs_finding_append_detail(finding, " (the sham closes all %u open external particles)",
                                  lesion->closed_count[MBS_ARM_SHAM]);
    }
    const char *separator = ": ";
    for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
        const bool is_redundant =
            measure <= MBS_MEASURE_SURVIVAL && mbs_lesion_is_harmful(lesion, MBS_MEASURE_RETENTION);
        if (mbs_lesion_measured(lesion, measure) &&
            (measure == MBS_MEASURE_RETENTION || measure == MBS_MEASURE_DECODING ||
             (mbs_lesion_is_harmful(lesion, measure) && !is_redundant))) {
            describe_measure(lesion, measure, separator, finding);
            separator = "; ";
        }
    }
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_lesions *lesions = &experiment->lesions;
    write_headline(lesions, finding);
    const char *transmitted =
        lesions->closure == MBS_CLOSURE_ALL ? "neither chemical states nor forces" : "forces but not chemical states";
    mbs_finding_append_detail(
        finding, "A closed particle transmits %s. A sham lesion closes the same number of external particles. ",
        experiment->setup.soup.model.text[0] != '\0' ? "only the terms in the model's sum_all()" : transmitted);
    if (lesions->cluster.pair_count == 0) {
        mbs_finding_append_detail(finding, "The cluster contains no neighbour pairs, so retention is undefined. ");
    } else {
        mbs_finding_append_detail(finding,
                                  "After %.0f frames, the intact cluster (internal and blanket particles) retains %.2f "
                                  "of its neighbour pairs. ",
                                  lesions->sample_frame[lesions->sample_count - 1],
                                  lesions->intact_retention[lesions->sample_count - 1]);
    }
    mbs_finding_append_detail(finding, "The p-values are corrected for all lesions and measures:");
    for (size_t i = 0; i < lesions->count; i++) {
        describe_lesion(&lesions->lesion[i], finding);
    }
}

const mbs_stage_report mbs_lesion_report = {"Lesions", "Lesion experiments", write_finding, add_details};
