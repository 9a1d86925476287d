// Resolves blanket.internal_ids to particle indices.
#include "graph/graph_internal.h"

#include "core/fail.h"
#include "core/text.h"

#include <string.h>

static uint32_t find_particle(const char *const *names, uint32_t particle_count, const char *token) {
    for (uint32_t i = 0; names != nullptr && i < particle_count; i++) {
        if (strcmp(names[i], token) == 0) {
            return i;
        }
    }
    // An integer id also matches another spelling, such as 7.0.
    int64_t id = 0;
    double number = 0;
    if (!mbs_parse_number(token, &number) || number != floor(number)) {
        return MBS_INVALID_INDEX;
    }
    if (names == nullptr) {
        return number >= 0 && number < particle_count ? (uint32_t)number : MBS_INVALID_INDEX;
    }
    for (uint32_t i = 0; fabs(number) < 0x1p53 && i < particle_count; i++) {
        if (mbs_parse_integer_id(names[i], &id) && id == (int64_t)number) {
            return i;
        }
    }
    return MBS_INVALID_INDEX;
}

// Copies the next comma-separated field to `token`, without surrounding spaces or double quotes.
// Returns the start of the following field.
static const char *read_token(const char *cursor, char token[MBS_PARAM_TEXT_SIZE]) {
    cursor += strspn(cursor, " \t");
    size_t length = 0, trimmed_length = 0;
    for (bool is_quoted = false; *cursor != '\0' && (is_quoted || *cursor != ','); cursor++) {
        if (*cursor == '"' && !(is_quoted && cursor[1] == '"')) {
            is_quoted = !is_quoted;
            continue;
        }
        cursor += *cursor == '"';
        token[length++] = *cursor;
        if (is_quoted || (*cursor != ' ' && *cursor != '\t')) {
            trimmed_length = length;
        }
    }
    token[trimmed_length] = '\0';
    return cursor + (*cursor == ',');
}

mbs_status mbs_blanket_resolve_internal_ids(const mbs_blanket_config *config, uint32_t particle_count,
                                            uint32_t indices[MBS_MAX_INTERNAL_ID_COUNT], uint32_t *count,
                                            mbs_error *error) {
    *count = 0;
    for (const char *cursor = config->internal_ids; *cursor != '\0';) {
        char token[MBS_PARAM_TEXT_SIZE];
        cursor = read_token(cursor, token);
        if (token[0] == '\0') {
            continue;
        }
        const uint32_t particle = find_particle(config->names, particle_count, token);
        if (particle == MBS_INVALID_INDEX && config->names == nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "blanket.internal_ids must list comma-separated integers from 0 to %u, not '%.80s'",
                            particle_count - 1, token);
        }
        if (particle == MBS_INVALID_INDEX) {
            return MBS_FAIL(
                error, MBS_BAD_INPUT,
                "blanket.internal_ids lists '%.80s', which is not among the input's %u ids, such as '%.80s'", token,
                particle_count, particle_count > 0 ? config->names[0] : "");
        }
        for (uint32_t i = 0; i < *count; i++) {
            if (indices[i] == particle) {
                return MBS_FAIL(error, MBS_BAD_INPUT, "blanket.internal_ids lists '%.80s' twice", token);
            }
        }
        indices[(*count)++] = particle;
    }
    if (*count == 0 && config->internal_ids[0] != '\0') {
        return MBS_FAIL(error, MBS_BAD_INPUT, "blanket.internal_ids = '%.80s' lists no id", config->internal_ids);
    }
    return MBS_OK;
}

mbs_status mbs_check_internal_set(const mbs_blanket_config *config, uint32_t particle_count, mbs_error *error) {
    uint32_t indices[MBS_MAX_INTERNAL_ID_COUNT], id_count = 0;
    MBS_TRY(mbs_blanket_resolve_internal_ids(config, particle_count, indices, &id_count, error));
    if (id_count > 0 && id_count == particle_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "blanket.internal_ids lists all %u particles, which leaves none for a blanket", particle_count);
    }
    if (id_count == 0 && (uint32_t)config->internal >= particle_count &&
        config->internal > mbs_blanket_get_default_config().internal) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "blanket.internal=%d must be less than the particle count, %u",
                        config->internal, particle_count);
    }
    return MBS_OK;
}
