// The contents of a sweep's tables and report.
#include "io/table.h"
#include "sweep/accumulator.h"
#include "sweep/plan.h"
#include "sweep/sweeps.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_table, mbs_table_destroy)

static mbs_table *load_table(const char *path) {
    mbs_error error;
    mbs_table *table = nullptr;
    assert_ok(mbs_table_read(path, nullptr, &table, &error));
    return table;
}

static const char *get_cell(const mbs_table *table, size_t row, const char *name) {
    const size_t column = mbs_table_find_column(table, name);
    ck_assert_msg(column != MBS_NO_COLUMN, "no column %s", name);
    return mbs_table_get_text(table, row, column);
}

static double get_number(const mbs_table *table, size_t row, const char *name) {
    return g_ascii_strtod(get_cell(table, row, name), nullptr);
}

static mbs_sweep_statistic compute_proportion(int successes, int count) {
    mbs_sweep_accumulator accumulator = {};
    for (int i = 0; i < count; i++) {
        mbs_sweep_accumulate(&accumulator, i < successes);
    }
    return mbs_sweep_compute_statistic(&accumulator, true);
}

START_TEST(confidence_intervals_match_reference_values) {
    mbs_sweep_accumulator accumulator = {};
    ck_assert(isnan(mbs_sweep_compute_statistic(&accumulator, false).mean));
    for (int i = 1; i <= 5; i++) {
        mbs_sweep_accumulate(&accumulator,
                             1e9 + i); // far from zero, where a sum of squares would fail
        ck_assert_int_eq(isnan(mbs_sweep_compute_statistic(&accumulator, false).low) != 0, i == 1);
    }
    const mbs_sweep_statistic mean = mbs_sweep_compute_statistic(&accumulator, false);
    ck_assert_double_eq_tol(mean.sd, sqrt(2.5), 1e-6);
    ck_assert_double_eq_tol(mean.high, 1e9 + 3 + 2.776445 * sqrt(0.5), 1e-5);

    // Wilson's bounds are the proportions that lie 1.96 standard errors from the observed one.
    const mbs_sweep_statistic proportion = compute_proportion(7, 30);
    ck_assert_double_eq(proportion.mean, 7.0 / 30);
    ck_assert_double_eq_tol((proportion.mean - proportion.low) / sqrt(proportion.low * (1 - proportion.low) / 30),
                            1.959964, 1e-6);
    ck_assert_double_eq_tol((proportion.high - proportion.mean) / sqrt(proportion.high * (1 - proportion.high) / 30),
                            1.959964, 1e-6);
    ck_assert_double_eq(compute_proportion(0, 20).low, 0);
    ck_assert_double_eq_tol(compute_proportion(0, 20).high, 3.841459 / 23.841459, 1e-6);
    ck_assert_double_eq(compute_proportion(20, 20).high, 1);
}

START_TEST(row_matches_its_reproduction_command) {
    write_file("mine.ini", "[force]\ngain = 6\n");
    write_file("s.ini", "[sweep]\nseeds = 5, 9\nstages = blanket, lesion\n" SMALL_SOUP
                        "lesion.frames = 8\nlesion.replicates = 1\n" ONE_PANEL
                        "[vary]\nsetup = friston2019, mine.ini\nstep = default, fine\n"
                        "[step.fine]\ntime.integrator = leapfrog\ntime.substeps = 20\n");
    assert_program_succeeds("sweep", "s.ini", "--out", "a");
    ck_assert(path_exists("a/figures/1-blanket-edges.png"));
    g_autoptr(mbs_table) results = load_table("a/results.csv");
    g_autoptr(mbs_table) conditions = load_table("a/conditions.csv");
    ck_assert_uint_eq(mbs_table_get_row_count(results), 8);
    assert_contains(read_file("a/results.csv"), "\n3,mine.ini,default,euler,16,9,ok,");
    assert_contains(read_file("a/results.csv"), "\n4,mine.ini,fine,leapfrog,20,9,ok,");
    g_autofree char *line =
        g_strdup_printf("mbsoup() { \"$0\" \"$@\"; }; %s --seed 9 --json", get_cell(conditions, 3, "command"));
    assert_contains(line, "force.gain=6");
    g_autoptr(json_t) single_run = json_loads(check_success(run_shell(line)).out, 0, nullptr);
    const json_t *blanket = json_object_get(single_run, "blanket");
    ck_assert_double_gt(get_number(results, 7, "blanket.eigenvalue"), 0);
    ck_assert_double_eq(get_number(results, 7, "blanket.eigenvalue"),
                        json_real_value(json_object_get(blanket, "eigenvalue")));
    ck_assert_double_eq(get_number(results, 7, "blanket.external_count"),
                        json_array_size(json_object_get(blanket, "external")));
}

START_TEST(sweeps_stop_the_null_early_and_say_so_in_the_command) {
    write_file("s.ini",
               "[sweep]\nseeds = 1..4\nstages = decode\n[set]\nsoup.particles = 64\ntime.frames = 160\n"
               "blanket.window = 16\ndecode.method = heldout\n" ONE_PANEL "[vary]\ndecode.stop_early = auto, off\n");
    assert_program_succeeds("sweep", "s.ini", "--out", "a");
    g_autoptr(mbs_table) results = load_table("a/results.csv");
    g_autoptr(mbs_table) conditions = load_table("a/conditions.csv");
    double soup_count = 0;
    for (size_t row = 0; row < 4; row++) {
        soup_count += get_number(results, row, "decoding.null.soups");
        ck_assert_double_eq(get_number(results, row + 4, "decoding.null.soups"), 18);
        ck_assert_double_eq(get_number(results, row, "decoding.detected"),
                            get_number(results, row + 4, "decoding.detected"));
    }
    ck_assert_double_lt(soup_count, 4 * 18);
    g_autofree char *line =
        g_strdup_printf("mbsoup() { \"$0\" \"$@\"; }; %s --seed 1 --json", get_cell(conditions, 0, "command"));
    assert_contains(line, "decode.stop_early=on");
    g_autoptr(json_t) single_run = json_loads(check_success(run_shell(line)).out, 0, nullptr);
    ck_assert_double_eq(get_number(results, 0, "decoding.p"),
                        json_number_value(json_object_get(json_object_get(single_run, "decoding"), "p")));
}

static size_t find_summary_row(const mbs_table *summary, int condition, const char *measure) {
    size_t row = 0;
    while (get_number(summary, row, "condition") != condition ||
           strcmp(get_cell(summary, row, "measure"), measure) != 0) {
        ck_assert_uint_lt(++row, mbs_table_get_row_count(summary));
    }
    return row;
}

START_TEST(missing_values_change_no_column_or_mean) {
    write_file("s.ini", "[sweep]\nseeds = 1..3\nstages = blanket, lesion\n" SMALL_SOUP
                        "lesion.frames = 8\nlesion.replicates = 1\n" ONE_PANEL
                        "blanket.egdes =\n[vary]\nsoup = diverging, single, "
                        "baseline\n[soup.diverging]\ntime.frame = 64\n"
                        "[soup.single]\nsoup.particles = 1\n");
    const char *output = assert_program_succeeds("sweep", "s.ini", "--out", "a").out;
    assert_contains(output, "No experiment has a value for blanket.egdes; did you mean blanket.edges?");
    assert_program_succeeds("sweep", "s.ini", "--out", "b", "--set", "vary.soup=baseline");
    g_autoptr(mbs_table) all = load_table("a/results.csv");
    g_autoptr(mbs_table) baseline = load_table("b/results.csv");
    const size_t first = mbs_table_find_column(all, "seed"), baseline_first = mbs_table_find_column(baseline, "seed");
    ck_assert_uint_eq(mbs_table_get_column_count(all) - first, mbs_table_get_column_count(baseline) - baseline_first);
    for (size_t c = 0; first + c < mbs_table_get_column_count(all); c++) {
        ck_assert_str_eq(mbs_table_get_column_name(all, first + c),
                         mbs_table_get_column_name(baseline, baseline_first + c));
        ck_assert_str_eq(mbs_table_get_text(all, 8, first + c), mbs_table_get_text(baseline, 2, baseline_first + c));
    }
    ck_assert_str_eq(get_cell(all, 0, "status"), "blew up");
    ck_assert_str_eq(get_cell(all, 0, "blanket.edges"), "");
    assert_contains(get_cell(all, 3, "note"), "No lesions: It needs a blanket");

    g_autoptr(mbs_table) summary = load_table("a/summary.csv");
    ck_assert_str_eq(get_cell(summary, find_summary_row(summary, 1, "blanket.edges"), "n"), "0");
    ck_assert_str_eq(get_cell(summary, find_summary_row(summary, 1, "blew_up"), "mean"), "1");
    ck_assert_str_eq(get_cell(summary, find_summary_row(summary, 2, "blanket.found"), "kind"), "share");
    const double sum =
        get_number(all, 6, "blanket.edges") + get_number(all, 7, "blanket.edges") + get_number(all, 8, "blanket.edges");
    ck_assert_double_eq_tol(get_number(summary, find_summary_row(summary, 3, "blanket.edges"), "mean"), sum / 3, 1e-9);
}

START_TEST(figure_type_depends_on_the_axes) {
    write_file("s.ini", "[sweep]\nseeds = 1..2\nstages = blanket\nsummary = <b>\n" SMALL_SOUP ONE_PANEL);
    assert_program_succeeds("sweep", "s.ini", "--out", "none");
    ck_assert(path_exists("none/figures/histograms.png"));
    assert_contains(read_file("none/report.html"), "&lt;b&gt;");

#define TWO_AXES "--set", "vary.force.gain=0, 8", "--set", "vary.soup.noise=0..2"
    const char *output = assert_program_succeeds("sweep", "s.ini", "--out", "two", TWO_AXES, "--json").out;
    g_autoptr(json_t) result = json_loads(output, 0, nullptr);
    double gain = 0, noise = 0, mean = 0;
    ck_assert_int_eq(json_unpack(json_array_get(json_object_get(result, "conditions"), 5),
                                 "{s:{s:f, s:f}, s:{s:{s:f}}}", "varied", "force.gain", &gain, "soup.noise", &noise,
                                 "measures", "blanket.edges", "mean", &mean),
                     0);
    ck_assert(gain == 8 && noise == 2 && mean > 0);
    g_autofree char *point = g_strdup_printf(",2,%g", mean);
    g_autofree char *corner = g_strdup_printf(",%g\n", mean);
    assert_contains(read_file("two/figures/curves.csv"), point);
    ck_assert(g_str_has_suffix(read_file("two/figures/phase-diagrams.csv"), corner));

    assert_program_succeeds("sweep", "s.ini", "--out", "three", TWO_AXES, "--set", "vary.blanket.rule=spm, coparents");
    assert_contains(read_file("three/figures/1-blanket-edges.csv"), "blanket.rule = coparents");
}

START_TEST(figures_use_labels_and_export_pdf) {
    write_file("s.ini", "[sweep]\nseeds = 1..2\nstages = blanket\n" SMALL_SOUP ONE_PANEL
                        "soup.closed = Fraction closed\n[vary]\nsoup.closed = 1/6, 1/3, 0.33334\n");
    const char *output = assert_program_succeeds("sweep", "s.ini", "--out", "a").out;
    assert_contains(output, "soup.closed = 0.1667 ");
    assert_contains(output, "soup.closed = 0.3333333333333333 ");
    ck_assert_ptr_null(strstr(output, "No experiment"));
    assert_contains(read_file("a/results.csv"), "\n1,0.16666666666666666,1,");
    assert_contains(read_file("a/report.html"), "Dependence on Fraction closed");
    ck_assert(g_str_has_prefix(read_file("a/figures/curves.pdf"), "%PDF-"));
    assert_program_rejects("s.ini is a sweep", "run", "s.ini");
}

START_TEST(stored_runs_are_reanalysed) {
    write_file("s.ini", "[sweep]\nseeds = 1..3\nstages = blanket\n" SMALL_SOUP
                        "lesion.frames = 8\nlesion.replicates = 1\n" ONE_PANEL "[vary]\ntime.frame = 1/32, 64\n");
#define OVERRIDES "--set", "blanket.window=20", "--set", "experiment.stages=blanket,lesion"
    assert_program_succeeds("sweep", "s.ini", "--out", "fresh", OVERRIDES);
    assert_program_rejects("did not keep its runs", "analyze", "fresh");
    assert_program_succeeds("sweep", "s.ini", "--out", "stored", "--set", "sweep.keep_runs=on", "--threads", "3");
    assert_program_rejects("soup.noise", "analyze", "stored", "--out", "reanalysed", "--set", "soup.noise=2",
                           "--threads", "1");
    assert_program_succeeds("analyze", "stored", "--out", "reanalysed", OVERRIDES);
    assert_same_tables("fresh", "reanalysed");

    write_file("stored/runs/condition-1/seed-2.h5", "corrupt");
    assert_program_rejects("seed-2.h5 is not a run file", "analyze", "stored");
    check_success(run_shell("sed -i 's/0.03125/0.04/' stored/journal/plan*.json"));
    assert_program_rejects("plan.json is missing or damaged", "analyze", "stored");
}

DEFINE_SUITE(sweep_results, confidence_intervals_match_reference_values, row_matches_its_reproduction_command,
             sweeps_stop_the_null_early_and_say_so_in_the_command, missing_values_change_no_column_or_mean,
             figure_type_depends_on_the_axes, figures_use_labels_and_export_pdf, stored_runs_are_reanalysed)
