#include "analysis/discovery/discovery.h"

#include "analysis/common/tasks.h"
#include "analysis/discovery/autoregression.h"
#include "analysis/discovery/separator.h"
#include "core/fail.h"
#include "numerics/significance.h"

#include <glib.h>

const char *const mbs_discovery_model_names[] = {"auto", "continuous", "discrete", nullptr};

constexpr size_t MIN_TRANSITIONS = 100;
constexpr size_t MIN_TRANSITIONS_PER_COLUMN = 5;
// With fewer transitions per column, an apparent unit root is attributed to the short recording.
constexpr size_t AMPLE_TRANSITIONS_PER_COLUMN = 20;
constexpr size_t OMITTED_BLOCK_COUNT = 4; // of MBS_BLOCK_COUNT, in each resample

// The state that the null replicates and the resamples share.
typedef struct graph_analysis {
    mbs_discovery *discovery;
    const mbs_drift_estimate *drift;
    mbs_blanket_rule rule;
    uint32_t given[MBS_MAX_INTERNAL_ID_COUNT], given_count; // blanket.internal_ids
    uint64_t seed;
    double threshold; // of |z|
    uint8_t *adjacency;
    const mbs_progress *progress;
    size_t replicate_count, finished_count;
} graph_analysis;

static void threshold_scores(const graph_analysis *analysis, const double *z, uint8_t *adjacency) {
    const size_t count = analysis->discovery->variable_count, width = analysis->discovery->state_count;
    const size_t size = count * width;
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++) {
            if (fabs(z[row * size + column]) > analysis->threshold && row / width != column / width) {
                adjacency[row / width * count + column / width] = 1;
            }
        }
    }
}

static mbs_status create_graph(const uint8_t *adjacency, uint32_t count, mbs_graph *graph, mbs_error *error) {
    size_t edge_count = 0;
    MBS_AUTO_ARENA arena = {};
    size_t capacity = 0;
    for (size_t k = 0; k < (size_t)count * count; k++) {
        capacity += adjacency[k];
    }
    mbs_edge *edges = MBS_NEW(&arena, mbs_edge, capacity);
    if (edges == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t target = 0; target < count; target++) {
        for (uint32_t source = 0; source < count; source++) {
            if (adjacency[(size_t)target * count + source]) {
                edges[edge_count++] = (mbs_edge){source, target};
            }
        }
    }
    return mbs_graph_create(count, edges, nullptr, edge_count, graph, error);
}

// Partitions a graph around the given internal set, or else around its best separator.
static mbs_status find_partition(const graph_analysis *analysis, const uint8_t *adjacency, mbs_partition *partition,
                                 double *score, mbs_error *error) {
    const uint32_t count = analysis->discovery->variable_count;
    uint32_t internal[MBS_MAX_DISCOVERY_COLUMNS];
    mbs_separator separator = {INFINITY, analysis->given_count, internal};
    if (analysis->given_count > 0) {
        memcpy(internal, analysis->given, analysis->given_count * sizeof *internal);
    } else {
        MBS_TRY(mbs_find_separator(adjacency, count, analysis->rule, &separator, error));
    }
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph graph = {};
    MBS_TRY(create_graph(adjacency, count, &graph, error));
    MBS_TRY(mbs_partition_around(&graph, analysis->rule, internal, separator.internal_count, partition, error));
    const uint32_t *counts = partition->count;
    *score = analysis->given_count == 0 || counts[MBS_ROLE_EXTERNAL] == 0
                 ? separator.score
                 : (double)(counts[MBS_ROLE_ACTIVE] + counts[MBS_ROLE_SENSORY]) /
                       (counts[MBS_ROLE_INTERNAL] * counts[MBS_ROLE_EXTERNAL]);
    return MBS_OK;
}

// Thresholds the estimate from a random subset of the blocks, to first order in the omitted ones.
static void resample_graph(const graph_analysis *analysis, mbs_random *random, double *z, uint8_t *adjacency) {
    constexpr double fraction = 1 - (double)OMITTED_BLOCK_COUNT / MBS_BLOCK_COUNT;
    const mbs_drift_estimate *drift = analysis->drift;
    const size_t size = (size_t)analysis->discovery->variable_count * analysis->discovery->state_count;
    uint32_t blocks[MBS_BLOCK_COUNT];
    for (uint32_t block = 0; block < MBS_BLOCK_COUNT; block++) {
        blocks[block] = block;
    }
    mbs_random_shuffle(random, blocks, MBS_BLOCK_COUNT);
    mbs_vector_copy(z, drift->values, size * size);
    for (size_t i = 0; i < OMITTED_BLOCK_COUNT; i++) {
        mbs_vector_add_scaled(z, -1 / fraction, drift->block_influences + blocks[i] * size * size, size * size);
    }
    for (size_t k = 0; k < size * size; k++) {
        z[k] *= sqrt(fraction) / drift->standard_errors[k];
    }
    threshold_scores(analysis, z, adjacency);
}

static void count_agreements(mbs_discovery *discovery, const uint8_t *adjacency, const mbs_partition *partition) {
    const size_t count = discovery->variable_count;
    for (size_t e = 0; e < discovery->blanket.graph.edge_count; e++) {
        discovery->edges[e].stability += adjacency[discovery->edges[e].target * count + discovery->edges[e].source];
    }
    for (size_t i = 0; i < count; i++) {
        discovery->stability[i] += partition->role[i] == discovery->candidate.role[i];
    }
}

// The first replicates are rewired graphs, and the others are resamples.
static mbs_status run_replicate(void *context, size_t index, mbs_mutex *mutex, mbs_error *error) {
    graph_analysis *analysis = context;
    mbs_discovery *discovery = analysis->discovery;
    const size_t count = discovery->variable_count, size = count * discovery->state_count;
    const bool is_null = index < discovery->null_count;
    MBS_AUTO_ARENA arena = {};
    uint8_t *adjacency = MBS_NEW(&arena, uint8_t, (count * count));
    double *z = MBS_NEW(&arena, double, (is_null ? 0 : size * size));
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_random random = mbs_random_create_stream(analysis->seed, is_null ? "rewiring" : "resample",
                                                 is_null ? index : index - discovery->null_count);
    if (is_null) {
        memcpy(adjacency, analysis->adjacency, count * count);
        MBS_TRY(mbs_rewire_graph(adjacency, discovery->variable_count, &random, error));
    } else {
        resample_graph(analysis, &random, z, adjacency);
    }
    [[gnu::cleanup(mbs_partition_free)]] mbs_partition partition = {};
    double score = 0;
    MBS_TRY(find_partition(analysis, adjacency, &partition, &score, error));
    mbs_mutex_lock(mutex);
    if (is_null) {
        discovery->null_scores[index] = score;
    } else {
        count_agreements(discovery, adjacency, &partition);
    }
    const mbs_status status = mbs_progress_report(
        analysis->progress, "discovery", (double)++analysis->finished_count / (double)analysis->replicate_count, error);
    mbs_mutex_unlock(mutex);
    return status;
}

static mbs_status estimate_graph(graph_analysis *analysis, double alpha, mbs_error *error) {
    mbs_discovery *discovery = analysis->discovery;
    const mbs_drift_estimate *drift = analysis->drift;
    const size_t count = discovery->variable_count, width = discovery->state_count, size = count * width;
    discovery->drift = MBS_NEW(&discovery->arena, double, (size * size));
    analysis->adjacency = MBS_NEW(&discovery->arena, uint8_t, (count * count));
    if (discovery->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    double *scores = discovery->drift; // as a temporary
    size_t test_count = 0;
    for (size_t k = 0; k < size * size; k++) {
        if (k / size / width != k % size / width) {
            scores[test_count++] = drift->z[k];
        }
    }
    analysis->threshold = mbs_find_holm_threshold(scores, test_count, alpha);
    threshold_scores(analysis, drift->z, analysis->adjacency);
    for (size_t k = 0; k < size * size; k++) {
        discovery->drift[k] = drift->values[k] / discovery->interval;
    }
    mbs_graph *graph = &discovery->blanket.graph;
    mbs_graph_free(graph);
    MBS_TRY(create_graph(analysis->adjacency, discovery->variable_count, graph, error));
    discovery->edges = MBS_NEW(&discovery->arena, mbs_edge_estimate, graph->edge_count);
    if (discovery->edges == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t target = 0; target < count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            // Holm's last step compares a score with the hypotheses that are not rejected.
            discovery->edges[e] =
                mbs_get_edge_estimate(discovery, drift, graph->source[e], target, test_count - graph->edge_count + 1);
            discovery->edges[e].stability = 0;
        }
    }
    return MBS_OK;
}

static mbs_status test_separator(graph_analysis *analysis, const mbs_discovery_config *config, mbs_error *error) {
    mbs_discovery *discovery = analysis->discovery;
    MBS_TRY(find_partition(analysis, analysis->adjacency, &discovery->candidate, &discovery->score, error));
    discovery->null_count = isfinite(discovery->score) ? (size_t)config->nulls : 0;
    discovery->null_scores = MBS_NEW(&discovery->arena, double, discovery->null_count);
    discovery->stability = MBS_NEW(&discovery->arena, double, discovery->variable_count);
    if (discovery->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    analysis->replicate_count = discovery->null_count + (size_t)config->resamples;
    MBS_TRY(mbs_run_tasks(analysis->replicate_count, run_replicate, analysis, error));
    const size_t edge_count = discovery->blanket.graph.edge_count;
    const double resample_weight = config->resamples > 0 ? (double)config->resamples : NAN;
    for (size_t e = 0; e < edge_count; e++) {
        discovery->edges[e].stability /= resample_weight;
    }
    for (size_t i = 0; i < discovery->variable_count; i++) {
        discovery->stability[i] /= resample_weight;
    }
    size_t rank = 1;
    for (size_t i = 0; i < discovery->null_count; i++) {
        rank += discovery->null_scores[i] <= discovery->score;
    }
    discovery->p = (double)rank / (double)(discovery->null_count + 1);
    discovery->outcome = analysis->given_count > 0       ? MBS_DISCOVERY_GIVEN
                         : edge_count == 0               ? MBS_DISCOVERY_NO_EDGES
                         : !isfinite(discovery->score)   ? MBS_DISCOVERY_NO_SEPARATOR
                         : discovery->p <= config->alpha ? MBS_DISCOVERY_FOUND
                                                         : MBS_DISCOVERY_NOT_SIGNIFICANT;
    return MBS_OK;
}

// Sets the outcome if the data do not support an estimate, and otherwise fills in `drift`.
static mbs_status fit_drift(const mbs_observations *observations, mbs_discovery_model model, mbs_autoregression *fit,
                            mbs_drift_estimate *drift, mbs_discovery *discovery, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    mbs_observations cleaned = *observations;
    MBS_TRY(mbs_remove_spikes(&cleaned, &arena, &discovery->spike_count, error));
    MBS_TRY(mbs_autoregression_fit(&cleaned, fit, error));
    mbs_vector_copy(discovery->scales, fit->scales, fit->size);
    discovery->centred_separately = fit->mean_count > 1;
    size_t column = fit->collinear_column;
    if (column == SIZE_MAX) {
        MBS_TRY(
            mbs_find_nonstationarity(fit, observations->recording_count, &discovery->nonstationarity, &column, error));
    }
    discovery->offending_variable =
        column != SIZE_MAX ? (uint32_t)(column / discovery->state_count) : MBS_INVALID_INDEX;
    if (fit->collinear_column != SIZE_MAX) {
        discovery->outcome = MBS_DISCOVERY_COLLINEAR;
        return MBS_OK;
    }
    if (discovery->nonstationarity == MBS_NONSTATIONARITY_NONE) {
        MBS_TRY(mbs_estimate_drift(fit, model, drift, error));
        discovery->nonstationarity = drift->has_unit_root ? MBS_NONSTATIONARITY_UNIT_ROOT : MBS_NONSTATIONARITY_NONE;
    }
    const size_t ample_count = AMPLE_TRANSITIONS_PER_COLUMN * fit->size;
    if (drift->has_unit_root && fit->transition_count < ample_count) {
        discovery->outcome = MBS_DISCOVERY_TOO_SHORT;
        discovery->required_sample_count = ample_count + observations->recording_count;
    } else if (discovery->nonstationarity != MBS_NONSTATIONARITY_NONE) {
        discovery->outcome = MBS_DISCOVERY_NOT_STATIONARY;
    } else if (drift->is_undersampled) {
        discovery->outcome = MBS_DISCOVERY_UNDERSAMPLED;
        discovery->is_memoryless = drift->is_memoryless;
    } else {
        discovery->model = drift->model;
        discovery->residuals_autocorrelated = mbs_has_autocorrelated_residuals(fit);
    }
    return MBS_OK;
}

static void free_fit(mbs_autoregression *fit) {
    mbs_arena_free(&fit->arena);
}

static mbs_status analyze_observations(const mbs_observations *observations, const mbs_discovery_config *config,
                                       graph_analysis analysis, mbs_error *error) {
    mbs_discovery *discovery = analysis.discovery;
    [[gnu::cleanup(free_fit)]] mbs_autoregression fit = {};
    mbs_drift_estimate drift = {};
    MBS_TRY(mbs_progress_report(analysis.progress, "discovery", 0, error));
    MBS_TRY(fit_drift(observations, config->model, &fit, &drift, discovery, error));
    if (observations->roles != nullptr && (drift.z != nullptr || discovery->outcome == MBS_DISCOVERY_UNDERSAMPLED)) {
        MBS_TRY(mbs_test_partition(&fit, &drift, observations->roles, config->alpha, discovery, error));
    }
    if (drift.z == nullptr) {
        return MBS_OK;
    }
    MBS_TRY(mbs_refit_sparse_drift(&fit, &drift, error));
    analysis.drift = &drift;
    MBS_TRY(estimate_graph(&analysis, config->alpha, error));
    return test_separator(&analysis, config, error);
}

mbs_status mbs_discovery_run(const mbs_observations *observations, const mbs_discovery_config *config,
                             const mbs_blanket_config *blanket_config, uint64_t seed, const mbs_progress *progress,
                             mbs_discovery *discovery, mbs_error *error) {
    const size_t size = (size_t)observations->variable_count * observations->state_count;
    *discovery = (mbs_discovery){
        .offending_variable = MBS_INVALID_INDEX,
        .variable_count = observations->variable_count,
        .state_count = observations->state_count,
        .recording_count = observations->recording_count,
        .sample_count = mbs_observations_count_samples(observations),
        .required_sample_count =
            MAX(MIN_TRANSITIONS, MIN_TRANSITIONS_PER_COLUMN * size) + observations->recording_count,
        .interval = observations->interval > 0 ? observations->interval : 1,
        .score = NAN,
        .p = NAN,
        .has_hypothesis = observations->roles != nullptr,
    };
    if (size > MBS_MAX_DISCOVERY_COLUMNS) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "The data have %zu columns, and the limit of discovery is %d", size,
                        MBS_MAX_DISCOVERY_COLUMNS);
    }
    if (config->alpha * (config->nulls + 1) < 1) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "discovery.nulls=%d cannot reach discovery.alpha=%g; the minimum is %.0f",
                        config->nulls, config->alpha, ceil(1 / config->alpha) - 1);
    }
    graph_analysis analysis = {discovery, .rule = blanket_config->rule, .seed = seed, .progress = progress};
    MBS_TRY(mbs_blanket_resolve_internal_ids(blanket_config, discovery->variable_count, analysis.given,
                                             &analysis.given_count, error));
    discovery->scales = MBS_NEW(&discovery->arena, double, size);
    if (discovery->scales == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_blanket *blanket = &discovery->blanket;
    MBS_TRY(mbs_graph_create(discovery->variable_count, nullptr, nullptr, 0, &blanket->graph, error));
    if (discovery->sample_count < discovery->required_sample_count) {
        discovery->outcome = MBS_DISCOVERY_TOO_SHORT;
    } else {
        MBS_TRY(analyze_observations(observations, config, analysis, error));
    }
    const mbs_partition *candidate = &discovery->candidate;
    blanket->frame_count = discovery->sample_count;
    return mbs_partition_around(&blanket->graph, analysis.rule, candidate->members[MBS_ROLE_INTERNAL],
                                discovery->outcome <= MBS_DISCOVERY_GIVEN ? candidate->count[MBS_ROLE_INTERNAL] : 0,
                                &blanket->partition, error);
}

void mbs_discovery_free(mbs_discovery *discovery) {
    mbs_blanket_free(&discovery->blanket);
    mbs_partition_free(&discovery->candidate);
    mbs_arena_free(&discovery->arena);
    *discovery = (mbs_discovery){};
}

mbs_status mbs_discovery_copy_blanket(const mbs_discovery *discovery, mbs_blanket *blanket, mbs_error *error) {
    const mbs_partition *partition = &discovery->blanket.partition;
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph reversed = {};
    mbs_blanket_free(blanket);
    blanket->frame_count = discovery->blanket.frame_count;
    MBS_TRY(mbs_graph_reverse(&discovery->blanket.graph, &reversed, error));
    MBS_TRY(mbs_graph_reverse(&reversed, &blanket->graph, error));
    return mbs_partition_around(&blanket->graph, partition->rule, partition->members[MBS_ROLE_INTERNAL],
                                partition->count[MBS_ROLE_INTERNAL], &blanket->partition, error);
}
