// The presets that are written as equations show their published behaviour, through every command.
#include "cli/shell.h"

#include "engine/soups.h"
#include "mbsoup/setup_file.h"

#include <jansson.h>

// `key` may be nullptr. Release the result with mbs_soup_state_free.
static mbs_soup_state run_preset(const char *name, const char *key, const char *value, int64_t frame_count) {
    mbs_error error;
    mbs_setup setup;
    assert_ok(mbs_setup_load(name, &setup, &error));
    if (key != nullptr) {
        assert_ok(mbs_setup_set_value(&setup, key, value, &error));
    }
    mbs_soup *soup = create_advanced_soup(&setup.soup, 1, frame_count);
    const mbs_soup_state state = save_state(soup);
    mbs_soup_destroy(soup);
    return state;
}

#define AUTO_STATE [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state

static double measure_polar_order(const char *eta) {
    AUTO_STATE state = run_preset("vicsek", "model.eta", eta, 2000);
    double total[2] = {};
    for (size_t k = 0; k < 2 * state.particle_count; k++) {
        total[k % 2] += state.chemistry[k];
    }
    return hypot(total[0], total[1]) / state.particle_count;
}

START_TEST(vicsek_order_rises_as_noise_falls) {
    const double order[] = {measure_polar_order("0.2"), measure_polar_order("1.5"), measure_polar_order("5")};
    ck_assert_double_gt(order[0], 0.9);
    ck_assert(order[0] > order[1] && order[1] > order[2]);
    ck_assert_double_lt(order[2], 0.25);
}

// The larger of |mean exp(i (angle ± phase))|, and the mean speed.
static void measure_phase_wave(const char *coupling, double *order, double *speed) {
    AUTO_STATE state = run_preset("swarmalator", "model.K", coupling, 1000);
    const double count = state.particle_count;
    double centre[2] = {}, sums[2][2] = {};
    for (size_t k = 0; k < 2 * state.particle_count; k++) {
        centre[k % 2] += state.position[k] / count;
    }
    *speed = 0;
    for (size_t i = 0; i < state.particle_count; i++) {
        const double angle = atan2(state.position[2 * i + 1] - centre[1], state.position[2 * i] - centre[0]);
        for (int sign = 0; sign < 2; sign++) {
            sums[sign][0] += cos(angle + (2 * sign - 1) * state.chemistry[i]) / count;
            sums[sign][1] += sin(angle + (2 * sign - 1) * state.chemistry[i]) / count;
        }
        *speed += hypotf(state.velocity[2 * i], state.velocity[2 * i + 1]) / count;
    }
    *order = fmax(hypot(sums[0][0], sums[0][1]), hypot(sums[1][0], sums[1][1]));
}

START_TEST(swarmalators_form_static_and_active_phase_waves) {
    double order[2], speed[2];
    measure_phase_wave("0", &order[0], &speed[0]);
    measure_phase_wave("-0.75", &order[1], &speed[1]);
    ck_assert_double_gt(order[0], 0.9);
    ck_assert_double_lt(speed[0], 0.005);
    ck_assert(order[1] > 0.3 && order[1] < order[0]);
    ck_assert_double_gt(speed[1], 0.05);
}

// Returns the number of other particles within `radius`, and counts those with the same first constant.
static int count_neighbours(const mbs_soup_state *state, size_t i, double radius, double box_size, int *alike_count) {
    int count = 0;
    for (size_t j = 0; j < state->particle_count; j++) {
        const double dx = mbs_apply_minimum_image(box_size, state->position[2 * j] - state->position[2 * i]);
        const double dy = mbs_apply_minimum_image(box_size, state->position[2 * j + 1] - state->position[2 * i + 1]);
        const bool is_near = j != i && dx * dx + dy * dy < radius * radius;
        count += is_near;
        if (alike_count != nullptr) {
            *alike_count += is_near && state->rate[i] == state->rate[j];
        }
    }
    return count;
}

START_TEST(particle_life_sorts_its_species_and_keeps_moving) {
    AUTO_STATE state = run_preset("particle-life", nullptr, nullptr, 1000);
    int count = 0, alike_count = 0;
    double speed = 0;
    for (size_t i = 0; i < state.particle_count; i++) {
        count += count_neighbours(&state, i, 0.6, sqrt(240 / 1.5), &alike_count);
        speed += hypotf(state.velocity[2 * i], state.velocity[2 * i + 1]) / state.particle_count;
    }
    ck_assert_double_gt((double)alike_count / count, 0.5); // 0.25 in a mixture
    ck_assert_double_gt(speed, 0.05);
}

// The mean of R - G(U) over the particles, from the published formula with no cutoff.
static double measure_lenia_energy(int64_t frame_count) {
    AUTO_STATE state = run_preset("particle-lenia", nullptr, nullptr, frame_count);
    double energy = 0;
    for (size_t i = 0; i < state.particle_count; i++) {
        double field = 0;
        for (size_t j = 0; j < state.particle_count; j++) {
            const double r = hypot(state.position[2 * j] - state.position[2 * i],
                                   state.position[2 * j + 1] - state.position[2 * i + 1]);
            field += 0.022 * exp(-pow(r - 4, 2));
            energy += j != i ? 0.5 * pow(fmax(1 - r, 0), 2) : 0;
        }
        energy -= exp(-pow((field - 0.6) / 0.15, 2));
    }
    return energy / state.particle_count;
}

START_TEST(particle_lenia_lowers_its_energy) {
    ck_assert_double_lt(measure_lenia_energy(400), measure_lenia_energy(0) - 0.2);
}

// Schmickl et al. count particles with more than 15 neighbours as parts of cells and spores.
static int count_structure_particles(const char *beta) {
    AUTO_STATE state = run_preset("primordial-particles", "model.beta", beta, 700);
    int count = 0;
    for (size_t i = 0; i < state.particle_count; i++) {
        count += count_neighbours(&state, i, 5, sqrt(600 / 0.08), nullptr) > 15;
    }
    return count;
}

START_TEST(primordial_particles_form_cells) {
    ck_assert_int_gt(count_structure_particles("17"), 30);
    ck_assert_int_lt(count_structure_particles("0"), 10);
}

START_TEST(the_manuals_other_chemistries_oscillate) {
    g_auto(GStrv) blocks = g_strsplit(read_file(SOURCE_DIR "/docs/models.md"), "```ini\n", -1);
    ck_assert_uint_eq(g_strv_length(blocks), 3);
    for (char **block = blocks + 1; *block != nullptr; block++) {
        *strstr(*block, "```") = '\0';
        const mbs_soup_config config = parse_config(*block);
        mbs_soup *soup = create_advanced_soup(&config, 1, 512);
        AUTO_STATE before = save_state(soup);
        mbs_error error;
        assert_ok(mbs_soup_run(soup, 64, nullptr, nullptr, &error));
        int changed_count = 0;
        for (size_t i = 0; i < 128; i++) {
            changed_count += fabsf(mbs_soup_get_frame(soup)->chemistry[3 * i] - before.chemistry[3 * i]) > 1;
        }
        ck_assert_int_gt(changed_count, 32);
        mbs_soup_destroy(soup);
    }
}

static const char two_species[] = "[soup]\nparticles = 60\ndimensions = 3\nboundary = periodic\ndensity = 0.3\n"
                                  "[time]\nframes = 300\nsubsteps = 2\n[model]\nk = 2\nspecies big = 1, small = 2\n"
                                  "constant omega ~ normal(0, 1)\nstate level ~ 0\nobserve food = sin(x + t)\n"
                                  "dp/dt = sum(p_ij * (r - 0.7))\ndlevel/dt = k * (food - level)\nnoise p = 0.1\n";

START_TEST(a_model_runs_through_every_file_and_stage) {
    write_file("m.ini", two_species);
    const program_result run =
        assert_succeeds("", "run m.ini --set model.k=3 --set experiment.stages=blanket,decode,lesion,nesting,census "
                            "--set decode.target_states=observables --set decode.null=none --set decode.method=heldout "
                            "--set blanket.window=20 "
                            "--set lesion.frames=16 --set lesion.replicates=2 --out a --json");
    json_auto_t *result = json_loads(run.out, 0, nullptr);
    assert_contains(json_string_value(json_object_get(json_object_get(result, "setup"), "model")), "k = 3");
    ck_assert(json_is_real(json_object_get(json_object_get(result, "decoding"), "heldout_r")));
    assert_contains(read_file("a/report.html"), "Particle positions by species");
    const program_result again = assert_succeeds("", "analyze a/run.h5 --out b --json");
    json_auto_t *reanalysed = json_loads(again.out, 0, nullptr);
    ck_assert(json_equal(json_object_get(result, "decoding"), json_object_get(reanalysed, "decoding")));
    ck_assert(json_equal(json_object_get(result, "lesions"), json_object_get(reanalysed, "lesions")));
    assert_fails("", "analyze a/run.h5 --set model.k=1 --out c", 2, "simulated with model.k = 3");

    assert_succeeds("", "export a/run.h5 --format tracks --out tracks.csv");
    assert_contains(read_file("tracks.csv"), "frame,particle,x,y,z,level\n");
    assert_succeeds("", "export a/run.h5 --format state --out first.csv");
    assert_contains(read_file("first.csv"), "x,y,z,level,species,omega,closed\n");
    assert_succeeds("", "simulate --state first.csv --set time.frames=0 --final-state second.csv");
    ck_assert(strcmp(read_file("first.csv"), read_file("second.csv")) == 0);
    assert_succeeds("", "render m.ini --frame 20 --size 640x400 --do turn --do 'set model.k 1' --do 'stir 0 0 1 1 1' "
                        "--do 'colour observable' --do 'play 2' --out view.png");
}

START_TEST(sweeps_vary_a_models_parameters) {
    write_file("s.ini", "[sweep]\nsetup = vicsek\nseeds = 1..2\n[set]\ntime.frames = 50\nexperiment.stages = blanket\n"
                        "[vary]\nmodel.speed = 0.125, 0.25\n");
    assert_succeeds("", "sweep s.ini --out s");
    assert_contains(read_file("s/results.csv"), "model.speed");
    assert_contains(read_file("s/results.csv"), "0.25");
}

DEFINE_SUITE(model_presets, vicsek_order_rises_as_noise_falls, swarmalators_form_static_and_active_phase_waves,
             particle_life_sorts_its_species_and_keeps_moving, particle_lenia_lowers_its_energy,
             primordial_particles_form_cells, the_manuals_other_chemistries_oscillate,
             a_model_runs_through_every_file_and_stage, sweeps_vary_a_models_parameters)
