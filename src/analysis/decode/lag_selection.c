#include "analysis/decode/lag_selection.h"

#include "analysis/decode/regression.h"
#include "analysis/decode/whiten.h"
#include "core/fail.h"

constexpr double MIN_Z_SCORE = 2;

mbs_status mbs_select_lags(const mbs_series *source, const mbs_series *target, mbs_decode_plan *plan,
                           mbs_error *error) {
    if (!plan->select_lags || plan->lags.first == plan->lags.last || target->frame_count < MBS_HELDOUT_MIN_FRAMES) {
        return MBS_OK;
    }
    const mbs_split split = mbs_split_frames(0, target->frame_count, plan->lags);
    [[gnu::cleanup(mbs_series_free)]] mbs_series source_residuals = {}, target_residuals = {};
    [[gnu::cleanup(mbs_regression_free)]] mbs_regression regression = {};
    mbs_decode_plan candidates = *plan;
    candidates.min_z_score = MIN_Z_SCORE;
    MBS_TRY(mbs_prewhiten(source, split, &source_residuals, error));
    MBS_TRY(mbs_prewhiten(target, split, &target_residuals, error));
    MBS_TRY(mbs_regression_fit(&source_residuals, &target_residuals, &candidates, nullptr, &regression, error));
    if (regression.outcome == MBS_DECODE_UNTESTED) {
        plan->lags = regression.fit.basis->embedding.lags;
        plan->select_lags = false;
    }
    return MBS_OK;
}
