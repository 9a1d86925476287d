// The parameter table of the stage `lesion`.
#include "mbsoup/lesion.h"

#define INT(field) MBS_PARAM_FIELD(INT, mbs_lesion_config, field)

static const char *const decodings[] = {"off", "on", "auto", nullptr};

const mbs_param mbs_lesion_params[] = {
    {"lesion.replicates", INT(replicates), 4, 0, 1000,
     "Runs of each lesion, each with independent noise; 0 skips the lesions"},
    {"lesion.frames", INT(frames), 512, 1, 1e7, "Frames simulated after a lesion"},
    {"lesion.null_shams", INT(null_shams), 1, 0, 100,
     "External shams per replicate, beyond the first, for the permutation test"},
    {"lesion.doses", INT(doses), 1, 1, 100,
     "Steps from no lesion to a complete one; more than 1 gives dose-response curves"},
    {"lesion.survival", MBS_PARAM_FIELD(REAL, mbs_lesion_config, survival), 0.75, 0, 1,
     "Minimum fraction of neighbour pairs retained that counts as survival"},
    {"lesion.decode", MBS_PARAM_FIELD(CHOICE, mbs_lesion_config, decode), MBS_LESION_DECODING_AUTO, 0, 0,
     "Refit the decoder after each lesion: on decode.frames frames, or (auto) on lesion.frames if decoding was "
     "detected",
     decodings},
    {"lesion.particles", MBS_PARAM_FIELD(TEXT, mbs_lesion_config, particles), 0, 0, 0,
     "Particles to close as a further lesion, such as 3, 7, 20..25"},
    {},
};

mbs_lesion_config mbs_lesion_get_default_config(void) {
    mbs_lesion_config config = {};
    mbs_params_reset((const mbs_param_group[]){{mbs_lesion_params, 0}, {}}, &config);
    return config;
}
