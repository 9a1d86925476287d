// The blanket's rows of the parameter table.
#include "mbsoup/blanket.h"

static const char *const rules[] = {"coparents", "spm", "neighbours", nullptr};

const mbs_param mbs_blanket_params[] = {
    {"blanket.internal", MBS_PARAM_FIELD(INT, mbs_blanket_config, internal), 8, 1, MBS_MAX_INTERNAL_COUNT,
     "Number of internal particles", nullptr, 1, 32},
    {"blanket.internal_ids", MBS_PARAM_FIELD(TEXT, mbs_blanket_config, internal_ids), 0, 0, 0,
     "The internal set, as comma-separated ids or names; overrides blanket.internal"},
    {"blanket.rule", MBS_PARAM_FIELD(CHOICE, mbs_blanket_config, rule), MBS_RULE_COPARENTS, 0, 0,
     "Whether a blanket includes co-parents, siblings as in the current SPM, or only direct neighbours", rules},
    {"blanket.ranking", MBS_PARAM_FIELD(CHOICE, mbs_blanket_config, ranking), MBS_RANKING_ALL, 0, 0,
     "Whether all edges select the internal set, as published, or only those between open particles",
     (const char *const[]){"all", "open", nullptr}},
    {"blanket.window", MBS_PARAM_FIELD(INT, mbs_blanket_config, window), 257, 1, 1e6,
     "Number of most recent frames in the influence graph", nullptr, 1, 1024},
    {"blanket.method", MBS_PARAM_FIELD(CHOICE, mbs_blanket_config, method), MBS_METHOD_EIGENVECTOR, 0, 0,
     "Whether to select blanket.internal particles by the eigenvector, or to detect every cell",
     (const char *const[]){"eigenvector", "cells", nullptr}},
    {"blanket.cell", MBS_PARAM_FIELD(INT, mbs_blanket_config, cell), 0, 0, 1e7,
     "The detected cell to analyse, by rank in size from 1; 0 for all cells"},
    {"blanket.tolerance", MBS_PARAM_FIELD(REAL, mbs_blanket_config, tolerance), 0.05, 0, 0.5,
     "Largest fraction of a particle's influences that the cell detector ignores when it assigns a role"},
    {},
};

static const mbs_param_group param_table[] = {{mbs_blanket_params, 0}, {}};

mbs_blanket_config mbs_blanket_get_default_config(void) {
    mbs_blanket_config config = {};
    mbs_params_reset(param_table, &config);
    return config;
}

mbs_status mbs_blanket_config_check(const mbs_blanket_config *config, mbs_error *error) {
    return mbs_params_check(param_table, config, error);
}
