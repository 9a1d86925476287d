// Advances a soup by steps and frames.
#include "engine/engine.h"

#include "core/fail.h"
#include "engine/interpreter/interpreter.h"

#include <inttypes.h>

// The cost of sorting one slot, in searches for a displaced particle. It is lower once the soup
// exceeds the cache, because searches then stall on memory while sorting still streams.
static double get_sort_cost(const mbs_soup *soup) {
    return soup->particle_count < 250000 ? 0.35 : 0.07;
}

static void sample_noise_keys(mbs_random *random, uint32_t keys[MBS_NOISE_KEY_COUNT]) {
    for (size_t k = 0; k < MBS_NOISE_KEY_COUNT; k += 2) {
        const uint64_t bits = mbs_random_next_bits(random);
        keys[k] = (uint32_t)bits;
        keys[k + 1] = (uint32_t)(bits >> 32);
    }
}

static mbs_status report_divergence(const mbs_soup *soup, uint32_t particle, int32_t substep, mbs_error *error) {
    const mbs_soup_config *config = &soup->config;
    return MBS_FAIL(error, MBS_BLOWUP,
                    "the soup diverged in frame %" PRId64 " (step %d) at particle %u: raise "
                    "time.substeps above %d, or weaken the coupling, forces or noise",
                    soup->frame + 1, substep + 1, particle, config->substeps);
}

static void run_kernel(mbs_soup *soup) {
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        soup->workers[w].diverged_id = UINT32_MAX;
        soup->workers[w].new_displaced_count = 0;
    }
    if (soup->pair_list.is_active) {
        soup->kernel->step_listed(soup, soup->workers);
        return;
    }
    mbs_displaced_sort(soup);
    if (soup->slot_count > MBS_TILE_SIZE) {
        mbs_workers_run(soup, soup->kernel->compute_deferred_pairs);
    }
    mbs_workers_run(soup, soup->kernel->step_tiles);
}

// Rebuilds the grid once the accumulated search cost exceeds the cost of sorting.
static void update_neighbour_grid(mbs_soup *soup) {
    mbs_displaced_set *displaced = &soup->displaced;
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        for (uint32_t n = 0; n < soup->workers[w].new_displaced_count; n++) {
            mbs_displaced_add(soup, soup->workers[w].new_displaced[n]);
        }
    }
    displaced->search_cost += displaced->count - displaced->boundary_count;
    if ((double)displaced->search_cost > get_sort_cost(soup) * soup->particle_count) {
        mbs_edges_collect(soup);
        mbs_neighbour_grid_rebuild(soup);
    }
}

static mbs_status run_step(mbs_soup *soup, int32_t substep, mbs_error *error) {
    run_kernel(soup);
    uint32_t diverged_id = UINT32_MAX;
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        diverged_id = soup->workers[w].diverged_id < diverged_id ? soup->workers[w].diverged_id : diverged_id;
    }
    if (diverged_id != UINT32_MAX) {
        return report_divergence(soup, diverged_id, substep, error);
    }
    soup->pair_list.age++;
    if (!soup->pair_list.is_active) {
        update_neighbour_grid(soup);
    } else if (soup->workers->new_displaced_count > 0) {
        mbs_pair_list_rebuild(soup);
    }
    return mbs_workers_check_memory(soup, error);
}

static float compute_lit_rayleigh(const mbs_soup *soup) {
    return (float)(soup->config.base + soup->config.light * soup->light[1]);
}

static mbs_status run_frame(mbs_soup *soup, bool record_contacts, mbs_error *error) {
    const mbs_soup_config *config = &soup->config;
    const uint64_t noise_seed = mbs_random_create_stream(soup->seed, "noise", soup->stream).counter;
    mbs_random random = mbs_random_create_stream(noise_seed, "", (uint64_t)soup->frame);
    // The light is sampled first, so that it does not depend on time.substeps.
    mbs_light_advance(&random, soup->light);
    soup->step.lit_rayleigh = compute_lit_rayleigh(soup);
    soup->is_view_valid = false;
    soup->edges.count = 0;
    const mbs_pair_list *list = &soup->pair_list;
    if (!list->is_active && list->geometry != nullptr && soup->frame >= list->retry_frame) {
        mbs_pair_list_rebuild(soup);
        MBS_TRY(mbs_workers_check_memory(soup, error));
    }
    for (int32_t substep = 0; substep < config->substeps; substep++) {
        soup->step.record_contacts =
            record_contacts && (config->sampling == MBS_SAMPLING_EVERY_STEP || substep == config->substeps - 1);
        if (soup->interpreter != nullptr) {
            MBS_TRY(mbs_interpreter_step(soup->interpreter, substep, mbs_random_next_bits(&random),
                                         soup->step.record_contacts, error));
        } else {
            sample_noise_keys(&random, soup->step.noise_keys);
            MBS_TRY(run_step(soup, substep, error));
        }
    }
    if (soup->interpreter != nullptr) {
        MBS_TRY(mbs_interpreter_finish_frame(soup->interpreter, error));
    }
    soup->frame++;
    if (record_contacts) {
        mbs_edges_finalize(soup);
    }
    return soup->edges.failed || soup->edge_scratch.failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

mbs_status mbs_soup_run(mbs_soup *soup, int64_t frame_count, mbs_frame_callback callback, void *context,
                        mbs_error *error) {
    for (int64_t i = 0; i < frame_count; i++) {
        MBS_TRY(run_frame(soup, callback != nullptr, error));
        if (callback != nullptr) {
            MBS_TRY(callback(context, mbs_soup_get_frame(soup), error));
        }
    }
    return MBS_OK;
}

// Takes one step of a copy of the soup whose updates are its flows.
static mbs_status compute_interpreted_flow(const mbs_soup *soup, float *flow, mbs_error *error) {
    const mbs_soup_shape shape = soup->shape;
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state before = {};
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state after = {};
    MBS_TRY(mbs_soup_state_allocate(soup->particle_count, shape, &before, error));
    MBS_TRY(mbs_soup_state_allocate(soup->particle_count, shape, &after, error));
    mbs_soup_save(soup, &before);
    mbs_soup *copy = nullptr;
    MBS_TRY(mbs_soup_construct(&soup->config, &before, true, &copy, error));
    const mbs_status status = mbs_interpreter_step(copy->interpreter, 0, 0, false, error);
    mbs_soup_save(copy, &after);
    mbs_soup_destroy(copy);
    for (size_t i = 0; i < soup->particle_count; i++) {
        for (size_t k = i * shape.dimension_count; k < (i + 1) * shape.dimension_count; k++) {
            *flow++ = (float)(after.position[k] - before.position[k]);
        }
        for (size_t k = 0; soup->interpreter->model->layout.is_inertial && k < shape.dimension_count; k++) {
            *flow++ = after.velocity[i * shape.dimension_count + k];
        }
        for (size_t k = 0; k < shape.state_count; k++) {
            *flow++ = after.chemistry[i * shape.state_count + k];
        }
    }
    return status;
}

mbs_status mbs_soup_compute_flow(mbs_soup *soup, float *flow, mbs_error *error) {
    if (soup->interpreter != nullptr) {
        return compute_interpreted_flow(soup, flow, error);
    }
    soup->step = (mbs_step_input){.lit_rayleigh = compute_lit_rayleigh(soup)};
    soup->step.flow = flow;
    run_kernel(soup);
    soup->step.flow = nullptr;
    return mbs_workers_check_memory(soup, error);
}
