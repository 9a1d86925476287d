#include "cli/initial_state.h"

#include "cli/setup.h"
#include "core/fail.h"
#include "experiment/unused.h"
#include "io/state_file.h"
#include "mbsoup/run_file.h"
#include "model/config.h"

#include <inttypes.h>
#include <stdio.h>

// `stored` keeps an empty name if the state has no setup. Only a run file fills `state`.
static mbs_status load_stored_setup(const char *path, mbs_setup *stored, mbs_soup_state *state, mbs_error *error) {
    if (!mbs_is_run_file(path)) {
        g_autofree char *setup_path = mbs_state_file_get_setup_path(path);
        if (g_file_test(setup_path, G_FILE_TEST_EXISTS)) {
            MBS_TRY(mbs_state_file_read_setup(setup_path, stored, error));
        }
        return MBS_OK;
    }
    mbs_run_file *file = nullptr;
    MBS_TRY(mbs_run_file_open(path, &file, error));
    const mbs_run_info *info = mbs_run_file_get_info(file);
    *stored = info->setup;
    const mbs_status status = mbs_soup_state_clone(&info->state, state, error);
    mbs_run_file_close(file);
    return status;
}

static void print_setup_changes(const char *path, const mbs_setup *stored, const mbs_setup *setup, bool is_default) {
    if (stored->name[0] == '\0') {
        if (is_default) {
            fprintf(stderr, "%s has no setup beside it, so it continues as %s; name a setup to change that.\n", path,
                    setup->name);
        }
        return;
    }
    g_autoptr(GString) changes = g_string_new(nullptr);
    mbs_setup updated = *stored; // with the new values, so that only the equations can still differ
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(mbs_soup_table, &setup->soup, i, &param); i++) {
        char before[MBS_PARAM_TEXT_SIZE], after[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(&param, &setup->soup, after);
        if (mbs_setup_get_value(stored, param.key, before, nullptr) == MBS_OK && strcmp(before, after) != 0 &&
            strcmp(param.key, "time.frames") != 0) {
            g_string_append_printf(changes, ", %s from %s to %s", param.key, before, after);
            (void)mbs_setup_set_value(&updated, param.key, after, nullptr);
        }
    }
    if (mbs_soup_find_difference(&updated.soup, &setup->soup, "time.frames") != nullptr) {
        g_string_append(changes, ", the equations in [model]");
    }
    if (changes->len > 0) {
        fprintf(stderr, "%s is from %s and continues as %s, which changes%s.\n", path, stored->name, setup->name,
                changes->str + 1);
    }
}

// Analyses sample further soups, so only a plain simulation ignores the initial conditions.
static mbs_status check_no_initial_conditions(const cli_args *args, mbs_error *error) {
    for (const char **setting = args->settings; *setting != nullptr; setting++) {
        g_autofree char *key = cli_get_setting_key(*setting);
        if (strcmp(args->command->name, "simulate") == 0 && mbs_setting_is_initial_condition(key)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no effect with --state, which gives the initial state", key);
        }
    }
    return MBS_OK;
}

mbs_status cli_load_setup_and_state(const cli_args *args, mbs_setup *setup, mbs_soup_state *state, mbs_error *error) {
    const char *path = cli_get_value(args, "state");
    if (path == nullptr) {
        return cli_load_setup(args, setup, error);
    }
    MBS_TRY(check_no_initial_conditions(args, error));
    mbs_setup stored = {};
    MBS_TRY(load_stored_setup(path, &stored, state, error));
    if (args->operand_count == 0 && stored.name[0] != '\0') {
        *setup = stored;
        MBS_TRY(cli_modify_setup(args, setup, error));
    } else {
        MBS_TRY(cli_load_setup(args, setup, error));
    }
    if (state->particle_count > 0) {
        setup->soup.particles = (int32_t)state->particle_count;
        MBS_TRY(mbs_state_select_stream(&setup->soup, args->seed, state, error));
    } else {
        MBS_TRY(mbs_state_file_read(path, &setup->soup, args->seed, state, error));
    }
    // The file overrides the setup's number of particles, but must not contradict a --set.
    MBS_TRY(cli_apply_settings(args, mbs_setup_params, setup, error));
    if ((uint32_t)setup->soup.particles != state->particle_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has %u particles, but soup.particles is set to %d", path,
                        state->particle_count, setup->soup.particles);
    }
    print_setup_changes(path, &stored, setup, args->operand_count == 0);
    g_autofree char *truncated = g_strndup(path, MBS_PARAM_TEXT_SIZE / 4);
    g_autofree char *name = g_strdelimit(g_utf8_make_valid(truncated, -1), "\r\n", ' ');
    g_snprintf(setup->about.state, sizeof setup->about.state, "%s (hash %016" PRIx64 ")", name,
               mbs_state_compute_hash(state));
    return MBS_OK;
}
