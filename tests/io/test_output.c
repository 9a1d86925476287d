#include "support/support.h"

#include "io/output.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

START_TEST(a_file_appears_only_when_committed) {
    mbs_error error;
    mbs_output output;
    assert_ok(mbs_output_open("new/directory/a.txt", &output, &error));
    fputs("text", output.file);
    ck_assert(!g_file_test("new/directory/a.txt", G_FILE_TEST_EXISTS));
    assert_ok(mbs_output_commit(&output, &error));
    ck_assert_str_eq(read_file("new/directory/a.txt"), "text");
    ck_assert_int_eq(mbs_output_check("new/directory/a.txt", false, &error), MBS_BAD_INPUT);
    assert_ok(mbs_output_check("new/directory/a.txt", true, &error));
    ck_assert_str_eq(run_command((const char *const[]){"ls", "-A", "new/directory", nullptr}).out, "a.txt\n");
}

START_TEST(a_failed_write_leaves_the_old_file) {
    static char bytes[1 << 20];
    mbs_error error;
    write_file("a.txt", "old");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof bytes / 2, limit.rlim_max});
    const mbs_status status = mbs_output_write("a.txt", bytes, sizeof bytes, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert_int_eq(status, MBS_FAILURE);
    assert_contains(error.message, "cannot write to a.txt: File too large");
    ck_assert_str_eq(read_file("a.txt"), "old");
    ck_assert_str_eq(run_command((const char *const[]){"ls", "-A", nullptr}).out, "a.txt\n");
}

START_TEST(paths_that_cannot_be_written_are_bad_input) {
    mbs_error error;
    write_file("file", "");
    ck_assert_int_eq(mbs_output_check("file/a.txt", true, &error), MBS_BAD_INPUT);
    ck_assert_int_eq(mbs_output_check(".", true, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "Is a directory");
}

START_TEST(writing_follows_a_symlink) {
    mbs_error error;
    write_file("target", "old");
    ck_assert_int_eq(symlink("target", "link"), 0);
    assert_ok(mbs_output_write("link", "new", 3, &error));
    ck_assert_str_eq(read_file("target"), "new");
}

START_TEST(unique_directories_get_numeric_suffixes) {
    mbs_error error;
    g_autofree char *first = nullptr;
    g_autofree char *second = nullptr;
    assert_ok(mbs_output_create_unique_directory("out/a", &first, &error));
    assert_ok(mbs_output_create_unique_directory("out/a", &second, &error));
    ck_assert_str_eq(first, "out/a");
    ck_assert_str_eq(second, "out/a-2");
}

DEFINE_SUITE(output, a_file_appears_only_when_committed, a_failed_write_leaves_the_old_file,
             paths_that_cannot_be_written_are_bad_input, writing_follows_a_symlink,
             unique_directories_get_numeric_suffixes)
