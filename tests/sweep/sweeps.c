#include "sweep/sweeps.h"

program_result check_success(program_result result) {
    ck_assert_msg(result.status == 0, "status %d: %.1500s", result.status, result.err);
    return result;
}

void check_rejection(program_result result, const char *part) {
    assert_contains(result.err, part);
    ck_assert_int_eq(result.status, 2);
}

program_result run_shell(const char *line) {
    return run_command((const char *const[]){"bash", "-c", line, PROGRAM, nullptr});
}

bool path_exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void assert_same_tables(const char *directory, const char *other_directory) {
    static const char *const names[] = {"results.csv", "summary.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], nullptr);
        g_autofree char *other_path = g_build_filename(other_directory, names[i], nullptr);
        ck_assert_msg(strcmp(read_file(path), read_file(other_path)) == 0, "%s and %s differ", path, other_path);
    }
}
