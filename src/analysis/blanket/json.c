#include "analysis/blanket/json.h"

#include "core/text.h"

static json_t *names_to_json(const char *const *names, uint32_t particles) {
    json_t *ids = json_array();
    for (uint32_t i = 0; i < particles; i++) {
        json_array_append_new(ids, json_string(names[i]));
    }
    return ids;
}

json_t *mbs_ids_to_json(const char *const *names, uint32_t particles) {
    json_t *ids = json_array();
    for (uint32_t i = 0; i < particles; i++) {
        int64_t number = i;
        if (names != nullptr && !mbs_parse_integer_id(names[i], &number)) {
            json_decref(ids);
            return names_to_json(names, particles);
        }
        json_array_append_new(ids, json_integer(number));
    }
    return ids;
}

json_t *mbs_members_to_json(const json_t *ids, const uint32_t *members, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append(list, json_array_get(ids, members[i]));
    }
    return list;
}
