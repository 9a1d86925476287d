// A live panel of variational free energy and surprisal.
#include "analysis/common/selection.h"
#include "analysis/inference/inference.h"
#include "analysis/stage.h"
#include "lab/soup/view_plugin.h"
#include "report/stages/inference.h"

constexpr int SHOWN_FRAMES = 256;

static size_t get_frame_count(const mbs_setup *setup) {
    return (size_t)MBS_STAGE_CONFIG(setup, inference)->frames;
}

static void *fit_model(const mbs_view *view) {
    mbs_inference model;
    return mbs_inference_run(view->history, view->blanket, MBS_STAGE_CONFIG(view->setup, inference), &model, nullptr) ==
                   MBS_OK
               ? g_memdup2(&model, sizeof model)
               : nullptr;
}

static void free_model(void *model) {
    mbs_inference_free(model);
    g_free(model);
}

static const mbs_background_analysis inference_analysis = {get_frame_count, false, 64, fit_model, free_model};

static mbs_figure *create_energy_figure(const mbs_view *view) {
    const char *title = view->lesioned ? "Free energy, lesioned" : "Free energy";
    // A lesioned creature is evaluated under its intact twin's model.
    const mbs_inference *model = view->intact_view != nullptr ? view->intact_view->result : view->result;
    if (view->insufficient_capacity) {
        return mbs_create_placeholder_figure(title,
                                             "The window keeps too few frames of a soup this large to fit a model.");
    }
    if (view->frame_count < MBS_INFERENCE_MIN_FRAMES) {
        return mbs_create_placeholder_figure(title, "Gathering frames to learn from…");
    }
    if (model == nullptr) {
        return mbs_create_placeholder_figure(title, "No model yet: it needs states that vary.");
    }
    mbs_energy_series series = {};
    mbs_samples samples;
    if (mbs_samples_read_history(view->history, view->frame_count, SHOWN_FRAMES, &model->selection, &samples,
                                 nullptr) == MBS_OK) {
        (void)mbs_inference_compute_energy(model, &samples, &series, nullptr);
        mbs_samples_free(&samples);
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){title, {"frame"}, {"nats"}});
    mbs_plot_energy(panel, &series, (double)mbs_view_get_frame(view)->index + 1 - (double)series.frame_count);
    mbs_plot_lesion_mark(panel, view);
    mbs_energy_series_free(&series);
    return figure;
}

const mbs_view_plugin mbs_energy_plugin = {"energy",
                                           "Free energy",
                                           "9",
                                           "Free energy beside surprisal, under a model of the creature's past",
                                           &inference_analysis,
                                           create_energy_figure};
