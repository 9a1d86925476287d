// What a class does in the laboratory: the first screen, undo, predictions, painting, and keys.
#include "lab/lab_helpers.h"

#include "lab/agent_scene.h"
#include "lab/soup/prediction.h"
#include "plot/model.h"
#include "report/agents/charts.h"

static void click(mbs_lab *lab, const double position[2]) {
    mbs_lab_handle_pointer(lab, (mbs_pointer_event){MBS_POINTER_PRESS, position[0], position[1]});
    mbs_lab_handle_pointer(lab, (mbs_pointer_event){MBS_POINTER_RELEASE, position[0], position[1]});
    lab_run(lab, "");
}

static void click_control(mbs_lab *lab, const char *command) {
    double position[2];
    lab_find_control(lab, command, position);
    click(lab, position);
}

static void run_as_user(mbs_lab *lab, const char *command) {
    mbs_lab_execute_command(lab, command);
    ck_assert_msg(!lab->failed, "%s: %s", command, lab->message->str);
    lab_run(lab, "");
}

// Returns the figure of a panel of the primary soup.
static mbs_figure *create_panel_figure(const mbs_lab *lab, const char *name) {
    mbs_view views[MBS_MAX_SCENE_SOUPS];
    mbs_analyses_get_views(lab_get_soup_scene(lab), mbs_find_panel_plugin(name), views);
    return mbs_view_plugins[mbs_find_panel_plugin(name)]->create_figure(&views[MBS_PRIMARY_SOUP]);
}

START_TEST(first_screen_has_few_controls_and_no_plots) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "frame 300");
    ck_assert_uint_le(lab->ui->controls->len, 24);
    ck_assert_ptr_null(memchr(lab_get_soup_scene(lab)->panels, true, MBS_MAX_VIEW_PLUGINS));
    click_control(lab, "lesion sensory");
    ck_assert(lab_get_soup_scene(lab)->panels[mbs_find_panel_plugin("prediction")]);
    ck_assert_uint_eq(lab->scene->mark_count, 1);
    ck_assert_double_eq(lab->scene->marks[0], 300);
    click_control(lab, "heal");
    ck_assert_uint_eq(lab->scene->mark_count, 0);
    click_control(lab, "show buttons");
    click_control(lab, "show trails");
    ck_assert(lab_get_soup_scene(lab)->overlays[MBS_SHOW_TRAILS]);
    mbs_lab_free(lab);
}

static void assert_has_thumbnail(void *, const mbs_widget *widget) {
    ck_assert_msg(!g_str_has_prefix(widget->button->command, "open '") || strcmp(widget->heading, "Files") == 0 ||
                      widget->button->thumbnail != nullptr,
                  "%s has no thumbnail; run scripts/make-thumbnails", widget->button->label);
}

START_TEST(scenes_have_thumbnails_linked_to_lessons) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "browse");
    mbs_lab_list_widgets(lab, MBS_REGION_OPEN, assert_has_thumbnail, nullptr);
    click_control(lab, "lesson agent-tmaze");
    ck_assert_str_eq(lab->scene->name, "tmaze");
    ck_assert_uint_eq(mbs_lab_get_status(lab).step, 1);
    mbs_lab_free(lab);
}

START_TEST(undo_restores_the_run_that_healing_discarded) {
    mbs_lab *expected = lab_open("lantern");
    mbs_lab *lab = lab_open("lantern");
    lab_run(expected, "hide panels,frame 100,lesion active,play 60");
    lab_run(lab, "hide panels,frame 100,lesion active,play 60,frame 120");
    run_as_user(lab, "heal");
    run_as_user(lab, "zoom in");
    ck_assert_int_eq(lab->scene->last_frame, 120);
    run_as_user(lab, "undo");
    ck_assert_int_eq(lab->scene->current_frame, 120);
    ck_assert_int_eq(lab->scene->last_frame, 160);
    run_as_user(lab, "frame 160");
    assert_same_state(lab_get_state(lab, MBS_PRIMARY_SOUP), lab_get_state(expected, MBS_PRIMARY_SOUP));
    run_as_user(lab, "redo");
    ck_assert_int_eq(lab->scene->last_frame, 120);
    ck_assert_uint_eq(mbs_soup_scene_count_soups(lab_get_soup_scene(lab)), 1);

    // A slider's values are one entry, and so is opening another scene.
    run_as_user(lab, "set soup.noise 1");
    run_as_user(lab, "set soup.noise 2");
    run_as_user(lab, "open flow");
    run_as_user(lab, "undo");
    ck_assert_double_eq(lab_get_soup_scene(lab)->setup.soup.noise, 2);
    run_as_user(lab, "undo");
    ck_assert_double_eq(lab_get_soup_scene(lab)->setup.soup.noise, 1.0 / 16);

    run_as_user(lab, "save log");
    g_autofree char *log = find_file_with_extension(".log");
    run_as_user(expected, "pause");
    mbs_lab_handle_file_drop(expected, log);
    lab_run(expected, "");
    assert_same_state(lab_get_state(lab, MBS_PRIMARY_SOUP), lab_get_state(expected, MBS_PRIMARY_SOUP));
    mbs_lab_free(lab);
    mbs_lab_free(expected);
}

START_TEST(painting_sets_the_internal_states) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "frame 400");
    const mbs_blanket *blanket = &lab_get_soup_scene(lab)->analyses.blanket;
    const uint32_t particle = blanket->partition.members[MBS_ROLE_EXTERNAL][0];
    click_control(lab, "tool inside");
    double position[2];
    lab_find_particle(lab, particle, position);
    click(lab, position);
    lab_run(lab, "play 40");
    ck_assert_int_eq(blanket->partition.role[particle], MBS_ROLE_INTERNAL);
    ck_assert_uint_gt(blanket->partition.count[MBS_ROLE_SENSORY], 0);
    ck_assert_uint_eq(mbs_separation_find(&blanket->graph, &blanket->partition).direct_count, 0);
    click(lab, (const double[]){lab->scene_area.x + 5, lab->scene_area.y + 60});
    ck_assert_int_eq(blanket->partition.role[particle], MBS_ROLE_EXTERNAL);
    assert_contains(lab_expect_error(lab, "inside 128"), "128");
    mbs_lab_free(lab);
}

// Returns the mean rise of q3 in the last 3 frames, over the particles with x in [left, right).
static double compute_mean_rise(const mbs_lab *lab, double left, double right) {
    const mbs_timeline *timeline = &lab_get_soup_scene(lab)->timelines[MBS_PRIMARY_SOUP];
    const mbs_frame *now = mbs_timeline_get_frame(timeline, lab->scene->current_frame);
    const mbs_frame *earlier = mbs_timeline_get_frame(timeline, lab->scene->current_frame - 3);
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < now->particle_count; i++) {
        const bool inside = now->position[2 * i] >= left && now->position[2 * i] < right;
        sum += inside ? now->chemistry[3 * i + 2] - earlier->chemistry[3 * i + 2] : 0;
        count += inside;
    }
    return sum / count;
}

START_TEST(flash_spreads_from_the_light) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "lesson 3 2");
    ck_assert_double_gt(compute_mean_rise(lab, MBS_LIGHT_EDGE, INFINITY), 2);
    ck_assert_double_gt(compute_mean_rise(lab, 0, MBS_LIGHT_EDGE), 0.4);
    ck_assert_double_lt(compute_mean_rise(lab, -INFINITY, -2), 0.4);
    lab_run(lab, "open friston2013,pause");
    assert_contains(lab_expect_error(lab, "flash"), "no light");
    mbs_lab_free(lab);
}

static double compute_ghost_error(const mbs_lab *lab, size_t soup) {
    mbs_view views[MBS_MAX_SCENE_SOUPS];
    mbs_analyses_get_views(lab_get_soup_scene(lab), mbs_find_panel_plugin("prediction"), views);
    g_autofree float *ghosts = mbs_prediction_compute_ghosts(&views[soup]);
    const mbs_frame *frame = mbs_view_get_frame(&views[soup]);
    double sum_squares = 0;
    for (size_t i = 0; i < 2 * (size_t)frame->particle_count; i++) {
        sum_squares += isnan(ghosts[i]) ? 0 : pow(ghosts[i] - frame->position[i], 2);
    }
    return sqrt(sum_squares);
}

START_TEST(ghosts_stop_following_in_a_blinded_soup) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "lesson 4 2");
    ck_assert_double_gt(compute_ghost_error(lab, MBS_PRIMARY_SOUP), 2 * compute_ghost_error(lab, MBS_TWIN_SOUP));
    mbs_lab_free(lab);
}

START_TEST(prediction_is_final_and_steps_are_reachable) {
    write_file("quiz.ini", "[lesson]\ntitle = Q\n[one]\ndo = open flow\nask = Which?\nchoices = A | B\nanswer = 2\n"
                           "[two]\ndo = play 3\n[three]\ndo = play 4\n");
    mbs_lab *lab = lab_open("quiz.ini");
    lab_run(lab, "");
    click_control(lab, "predict 1");
    ck_assert_uint_eq(mbs_lab_get_status(lab).step, 2);
    click_control(lab, "goto 1");
    click_control(lab, "predict 2");
    g_autofree char *feedback = mbs_lab_format_feedback(lab);
    ck_assert_str_eq(feedback, "You predicted “A”. The answer is “B”.");
    click_control(lab, "goto 3");
    ck_assert_int_eq(lab->scene->current_frame, 7);
    assert_contains(lab_expect_error(lab, "predict 1"), "question");
    write_file(
        "bad.ini",
        "[lesson]\ntitle = Q\n[one]\ndo = open flow\nask = Which?\nchoices = A | B\nanswer = 3\n[two]\nsay = x\n");
    assert_contains(lab_expect_error(lab, "lesson bad.ini"), "step 1: a question needs");
    mbs_lab_free(lab);
}

START_TEST(lesson_key_keeps_the_step_and_suits_the_scene) {
    mbs_lab *lab = lab_open("weather");
    static const char *const keys[] = {"F5", "Right", "F5", "Escape", "F5", "End", "F5"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        mbs_lab_handle_key(lab, keys[i]);
        ck_assert_str_eq(lab->scene->name, "weather");
        ck_assert_uint_eq(mbs_lab_get_status(lab).step, i == 0 ? 1 : strcmp(keys[i], "End") == 0 ? 0 : 2);
    }
    mbs_lab_free(lab);
}

START_TEST(keystrokes_ignore_layout_and_repeats) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "");
    mbs_lab_handle_keystroke(lab, "е", "T", false);
    ck_assert(lab_get_soup_scene(lab)->overlays[MBS_SHOW_TRAILS]);
    mbs_lab_handle_keystroke(lab, "F12", "F12", true);
    ck_assert_ptr_null(find_file_with_extension(".png"));
    mbs_lab_handle_keystroke(lab, "Ctrl+Ы", "S", false);
    g_autofree char *setup = find_file_with_extension(".ini");
    ck_assert_ptr_nonnull(setup);
    mbs_lab_handle_keystroke(lab, "/", "/", false);
    mbs_lab_handle_keystroke(lab, "е", "T", true);
    ck_assert_str_eq(lab->prompt->str, "е");
    mbs_lab_free(lab);
}

START_TEST(saved_setup_and_state_reopen) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "seed 7,save setup,play 20");
    g_autofree char *setup = find_file_with_extension(".ini");
    lab_run(lab, "save state");
    g_autofree char *state = find_file_with_extension(".csv");
    mbs_lab *reopened = lab_open(setup);
    lab_run(reopened, "play 20");
    assert_same_state(lab_get_state(reopened, MBS_PRIMARY_SOUP), lab_get_state(lab, MBS_PRIMARY_SOUP));
    assert_contains(run_program("simulate", setup, "--set", "time.frames=1", "--final-state", "end.txt").err, "seed 7");

    mbs_lab_handle_file_drop(reopened, state);
    ck_assert_msg(!reopened->failed, "%s", reopened->message->str);
    ck_assert_mem_eq(lab_get_state(reopened, MBS_PRIMARY_SOUP)->position,
                     lab_get_state(lab, MBS_PRIMARY_SOUP)->position, 256 * sizeof(double));
    ck_assert_double_eq(lab_get_soup_scene(reopened)->setup.soup.light, 16);
    mbs_lab_free(reopened);
    mbs_lab_free(lab);
}

START_TEST(lesion_closes_every_displayed_creature) {
    mbs_lab *lab = lab_open("archipelago");
    lab_run(lab, "set soup.particles 400,frame 400");
    const mbs_soup_scene *scene = lab_get_soup_scene(lab);
    const mbs_creatures *creatures = &scene->analyses.creatures;
    g_autofree bool *has_blanket = g_new0(bool, creatures->group_count);
    for (size_t i = 0; i < 400; i++) {
        has_blanket[creatures->group[i]] |=
            creatures->role[i] == MBS_ROLE_ACTIVE || creatures->role[i] == MBS_ROLE_SENSORY;
    }
    g_autofree uint8_t *roles = g_memdup2(mbs_soup_scene_get_roles(scene), 400);
    ck_assert_ptr_nonnull(memchr(roles, MBS_ROLE_SENSORY, 400));
    lab_run(lab, "lesion sensory");
    for (size_t i = 0; i < 400; i++) {
        ck_assert(roles[i] != MBS_ROLE_INTERNAL || has_blanket[creatures->group[i]]);
        ck_assert_int_eq(lab_get_state(lab, MBS_PRIMARY_SOUP)->closed[i], roles[i] == MBS_ROLE_SENSORY);
    }
    mbs_lab_free(lab);
}

START_TEST(plots_neither_magnify_noise_nor_clip) {
    mbs_lab *lab = lab_open("quench");
    lab_run(lab, "show prediction,frame 2048");
    mbs_figure *figure = create_panel_figure(lab, "chemistry");
    ck_assert_double_le(mbs_figure_get_panel(figure, 0)->y.low, 0);
    mbs_figure_free(figure);
    figure = create_panel_figure(lab, "prediction");
    const mbs_panel *panel = mbs_figure_get_panel(figure, 0);
    ck_assert_ptr_null(strstr(panel->spec.title, "-0.00"));
    ck_assert(panel->y.tight_low >= panel->spec.y.min && panel->y.tight_high <= panel->spec.y.max);
    mbs_figure_free(figure);
    mbs_lab_free(lab);
}

START_TEST(agents_can_be_rewound_and_flag_other_senses) {
    mbs_lab *lab = lab_open("reaching");
    lab_run(lab, "frame 40,blind,frame 80");
    mbs_figure *figure =
        mbs_agent_create_figure(&mbs_free_energy_chart, &(mbs_agent_view){mbs_scene_get_agent(lab->scene), 1});
    assert_contains(mbs_panel_get_layer(mbs_figure_get_panel(figure, 0), 1)->style.label, "not comparable");
    mbs_figure_free(figure);
    click_control(lab, "frame");
    ck_assert_int_le(ABS(lab->scene->current_frame - lab->scene->frame_count / 2), 1);
    mbs_lab_free(lab);
}

START_TEST(projector_shows_one_plot_with_enough_contrast) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "theme projector,show matrix");
    const guint tile_count = lab->ui->tiles->len;
    lab_run(lab, "show chemistry,show integrity");
    ck_assert_uint_eq(lab->ui->tiles->len, tile_count);
    // WCAG's minimum contrast for graphics is 3.
    const mbs_rgb rgb = mbs_theme_get_rgb(MBS_THEME_LIGHT, MBS_COLOUR_SENSORY);
    ck_assert_double_ge(1.05 / (0.2126 * pow(rgb.r, 2.2) + 0.7152 * pow(rgb.g, 2.2) + 0.0722 * pow(rgb.b, 2.2) + 0.05),
                        3);
    mbs_lab_free(lab);
}

DEFINE_SUITE(classroom, first_screen_has_few_controls_and_no_plots, scenes_have_thumbnails_linked_to_lessons,
             undo_restores_the_run_that_healing_discarded, painting_sets_the_internal_states,
             flash_spreads_from_the_light, ghosts_stop_following_in_a_blinded_soup,
             prediction_is_final_and_steps_are_reachable, lesson_key_keeps_the_step_and_suits_the_scene,
             keystrokes_ignore_layout_and_repeats, saved_setup_and_state_reopen, lesion_closes_every_displayed_creature,
             plots_neither_magnify_noise_nor_clip, agents_can_be_rewound_and_flag_other_senses,
             projector_shows_one_plot_with_enough_contrast)
