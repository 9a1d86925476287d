// The fuzz targets accept valid input and handle past regressions.
#include "fuzz/targets.h"
#include "support/support.h"

static mbs_status run_target_on_text(const char *target, const char *text, mbs_error *error) {
    return fuzz_run_target(target, text, strlen(text), error);
}

// A target that rejected every input would find no bugs.
START_TEST(each_target_accepts_a_valid_file) {
    const char *const cases[][2] = {
        {"sweep", read_file(SOURCE_DIR "/runs/sweeps/bonds.ini")},
        {"lesson", read_file(SOURCE_DIR "/runs/lessons/1-soup.ini")},
        {"setup", "[soup]\nnoise = 2\n"},
        {"equations", read_file(SOURCE_DIR "/src/model/friston.txt")},
        {"log", "open lantern\nplay 9\nlesion 3\n"},
        {"model", read_file(SOURCE_DIR "/runs/models/lawn.json")},
        {"state", read_file(DATA_DIR "/spm/friston2013/state.csv")},
        {"series", "date,a\n1/2/20,1\n1/3/20,5\n\f"
                   "date,b\n2020-01-02,4\n2020-01-03,2\n"},
        {"tracks", "frame,particle,x,y\n0,a,0,0\n0,b,0,0.5\n"},
        {"graphml", read_file(DATA_DIR "/graphs/weighted.graphml")},
        {"gml", read_file(DATA_DIR "/graphs/weighted.gml")},
        {"pajek", read_file(DATA_DIR "/graphs/weighted.net")},
        {"sif", read_file(DATA_DIR "/graphs/mixed.sif")},
        {"mtx", read_file(DATA_DIR "/graphs/symmetric.mtx")},
        {"edgelist", read_file(DATA_DIR "/graphs/weighted.edgelist")},
        {"tetrad", read_file(DATA_DIR "/graphs/tetrad.txt")},
        {"graph", "from,to\na,b\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        assert_ok(run_target_on_text(cases[i][0], cases[i][1], &error));
    }
}

START_TEST(quoted_input_is_truncated_to_valid_utf8) {
    mbs_error error;
    g_autoptr(GString) text = g_string_new("a");
    for (int i = 0; i < 50; i++) {
        g_string_append(text, "é");
    }
    ck_assert_int_eq(run_target_on_text("setup", text->str, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "éé?'");
}

DEFINE_SUITE(fuzz, each_target_accepts_a_valid_file, quoted_input_is_truncated_to_valid_utf8)
