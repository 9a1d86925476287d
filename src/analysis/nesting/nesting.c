#include "analysis/nesting/nesting.h"

#include "analysis/nesting/coarsen.h"
#include "analysis/stage.h"
#include "core/arena.h"

#define INT(field) MBS_PARAM_FIELD(INT, mbs_nesting_config, field)
#define REAL(field) MBS_PARAM_FIELD(REAL, mbs_nesting_config, field)

const mbs_param mbs_nesting_params[] = {
    {"nesting.levels", INT(levels), 6, 1, MBS_MAX_NESTING_LEVELS, "Maximum number of levels of nested blankets"},
    {"nesting.internal", INT(internal), 1, 1, MBS_MAX_INTERNAL_COUNT,
     "Number of internal units in a creature above the first level"},
    {"nesting.modes", INT(modes), 8, 1, 64, "Maximum number of modes of a blanket retained at the next level"},
    {"nesting.decay", REAL(decay), 8, 0, 1e30, "Decay rate below which a mode is retained at the next level"},
    {"nesting.threshold", REAL(threshold), 1.0 / 64, 1e-30, 1e30,
     "Minimum norm of the Jacobian block of an edge between two units"},
    {},
};

static void summarize_level(const mbs_level_system *system, mbs_nesting_level *level) {
    const mbs_jacobian *jacobian = &system->jacobian;
    const size_t width = jacobian->width;
    double trace = 0;
    for (uint32_t unit = 0; width > 0 && unit < system->graph.particle_count; unit++) {
        level->state_count += jacobian->state_counts[unit];
        for (size_t a = 0; a < width; a++) {
            trace += jacobian->diagonal[(unit * width + a) * width + a];
        }
    }
    level->edge_count = system->graph.edge_count;
    level->rate = level->state_count > 0 ? trace / (double)level->state_count : NAN;
}

// Above the first level, only units that contain a creature may be internal. A single particle is
// otherwise often the most strongly coupled unit, because a creature's few modes are distributed
// over its entire blanket.
static void mark_eligible_units(const mbs_nesting *nesting, const mbs_nesting_level *top, bool *eligible) {
    for (uint32_t i = 0; i < nesting->particle_count; i++) {
        bool in_creature = top == nesting->levels;
        for (const mbs_nesting_level *level = nesting->levels; level < top; level++) {
            in_creature |= level->creatures.role[level->unit[i]] != MBS_ROLE_EXTERNAL;
        }
        eligible[top->unit[i]] = in_creature;
    }
}

static mbs_status add_level(const mbs_level_system *system, const mbs_blanket_config *config, mbs_nesting *nesting,
                            mbs_error *error) {
    const size_t start = (size_t)nesting->level_count * nesting->particle_count;
    const uint32_t *previous_group = start > 0 ? nesting->particle_group + start - nesting->particle_count : nullptr;
    mbs_nesting_level *level = &nesting->levels[nesting->level_count++];
    level->unit = nesting->particle_unit + start;
    MBS_AUTO_ARENA arena = {};
    bool *eligible = MBS_NEW(&arena, bool, system->graph.particle_count);
    if (eligible == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < nesting->particle_count; i++) {
        level->unit[i] = previous_group != nullptr ? previous_group[i] : i;
    }
    mark_eligible_units(nesting, level, eligible);
    summarize_level(system, level);
    MBS_TRY(mbs_creatures_find(&system->graph, config, eligible, &level->creatures, error));
    for (uint32_t i = 0; i < nesting->particle_count; i++) {
        nesting->particle_group[start + i] = level->creatures.group[level->unit[i]];
        nesting->particle_role[start + i] = level->creatures.role[level->unit[i]];
    }
    return MBS_OK;
}

static void remove_level(mbs_nesting *nesting) {
    mbs_nesting_level *level = &nesting->levels[--nesting->level_count];
    mbs_creatures_free(&level->creatures);
    *level = (mbs_nesting_level){};
}

static mbs_status build_levels(mbs_level_system system, mbs_blanket_config blanket, const mbs_nesting_config *config,
                               const mbs_progress *progress, mbs_nesting *nesting, mbs_error *error) {
    const size_t capacity = (size_t)config->levels * nesting->particle_count;
    nesting->particle_unit = MBS_NEW(&nesting->arena, uint32_t, capacity);
    nesting->particle_group = MBS_NEW(&nesting->arena, uint32_t, capacity);
    nesting->particle_role = MBS_NEW(&nesting->arena, uint8_t, capacity);
    if (nesting->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    // The caller owns the first level's system; `owned` holds each later one.
    [[gnu::cleanup(mbs_level_system_free)]] mbs_level_system owned = {};
    while (system.graph.edge_count > 0) {
        if (nesting->level_count == (uint32_t)config->levels) {
            nesting->termination = MBS_NESTING_LEVEL_LIMIT;
            break;
        }
        MBS_TRY(add_level(&system, &blanket, nesting, error));
        const mbs_creatures *creatures = &nesting->levels[nesting->level_count - 1].creatures;
        if (creatures->creature_count == 0) {
            remove_level(nesting);
            break;
        }
        if (!mbs_can_coarsen_system(&system, creatures)) {
            nesting->termination = MBS_NESTING_TOO_LARGE;
            break;
        }
        mbs_level_system coarse;
        const mbs_status status = mbs_coarsen_system(&system, creatures, config, progress, &coarse, error);
        mbs_level_system_free(&owned);
        system = owned = coarse;
        MBS_TRY(status);
        blanket.internal = config->internal;
        blanket.internal_ids[0] = '\0';
    }
    return MBS_OK;
}

mbs_status mbs_nesting_find(const mbs_graph *graph, const mbs_jacobian *jacobian, const mbs_blanket_config *blanket,
                            const mbs_nesting_config *config, const mbs_progress *progress, mbs_nesting *nesting,
                            mbs_error *error) {
    *nesting = (mbs_nesting){.particle_count = graph->particle_count};
    MBS_TRY(mbs_params_check((const mbs_param_group[]){{mbs_nesting_params, 0}, {}}, config, error));
    const mbs_level_system first = {*graph, jacobian != nullptr ? *jacobian : (mbs_jacobian){}};
    const mbs_status status = build_levels(first, *blanket, config, progress, nesting, error);
    if (status != MBS_OK) {
        mbs_nesting_free(nesting);
    }
    return status;
}

void mbs_nesting_free(mbs_nesting *nesting) {
    while (nesting->level_count > 0) {
        remove_level(nesting);
    }
    mbs_arena_free(&nesting->arena);
    *nesting = (mbs_nesting){};
}
