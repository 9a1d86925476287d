#include "support/support.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

static GPtrArray *owned_strings;

static const char *own_string(char *text) {
    g_ptr_array_add(owned_strings, text);
    return text;
}

// The runner created the parent directory, and removes it even if a test crashes.
static void set_up_test(void) {
    char directory[] = "test-XXXXXX";
    ck_assert_ptr_nonnull(g_mkdtemp(directory));
    ck_assert_int_eq(chdir(directory), 0);
    owned_strings = g_ptr_array_new_with_free_func(g_free);
}

static void tear_down_test(void) {
    g_ptr_array_unref(owned_strings);
}

Suite *create_suite(const char *name, const TTest *const *tests) {
    Suite *suite = suite_create(name);
    for (const TTest *const *test = tests; *test != nullptr; test++) {
        // One case per test lets CK_RUN_CASE select a test.
        TCase *test_case = tcase_create((*test)->name);
        tcase_add_checked_fixture(test_case, set_up_test, tear_down_test);
        tcase_set_timeout(test_case, 300);
        tcase_add_test(test_case, *test);
        suite_add_tcase(suite, test_case);
    }
    return suite;
}

program_result run_command(const char *const *arguments) {
    char *out = nullptr;
    char *err = nullptr;
    int status = 0;
    ck_assert_msg(g_spawn_sync(nullptr, (char **)arguments, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, &out, &err,
                               &status, nullptr),
                  "cannot start %s", arguments[0]);
    return (program_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), own_string(out),
                            own_string(err)};
}

void write_file(const char *path, const char *text) {
    ck_assert_msg(g_file_set_contents(path, text, -1, nullptr), "cannot write %s", path);
}

const char *read_file(const char *path) {
    char *text = nullptr;
    ck_assert_msg(g_file_get_contents(path, &text, nullptr, nullptr), "cannot read %s", path);
    return own_string(text);
}
