#include "analysis/lesion/targets.h"

#include "core/fail.h"
#include "core/random.h"

#include <glib.h>
#include <string.h>

mbs_status mbs_lesion_parse_particles(const char *text, uint32_t particle_count, uint8_t *listed, mbs_error *error) {
    g_auto(GStrv) items = g_strsplit_set(text, ", \t", -1);
    for (char **item = items; *item != nullptr; item++) {
        if (**item == '\0') {
            continue;
        }
        g_auto(GStrv) bounds = g_strsplit(*item, "..", 2);
        guint64 first = 0, last = 0;
        if (!g_ascii_string_to_unsigned(bounds[0], 10, 0, particle_count - 1, &first, nullptr) ||
            !g_ascii_string_to_unsigned(bounds[bounds[1] != nullptr], 10, first, particle_count - 1, &last, nullptr)) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "lesion.particles must list particles from 0 to %u, or ascending ranges such "
                            "as 20..25, not '%s'",
                            particle_count - 1, *item);
        }
        if (listed != nullptr) {
            memset(listed + first, 1, last - first + 1);
        }
    }
    return MBS_OK;
}

mbs_status mbs_lesion_config_check(const mbs_lesion_config *config, uint32_t particle_count, mbs_error *error) {
    return mbs_lesion_parse_particles(config->particles, particle_count, nullptr, error);
}

uint32_t mbs_lesion_count_open(const mbs_soup_state *state, const uint32_t *candidates, uint32_t count) {
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        open_count += !state->closed[candidates[i]];
    }
    return open_count;
}

uint32_t mbs_lesion_close_particles(mbs_soup_state *state, const uint32_t *candidates, uint32_t count,
                                    uint32_t requested_count, uint64_t stream_index) {
    mbs_random random = mbs_random_create_stream(state->seed, "lesion", stream_index);
    uint32_t open_count = mbs_lesion_count_open(state, candidates, count), closed = 0;
    // Selection sampling (Knuth's Algorithm S): every subset is equally likely.
    for (uint32_t i = 0; i < count && closed < requested_count; i++) {
        if (!state->closed[candidates[i]] && mbs_random_next_below(&random, open_count--) < requested_count - closed) {
            state->closed[candidates[i]] = 1;
            closed++;
        }
    }
    return closed;
}
