// The interpreter against brute force, the built-in kernel and finite differences.
#include "support/support.h"

#include "core/parallel.h"
#include "engine/soups.h"
#include "model/jacobian.h"

// A few particles are fast, so that lists are both repaired and rebuilt.
#define COUNTING_MODEL                                                                                                 \
    "[time]\nframe = 1\nsubsteps = 1\n[model]\nspecies a = 2, b = 1\nconstant speed ~ 0.02 if uniform(0, 1) < 0.97 "   \
    "else 20^uniform(-1, 1)\nstate count, all, pull ~ 0\nnext count = sum(table([1, 0], [2, 3]))\n"                    \
    "next all = sum_all(1 if r < range / 2)\nnext pull = sum(x_j - x_i if b)\nnoise p = speed * range\n"

static const char *const counting_setups[] = {
    "[soup]\nparticles = 700\nclosed = 0.2\nspread = 4\n" COUNTING_MODEL,
    "[soup]\nparticles = 700\nclosed = 0.2\nspread = 6\nrange = 2.5\ndimensions = 3\n" COUNTING_MODEL,
    "[soup]\nparticles = 600\nboundary = periodic\ndensity = 3\n" COUNTING_MODEL,
    "[soup]\nparticles = 600\nboundary = periodic\ndensity = 3\ndimensions = 3\nclosed = 0.1\n" COUNTING_MODEL,
    "[soup]\nparticles = 400\nboundary = periodic\ndensity = 90\n" COUNTING_MODEL,
    // Clusters a whole period of the fixed-point positions apart.
    "[soup]\nparticles = 300\n" COUNTING_MODEL "state p ~ [256 * floor(uniform(0, 3)), 0] + vector(normal(0, 2))\n",
    "[soup]\nparticles = 300\nboundary = periodic\ndensity = 0.001\n" COUNTING_MODEL
    "state p ~ [box / 2 * floor(uniform(0, 2)), 0] + vector(normal(0, 2))\n",
};

static mbs_status ignore_frame(void *, const mbs_frame *, mbs_error *) {
    return MBS_OK;
}

// Returns false if a pair is too close to a threshold for single precision to decide.
static bool compute_sums(const mbs_soup_config *config, const mbs_soup_state *state, size_t i, double sums[3],
                         GArray *sources) {
    const size_t width = state->shape.dimension_count;
    const double box_size = mbs_soup_get_box_size(config);
    for (uint32_t j = 0; j < state->particle_count; j++) {
        double delta[3] = {};
        for (size_t axis = 0; axis < width; axis++) {
            delta[axis] = mbs_apply_minimum_image(box_size, state->position[width * j + axis] -
                                                                state->position[width * i + axis]);
        }
        const double r = sqrt(delta[0] * delta[0] + delta[1] * delta[1] + delta[2] * delta[2]) / config->range;
        if (fabs(r - 1) < 1e-6 || fabs(r - 0.5) < 1e-6) {
            return false;
        }
        const bool is_open_neighbour = j != i && r < 1 && !state->closed[j];
        const double weight =
            is_open_neighbour * (double[]){1, 0, 2, 3}[(int)(2 * state->rate[2 * i] + state->rate[2 * j])];
        sums[0] += weight;
        sums[1] += j != i && r < 0.5;
        sums[2] += is_open_neighbour * state->rate[2 * i] * delta[0];
        if (weight != 0 || (j != i && r < 0.5)) {
            g_array_append_val(sources, j);
        }
    }
    return true;
}

static void assert_matches_brute_force(const mbs_soup_config *config, const mbs_soup_state *before,
                                       const mbs_frame *frame) {
    const mbs_edge *edge = frame->edges;
    for (size_t i = 0; i < frame->particle_count; i++) {
        double sums[3] = {};
        g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        const bool is_decidable = compute_sums(config, before, i, sums, sources);
        bool is_equal = frame->chemistry[3 * i] == sums[0] && frame->chemistry[3 * i + 1] == sums[1] &&
                        fabs(frame->chemistry[3 * i + 2] - sums[2]) < 1e-4;
        size_t count = 0;
        for (; edge < frame->edges + frame->edge_count && edge->target == i; edge++, count++) {
            is_equal &= count < sources->len && g_array_index(sources, uint32_t, count) == edge->source;
        }
        if (is_decidable && !(is_equal && count == sources->len)) {
            ck_abort_msg("frame %d, particle %zu: count %g, not %g; %zu edges, not %u", (int)frame->index, i,
                         frame->chemistry[3 * i], sums[0], count, sources->len);
        }
    }
}

START_TEST(sums_and_edges_match_brute_force) {
    for (size_t k = 0; k < G_N_ELEMENTS(counting_setups); k++) {
        mbs_error error;
        const mbs_soup_config config = parse_config(counting_setups[k]);
        mbs_soup *soup = create_advanced_soup(&config, k, 0);
        for (int frame = 0; frame < 12; frame++) {
            mbs_soup_state before = save_state(soup);
            assert_ok(mbs_soup_run(soup, 1, ignore_frame, nullptr, &error));
            ck_assert_uint_gt(mbs_soup_get_frame(soup)->edge_count, 300);
            assert_matches_brute_force(&config, &before, mbs_soup_get_frame(soup));
            mbs_soup_state_free(&before);
        }
        mbs_soup_destroy(soup);
    }
}

// Returns a hash of the last frame's edges, and the final state.
static guint run_in_legs(const mbs_soup_config *config, int leg_count, mbs_soup_state *state) {
    mbs_error error;
    assert_ok(mbs_soup_state_sample(config, 5, state, &error));
    guint hash = 0;
    for (int leg = 0; leg < leg_count; leg++) {
        mbs_soup *soup = nullptr;
        assert_ok(mbs_soup_restore(config, state, &soup, &error));
        assert_ok(mbs_soup_run(soup, 6 / leg_count, ignore_frame, nullptr, &error));
        const mbs_frame *frame = mbs_soup_get_frame(soup);
        g_autoptr(GBytes) edges = g_bytes_new(frame->edges, frame->edge_count * sizeof(mbs_edge));
        hash = g_bytes_hash(edges);
        mbs_soup_save(soup, state);
        mbs_soup_destroy(soup);
    }
    return hash;
}

START_TEST(bits_do_not_depend_on_kernel_threads_or_restarts) {
    static const char *const presets[] = {"friston2013",   "vicsek",         "swarmalator",
                                          "particle-life", "particle-lenia", "primordial-particles"};
    for (size_t k = 0; k < G_N_ELEMENTS(presets); k++) {
        mbs_soup_config config = load_preset_config(presets[k]);
        config.dimensions = k < 2 ? 3 : 2;
        config.particles = k == 2 || k == 4 ? 300 : 4500;
        mbs_soup_state expected, actual;
        g_unsetenv("MBSOUP_ISA");
        mbs_set_thread_count(2);
        const guint hash = run_in_legs(&config, 1, &expected);
        g_setenv("MBSOUP_ISA", "baseline", TRUE);
        mbs_set_thread_count(1);
        ck_assert_uint_eq(run_in_legs(&config, 3, &actual), hash);
        ck_assert_msg(states_are_identical(&expected, &actual), "%s differs", presets[k]);
        mbs_soup_state_free(&expected);
        mbs_soup_state_free(&actual);
    }
}

START_TEST(fristons_equations_match_the_built_in_kernel) {
    static const char *const presets[] = {"friston2013", "friston2013-text", "friston2019", "huygens", "lantern"};
    for (size_t k = 0; k < G_N_ELEMENTS(presets); k++) {
        mbs_error error;
        mbs_soup_config config = load_preset_config(presets[k]);
        config.closed_fraction = 0.2;
        config.friction = 6;
        config.sigma = 9;
        config.beta = 2;
        mbs_soup *soups[2] = {create_advanced_soup(&config, 1, 100)};
        mbs_soup_state state = save_state(soups[0]);
        assert_ok(mbs_soup_config_set_model(&config, "extends friston", &error));
        assert_ok(mbs_soup_restore(&config, &state, &soups[1], &error));
        float flows[2][128 * 7];
        for (size_t i = 0; i < 2; i++) {
            assert_ok(mbs_soup_compute_flow(soups[i], flows[i], &error));
            mbs_soup_destroy(soups[i]);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(flows[0]); i++) {
            ck_assert_double_eq_tol(flows[1][i], flows[0][i], 3e-3 + 1e-5 * fabsf(flows[0][i]));
        }
        mbs_soup_state_free(&state);
    }
}

constexpr size_t JACOBIAN_PARTICLES = 12;

// Adds `step` to variable `column` of a particle, and computes the flow.
static void compute_shifted_flow(mbs_soup *soup, const mbs_soup_state *state, size_t width, size_t column, double step,
                                 float *flow) {
    mbs_error error;
    mbs_soup_state shifted;
    assert_ok(mbs_soup_state_clone(state, &shifted, &error));
    const size_t i = column / width, k = column % width, axes = state->shape.dimension_count;
    const size_t first_state = width - state->shape.state_count;
    if (k < axes) {
        shifted.position[axes * i + k] += step;
    } else if (k < first_state) {
        shifted.velocity[axes * i + k - axes] += step;
    } else {
        shifted.chemistry[state->shape.state_count * i + k - first_state] += step;
    }
    assert_ok(mbs_soup_load(soup, &shifted, &error));
    assert_ok(mbs_soup_compute_flow(soup, flow, &error));
    mbs_soup_state_free(&shifted);
}

START_TEST(jacobian_matches_finite_differences) {
    mbs_error error;
    const mbs_soup_config config = parse_config(
        "[soup]\nparticles = 12\ndimensions = 3\nspread = 1\nrange = 20\nclosed = 0.3\n[model]\nspecies s = 1, u = 1\n"
        "state v ~ vector(normal(0, 1))\nstate a, b ~ uniform(1, 2)\nfield = cos(x + 2 * z)\n"
        "dp/dt = v * tanh(a) + cross(v, p) / 4\n"
        "dv/dt = sum(p_ij * table([1, 2], [-1, 0.5]) * exp(-r) * b_j) + unit(v) * mean(field_j * a)\n"
        "da/dt = atan2(sum_all(sin(a_ij) / (1 + r^2)), b + 3) + log(b) * sqrt(a)\n"
        "db/dt = a^b / 4 + max(a, 5) + min(b, 5) * abs(a) if s else sum(y_j * a_j) / 8\n");
    mbs_soup *soup = create_advanced_soup(&config, 2, 0);
    mbs_soup_state state = save_state(soup);
    mbs_soup_jacobian *jacobian = nullptr;
    assert_ok(mbs_soup_jacobian_create(&config, &jacobian, &error));
    constexpr size_t width = 8;
    constexpr size_t size = JACOBIAN_PARTICLES * width;
    ck_assert_uint_eq(mbs_soup_jacobian_get_width(jacobian), width);
    static double blocks[JACOBIAN_PARTICLES][JACOBIAN_PARTICLES][width * width];
    for (uint32_t i = 0; i < JACOBIAN_PARTICLES; i++) { // block k of row i is for particle i + k
        uint32_t neighbours[JACOBIAN_PARTICLES - 1];
        for (uint32_t k = 1; k < JACOBIAN_PARTICLES; k++) {
            neighbours[k - 1] = (i + k) % JACOBIAN_PARTICLES;
        }
        mbs_soup_jacobian_add(jacobian, state.rate, mbs_soup_get_frame(soup), i, neighbours, JACOBIAN_PARTICLES - 1,
                              blocks[i][0], (double *)blocks[i] + width * width);
    }
    size_t coupling_count = 0;
    for (size_t column = 0; column < size; column++) {
        float above[size], below[size];
        compute_shifted_flow(soup, &state, width, column, 0x1p-8, above);
        compute_shifted_flow(soup, &state, width, column, -0x1p-8, below);
        for (size_t row = 0; row < size; row++) {
            const size_t block = (column / width + JACOBIAN_PARTICLES - row / width) % JACOBIAN_PARTICLES;
            const double expected = (above[row] - below[row]) * 0x1p7;
            ck_assert_double_eq_tol(blocks[row / width][block][row % width * width + column % width], expected,
                                    1e-3 * (1 + fabs(expected)));
            coupling_count += block != 0 && fabs(expected) > 0.01;
        }
    }
    ck_assert_uint_gt(coupling_count, 1000);
    mbs_soup_jacobian_destroy(jacobian);
    mbs_soup_state_free(&state);
    mbs_soup_destroy(soup);
}

START_TEST(divergence_names_the_variable) {
    mbs_error error;
    const mbs_soup_config config = parse_config("[model]\nstate level ~ 1\ndlevel/dt = -50 * sqrt(level) - 50\n");
    mbs_soup *soup = create_advanced_soup(&config, 1, 0);
    ck_assert_int_eq(mbs_soup_run(soup, 9, nullptr, nullptr, &error), MBS_BLOWUP);
    assert_contains(error.message, "frame 1 at particle 0, whose level is nan");
    mbs_soup_destroy(soup);
}

DEFINE_SUITE(interpreter, sums_and_edges_match_brute_force, bits_do_not_depend_on_kernel_threads_or_restarts,
             fristons_equations_match_the_built_in_kernel, jacobian_matches_finite_differences,
             divergence_names_the_variable)
