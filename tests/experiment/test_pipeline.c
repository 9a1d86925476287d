// mbs_run_execute, as a caller of the library uses it.
#include "support/support.h"

#include "core/parallel.h"
#include "experiment/small.h"
#include "mbsoup/run_file.h"

// Four chunks of frames, with a history that spans them.
#define CHUNKED SMALL, "time.substeps=256", "time.frames=200", "blanket.window=150"

static bool continue_to_halfway(void *, const char *, double fraction) {
    return fraction < 0.5;
}

static void store_frame_index(void *index, int64_t frame) {
    *(int64_t *)index = frame;
}

static void assert_same_files(const char *expected, const char *actual) {
    const program_result result = run_command((const char *const[]){"diff", "-rq", expected, actual, nullptr});
    ck_assert_msg(result.status == 0, "%s%s", result.out, result.err);
}

START_TEST(cancelled_run_resumes_to_same_files) {
    mbs_error error;
    const mbs_setup setup = make_test_setup(CHUNKED, "experiment.stages=blanket");
    mbs_run_options options = mbs_run_get_default_options();
    options.output_directory = "expected";
    assert_ok(mbs_run_execute(&setup, &options, nullptr, &error));
    ck_assert_int_eq(mbs_run_execute(&setup, &options, nullptr, &error), MBS_BAD_INPUT);

    options.output_directory = "actual";
    options.progress.callback = continue_to_halfway;
    ck_assert_int_eq(mbs_run_execute(&setup, &options, nullptr, nullptr), MBS_CANCELLED);
    ck_assert(mbs_run_is_resumable(&setup, &options));

    int64_t resumed_frame = 0;
    mbs_experiment *experiment = nullptr;
    options.progress.callback = nullptr;
    options.context = &resumed_frame;
    options.on_resume = store_frame_index;
    assert_ok(mbs_run_execute(&setup, &options, &experiment, &error));
    ck_assert_int_eq(resumed_frame, 130);
    ck_assert(experiment->stage[MBS_STAGE_BLANKET].ran);
    mbs_experiment_destroy(experiment);
    assert_same_files("expected", "actual");
}

START_TEST(library_and_program_write_same_files) {
    mbs_error error;
    mbs_setup setup = make_test_setup(SMALL);
    g_strlcpy(setup.name, "small", sizeof setup.name);
    write_file("small.ini", "[soup]\nparticles = 64\n[time]\nframes = 128\n[blanket]\nwindow = 32\n"
                            "internal = 4\n[lesion]\nframes = 16\n[experiment]\nstages = lesion\n");
    ck_assert_int_eq(run_program("run", "small.ini", "--out", "program").status, 0);
    mbs_run_options options = mbs_run_get_default_options();
    options.output_directory = "library";
    assert_ok(mbs_run_execute(&setup, &options, nullptr, &error));
    assert_same_files("program/run.h5", "library/run.h5");
    assert_same_files("program/result.json", "library/result.json");
}

constexpr size_t RUN_COUNT = 4;

typedef struct parallel_runs {
    mbs_setup setup;
    mbs_status statuses[RUN_COUNT];
} parallel_runs;

static void store_run(void *context, size_t index) {
    parallel_runs *runs = context;
    g_autofree char *path = g_strdup_printf("runs/%zu.h5", index);
    mbs_run_options options = mbs_run_get_default_options();
    options.run_file_path = path;
    runs->statuses[index] = mbs_run_execute(&runs->setup, &options, nullptr, nullptr);
}

START_TEST(threads_store_run_files_concurrently) {
    parallel_runs runs = {make_test_setup(SMALL)};
    mbs_parallel_for_static(RUN_COUNT, store_run, &runs);
    for (size_t i = 0; i < RUN_COUNT; i++) {
        ck_assert_int_eq(runs.statuses[i], MBS_OK);
    }
    assert_same_files("runs/0.h5", "runs/3.h5");
    ck_assert_str_eq(run_command((const char *const[]){"ls", "-A", "runs", nullptr}).out, "0.h5\n1.h5\n2.h5\n3.h5\n");
}

DEFINE_SUITE(pipeline, cancelled_run_resumes_to_same_files, library_and_program_write_same_files,
             threads_store_run_files_concurrently)
