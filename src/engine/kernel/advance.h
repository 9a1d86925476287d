// Integrates a vector of slots over one step, given their sums over neighbours.
#pragma once

#include "engine/kernel/noise.h"
#include "engine/kernel/pairs.h"

typedef struct particle_vector {
    vwide position[2];
    vfloat velocity[2], q[3];
    vfloat mobility, acceleration[2], reaction[3]; // `reaction` excludes the rate factor
} particle_vector;

INLINE vuint pack_position(const vwide position[2], double scale) {
    const double rounding_bias = 0x1.8p52; // adding it leaves the nearest integer in the low bits
    vuint word[2];
#pragma GCC unroll 2
    for (size_t d = 0; d < 2; d++) {
        word[d] = extract_low_words(
            (vwide){position[d].low * scale + rounding_bias, position[d].high * scale + rounding_bias});
    }
    return (word[0] & 0xffff) | (word[1] << 16);
}

// Loads one vector of sums, and zeroes them for reuse of the ring buffer.
INLINE neighbour_sums consume_sums(const mbs_sum_ring *ring, uint32_t base) {
    double *force = (double *)(ring->force + (base & ring->mask));
    double *chemistry = (double *)(ring->chemistry + (base & ring->mask));
    vfloat forces[2];
    vfloat columns[4];
    load_narrowed_pairs(force, &forces[0], &forces[1]);
    load_narrowed_records(chemistry, columns);
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++) {
        store_vdouble(force + k * LANES / 2, (vdouble){});
        store_vwide(chemistry + k * LANES, (vwide){});
    }
    return (neighbour_sums){{forces[0], forces[1]}, {columns[0], columns[1], columns[2]}, columns[3]};
}

INLINE particle_vector compute_derivatives(const mbs_kernel_params *params, const mbs_slots *slots, float lit_rayleigh,
                                           const mbs_sum_ring *ring, uint32_t base) {
    const neighbour_sums sum = consume_sums(ring, base);
    particle_vector p = {
        .position = {load_vwide(slots->x + base), load_vwide(slots->y + base)},
        .velocity = {load_vfloat(slots->vx + base), load_vfloat(slots->vy + base)},
        .q = {load_vfloat(slots->q[0] + base), load_vfloat(slots->q[1] + base), load_vfloat(slots->q[2] + base)},
    };
    const vfloat x = apply_minimum_image(p.position[0], params->box_size);
    p.mobility = compute_mobility(params, p.q[2]);
    p.acceleration[0] = compute_acceleration(params, sum.force[0], p.velocity[0], x);
    p.acceleration[1] = compute_acceleration(params, sum.force[1], p.velocity[1], narrow_to_float(p.position[1]));
    compute_reaction(
        params, p.q, &sum,
        select_lanes(x > (float)MBS_LIGHT_EDGE, broadcast_float(lit_rayleigh), broadcast_float(params->base)),
        p.reaction);
    return p;
}

static void write_flow(const mbs_soup *soup, const mbs_worker *worker, uint32_t begin, uint32_t end) {
    const mbs_slots *slots = &soup->slots;
    for (uint32_t base = begin; base < end; base += LANES) {
        const particle_vector p =
            compute_derivatives(&soup->params, slots, soup->step.lit_rayleigh, &worker->ring, base);
        for (uint32_t lane = 0; lane < LANES && base + lane < soup->particle_count; lane++) {
            float *flow = soup->step.flow + (size_t)7 * slots->id[base + lane];
            for (size_t d = 0; d < 2; d++) {
                flow[d] = p.velocity[d][lane] * p.mobility[lane];
                flow[2 + d] = p.acceleration[d][lane];
            }
            for (size_t c = 0; c < 3; c++) {
                flow[4 + c] = slots->rate[base + lane] * p.reaction[c][lane];
            }
        }
    }
}

// Records lanes that exceed max_displacement or the divergence limits. Rarely called.
[[gnu::noinline]] static void record_outliers(const mbs_soup *soup, mbs_worker *worker, uint32_t base, uint32_t lanes,
                                              vfloat divergence_metric) {
    for (; lanes != 0; lanes &= lanes - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        const uint32_t slot = base + lane;
        const float *const *q = (const float *const *)soup->slots.q;
        const bool is_bounded = divergence_metric[lane] < MBS_MAX_STEP_DISTANCE * MBS_MAX_STEP_DISTANCE &&
                                fabsf(q[0][slot] + q[1][slot] + q[2][slot]) < MBS_MAX_CHEMISTRY;
        if (!is_bounded && slot < soup->particle_count && soup->slots.id[slot] < worker->diverged_id) {
            worker->diverged_id = soup->slots.id[slot];
        }
        if ((soup->slots.flags[slot] & MBS_FLAG_INDEXED) != 0) {
            worker->new_displaced[worker->new_displaced_count++] = slot;
        }
    }
}

// The pair loop reads later slots too sparsely to trigger the hardware prefetcher.
INLINE void prefetch_slots(const mbs_slots *slots, size_t slot) {
    const void *const addresses[] = {slots->x + slot,     slots->x + slot + 8,
                                     slots->y + slot,     slots->y + slot + 8,
                                     slots->q[0] + slot,  slots->q[1] + slot,
                                     slots->q[2] + slot,  slots->packed_position + slot,
                                     slots->flags + slot, slots->vx + slot,
                                     slots->vy + slot,    slots->rate + slot,
                                     slots->id + slot,    slots->reference_position + slot};
#pragma GCC unroll 14
    for (size_t k = 0; k < sizeof addresses / sizeof *addresses; k++) {
        __builtin_prefetch(addresses[k], 0, 2);
    }
}

static void integrate_slots(const mbs_soup *soup, mbs_worker *worker, uint32_t begin, uint32_t end) {
    // Local copies, so that the compiler knows the stores below do not alias them.
    const mbs_kernel_params params = soup->params;
    const mbs_slots slots = soup->slots;
    const mbs_sum_ring ring = worker->ring;
    const uint32_t prefetch_distance = soup->grid.shift_ranges[begin / LANES].next_row_first + 2 * MBS_TILE_SIZE;
    const uint32_t prefetch_end = soup->slot_count - min_u32(prefetch_distance, soup->slot_count);
    const float lit_rayleigh = soup->step.lit_rayleigh;

    vfloat noise[NOISE_BATCH_SIZE][7];
    generate_noise(slots.id + begin, (end - begin) / LANES, soup->step.noise_keys, params.noise_scale, noise);
    for (uint32_t base = begin; base < end; base += LANES) {
        if (base < prefetch_end && base % MBS_MAX_LANES == 0) {
            prefetch_slots(&slots, base + prefetch_distance);
        }
        const vfloat *noise_increment = noise[(base - begin) / LANES];
        particle_vector p = compute_derivatives(&params, &slots, lit_rayleigh, &ring, base);
        const vfloat position_step = params.time_step * p.mobility;
        vfloat distance2 = {};
#pragma GCC unroll 2
        for (size_t d = 0; d < 2; d++) {
            const vfloat velocity = p.velocity[d] + (params.time_step * p.acceleration[d] + noise_increment[2 + d]);
            const vfloat displacement =
                position_step * (params.leapfrog ? velocity : p.velocity[d]) + noise_increment[d];
            const vwide wide_displacement = widen_to_double(displacement);
            p.position[d].low += wide_displacement.low;
            p.position[d].high += wide_displacement.high;
            store_vfloat((d == 0 ? slots.vx : slots.vy) + base, velocity);
            store_vwide((d == 0 ? slots.x : slots.y) + base, p.position[d]);
            distance2 = d == 0 ? displacement * displacement : distance2 + displacement * displacement;
        }
        const vfloat chemistry_step = params.time_step * load_vfloat(slots.rate + base);
#pragma GCC unroll 3
        for (size_t c = 0; c < 3; c++) {
            p.q[c] = MBS_QUANTIZE(p.q[c] + (chemistry_step * p.reaction[c] + noise_increment[4 + c]));
            store_vfloat(slots.q[c] + base, p.q[c]);
        }
        const vuint packed_position = pack_position(p.position, params.packing_scale);
        store_vuint(slots.packed_position + base, packed_position);

        // A long step counts as displacement, because the packed position could wrap around to its
        // reference position.
        const vfloat divergence_metric = distance2 + abs_vfloat(p.q[0] + p.q[1] + p.q[2]) * (2 / MBS_MAX_CHEMISTRY);
        const uint32_t bounded_lanes = compare_less_float(divergence_metric, broadcast_float(1.0F));
        const uint32_t near_lanes =
            compare_less_int(compute_packed_distance2(packed_position, load_vuint(slots.reference_position + base)),
                             params.max_displacement2);
        const uint32_t indexed_lanes = test_bits(load_vuint(slots.flags + base), broadcast_uint(MBS_FLAG_INDEXED));
        const uint32_t outlier_lanes = (indexed_lanes & ~near_lanes) | (bounded_lanes ^ make_prefix_mask(LANES));
        if (outlier_lanes != 0) {
            record_outliers(soup, worker, base, outlier_lanes, divergence_metric);
        }
    }
}
