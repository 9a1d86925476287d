// Save and load round trips of seeded random contents.
#include "lab/lab_helpers.h"

#include "io/state_file.h"
#include "mbsoup/run_file.h"
#include "mbsoup/setup_file.h"

#include <stdio.h>

static void generate_text(GRand *random, char *text) {
    static const char *const parts[] = {" ", "\t", "\"", "'", ";", "#", "=", "[", "]", "\\", "é", "a", "\xc2\xa0"};
    for (int length = g_rand_int_range(random, 0, 12); length > 0; length--) {
        g_strlcat(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))], MBS_PARAM_TEXT_SIZE);
    }
}

static void randomize_setting(GRand *random, const mbs_param *param, mbs_setup *setup) {
    mbs_error error;
    if (param->type == MBS_PARAM_TEXT) {
        char text[MBS_PARAM_TEXT_SIZE] = "";
        generate_text(random, text);
        assert_ok(mbs_params_set(mbs_setup_params, setup, param->key, text, &error));
        return;
    }
    const double max = param->choices != nullptr ? g_strv_length((char **)param->choices) - 1 : param->max;
    const double value = param->min + (max - param->min) * pow(g_rand_double(random), 4);
    assert_ok(mbs_param_set_number(param, setup, param->type == MBS_PARAM_REAL ? value : round(value), &error));
}

START_TEST(setups_round_trip) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 100; trial++) {
        mbs_error error;
        mbs_setup setup = mbs_setup_get_default();
        mbs_setup loaded;
        mbs_param param;
        for (size_t i = 0; mbs_params_get_row(mbs_setup_params, i, &param); i++) {
            randomize_setting(random, &param, &setup);
        }
        assert_ok(mbs_setup_save("saved.ini", &setup, &error));
        assert_ok(mbs_setup_load("saved.ini", &loaded, &error));
        for (size_t i = 0; mbs_params_get_row(mbs_setup_params, i, &param); i++) {
            if (param.type == MBS_PARAM_TEXT) {
                ck_assert_str_eq((char *)&loaded + param.offset, (char *)&setup + param.offset);
            } else {
                ck_assert_double_eq(mbs_param_get_number(&param, &loaded), mbs_param_get_number(&param, &setup));
            }
        }
    }
}

// Covers both signs and the whole float range, including subnormals.
static double generate_number(GRand *random) {
    return ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -140, 128));
}

static mbs_soup_state generate_state(GRand *random) {
    mbs_error error;
    mbs_soup_state state;
    assert_ok(mbs_soup_state_create(g_rand_int_range(random, 1, 20), &state, &error));
    for (size_t i = 0; i < 3 * (size_t)state.particle_count; i++) {
        state.position[2 * i / 3] = generate_number(random);
        state.velocity[2 * i / 3] = (float)generate_number(random);
        state.chemistry[i] = (float)generate_number(random);
        state.rate[i / 3] = (float)fabs(generate_number(random));
        state.closed[i / 3] = g_rand_boolean(random);
    }
    return state;
}

START_TEST(states_round_trip_through_csv_and_hdf5) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 30; trial++) {
        mbs_error error;
        mbs_setup setup = mbs_setup_get_default();
        mbs_soup_state state = generate_state(random);
        mbs_soup_state loaded;
        assert_ok(mbs_state_file_write("state.csv", &state, nullptr, &error));
        assert_ok(mbs_state_file_read("state.csv", &setup.soup, 1, &loaded, &error));
        assert_same_state(&loaded, &state);
        ck_assert_mem_eq(loaded.rate, state.rate, state.particle_count * sizeof(float));

        state.seed = (uint64_t)g_rand_int(random) << 31;
        state.frame = g_rand_int_range(random, 0, 2000000000);
        mbs_run_writer *writer = nullptr;
        mbs_run_file *file = nullptr;
        assert_ok(mbs_run_writer_create("run.h5", &setup, &writer, &error));
        assert_ok(mbs_run_writer_finish(writer, &state, nullptr, &error));
        mbs_run_writer_destroy(writer);
        assert_ok(mbs_run_file_open("run.h5", &file, &error));
        assert_same_state(&mbs_run_file_get_info(file)->state, &state);
        ck_assert_uint_eq(mbs_run_file_get_info(file)->state.seed, state.seed);
        mbs_run_file_close(file);
        mbs_soup_state_free(&loaded);
        mbs_soup_state_free(&state);
    }
}

static void finish_commands(mbs_lab *lab) {
    mbs_error error;
    mbs_lab_disable_pacing(lab);
    assert_ok(mbs_lab_advance(lab, 0, &error));
}

// The log must also replay correctly after a rejected command.
START_TEST(random_command_logs_replay_exactly) {
    static const char *const commands[] = {"play 3",
                                           "play 11",
                                           "step",
                                           "step back",
                                           "frame 5",
                                           "frame 30",
                                           "reset",
                                           "next seed",
                                           "lesion sensory",
                                           "lesion sham",
                                           "lesion 3 4",
                                           "heal",
                                           "hold 1 2 -1",
                                           "release",
                                           "move 2 9 0.1",
                                           "stir 0 0 3 0.5 0.25",
                                           "set soup.noise 1/3",
                                           "set soup.noise 2",
                                           "set soup.particles 24",
                                           "set blanket.internal 2",
                                           "set soup.closure chemistry"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 40; trial++) {
        mbs_lab *lab = lab_open("friston2013");
        mbs_lab_execute_command(lab, "set soup.particles 48");
        for (int i = 0; i < 25; i++) {
            mbs_lab_execute_command(lab, commands[g_rand_int_range(random, 0, G_N_ELEMENTS(commands))]);
            finish_commands(lab);
        }
        mbs_lab_execute_command(lab, "save log");
        g_autofree char *path = find_file_with_extension(".log");
        mbs_error error;
        mbs_lab *replayed = mbs_lab_new(&(mbs_lab_options){.synchronous = true});
        ck_assert_int_eq(rename(path, "SAVED.LOG"), 0);
        assert_ok(mbs_lab_open(replayed, "SAVED.LOG", (const char *const[]){nullptr}, &error));
        finish_commands(replayed);
        ck_assert_uint_eq(mbs_soup_scene_count_soups(lab_get_soup_scene(replayed)),
                          mbs_soup_scene_count_soups(lab_get_soup_scene(lab)));
        assert_same_state(lab_get_state(replayed, MBS_PRIMARY_SOUP), lab_get_state(lab, MBS_PRIMARY_SOUP));
        mbs_lab_free(replayed);
        mbs_lab_free(lab);
    }
}

DEFINE_SUITE(round_trips, setups_round_trip, states_round_trip_through_csv_and_hdf5, random_command_logs_replay_exactly)
