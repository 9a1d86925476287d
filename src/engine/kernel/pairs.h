// The narrow phase: accumulates each particle's sums over neighbours from candidate pairs of slots.
#pragma once

#include "engine/kernel/model.h"

constexpr int PAIR_BATCH_SIZE = 256;

typedef struct pair_batch {
    alignas(64) uint32_t a[PAIR_BATCH_SIZE + 2 * LANES];
    uint32_t b[PAIR_BATCH_SIZE + 2 * LANES];
    uint32_t count;
    bool is_deferred;    // otherwise contributions go directly to the worker's ring buffer
    mbs_pair_list *list; // if not null, pairs are appended to it instead of being evaluated
} pair_batch;

// Directed interactions: source[n] exerts force[n] on target[n].
typedef struct contribution_batch {
    alignas(64) uint32_t target[2 * PAIR_BATCH_SIZE + 5 * LANES];
    uint32_t source[2 * PAIR_BATCH_SIZE + 5 * LANES];
    float force[2 * PAIR_BATCH_SIZE + 5 * LANES][2];
    uint32_t count;
} contribution_batch;

// Rounds to a multiple of 2^-23, symmetrically about zero, so that sums of forces are exact.
INLINE vfloat quantize_force(vfloat force) {
    const vfloat one = (vfloat)(((vuint)force & SIGN_BIT) | (vuint)broadcast_float(1.0F));
    return (force + one) - one;
}

INLINE vfloat apply_minimum_image(vwide difference, double box_size) {
    if (box_size > 0) {
        const double rounding_bias = 0x1.8p52;
        difference.low -= box_size * ((difference.low * (1 / box_size) + rounding_bias) - rounding_bias);
        difference.high -= box_size * ((difference.high * (1 / box_size) + rounding_bias) - rounding_bias);
    }
    return narrow_to_float(difference);
}

// Below a distance of 2^-12 the force tends to zero, so coincident particles stay finite.
INLINE pair_input create_pair_input(vfloat distance2, vfloat bond_difference, vfloat q3_sum) {
    return (pair_input){clamp_min(distance2, 0x1p-24F), abs_vfloat(bond_difference), q3_sum};
}

INLINE uint32_t append_contributions(contribution_batch *contributions, uint32_t count, vuint target, vuint source,
                                     vfloat fx, vfloat fy, uint32_t lanes) {
    store_compressed(contributions->target + count, target, lanes);
    store_compressed(contributions->source + count, source, lanes);
    store_interleaved(contributions->force[count], (vfloat)compress_lanes((vuint)fx, lanes),
                      (vfloat)compress_lanes((vuint)fy, lanes));
    return count + count_lanes(lanes);
}

// If contacts are being recorded, also removes out-of-range pairs from `pairs`.
static void compute_contributions(const mbs_soup *soup, pair_batch *pairs, contribution_batch *contributions) {
    const mbs_kernel_params *params = &soup->params;
    const mbs_slots *slots = &soup->slots;
    const uint32_t count = pairs->count;
    const double *x = slots->x;
    const double *y = slots->y;
    const float *bond_component = slots->q[params->component];
    const float *q3 = slots->q[2];
    const uint32_t *flags = slots->flags;
    const bool reads_q3 = soup->config.swell != 0;

    // Scalar loads are faster than gather instructions, and skip the last vector's unused lanes.
    alignas(64) double dx[PAIR_BATCH_SIZE + 2 * LANES];
    alignas(64) double dy[PAIR_BATCH_SIZE + 2 * LANES];
    alignas(64) float mismatch[PAIR_BATCH_SIZE + 2 * LANES];
    alignas(64) float q3_sum[PAIR_BATCH_SIZE + 2 * LANES];
    alignas(64) uint32_t flags_a[PAIR_BATCH_SIZE + 2 * LANES];
    alignas(64) uint32_t flags_b[PAIR_BATCH_SIZE + 2 * LANES];
    const uint32_t last = count / LANES * LANES;
    store_vwide(dx + last, (vwide){});
    store_vwide(dy + last, (vwide){});
    store_vfloat(mismatch + last, (vfloat){});
    store_vfloat(q3_sum + last, (vfloat){});
    for (uint32_t n = 0; n < count; n++) {
        const uint32_t a = pairs->a[n];
        const uint32_t b = pairs->b[n];
        dx[n] = x[b] - x[a];
        dy[n] = y[b] - y[a];
        mismatch[n] = bond_component[b] - bond_component[a];
        if (reads_q3) {
            q3_sum[n] = q3[a] + q3[b];
        }
        flags_a[n] = flags[a];
        flags_b[n] = flags[b];
    }

    uint32_t contribution_count = 0;
    uint32_t contact_count = 0;
    for (uint32_t n = 0; n < count; n += LANES) {
        const vfloat delta_x = apply_minimum_image(load_vwide(dx + n), params->box_size);
        const vfloat delta_y = apply_minimum_image(load_vwide(dy + n), params->box_size);
        const vfloat distance2 = delta_x * delta_x + delta_y * delta_y;
        const pair_input pair = create_pair_input(distance2, load_vfloat(mismatch + n), load_vfloat(q3_sum + n));
        const vfloat scale = evaluate_force_law(&soup->config, pair);
        const vfloat fx = quantize_force(scale * delta_x);
        const vfloat fy = quantize_force(scale * delta_y);
        const uint32_t in_range = compare_less_float(distance2, broadcast_float(1.0F)) & make_prefix_mask(count - n);
        const vuint a = load_vuint(pairs->a + n);
        const vuint b = load_vuint(pairs->b + n);
        contribution_count =
            append_contributions(contributions, contribution_count, a, b, fx, fy,
                                 in_range & test_bits(load_vuint(flags_b + n), broadcast_uint(MBS_FLAG_EXERTS_FORCE)));
        contribution_count =
            append_contributions(contributions, contribution_count, b, a, -fx, -fy,
                                 in_range & test_bits(load_vuint(flags_a + n), broadcast_uint(MBS_FLAG_EXERTS_FORCE)));
        if (soup->step.record_contacts) {
            store_compressed(pairs->a + contact_count, a, in_range);
            store_compressed(pairs->b + contact_count, b, in_range);
            contact_count += count_lanes(in_range);
        }
    }
    pairs->count = contact_count;
    contributions->count = contribution_count;
}

INLINE float4 load_chemistry(const mbs_slots *slots, uint32_t source, bool is_open) {
    const float4 q = {slots->q[0][source], slots->q[1][source], slots->q[2][source], 1.0F};
    return is_open ? q : q * slots->open[source];
}

INLINE void accumulate_contribution(const mbs_sum_ring *ring, uint32_t target, const float force[2], float4 chemistry) {
    accumulate2(ring->force[target & ring->mask], force);
    accumulate4(ring->chemistry[target & ring->mask], chemistry);
}

INLINE void accumulate_batch(const mbs_soup *soup, const mbs_worker *worker, const contribution_batch *contributions,
                             bool all_open) {
    const mbs_slots slots = soup->slots;
    const mbs_sum_ring ring = worker->ring;
    const uint32_t count = contributions->count;
    for (uint32_t n = 0; n < count; n++) {
        accumulate_contribution(&ring, contributions->target[n], contributions->force[n],
                                load_chemistry(&slots, contributions->source[n], all_open));
    }
}

// A contact persists for many steps; the cache removes nearly all duplicates without a branch.
// Deferred pairs bypass it, because their cache entries belong to other workers.
static void record_contacts(const mbs_soup *soup, mbs_worker *worker, const pair_batch *pairs) {
    const uint32_t count = pairs->count;
    if (!mbs_list_reserve(&worker->contacts, count + 1, sizeof(mbs_contact))) {
        return;
    }
    const mbs_contact_cache cache = soup->contact_cache;
    const bool is_deferred = pairs->is_deferred;
    mbs_contact *contacts = worker->contacts.items;
    size_t contact_count = worker->contacts.count;
    for (uint32_t n = 0; n < count; n++) {
        const mbs_contact contact = {pairs->a[n], pairs->b[n]};
        contacts[contact_count++] = contact;
        if (!is_deferred) {
            uint32_t *entry = &cache.entries[(size_t)contact.a * cache.way_count + (contact.b & (cache.way_count - 1))];
            contact_count -= *entry == (cache.generation | contact.b);
            *entry = cache.generation | contact.b;
        }
    }
    worker->contacts.count = contact_count;
}

static void defer_contributions(const mbs_soup *soup, mbs_worker *worker, const contribution_batch *contributions) {
    if (!mbs_list_reserve(&worker->deferred, contributions->count, sizeof(mbs_deferred_contribution))) {
        return;
    }
    mbs_deferred_contribution *deferred = worker->deferred.items;
    for (uint32_t n = 0; n < contributions->count; n++) {
        uint32_t *head = &worker->deferred_head[contributions->target[n] / MBS_TILE_SIZE];
        mbs_deferred_contribution *contribution = &deferred[worker->deferred.count++];
        contribution->target = contributions->target[n];
        contribution->next = *head;
        const float4 chemistry = load_chemistry(&soup->slots, contributions->source[n], false);
        memcpy(contribution->force, contributions->force[n], sizeof contribution->force);
        memcpy(contribution->chemistry, &chemistry, sizeof chemistry);
        *head = (uint32_t)worker->deferred.count;
    }
}

static void accumulate_deferred(const mbs_soup *soup, mbs_worker *worker, uint32_t tile) {
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        const mbs_deferred_contribution *deferred = soup->workers[w].deferred.items;
        uint32_t *head = &soup->workers[w].deferred_head[tile];
        for (uint32_t n = *head; n != 0; n = deferred[n - 1].next) {
            const mbs_deferred_contribution *contribution = &deferred[n - 1];
            float4 chemistry;
            memcpy(&chemistry, contribution->chemistry, sizeof chemistry);
            accumulate_contribution(&worker->ring, contribution->target, contribution->force, chemistry);
        }
    }
}

static void append_to_list(mbs_pair_list *list, const pair_batch *pairs) {
    if (!mbs_list_reserve(&list->blocks, pairs->count / MBS_BLOCK_SIZE + 1, sizeof(mbs_pair_block))) {
        return;
    }
    mbs_pair_block *blocks = list->blocks.items;
    size_t index = list->pair_count;
    for (uint32_t n = 0; n < pairs->count; n++, index++) {
        if (index % MBS_BLOCK_SIZE == 0) {
            blocks[list->blocks.count++] = (mbs_pair_block){};
        }
        blocks[index / MBS_BLOCK_SIZE].a[index % MBS_BLOCK_SIZE] = pairs->a[n] * MBS_SLOT_STRIDE;
        blocks[index / MBS_BLOCK_SIZE].b[index % MBS_BLOCK_SIZE] = pairs->b[n] * MBS_SLOT_STRIDE;
    }
    list->pair_count = index;
}

static void flush_pairs(const mbs_soup *soup, mbs_worker *worker, pair_batch *pairs) {
    if (pairs->count == 0) {
        return;
    }
    if (pairs->list != nullptr) {
        append_to_list(pairs->list, pairs);
        pairs->count = 0;
        return;
    }
    contribution_batch contributions;
    compute_contributions(soup, pairs, &contributions);
    if (soup->step.record_contacts) {
        record_contacts(soup, worker, pairs);
    }
    pairs->count = 0;
    if (pairs->is_deferred) {
        defer_contributions(soup, worker, &contributions);
    } else if (soup->params.closed_exert_force && soup->any_closed) {
        accumulate_batch(soup, worker, &contributions, false);
    } else {
        accumulate_batch(soup, worker, &contributions, true);
    }
}

INLINE void append_pairs(const mbs_soup *soup, mbs_worker *worker, pair_batch *pairs, vuint a, vuint b,
                         uint32_t lanes) {
    const uint32_t count = pairs->count;
    store_compressed(pairs->a + count, a, lanes);
    store_compressed(pairs->b + count, b, lanes);
    pairs->count = count + count_lanes(lanes);
    if (pairs->count >= PAIR_BATCH_SIZE) {
        flush_pairs(soup, worker, pairs);
    }
}
