#include "blanket/graphs.h"

#include "analysis/nesting/nesting.h"
#include "engine/oracle.h"
#include "engine/soups.h"

constexpr int N = 24;
constexpr int S = ORACLE_STATE_COUNT;

static mbs_graph create_complete_graph(void) {
    GArray *edges = create_edge_list();
    add_clique(edges, 0, N);
    return build_test_graph(N, edges);
}

static double get_entry(const mbs_graph *graph, const mbs_jacobian *jacobian, size_t row, size_t column) {
    const double *block = row / S == column / S
                              ? jacobian->diagonal + row / S * S * S
                              : jacobian->coupling + mbs_graph_find_edge(graph, column / S, row / S) * S * S;
    return block[row % S * S + column % S];
}

// Returns the largest error, relative to 1 + |expected|.
static double compute_max_error(const mbs_soup_config *config, const mbs_soup_state *state, const mbs_graph *graph,
                                const mbs_jacobian *jacobian, size_t *coupling_count) {
    const double step = 1e-7;
    g_autofree double *variables = oracle_pack_state(state);
    double max_error = 0;
    for (size_t column = 0; column < N * S; column++) {
        double above[N * S];
        double below[N * S];
        const double original = variables[column];
        variables[column] = original + step;
        oracle_compute_flow(config, state, variables, above);
        variables[column] = original - step;
        oracle_compute_flow(config, state, variables, below);
        variables[column] = original;
        for (size_t row = 0; row < N * S; row++) {
            const double expected = (above[row] - below[row]) / (2 * step);
            const double actual = get_entry(graph, jacobian, row, column);
            // In a collision the flow is large enough for the difference to lose digits.
            const double rounding = 4 * DBL_EPSILON * fabs(above[row]) / step;
            const double error = (fabs(actual - expected) - rounding) / (1 + fabs(expected));
            max_error = isnan(error) ? INFINITY : fmax(max_error, error);
            *coupling_count += row / S != column / S && expected != 0;
        }
    }
    return max_error;
}

// Equilibrates a soup under `preset`, and differentiates it under `config`.
static void assert_matches_differences(const char *preset, mbs_soup_config config) {
    mbs_error error;
    mbs_soup_config burn_in_config = load_preset_config(preset);
    config.particles = burn_in_config.particles = N;
    mbs_soup *soup = create_advanced_soup(&burn_in_config, 3, 120);
    mbs_soup_state state = save_state(soup);
    // Frames hold single precision. The shift puts about half of the soup in the light.
    for (size_t i = 0; i < 2 * N; i++) {
        state.position[i] = (float)(state.position[i] + MBS_LIGHT_EDGE);
        state.closed[i / 2] = i % 10 == 1;
    }
    assert_ok(mbs_soup_load(soup, &state, &error));
    mbs_history *history = nullptr;
    assert_ok(mbs_history_create(2, &history, &error));
    assert_ok(mbs_history_append(history, mbs_soup_get_frame(soup), &error));
    assert_ok(mbs_history_append(history, mbs_soup_get_frame(soup), &error));
    mbs_blanket blanket = {create_complete_graph(), .frame_count = 2};
    mbs_jacobian jacobian;
    assert_ok(mbs_jacobian_average_soup(&config, state.rate, history, &blanket, &jacobian, &error));
    size_t coupling_count = 0;
    ck_assert_double_lt(compute_max_error(&config, &state, &blanket.graph, &jacobian, &coupling_count), 2e-5);
    ck_assert_uint_gt(coupling_count, 50);
    mbs_jacobian_free(&jacobian);
    mbs_blanket_free(&blanket);
    mbs_history_destroy(history);
    mbs_soup_state_free(&state);
    mbs_soup_destroy(soup);
}

START_TEST(every_preset_matches_finite_differences) {
    static const char *const presets[] = {"friston2013", "friston2013-text", "friston2019",
                                          "huygens",     "lantern",          "archipelago"};
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++) {
        assert_matches_differences(presets[i], load_preset_config(presets[i]));
    }
}

START_TEST(all_terms_match_finite_differences) {
    mbs_soup_config config = load_preset_config("friston2013");
    config.light = 8;
    config.drive1 = 0.5;
    config.drive23 = 0.25;
    config.diffusion = 2;
    config.swell = 0.1;
    config.motility = 0.01;
    config.closure = MBS_CLOSURE_CHEMISTRY;
    assert_matches_differences("friston2013", config);
}

DEFINE_SUITE(jacobian, every_preset_matches_finite_differences, all_terms_match_finite_differences)
