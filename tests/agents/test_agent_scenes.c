// Each lab action has its documented effect, and the lessons' captions hold.
#include "agents/agents.h"
#include "agents/demos/runner.h"
#include "lab/agent_scene.h"
#include "lab/lab_helpers.h"

static const double *get_last_row(const mbs_lab *lab, const char *name) {
    return get_step_row(mbs_scene_get_agent(lab->scene), name, 0);
}

static double compute_distance(const double *a, const double *b) {
    return hypot(a[0] - b[0], a[1] - b[1]);
}

// The world's card takes up about the top left 60% of the scene.
static void send_pointer(mbs_lab *lab, int event, double x_fraction, double y_fraction) {
    const mbs_rect area = lab->scene_area;
    mbs_lab_handle_pointer(lab, (mbs_pointer_event){event, area.x + 0.6 * x_fraction * area.width,
                                                    area.y + 0.6 * y_fraction * area.height});
}

static void click_world(mbs_lab *lab, double x_fraction, double y_fraction) {
    lab_run(lab, "");
    send_pointer(lab, MBS_POINTER_PRESS, x_fraction, y_fraction);
    send_pointer(lab, MBS_POINTER_RELEASE, x_fraction, y_fraction);
}

START_TEST(reaching_tracks_dragged_target_under_load) {
    mbs_lab *lab = lab_open("reaching");
    lab_run(lab, "");
    send_pointer(lab, MBS_POINTER_PRESS, 0.6, 0.6);
    send_pointer(lab, MBS_POINTER_DRAG, 0.7, 0.3);
    send_pointer(lab, MBS_POINTER_RELEASE, 0.7, 0.3);
    lab_run(lab, "frame 400");
    ck_assert_double_gt(get_last_row(lab, "target")[1], 1);
    ck_assert_double_lt(*get_last_row(lab, "distance"), 0.02);
    const double torque = get_last_row(lab, "action")[1];
    lab_run(lab, "load, frame 800");
    ck_assert_double_eq_tol(get_last_row(lab, "action")[1], torque - 0.5, 0.02);
    ck_assert_double_lt(*get_last_row(lab, "distance"), 0.02);
    lab_run(lab, "lesson agent-reaching 5");
    ck_assert_double_gt(*get_last_row(lab, "distance"), 1);
    mbs_lab_handle_key(lab, "e");
    lab_run(lab, "frame 1000");
    ck_assert_double_lt(*get_last_row(lab, "distance"), 0.05);
    lab_run(lab, "open reaching, unlight, frame 300");
    assert_near(get_last_row(lab, "hand"), 0.01, 1, 1);
    mbs_lab_free(lab);
}
END_TEST

static double get_max_hand_x(const mbs_lab *lab) {
    double maximum = -INFINITY;
    for (int step = 0; step > -100; step--) {
        maximum = fmax(maximum, *get_step_row(mbs_scene_get_agent(lab->scene), "hand", step));
    }
    return maximum;
}

START_TEST(writing_follows_points_and_requires_proprioception) {
    mbs_lab *lab = lab_open("writing");
    lab_run(lab, "frame 220");
    const double baseline = get_max_hand_x(lab);
    lab_run(lab, "touch 1.4 0.9, drag 1.7 0.7, frame 440");
    ck_assert_double_gt(get_max_hand_x(lab), baseline + 0.1);
    lab_run(lab, "numb, frame 800");
    ck_assert_double_lt(get_max_hand_x(lab), 1.02);
    lab_run(lab, "switching");
    ck_assert_uint_eq(mbs_agent_find_series(mbs_scene_get_agent(lab->scene), "units")->width, 8);
    mbs_lab_free(lab);
}
END_TEST

START_TEST(observing_responds_to_reversal_and_vision_off) {
    mbs_lab *lab = lab_open("observing");
    lab_run(lab, "frame 200");
    const double baseline = get_max_hand_x(lab);
    const double gap = compute_distance(get_last_row(lab, "hand"), get_last_row(lab, "believed_hand"));
    lab_run(lab, "reverse, frame 500");
    ck_assert_double_gt(fabs(get_max_hand_x(lab) - baseline), 0.05);
    lab_run(lab, "blind, frame 700");
    ck_assert_double_gt(compute_distance(get_last_row(lab, "hand"), get_last_row(lab, "believed_hand")), 10 * gap);
    mbs_lab_free(lab);
}
END_TEST

START_TEST(saccades_track_rotation_and_decay_without_vision) {
    mbs_lab *lab = lab_open("saccades");
    lab_run(lab, "frame 60");
    click_world(lab, 0.25, 0.5);
    lab_run(lab, "frame 252");
    ck_assert_double_gt(get_last_row(lab, "belief")[MBS_FACE_SIDEWAYS], 0.7);
    lab_run(lab, "face inverted, frame 444");
    const double belief = get_last_row(lab, "belief")[MBS_FACE_INVERTED];
    ck_assert_double_gt(belief, 0.7);
    lab_run(lab, "blind, frame 636");
    ck_assert_double_lt(get_last_row(lab, "belief")[MBS_FACE_INVERTED], belief - 0.05);
    mbs_lab_free(lab);
}
END_TEST

START_TEST(duet_diverges_without_hearing) {
    double gaps[2];
    for (int wall = 0; wall < 2; wall++) {
        mbs_lab *lab = lab_open("duet");
        lab_run(lab, wall ? "soundproof, frame 254" : "frame 254");
        gaps[wall] = 0;
        for (int step = 65; step <= 128; step++) {
            const double *slow = get_step_row(mbs_scene_get_agent(lab->scene), "slow_state", step);
            gaps[wall] += fabs(slow[0] - slow[1]);
        }
        mbs_lab_free(lab);
    }
    ck_assert_double_lt(gaps[0], gaps[1] / 2);
}
END_TEST

START_TEST(weather_edits_apply_immediately_and_are_saved) {
    mbs_lab *lab = lab_open("weather");
    lab_run(lab, "frame 420");
    const mbs_agent *agent = mbs_scene_get_agent(lab->scene);
    click_world(lab, 0.5, 0.8);
    ck_assert_str_eq(agent->setup.config.weather.lawn, "wet wet ? wet dry");
    ck_assert_double_gt(*get_step_row(agent, "smoothed", 3), 0.5);
    lab_run(lab, "sprinkler");
    assert_near(get_step_row(agent, "filtered", 1), 1e-12, 0.56 / (0.56 + 0.3 * 0.75));
    lab_expect_error(lab, "set weather.lawn damp");
    lab_run(lab, "");
    assert_near(get_step_row(agent, "wet", 1), 0, 1, 1);

    mbs_lab_execute_command(lab, "save setup");
    g_autofree char *saved = find_file_with_extension(".log");
    mbs_lab *reopened = lab_open(saved);
    lab_run(reopened, "frame 420");
    assert_near(get_last_row(reopened, "smoothed"), 0, *get_last_row(lab, "smoothed"));
    mbs_lab_free(reopened);
    mbs_lab_free(lab);
}
END_TEST

START_TEST(tmaze_matches_its_lesson) {
    // Whether the trial that ends each step began at the cue, which is move 4.
    static const bool cued[] = {true, true, false, true, true, false};
    mbs_lab *lab = lab_open("tmaze");
    click_world(lab, 0.2, 0.5);
    lab_run(lab, "frame 192");
    assert_near(get_last_row(lab, "moves"), 0, 4, 2);
    for (size_t step = 0; step < G_N_ELEMENTS(cued); step++) {
        lab_run(lab, step == 0 ? "lesson agent-tmaze 1" : "next");
        ck_assert_int_eq(*get_last_row(lab, "moves") == 4, cued[step]);
    }
    mbs_lab_free(lab);
}
END_TEST

static int count_walls(const mbs_lab *lab) {
    int walls = 0;
    const double *visits = get_last_row(lab, "visits");
    for (int cell = 0; cell < MAZE_ROWS * MAZE_COLUMNS; cell++) {
        walls += isnan(visits[cell]) != 0;
    }
    return walls;
}

START_TEST(added_walls_block_the_runner) {
    mbs_lab *lab = lab_open("maze");
    const int walls = count_walls(lab);
    click_world(lab, 0.5, 0.5);
    ck_assert_int_eq(abs(count_walls(lab) - walls), 1);

    // A line of walls down column 6.
    lab_run(lab, "open maze maze.pace=1, set maze.pace 1000");
    for (int row = 1; row < MAZE_ROWS; row += 2) {
        g_autofree char *command = g_strdup_printf("touch 6 %d", row);
        if (!isnan(get_last_row(lab, "visits")[row * MAZE_COLUMNS + 6])) {
            mbs_lab_execute_command(lab, command);
        }
    }
    lab_run(lab, "frame 10");
    ck_assert_double_eq(get_last_row(lab, "place")[2], 10002);
    for (int row = 1; row < MAZE_ROWS; row += 2) {
        ck_assert_double_eq(get_last_row(lab, "visits")[row * MAZE_COLUMNS + 7], 0);
    }
    lab_run(lab, "blind, step");
    assert_near(get_last_row(lab, "believed_view"), 0.01, 0.5, 0.5, 0.5);
    mbs_lab_free(lab);
}
END_TEST

START_TEST(model_file_runs_with_observations_disabled) {
    mbs_lab *lab = lab_open(SOURCE_DIR "/runs/models/thermostat.json");
    lab_run(lab, "frame 100");
    ck_assert_double_gt(*get_last_row(lab, "surprise"), 0.01);
    lab_run(lab, "isolate, frame 200");
    ck_assert(isnan(*get_last_row(lab, "outcome")));
    assert_near(get_last_row(lab, "surprise"), 1e-12, 0);
    mbs_lab_free(lab);
}
END_TEST

DEFINE_SUITE(agent_scenes, reaching_tracks_dragged_target_under_load,
             writing_follows_points_and_requires_proprioception, observing_responds_to_reversal_and_vision_off,
             saccades_track_rotation_and_decay_without_vision, duet_diverges_without_hearing,
             weather_edits_apply_immediately_and_are_saved, tmaze_matches_its_lesson, added_walls_block_the_runner,
             model_file_runs_with_observations_disabled)
