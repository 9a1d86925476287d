#include "lab/lab_helpers.h"

#include "analysis/behaviour/behaviour.h"
#include "analysis/cells/cells.h"
#include "lab/protocell/protocell_scene.h"
#include "mbsoup/setup_file.h"

static mbs_experiment *run_protocell(const char *const *settings) {
    mbs_error error;
    mbs_setup setup;
    assert_ok(mbs_setup_load("protocell", &setup, &error));
    for (; *settings != nullptr; settings += 2) {
        assert_ok(mbs_setup_set_value(&setup, settings[0], settings[1], &error));
    }
    mbs_experiment *experiment = nullptr;
    assert_ok(mbs_experiment_create(&setup, 1, &experiment, &error));
    assert_ok(mbs_experiment_run(experiment, nullptr, &error));
    return experiment;
}

START_TEST(cells_form_estimate_and_follow_the_food) {
    mbs_experiment *experiment =
        run_protocell((const char *const[]){"time.frames", "280", "behaviour.frames", "140", "behaviour.lesion_frames",
                                            "4", "behaviour.repair_frames", "2", nullptr});
    const mbs_cell_statistics *cells = experiment->stage[MBS_STAGE_CELLS].result;
    const mbs_behaviour *behaviour = experiment->stage[MBS_STAGE_BEHAVIOUR].result;
    ck_assert_double_ge(cells->count[cells->series.sample_count - 1], 5);
    ck_assert_double_gt(cells->role_agreement, 0.85);
    ck_assert_double_lt(cells->exposure, 0.06);
    ck_assert_double_gt(behaviour->chemotaxis_index, 0.4);
    ck_assert_double_gt(behaviour->decoding.r[MBS_SOURCE_INSIDE], 0.8);
    ck_assert_msg(behaviour->assays[MBS_ASSAY_CUT].repaired_fraction < 0.3, "a cut must be open after 2 frames");
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        ck_assert_uint_eq(behaviour->assays[role].closed_count, experiment->blanket.partition.count[role]);
    }
    mbs_error error;
    char *text = nullptr;
    assert_ok(mbs_experiment_format_json(experiment, &text, &error));
    json_auto_t *result = json_loads(text, 0, nullptr);
    double index = 0, lesioned_index = 0;
    ck_assert_int_eq(json_unpack(result, "{s:{s:f}, s:{s:{s:f}}}", "behaviour", "chemotaxis_index", &index, "lesions",
                                 "sensory", "chemotaxis_index", &lesioned_index),
                     0);
    ck_assert_double_eq(index, behaviour->chemotaxis_index);
    ck_assert_double_eq(lesioned_index, behaviour->assays[MBS_ROLE_SENSORY].chemotaxis_index);
    mbs_string_free(text);
    mbs_experiment_destroy(experiment);
}

START_TEST(cores_without_adhesion_are_not_cells) {
    mbs_experiment *experiment =
        run_protocell((const char *const[]){"time.frames", "120", "model.adhesion", "0", nullptr});
    ck_assert_int_eq(experiment->blanket.partition.outcome, MBS_BLANKET_NO_CELLS);
    assert_contains(experiment->stage[MBS_STAGE_BEHAVIOUR].skipped, "has 0 cells");
    mbs_experiment_destroy(experiment);
}

static void press_at(mbs_lab *lab, const double point[2], const char *expected_command) {
    mbs_scene *scene = lab->scene;
    const mbs_protocell_scene *self = (mbs_protocell_scene *)scene;
    const mbs_rect rect = self->worlds[0].viewport;
    const double box_size = mbs_soup_get_box_size(&self->setup.soup);
    const mbs_pointer_event event = {
        MBS_POINTER_PRESS, rect.x + rect.width * (0.5 + mbs_apply_minimum_image(box_size, point[0]) / box_size),
        rect.y + rect.height * (0.5 - mbs_apply_minimum_image(box_size, point[1]) / box_size)};
    g_autoptr(GString) command = g_string_new(nullptr);
    scene->kind->handle_pointer(scene, &event, command);
    assert_contains(command->str, expected_command);
    lab_run(lab, command->str);
}

START_TEST(pointer_moves_the_food_and_cuts_one_cell) {
    mbs_lab *lab = lab_open("protocell");
    const mbs_protocell_scene *self = (mbs_protocell_scene *)lab->scene;
    assert_contains(lab_expect_error(lab, "lesion sensory"), "no cell");
    lab_run(lab, "frame 10");
    press_at(lab, (double[]){3, -4}, "food 3 -4");
    lab_run(lab, "set model.food_speed 0.05");
    double point[2];
    mbs_protocell_scene_locate_food(self, point);
    ck_assert_double_lt(hypot(point[0] - 3, point[1] + 4), 1e-6);

    lab_run(lab, "frame 120");
    const mbs_cell_world *world = &self->worlds[0];
    ck_assert_uint_gt(world->cells.cell_count, 0);
    const mbs_frame *before = mbs_history_get_last_frame(world->history);
    mbs_members_find_centre(before, mbs_cells_get_members(&world->cells, 0, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL),
                            point);
    point[0] += 1;
    press_at(lab, point, "cut at");
    const mbs_frame *after = mbs_soup_get_frame(world->soup);
    uint32_t moved_count = 0;
    for (size_t i = 0; i < after->particle_count; i++) {
        if (after->position[2 * i] != before->position[2 * i] && world->cells.role[i] != MBS_ROLE_EXTERNAL) {
            ck_assert(world->cells.cell[i] == 0 && world->cells.role[i] != MBS_ROLE_INTERNAL);
            moved_count++;
        }
    }
    const uint32_t blanket_count = mbs_cells_get_members(&world->cells, 0, MBS_ROLE_ACTIVE, MBS_ROLE_SENSORY).count;
    ck_assert_double_eq_tol((double)moved_count / blanket_count, 1.0 / 3, 0.15);

    lab_run(lab, "lesion active");
    for (uint32_t i = 0; i < after->particle_count; i++) {
        ck_assert_int_eq(mbs_soup_get_frame(self->worlds[1].soup)->closed[i], world->cells.role[i] == MBS_ROLE_ACTIVE);
        ck_assert_int_eq(mbs_soup_get_frame(world->soup)->closed[i], 0);
    }
    mbs_lab_free(lab);
}

DEFINE_SUITE(protocell, cells_form_estimate_and_follow_the_food, cores_without_adhesion_are_not_cells,
             pointer_moves_the_food_and_cuts_one_cell)
