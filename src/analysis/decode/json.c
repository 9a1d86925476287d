#include "analysis/decode/json.h"

#include "core/json.h"

static json_t *id_to_json(const char *const *names, uint32_t id) {
    return names != nullptr ? mbs_json_encode_text(names[id]) : json_integer(id);
}

static json_t *interval_to_json(mbs_score score) {
    return isnan(score.r) ? json_null()
                          : json_pack("[o, o]", mbs_json_encode_number(score.low), mbs_json_encode_number(score.high));
}

static void add_excess(json_t *object, mbs_score excess) {
    mbs_json_set_number(object, "excess_r", excess.r);
    json_object_set_new(object, "excess_interval", interval_to_json(excess));
}

static json_t *published_to_json(const mbs_published *published, const char *const *names) {
    const uint32_t count = published->signal_count;
    json_t *ids = json_array();
    for (uint32_t s = 0; s < count; s++) {
        json_array_append_new(ids, id_to_json(names, published->id[s]));
    }
    json_t *rejects = count > 0 ? json_boolean(published->p < MBS_DECODE_ALPHA) : json_null();
    return json_pack("{s:s, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "outcome",
                     mbs_decode_outcome_get_name(published->outcome), "calibrated", false, "rejects", rejects, "exceed",
                     count > 0 ? json_integer(published->exceed_count) : json_null(), "p",
                     mbs_json_encode_number(published->p), "p_at_least", mbs_json_encode_number(published->p_at_least),
                     "fitted_r", mbs_json_encode_number(published->fitted_r), "heldout_r",
                     mbs_json_encode_number(published->heldout_r), "ids", ids, "chi2",
                     mbs_json_encode_numbers(published->chi2, count), "chi2_reversed",
                     mbs_json_encode_numbers(published->chi2_reversed, count));
}

static json_t *targets_to_json(const mbs_heldout *heldout, const char *const *names) {
    json_t *ids = json_array();
    json_t *r = json_array();
    json_t *p = json_array();
    json_t *distances = json_array();
    for (uint32_t s = 0; s < heldout->signal_count; s++) {
        const mbs_signal_score *signal = &heldout->signals[s];
        json_array_append_new(ids, id_to_json(names, signal->id));
        json_array_append_new(r, mbs_json_encode_number(signal->r));
        json_array_append_new(p, mbs_json_encode_number(signal->p));
        json_array_append_new(distances, mbs_json_encode_number(signal->distance));
    }
    const mbs_signal_score *best = &heldout->signals[heldout->best_index];
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "best", id_to_json(names, best->id), "best_r",
                     mbs_json_encode_number(best->r), "significant",
                     isnan(best->p) ? json_null() : json_integer(heldout->significant_count), "ids", ids, "r", r, "p",
                     p, "distance", distances);
}

static json_t *decoder_to_json(const mbs_heldout *heldout) {
    return json_pack("{s:I, s:I, s:i, s:i, s:i, s:o}", "train_frames", (json_int_t)heldout->train_frames, "test_frames",
                     (json_int_t)heldout->truth.frame_count, "before", heldout->before, "after", heldout->after,
                     "modes", (int)heldout->mode_count, "penalty", mbs_json_encode_number(heldout->penalty));
}

static json_t *null_to_json(const mbs_heldout *heldout) {
    const bool soups = heldout->null == MBS_NULL_SOUPS;
    // The first null score is always computed, so early stopping cannot bias it.
    return json_pack("{s:s, s:o, s:i, s:o, s:o}", "kind", soups ? "soups" : "shifts", "unrelated_r",
                     mbs_json_encode_number(soups ? heldout->null_scores[0] : NAN), "soups",
                     (int)heldout->null_soup_count, "statistic", mbs_json_encode_number(heldout->statistic), "scores",
                     mbs_json_encode_numbers(heldout->null_scores, heldout->null_count));
}

static void add_curve(json_t *object, const char *key, const char *axis, const mbs_decode_point *points,
                      uint32_t count) {
    if (count == 0) {
        return;
    }
    json_t *x = json_array();
    json_t *r = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_array_append_new(x, mbs_json_encode_number(points[i].x));
        json_array_append_new(r, mbs_json_encode_number(points[i].r));
    }
    json_object_set_new(object, key, json_pack("{s:o, s:o}", axis, x, "r", r));
}

static void add_probes_and_profiles(json_t *object, const mbs_decoding *decoding) {
    for (mbs_probe_kind kind = 0; (int)kind < MBS_PROBE_COUNT; kind++) {
        const mbs_probe *probe = &decoding->probes[kind];
        if (probe->outcome != MBS_DECODE_SKIPPED) {
            json_object_set_new(object, mbs_probe_get_name(kind),
                                json_pack("{s:s, s:o, s:o, s:o}", "outcome",
                                          mbs_decode_outcome_get_name(probe->outcome), "r",
                                          mbs_json_encode_number(probe->score.r), "interval",
                                          interval_to_json(probe->score), "p", mbs_json_encode_number(probe->p)));
            add_excess(json_object_get(object, mbs_probe_get_name(kind)), probe->excess);
        }
    }
    const mbs_probe *probes = decoding->probes;
    if (probes[MBS_PROBE_PAST].outcome != MBS_DECODE_SKIPPED) {
        mbs_json_set_number(object, "lead", probes[MBS_PROBE_PAST].score.r - probes[MBS_PROBE_FUTURE].score.r);
    }
    const mbs_added_value *added = &decoding->added_value;
    if (added->outcome != MBS_DECODE_SKIPPED) {
        json_object_set_new(object, "added",
                            json_pack("{s:o, s:o, s:o, s:o}", "blanket_r", mbs_json_encode_number(added->blanket_r),
                                      "both_r", mbs_json_encode_number(added->both_r), "partial_r",
                                      mbs_json_encode_number(added->partial.r), "interval",
                                      interval_to_json(added->partial)));
    }
    add_curve(object, "by_lag", "lead", decoding->by_lag, decoding->lag_count);
    add_curve(object, "by_distance", "distance", decoding->by_distance, decoding->distance_count);
}

json_t *mbs_decoding_to_json(const mbs_decoding *decoding, const char *const *names) {
    const mbs_heldout *heldout = &decoding->heldout;
    const bool tested = heldout->outcome == MBS_DECODE_DONE;
    json_t *object =
        json_pack("{s:s, s:s, s:o, s:o, s:o, s:o}", "outcome", mbs_decode_outcome_get_name(heldout->outcome), "summary",
                  mbs_heldout_summarise(heldout), "heldout_r", mbs_json_encode_number(heldout->score.r), "interval",
                  interval_to_json(heldout->score), "p", mbs_json_encode_number(heldout->p), "detected",
                  tested ? json_boolean(heldout->detected) : json_null());
    add_excess(object, heldout->excess);
    if (heldout->signals != nullptr) {
        json_object_set_new(object, "decoder", decoder_to_json(heldout));
        json_object_set_new(object, "targets", targets_to_json(heldout, names));
    }
    if (tested) {
        json_object_set_new(object, "null", null_to_json(heldout));
    }
    if (decoding->published.outcome != MBS_DECODE_SKIPPED) {
        json_object_set_new(object, "published", published_to_json(&decoding->published, names));
    }
    if (decoding->paper.outcome != MBS_DECODE_SKIPPED) {
        json_object_set_new(object, "paper", published_to_json(&decoding->paper, names));
    }
    add_probes_and_profiles(object, decoding);
    return object;
}
