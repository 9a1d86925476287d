// Moves four words of each lane between vectors and per-particle records.
#pragma once

#include "engine/kernel/vector.h"

typedef uint32_t uint4 VECTOR(16);

// Shuffle patterns that repeat in each group of four lanes; indices from LANES select the second vector.
#if LANES == 4
#define EACH_QUAD(a, b, c, d) a, b, c, d
#elif LANES == 8
#define EACH_QUAD(a, b, c, d) a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4
#else
#define EACH_QUAD(a, b, c, d)                                                                                          \
    a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4, (a) + 8, (b) + 8, (c) + 8, (d) + 8, (a) + 12, (b) + 12, (c) + 12,  \
        (d) + 12
#endif

// Transposes the 4 x 4 matrix in each group of four lanes.
INLINE void transpose_quads(vuint rows[4]) {
    const vuint low01 = __builtin_shufflevector(rows[0], rows[1], EACH_QUAD(0, LANES, 1, LANES + 1));
    const vuint high01 = __builtin_shufflevector(rows[0], rows[1], EACH_QUAD(2, LANES + 2, 3, LANES + 3));
    const vuint low23 = __builtin_shufflevector(rows[2], rows[3], EACH_QUAD(0, LANES, 1, LANES + 1));
    const vuint high23 = __builtin_shufflevector(rows[2], rows[3], EACH_QUAD(2, LANES + 2, 3, LANES + 3));
    rows[0] = __builtin_shufflevector(low01, low23, EACH_QUAD(0, 1, LANES, LANES + 1));
    rows[1] = __builtin_shufflevector(low01, low23, EACH_QUAD(2, 3, LANES + 2, LANES + 3));
    rows[2] = __builtin_shufflevector(high01, high23, EACH_QUAD(0, 1, LANES, LANES + 1));
    rows[3] = __builtin_shufflevector(high01, high23, EACH_QUAD(2, 3, LANES + 2, LANES + 3));
}

INLINE uint4 load_quad(const uint32_t *words) {
    return *(const uint4 *)(const void *)words;
}

// Sets words[w][lane] to records[lane][first_word + w].
INLINE void gather_words(const uint32_t *const records[LANES], size_t first_word, vuint words[4]) {
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++) {
#define QUAD(n) load_quad(records[k + (size_t)4 * (n)] + first_word)
#define JOIN(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7)
#if LANES == 4
        words[k] = QUAD(0);
#elif LANES == 8
        words[k] = JOIN(QUAD(0), QUAD(1));
#else
        words[k] = __builtin_shufflevector(JOIN(QUAD(0), QUAD(1)), JOIN(QUAD(2), QUAD(3)), LOW_HALF, HIGH_HALF);
#endif
#undef QUAD
#undef JOIN
    }
    transpose_quads(words);
}

// Sets records[(lane << shift) + w] to words[w][lane].
INLINE void scatter_words(uint32_t *records, uint32_t shift, vuint words[4]) {
    transpose_quads(words);
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t first = lane / 4 * 4;
        const vuint row = words[lane % 4];
        *(uint4 *)(void *)(records + (lane << shift)) =
            (uint4){row[first], row[first + 1], row[first + 2], row[first + 3]};
    }
}
