// Prose of the stage `finer`.
#include "analysis/finer/finer.h"
#include "report/stage.h"

static void describe_change(mbs_finding *finding, const char *name, mbs_estimate ratio) {
    if (isfinite(ratio.low)) {
        mbs_finding_append_detail(finding, "\n%s changes by %+.1f%% (95%% CI %+.1f to %+.1f)", name,
                                  100 * (ratio.mean - 1), 100 * (ratio.low - 1), 100 * (ratio.high - 1));
    }
}

// `name` is "blanket", "decoding", "LESION_damages" or "LESION_blinds". Free with g_free.
static char *format_conclusion(const char *name) {
    const char *suffix = strrchr(name, '_');
    if (suffix == nullptr) {
        return g_strdup(strcmp(name, "blanket") == 0 ? "a Markov blanket forms"
                                                     : "internal states predict external states");
    }
    return g_strdup_printf("the %.*s lesion %s", (int)(suffix - name), name,
                           strcmp(suffix, "_damages") == 0 ? "harms the cluster" : "reduces decoding accuracy");
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_finer *finer = experiment->stage[MBS_STAGE_FINER].result;
    mbs_finding_set_headline(finding, finer->holds ? MBS_VERDICT_DETECTED : MBS_VERDICT_NONE,
                             "%s at a smaller time step (leapfrog, %d steps per frame).",
                             finer->holds ? "All conclusions are reproduced" : "Not all conclusions are reproduced",
                             finer->substeps);
    mbs_finding_append_detail(
        finding, "%sMotion statistics are compared over %d additional simulations at each time step.",
        finer->holds ? ""
                     : "The rerun uses a different noise realisation, so a conclusion can also change "
                       "through sampling variability; a sweep over seeds distinguishes the two. ",
        MBS_FINER_SOUP_COUNT);
    for (size_t i = 0; i < finer->conclusion_count; i++) {
        static const char *const outcomes[2][2] = {{"at neither time step", "at the smaller time step only"},
                                                   {"at the original time step only", "at both time steps"}};
        const mbs_conclusion *conclusion = &finer->conclusions[i];
        g_autofree char *statement = format_conclusion(conclusion->name);
        mbs_finding_append_detail(finding, "\n%s: supported %s", statement,
                                  outcomes[conclusion->original][conclusion->finer]);
    }
    describe_change(finding, "median speed", finer->speed);
    describe_change(finding, "median radius", finer->radius);
    describe_change(finding, "mean in-degree", finer->contacts);
}

const mbs_stage_report mbs_finer_report = {"Convergence", "Time-step convergence", write_finding};
