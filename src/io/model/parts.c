#include "io/model/parts.h"

#include <string.h>

mbs_status mbs_model_get_part(const mbs_model_source *source, const char *key, size_t index, size_t count,
                              mbs_model_part *part, mbs_error *error) {
    part->json = json_object_get(source->root, key);
    g_strlcpy(part->name, key, sizeof part->name);
    if (source->factored && part->json != nullptr) {
        if (json_array_size(part->json) != count) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "since D is a list of lists, %s must be a list of %zu, one for each %s", key, count,
                            strchr("AaCo", key[0]) != nullptr && strcmp(key, "actions") != 0 ? "modality" : "factor");
        }
        part->json = json_array_get(part->json, index);
        g_snprintf(part->name, sizeof part->name, "%s[%zu]", key, index);
    }
    part->json = json_is_null(part->json) ? nullptr : part->json;
    return MBS_OK;
}
