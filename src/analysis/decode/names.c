// The JSON values of outcomes and probes, and their descriptions.
#include "mbsoup/decode.h"

static const char *const outcomes[][2] = {
    [MBS_DECODE_SKIPPED] = {"skipped", "This analysis was not requested."},
    [MBS_DECODE_DONE] = {"done", "The analysis is complete."},
    [MBS_DECODE_NO_SERIES] = {"no_series", "There is nothing to decode: the source or the target is empty."},
    [MBS_DECODE_TOO_SHORT] = {"too_short", "The series are too short to test: the held-out test "
                                           "needs 120 frames, and SPM's procedure 639."},
    [MBS_DECODE_CONSTANT] = {"constant", "There is nothing to decode: the source or the target is "
                                         "constant on the training frames."},
    [MBS_DECODE_UNTESTED] = {"untested", "The prediction was scored but not tested."},
    [MBS_DECODE_TOO_REGULAR] = {"too_regular", "The series are too regular to test: they remain correlated under "
                                               "large time shifts, as periodic signals do."},
    [MBS_DECODE_NO_NULL] = {"no_null", "The prediction could not be tested: too few null soups "
                                       "finished with a source and a target."},
};

static const char *const probes[MBS_PROBE_COUNT] = {
    [MBS_PROBE_PAST] = "past",
    [MBS_PROBE_FUTURE] = "future",
    [MBS_PROBE_DISTANT] = "distant",
    [MBS_PROBE_NONLINEAR] = "nonlinear",
    [MBS_PROBE_RANDOM] = "random",
    [MBS_PROBE_FROM_MOTION] = "from_motion",
    [MBS_PROBE_FROM_BLANKET] = "from_blanket",
    [MBS_PROBE_OF_CHEMISTRY] = "of_chemistry",
    [MBS_PROBE_OF_BLANKET] = "of_blanket",
};

const char *mbs_decode_outcome_get_name(mbs_decode_outcome outcome) {
    return outcomes[outcome][0];
}

const char *mbs_decode_outcome_describe(mbs_decode_outcome outcome) {
    return outcomes[outcome][1];
}

const char *mbs_probe_get_name(mbs_probe_kind kind) {
    return probes[kind];
}

const char *mbs_heldout_summarise(const mbs_heldout *heldout) {
    if (heldout->outcome == MBS_DECODE_SKIPPED) {
        return "The held-out test was not requested.";
    }
    if (heldout->outcome != MBS_DECODE_DONE) {
        return mbs_decode_outcome_describe(heldout->outcome);
    }
    return heldout->detected ? "Internal states predict external states better than chance."
                             : "No evidence that internal states predict external states.";
}
