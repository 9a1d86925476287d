// The whole experiment through the library: simulate, partition, decode and lesion.
//
//   cc experiment.c $(pkg-config --cflags --libs mbsoup) -o experiment
//   ./experiment [SETUP [SEED]]
#include <mbsoup/mbsoup.h>

#include <stdio.h>
#include <stdlib.h>

static void print_results(const mbs_experiment *experiment) {
    for (unsigned role = 0; role < MBS_ROLE_COUNT; role++) {
        printf("%s: %u particles\n", mbs_role_name(role), experiment->blanket.partition.count[role]);
    }
    if (experiment->stage[MBS_STAGE_DECODE].ran) {
        const mbs_heldout *heldout = &experiment->decoding.heldout;
        printf("held-out r = %.3f, p = %.3f\n", heldout->score.r, heldout->p);
    }
    for (size_t i = 0; i < experiment->lesions.count; i++) {
        const mbs_lesion *lesion = &experiment->lesions.lesion[i];
        if (mbs_lesion_measured(lesion, MBS_MEASURE_RETENTION)) {
            const mbs_estimate *kept = lesion->effect[MBS_MEASURE_RETENTION].value;
            printf("%s lesion: keeps %.2f of its neighbours, against %.2f after a sham\n", lesion->name,
                   kept[MBS_ARM_LESION].mean, kept[MBS_ARM_SHAM].mean);
        }
    }
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "friston2013";
    const uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;

    mbs_error error;
    mbs_setup setup;
    mbs_experiment *experiment = NULL;
    const bool done = mbs_setup_load(name, &setup, &error) == MBS_OK &&
                      mbs_experiment_create(&setup, seed, &experiment, &error) == MBS_OK &&
                      mbs_experiment_run(experiment, NULL, &error) == MBS_OK;
    if (done) {
        print_results(experiment);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    mbs_experiment_destroy(experiment);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
