// The registry of view descriptors, and an agent's report.
#include "report/agents/charts.h"
#include "report/experiment.h"

const mbs_agent_role_style mbs_agent_role_styles[MBS_AGENT_ROLE_COUNT] = {
    {"External", MBS_COLOUR_EXTERNAL, MBS_SHAPE_EXTERNAL},
    {"Sensory", MBS_COLOUR_SENSORY, MBS_SHAPE_SENSORY},
    {"Internal", MBS_COLOUR_INTERNAL, MBS_SHAPE_INTERNAL},
    {"Active", MBS_COLOUR_ACTIVE, MBS_SHAPE_ACTIVE},
};

const mbs_agent_view_descriptor *mbs_agent_get_view_descriptor(const mbs_agent_kind *kind) {
    static const mbs_agent_view_descriptor *const descriptors[] = {
        &mbs_reaching_view, &mbs_writing_view, &mbs_observing_view, &mbs_saccades_view,
        &mbs_duet_view,     &mbs_weather_view, &mbs_tmaze_view,     &mbs_maze_view,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        if (g_str_equal(descriptors[i]->name, kind->name)) {
            return descriptors[i];
        }
    }
    return &mbs_model_view;
}

mbs_figure *mbs_agent_create_figure(const mbs_agent_chart *chart, const mbs_agent_view *view) {
    mbs_figure_spec spec = chart->spec;
    spec.height = spec.height > 0 ? spec.height : 260;
    mbs_figure *figure = mbs_figure_new(&spec);
    chart->plot(figure, view);
    return figure;
}

mbs_status mbs_agent_report_write(const mbs_agent *agent, const char *name, const char *directory, mbs_error *error) {
    const mbs_agent_kind *kind = agent->setup.kind;
    const mbs_agent_view_descriptor *descriptor = mbs_agent_get_view_descriptor(kind);
    g_autofree char *title =
        kind->seeded ? g_strdup_printf("%s, seed %" G_GUINT64_FORMAT, name, agent->setup.seed) : g_strdup(name);
    g_autofree char *subtitle = g_strconcat(kind->summary, " — ", kind->credit, nullptr);
    mbs_report *report = mbs_report_new(title, subtitle);
    mbs_report_add_section(report, "Result");
    mbs_report_add_finding(report, MBS_TONE_NEUTRAL, agent->headline, "%s", agent->detail);
    mbs_report_add_section(report, "The agent");
    mbs_report_add_text(report, "%s", descriptor->description);
    mbs_report_add_table(report, nullptr, (const char *const[]){"States", "In this model", nullptr});
    for (size_t part = 0; part < MBS_AGENT_ROLE_COUNT; part++) {
        mbs_report_add_cell(report, "%s", mbs_agent_role_styles[part].name);
        mbs_report_add_cell(report, "%s", descriptor->role_descriptions[part]);
    }
    mbs_report_add_section(report, "Figures");
    for (const mbs_agent_chart *const *chart = descriptor->charts; *chart != nullptr; chart++) {
        mbs_report_figure(report, mbs_agent_create_figure(*chart, &(mbs_agent_view){agent, 1}), (*chart)->name,
                          (*chart)->title, "%s", (*chart)->caption);
    }
    mbs_report_add_section(report, "Setup");
    mbs_report_add_settings(report, kind->table, &agent->setup.config);
    const mbs_status status = mbs_report_write(report, directory, error);
    mbs_report_free(report);
    return status;
}
