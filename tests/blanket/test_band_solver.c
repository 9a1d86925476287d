#include "support/support.h"

#include "graph/band_solver.h"
#include "graph/blanket_matrix.h"

#include <math.h>

// The ids are permuted, so that the solver must find the order.
static uint32_t get_node(uint32_t position, uint32_t size) {
    return (7 * position + 3) % size;
}

START_TEST(chains_give_the_principal_eigenvector) {
    constexpr uint32_t SIZE = 3000;
    static mbs_edge edges[2 * (SIZE - 1)];
    static double vector[SIZE], product[SIZE];
    for (uint32_t i = 0; i + 1 < SIZE; i++) {
        edges[2 * i] = (mbs_edge){get_node(i, SIZE), get_node(i + 1, SIZE)};
        edges[2 * i + 1] = (mbs_edge){get_node(i + 1, SIZE), get_node(i, SIZE)};
    }
    mbs_error error;
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph graph = {};
    assert_ok(mbs_graph_create(SIZE, edges, nullptr, G_N_ELEMENTS(edges), &graph, &error));
    double eigenvalue = 0;
    ck_assert(mbs_band_solve(&graph, MBS_RULE_NEIGHBOURS, 4, vector, &eigenvalue));
    ck_assert_double_eq_tol(eigenvalue, 4 * cos(M_PI / (SIZE + 1)), 1e-12);
    for (uint32_t i = 0; i < SIZE; i += 50) {
        ck_assert_double_eq_tol(vector[get_node(i, SIZE)], sqrt(2.0 / (SIZE + 1)) * sin(M_PI * (i + 1) / (SIZE + 1)),
                                1e-10);
    }
    ck_assert(mbs_band_solve(&graph, MBS_RULE_COPARENTS, 6, vector, &eigenvalue));
    mbs_blanket_matrix_multiply(&graph, MBS_RULE_COPARENTS, vector, product);
    for (uint32_t i = 0; i < SIZE; i += 50) {
        ck_assert_double_gt(vector[i], 0);
        ck_assert_double_eq_tol(product[i], eigenvalue * vector[i], 1e-12);
    }
}

DEFINE_SUITE(band_solver, chains_give_the_principal_eigenvector)
