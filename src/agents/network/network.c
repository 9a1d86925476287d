// Validation and allocation of a network.
#include "agents/network/work.h"
#include "core/fail.h"
#include "numerics/vectors.h"

static mbs_status check_config(const mbs_network_config *config, mbs_error *error) {
    const size_t layers[] = {config->inputs, config->states, config->decisions};
    for (size_t i = 0; i < 3; i++) {
        if (layers[i] < 1 || layers[i] > MBS_NETWORK_MAX_UNITS) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "inputs, states and decisions must each be 1 to %d, not %zu",
                            MBS_NETWORK_MAX_UNITS, layers[i]);
        }
    }
    if (!(config->sensory_count >= 1 && config->matching_count >= 1 && config->recurrent_count >= 1 &&
          config->policy_count >= 1)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "sensory_count, matching_count, recurrent_count and policy_count must be at least 1");
    }
    for (size_t k = 0; k < config->decisions; k++) {
        if (!(config->decision_prior[k] > 0 && config->decision_prior[k] < 1)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "decision_prior must be in (0, 1), not %g",
                            config->decision_prior[k]);
        }
    }
    return MBS_OK;
}

static mbs_connection create_connection(mbs_arena *arena, size_t pre_count, size_t post_count, double count) {
    const size_t size = pre_count * post_count;
    mbs_connection result = {pre_count,
                             post_count,
                             .weight = MBS_NEW(arena, float, size),
                             .threshold = MBS_NEW(arena, float, post_count),
                             .coactivity = MBS_NEW(arena, float, size),
                             .pre_sums = MBS_NEW(arena, float, pre_count),
                             .post_sums = MBS_NEW(arena, float, post_count)};
    for (int post = 0; post < UNIT_VALUES; post++) {
        result.probability[post] = MBS_NEW(arena, double, size);
        for (int pre = 0; pre < UNIT_VALUES; pre++) {
            double *counts = result.count[pre][post] = MBS_NEW(arena, double, size);
            mbs_vector_fill(counts, counts != nullptr ? size : 0, count);
        }
    }
    return result;
}

static mbs_pattern_cache create_cache(mbs_arena *arena, const mbs_connection *connection, size_t width) {
    return (mbs_pattern_cache){.width = width,
                               .patterns = MBS_NEW(arena, float, connection->pre_count *MBS_CACHE_SLOTS),
                               .values = MBS_NEW(arena, float, width *MBS_CACHE_SLOTS),
                               .post_rates = MBS_NEW(arena, float, connection->post_count *MBS_CACHE_SLOTS),
                               .use_counts = MBS_NEW(arena, float, MBS_CACHE_SLOTS)};
}

static void allocate_work(const mbs_network_config *config, mbs_network_work *work) {
    mbs_arena *arena = &work->arena;
    work->sensory = create_connection(arena, config->inputs, config->states, config->sensory_count);
    work->recurrent = create_connection(arena, config->states, config->states, config->recurrent_count);
    work->policy = create_connection(arena, config->states, config->decisions, config->policy_count);
    work->decision_prior = MBS_NEW(arena, double, config->decisions);
    work->prior_threshold = MBS_NEW(arena, float, config->decisions);
    work->input = MBS_NEW(arena, float, config->inputs);
    work->previous = MBS_NEW(arena, float, config->states);
    work->state = MBS_NEW(arena, float, config->states);
    work->output = MBS_NEW(arena, float, config->decisions);
    work->decision_counts = MBS_NEW(arena, double, config->decisions);
    work->inputs = create_cache(arena, &work->sensory, config->states);
    work->states = create_cache(arena, &work->recurrent, config->states + 2 * config->decisions);
}

mbs_status mbs_network_create(const mbs_network_config *config, mbs_network **network, mbs_error *error) {
    *network = nullptr;
    MBS_TRY(check_config(config, error));
    mbs_network_work work = {.tolerance = (float)config->tolerance};
    allocate_work(config, &work);
    mbs_network *result = MBS_NEW(&work.arena, mbs_network, 1);
    mbs_network_work *stored_work = MBS_NEW(&work.arena, mbs_network_work, 1);
    if (work.arena.failed) {
        mbs_arena_free(&work.arena);
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < config->inputs && i < config->states; i++) {
        work.sensory.count[UNIT_ON][UNIT_ON][i * config->inputs + i] = config->matching_count;
        work.sensory.count[UNIT_OFF][UNIT_OFF][i * config->inputs + i] = config->matching_count;
    }
    for (size_t k = 0; k < config->decisions; k++) {
        const double prior = work.decision_prior[k] = config->decision_prior[k];
        work.prior_threshold[k] = (float)log(prior / (1 - prior));
    }
    *stored_work = work;
    stored_work->inputs.connection = &stored_work->sensory;
    stored_work->states.connection = &stored_work->recurrent;
    *result =
        (mbs_network){config->inputs, config->states, config->decisions, work.state, work.output, .work = stored_work};
    mbs_network_begin(result);
    *network = result;
    return MBS_OK;
}

void mbs_network_destroy(mbs_network *network) {
    if (network != nullptr) {
        mbs_arena_free(&network->work->arena);
    }
}
