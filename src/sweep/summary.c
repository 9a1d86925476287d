#include "sweep/summary.h"

#include "core/json.h"
#include "mbsoup/core.h"

#include <math.h>

void mbs_sweep_summary_clear(mbs_sweep_summary *summary) {
    for (size_t m = 0; m < summary->measure_count; m++) {
        g_free(summary->measures[m].statistics);
    }
    *summary = (mbs_sweep_summary){summary->plan};
}

// Integer data gets integer bin widths, so that every bin covers equally many values.
static void select_bins(mbs_sweep_measure *measure) {
    const double min = measure->total.min, span = measure->total.max - min;
    if (min == floor(min) && span == floor(span) && span != 1) {
        measure->bin_width = ceil((span + 1) / MBS_SWEEP_MAX_BINS);
        measure->bin_start = min - 0.5;
        measure->bin_count = MIN((size_t)(span / measure->bin_width) + 1, MBS_SWEEP_MAX_BINS);
    } else {
        measure->bin_count = (size_t)fmin(ceil(sqrt((double)measure->total.count)), MBS_SWEEP_MAX_BINS);
        measure->bin_width = span > 0 ? span / (double)measure->bin_count : 1;
        measure->bin_start = span > 0 ? min : min - 0.5;
    }
}

mbs_sweep_measure *mbs_sweep_summary_add(mbs_sweep_summary *summary, const char *name, const char *label,
                                         bool is_proportion, const mbs_sweep_accumulator *total) {
    mbs_sweep_measure *measure = &summary->measures[summary->measure_count++];
    *measure = (mbs_sweep_measure){name, label, is_proportion, *total,
                                   g_new(mbs_sweep_statistic, summary->plan->condition_count)};
    for (size_t condition = 0; condition < summary->plan->condition_count; condition++) {
        measure->statistics[condition] = mbs_sweep_compute_statistic(&(mbs_sweep_accumulator){}, is_proportion);
    }
    select_bins(measure);
    return measure;
}

static json_t *condition_to_json(const mbs_sweep_summary *summary, size_t condition) {
    json_t *varied = json_object(), *measures = json_object();
    for (size_t a = 0; a < summary->plan->axis_count; a++) {
        const mbs_sweep_axis *axis = &summary->plan->axes[a];
        const size_t level = mbs_sweep_axis_get_level(axis, condition);
        json_object_set_new(varied, axis->name,
                            axis->is_numeric ? json_real(mbs_sweep_axis_get_number(axis, level))
                                             : json_string(mbs_sweep_axis_get_label(axis, level)));
    }
    for (size_t m = 0; m < summary->measure_count; m++) {
        const mbs_sweep_statistic *value = &summary->measures[m].statistics[condition];
        json_object_set_new(measures, summary->measures[m].name,
                            json_pack("{s:I, s:o, s:o, s:o}", "n", (json_int_t)value->count, "mean",
                                      mbs_json_encode_number(value->mean), "low", mbs_json_encode_number(value->low),
                                      "high", mbs_json_encode_number(value->high)));
    }
    return json_pack("{s:o, s:o}", "varied", varied, "measures", measures);
}

json_t *mbs_sweep_summary_to_json(const mbs_sweep_summary *summary) {
    json_t *conditions = json_array();
    for (size_t condition = 0; condition < summary->plan->condition_count; condition++) {
        json_array_append_new(conditions, condition_to_json(summary, condition));
    }
    return json_pack("{s:s, s:s, s:I, s:I, s:I, s:o}", "version", MBS_VERSION, "name",
                     mbs_sweep_get_string(summary->plan->metadata, "name"), "experiments",
                     (json_int_t)summary->plan->row_count, "finished", (json_int_t)summary->finished_count, "blew_up",
                     (json_int_t)summary->diverged_count, "conditions", conditions);
}
