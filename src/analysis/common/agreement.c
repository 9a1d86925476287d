#include "analysis/common/agreement.h"

#include "mbsoup/blanket.h"

static double count_pairs(double count) {
    return count * (count - 1) / 2;
}

double mbs_compute_role_agreement(const uint8_t *first, const uint8_t *second, size_t count) {
    static const size_t groups[MBS_ROLE_COUNT] = {0, 1, 1, 2};
    double table[3][3] = {};
    for (size_t i = 0; i < count; i++) {
        table[groups[first[i]]][groups[second[i]]]++;
    }
    double shared = 0, first_pairs = 0, second_pairs = 0;
    for (size_t a = 0; a < 3; a++) {
        shared += count_pairs(table[a][0]) + count_pairs(table[a][1]) + count_pairs(table[a][2]);
        first_pairs += count_pairs(table[a][0] + table[a][1] + table[a][2]);
        second_pairs += count_pairs(table[0][a] + table[1][a] + table[2][a]);
    }
    const double expected = first_pairs * second_pairs / count_pairs((double)count);
    return (shared - expected) / ((first_pairs + second_pairs) / 2 - expected);
}
