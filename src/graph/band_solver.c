// In breadth-first order, B is a band matrix. Bisection on whether shift I - B has a Cholesky
// factorisation finds the eigenvalue, and inverse iteration finds the eigenvector.
#include "graph/band_solver.h"

#include "core/arena.h"
#include "graph/blanket_matrix.h"

#include <math.h>
#include <string.h>

constexpr double EIGENVALUE_TOLERANCE = 1e-14;
// The shift exceeds the eigenvalue by more than rounding error, so that ties keep equal weights.
constexpr double SHIFT_MARGIN = 1e-12;
constexpr int ITERATION_COUNT = 16;

// Row i holds the columns i - width .. i.
typedef struct band_matrix {
    size_t size, width;
    double *entries, *factor;
} band_matrix;

static size_t get_entry_index(const band_matrix *band, size_t row, size_t column) {
    return (row + 1) * band->width + column;
}

static size_t get_first_column(const band_matrix *band, size_t row) {
    return row > band->width ? row - band->width : 0;
}

// Fills `order` and its inverse `rank`. Returns the largest difference in rank across an edge.
static size_t order_breadth_first(const mbs_graph directions[2], uint32_t root, uint32_t *order, uint32_t *rank) {
    memset(rank, 0xff, directions->particle_count * sizeof *rank);
    order[0] = root;
    rank[root] = 0;
    size_t width = 0;
    for (uint32_t head = 0, count = 1; head < count; head++) {
        for (const mbs_graph *graph = directions; graph < directions + 2; graph++) {
            for (size_t e = graph->row_offsets[order[head]]; e < graph->row_offsets[order[head] + 1]; e++) {
                if (rank[graph->source[e]] == MBS_INVALID_INDEX) {
                    order[count] = graph->source[e];
                    rank[graph->source[e]] = count++;
                }
            }
        }
        width = count - 1 - head > width ? count - 1 - head : width;
    }
    return width;
}

// Columns that are 2 width + 1 apart do not overlap, so one product with B gives them all.
static void extract_band(const mbs_graph *graph, mbs_blanket_rule rule, const uint32_t *order, double scale,
                         const band_matrix *band, double *probe, double *product) {
    const size_t period = 2 * band->width + 1;
    for (size_t phase = 0; phase < period; phase++) {
        for (size_t i = 0; i < band->size; i++) {
            probe[order[i]] = i % period == phase;
        }
        mbs_blanket_matrix_multiply(graph, rule, probe, product);
        for (size_t column = phase; column < band->size; column += period) {
            for (size_t row = column + 1; row <= column + band->width && row < band->size; row++) {
                band->entries[get_entry_index(band, row, column)] = scale * product[order[row]];
            }
        }
    }
}

// Succeeds if and only if `shift` exceeds every eigenvalue.
static bool factor_shifted(const band_matrix *band, double shift) {
    for (size_t row = 0; row < band->size; row++) {
        const size_t first = get_first_column(band, row);
        double *current = band->factor + get_entry_index(band, row, 0);
        for (size_t column = first; column <= row; column++) {
            const double *previous = band->factor + get_entry_index(band, column, 0);
            double sum = column == row ? shift : -band->entries[get_entry_index(band, row, column)];
            for (size_t k = first; k < column; k++) {
                sum -= current[k] * previous[k];
            }
            if (column == row && !(sum > 0)) {
                return false;
            }
            current[column] = column == row ? sqrt(sum) : sum / previous[column];
        }
    }
    return true;
}

// One step of inverse iteration, normalised to length 1.
static void apply_inverse(const band_matrix *band, double *x) {
    for (size_t row = 0; row < band->size; row++) {
        const double *factor = band->factor + get_entry_index(band, row, 0);
        for (size_t k = get_first_column(band, row); k < row; k++) {
            x[row] -= factor[k] * x[k];
        }
        x[row] /= factor[row];
    }
    double sum_of_squares = 0;
    for (size_t row = band->size; row-- > 0;) {
        const double *factor = band->factor + get_entry_index(band, row, 0);
        x[row] /= factor[row];
        sum_of_squares += x[row] * x[row];
        for (size_t k = get_first_column(band, row); k < row; k++) {
            x[k] -= factor[k] * x[row];
        }
    }
    const double length = sqrt(sum_of_squares);
    for (size_t i = 0; i < band->size; i++) {
        x[i] /= length;
    }
}

bool mbs_band_solve(const mbs_graph *graph, mbs_blanket_rule rule, double max_row_sum, double *vector,
                    double *eigenvalue) {
    const size_t size = graph->particle_count;
    MBS_AUTO_ARENA arena = {};
    uint32_t *order = MBS_NEW(&arena, uint32_t, size), *rank = MBS_NEW(&arena, uint32_t, size);
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph reversed = {};
    if (arena.failed || mbs_graph_reverse(graph, &reversed, nullptr) != MBS_OK) {
        return false;
    }
    // The second search starts at an end of the graph. Co-parents are two edges apart.
    const mbs_graph directions[] = {*graph, reversed};
    order_breadth_first(directions, 0, order, rank);
    const size_t width =
        order_breadth_first(directions, order[size - 1], order, rank) * (rule == MBS_RULE_NEIGHBOURS ? 1 : 2);
    // This costs about size × width², and Lanczos size² / width.
    if ((double)width * (double)width * (double)width > 8 * (double)size) {
        return false;
    }
    const band_matrix band = {size, width, MBS_NEW(&arena, double, size *(width + 1)),
                              MBS_NEW(&arena, double, size *(width + 1))};
    double *x = MBS_NEW(&arena, double, size);
    if (arena.failed) {
        return false;
    }
    extract_band(graph, rule, order, 1 / max_row_sum, &band, x, vector);
    double low = 0, high = 1 + SHIFT_MARGIN;
    while (high - low > EIGENVALUE_TOLERANCE * high) {
        const double middle = (low + high) / 2;
        *(factor_shifted(&band, middle) ? &high : &low) = middle;
    }
    factor_shifted(&band, high * (1 + SHIFT_MARGIN));
    for (size_t i = 0; i < size; i++) {
        x[i] = 1;
    }
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        apply_inverse(&band, x);
    }
    for (size_t i = 0; i < size; i++) {
        vector[order[i]] = x[i];
    }
    *eigenvalue = low * max_row_sum;
    return true;
}
