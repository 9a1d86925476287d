// Symmetric eigenproblems, and the real Schur form.
#include "numerics/portable/dense.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_sort_vector.h>

// NOLINTBEGIN(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name): LAPACKE's
// signatures

// One implicit QR step with Wilkinson's shift on rows `first` to `last` of a tridiagonal matrix.
static void chase_bulge(double *diagonal, double *subdiagonal, size_t first, size_t last, gsl_matrix *vectors) {
    const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2;
    const double coupling = subdiagonal[last - 1];
    const double shift =
        diagonal[last] - coupling * (coupling / (half_gap + copysign(hypot(half_gap, coupling), half_gap)));
    double pivot = diagonal[first] - shift;
    double bulge = subdiagonal[first];
    for (size_t i = first; i < last; i++) {
        const double norm = hypot(pivot, bulge);
        const double cosine = norm > 0 ? pivot / norm : 1;
        const double sine = norm > 0 ? bulge / norm : 0;
        const double mixed = sine * (diagonal[i + 1] - diagonal[i]) + 2 * cosine * subdiagonal[i];
        diagonal[i] += sine * mixed;
        diagonal[i + 1] -= sine * mixed;
        pivot = subdiagonal[i] = cosine * mixed - subdiagonal[i];
        if (i > first) {
            subdiagonal[i - 1] = norm;
        }
        if (i + 1 < last) {
            bulge = sine * subdiagonal[i + 1];
            subdiagonal[i + 1] *= cosine;
        }
        cblas_drot((int)vectors->size2, gsl_matrix_ptr(vectors, i, 0), 1, gsl_matrix_ptr(vectors, i + 1, 0), 1, cosine,
                   sine);
    }
}

// Rotates the rows of `vectors` into eigenvectors, and returns whether the iteration converged. GSL's own
// solver rotates columns, which is several times slower and cannot be suspended in a browser.
static bool diagonalize_tridiagonal(double *diagonal, double *subdiagonal, gsl_matrix *vectors) {
    size_t remaining_steps = 30 * vectors->size1;
    double threshold = 0;
    for (size_t i = 0; i < vectors->size1; i++) {
        threshold = fmax(threshold, GSL_DBL_EPSILON / 4 * (fabs(diagonal[i]) + fabs(subdiagonal[i])));
    }
    for (size_t last = vectors->size1 - 1; last > 0;) {
        size_t first = last;
        while (first > 0 && fabs(subdiagonal[first - 1]) > threshold) {
            first--;
        }
        if (first == last) {
            last--;
        } else if (remaining_steps-- == 0) {
            return false;
        } else {
            chase_bulge(diagonal, subdiagonal, first, last, vectors);
        }
    }
    return true;
}

// Stores the eigenpairs with ascending indices in [first, first + count).
static int decompose_symmetric(mbs_lapack_array a, char uplo, int n, size_t first, size_t count, mbs_lapack_array w,
                               mbs_lapack_array z) {
    const size_t size = (size_t)n;
    g_autoptr(gsl_matrix) matrix = mbs_lapack_load(uplo == 'L' ? a : mbs_lapack_transpose(a), n, n);
    if (count == 0 || !mbs_lapack_is_finite(matrix, true)) {
        return count > 0;
    }
    g_autoptr(gsl_matrix) vectors = mbs_lapack_load(a, n, n);
    g_autoptr(gsl_vector) values = gsl_vector_calloc(size);
    g_autoptr(gsl_vector) subdiagonal = gsl_vector_calloc(size);
    g_autoptr(gsl_permutation) order = gsl_permutation_alloc(size);
    values->data[0] = matrix->data[0];
    vectors->data[0] = 1;
    if (size > 1) {
        g_autoptr(gsl_vector) coefficients = gsl_vector_alloc(size - 1);
        gsl_vector_view couplings = gsl_vector_subvector(subdiagonal, 0, size - 1);
        gsl_linalg_symmtd_decomp(matrix, coefficients);
        gsl_linalg_symmtd_unpack(matrix, coefficients, vectors, values, &couplings.vector);
        gsl_matrix_transpose(vectors);
    }
    const bool converged = diagonalize_tridiagonal(values->data, subdiagonal->data, vectors);
    gsl_sort_vector_index(order, values);
    for (size_t k = 0; k < count; k++) {
        const size_t index = order->data[first + k];
        mbs_lapack_set(w, k, 0, values->data[index]);
        for (size_t i = 0; i < size; i++) {
            mbs_lapack_set(z, i, k, gsl_matrix_get(vectors, index, i));
        }
    }
    return !converged;
}

int LAPACKE_dsyev(int layout, char, char uplo, int n, double *a, int lda, double *w) {
    const mbs_lapack_array array = MBS_LAPACK_ARRAY(layout, a, lda);
    return decompose_symmetric(array, uplo, n, 0, (size_t)n, MBS_LAPACK_ARRAY(layout, w, 1), array);
}

int LAPACKE_dsyevd(int layout, char jobz, char uplo, int n, double *a, int lda, double *w) {
    return LAPACKE_dsyev(layout, jobz, uplo, n, a, lda, w);
}

int LAPACKE_ssyevd(int layout, char, char uplo, int n, float *a, int lda, float *w) {
    const mbs_lapack_array array = MBS_LAPACK_ARRAY(layout, a, lda);
    return decompose_symmetric(array, uplo, n, 0, (size_t)n, MBS_LAPACK_ARRAY(layout, w, 1), array);
}

int LAPACKE_dsyevr(int layout, char, char, char uplo, int n, double *a, int lda, double, double, int il, int iu, double,
                   int *m, double *w, double *z, int ldz, int *) {
    *m = iu - il + 1;
    return decompose_symmetric(MBS_LAPACK_ARRAY(layout, a, lda), uplo, n, (size_t)il - 1, (size_t)*m,
                               MBS_LAPACK_ARRAY(layout, w, 1), MBS_LAPACK_ARRAY(layout, z, ldz));
}

// The size of the diagonal block of a Schur form that starts at `index`.
static size_t get_block_size(const gsl_matrix *form, size_t index) {
    return index + 1 < form->size1 && gsl_matrix_get(form, index + 1, index) != 0 ? 2 : 1;
}

// The size of the diagonal block that ends before `end`.
static size_t get_previous_block_size(const gsl_matrix *form, size_t end) {
    return end >= 2 ? get_block_size(form, end - 2) : 1;
}

static void store_eigenvalues(const gsl_matrix *form, double *real, double *imaginary) {
    for (size_t i = 0; i < form->size1; i += get_block_size(form, i)) {
        real[i] = gsl_matrix_get(form, i, i);
        imaginary[i] = 0;
        if (get_block_size(form, i) == 2) {
            const double half_difference = (real[i] - gsl_matrix_get(form, i + 1, i + 1)) / 2;
            const double product = gsl_matrix_get(form, i, i + 1) * gsl_matrix_get(form, i + 1, i);
            real[i + 1] = real[i] -= half_difference;
            imaginary[i] = sqrt(fmax(-product - half_difference * half_difference, 0));
            imaginary[i + 1] = -imaginary[i];
        }
    }
}

int LAPACKE_dgees(int layout, char, char, LAPACK_D_SELECT2, int n, double *a, int lda, int *sdim, double *wr,
                  double *wi, double *vs, int ldvs) {
    g_autoptr(gsl_matrix) form = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, a, lda), n, n);
    *sdim = 0;
    if (n == 0 || !mbs_lapack_is_finite(form, false)) {
        return n > 0;
    }
    g_autoptr(gsl_matrix) basis = gsl_matrix_alloc((size_t)n, (size_t)n);
    gsl_vector_complex *values = gsl_vector_complex_alloc((size_t)n);
    gsl_eigen_nonsymm_workspace *workspace = gsl_eigen_nonsymm_alloc((size_t)n);
    gsl_eigen_nonsymm_params(1, 0, workspace);
    const int status = gsl_eigen_nonsymm_Z(form, values, basis, workspace);
    gsl_eigen_nonsymm_free(workspace);
    gsl_vector_complex_free(values);
    gsl_linalg_hessenberg_set_zero(form);
    store_eigenvalues(form, wr, wi);
    mbs_lapack_store(MBS_LAPACK_ARRAY(layout, a, lda), form, false);
    mbs_lapack_store(MBS_LAPACK_ARRAY(layout, vs, ldvs), basis, false);
    return status;
}

// Solves a x + sign x op(b) = c in place, for blocks of at most 2 by 2. Returns false if it is singular.
static bool solve_block_sylvester(const gsl_matrix *a, double sign, const gsl_matrix *b, bool transposed,
                                  gsl_matrix *c) {
    const size_t columns = c->size2;
    const size_t size = c->size1 * columns;
    double elements[16];
    double unknowns[4];
    for (size_t row = 0; row < size; row++) {
        const size_t i = row / columns;
        const size_t j = row % columns;
        unknowns[row] = gsl_matrix_get(c, i, j);
        for (size_t column = 0; column < size; column++) {
            const size_t k = column / columns;
            const size_t l = column % columns;
            elements[row * size + column] =
                (j == l ? gsl_matrix_get(a, i, k) : 0) +
                (i == k ? sign * gsl_matrix_get(b, transposed ? j : l, transposed ? l : j) : 0);
        }
    }
    gsl_matrix_view system = gsl_matrix_view_array(elements, size, size);
    gsl_vector_view solution = gsl_vector_view_array(unknowns, size);
    gsl_permutation permutation = {size, (size_t[4]){}};
    int parity = 0;
    gsl_linalg_LU_decomp(&system.matrix, &permutation, &parity);
    const gsl_matrix_view result = gsl_matrix_view_array(unknowns, c->size1, columns);
    return gsl_linalg_LU_svx(&system.matrix, &permutation, &solution.vector) == 0 &&
           gsl_matrix_memcpy(c, &result.matrix) == 0 && mbs_lapack_is_finite(c, false);
}

// A view that lives until the end of the enclosing block.
#define BLOCK(source, row, column, rows, columns)                                                                      \
    (&(gsl_matrix_view[]){gsl_matrix_submatrix(source, row, column, rows, columns)}[0].matrix)

// Solves a x + isgn x bᵀ = c by back substitution.
int LAPACKE_dtrsyl(int layout, char, char, int isgn, int m, int n, const double *a, int lda, const double *b, int ldb,
                   double *c, int ldc, double *scale) {
    g_autoptr(gsl_matrix) left = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, a, lda), m, m);
    g_autoptr(gsl_matrix) right = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, b, ldb), n, n);
    g_autoptr(gsl_matrix) x = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, c, ldc), m, n);
    *scale = 1;
    for (size_t j = x->size2; j > 0;) {
        const size_t width = get_previous_block_size(right, j);
        j -= width;
        for (size_t i = x->size1; i > 0;) {
            const size_t height = get_previous_block_size(left, i);
            i -= height;
            gsl_matrix *block = BLOCK(x, i, j, height, width);
            if (!solve_block_sylvester(BLOCK(left, i, i, height, height), isgn, BLOCK(right, j, j, width, width), true,
                                       block)) {
                return 1;
            }
            if (i > 0) {
                gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, -1, BLOCK(left, 0, i, i, height), block, 1,
                               BLOCK(x, 0, j, i, width));
            }
        }
        if (j > 0) {
            gsl_blas_dgemm(CblasNoTrans, CblasTrans, -isgn, BLOCK(x, 0, j, x->size1, width),
                           BLOCK(right, 0, j, j, width), 1, BLOCK(x, 0, 0, x->size1, j));
        }
    }
    mbs_lapack_store(MBS_LAPACK_ARRAY(layout, c, ldc), x, false);
    return 0;
}

// Exchanges the adjacent diagonal blocks of sizes `upper` and `lower` that start at `index`. The columns of
// [x; -I], where T11 x - x T22 = T12, span the lower block's invariant subspace.
static bool swap_blocks(gsl_matrix *form, gsl_matrix *basis, size_t index, size_t upper, size_t lower) {
    const size_t size = upper + lower;
    g_autoptr(gsl_matrix) subspace = gsl_matrix_calloc(size, lower);
    gsl_matrix *x = BLOCK(subspace, 0, 0, upper, lower);
    gsl_matrix_memcpy(x, BLOCK(form, index, index + upper, upper, lower));
    if (!solve_block_sylvester(BLOCK(form, index, index, upper, upper), -1,
                               BLOCK(form, index + upper, index + upper, lower, lower), false, x)) {
        return false;
    }
    gsl_matrix_add_diagonal(BLOCK(subspace, upper, 0, lower, lower), -1);
    g_autoptr(gsl_vector) coefficients = gsl_vector_alloc(lower);
    gsl_linalg_QR_decomp(subspace, coefficients);
    for (size_t k = 0; k < lower; k++) {
        const gsl_vector_view reflector = gsl_matrix_subcolumn(subspace, k, k, size - k);
        const double tau = coefficients->data[k];
        gsl_linalg_householder_hm(tau, &reflector.vector, BLOCK(form, index + k, 0, size - k, form->size2));
        gsl_linalg_householder_mh(tau, &reflector.vector, BLOCK(form, 0, index + k, form->size1, size - k));
        gsl_linalg_householder_mh(tau, &reflector.vector, BLOCK(basis, 0, index + k, basis->size1, size - k));
    }
    gsl_matrix_set_zero(BLOCK(form, index + lower, index, upper, lower));
    return true;
}

int LAPACKE_dtrsen_work(int layout, char, char, const int *select, int n, double *t, int ldt, double *q, int ldq,
                        double *wr, double *wi, int *m, double *, double *, double *, int, int *, int) {
    g_autoptr(gsl_matrix) form = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, t, ldt), n, n);
    g_autoptr(gsl_matrix) basis = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, q, ldq), n, n);
    size_t selected_count = 0;
    bool swapped = true;
    for (size_t i = 0, size = 0; i < form->size1; i += size) {
        size = get_block_size(form, i);
        if (select[i] == 0 && select[i + size - 1] == 0) {
            continue;
        }
        for (size_t position = i; swapped && position > selected_count;) {
            const size_t upper = get_previous_block_size(form, position);
            position -= upper;
            swapped = swap_blocks(form, basis, position, upper, size);
        }
        selected_count += size;
    }
    *m = (int)selected_count;
    store_eigenvalues(form, wr, wi);
    mbs_lapack_store(MBS_LAPACK_ARRAY(layout, t, ldt), form, false);
    mbs_lapack_store(MBS_LAPACK_ARRAY(layout, q, ldq), basis, false);
    return !swapped;
}

// NOLINTEND(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
