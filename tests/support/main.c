// Runs the suite that the argument names, or all of them.
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

#define SUITE(name) Suite *name##_suite(void);
#include "suites.inc"
#undef SUITE

static Suite *(*const suites[])(void) = {
#define SUITE(name) name##_suite,
#include "suites.inc" // NOLINT(readability-duplicate-include)
};

int main(int argc, char **argv) {
    g_autofree char *temporary_directory = g_dir_make_tmp("mbsoup-tests-XXXXXX", nullptr);
    if (temporary_directory == nullptr || chdir(temporary_directory) != 0) {
        return EXIT_FAILURE;
    }
    SRunner *runner = srunner_create(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        srunner_add_suite(runner, suites[i]());
    }
    srunner_run(runner, argc > 1 ? argv[1] : nullptr, nullptr, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    const char *remove_command[] = {"rm", "-rf", temporary_directory, nullptr};
    g_spawn_sync("/", (char **)remove_command, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, nullptr, nullptr,
                 nullptr, nullptr);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
