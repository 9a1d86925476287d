// The model language: the values of expressions, error messages, limits and parameters.
#include "support/support.h"

#include "engine/soups.h"
#include "io/ini_file.h"
#include "mbsoup/setup_file.h"

// Returns the state after one step of a model whose only states are a, b and `next c = EXPRESSION`.
static mbs_soup_state evaluate_expression(const char *range, const char *expression) {
    g_autofree char *text = g_strdup_printf("[soup]\nparticles = 500\n[time]\nsubsteps = 1\n[model]\n"
                                            "state a, b ~ uniform(%s)\nstate c ~ 0\nnext c = %s\n",
                                            range, expression);
    const mbs_soup_config config = parse_config(text);
    mbs_soup *soup = create_advanced_soup(&config, 1, 1);
    const mbs_soup_state state = save_state(soup);
    mbs_soup_destroy(soup);
    return state;
}

#define ASSERT_FUNCTION(range, expression, expected)                                                                   \
    do {                                                                                                               \
        mbs_soup_state state = evaluate_expression(range, expression);                                                 \
        for (size_t i = 0; i < state.particle_count; i++) {                                                            \
            [[maybe_unused]] const double a = state.chemistry[3 * i], b = state.chemistry[3 * i + 1];                  \
            const double actual = state.chemistry[3 * i + 2];                                                          \
            if (!(fabs(actual - (expected)) < 2e-6 * fmax(1, fabs(expected)))) {                                       \
                ck_abort_msg("%s is %.9g, not %.9g, at a=%g, b=%g", expression, actual, (double)(expected), a, b);     \
            }                                                                                                          \
        }                                                                                                              \
        mbs_soup_state_free(&state);                                                                                   \
    } while (0)

START_TEST(functions_match_libm) {
    ASSERT_FUNCTION("-1000, 1000", "sin(a)", sin(a));
    ASSERT_FUNCTION("-1000, 1000", "cos(a)", cos(a));
    ASSERT_FUNCTION("-1, 1", "tan(a)", tan(a));
    ASSERT_FUNCTION("-8, 8", "exp(a)", exp(a));
    ASSERT_FUNCTION("0, 1000", "log(a)", log(a));
    ASSERT_FUNCTION("-3, 3", "tanh(a)", tanh(a));
    ASSERT_FUNCTION("-3, 3", "atan2(a, b)", atan2(a, b));
    ASSERT_FUNCTION("0, 2", "a^b", pow(a, b));
    ASSERT_FUNCTION("-3, 3", "a^3 + abs(b)^1.5 * 0", a * a * a);
    ASSERT_FUNCTION("-9, 9", "floor(a) + sign(b) + mod(a, 2)", floor(a) + (b > 0 ? 1 : -1) + a - 2 * floor(a / 2));
    ASSERT_FUNCTION("-3, 3", "clamp(a, -1, b^2)", fmin(fmax(a, -1), b * b));
    ASSERT_FUNCTION("0, 1", "sin(4) + cos(-2) + atan2(-2, -1) + tanh(0.3) + 2^0.3",
                    sin(4) + cos(-2) + atan2(-2, -1) + tanh(0.3) + pow(2, 0.3));
}

START_TEST(operators_have_the_usual_precedence) {
    ASSERT_FUNCTION("1, 2", "-a^2 + 2^-1 - 2^3^0 - a / b / 2 - (b - a)", -a * a + 0.5 - 2 - a / b / 2 - (b - a));
    ASSERT_FUNCTION("-3, 3", "a if -1 < b <= 1 else 5 if not a > 0 and b != 0 or b >= 2.5",
                    -1 < b && b <= 1 ? a : 5.0 * (!(a > 0) || b >= 2.5));
    ASSERT_FUNCTION("-3, 3", "norm([a, b]) + cross([a, 1], unit([0, 2])) + f(b, a)\nf(m, n) = m\n  - 2 * n",
                    hypot(a, b) + a + b - 2 * a);
}

START_TEST(updates_are_simultaneous) {
    const mbs_soup_config config = parse_config(
        "[time]\nsubsteps = 1\n[model]\nstate p ~ [1, 2]\nstate a ~ 3\nstate b ~ a + y\nnext a = b\nnext b = a\n"
        "dx/dt = y / dt\ndy/dt = (x + a) / dt\n");
    mbs_soup *soup = create_advanced_soup(&config, 1, 1);
    const mbs_frame *frame = mbs_soup_get_frame(soup);
    ck_assert_mem_eq(frame->chemistry, ((const float[]){5, 3}), 2 * sizeof(float));
    ck_assert_mem_eq(frame->position, ((const float[]){3, 6}), 2 * sizeof(float));
    mbs_soup_destroy(soup);
}

START_TEST(noise_and_draws_have_their_stated_moments) {
    const mbs_soup_config config = parse_config(
        "[soup]\nparticles = 20000\n[time]\nframe = 1\nsubsteps = 8\n[model]\nstate a, b, c, d ~ 0\nnoise a, b = 3\n"
        "next c = uniform(1, 3)\ndd/dt = t + normal(0, 1)\n");
    mbs_soup *soup = create_advanced_soup(&config, 1, 1);
    double mean[4] = {}, square[4] = {}, product = 0;
    for (size_t i = 0; i < 20000; i++) {
        const float *values = mbs_soup_get_frame(soup)->chemistry + 4 * i;
        for (size_t k = 0; k < 4; k++) {
            mean[k] += values[k] / 20000.0;
            square[k] += values[k] * values[k] / 20000.0;
        }
        product += values[0] * values[1] / 20000.0;
    }
    const double expected_mean[] = {0, 0, 2, 7.0 / 16}, expected_variance[] = {9, 9, 1.0 / 3, 1.0 / 8};
    for (size_t k = 0; k < 4; k++) { // to four standard errors
        ck_assert_double_eq_tol(mean[k], expected_mean[k], 4 * sqrt(expected_variance[k] / 20000));
        ck_assert_double_eq_tol(square[k] - mean[k] * mean[k], expected_variance[k], 0.04 * expected_variance[k]);
    }
    ck_assert_double_lt(fabs(product), 4 * 9 / sqrt(20000));
    mbs_soup_destroy(soup);
}

static void assert_rejected(const char *model, const char *message) {
    mbs_error error;
    mbs_setup setup;
    g_autofree char *text = g_strconcat("[model]\n", model, nullptr);
    ck_assert_msg(mbs_setup_parse("m.ini", text, &setup, &error) == MBS_BAD_INPUT, "accepted %.200s", model);
    assert_contains(error.message, message);
}

START_TEST(errors_give_line_column_and_cause) {
    static const char *const cases[][2] = {
        {"state theta ~ 0\ndtheta/dt = sum(sin(thta_j))",
         "m.ini, line 3, column 21: unknown name 'thta_j'; did you mean 'theta_j'?"},
        {"dp/dt = sqr(2) * p", "line 2, column 9: unknown name 'sqr'; did you mean 'sqrt'?"},
        {"dp/dt = 2 p", "column 11: expected an operator"},
        {"dp/dt = (p", "column 9: '(' is never closed"},
        {"dp/dt = p +", "before the end of the statement"},
        {"dp/dt = p − p", "U+2212"},
        {"dp/dt = 1", "'p' is a vector, but this is a scalar"},
        {"dp/dt = p + 1", "combines a scalar with a vector"},
        {"dp/dt = p * p", "use dot() or cross()"},
        {"dp/dt = p_ij", "outside sum()"},
        {"n = sum(1)\ndp/dt = sum(p_ij * n_j)", "the neighbour's own neighbours"},
        {"dp/dt = sum(p_ij * sum(1))", "cannot contain another sum"},
        {"a = b\nb = a + 1\ndp/dt = p", "defined in terms of itself"},
        {"a = 1\na = 2", "line 3, column 1: 'a' already has a definition, on line 2"},
        {"k = 1\nK = 2\ndp/dt = p", "differ only in case"},
        {"k = 3 in 0..1\ndp/dt = p", "outside its range"},
        {"r = 1\ndp/dt = p", "'r' is a built-in name"},
        {"k = 1\ndk/dt = 1", "'k' is not a state"},
        {"k = 1", "no equation"},
        {"state v ~ vector(0)\ndv/dt = -v", "dp/dt = v"},
        {"species a = 1, b = 1\nm = table(1, 2, 3)\ndp/dt = p", "each of the 2 species, not 3"},
        {"dp/dt = p * sin(1, 2)", "sin() takes 1 argument, not 2"},
        {"dp/dt = p\ndx/dt = 1", "overlap"},
        {"dp/dt = p\nobserve n = sum(1)", "an observable cannot use neighbours"},
        {"dp/dt = p\n[force]\ngain = 3", "line 4: force.gain has no effect"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_rejected(cases[i][0], cases[i][1]);
    }
}

START_TEST(limits_are_enforced) {
    g_autofree char *opening = g_strnfill(2000, '('), *closing = g_strnfill(2000, ')');
    g_autofree char *nested = g_strconcat("dp/dt = ", opening, "p", closing, nullptr);
    assert_rejected(nested, "nest more than 64 deep");
    assert_rejected("f(a) = f(a)\ndp/dt = f(p)", "nest more than 64 deep");
    g_autoptr(GString) text = g_string_new("dx/dt = f0(x)\nf25(a) = a\n");
    for (int i = 0; i < 25; i++) {
        g_string_append_printf(text, "f%d(a) = f%d(a) + f%d(a)\n", i, i + 1, i + 1);
    }
    assert_rejected(text->str, "expands to more than");
    g_string_assign(text, "dp/dt = p\n");
    for (int i = 0; i <= MBS_MAX_STATES; i++) {
        g_string_append_printf(text, "state s%d ~ 0\n", i);
    }
    assert_rejected(text->str, "at most 32 states");
    g_autofree char *long_text = g_strnfill(MBS_MODEL_TEXT_SIZE, ';');
    assert_rejected(long_text, "at most 16383 bytes");
}

START_TEST(parameters_are_settings_that_round_trip) {
    mbs_error error;
    mbs_setup setup, loaded;
    assert_ok(mbs_setup_parse(
        "m", "[Model] ; ours\r\n\tRate = 8/3 in 0..4 ; Speed\r\ndp/dt = -Rate * p\r\n[soup]\r\nparticles = 9\r\n",
        &setup, &error));
    ck_assert_double_eq(setup.soup.closed_fraction, 0);
    assert_ok(mbs_setup_set_value(&setup, "model.rate", "0.1", &error));
    ck_assert_int_eq(mbs_setup_set_value(&setup, "model.rate", "5", &error), MBS_BAD_INPUT);
    ck_assert_int_eq(mbs_setup_set_value(&setup, "model.rat", "1", &error), MBS_BAD_INPUT);
    assert_contains(error.message, "did you mean 'model.Rate'");
    g_autofree char *saved = mbs_ini_format(mbs_setup_params, &setup);
    assert_contains(saved, "Rate = 0.1 in 0..4 ; Speed");
    assert_ok(mbs_setup_parse("m", saved, &loaded, &error));
    ck_assert_double_eq(loaded.soup.model.parameters[0].value, 0.1);
    ck_assert_int_eq(loaded.soup.particles, 9);
}

DEFINE_SUITE(language, functions_match_libm, operators_have_the_usual_precedence, updates_are_simultaneous,
             noise_and_draws_have_their_stated_moments, errors_give_line_column_and_cause, limits_are_enforced,
             parameters_are_settings_that_round_trip)
