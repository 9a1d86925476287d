// The window slides backwards, so that the tracked creature is the reported one. Each earlier
// internal set is searched for among the creature's own members, so a denser cluster elsewhere does
// not end its lifespan.
#include "analysis/tracking/tracking.h"

#include "analysis/stage.h"
#include "core/arena.h"
#include "graph/graph_internal.h"

#include <glib.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_influences, mbs_influences_destroy)

constexpr size_t MAX_SAMPLE_COUNT = 512;

const mbs_param mbs_tracking_params[] = {
    {"tracking.frames", MBS_PARAM_FIELD(INT, mbs_tracking_config, frames), 1024, 1, 1e7,
     "Number of most recent frames over which a creature is tracked; at least three windows"},
    {"tracking.stride", MBS_PARAM_FIELD(INT, mbs_tracking_config, stride), 0, 0, 1e7,
     "Frames between consecutive tracking windows; 0 means blanket.window / 16"},
    {},
};

typedef struct tracking_context {
    const mbs_blanket_config *config;
    mbs_tracking *result;
    size_t stride;
    size_t lag; // samples this far apart have disjoint windows
    uint32_t *candidates, *scratch;
} tracking_context;

static uint8_t *get_sample_roles(const mbs_tracking *tracking, size_t sample) {
    return tracking->role + sample * tracking->particle_count;
}

// Of the particles whose role is at most `role` in `sample`, the fraction for which that also holds
// in `other`.
static double compute_overlap(const mbs_tracking *tracking, mbs_role role, size_t sample, size_t other) {
    const uint8_t *roles = get_sample_roles(tracking, sample);
    const uint8_t *other_roles = get_sample_roles(tracking, other);
    uint32_t count = 0;
    uint32_t retained_count = 0;
    for (uint32_t i = 0; i < tracking->particle_count; i++) {
        count += roles[i] <= role;
        retained_count += roles[i] <= role && other_roles[i] <= role;
    }
    return count > 0 ? (double)retained_count / count : 0;
}

static uint32_t list_members(const tracking_context *context, size_t sample) {
    const uint8_t *role = get_sample_roles(context->result, sample);
    uint32_t count = 0;
    for (uint32_t i = 0; i < context->result->particle_count; i++) {
        if (role[i] != MBS_ROLE_EXTERNAL) {
            context->candidates[count++] = i;
        }
    }
    return count;
}

// Stores a partition's roles and frees it. Returns whether it contains a creature.
static bool store_roles(const tracking_context *context, size_t sample, mbs_partition *partition) {
    memcpy(get_sample_roles(context->result, sample), partition->role, partition->particle_count);
    const bool has_creature = partition->count[MBS_ROLE_INTERNAL] > 0 && partition->count[MBS_ROLE_EXTERNAL] > 0;
    mbs_partition_free(partition);
    return has_creature;
}

// Overlapping windows agree regardless of the dynamics, so samples one window apart are compared.
// The test counts edges, not particles: an internal set searched for among the members tends to
// persist even in a gas, and a real creature in a gas may replace its entire blanket.
static bool is_same_creature(const tracking_context *context, const mbs_graph *graph, const mbs_lifespan *lifespan,
                             size_t sample) {
    const size_t later = MIN(sample + context->lag, lifespan->last);
    const uint8_t *roles = get_sample_roles(context->result, sample);
    const uint8_t *other_roles = get_sample_roles(context->result, later);
    size_t edge_count = 0;
    size_t retained_count = 0;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            const uint32_t source = graph->source[e];
            if (roles[target] == MBS_ROLE_INTERNAL || roles[source] == MBS_ROLE_INTERNAL) {
                edge_count++;
                retained_count += other_roles[target] != MBS_ROLE_EXTERNAL && other_roles[source] != MBS_ROLE_EXTERNAL;
            }
        }
    }
    const double expected_overlap = (double)list_members(context, later) / graph->particle_count;
    return (double)retained_count >= (double)edge_count * (1 + expected_overlap) / 2;
}

static mbs_status extend_lifespan(const tracking_context *context, const mbs_graph *graph, mbs_lifespan *lifespan,
                                  mbs_error *error) {
    const size_t sample = lifespan->first - 1;
    uint32_t count = list_members(context, lifespan->first);
    if (context->config->internal_ids[0] != '\0') {
        MBS_TRY(mbs_blanket_resolve_internal_ids(context->config, graph->particle_count, context->candidates, &count,
                                                 error));
    } else {
        MBS_TRY(
            mbs_select_internal_subset(graph, context->config, context->scratch, context->candidates, &count, error));
    }
    mbs_partition partition;
    MBS_TRY(mbs_partition_around(graph, context->config->rule, context->candidates, count, &partition, error));
    if (store_roles(context, sample, &partition) && is_same_creature(context, graph, lifespan, sample)) {
        lifespan->first = sample;
        lifespan->duration = context->result->frame[lifespan->last] - context->result->frame[sample];
    }
    return MBS_OK;
}

static mbs_status process_sample(const tracking_context *context, const mbs_graph *graph, size_t sample,
                                 mbs_error *error) {
    mbs_tracking *result = context->result;
    if (result->lifespan_count > 0 && result->lifespans[result->lifespan_count - 1].first == sample + 1) {
        mbs_lifespan *lifespan = &result->lifespans[result->lifespan_count - 1];
        MBS_TRY(extend_lifespan(context, graph, lifespan, error));
        if (lifespan->first == sample) {
            return MBS_OK;
        }
    }
    mbs_partition partition;
    MBS_TRY(mbs_partition_find(graph, context->config, &partition, error));
    if (store_roles(context, sample, &partition)) {
        result->lifespans[result->lifespan_count++] = (mbs_lifespan){sample, sample, 0};
    }
    return MBS_OK;
}

static mbs_status slide_window(const tracking_context *context, const mbs_history *history, mbs_error *error) {
    mbs_tracking *result = context->result;
    g_autoptr(mbs_influences) influences = nullptr;
    MBS_TRY(mbs_influences_create(result->window, &influences, error));
    size_t oldest = mbs_history_get_count(history);
    for (size_t sample = result->sample_count; sample-- > 0;) {
        const size_t end = mbs_history_get_count(history) - (result->sample_count - 1 - sample) * context->stride;
        result->frame[sample] = mbs_history_get_frame(history, end - 1)->index;
        for (oldest = MIN(oldest, end); oldest > end - result->window; oldest--) {
            MBS_TRY(mbs_influences_append(influences, mbs_history_get_frame(history, oldest - 1), error));
        }
        [[gnu::cleanup(mbs_graph_free)]] mbs_graph graph = {};
        MBS_TRY(mbs_influences_build_graph(influences, result->window, &graph, error));
        MBS_TRY(process_sample(context, &graph, sample, error));
    }
    return MBS_OK;
}

static double compute_turnover(const tracking_context *context, mbs_role role) {
    const mbs_lifespan *lifespan = context->result->lifespans;
    double sum = 0;
    size_t pair_count = 0;
    for (size_t sample = lifespan->first; sample + context->lag <= lifespan->last; sample++) {
        sum += 1 - compute_overlap(context->result, role, sample, sample + context->lag);
        pair_count++;
    }
    return pair_count > 0 ? sum / (double)pair_count : NAN;
}

static void summarize_tracking(const tracking_context *context) {
    mbs_tracking *result = context->result;
    const size_t last = result->sample_count - 1;
    for (size_t sample = 0; sample <= last; sample++) {
        result->member_overlap[sample] = compute_overlap(result, MBS_ROLE_SENSORY, last, sample);
    }
    result->alive = result->lifespan_count > 0 && result->lifespans[0].last == last;
    if (result->alive) {
        result->member_turnover = compute_turnover(context, MBS_ROLE_SENSORY);
        result->internal_turnover = compute_turnover(context, MBS_ROLE_INTERNAL);
    }
}

static mbs_status track_creatures(tracking_context *context, const mbs_history *history, mbs_error *error) {
    mbs_tracking *result = context->result;
    MBS_AUTO_ARENA arena = {};
    context->candidates = MBS_NEW(&arena, uint32_t, result->particle_count);
    context->scratch = MBS_NEW(&arena, uint32_t, result->particle_count);
    result->frame = MBS_NEW(&result->arena, int64_t, result->sample_count);
    result->role = MBS_NEW(&result->arena, uint8_t, result->sample_count * result->particle_count);
    result->member_overlap = MBS_NEW(&result->arena, double, result->sample_count);
    result->lifespans = MBS_NEW(&result->arena, mbs_lifespan, result->sample_count);
    if (arena.failed || result->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(slide_window(context, history, error));
    summarize_tracking(context);
    return MBS_OK;
}

size_t mbs_tracking_count_frames(const mbs_blanket_config *blanket, const mbs_tracking_config *config) {
    return (size_t)MAX(config->frames, 3 * blanket->window);
}

mbs_status mbs_tracking_find(const mbs_history *history, const mbs_blanket_config *blanket,
                             const mbs_tracking_config *config, mbs_tracking *tracking, mbs_error *error) {
    const size_t window = (size_t)blanket->window;
    *tracking = (mbs_tracking){.window = window, .member_turnover = NAN, .internal_turnover = NAN};
    MBS_TRY(mbs_blanket_config_check(blanket, error));
    MBS_TRY(mbs_params_check((const mbs_param_group[]){{mbs_tracking_params, 0}, {}}, config, error));
    const size_t available_frames = mbs_history_get_count(history);
    if (available_frames < window) {
        return MBS_OK;
    }
    const size_t requested_frames = mbs_tracking_count_frames(blanket, config);
    const size_t span = MIN(available_frames, requested_frames) - window;
    const size_t requested_stride = config->stride > 0 ? (size_t)config->stride : window / 16;
    tracking_context context = {.config = blanket, .result = tracking};
    context.stride = MAX(requested_stride, span / MAX_SAMPLE_COUNT + 1);
    context.lag = (window + context.stride - 1) / context.stride;
    tracking->particle_count = mbs_history_get_last_frame(history)->particle_count;
    tracking->sample_count = span / context.stride + 1;
    const mbs_status status = track_creatures(&context, history, error);
    if (status != MBS_OK) {
        mbs_tracking_free(tracking);
    }
    return status;
}

void mbs_tracking_free(mbs_tracking *tracking) {
    mbs_arena_free(&tracking->arena);
    *tracking = (mbs_tracking){};
}
