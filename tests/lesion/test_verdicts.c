// The verdicts that `mbsoup run` prints and stores for the default seed of the presets.
#include "cli/shell.h"

#include <jansson.h>

static json_t *load_field(const char *key) {
    json_auto_t *result = json_load_file("out/result.json", 0, nullptr);
    return json_incref(json_object_get(result, key));
}

static double get_number(const json_t *object, const char *key) {
    ck_assert_msg(json_is_number(json_object_get(object, key)), "%s is not a number", key);
    return json_number_value(json_object_get(object, key));
}

static void assert_intervals_match_tests(const json_t *lesion) {
    size_t index = 0, sham_count = 0;
    const json_t *row = nullptr;
    json_array_foreach(json_object_get(lesion, "effects"), index, row) {
        const char *measure = json_string_value(json_object_get(row, "measure"));
        if (strcmp(json_string_value(json_object_get(row, "against")), "sham") == 0) {
            g_autofree char *key =
                strcmp(measure, "retention") == 0 ? g_strdup("p") : g_strconcat(measure, "_p", nullptr);
            const bool excludes_zero =
                strcmp(measure, "dispersion") == 0 ? get_number(row, "low") > 0 : get_number(row, "high") < 0;
            ck_assert_int_eq(get_number(lesion, key) <= 0.05, excludes_zero);
            sham_count++;
        }
    }
    ck_assert_uint_ge(sham_count, 6);
}

// The inside of this soup lies beside a pile of closed particles, into which its lesion collapses it.
START_TEST(pile_of_closed_particles_is_neither_structure_nor_evidence) {
    const char *summary = assert_succeeds("", "run --out out --set experiment.stages=lesion,choices").out;
    json_auto_t *lesions = load_field("lesions"), *choices = load_field("choices"), *blanket = load_field("blanket");
    const json_t *internal = json_object_get(lesions, "internal");
    ck_assert_double_lt(get_number(internal, "retention"), get_number(internal, "intact_retention") - 0.1);
    ck_assert(json_is_true(json_object_get(internal, "harmful")));
    const char *name = nullptr;
    json_t *lesion = nullptr;
    json_object_foreach(lesions, name, lesion) {
        assert_intervals_match_tests(lesion);
    }
    ck_assert_double_eq(get_number(json_object_get(blanket, "closed"), "active"), 13);
    ck_assert_double_gt(get_number(choices, "drop"), 0.5);
    ck_assert(json_is_false(json_object_get(choices, "clear")));
    ck_assert_double_le(get_number(choices, "open_internal"), 2);
    assert_contains(summary, "are closed");
    assert_contains(summary, "do not identify an internal set");
}

START_TEST(verdict_covers_synchrony_and_decoding) {
    const char *summary =
        assert_succeeds("", "run lantern --out out --set experiment.stages=decode,lesion "
                            "--set decode.null_soups=7 --set decode.method=heldout --set lesion.frames=256")
            .out;
    json_auto_t *lesions = load_field("lesions");
    const json_t *sensory = json_object_get(lesions, "sensory");
    g_autofree char *harmed = json_dumps(json_object_get(sensory, "harmed_measures"), 0);
    assert_contains(harmed, "synchrony");
    assert_contains(harmed, "decoding");
    ck_assert(json_is_true(json_object_get(sensory, "harmful")));
    ck_assert_double_ge(get_number(sensory, "decoding_p_corrected"), get_number(sensory, "decoding_p"));
    assert_intervals_match_tests(sensory);
    assert_contains(summary, "synchrony");
}

START_TEST(no_stage_reports_on_a_missing_cluster) {
    assert_fails("", "run --out out --set blanket.internal=500", 2, "blanket.internal=500 must be less than");
    ck_assert(!g_file_test("out", G_FILE_TEST_EXISTS));
    static const char *const cases[] = {"soup.particles=6", "blanket.internal=120"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *arguments = g_strconcat(
            "run --force --out out --set blanket.window=64 --set time.frames=256 --set ", cases[i], nullptr);
        const char *summary = assert_succeeds("", arguments).out;
        ck_assert_msg(strstr(summary, "of cases") == nullptr && strstr(summary, "has persisted") == nullptr, "%s",
                      summary);
    }
}

DEFINE_SUITE(verdicts, pile_of_closed_particles_is_neither_structure_nor_evidence,
             verdict_covers_synchrony_and_decoding, no_stage_reports_on_a_missing_cluster)
