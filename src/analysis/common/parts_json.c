#include "analysis/common/parts_json.h"

json_t *mbs_serialize_part_sizes(mbs_sizes sizes) {
    return json_pack("{s:i, s:i, s:i}", "inside", (int)sizes.by_part[MBS_PART_INTERNAL], "blanket",
                     (int)sizes.by_part[MBS_PART_BLANKET], "outside", (int)sizes.by_part[MBS_PART_EXTERNAL]);
}

json_t *mbs_serialize_part_fractions(const double fractions[MBS_PART_COUNT]) {
    return json_pack("{s:f, s:f, s:f}", "inside", fractions[MBS_PART_INTERNAL], "blanket", fractions[MBS_PART_BLANKET],
                     "outside", fractions[MBS_PART_EXTERNAL]);
}
