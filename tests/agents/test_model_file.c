// User-defined discrete models.
#include "agents/agents.h"
#include "mbsoup/agent.h"

#define MODELS SOURCE_DIR "/runs/models/"

// The texts here have ' for ", to be readable.
#define A "'A': [[0.8, 0.3], [0.2, 0.7]]"
#define B "'B': [[0.6, 0.2], [0.4, 0.8]]"
#define D "'D': [0.7, 0.3]"
#define LAWN A ", " B ", " D
#define OBSERVATIONS "'outcomes': ['wet', 'dry'], 'observations': ['wet', 'wet', 'dry', 'wet', 'dry']"

static void write_model(const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    write_file("m.json", json);
}

static mbs_agent *run_model(const char *path) {
    mbs_error error;
    mbs_agent *agent = nullptr;
    assert_ok(mbs_agent_load(path, 1, nullptr, &agent, &error));
    return finish_agent(agent);
}

static void assert_lawn_result(const char *path) {
    mbs_agent *agent = run_model(path);
    ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "total_surprise"), 3.303712, 1e-6);
    assert_near(get_step_row(agent, "belief", 5), 1e-4, 0.1649, 0.8351);
    assert_near(get_step_row(agent, "smoothed", 1), 1e-4, 0.8901, 0.1099);
    assert_near(get_step_row(agent, "forecast", 1), 1e-4, 0.2659, 0.7341);
    mbs_agent_destroy(agent);
}

START_TEST(equivalent_encodings_give_equal_results) {
    static const char *const texts[] = {
        "\xEF\xBB\xBF{\r\n\t" OBSERVATIONS ",\r\n\t" D ",\r\n\t" B ",\r\n\t" A "\r\n}\r\n\r\n",
        "{'A': [[8e-1, 3E-1], [0.20, 0.7]], 'C': null, 'steps': 5.0, " B ", " D ", " OBSERVATIONS "}",
        // MATLAB's column vectors, and the batch axis of pymdp 1.0.
        "{'D': [[0.7], [0.3]], 'C': [[0], [1]], 'T': 5, " A ", " B ", " OBSERVATIONS "}",
        "{'A': [[[[0.8, 0.3], [0.2, 0.7]]]], 'B': [[[[[0.6], [0.2]], [[0.4], [0.8]]]]], 'C': [[[0, 1]]], "
        "'D': [[[0.7, 0.3]]], 'outcomes': [['w', 'd']], 'observations': ['w', 'w', 'd', 'w', 'd']}",
        // NumPy keeps the axis of the one action, and pymdp wraps everything in a list.
        "{'B': [[[0.6], [0.2]], [[0.4], [0.8]]], " A ", " D ", " OBSERVATIONS "}",
        "{'A': [[[0.8, 0.3], [0.2, 0.7]]], 'B': [[[[0.6], [0.2]], [[0.4], [0.8]]]], "
        "'D': [[0.7, 0.3]], 'outcomes': [['w', 'd']], 'observations': ['w', ['w'], 'd', 'w', 'd']}",
    };
    assert_lawn_result(MODELS "lawn.json");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        write_model(texts[i]);
        assert_lawn_result("m.json");
    }
    gsize size = 0;
    g_autofree char *utf16 = g_convert(read_file("m.json"), -1, "UTF-16", "UTF-8", nullptr, &size, nullptr);
    ck_assert(g_file_set_contents("m.json", utf16, (gssize)size, nullptr));
    assert_lawn_result("m.json");
}
END_TEST

// Moves round a ring sum to one along every axis, so no check could catch a wrong order.
START_TEST(lists_of_transitions_are_nested_as_in_pymdp_or_named) {
    static const char *const tables[] = {
        "[[[1,0,0], [0,0,1], [0,1,0]], [[0,1,0], [1,0,0], [0,0,1]], [[0,0,1], [0,1,0], [1,0,0]]]",
        "{'back': [[0,1,0], [0,0,1], [1,0,0]], 'stay': [[1,0,0], [0,1,0], [0,0,1]], "
        "'on': [[0,0,1], [1,0,0], [0,1,0]]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *text =
            g_strdup_printf("{'A': [[1, 1, 1]], 'D': [1, 0, 0], 'actions': ['stay', 'on', 'back'], 'B': %s, "
                            "'observations': [null, null, null], 'taken': ['back', 'stay']}",
                            tables[i]);
        write_model(text);
        mbs_agent *agent = run_model("m.json");
        assert_near(get_step_row(agent, "belief", 1), 1e-12, 1, 0, 0, 0, 0, 1, 0, 0, 1);
        mbs_agent_destroy(agent);
    }
}
END_TEST

START_TEST(the_tmaze_of_pymdp_matches_pymdp) {
    mbs_agent *agent = run_model(MODELS "pymdp-tmaze.json");
    assert_near(get_step_row(agent, "expected_free_energy", 1), 1e-4, 5.1304, 4.5353, 4.5353, 4.4372);
    assert_near(get_step_row(agent, "policy_posterior", 1), 1e-4, 0, 0.1471, 0.1471, 0.7059);
    assert_near(get_step_row(agent, "information_gain", 1), 1e-4, 0, 0.5951, 0.5951, G_LN2);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(counts_are_reported_when_only_a_later_factor_is_learned) {
    write_model("{'A': [[[[1, 0]], [[0, 1]]]], 'B': [[[1]], [[1, 0], [0, 1]]], "
                "'D': [[1], [0, 1]], 'd': [null, [1, 1]], 'steps': 2}");
    mbs_agent *agent = run_model("m.json");
    assert_near(get_step_row(agent, "d", 1), 1e-12, 1, 2);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(errors_name_the_invalid_entry) {
    static const char *const cases[][2] = {
        {"{'A': [[0.8, 0.3], [0.2, 0.6]], " B ", " D "}", "column 2 of 2 in A sums to 0.9, not 1"},
        {"{'A': [[0.8, 0.2], [0.3, 0.7]], " B ", " D "}", "it may be transposed"},
        {"{'A': [[0.8, 0.3, 0], [0.2, 0.7, 1]], " B ", " D "}",
         "A[0] must have 2 numbers, one for each state, but has 3"},
        {"{'B': [[1, 1]], " A ", " D "}", "B must have 2 rows, one for each next state, but has 1"},
        {"{'B': [[[1, 1], [0, 1]], [[0, 0], [1, 1]]], " A ", " D "}", "column 2 of 2 in B, for action 2, sums to 2"},
        {"{'B': {'go': [[1, 0], [0]]}, 'actions': ['go'], " A ", " D "}", "B.go[1] must have 2"},
        {"{'B': {'go': [[1, 0], [0, 1]]}, " A ", " D "}", "actions must list exactly the keys"},
        {"{'D': [0.7, 0.7], " A ", " B "}", "D sums to 1.4"},
        {"{'D': [1.5, -0.5], " A ", " B "}", "D[1] is -0.5"},
        {"{'D': ['0.7', 0.3], " A ", " B "}", "D[0] must be a number, with no quotes"},
        {"{" A ", " D "}", "B is missing"},
        {"{" LAWN ", 'C': [1, 2, 3]}", "C must have 2 numbers, one for each outcome"},
        {"{" LAWN ", 'd': [0, 0]}", "must be positive"},
        {"{" LAWN ", 'stpes': 3, " D "}", "duplicate"},
        {"{" LAWN ", 'step': 3}", "did you mean 'steps'"},
        {"{" LAWN ", 'steps': 1e9}", "steps must be an integer"},
        {"{" LAWN ", 'states': ['a', 'a']}", "states has 'a' twice"},
        {"{" LAWN ", 'states': ['a', '\\u001b[2J']}", "states[1] must be one line"},
        {"{" LAWN ", 'observations': [0, 1]}", "observations[0]: "},
        {"{" LAWN ",\n}", "line 2"},
        {"[1]", "must be a JSON object"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        mbs_agent_task *task = nullptr;
        write_model(cases[i][0]);
        ck_assert_int_eq(mbs_model_file_read("m.json", &task, &error), MBS_BAD_INPUT);
        assert_contains(error.message, "m.json");
        assert_contains(error.message, cases[i][1]);
    }
}
END_TEST

#define SWITCH "'A': [[1, 0], [0, 1]], 'B': [[[1, 0], [1, 0]], [[0, 1], [0, 1]]], 'D': [0.5, 0.5]"

START_TEST(spm_preferences_and_policies_depend_on_the_step) {
    static const char *const texts[] = {
        "{" SWITCH ", 'C': [[0, 0, 4], [0, 4, 0]]}",
        "{" SWITCH ", 'C': [[0, 0, 4], [0, 4, 0]], 'U': [[1, 2]]}",
        "{" SWITCH ", 'C': [0, 4], 'V': [[1, 2], [1, 1]]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        write_model(texts[i]);
        mbs_agent *agent = run_model("m.json");
        ck_assert_uint_eq(mbs_agent_find_series(agent, "state")->rows, 3);
        assert_near(get_step_row(agent, "state", 2), 1e-9, 2);
        assert_near(get_step_row(agent, "state", 3), 1e-9, 1);
        mbs_agent_destroy(agent);
    }
}

// The counts give both states the same likelihood, so only novelty distinguishes the actions.
START_TEST(novelty_can_be_switched_off) {
    write_model("{" SWITCH ", 'a': [[100, 1], [100, 1]], 'steps': 2}");
    mbs_error error;
    mbs_agent *agent = nullptr;
    assert_ok(mbs_agent_load("m.json", 1, (const char *const[]){"model.novelty=off", nullptr}, &agent, &error));
    assert_near(get_step_row(finish_agent(agent), "policy_posterior", 1), 1e-9, 0.5, 0.5);
    mbs_agent_destroy(agent);
    agent = run_model("m.json");
    ck_assert_double_gt(get_step_row(agent, "policy_posterior", 1)[1], 0.95);
    mbs_agent_destroy(agent);
}

DEFINE_SUITE(model_file, spm_preferences_and_policies_depend_on_the_step, novelty_can_be_switched_off,
             equivalent_encodings_give_equal_results, lists_of_transitions_are_nested_as_in_pymdp_or_named,
             the_tmaze_of_pymdp_matches_pymdp, counts_are_reported_when_only_a_later_factor_is_learned,
             errors_name_the_invalid_entry)
