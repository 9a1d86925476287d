#include "mbsoup/lesion.h"

const char *mbs_arm_get_name(mbs_arm arm) {
    static const char *const names[MBS_ARM_COUNT] = {"lesion", "intact", "sham", "inside_sham"};
    return names[arm];
}

const char *mbs_measure_get_name(mbs_measure measure) {
    static const char *const names[MBS_MEASURE_COUNT] = {"retention", "spared",    "dispersion", "survival",
                                                         "amplitude", "synchrony", "decoding"};
    return names[measure];
}
