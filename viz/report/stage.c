#include "report/stage.h"

const mbs_stage_report *const mbs_stage_reports[MBS_STAGE_COUNT] = {
    &mbs_simulate_report,
    &mbs_blanket_report,
    &mbs_decode_report,
    &mbs_lesion_report,
#define MBS_STAGE(ID, name, input) &mbs_##name##_report,
#include "mbsoup/stages.def"
};

const char *mbs_stage_get_title(mbs_stage stage) {
    return mbs_stage_reports[stage]->title;
}

bool mbs_stage_write_finding(const mbs_experiment *experiment, mbs_stage stage, mbs_finding *finding) {
    const mbs_stage_outcome *outcome = &experiment->stage[stage];
    *finding = (mbs_finding){};
    if (outcome->ran) {
        mbs_stage_reports[stage]->write_finding(experiment, finding);
        g_strchomp(finding->detail);
    } else if (outcome->skipped[0] != '\0' && stage != MBS_STAGE_SIMULATE) {
        mbs_finding_set_headline(finding, MBS_VERDICT_UNTESTED, "Skipped.");
        mbs_finding_append_detail(finding, "%s", outcome->skipped);
    }
    return finding->headline[0] != '\0';
}
