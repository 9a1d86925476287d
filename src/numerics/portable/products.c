// Matrix products that replace GSL's, whose inner loops are strided. Operands are packed into panels, and
// each tile of the result stays in registers.
#include "numerics/portable/dense.h"

#include "core/parallel.h"

constexpr size_t TILE = 4;

typedef double pair [[gnu::vector_size(16), gnu::aligned(8)]];

// c = alpha a bᵀ + beta c, where `a` has `rows` rows, `b` has `columns` rows and both have `depth` columns.
typedef struct product {
    mbs_lapack_array a, b, c;
    size_t rows, columns, depth;
    double alpha, beta;
    bool lower_only;
    double *panels; // of `b`
} product;

// Interleaves TILE rows, starting at `first`, and pads with zeros.
static void pack_panel(mbs_lapack_array source, size_t first, size_t rows, size_t depth, double *panel) {
    for (size_t k = 0; k < depth; k++) {
        for (size_t i = 0; i < TILE; i++) {
            panel[k * TILE + i] = first + i < rows ? mbs_lapack_get(source, first + i, k) : 0;
        }
    }
}

static void multiply_panels(const double *left, const pair *right, size_t depth, pair tile[TILE][2]) {
    pair sums[TILE][2] = {};
    for (size_t k = 0; k < depth; k++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < TILE; i++) {
            sums[i][0] += left[k * TILE + i] * right[2 * k];
            sums[i][1] += left[k * TILE + i] * right[2 * k + 1];
        }
    }
    memcpy(tile, sums, sizeof sums);
}

static void multiply_tile_row(void *context, size_t index) {
    const product *task = context;
    const size_t row = index * TILE;
    g_autofree double *left = g_new(double, (task->depth + 1) * TILE);
    pack_panel(task->a, row, task->rows, task->depth, left);
    for (size_t column = 0; column < (task->lower_only ? row + 1 : task->columns); column += TILE) {
        pair tile[TILE][2];
        multiply_panels(left, (const pair *)(task->panels + column * task->depth), task->depth, tile);
        for (size_t i = row; i < MIN(row + TILE, task->rows); i++) {
            for (size_t j = column; j < MIN(column + TILE, task->lower_only ? i + 1 : task->columns); j++) {
                // With beta = 0, `c` may be uninitialised.
                const double previous = task->beta != 0 ? task->beta * mbs_lapack_get(task->c, i, j) : 0;
                mbs_lapack_set(task->c, i, j, task->alpha * tile[i - row][j % TILE / 2][j % 2] + previous);
            }
        }
    }
}

static void compute_product(product task) {
    task.panels = g_new(double, (task.columns + TILE) * (task.depth + 1));
    for (size_t column = 0; column < task.columns; column += TILE) {
        pack_panel(task.b, column, task.columns, task.depth, task.panels + column * task.depth);
    }
    mbs_parallel_for((task.rows + TILE - 1) / TILE, multiply_tile_row, &task);
    g_free(task.panels);
}

static mbs_lapack_array transpose_if(bool condition, mbs_lapack_array array) {
    return condition ? mbs_lapack_transpose(array) : array;
}

// CBLAS's layout constants equal LAPACKE's.
#define DEFINE_PRODUCTS(prefix, real)                                                                                  \
    void cblas_##prefix##gemm(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE ta, enum CBLAS_TRANSPOSE tb, int m, int n,  \
                              int k, real alpha, const real *a, int lda, const real *b, int ldb, real beta, real c[],  \
                              int ldc) {                                                                               \
        compute_product((product){transpose_if(ta != CblasNoTrans, MBS_LAPACK_ARRAY((int)order, a, lda)),              \
                                  transpose_if(tb == CblasNoTrans, MBS_LAPACK_ARRAY((int)order, b, ldb)),              \
                                  MBS_LAPACK_ARRAY((int)order, c, ldc), (size_t)m, (size_t)n, (size_t)k, alpha,        \
                                  beta});                                                                              \
    }                                                                                                                  \
    void cblas_##prefix##syrk(enum CBLAS_ORDER order, enum CBLAS_UPLO uplo, enum CBLAS_TRANSPOSE ta, int n, int k,     \
                              real alpha, const real *a, int lda, real beta, real c[], int ldc) {                      \
        const mbs_lapack_array factor = transpose_if(ta != CblasNoTrans, MBS_LAPACK_ARRAY((int)order, a, lda));        \
        compute_product((product){factor, factor,                                                                      \
                                  transpose_if(uplo == CblasUpper, MBS_LAPACK_ARRAY((int)order, c, ldc)), (size_t)n,   \
                                  (size_t)n, (size_t)k, alpha, beta, true});                                           \
    }

// NOLINTBEGIN(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name): CBLAS's signatures
DEFINE_PRODUCTS(s, float)
DEFINE_PRODUCTS(d, double)
// NOLINTEND(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
