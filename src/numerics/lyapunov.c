// The Lyapunov equation, by the Bartels-Stewart method: in the Schur basis it is triangular.
#include "core/arena.h"
#include "core/fail.h"
#include "mbsoup/gaussian.h"
#include "numerics/linear_algebra.h"

// result = scale basis matrix basisᵀ. `result` may alias `matrix`.
static void change_basis(double scale, mbs_matrix basis, mbs_matrix matrix, mbs_matrix workspace, mbs_matrix result) {
    mbs_matrix_multiply(scale, basis, matrix, 0, workspace);
    mbs_matrix_multiply(1, workspace, mbs_view_transpose(basis), 0, result);
}

mbs_status mbs_compute_stationary_covariance(uint32_t size, const double *jacobian, const double *gamma,
                                             double *covariance, mbs_error *error) {
    const size_t element_count = (size_t)size * size;
    MBS_AUTO_ARENA arena = {};
    const mbs_schur schur = {
        .form = mbs_view_matrix(MBS_NEW(&arena, double, element_count), size, size),
        .basis = MBS_NEW(&arena, double, element_count),
        .real = MBS_NEW(&arena, double, size),
        .imaginary = MBS_NEW(&arena, double, size),
    };
    const mbs_matrix workspace = mbs_view_matrix(MBS_NEW(&arena, double, element_count), size, size);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_vector_copy(schur.form.values, jacobian, element_count);
    bool stable = mbs_schur_decompose(&schur, nullptr) == MBS_OK;
    for (size_t i = 0; i < size; i++) {
        stable = stable && schur.real[i] < 0;
    }
    const mbs_matrix basis = mbs_view_matrix(schur.basis, size, size);
    const mbs_matrix solution = mbs_view_matrix(covariance, size, size);
    change_basis(-2, mbs_view_transpose(basis), mbs_view_matrix(gamma, size, size), workspace, solution);
    double scale = 1;
    if (!stable || mbs_schur_solve_lyapunov(&schur, solution, &scale, nullptr) != MBS_OK) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "no stationary covariance exists: every eigenvalue of the %ux%u jacobian "
                        "must have a negative real part",
                        size, size);
    }
    change_basis(1 / scale, basis, solution, workspace, solution);
    return MBS_OK;
}
