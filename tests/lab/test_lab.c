// The soup scene's commands, and the independence of the simulation from its display.
#include "lab/lab_helpers.h"

#include "mbsoup/setup_file.h"

#include <stdio.h>

static void assert_matches_headless(const mbs_lab *lab, size_t soup, const char *preset) {
    mbs_error error;
    mbs_setup setup;
    mbs_soup *headless = nullptr;
    mbs_soup_state state;
    assert_ok(mbs_setup_load(preset, &setup, &error));
    assert_ok(mbs_soup_create(&setup.soup, lab->scene->seed, &headless, &error));
    assert_ok(mbs_soup_run(headless, lab->scene->current_frame, nullptr, nullptr, &error));
    assert_ok(mbs_soup_state_create(128, &state, &error));
    mbs_soup_save(headless, &state);
    assert_same_state(lab_get_state(lab, soup), &state);
    mbs_soup_state_free(&state);
    mbs_soup_destroy(headless);
}

static void advance_and_paint(mbs_lab *lab, int image_count, double seconds) {
    mbs_error error;
    for (int i = 0; i < image_count; i++) {
        assert_ok(mbs_lab_advance(lab, seconds, &error));
        mbs_lab_paint(lab, 1280, 720, nullptr);
    }
}

static void drag_pointer(mbs_lab *lab, const double from[2], double dx, double dy) {
    mbs_lab_handle_pointer(lab, (mbs_pointer_event){MBS_POINTER_PRESS, from[0], from[1]});
    for (int i = 1; i <= 4; i++) {
        mbs_lab_handle_pointer(lab, (mbs_pointer_event){MBS_POINTER_DRAG, from[0] + i * dx / 4, from[1] + i * dy / 4});
        advance_and_paint(lab, 1, 0.05);
    }
    mbs_lab_handle_pointer(lab, (mbs_pointer_event){MBS_POINTER_RELEASE, from[0] + dx, from[1] + dy});
}

static uint32_t count_closed(const mbs_soup_state *state) {
    uint32_t count = 0;
    for (size_t i = 0; i < state->particle_count; i++) {
        count += state->closed[i];
    }
    return count;
}

START_TEST(viewing_preserves_state_at_any_frame_rate) {
    static const double refresh_intervals[] = {1.0 / 144, 1.0 / 60, 0.23};
    mbs_lab *lab = lab_open("friston2013");
    lab->options.synchronous = false;
    lab_run(lab, "seed 7,show matrix,show edges,show trails,colour predictability,play 150,play");
    for (size_t i = 0; i < G_N_ELEMENTS(refresh_intervals); i++) {
        advance_and_paint(lab, 5, refresh_intervals[i]);
        mbs_lab_handle_key(lab, "]");
    }
    lab_run(lab, "frame 40,inspect 3,play 400");
    ck_assert_int_eq(lab->scene->current_frame, 440);
    assert_matches_headless(lab, MBS_PRIMARY_SOUP, "friston2013");
    mbs_lab_free(lab);
}

START_TEST(lesion_closes_role_and_preserves_twin) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "hide panels,frame 400,lesion sensory,play 50");
    const mbs_partition *roles = &lab_get_soup_scene(lab)->analyses.blanket.partition;
    const uint32_t sensory = roles->count[MBS_ROLE_SENSORY];
    ck_assert_uint_gt(sensory, 0);
    for (size_t i = 0; i < 128; i++) {
        ck_assert_int_eq(lab_get_state(lab, MBS_PRIMARY_SOUP)->closed[i], roles->role[i] == MBS_ROLE_SENSORY);
    }
    assert_matches_headless(lab, MBS_TWIN_SOUP, "lantern");
    ck_assert_mem_ne(lab_get_state(lab, MBS_PRIMARY_SOUP)->chemistry, lab_get_state(lab, MBS_TWIN_SOUP)->chemistry,
                     3 * 128 * sizeof(float));

    lab_run(lab, "frame 400,heal,lesion sham");
    ck_assert_uint_eq(count_closed(lab_get_state(lab, MBS_PRIMARY_SOUP)), sensory);
    for (size_t i = 0; i < 128; i++) {
        ck_assert(!lab_get_state(lab, MBS_PRIMARY_SOUP)->closed[i] || roles->role[i] == MBS_ROLE_EXTERNAL);
    }
    lab_run(lab, "heal,play 20");
    ck_assert_uint_eq(mbs_soup_scene_count_soups(lab_get_soup_scene(lab)), 1);
    assert_matches_headless(lab, MBS_PRIMARY_SOUP, "lantern");
    mbs_lab_free(lab);
}

START_TEST(heal_preserves_initially_closed_particles) {
    mbs_lab *lab = lab_open("friston2013");
    const uint32_t initial_count = count_closed(lab_get_state(lab, MBS_PRIMARY_SOUP));
    lab_run(lab, "hide panels,frame 300,lesion internal,lesion active,play 5");
    ck_assert_uint_gt(count_closed(lab_get_state(lab, MBS_PRIMARY_SOUP)), initial_count);
    lab_run(lab, "heal");
    ck_assert_uint_eq(count_closed(lab_get_state(lab, MBS_PRIMARY_SOUP)), initial_count);
    lab_run(lab, "frame 302");
    ck_assert_uint_gt(count_closed(lab_get_state(lab, MBS_PRIMARY_SOUP)), initial_count);
    lab_run(lab, "heal");
    ck_assert_uint_eq(count_closed(lab_get_state(lab, MBS_PRIMARY_SOUP)), initial_count);
    mbs_lab_free(lab);
}

START_TEST(editing_earlier_frame_discards_later_frames) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "hide panels,play 300,lesion active,play 20,frame 100,move 5 9 -4");
    ck_assert_int_eq(lab->scene->last_frame, 100);
    ck_assert_uint_eq(mbs_soup_scene_count_soups(lab_get_soup_scene(lab)), 1);
    ck_assert_uint_eq(count_closed(lab_get_state(lab, MBS_PRIMARY_SOUP)), 0);
    ck_assert_double_eq_tol(mbs_soup_scene_get_frame(lab_get_soup_scene(lab), MBS_PRIMARY_SOUP)->position[10], 9, 1e-4);
    lab_run(lab, "hold 5 -8 8,play 80");
    ck_assert_double_eq_tol(lab_get_state(lab, MBS_PRIMARY_SOUP)->position[10], -8, 0.2);
    ck_assert_double_eq_tol(lab_get_state(lab, MBS_PRIMARY_SOUP)->position[11], 8, 0.2);
    mbs_lab_free(lab);
}

START_TEST(log_replays_user_input) {
    mbs_lab *lab = lab_open("lantern");
    lab->options.synchronous = false;
    lab_run(lab, "play 300,show settings,play");
    double position[2];
    lab_find_particle(lab, 17, position);
    drag_pointer(lab, position, 60, -40);
    mbs_lab_handle_key(lab, "w");
    drag_pointer(lab, position, -50, 30);
    lab_find_control(lab, "set chemistry.diffusion", position);
    drag_pointer(lab, position, -30, 0);
    mbs_lab_handle_key(lab, "s");
    advance_and_paint(lab, 3, 0.1);
    lab_find_control(lab, "frame", position);
    drag_pointer(lab, position, 215, 0);
    mbs_lab_handle_key(lab, "b");
    lab_find_particle(lab, 40, position);
    drag_pointer(lab, position, 20, 20);
    lab_run(lab, "play 30,save log");
    ck_assert(!lab->failed);
    g_autofree char *log = find_file_with_extension(".log");
    static const char *const lines[] = {
        "\nhold 17 ",        "\nrelease", "\nstir ", "\nframe ", "\nset chemistry.diffusion ",
        "\nlesion sensory ", " inside "};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_contains(read_file(log), lines[i]);
    }

    mbs_lab *replayed = lab_open(log);
    lab_run(replayed, "");
    for (size_t soup = 0; soup < MBS_MAX_SCENE_SOUPS; soup++) {
        assert_same_state(lab_get_state(replayed, soup), lab_get_state(lab, soup));
    }
    mbs_lab_handle_key(replayed, "Ctrl+R");
    ck_assert_int_eq(replayed->scene->current_frame, 0);
    lab_run(replayed, "");
    assert_same_state(lab_get_state(replayed, MBS_PRIMARY_SOUP), lab_get_state(lab, MBS_PRIMARY_SOUP));
    mbs_lab_free(replayed);
    mbs_lab_free(lab);
}

START_TEST(saved_setup_round_trips_and_is_marked_modified) {
    mbs_lab *lab = lab_open("friston2013");
    lab_run(lab, "set soup.particles 40,set soup.noise 1/4,reset,save setup,play 20");
    g_autofree char *setup = find_file_with_extension(".ini");
    mbs_lab *replayed = lab_open(setup);
    lab_run(replayed, "play 20,save log");
    assert_same_state(lab_get_state(replayed, MBS_PRIMARY_SOUP), lab_get_state(lab, MBS_PRIMARY_SOUP));
    ck_assert_str_eq(replayed->scene->credit, "Friston's soup (2013), modified");

    // The log is self-contained.
    g_autofree char *log = find_file_with_extension(".log");
    ck_assert_int_eq(remove(setup), 0);
    mbs_lab_handle_file_drop(replayed, log);
    lab_run(replayed, "");
    assert_same_state(lab_get_state(replayed, MBS_PRIMARY_SOUP), lab_get_state(lab, MBS_PRIMARY_SOUP));

    lab_run(lab, "set soup.particles 128,set soup.noise 1");
    ck_assert_str_eq(lab->scene->credit, "Friston's soup (2013)");
    mbs_lab_free(replayed);
    mbs_lab_free(lab);
}

// Counts the role changes between successive updates.
static uint32_t count_role_changes(const char *preset, mbs_wait_mode wait_mode) {
    mbs_lab *lab = lab_open(preset);
    lab_run(lab, "hide panels,hide outline,frame 600");
    const mbs_blanket *blanket = &lab_get_soup_scene(lab)->analyses.blanket;
    uint32_t changes = 0;
    for (int i = 0; i < 60; i++) {
        g_autofree uint8_t *before = g_memdup2(blanket->partition.role, 128);
        lab_run(lab, "play 16");
        mbs_analyses_update(lab->scene, wait_mode);
        const uint8_t *role = blanket->partition.role;
        for (uint32_t target = 0; target < 128; target++) {
            changes += before[target] != role[target];
            for (size_t e = blanket->graph.row_offsets[target]; e < blanket->graph.row_offsets[target + 1]; e++) {
                const int role_difference = role[target] - role[blanket->graph.source[e]];
                ck_assert_int_ne(ABS(role_difference), MBS_ROLE_EXTERNAL - MBS_ROLE_INTERNAL);
            }
        }
    }
    mbs_lab_free(lab);
    return changes;
}

START_TEST(hysteresis_stabilises_roles_and_preserves_blanket) {
    ck_assert_uint_lt(count_role_changes("lantern", MBS_ANALYSE_WAIT),
                      count_role_changes("lantern", MBS_ANALYSE_RECOMPUTE) / 2);
}

static bool is_internal_set_connected(const mbs_blanket *blanket) {
    const uint32_t *internal_ids = blanket->partition.members[MBS_ROLE_INTERNAL];
    uint32_t reached = 1;
    for (uint32_t step = 0; step < 8 * 8 * 8; step++) {
        const uint32_t from = step / 8 % 8, to = step % 8;
        if ((reached >> from & 1) && mbs_graph_has_edge(&blanket->graph, internal_ids[to], internal_ids[from])) {
            reached |= 1U << to;
        }
    }
    return reached == 0xff;
}

START_TEST(internal_set_stays_connected_during_condensation) {
    mbs_error error;
    mbs_lab *lab = lab_open("lantern");
    for (int seed = 1; seed <= 3; seed++) {
        lab_run(lab, "hide panels,frame 64");
        while (lab->scene->current_frame < 720) {
            mbs_lab_queue_command(lab, "play 8");
            do {
                assert_ok(mbs_lab_advance(lab, 1, &error));
            } while (mbs_lab_get_status(lab).script_pending);
            ck_assert_msg(is_internal_set_connected(&lab_get_soup_scene(lab)->analyses.blanket), "seed %d, frame %d",
                          seed, (int)lab->scene->current_frame);
        }
        lab_run(lab, "next seed,pause");
    }
    mbs_lab_free(lab);
}

START_TEST(timeline_capacity_is_bounded) {
    mbs_lab *lab = lab_open("friston2013");
    lab_run(lab, "hide panels,set soup.particles 16,play 4200");
    ck_assert_int_eq(lab->scene->last_frame - lab->scene->first_frame + 1, 4096);
    lab_run(lab, "frame 10");
    ck_assert_int_eq(lab->scene->current_frame, 10);
    lab_run(lab, "set soup.particles 20000");
    ck_assert_uint_lt(lab_get_soup_scene(lab)->timelines[MBS_PRIMARY_SOUP].capacity, 100);
    mbs_lab_free(lab);
}

START_TEST(divergence_is_reported_and_recoverable) {
    mbs_error error;
    mbs_lab *lab = lab_open("friston2013");
    lab_run(lab, "play 20,set chemistry.diffusion 10000,play");
    ck_assert_int_eq(mbs_lab_advance(lab, 10, &error), MBS_BLOWUP);
    ck_assert(lab->failed && !lab->playing);
    mbs_lab_paint(lab, 1280, 720, nullptr);
    lab_run(lab, "frame 20,set chemistry.diffusion 0,play 20");
    assert_matches_headless(lab, MBS_PRIMARY_SOUP, "friston2013");
    mbs_lab_free(lab);
}

START_TEST(invalid_commands_are_rejected_without_side_effects) {
    static const char *const cases[][2] = {
        {"show trials", "did you mean 'show trails'"},
        {"lesion sensroy", "sensory, active, internal"},
        {"lesion 128", "from 0 to 127"},
        {"lesion 1 inside 2 2 999", "from 0 to 127"},
        {"hold 1 2", "needs 3 numbers"},
        {"move 1 1e9 0", "out of range"},
        {"stir 0 0 1 nan 0", "expected a finite number"},
        {"set soup.nosie 1", "did you mean 'soup.noise'"},
        {"set soup.noise -1", "between 0 and"},
        {"seed -1", "integer"},
        {"speed 0", "must be positive"},
        {"play 0", "integer"},
        {"open nowhere", "the scenes are"},
        {"open 'lantern", "unterminated quote"},
        {"lesson 99", "built-in lesson"},
        {"step back", "no earlier frame"},
    };
    mbs_lab *lab = lab_open("lantern");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *message = lab_expect_error(lab, cases[i][0]);
        assert_contains(message, cases[i][1]);
    }
    lab_run(lab, "play 10");
    assert_matches_headless(lab, MBS_PRIMARY_SOUP, "lantern");
    mbs_lab_free(lab);
}

START_TEST(every_action_handles_minimal_soups) {
    static const char *const soups[] = {"set soup.particles 1", "set soup.particles 2",
                                        "set soup.particles 12,set soup.closed 1",
                                        "set soup.particles 30,set soup.boundary periodic"};
    for (size_t i = 0; i < G_N_ELEMENTS(soups); i++) {
        mbs_lab *lab = lab_open("lantern");
        lab_run(lab, soups[i]);
        lab_run(lab, "inspect 0,play 130");
        for (const mbs_action *action = lab->scene->actions; action->command != nullptr; action++) {
            if (action->key != nullptr && action->policy == MBS_ACTION_LOGGED) {
                mbs_lab_execute_command(lab, action->command);
                mbs_lab_queue_command(lab, "frame 130");
                ck_assert_int_eq(mbs_lab_advance(lab, 0, &(mbs_error){}), MBS_OK);
            }
        }
        lab_run(lab, "play 3");
        ck_assert_int_eq(lab->scene->current_frame, 133);
        mbs_lab_free(lab);
    }
}

START_TEST(stored_run_replays_frames_and_final_roles) {
    ck_assert_int_eq(run_program("run", "lantern", "--out", "stored", "--set", "time.frames=1200", "--set",
                                 "experiment.stages=blanket")
                         .status,
                     0);
    mbs_lab *stored = lab_open("stored/run.h5");
    mbs_lab *live = lab_open("lantern");
    static const char *const commands[] = {"frame 1190", "frame 7", "play 30"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        lab_run(stored, commands[i]);
        lab_run(live, commands[i]);
        ck_assert_mem_eq(mbs_soup_scene_get_frame(lab_get_soup_scene(stored), MBS_PRIMARY_SOUP)->position,
                         mbs_soup_scene_get_frame(lab_get_soup_scene(live), MBS_PRIMARY_SOUP)->position,
                         256 * sizeof(float));
    }
    lab_run(stored, "play 5000");
    ck_assert_int_eq(stored->scene->current_frame, 1200);
    ck_assert_mem_eq(mbs_soup_scene_get_roles(lab_get_soup_scene(stored)),
                     mbs_run_file_get_info(lab_get_soup_scene(stored)->file)->roles, 128);
    const char *message = lab_expect_error(stored, "set soup.noise 2");
    assert_contains(message, "cannot be changed");
    mbs_lab_free(live);
    mbs_lab_free(stored);
}

START_TEST(three_dimensional_tracks_have_roles_and_rotate) {
    // A line of cells along z, which coincide in the front view.
    g_autoptr(GString) table = g_string_new("frame,particle,x,y,z\n");
    for (int frame = 0; frame < 4; frame++) {
        for (int cell = 0; cell < 30; cell++) {
            g_string_append_printf(table, "%d,cell %d,0,0,%d\n", 100 * frame, cell, 10 * cell);
        }
    }
    write_file("cells.csv", table->str);
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "open cells.csv tracks.range=15 blanket.internal=2,play 9,inspect internal");
    ck_assert_int_eq(lab->scene->current_frame, 3);
    assert_contains(lab_expect_error(lab, "show integrity"), "there is no command");
    const uint32_t *count = lab_get_soup_scene(lab)->analyses.blanket.partition.count;
    ck_assert_uint_eq(count[MBS_ROLE_INTERNAL], 2);
    ck_assert_uint_eq(count[MBS_ROLE_ACTIVE] + count[MBS_ROLE_SENSORY], 4);
    double ends[2][2];
    for (int turned = 0; turned < 2; turned++) {
        lab_find_particle(lab, 0, ends[0]);
        lab_find_particle(lab, 29, ends[1]);
        ck_assert_int_eq(fabs(ends[0][0] - ends[1][0]) > 100, turned);
        lab_run(lab, "turn 90 0");
    }
    mbs_lab_free(lab);
}

DEFINE_SUITE(lab, internal_set_stays_connected_during_condensation, viewing_preserves_state_at_any_frame_rate,
             lesion_closes_role_and_preserves_twin, heal_preserves_initially_closed_particles,
             editing_earlier_frame_discards_later_frames, log_replays_user_input,
             saved_setup_round_trips_and_is_marked_modified, hysteresis_stabilises_roles_and_preserves_blanket,
             timeline_capacity_is_bounded, divergence_is_reported_and_recoverable,
             invalid_commands_are_rejected_without_side_effects, every_action_handles_minimal_soups,
             stored_run_replays_frames_and_final_roles, three_dimensional_tracks_have_roles_and_rotate)
