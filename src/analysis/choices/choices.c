#include "analysis/choices/choices.h"

#include "core/fail.h"
#include "graph/blanket_matrix.h"
#include "graph/graph_internal.h"
#include "graph/ranking.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_influences, mbs_influences_destroy)

// Settings are varied in half octaves.
constexpr int MAX_VOTING_STEP = 2;
constexpr int MIN_WINDOW_STEP = -8;
constexpr int MAX_WINDOW_STEP = 4;

constexpr uint32_t MIN_SCAN_SIZE = 64;

typedef struct scan_context {
    const mbs_blanket *blanket;
    const mbs_blanket_config *config;
    mbs_choices *result;
} scan_context;

static uint32_t scale_by_half_octaves(size_t value, int half_octaves) {
    const double factor = ldexp(half_octaves % 2 != 0 ? M_SQRT2 : 1, (int)floor(half_octaves / 2.0));
    return (uint32_t)fmax(1, round((double)value * factor));
}

static mbs_choice_scan allocate_scan(mbs_arena *arena, size_t max_count, uint32_t particle_count) {
    return (mbs_choice_scan){
        .value = MBS_NEW(arena, uint32_t, max_count),
        .role_counts = mbs_arena_alloc(arena, max_count, sizeof(uint32_t[MBS_ROLE_COUNT])),
        .role = MBS_NEW(arena, uint8_t, max_count *particle_count),
    };
}

// One eigenvector ranks the particles for every internal count up to a maximum.
typedef struct ranked_partition {
    const mbs_graph *graph;
    mbs_partition partition;
    mbs_ranking ranking;
} ranked_partition;

static void free_ranked_partition(ranked_partition *ranked) {
    mbs_partition_free(&ranked->partition);
    free(ranked->ranking.indices);
}

// Completes `ranked`, in which only `graph` is set.
static mbs_status rank_particles(const scan_context *context, uint32_t max_count, ranked_partition *ranked,
                                 mbs_error *error) {
    mbs_blanket_config config = *context->config;
    config.internal = (int32_t)MIN(max_count, MBS_MAX_INTERNAL_COUNT);
    MBS_TRY(mbs_partition_find(ranked->graph, &config, &ranked->partition, error));
    return mbs_rank_scores(ranked->partition.score, ranked->graph->particle_count, max_count, &ranked->ranking, error);
}

// The score at a one-based rank, as a fraction of the highest.
static double get_relative_score(const ranked_partition *ranked, uint32_t rank) {
    const double *score = ranked->partition.score;
    const uint32_t *order = ranked->ranking.indices;
    return rank <= ranked->ranking.count ? score[order[rank - 1]] / score[order[0]] : 0;
}

static mbs_status partition_top_ranked(const ranked_partition *ranked, uint32_t size, mbs_partition *partition,
                                       mbs_error *error) {
    return mbs_partition_around(ranked->graph, ranked->partition.rule, ranked->ranking.indices,
                                MIN(size, ranked->ranking.count), partition, error);
}

static mbs_status append_partition(const ranked_partition *ranked, uint32_t size, uint32_t value, mbs_choice_scan *scan,
                                   mbs_error *error) {
    mbs_partition partition;
    MBS_TRY(partition_top_ranked(ranked, size, &partition, error));
    scan->value[scan->count] = value;
    memcpy(scan->role_counts[scan->count], partition.count, sizeof partition.count);
    memcpy(scan->role + scan->count * partition.particle_count, partition.role, partition.particle_count);
    scan->count++;
    mbs_partition_free(&partition);
    return MBS_OK;
}

static mbs_status add_votes(const scan_context *context, const ranked_partition *ranked, bool is_configured_window,
                            mbs_error *error) {
    const uint32_t configured_size = (uint32_t)context->config->internal;
    for (int step = -MAX_VOTING_STEP; step <= MAX_VOTING_STEP; step++) {
        const uint32_t size = scale_by_half_octaves(configured_size, step);
        if ((is_configured_window && size == configured_size) ||
            (step > -MAX_VOTING_STEP && size == scale_by_half_octaves(configured_size, step - 1))) {
            continue;
        }
        mbs_partition partition;
        MBS_TRY(partition_top_ranked(ranked, size, &partition, error));
        for (uint32_t i = 0; i < partition.particle_count; i++) {
            context->result->confidence[i] += partition.role[i] == context->blanket->partition.role[i];
        }
        context->result->alternative_count++;
        mbs_partition_free(&partition);
    }
    return MBS_OK;
}

// The ranking ends early if it exhausts a connected component, beyond which every score is 0.
static void suggest_size(const ranked_partition *ranked, uint32_t requested, mbs_choices *result) {
    const uint32_t count = ranked->ranking.count;
    const bool component_exhausted = count < requested && count < result->particle_count;
    for (uint32_t size = 1; size < count + component_exhausted; size++) {
        const double drop = get_relative_score(ranked, size) - get_relative_score(ranked, size + 1);
        if (drop > result->score_gap + MBS_TIE_TOLERANCE) {
            result->score_gap = drop;
            result->suggested_internal = size;
        }
    }
    result->gap_is_dominant = result->score_gap > MBS_MIN_DOMINANT_GAP;
}

// Closed particles can pile up without limit, and each one makes co-parents of its open neighbours. A
// gap in the scores that this causes is a property of the pile, not of the particles that it selects.
static mbs_status compare_open_ranking(const scan_context *context, const ranked_partition *ranked, uint32_t max_count,
                                       mbs_error *error) {
    mbs_choices *result = context->result;
    mbs_blanket_config config = *context->config;
    config.ranking = MBS_RANKING_OPEN;
    [[gnu::cleanup(free_ranked_partition)]] ranked_partition open = {ranked->graph};
    MBS_TRY(rank_particles(&(scan_context){.config = &config}, max_count, &open, error));
    for (uint32_t i = 0; i < MIN(open.ranking.count, (uint32_t)config.internal); i++) {
        result->open_internal_count += context->blanket->partition.role[open.ranking.indices[i]] == MBS_ROLE_INTERNAL;
    }
    if (result->gap_is_dominant) {
        double min_inside = INFINITY, max_outside = 0;
        for (uint32_t i = 0; i < result->suggested_internal; i++) {
            min_inside = fmin(min_inside, open.partition.score[ranked->ranking.indices[i]]);
        }
        if (open.ranking.count > result->suggested_internal) {
            max_outside = open.partition.score[open.ranking.indices[result->suggested_internal]];
        }
        result->gap_is_dominant =
            open.ranking.count > 0 &&
            min_inside - max_outside > MBS_MIN_DOMINANT_GAP * open.partition.score[open.ranking.indices[0]];
        result->gap_needs_closed = !result->gap_is_dominant;
    }
    return MBS_OK;
}

static bool has_closed_particle(const mbs_graph *graph) {
    bool has_closed = false;
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        has_closed |= mbs_graph_has_flag(graph, i, MBS_PARTICLE_CLOSED);
    }
    return has_closed;
}

static mbs_status scan_sizes(const scan_context *context, mbs_error *error) {
    mbs_choices *result = context->result;
    const uint32_t max_count = MAX(4 * (uint32_t)context->config->internal, MIN_SCAN_SIZE);
    [[gnu::cleanup(free_ranked_partition)]] ranked_partition ranked = {&context->blanket->graph};
    MBS_TRY(rank_particles(context, max_count, &ranked, error));
    suggest_size(&ranked, max_count, result);
    if (has_closed_particle(ranked.graph)) {
        MBS_TRY(compare_open_ranking(context, &ranked, max_count, error));
    } else {
        result->open_internal_count = context->blanket->partition.count[MBS_ROLE_INTERNAL];
    }
    const uint32_t step = ranked.ranking.count / MBS_MAX_SCANNED_SIZES + 1;
    for (uint32_t size = step; size <= ranked.ranking.count; size += step) {
        result->score[result->sizes.count] = get_relative_score(&ranked, size);
        MBS_TRY(append_partition(&ranked, size, size, &result->sizes, error));
    }
    return add_votes(context, &ranked, true, error);
}

static mbs_status evaluate_window(const scan_context *context, const mbs_influences *influences, uint32_t window,
                                  mbs_error *error) {
    const uint32_t configured_size = (uint32_t)context->config->internal;
    const size_t frames = context->blanket->frame_count;
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph graph = {};
    MBS_TRY(mbs_influences_build_graph(influences, window, &graph, error));
    [[gnu::cleanup(free_ranked_partition)]] ranked_partition ranked = {&graph};
    MBS_TRY(rank_particles(context, scale_by_half_octaves(configured_size, MAX_VOTING_STEP), &ranked, error));
    MBS_TRY(append_partition(&ranked, configured_size, window, &context->result->windows, error));
    if (window != frames && window >= scale_by_half_octaves(frames, -MAX_VOTING_STEP) &&
        window <= scale_by_half_octaves(frames, MAX_VOTING_STEP)) {
        return add_votes(context, &ranked, false, error);
    }
    return MBS_OK;
}

static mbs_status scan_windows(const scan_context *context, const mbs_history *history, mbs_error *error) {
    g_autoptr(mbs_influences) influences = nullptr;
    MBS_TRY(mbs_influences_create(mbs_choices_count_frames(context->config), &influences, error));
    MBS_TRY(mbs_influences_append_history(influences, history, 0, mbs_history_get_count(history), error));
    uint32_t previous = 0;
    for (int step = MIN_WINDOW_STEP; step <= MAX_WINDOW_STEP; step++) {
        const uint32_t available_frames = (uint32_t)mbs_influences_get_frame_count(influences);
        const uint32_t requested = scale_by_half_octaves(context->blanket->frame_count, step);
        const uint32_t window = MIN(requested, available_frames);
        if (window > previous) {
            MBS_TRY(evaluate_window(context, influences, window, error));
        }
        previous = window;
    }
    return MBS_OK;
}

static void average_votes(const mbs_partition *partition, mbs_choices *choices) {
    for (int role = 0; role < MBS_ROLE_COUNT; role++) {
        double sum = 0;
        for (uint32_t i = 0; i < partition->count[role]; i++) {
            double *confidence = &choices->confidence[partition->members[role][i]];
            *confidence = choices->alternative_count > 0 ? *confidence / choices->alternative_count : NAN;
            sum += *confidence;
        }
        choices->mean_confidence[role] = partition->count[role] > 0 ? sum / partition->count[role] : NAN;
    }
}

static mbs_status run_scans(const scan_context *context, const mbs_history *history, mbs_error *error) {
    mbs_choices *result = context->result;
    MBS_TRY(mbs_blanket_config_check(context->config, error));
    result->confidence = MBS_NEW(&result->arena, double, result->particle_count);
    result->sizes = allocate_scan(&result->arena, MBS_MAX_SCANNED_SIZES, result->particle_count);
    result->windows = allocate_scan(&result->arena, MAX_WINDOW_STEP - MIN_WINDOW_STEP + 1, result->particle_count);
    if (result->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(scan_sizes(context, error));
    if (context->blanket->frame_count > 0) {
        MBS_TRY(scan_windows(context, history, error));
    }
    average_votes(&context->blanket->partition, result);
    return MBS_OK;
}

size_t mbs_choices_count_frames(const mbs_blanket_config *config) {
    return scale_by_half_octaves((size_t)config->window, MAX_WINDOW_STEP);
}

mbs_status mbs_choices_find(const mbs_history *history, const mbs_blanket *blanket, const mbs_blanket_config *config,
                            mbs_choices *choices, mbs_error *error) {
    *choices = (mbs_choices){.particle_count = blanket->graph.particle_count};
    const mbs_status status = run_scans(&(scan_context){blanket, config, choices}, history, error);
    if (status != MBS_OK) {
        mbs_choices_free(choices);
    }
    return status;
}

void mbs_choices_free(mbs_choices *choices) {
    mbs_arena_free(&choices->arena);
    *choices = (mbs_choices){};
}
