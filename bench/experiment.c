// experiment SETUP SEED: prints the seconds that the library takes for one experiment.
#include "mbsoup/mbsoup.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    mbs_error error = {.message = "usage: experiment SETUP SEED"};
    mbs_setup setup;
    mbs_experiment *experiment = nullptr;
    g_autoptr(GTimer) timer = g_timer_new();
    if (argc != 3 || mbs_setup_load(argv[1], &setup, &error) != MBS_OK ||
        mbs_experiment_create(&setup, strtoull(argv[2], nullptr, 10), &experiment, &error) != MBS_OK ||
        mbs_experiment_run(experiment, nullptr, &error) != MBS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    mbs_experiment_destroy(experiment);
    printf("%.6f\n", g_timer_elapsed(timer, nullptr));
    return EXIT_SUCCESS;
}
