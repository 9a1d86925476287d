// Damage to a run file is detected, and the library rejects frames that it cannot measure.
#include "fuzz/targets.h"
#include "support/support.h"

#include "analysis/census/census.h"
#include "numerics/statistics.h"

#include <hdf5.h>

static void simulate_into(const char *directory) {
    ck_assert_int_eq(run_program("simulate", "--force", "--set", "time.frames=40", "--out", directory).status, 0);
}

static GBytes *read_bytes(const char *path) {
    char *bytes = nullptr;
    gsize size = 0;
    ck_assert(g_file_get_contents(path, &bytes, &size, nullptr));
    return g_bytes_new_take(bytes, size);
}

// Blocks of padding may be zeroed without effect, so an accepted file must hold the same values.
START_TEST(every_zeroed_block_is_detected) {
    constexpr size_t BLOCK_SIZE = 4096;
    simulate_into("a");
    g_autoptr(GBytes) original = read_bytes("a/run.h5");
    const size_t size = g_bytes_get_size(original);
    mbs_error error;
    assert_ok(fuzz_run_target("run", g_bytes_get_data(original, nullptr), size, &error));
    g_autoptr(GBytes) expected = read_bytes("copy.h5");
    size_t rejected_count = 0;
    for (size_t offset = 0; offset < size; offset += BLOCK_SIZE) {
        g_autofree char *damaged = g_memdup2(g_bytes_get_data(original, nullptr), size);
        memset(damaged + offset, 0, MIN(BLOCK_SIZE, size - offset));
        if (fuzz_run_target("run", damaged, size, &error) == MBS_OK) {
            g_autoptr(GBytes) actual = read_bytes("copy.h5");
            ck_assert_msg(g_bytes_equal(actual, expected), "damage at byte %zu changed the run", offset);
        } else {
            rejected_count++;
        }
    }
    ck_assert_uint_gt(rejected_count, size / BLOCK_SIZE / 2);
}

// Stores a dataset as doubles, as an edit with h5py may, with `value` in place of its first zero.
static void assert_value_is_rejected(const char *path, double value) {
    simulate_into("a");
    const hid_t file = H5Fopen("a/run.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    g_autofree double *values = g_new(double, H5Sget_simple_extent_npoints(space));
    ck_assert_int_ge(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    size_t index = 0;
    while (values[index] != 0) {
        index++;
    }
    values[index] = value;
    H5Dclose(dataset);
    H5Ldelete(file, path, H5P_DEFAULT);
    hsize_t shape[3];
    const int rank = H5Sget_simple_extent_dims(space, shape, nullptr);
    const hid_t fixed_space = H5Screate_simple(rank, shape, nullptr);
    dataset = H5Dcreate2(file, path, H5T_NATIVE_DOUBLE, fixed_space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert_int_ge(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    H5Dclose(dataset);
    H5Sclose(fixed_space);
    H5Sclose(space);
    H5Fclose(file);
    const program_result result = run_program("export", "a/run.h5", "--force", "--out", "tracks.csv");
    ck_assert_msg(result.status == 2, "%s = %g: status %d", path, value, result.status);
    assert_contains(result.err, path);
}

START_TEST(invalid_values_are_rejected) {
    assert_value_is_rejected("/influences/pairs", -1);
    assert_value_is_rejected("/influences/pairs", NAN);
    assert_value_is_rejected("/restart/closed", -1);
    assert_value_is_rejected("/restart/closed", NAN);
    assert_value_is_rejected("/restart/closed", 2);
}

START_TEST(stored_sample_opens) {
    mbs_error error;
    assert_ok(fuzz_run(DATA_DIR "/checksummed-run.h5", &error));
}

START_TEST(file_has_no_timestamps) {
    simulate_into("a");
    g_usleep(G_USEC_PER_SEC);
    simulate_into("b");
    g_autoptr(GBytes) first = read_bytes("a/run.h5");
    g_autoptr(GBytes) second = read_bytes("b/run.h5");
    ck_assert(g_bytes_equal(first, second));
}

START_TEST(journal_target_reads_a_row) {
    static const char row[] = "0 {\"blew_up\":false,\"note\":\"\",\"soup.radius\":2}\n";
    mbs_error error;
    assert_ok(fuzz_run_target("journal", row, strlen(row), &error));
    assert_contains(read_file("tables/summary.csv"), "soup.radius,mean,1,2");
}

START_TEST(library_returns_errors_instead_of_crashing) {
    const float position[8] = {};
    mbs_error error;
    mbs_history *history = nullptr;
    assert_ok(mbs_history_create(4, &history, &error));
    mbs_frame frame = {.particle_count = 4, .dimension_count = 2, .position = position};
    assert_ok(mbs_history_append(history, &frame, &error));
    frame.particle_count = 2;
    ck_assert_int_eq(mbs_history_append(history, &frame, &error), MBS_BAD_INPUT);
    ck_assert_int_eq(mbs_motion_measure(history, 4, &(mbs_motion){}, &error), MBS_NOT_APPLICABLE);
    mbs_history_destroy(history);
    ck_assert_double_nan(mbs_compute_binomial_cdf(1, 2, 3)); // a domain error in GSL
}

DEFINE_SUITE(run_damage, every_zeroed_block_is_detected, invalid_values_are_rejected, stored_sample_opens,
             file_has_no_timestamps, journal_target_reads_a_row, library_returns_errors_instead_of_crashing)
