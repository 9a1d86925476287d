// The interpreter's entry points. The build compiles this once for each instruction set.
#include "engine/kernel/execute.h"
#include "engine/kernel/lists.h"
#include "engine/kernel/records.h"

INLINE vuint convert_to_fixed_point(vwide position, double units_per_length) {
    const double rounding_bias = 0x1.8p52; // adding it leaves the nearest integer in the low bits
    return extract_low_words(
        (vwide){position.low * units_per_length + rounding_bias, position.high * units_per_length + rounding_bias});
}

[[gnu::noinline]] static void record_displaced(const mbs_interpreter *self, mbs_interpreter_worker *worker,
                                               uint32_t base, uint32_t lanes) {
    for (; lanes != 0; lanes &= lanes - 1) {
        const uint32_t slot = base + (uint32_t)__builtin_ctz(lanes);
        if (slot < self->particle_count) {
            worker->displaced[worker->displaced_count++] = slot;
            for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
                worker->has_diverged |= !(fabs(self->position[axis][slot]) < self->max_coordinate);
            }
        }
    }
}

INLINE void prepare_block(const mbs_interpreter *self, mbs_interpreter_worker *worker, uint32_t begin,
                          uint32_t dimension_count) {
    const double box_size = self->box_size;
    const double units_per_length = self->units_per_length;
    const vfloat max_displacement2 = broadcast_float((float)(0.249 * self->skin * self->skin));
    const size_t word_count = self->bytecode.word_count;
    const uint32_t shift = self->record_shift;
    const uint32_t *word_columns[MBS_MAX_RECORD_WORDS];
    // NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): word_count is at least dimension_count
    for (size_t word = dimension_count; word < (word_count + 3) / 4 * 4; word++) {
        word_columns[word] = (const uint32_t *)self->columns[self->bytecode.record_columns[word]];
    }
    for (uint32_t base = begin; base < begin + BLOCK_SIZE; base += LANES) {
        vuint words[4];
        vfloat displacement2 = {};
#pragma GCC unroll 3
        for (uint32_t axis = 0; axis < dimension_count; axis++) {
            const vwide position = load_vwide(self->position[axis] + base);
            const vwide reference = load_vwide(self->reference[axis] + base);
            const vfloat displacement =
                narrow_to_float((vwide){position.low - reference.low, position.high - reference.high});
            displacement2 += displacement * displacement;
            words[axis] = convert_to_fixed_point(wrap_position(position, box_size), units_per_length);
            store_vuint(self->fixed_position[axis] + base, words[axis]);
        }
        store_vuint(self->packed_position[0] + base, (words[0] >> 16) | (words[1] & 0xffff0000));
        if (dimension_count == 3) {
            store_vuint(self->packed_position[1] + base, words[2] >> 16);
        } else {
            words[2] = load_vuint(word_columns[2] + base);
        }
        words[3] = load_vuint(word_columns[3] + base);
        uint32_t *records = self->records + ((size_t)base << shift);
        scatter_words(records, shift, words);
        for (size_t first = 4; first < word_count; first += 4) {
            const uint32_t *const *columns = word_columns + first;
            scatter_words(records + first, shift,
                          (vuint[]){load_vuint(columns[0] + base), load_vuint(columns[1] + base),
                                    load_vuint(columns[2] + base), load_vuint(columns[3] + base)});
        }
        const uint32_t displaced_lanes = compare_less_float(displacement2, max_displacement2) ^ make_prefix_mask(LANES);
        if (displaced_lanes != 0) {
            record_displaced(self, worker, base, displaced_lanes);
        }
    }
    // NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)
}

static void prepare(const mbs_interpreter *self, mbs_interpreter_worker *worker) {
    worker->displaced_count = 0;
    worker->has_diverged = false;
    for (uint32_t begin = worker->begin; begin < worker->end; begin += BLOCK_SIZE) {
        if (self->bytecode.programs[MBS_PROGRAM_PREPARE].count > 0) {
            execute_program(self, worker, MBS_PROGRAM_PREPARE, begin, nullptr);
        }
        if (self->dimension_count == 2) {
            prepare_block(self, worker, begin, 2);
        } else {
            prepare_block(self, worker, begin, 3);
        }
    }
}

// Rows of pairs. In a row, each lane is one member of a group and the next of its sources.
constexpr size_t MAX_ROWS = 128;
typedef struct row_queue {
    vuint bits[MAX_ROWS];    // the source's bit in its chunk, or 0 for an idle lane
    vuint indices[MAX_ROWS]; // the number of that bit
    const uint32_t *sources[MAX_ROWS];
    uint32_t *influence_masks[MAX_ROWS];
    uint32_t slots[MAX_ROWS]; // of the groups' first members
    size_t count;
} row_queue;

// Clears the lanes whose source is in range only modulo the period.
[[gnu::noinline]] static void remove_aliases(const mbs_interpreter *self, row_queue *rows, size_t row) {
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const uint32_t source = rows->sources[row][rows->indices[row][lane]];
        if (mbs_interpreter_measure_separation(self, rows->slots[row] + lane, source) >
            self->range * (MBS_PERIOD_RANGES / 4)) {
            rows->bits[row][lane] = 0;
        }
    }
}

// Fills the pair program's input registers from the rows that start at `first_row`.
INLINE void gather_rows(const mbs_interpreter *self, const mbs_interpreter_worker *worker, const row_queue *rows,
                        size_t first_row, uint32_t dimension_count) {
    const float length_per_unit = (float)(1 / self->units_per_length);
    const float range2 = (float)(self->range * self->range);
    const size_t word_count = self->bytecode.word_count;
    const uint32_t shift = self->record_shift;
    const uint32_t *all_records = self->records;
    const uint32_t *const fixed_position[3] = {self->fixed_position[0], self->fixed_position[1],
                                               self->fixed_position[2]};
    vfloat *registers = get_register(worker, 0);
#define REGISTER(index) registers[(size_t)(index) * MBS_BLOCK_VECTORS + k]
    for (size_t k = 0; k < MBS_BLOCK_VECTORS; k++) {
        const size_t row = first_row + k;
        const uint32_t *sources = rows->sources[row];
        const uint32_t *indices = (const uint32_t *)&rows->indices[row];
        const uint32_t *records[LANES];
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane++) {
            records[lane] = all_records + ((size_t)sources[indices[lane]] << shift);
        }
        vuint words[4];
        gather_words(records, 0, words);
        vfloat distance2 = {};
#pragma GCC unroll 4
        for (uint32_t word = 0; word < 4; word++) {
            vfloat value = (vfloat)words[word];
            if (word < dimension_count) {
                value = convert_to_float((vint)(words[word] - load_vuint(fixed_position[word] + rows->slots[row]))) *
                        length_per_unit;
                distance2 = word == 0 ? value * value : distance2 + value * value;
            }
            REGISTER(MBS_REGISTER_RECORD + word) = value;
        }
        for (size_t first = 4; first < word_count; first += 4) {
            gather_words(records, first, words);
#pragma GCC unroll 4
            for (size_t word = 0; word < 4; word++) {
                REGISTER(MBS_REGISTER_RECORD + first + word) = (vfloat)words[word];
            }
        }
        const vint in_range = (distance2 < range2) & (rows->bits[row] != 0);
        REGISTER(MBS_REGISTER_DISTANCE2) = clamp_min(distance2, range2 * (float)MBS_MIN_DISTANCE2);
        REGISTER(MBS_REGISTER_IN_RANGE) = (vfloat)in_range;
        if (self->bytecode.closed_word != 0) {
            REGISTER(MBS_REGISTER_OPEN) =
                (vfloat)(in_range & (REGISTER(MBS_REGISTER_RECORD + self->bytecode.closed_word) == 0));
        }
    }
#undef REGISTER
}

// Adds the queued rows to their sums, and empties the queue.
static void flush_rows(const mbs_interpreter *self, const mbs_interpreter_worker *worker, row_queue *rows) {
    for (; rows->count % MBS_BLOCK_VECTORS != 0; rows->count++) {
        const size_t row = rows->count;
        rows->bits[row] = rows->indices[row] = (vuint){};
        rows->sources[row] = rows->sources[0];
        rows->influence_masks[row] = rows->influence_masks[0];
        rows->slots[row] = rows->slots[row - 1];
    }
    for (size_t first_row = 0; first_row < rows->count; first_row += MBS_BLOCK_VECTORS) {
        if (self->dimension_count == 2) {
            gather_rows(self, worker, rows, first_row, 2);
        } else {
            gather_rows(self, worker, rows, first_row, 3);
        }
        execute_program(self, worker, self->is_recording ? MBS_PROGRAM_RECORD : MBS_PROGRAM_PAIR, 0,
                        rows->slots + first_row);
        for (size_t k = 0; self->is_recording && k < MBS_BLOCK_VECTORS; k++) {
            const vint has_influence = (vint)get_register(worker, MBS_REGISTER_IN_RANGE)[k] &
                                       (get_register(worker, MBS_REGISTER_INFLUENCE)[k] != 0);
            uint32_t *masks = rows->influence_masks[first_row + k];
            store_vuint(masks, load_vuint(masks) | (rows->bits[first_row + k] & (vuint)has_influence));
        }
    }
    rows->count = 0;
}

// Queues one row for each set bit of the lane that has the most.
INLINE void queue_rows(row_queue *rows, vuint mask, const uint32_t *sources, uint32_t *influence_masks, uint32_t base) {
    size_t row = rows->count;
    for (; test_bits(mask, mask) != 0; row++) {
        const vuint bit = mask & -mask;
        mask ^= bit;
        // The exponent of a power of two is the number of its bit.
        const vuint exponent = ((vuint)convert_to_float((vint)bit) >> 23) + 1;
        rows->bits[row] = bit;
        rows->indices[row] = exponent & 31 & (vuint)(bit != 0);
        rows->sources[row] = sources;
        rows->influence_masks[row] = influence_masks;
        rows->slots[row] = base;
    }
    rows->count = row;
}

INLINE void compute_sums(const mbs_interpreter *self, const mbs_interpreter_worker *worker, uint32_t begin,
                         uint32_t end, uint32_t dimension_count) {
    for (size_t sum = 0; sum < self->bytecode.sum_count; sum++) {
        memset(worker->sums + sum * MBS_SUM_TILE_SIZE, 0, (end - begin) * sizeof(float));
    }
    const int32_t limit = compute_packed_limit(self, self->range);
    row_queue rows;
    rows.count = 0;
    for (uint32_t base = begin; base < min_u32(end, self->particle_count); base += LANES) {
        const mbs_group group = self->groups[base / LANES];
        uint32_t *sources = (uint32_t *)worker->pool.items + group.offset;
        const packed_group packed = load_packed_group(self, base, dimension_count);
        const vuint self_index = load_vuint(self->self_index + base);
        const vuint is_member = (vuint)((vint)(get_lane_indices() + base) < (int32_t)self->particle_count);
        for (uint32_t first = 0; first < group.count; first += MBS_CHUNK_SIZE) {
            vuint mask = {};
            for (uint32_t n = min_u32(first + MBS_CHUNK_SIZE, group.count); n-- > first;) {
                mask += mask - (vuint)(measure_source(&packed, sources[n], dimension_count) < limit);
            }
            const vuint self_bit = (broadcast_uint(1) << (self_index & 31)) & (vuint)((self_index & ~31U) == first);
            const size_t first_row = rows.count;
            queue_rows(&rows, mask & ~self_bit & is_member, sources + first,
                       sources + group.capacity + (size_t)first / MBS_CHUNK_SIZE * LANES, base);
            for (size_t row = first_row; group.is_wide && row < rows.count; row++) {
                remove_aliases(self, &rows, row);
            }
            if (rows.count > MAX_ROWS - MBS_CHUNK_SIZE) {
                flush_rows(self, worker, &rows);
            }
        }
    }
    flush_rows(self, worker, &rows);
}

// Neighbours are read from their records, so a tile can be updated in place.
static void advance(const mbs_interpreter *self, mbs_interpreter_worker *worker) {
    for (uint32_t begin = worker->begin; begin < worker->end; begin += MBS_SUM_TILE_SIZE) {
        const uint32_t end = min_u32(begin + MBS_SUM_TILE_SIZE, worker->end);
        if (self->bytecode.sum_count > 0 && self->dimension_count == 2) {
            compute_sums(self, worker, begin, end, 2);
        } else if (self->bytecode.sum_count > 0) {
            compute_sums(self, worker, begin, end, 3);
        }
        for (uint32_t block = begin; block < end; block += BLOCK_SIZE) {
            execute_program(self, worker, MBS_PROGRAM_PARTICLE, block, nullptr);
        }
    }
}

// Sets has_diverged if any value is at least half its limit. The caller then tests each exactly.
static void check_divergence(const mbs_interpreter *self, mbs_interpreter_worker *worker) {
    vint is_bounded = (vint)broadcast_uint(UINT32_MAX);
    for (size_t column = 0; column < MBS_COLUMN_CONSTANTS; column++) {
        for (uint32_t base = worker->begin; self->columns[column] != nullptr && base < worker->end; base += LANES) {
            is_bounded &= abs_vfloat(load_vfloat(self->columns[column] + base)) < (float)(MBS_MAX_STATE_MAGNITUDE / 2);
        }
    }
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        for (uint32_t base = worker->begin; base < worker->end; base += LANES) {
            is_bounded &= abs_vfloat(narrow_to_float(load_vwide(self->position[axis] + base))) <
                          (float)(self->max_coordinate / 2);
        }
    }
    worker->has_diverged = compare_less_int(is_bounded, 0) != make_prefix_mask(LANES);
}

const mbs_interpreter_kernel MBS_INTERPRETER_NAME = {prepare, build_lists, advance, check_divergence};
