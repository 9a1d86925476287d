#include "support/support.h"

#include "mbsoup/run_file.h"
#include "mbsoup/setup_file.h"

#include <hdf5.h>
#include <unistd.h>

// Stores a run in run.h5, and returns all its frames.
static mbs_history *write_run(const mbs_setup *setup, uint64_t seed, const uint8_t *roles) {
    mbs_error error;
    mbs_soup *soup = nullptr;
    mbs_history *history = nullptr;
    mbs_run_writer *writer = nullptr;
    mbs_soup_state state;
    assert_ok(mbs_soup_create(&setup->soup, seed, &soup, &error));
    assert_ok(mbs_history_create((size_t)setup->soup.frames + 1, &history, &error));
    assert_ok(mbs_history_append(history, mbs_soup_get_frame(soup), &error));
    assert_ok(mbs_soup_run(soup, setup->soup.frames, mbs_history_append, history, &error));
    assert_ok(mbs_soup_state_create((uint32_t)setup->soup.particles, &state, &error));
    mbs_soup_save(soup, &state);
    assert_ok(mbs_run_writer_create("run.h5", setup, &writer, &error));
    for (size_t i = 0; i < mbs_history_get_count(history); i++) {
        assert_ok(mbs_run_writer_append(writer, mbs_history_get_frame(history, i), &error));
    }
    assert_ok(mbs_run_writer_finish(writer, &state, roles, &error));
    mbs_run_writer_destroy(writer);
    mbs_soup_state_free(&state);
    mbs_soup_destroy(soup);
    return history;
}

static bool are_frames_equal(const mbs_frame *a, const mbs_frame *b) {
    const size_t row = sizeof(float) * a->particle_count;
    return a->index == b->index && a->particle_count == b->particle_count && a->light == b->light &&
           a->box_size == b->box_size && a->edge_count == b->edge_count &&
           memcmp(a->position, b->position, 2 * row) == 0 && memcmp(a->velocity, b->velocity, 2 * row) == 0 &&
           memcmp(a->chemistry, b->chemistry, 3 * row) == 0 && memcmp(a->closed, b->closed, a->particle_count) == 0 &&
           (a->edge_count == 0 || memcmp(a->edges, b->edges, a->edge_count * sizeof *a->edges) == 0);
}

static mbs_setup make_setup(int32_t particles, int32_t frames) {
    mbs_setup setup = mbs_setup_get_default();
    setup.soup.particles = particles;
    setup.soup.frames = frames;
    return setup;
}

START_TEST(frames_round_trip) {
    mbs_setup setups[] = {make_setup(128, 500), make_setup(1, 3), make_setup(5, 0), make_setup(40, 9)};
    setups[3].soup.boundary = MBS_BOUNDARY_PERIODIC;
    for (size_t i = 0; i < G_N_ELEMENTS(setups); i++) {
        mbs_error error;
        mbs_history *written = write_run(&setups[i], 7, nullptr);
        mbs_run_file *file = nullptr;
        mbs_history *read = nullptr;
        assert_ok(mbs_run_file_open("run.h5", &file, &error));
        ck_assert_int_eq(mbs_run_file_get_info(file)->frame_count, setups[i].soup.frames + 1);
        ck_assert_ptr_null(mbs_run_file_get_info(file)->roles);
        assert_ok(mbs_run_file_load_history(file, 400, &read, &error));
        const size_t count = mbs_history_get_count(read);
        ck_assert_uint_eq(count, MIN(400, mbs_history_get_count(written)));
        for (size_t t = 0; t < count; t++) {
            ck_assert(are_frames_equal(mbs_history_get_frame(read, t),
                                       mbs_history_get_frame(written, mbs_history_get_count(written) - count + t)));
        }
        mbs_history_destroy(read);
        mbs_history_destroy(written);
        mbs_run_file_close(file);
    }
}

START_TEST(stored_state_continues_bit_for_bit) {
    mbs_error error;
    mbs_setup setup;
    assert_ok(mbs_setup_load("lantern", &setup, &error));
    setup.soup.particles = 4;
    setup.soup.frames = 30;
    mbs_history *uninterrupted = write_run(&setup, UINT64_MAX, nullptr);
    setup.soup.frames = 20;
    mbs_history_destroy(write_run(&setup, UINT64_MAX, (const uint8_t[]){3, 2, 1, 0}));
    mbs_run_file *file = nullptr;
    assert_ok(mbs_run_file_open("run.h5", &file, &error));
    const mbs_run_info *info = mbs_run_file_get_info(file);
    ck_assert_str_eq(info->setup.name, "lantern");
    ck_assert_int_eq(info->roles[1], MBS_ROLE_SENSORY);
    mbs_soup *soup = nullptr;
    mbs_history *continued = nullptr;
    assert_ok(mbs_history_create(1, &continued, &error));
    assert_ok(mbs_soup_restore(&info->setup.soup, &info->state, &soup, &error));
    assert_ok(mbs_soup_run(soup, 10, mbs_history_append, continued, &error));
    ck_assert(are_frames_equal(mbs_history_get_last_frame(continued), mbs_history_get_last_frame(uninterrupted)));
    mbs_soup_destroy(soup);
    mbs_history_destroy(continued);
    mbs_history_destroy(uninterrupted);
    mbs_run_file_close(file);
}

static void assert_fails(const char *message) {
    mbs_error error;
    mbs_run_file *file = nullptr;
    mbs_history *history = nullptr;
    mbs_status status = mbs_run_file_open("run.h5", &file, &error);
    if (status == MBS_OK) {
        status = mbs_run_file_load_history(file, 100, &history, &error);
    }
    mbs_run_file_close(file);
    ck_assert_int_eq(status, MBS_BAD_INPUT);
    assert_contains(error.message, message);
}

// Stores a valid run, and then fills one array with a value.
static void write_corrupted_run(const char *path, int value) {
    const mbs_setup setup = make_setup(128, 3);
    mbs_history_destroy(write_run(&setup, 1, nullptr));
    const hid_t file = H5Fopen("run.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT);
    int values[4096];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        values[i] = value;
    }
    ck_assert_int_ge(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    H5Dclose(dataset);
    H5Fclose(file);
}

START_TEST(invalid_files_are_rejected) {
    assert_fails("cannot read run.h5: No such file");
    write_file("run.h5", "frame,particle,x,y\n");
    assert_fails("it is not HDF5");
    H5Fclose(H5Fcreate("run.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    assert_fails("mbsoup did not write it");
    write_corrupted_run("/parameters/mbsoup_format", MBS_RUN_FORMAT + 1);
    assert_fails("needs a newer mbsoup");
    write_corrupted_run("/influences/pairs", 128);
    assert_fails("is damaged: its frame");
    write_corrupted_run("/influences/count", 1 << 30);
    assert_fails("is damaged: its /influences/count");
    ck_assert_int_eq(truncate("run.h5", 20000), 0);
    assert_fails("truncated");
}

DEFINE_SUITE(run_file, frames_round_trip, stored_state_continues_bit_for_bit, invalid_files_are_rejected)
