// The live decoder: a panel of observed and predicted motion, and a colouring by predictability.
#include "lab/soup/prediction.h"

constexpr int SHOWN_FRAMES = 256;
constexpr int FOCUS_FRAMES = 512;
constexpr int MAX_APPLIED_FRAMES = SHOWN_FRAMES;

typedef struct prediction {
    mbs_forecast *forecast;
    const mbs_heldout *heldout; // owned by `forecast`
    uint32_t focus;             // the particle to plot, or MBS_INVALID_INDEX
    int64_t focus_frame;        // when `focus` was selected
} prediction;

static size_t get_frame_count(const mbs_setup *setup) {
    return (size_t)setup->decode.frames;
}

// Returns the index of the particle's signal, or MBS_INVALID_INDEX.
static uint32_t find_signal(const prediction *result, uint32_t particle) {
    const mbs_heldout *heldout = result->heldout;
    for (uint32_t i = 0; heldout->signals != nullptr && i < heldout->signal_count; i++) {
        if (heldout->signals[i].id == particle) {
            return i;
        }
    }
    return MBS_INVALID_INDEX;
}

static void *fit_decoder(const mbs_view *view) {
    const prediction *previous_result = view->result;
    prediction result = {.focus = MBS_INVALID_INDEX, .focus_frame = mbs_view_get_frame(view)->index};
    if (mbs_forecast_create((mbs_decode_input){view->history, &view->blanket->partition}, &view->setup->decode,
                            &result.forecast, nullptr) != MBS_OK) {
        return nullptr;
    }
    // The best particle in training is retained for FOCUS_FRAMES, to keep the plot stable.
    result.heldout = mbs_forecast_get_heldout(result.forecast);
    if (previous_result != nullptr && find_signal(&result, previous_result->focus) != MBS_INVALID_INDEX &&
        (view->lesioned || ABS(result.focus_frame - previous_result->focus_frame) < FOCUS_FRAMES)) {
        result.focus = previous_result->focus;
        result.focus_frame = previous_result->focus_frame;
    } else if (result.heldout->signals != nullptr) {
        result.focus = result.heldout->signals[result.heldout->best_index].id;
    }
    return g_memdup2(&result, sizeof result);
}

static void free_prediction(void *result) {
    mbs_forecast_destroy(((prediction *)result)->forecast);
    g_free(result);
}

static const mbs_background_analysis decoder_analysis = {get_frame_count, false, 16, fit_decoder, free_prediction};

// During a lesion, both soups plot the same particle.
static uint32_t get_focus(const mbs_view *view) {
    const prediction *result = view->lesioned ? view->lesioned_view->result : nullptr;
    result = result != nullptr && result->focus != MBS_INVALID_INDEX ? result : view->result;
    if (result == nullptr) {
        return MBS_INVALID_INDEX;
    }
    return find_signal(result, view->selected) != MBS_INVALID_INDEX ? view->selected : result->focus;
}

// Finds the signal's column with the largest sum of squares, and returns its peak magnitude.
static double find_dominant_column(const mbs_series *truth, uint32_t signal, uint32_t *dominant) {
    double max_sum_squares = -1;
    double amplitude = 0;
    for (uint32_t i = 0; i < truth->signals[signal].width; i++) {
        const uint32_t column = truth->signals[signal].first_column + i;
        const double *values = mbs_series_get_column(truth, column);
        double sum_squares = 0;
        double largest = 0;
        for (size_t t = 0; t < truth->frame_count; t++) {
            sum_squares += values[t] * values[t];
            largest = fmax(largest, fabs(values[t]));
        }
        if (sum_squares > max_sum_squares) {
            max_sum_squares = sum_squares;
            amplitude = largest;
            *dominant = column;
        }
    }
    return amplitude;
}

// Gets every column's observed and predicted value, `lag` frames ago: from the decoder's test frames,
// or by applying it to a frame simulated since it was fitted. Returns false for any other frame.
static bool get_row(const mbs_view *view, size_t lag, double *truth, double *predicted) {
    const mbs_forecast *forecast = ((const prediction *)view->result)->forecast;
    const mbs_heldout *heldout = mbs_forecast_get_heldout(forecast);
    const int64_t scored_count = (int64_t)heldout->truth.frame_count;
    const int64_t row = mbs_view_get_frame(view)->index - (int64_t)lag - heldout->truth.first_frame;
    if (row < 0 || row >= scored_count) {
        return row >= 0 && row < scored_count + MAX_APPLIED_FRAMES && lag < view->frame_count &&
               mbs_forecast_predict(forecast, view->history, view->frame_count - 1 - lag, truth, predicted, nullptr) ==
                   MBS_OK;
    }
    for (uint32_t column = 0; column < heldout->truth.column_count; column++) {
        truth[column] = mbs_series_get_column(&heldout->truth, column)[row];
        predicted[column] = mbs_series_get_column(&heldout->predicted, column)[row];
    }
    return true;
}

// Fills in one column's recent observed and predicted values, and returns their peak magnitude.
static double fill_curves(const mbs_view *view, uint32_t column, double curves[2][SHOWN_FRAMES]) {
    const size_t column_count = ((const prediction *)view->result)->heldout->truth.column_count;
    g_autofree double *truth = g_new0(double, column_count);
    g_autofree double *predicted = g_new0(double, column_count);
    double peak = 0;
    for (size_t i = 0; i < SHOWN_FRAMES; i++) {
        const bool available = get_row(view, SHOWN_FRAMES - 1 - i, truth, predicted);
        curves[0][i] = available ? truth[column] : NAN;
        curves[1][i] = available ? predicted[column] : NAN;
        peak = fmax(peak, fmax(fabs(curves[0][i]), fabs(curves[1][i])));
    }
    return peak;
}

float *mbs_prediction_compute_ghosts(const mbs_view *view) {
    const prediction *result = view->result;
    if (result == nullptr || result->heldout->signals == nullptr ||
        view->setup->decode.target_states != MBS_QUANTITY_MOTION) {
        return nullptr;
    }
    const mbs_series *series = &result->heldout->truth;
    const mbs_frame *frame = mbs_view_get_frame(view);
    g_autoptr(GArray) columns = g_array_new(FALSE, TRUE, sizeof(double));
    double *truth = &g_array_index(g_array_set_size(columns, 3 * series->column_count), double, 0);
    double *predicted = truth + series->column_count;
    double *errors = predicted + series->column_count;
    for (size_t lag = 0; lag < MBS_GHOST_FRAMES; lag++) {
        if (!get_row(view, lag, truth, predicted)) {
            return nullptr;
        }
        for (uint32_t column = 0; column < series->column_count; column++) {
            errors[column] += MBS_GHOST_MAGNIFICATION * (predicted[column] - truth[column]);
        }
    }
    const size_t dimension_count = frame->dimension_count;
    float *ghosts = g_new(float, frame->particle_count *dimension_count);
    for (size_t i = 0; i < frame->particle_count * dimension_count; i++) {
        ghosts[i] = NAN;
    }
    for (uint32_t signal = 0; signal < result->heldout->signal_count; signal++) {
        const size_t offset = result->heldout->signals[signal].id * dimension_count;
        for (size_t axis = 0; axis < dimension_count; axis++) {
            ghosts[offset + axis] =
                (float)(frame->position[offset + axis] + errors[series->signals[signal].first_column + axis]);
        }
    }
    return ghosts;
}

// Rounds to two decimals, without a negative zero.
static double round_score(double r) {
    return round(100 * r) / 100 + 0.0;
}

static const char *get_placeholder_text(const mbs_view *view) {
    const prediction *result = view->result;
    if (view->insufficient_capacity) {
        return "The window keeps too few frames of a soup this large to train a decoder.";
    }
    if (result == nullptr || result->heldout->outcome == MBS_DECODE_TOO_SHORT) {
        return "Gathering frames to learn from…";
    }
    return mbs_decode_outcome_describe(result->heldout->outcome);
}

static mbs_figure *create_prediction_figure(const mbs_view *view) {
    const char *subject = view->intact_view == nullptr ? "Motion" : view->intact_view == view ? "Intact" : "Lesioned";
    const prediction *result = view->result;
    const uint32_t particle = get_focus(view);
    const uint32_t signal = result != nullptr ? find_signal(result, particle) : MBS_INVALID_INDEX;
    if (signal == MBS_INVALID_INDEX) {
        return mbs_create_placeholder_figure(subject, get_placeholder_text(view));
    }
    const mbs_heldout *heldout = result->heldout;
    uint32_t column = 0;
    const double observed_peak = find_dominant_column(&heldout->truth, signal, &column);
    double curves[2][SHOWN_FRAMES];
    const double amplitude = 1.1 * fmax(observed_peak, fill_curves(view, column, curves));
    const double now = (double)mbs_view_get_frame(view)->index;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    const mbs_panel_spec spec = {
        mbs_figure_format_text(figure, "%s: r = %.2f, null %.2f", subject, round_score(heldout->score.r),
                               round_score(mbs_forecast_get_null_r(result->forecast))),
        {"frame", fmax(now - SHOWN_FRAMES, 0), now},
        {view->setup->decode.target_states == MBS_QUANTITY_MOTION ? "velocity" : "state", -amplitude, amplitude}};
    mbs_panel *panel =
        mbs_add_prediction_panel(figure, &spec, SHOWN_FRAMES, mbs_linear_sequence(now - SHOWN_FRAMES + 1, 1),
                                 mbs_doubles(curves[0]), mbs_doubles(curves[1]));
    mbs_plot_lesion_mark(panel, view);
    return figure;
}

static mbs_colour_scale colour_by_predictability(const mbs_view *view, float *values) {
    const prediction *result = view->result;
    const mbs_heldout *heldout = result != nullptr ? result->heldout : nullptr;
    for (uint32_t i = 0; heldout != nullptr && heldout->signals != nullptr && i < heldout->signal_count; i++) {
        values[heldout->signals[i].id] = (float)heldout->signals[i].r;
    }
    return (mbs_colour_scale){"prediction r", 0, 1};
}

const mbs_view_plugin mbs_prediction_plugin = {"prediction",
                                               "Prediction",
                                               "3",
                                               "Outside motion, true and as predicted from the inside",
                                               &decoder_analysis,
                                               create_prediction_figure,
                                               .paired = true,
                                               .get_focus = get_focus};

const mbs_view_plugin mbs_predictability_plugin = {"predictability",
                                                   "Predicted",
                                                   "P",
                                                   "Colour by how well the inside predicts each particle",
                                                   &decoder_analysis,
                                                   .compute_colours = colour_by_predictability};
