// mbsoup agent, and agents in sweeps.
#include "agents/agents.h"
#include "sweep/sweeps.h"

#include <jansson.h>

static json_t *parse_result(program_result run) {
    json_t *result = json_loads(check_success(run).out, 0, nullptr);
    ck_assert_ptr_nonnull(result);
    return result;
}

static json_t *get_agent_field(json_t *result, const char *name) {
    return json_object_get(json_object_get(result, "agent"), name);
}

START_TEST(reaching_outputs_hand_position_per_step) {
    json_auto_t *result = parse_result(run_program("agent", "Reaching", "--json", "--out", "out"));
    json_auto_t *saved = json_load_file("out/result.json", 0, nullptr);
    ck_assert(json_equal(result, saved));
    ck_assert_uint_eq(json_array_size(get_agent_field(result, "hand")), 128);
    double hand[2];
    ck_assert_int_eq(json_unpack(json_array_get(get_agent_field(result, "hand"), 31), "[FF!]", &hand[0], &hand[1]), 0);
    assert_near(hand, 1e-4, 0.66849, 0.60728);
    assert_contains(read_file("out/report.html"), "The hand reached the target.");
    assert_program_rejects("--force", "agent", "tmaze", "--out", "out");
    ck_assert(path_exists("out/figures/action.svg"));
}
END_TEST

// The shortest runs leave the most series empty.
START_TEST(every_agent_reports_on_its_shortest_run) {
    static const char *const settings[] = {"reaching.steps=1",     "writing.steps=1", "observing.steps=1",
                                           "saccades.fixations=1", "duet.turns=1",    "weather.lawn=?",
                                           "tmaze.trials=1",       "maze.episodes=1", nullptr};
    for (size_t i = 0; mbs_agent_kinds[i] != nullptr; i++) {
        const char *name = mbs_agent_kinds[i]->name;
        ck_assert_ptr_nonnull(settings[i]);
        json_auto_t *result = parse_result(run_program("agent", name, "--set", settings[i], "--json", "--out", name));
        g_autofree char *report = g_build_filename(name, "report.html", nullptr);
        assert_contains(read_file(report), "Sensory");
        ck_assert_uint_gt(json_array_size(get_agent_field(result, "free_energy")), 0);
        const char *summary = json_string_value(get_agent_field(result, "summary"));
        ck_assert(!g_regex_match_simple("\\bnan\\b", summary, 0, 0));
    }
}
END_TEST

START_TEST(invalid_input_is_rejected_without_output) {
    assert_program_rejects("reaching, writing", "agent", "mouse", "--out", "out");
    assert_program_rejects("tmaze.trials", "agent", "reaching", "--set", "tmaze.trials=2", "--out", "out");
    assert_program_rejects("'damp'", "agent", "weather", "--set", "weather.lawn=wet damp", "--out", "out");
    const char *const thermostat = SOURCE_DIR "/runs/models/thermostat.json";
    assert_program_rejects("limits", "agent", thermostat, "--set", "model.trials=100000", "--out", "out");
    write_file("m.json", "{\"A\": [[1], [0]], \"B\": [[1]], \"D\": [1], \"observations\": [\"outcome 2\"]}");
    assert_program_rejects("observation 1 has zero probability", "agent", "m.json", "--out", "out");
    ck_assert(!path_exists("out/result.json"));
}
END_TEST

START_TEST(model_names_are_escaped) {
    write_file("<b>.json", "{\"states\": [\"<script>a</script>\", \"=1+1\"], \"outcomes\": [\"%s&é\", \"@x,\\\"y\"],"
                           " \"actions\": [\"+<i>\", \"-2+3\"], \"A\": [[0.8, 0.3], [0.2, 0.7]], \"D\": [0.9, 0.1],"
                           " \"B\": [[[1, 1], [0, 1]], [[0, 0], [1, 0]]], \"C\": [3, 0], \"steps\": 3}");
    json_auto_t *result = parse_result(run_program("agent", "<b>.json", "--json", "--out", "out"));
    ck_assert_str_eq(json_string_value(json_array_get(get_agent_field(result, "outcomes"), 0)), "%s&é");
    assert_contains(read_file("out/report.html"), "&lt;script&gt;a");
    ck_assert_int_eq(run_shell("grep -rE '<script>a|<b>,|<i>' out/report.html out/figures/*.svg").status, 1);
    ck_assert_int_eq(run_shell("grep -hE '(^|,)\"?(=1|@x|[+]<|-2[+])' out/figures/*.csv").status, 1);
    assert_contains(read_file("out/figures/reasons.csv"), "2+3");
}
END_TEST

START_TEST(a_sweep_of_an_agent_agrees_with_single_runs) {
    write_file("s.ini", "[sweep]\nsetup = tmaze\nseeds = 5\n[set]\ntmaze.food = random\n"
                        "[vary]\ntmaze.precision = 1, 8\n");
    assert_contains(assert_program_succeeds("sweep", "s.ini", "--out", "out").out, "Trials that start at the cue");
    g_auto(GStrv) lines = g_strsplit(read_file("out/results.csv"), "\n", -1);
    g_auto(GStrv) header = g_strsplit(lines[0], ",", -1);
    size_t column = 0;
    while (header[column] != nullptr && !g_str_equal(header[column], "agent.cue_visits")) {
        column++;
    }
    ck_assert_ptr_nonnull(header[column]);
    for (size_t row = 1; row <= 2; row++) {
        g_auto(GStrv) cells = g_strsplit(lines[row], ",", -1);
        mbs_agent *agent =
            run_agent("tmaze", 5, "tmaze.food=random", row == 1 ? "tmaze.precision=1" : "tmaze.precision=8");
        ck_assert_double_eq(g_ascii_strtod(cells[column], nullptr), mbs_agent_get_measure(agent, "cue_visits"));
        mbs_agent_destroy(agent);
    }
    write_file("w.ini", "[sweep]\nsetup = weather\nseeds = 1\n[vary]\nweather.lawn = wet, damp\n");
    assert_program_rejects("'damp'", "sweep", "w.ini", "--out", "other");
    assert_program_succeeds("sweep", "duet-hearing", "--set", "sweep.seeds=1", "--set", "duet.turn_steps=4", "--out",
                            "duet");
    assert_contains(read_file("duet/summary.csv"), "agent.synchrony");
}
END_TEST

DEFINE_SUITE(agent_command, reaching_outputs_hand_position_per_step, every_agent_reports_on_its_shortest_run,
             invalid_input_is_rejected_without_output, model_names_are_escaped,
             a_sweep_of_an_agent_agrees_with_single_runs)
