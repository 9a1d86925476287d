// Checks the browser build's LAPACK routines against the equations that define their results.
#include "numerics/portable/dense.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int SIZE = 9;
constexpr int COLUMNS = 4;

// Row-major, with unused rows and columns zero.
typedef struct matrix {
    double values[SIZE * SIZE];
} matrix;

static matrix create_random(int rows, int columns) {
    matrix result = {};
    for (int i = 0; i < rows * columns; i++) {
        result.values[i / columns * SIZE + i % columns] = g_random_double_range(-1, 1);
    }
    return result;
}

static matrix transpose_matrix(matrix a) {
    gsl_matrix_view view = gsl_matrix_view_array(a.values, SIZE, SIZE);
    gsl_matrix_transpose(&view.matrix);
    return a;
}

// Returns a b + c.
static matrix multiply_and_add(matrix a, matrix b, matrix c) {
    for (int i = 0; i < SIZE * SIZE; i++) {
        for (int k = 0; k < SIZE; k++) {
            c.values[i] += a.values[i / SIZE * SIZE + k] * b.values[k * SIZE + i % SIZE];
        }
    }
    return c;
}

static matrix multiply_matrices(matrix a, matrix b) {
    return multiply_and_add(a, b, (matrix){});
}

static matrix create_diagonal(const double *values, int count) {
    matrix result = {};
    for (int i = 0; i < count; i++) {
        result.values[i * (SIZE + 1)] = values != nullptr ? values[i] : 1;
    }
    return result;
}

static void require_true(bool condition, const char *name) {
    if (!condition) {
        fprintf(stderr, "failed: %s\n", name);
        exit(EXIT_FAILURE);
    }
}

static void require_equal(matrix actual, matrix expected, double tolerance, const char *name) {
    for (int i = 0; i < SIZE * SIZE; i++) {
        require_true(fabs(actual.values[i] - expected.values[i]) < tolerance, name);
    }
}

static void check_products(void) {
    const matrix a = create_random(SIZE, COLUMNS);
    const matrix b = create_random(COLUMNS, 6);
    const matrix c = create_random(SIZE, 6);
    matrix actual = c;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIZE, 6, COLUMNS, 1, a.values, SIZE, b.values, SIZE, 1,
                actual.values, SIZE);
    require_equal(actual, multiply_and_add(a, b, c), 1e-12, "dgemm");
    cblas_dgemm(CblasColMajor, CblasTrans, CblasTrans, SIZE, 6, COLUMNS, 1, a.values, SIZE, b.values, SIZE, 0,
                memset(&actual, 0, sizeof actual), SIZE);
    require_equal(transpose_matrix(actual), multiply_matrices(a, b), 1e-12, "transposed dgemm");

    matrix expected = multiply_matrices(a, transpose_matrix(a));
    for (int i = 0; i < SIZE * SIZE; i++) {
        expected.values[i] *= i % SIZE >= i / SIZE;
    }
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, SIZE, COLUMNS, 1, a.values, SIZE, 0,
                memset(&actual, 0, sizeof actual), SIZE);
    require_equal(actual, expected, 1e-12, "dsyrk");
}

static void check_symmetric(matrix a) {
    const matrix gram = multiply_and_add(a, transpose_matrix(a), create_diagonal(nullptr, SIZE));
    matrix work = gram;
    require_true(LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', SIZE, work.values, SIZE) == 0, "dpotrf");
    for (int i = 0; i < SIZE * SIZE; i++) {
        work.values[i] *= i % SIZE <= i / SIZE;
    }
    require_equal(multiply_matrices(work, transpose_matrix(work)), gram, 1e-10, "dpotrf");

    double values[SIZE];
    work = gram;
    require_true(LAPACKE_dsyevd(LAPACK_ROW_MAJOR, 'V', 'L', SIZE, work.values, SIZE, values) == 0, "dsyevd");
    require_equal(multiply_matrices(gram, work), multiply_matrices(work, create_diagonal(values, SIZE)), 1e-10,
                  "dsyevd");
    require_equal(multiply_matrices(work, transpose_matrix(work)), create_diagonal(nullptr, SIZE), 1e-10, "dsyevd");

    double largest[SIZE];
    matrix vectors = {};
    int count = 0;
    work = gram;
    LAPACKE_dsyevr(LAPACK_ROW_MAJOR, 'V', 'I', 'L', SIZE, work.values, SIZE, 0, 0, SIZE - 1, SIZE, 0, &count, largest,
                   vectors.values, SIZE, nullptr);
    require_true(count == 2 && values[0] < largest[0] && largest[1] == values[SIZE - 1], "dsyevr");
    require_equal(multiply_matrices(gram, vectors), multiply_matrices(vectors, create_diagonal(largest, 2)), 1e-10,
                  "dsyevr");
}

static void check_inverse(matrix a) {
    int pivots[SIZE];
    matrix inverse = a;
    LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, SIZE, SIZE, inverse.values, SIZE, pivots);
    LAPACKE_dgetri_work(LAPACK_COL_MAJOR, SIZE, inverse.values, SIZE, pivots, nullptr, 0);
    require_equal(multiply_matrices(a, inverse), create_diagonal(nullptr, SIZE), 1e-8, "dgetri");
}

static void check_rectangular(int rows, int columns) {
    const matrix a = create_random(rows, columns);
    matrix work = a;
    matrix u = {};
    matrix vt = {};
    double values[SIZE];
    LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'S', rows, columns, work.values, SIZE, values, u.values, SIZE, vt.values, SIZE);
    require_equal(multiply_matrices(multiply_matrices(u, create_diagonal(values, MIN(rows, columns))), vt), a, 1e-10,
                  "dgesdd");

    // A solution in the row space is the one of minimum norm.
    const matrix expected = multiply_matrices(transpose_matrix(a), create_random(rows, 2));
    matrix solution = multiply_matrices(a, expected);
    int rank = 0;
    work = a;
    LAPACKE_dgelsy(LAPACK_ROW_MAJOR, rows, columns, 2, work.values, SIZE, solution.values, SIZE, nullptr, 1e-12, &rank);
    require_equal(multiply_matrices(create_diagonal(nullptr, columns), solution), expected, 1e-9, "dgelsy");
}

static void check_orthonormal_basis(void) {
    const matrix a = create_random(SIZE, COLUMNS);
    float values[SIZE * SIZE];
    float tau[COLUMNS];
    for (int i = 0; i < SIZE * SIZE; i++) {
        values[i] = (float)a.values[i];
    }
    LAPACKE_sgeqrf(LAPACK_ROW_MAJOR, SIZE, COLUMNS, values, SIZE, tau);
    LAPACKE_sorgqr(LAPACK_ROW_MAJOR, SIZE, COLUMNS, COLUMNS, values, SIZE, tau);
    matrix q;
    for (int i = 0; i < SIZE * SIZE; i++) {
        q.values[i] = values[i];
    }
    require_equal(multiply_matrices(transpose_matrix(q), q), create_diagonal(nullptr, COLUMNS), 1e-5, "sorgqr");
    require_equal(multiply_matrices(multiply_matrices(q, transpose_matrix(q)), a), a, 1e-5, "sorgqr");
}

static void check_schur(matrix a) {
    matrix form = a;
    matrix basis;
    double real[SIZE];
    double imaginary[SIZE];
    int selected[SIZE];
    int count = 0;
    require_true(LAPACKE_dgees(LAPACK_ROW_MAJOR, 'V', 'N', nullptr, SIZE, form.values, SIZE, &count, real, imaginary,
                               basis.values, SIZE) == 0,
                 "dgees");
    require_equal(multiply_matrices(a, basis), multiply_matrices(basis, form), 1e-10, "dgees");

    for (int i = 0; i < SIZE; i++) {
        selected[i] = real[i] < 0;
    }
    LAPACKE_dtrsen_work(LAPACK_ROW_MAJOR, 'N', 'V', selected, SIZE, form.values, SIZE, basis.values, SIZE, real,
                        imaginary, &count, nullptr, nullptr, nullptr, 0, nullptr, 0);
    require_equal(multiply_matrices(a, basis), multiply_matrices(basis, form), 1e-9, "dtrsen");
    const matrix square = multiply_matrices(a, a);
    double trace_error = 0; // the trace of a² is the sum of the squared eigenvalues
    for (int i = 0; i < SIZE; i++) {
        require_true((real[i] < 0) == (i < count), "the order after dtrsen");
        trace_error += square.values[i * (SIZE + 1)] - real[i] * real[i] + imaginary[i] * imaginary[i];
    }
    require_true(fabs(trace_error) < 1e-9, "the eigenvalues after dtrsen");

    const matrix c = create_random(SIZE, SIZE);
    matrix x = c;
    double scale = 0;
    LAPACKE_dtrsyl(LAPACK_ROW_MAJOR, 'N', 'T', 1, SIZE, SIZE, form.values, SIZE, form.values, SIZE, x.values, SIZE,
                   &scale);
    require_equal(multiply_and_add(form, x, multiply_matrices(x, transpose_matrix(form))), c, 1e-7, "dtrsyl");
}

int main(void) {
    g_random_set_seed(1);
    for (int trial = 0; trial < 200; trial++) {
        const matrix a = create_random(SIZE, SIZE);
        check_products();
        check_symmetric(a);
        check_symmetric(create_random(SIZE, 2)); // with repeated eigenvalues
        check_inverse(a);
        check_rectangular(SIZE, COLUMNS);
        check_rectangular(COLUMNS, SIZE);
        check_orthonormal_basis();
        check_schur(a);
    }
    return EXIT_SUCCESS;
}
