// The narrow phase of a dense soup: sums over the pairs of its Verlet list.
#pragma once

#include "engine/kernel/pairs.h"

typedef double double4 VECTOR(32);

// The elements for the slot of a listed pair, whose `offset` is slot * MBS_SLOT_STRIDE.
INLINE double2 *get_double2(double (*array)[2], size_t offset) {
    return (double2 *)(void *)((char *)array + offset);
}

INLINE double4 *get_double4(double (*array)[4], size_t offset) {
    return (double4 *)(void *)((char *)array + 2 * offset);
}

// Transposes four vectors of slots into one record a slot, so that a pair needs two loads, not eight.
INLINE void store_records(double (*records)[4], vwide a, vwide b, vwide c, vwide d) {
    store_transposed(records[0], a.low, b.low, c.low, d.low);
    store_transposed(records[LANES / 2], a.high, b.high, c.high, d.high);
}

static void write_records(const mbs_soup *soup) {
    const mbs_slots slots = soup->slots;
    const mbs_pair_list list = soup->pair_list;
    const float *bond_component = slots.q[soup->params.component];
    const uint32_t slot_count = soup->slot_count;
    for (uint32_t base = 0; base < slot_count; base += LANES) {
        const vfloat open = load_vfloat(slots.open + base);
        const vfloat q3 = load_vfloat(slots.q[2] + base);
        store_records(list.geometry + base, load_vwide(slots.x + base), load_vwide(slots.y + base),
                      widen_to_double(load_vfloat(bond_component + base)), widen_to_double(q3));
        store_records(list.chemistry + base, widen_to_double(open * load_vfloat(slots.q[0] + base)),
                      widen_to_double(open * load_vfloat(slots.q[1] + base)), widen_to_double(open * q3),
                      widen_to_double(open));
    }
}

// Writes dx, dy, the bond component's difference and the sum of q3. Rounding a double-precision sum
// of two floats gives the same bits as adding them in single precision.
INLINE void gather_pair_inputs(const mbs_soup *soup, const mbs_pair_block *block, size_t first, float (*inputs)[4],
                               bool is_periodic) {
    double (*geometry)[4] = soup->pair_list.geometry;
    const double box_size = soup->params.box_size;
    const double4 period = {box_size, box_size, 0, 0};
    const double4 inverse_period = {1 / box_size, 1 / box_size, 0, 0};
    const double rounding_bias = 0x1.8p52;
#pragma GCC unroll 16
    for (size_t n = 0; n < LANES; n++) {
        double4 sum = *get_double4(geometry, block->b[first + n]) +
                      *get_double4(geometry, block->a[first + n]) * (double4){-1, -1, -1, 1};
        if (is_periodic) {
            sum -= period * ((sum * inverse_period + rounding_bias) - rounding_bias);
        }
        const float4 narrowed = __builtin_convertvector(sum, float4);
        memcpy(inputs[n], &narrowed, sizeof narrowed);
    }
}

// Adds the terms of the pairs in `contact_mask`, of which bit n stands for pair n of `block`.
INLINE void scatter_pairs(const mbs_soup *soup, const mbs_sum_ring *ring, const mbs_pair_block *block,
                          const float *forces, uint64_t contact_mask, bool all_exert_force) {
    double (*chemistry)[4] = soup->pair_list.chemistry;
    const mbs_sum_ring sums = *ring;
    for (; contact_mask != 0; contact_mask &= contact_mask - 1) {
        const size_t n = (uint32_t)__builtin_ctzll(contact_mask);
        const size_t a = block->a[n];
        const size_t b = block->b[n];
        const double2 force = load_widened2(forces + 2 * n);
        const double4 chemistry_a = *get_double4(chemistry, a);
        const double4 chemistry_b = *get_double4(chemistry, b);
        *get_double2(sums.force, a) += all_exert_force ? force : force * chemistry_b[3];
        *get_double2(sums.force, b) -= all_exert_force ? force : force * chemistry_a[3];
        *get_double4(sums.chemistry, a) += chemistry_b;
        *get_double4(sums.chemistry, b) += chemistry_a;
    }
}

// Each stage runs over a batch before the next, which hides the latency of division and square root.
static void sum_blocks(const mbs_soup *soup, const mbs_worker *worker, mbs_pair_block *blocks, uint32_t pair_count) {
    alignas(64) float inputs[PAIR_BATCH_SIZE][4];
    for (uint32_t n = 0; n < pair_count; n += LANES) {
        if (soup->params.box_size > 0) {
            gather_pair_inputs(soup, &blocks[n / MBS_BLOCK_SIZE], n % MBS_BLOCK_SIZE, inputs + n, true);
        } else {
            gather_pair_inputs(soup, &blocks[n / MBS_BLOCK_SIZE], n % MBS_BLOCK_SIZE, inputs + n, false);
        }
    }

    alignas(64) vfloat delta[PAIR_BATCH_SIZE / LANES][2];
    alignas(64) pair_input pairs[PAIR_BATCH_SIZE / LANES];
    uint64_t contact_masks[PAIR_BATCH_SIZE / MBS_BLOCK_SIZE] = {};
    const size_t vector_count = (pair_count + LANES - 1) / LANES;
    for (size_t v = 0; v < vector_count; v++) {
        vfloat columns[4];
        load_transposed(inputs[v * LANES], columns);
        delta[v][0] = columns[0];
        delta[v][1] = columns[1];
        pairs[v] = create_pair_input(columns[0] * columns[0] + columns[1] * columns[1], columns[2], columns[3]);
        const uint64_t in_range = compare_less_float(pairs[v].distance2, broadcast_float(1.0F));
        contact_masks[v * LANES / MBS_BLOCK_SIZE] |= in_range << (v * LANES % MBS_BLOCK_SIZE);
    }
    if (pair_count % MBS_BLOCK_SIZE != 0) {
        contact_masks[pair_count / MBS_BLOCK_SIZE] &= (UINT64_C(1) << (pair_count % MBS_BLOCK_SIZE)) - 1;
    }
    alignas(64) vfloat scale[PAIR_BATCH_SIZE / LANES];
    for (size_t v = 0; v < vector_count; v++) {
        scale[v] = evaluate_force_law(&soup->config, pairs[v]);
    }
    alignas(64) float forces[PAIR_BATCH_SIZE * 2];
    for (size_t v = 0; v < vector_count; v++) {
        store_interleaved(forces + 2 * v * LANES, quantize_force(scale[v] * delta[v][0]),
                          quantize_force(scale[v] * delta[v][1]));
    }
    for (size_t k = 0; k * MBS_BLOCK_SIZE < pair_count; k++) {
        blocks[k].contact_mask |= soup->step.record_contacts ? contact_masks[k] : 0;
        if (soup->params.closed_exert_force || !soup->any_closed) {
            scatter_pairs(soup, &worker->ring, &blocks[k], forces + 2 * k * MBS_BLOCK_SIZE, contact_masks[k], true);
        } else {
            scatter_pairs(soup, &worker->ring, &blocks[k], forces + 2 * k * MBS_BLOCK_SIZE, contact_masks[k], false);
        }
    }
}

static void sum_listed_pairs(const mbs_soup *soup, const mbs_worker *worker) {
    write_records(soup);
    mbs_pair_block *blocks = soup->pair_list.blocks.items;
    const size_t pair_count = soup->pair_list.pair_count;
    for (size_t n = 0; n < pair_count; n += PAIR_BATCH_SIZE) {
        sum_blocks(soup, worker, blocks + n / MBS_BLOCK_SIZE, min_u32((uint32_t)(pair_count - n), PAIR_BATCH_SIZE));
    }
}
