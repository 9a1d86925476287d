// The Lanczos method, with every sum in a fixed order. Loss of orthogonality does not affect the
// largest eigenpair, so there is no reorthogonalisation or restart. Basis vectors beyond the
// storage limit are computed twice.
#include "graph/lanczos.h"

#include "core/arena.h"
#include "core/fail.h"
#include "graph/band_solver.h"
#include "graph/blanket_matrix.h"

#include <math.h>

constexpr size_t MAX_STORED_VECTORS = 128;
constexpr size_t MAX_STORED_ELEMENTS = 1 << 23;
constexpr size_t RING_SIZE = 3; // vectors in the three-term recurrence

// The step limit is MAX_EDGE_VISITS divided by the cost of a step, clamped to this range.
constexpr size_t MIN_STEP_LIMIT = 2000;
constexpr size_t MAX_STEP_LIMIT = 50'000;
constexpr size_t MAX_EDGE_VISITS = 500'000'000;

// A graph of this size that has not converged after these steps may be long and narrow.
constexpr size_t MIN_BAND_SOLVER_SIZE = 1000;
constexpr size_t STEPS_BEFORE_BAND_SOLVER = 128;

// Tolerances on the residual, relative to the eigenvalue. Rounding can prevent reaching TOLERANCE,
// so a residual that stops decreasing below STAGNATION_TOLERANCE also counts as converged.
constexpr double TOLERANCE = 1e-12;
constexpr double STAGNATION_TOLERANCE = 1e-10;

typedef struct lanczos_solver {
    const mbs_graph *graph;
    mbs_blanket_rule rule;
    double scale; // scales the spectrum of B into [-1, 1]
    size_t size, stored_count, step_limit;
    double *basis;
    double *diagonal, *subdiagonal; // the tridiagonal matrix T
    double *pivot, *ritz;
} lanczos_solver;

static size_t clamp_size(size_t value, size_t low, size_t high) {
    return value < low ? low : value > high ? high : value;
}

// Pairwise summation: the error of a running sum of many similar terms would exceed TOLERANCE.
static double compute_dot(const double *a, const double *b, size_t count) {
    if (count > 128) {
        const size_t half = count / 2;
        return compute_dot(a, b, half) + compute_dot(a + half, b + half, count - half);
    }
    double sums[4] = {};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            sums[lane] += a[i + lane] * b[i + lane];
        }
    }
    for (; i < count; i++) {
        sums[0] += a[i] * b[i];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Returns the original Euclidean norm.
static double normalize_vector(double *vector, size_t count) {
    const double length = sqrt(compute_dot(vector, vector, count));
    const double factor = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < count; i++) {
        vector[i] *= factor;
    }
    return length;
}

static double *get_basis_vector(const lanczos_solver *solver, size_t index) {
    return solver->basis +
           solver->size * (index < solver->stored_count ? index : solver->stored_count + index % RING_SIZE);
}

// Computes row `step` of T and the next basis vector.
static void extend_basis(lanczos_solver *solver, size_t step) {
    const double *current = get_basis_vector(solver, step);
    const double *previous = step > 0 ? get_basis_vector(solver, step - 1) : current;
    const double beta = step > 0 ? solver->subdiagonal[step - 1] : 0;
    const double scale = solver->scale;
    double *next = get_basis_vector(solver, step + 1);
    mbs_blanket_matrix_multiply(solver->graph, solver->rule, current, next);
    for (size_t i = 0; i < solver->size; i++) {
        next[i] = scale * next[i] - beta * previous[i];
    }
    const double alpha = compute_dot(next, current, solver->size);
    for (size_t i = 0; i < solver->size; i++) {
        next[i] -= alpha * current[i];
    }
    solver->diagonal[step] = alpha;
    solver->subdiagonal[step] = normalize_vector(next, solver->size);
}

// Computes the LDL' pivots of shift I - T. Succeeds if and only if `shift` exceeds every eigenvalue
// of T.
static bool factor_shifted(lanczos_solver *solver, size_t step_count, double shift) {
    double schur_term = 0;
    for (size_t i = 0; i < step_count; i++) {
        solver->pivot[i] = shift - solver->diagonal[i] - schur_term;
        if (!(solver->pivot[i] > 0)) {
            return false;
        }
        schur_term = solver->subdiagonal[i] * solver->subdiagonal[i] / solver->pivot[i];
    }
    return true;
}

// Finds the largest eigenvalue of T, which is at least `low`, by bisection, and its eigenvector by
// inverse iteration.
static double solve_tridiagonal(lanczos_solver *solver, size_t step_count, double low) {
    double high = low * (1 + TOLERANCE);
    for (double increment = low * TOLERANCE; !factor_shifted(solver, step_count, high); increment *= 1024) {
        low = high;
        high += increment;
    }
    while (high - low > 1e-14 * high) {
        const double middle = (low + high) / 2;
        *(factor_shifted(solver, step_count, middle) ? &high : &low) = middle;
    }
    // Rounding can give T a spurious copy of the eigenvalue, whose eigenvector alone is inaccurate.
    // A shift slightly above both weights them by their components in the initial vector.
    factor_shifted(solver, step_count, high * (1 + TOLERANCE));
    double *ritz = solver->ritz;
    for (size_t i = 0; i < step_count; i++) {
        ritz[i] = i == 0;
    }
    for (int iteration = 0; iteration < 4; iteration++) {
        for (size_t i = 1; i < step_count; i++) {
            ritz[i] += solver->subdiagonal[i - 1] / solver->pivot[i - 1] * ritz[i - 1];
        }
        double next_entry = 0;
        for (size_t i = step_count; i-- > 0;) {
            next_entry = ritz[i] = (ritz[i] + solver->subdiagonal[i] * next_entry) / solver->pivot[i];
        }
        normalize_vector(ritz, step_count);
    }
    return low;
}

// Returns the number of steps taken, or 0 if the band solver has written `vector`.
static size_t iterate_to_convergence(lanczos_solver *solver, double *vector, mbs_eigenvalue *eigenvalue) {
    // A uniform initial vector preserves the graph's symmetries, and therefore its ties.
    for (size_t i = 0; i < solver->size; i++) {
        solver->basis[i] = 1;
    }
    normalize_vector(solver->basis, solver->size);
    double value = 0;
    double residual = 1;
    for (size_t step_count = 1, next_check = 1;; step_count++) {
        if (step_count == STEPS_BEFORE_BAND_SOLVER && solver->size >= MIN_BAND_SOLVER_SIZE &&
            mbs_band_solve(solver->graph, solver->rule, 1 / solver->scale, vector, &value)) {
            *eigenvalue = (mbs_eigenvalue){.value = value};
            return 0;
        }
        extend_basis(solver, step_count - 1);
        const double subdiagonal = solver->subdiagonal[step_count - 1];
        const bool is_last_step = step_count == solver->step_limit;
        if (step_count < next_check && subdiagonal > TOLERANCE && !is_last_step) {
            continue;
        }
        next_check = step_count + 1 + step_count / 16;
        value = solve_tridiagonal(solver, step_count, step_count == 1 ? solver->diagonal[0] : value);
        const double previous_residual = residual;
        residual = subdiagonal * solver->ritz[step_count - 1] / value;
        const bool converged =
            residual <= TOLERANCE || (residual <= STAGNATION_TOLERANCE && residual >= previous_residual);
        if (converged || is_last_step) {
            *eigenvalue = (mbs_eigenvalue){.value = value / solver->scale, .unconverged = !converged};
            return step_count;
        }
    }
}

static void compute_ritz_vector(lanczos_solver *solver, size_t step_count, double *vector) {
    for (size_t i = 0; i < solver->size; i++) {
        vector[i] = 0;
    }
    for (size_t step = 0; step < step_count; step++) {
        if (step >= solver->stored_count) {
            extend_basis(solver, step - 1);
        }
        const double *direction = get_basis_vector(solver, step);
        const double coefficient = solver->ritz[step];
        for (size_t i = 0; i < solver->size; i++) {
            vector[i] += coefficient * direction[i];
        }
    }
    normalize_vector(vector, solver->size);
}

mbs_status mbs_lanczos_solve(const mbs_graph *graph, mbs_blanket_rule rule, double max_row_sum, double *vector,
                             mbs_eigenvalue *eigenvalue, mbs_error *error) {
    const size_t size = graph->particle_count;
    const size_t step_budget = clamp_size(MAX_EDGE_VISITS / (graph->edge_count + size), MIN_STEP_LIMIT, MAX_STEP_LIMIT);
    lanczos_solver solver = {
        .graph = graph,
        .rule = rule,
        .scale = 1 / max_row_sum,
        .size = size,
        .stored_count = clamp_size(MAX_STORED_ELEMENTS / size, 1, clamp_size(size, 1, MAX_STORED_VECTORS)),
        .step_limit = clamp_size(8 * size, 1, step_budget),
    };
    MBS_AUTO_ARENA arena = {};
    solver.basis = MBS_NEW(&arena, double, (solver.stored_count + RING_SIZE) * size);
    solver.diagonal = MBS_NEW(&arena, double, solver.step_limit);
    solver.subdiagonal = MBS_NEW(&arena, double, solver.step_limit);
    solver.pivot = MBS_NEW(&arena, double, solver.step_limit);
    solver.ritz = MBS_NEW(&arena, double, solver.step_limit);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const size_t step_count = iterate_to_convergence(&solver, vector, eigenvalue);
    if (step_count > 0) {
        compute_ritz_vector(&solver, step_count, vector);
    }
    return MBS_OK;
}
