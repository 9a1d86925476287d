// Sweeps, checkpoints and state chains of a user's model in three dimensions.
#include "cli/shell.h"
#include "sweep/sweeps.h"

#define MODEL(decay)                                                                                                   \
    "[soup]\nparticles = 24\ndimensions = 3\n[time]\nframes = 16\n[model]\npull = 1 in 0..5\n"                         \
    "state h ~ normal(0, 1)\ndh/dt = -" decay " * h + sum(h_j - h)\ndp/dt = -pull * p / 4 + h * [1, 0, 0]\n"           \
    "noise p = 0.3\n"

START_TEST(sweep_grows_by_parameter_values_but_not_by_equations) {
    write_file("model.ini", MODEL("1"));
    write_file("s.ini",
               "[sweep]\nsetup = model.ini\nseeds = 1..2\nstages = blanket\n[set]\nblanket.internal = 2\n" ONE_PANEL);
    assert_succeeds("", "sweep s.ini --out a --set model.pull=2");
    assert_succeeds("", "sweep s.ini --out a --set vary.model.pull=2,3 --shard 1/2");
#define GROWN_SWEEP "sweep s.ini --set vary.model.pull=2,3,4 --set sweep.seeds=1..3 "
    assert_succeeds("", GROWN_SWEEP "--out a");
    ck_assert_str_eq(run_shell("cat a/journal/*.log | wc -l").out, "9\n");
    assert_succeeds("", GROWN_SWEEP "--out fresh");
    assert_same_tables("a", "fresh");
    write_file("model.ini", MODEL("2"));
    assert_fails("", GROWN_SWEEP "--out a", 2, "differ in the text of [model]");
}

START_TEST(state_chain_keeps_the_model_and_names_changes) {
    write_file("model.ini", MODEL("1"));
    assert_succeeds("", "simulate model.ini --out first --final-state 1.csv");
    assert_contains(read_file("1.csv"), "x,y,z,h,closed\n");
    assert_succeeds("", "simulate --state 1.csv --final-state 2.csv");
    assert_succeeds("", "simulate --state first/run.h5 --final-state same.csv");
    ck_assert_str_eq(read_file("2.csv"), read_file("same.csv"));
    ck_assert_str_ne(read_file("2.csv"), read_file("1.csv"));
    assert_contains(assert_succeeds("", "simulate --state 1.csv --set model.pull=2").err, "model.pull from 1 to 2.\n");
    write_file("model.ini", MODEL("2"));
    assert_contains(assert_succeeds("", "simulate model.ini --state 1.csv --set model.pull=2").err,
                    "model.pull from 1 to 2, the equations");
    assert_fails("", "simulate --state first/run.h5 --set soup.dimensions=2", 2, "3 dimensions");
}

// The file size limit interrupts the run after at least two parts of its checkpoint.
START_TEST(checkpoint_resumes_only_with_the_same_equations) {
#define SIMULATE                                                                                                       \
    "simulate model.ini --set time.frames=200 --set time.substeps=256 --set soup.particles=64 --checkpoint 0 "
    write_file("model.ini", MODEL("1"));
    assert_succeeds("", SIMULATE "--out expected");
    assert_fails("ulimit -f $(($(wc -c < expected/run.h5) / 600));", SIMULATE "--out a", 1, "the same command resumes");
    check_success(run_shell("rm $(ls a/checkpoint/part-*.h5 | tail -n 1)"));
    write_file("model.ini", MODEL("2"));
    assert_fails("", SIMULATE "--out a", 2, "holds a different run");
    write_file("model.ini", MODEL("1"));
    assert_contains(assert_succeeds("", SIMULATE "--out a").err, "Resuming from frame");
    check_success(run_shell("diff -r expected a"));
}

DEFINE_SUITE(model_runs, sweep_grows_by_parameter_values_but_not_by_equations,
             state_chain_keeps_the_model_and_names_changes, checkpoint_resumes_only_with_the_same_equations)
