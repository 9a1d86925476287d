// Times reading and writing each kind of file, small and large.
#include "bench.h"

#include "hdf5/export.h"
#include "io/csv_writer.h"
#include "io/output.h"
#include "io/table.h"
#include "mbsoup/run_file.h"

#include <glib/gstdio.h>

static GTimer *timer;

static void print_timing(const char *label, const char *path) {
    const double seconds = g_timer_elapsed(timer, nullptr);
    GStatBuf file_status = {};
    g_stat(path, &file_status);
    const double megabytes = (double)file_status.st_size / 1e6;
    printf("  %-28s %8.1f ms %8.1f MB %7.0f MB/s\n", label, 1e3 * seconds, megabytes, megabytes / seconds);
    g_timer_start(timer);
}

static void read_table(const char *path) {
    mbs_table *table = nullptr;
    require(mbs_table_read(path, nullptr, &table, &bench_error));
    double *numbers = g_new(double, mbs_table_get_row_count(table));
    for (size_t column = 0; column < mbs_table_get_column_count(table); column++) {
        require(mbs_table_parse_column(table, column, numbers, 1, &bench_error));
    }
    g_free(numbers);
    mbs_table_destroy(table);
    print_timing("read it as numbers", path);
    g_remove(path);
}

static void time_edge_list(const char *path, int32_t rows) {
    printf("An edge list of %d rows\n", rows);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_timer_start(timer);
    mbs_output output;
    require(mbs_output_open(path, &output, &bench_error));
    mbs_csv csv = {output.file};
    mbs_csv_write_row(&csv, (const char *const[]){"source", "target", nullptr});
    for (int32_t row = 0; row < rows; row++) {
        mbs_csv_write_integer(&csv, g_rand_int_range(random, 0, rows / 5));
        mbs_csv_write_integer(&csv, g_rand_int_range(random, 0, rows / 5));
        mbs_csv_end_row(&csv);
    }
    require(mbs_output_commit(&output, &bench_error));
    print_timing("write CSV", path);
    read_table(path);
}

static void write_run(const char *path, const mbs_setup *setup) {
    mbs_soup *soup = nullptr;
    mbs_history *history = nullptr;
    mbs_soup_state state;
    require(mbs_soup_create(&setup->soup, 11, &soup, &bench_error));
    require(mbs_history_create((size_t)setup->soup.frames, &history, &bench_error));
    require(mbs_soup_run(soup, setup->soup.frames, mbs_history_append, history, &bench_error));
    require(mbs_soup_state_create((uint32_t)setup->soup.particles, &state, &bench_error));
    mbs_soup_save(soup, &state);

    g_timer_start(timer);
    mbs_run_writer *writer = nullptr;
    require(mbs_run_writer_create(path, setup, &writer, &bench_error));
    for (size_t i = 0; i < mbs_history_get_count(history); i++) {
        require(mbs_run_writer_append(writer, mbs_history_get_frame(history, i), &bench_error));
    }
    require(mbs_run_writer_finish(writer, &state, nullptr, &bench_error));
    mbs_run_writer_destroy(writer);
    print_timing("write run.h5", path);

    mbs_soup_state_free(&state);
    mbs_history_destroy(history);
    mbs_soup_destroy(soup);
}

static void time_run(const char *path, const char *text_path, int32_t particles, int32_t frames) {
    printf("%d particles, %d frames\n", particles, frames);
    mbs_setup setup = mbs_setup_get_default();
    setup.soup.particles = particles;
    setup.soup.frames = frames;
    write_run(path, &setup);

    g_timer_start(timer);
    mbs_run_file *file = nullptr;
    mbs_history *history = nullptr;
    require(mbs_run_file_open(path, &file, &bench_error));
    require(mbs_run_file_load_history(file, (size_t)frames, &history, &bench_error));
    mbs_history_destroy(history);
    print_timing("read it as a history", path);

    require(mbs_export_write(file, (mbs_export_options){MBS_EXPORT_XYZ, frames, 1}, text_path, nullptr, &bench_error));
    print_timing("export extended XYZ", text_path);
    g_remove(text_path);
    require(
        mbs_export_write(file, (mbs_export_options){MBS_EXPORT_TRACKS, frames, 1}, text_path, nullptr, &bench_error));
    print_timing("export tracks", text_path);
    read_table(text_path);
    mbs_run_file_close(file);
    g_remove(path);
}

int main(void) {
    g_autofree char *directory = g_dir_make_tmp("mbsoup-bench-XXXXXX", nullptr);
    g_autofree char *path = g_build_filename(directory, "run.h5", nullptr);
    g_autofree char *text_path = g_build_filename(directory, "table.csv", nullptr);
    timer = g_timer_new();
    time_edge_list(text_path, 1000);
    time_edge_list(text_path, 1000000);
    time_run(path, text_path, 128, 2048);
    time_run(path, text_path, 10000, 256);
    g_timer_destroy(timer);
    return g_rmdir(directory) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
