// Rendering: layout, tile caching, rasterisation and `mbsoup render`.
#include "lab/lab_helpers.h"

#include <math.h>

static void assert_tiles_disjoint(mbs_lab *lab, int width, int height) {
    mbs_lab_paint(lab, width, height, nullptr);
    for (size_t i = 0; i < lab->ui->tiles->len; i++) {
        const cairo_rectangle_int_t a = g_array_index(lab->ui->tiles, mbs_tile, i).pixels;
        for (size_t j = 0; j < i; j++) {
            const cairo_rectangle_int_t b = g_array_index(lab->ui->tiles, mbs_tile, j).pixels;
            if (a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height) {
                ck_abort_msg("%s: tiles %zu and %zu overlap at %dx%d", lab->scene->name, j, i, width, height);
            }
        }
    }
}

START_TEST(tiles_are_disjoint_at_any_size) {
    static const int sizes[][2] = {{1280, 720}, {1024, 768}, {1367, 771}, {3440, 1440}, {3840, 2160}, {700, 1100}};
    static const char *const states[] = {"play 150,show matrix,inspect 3,lesion 5", "help", "browse",
                                         "lesson 4,show settings", "theme projector,predict 1"};
    mbs_lab *lab = lab_open("lantern");
    for (size_t state = 0; state < G_N_ELEMENTS(states); state++) {
        lab_run(lab, states[state]);
        mbs_lab_execute_command(lab, "nonsense, for the error's bar");
        for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
            assert_tiles_disjoint(lab, sizes[i][0], sizes[i][1]);
        }
    }
    mbs_lab_free(lab);
}

static bool is_on_screen(const mbs_lab *lab, const char *command) {
    for (guint i = 0; i < lab->ui->controls->len; i++) {
        if (strcmp(g_array_index(lab->ui->controls, mbs_control, i).command, command) == 0) {
            return true;
        }
    }
    return false;
}

static void assert_actions_reachable(mbs_lab *lab) {
    lab_run(lab, "show buttons");
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound); i++) {
        const mbs_action *action = bound.action;
        if (action->label == nullptr) {
            continue;
        }
        ck_assert_msg(action->key != nullptr && action->help != nullptr, "'%s' lacks a key or help", action->command);
        ck_assert_msg(g_hash_table_add(keys, (void *)action->key), "%s: the key %s is used twice", lab->scene->name,
                      action->key);
        g_autofree char *command = mbs_action_get_command(bound);
        while (!is_on_screen(lab, command) && lab->has_more_rows) {
            lab_run(lab, "scroll 1");
        }
        ck_assert_msg(is_on_screen(lab, command) || strcmp(action->group, MBS_GROUP_LESSON) == 0,
                      "%s: '%s' has no button", lab->scene->name, command);
    }
}

START_TEST(every_action_has_button_and_unique_key) {
    for (const mbs_scene_kind *const *kind = mbs_scene_kinds; *kind != nullptr; kind++) {
        mbs_scene_info info;
        for (size_t i = 0; (*kind)->get_info(i, &info); i++) {
            mbs_lab *lab = lab_open(info.name);
            assert_tiles_disjoint(lab, 1280, 720);
            assert_actions_reachable(lab);
            mbs_lab_free(lab);
        }
    }
}

static GBytes *copy_pixels(cairo_surface_t *image) {
    return g_bytes_new(cairo_image_surface_get_data(image),
                       (size_t)cairo_image_surface_get_stride(image) * (size_t)cairo_image_surface_get_height(image));
}

START_TEST(incremental_paint_matches_full_paint) {
    static const char *const changes[] = {"play 140",
                                          "show edges",
                                          "inspect 9",
                                          "hide chemistry,show matrix",
                                          "lesion active,play 3",
                                          "theme light",
                                          "help",
                                          "close page",
                                          "show settings",
                                          "set soup.noise 2,scroll 2",
                                          "lesson 1",
                                          "next",
                                          "open huygens",
                                          "open flow,stop gradient",
                                          "open flow,stop noise"};
    mbs_lab *lab = lab_open("lantern");
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        lab_run(lab, changes[i]);
        g_autoptr(GBytes) incremental = copy_pixels(lab->ui->image);
        const GArray *damage = nullptr;
        mbs_lab_paint(lab, 1280, 720, &damage);
        ck_assert_uint_eq(damage->len, 0);
        g_clear_pointer(&lab->ui->image, cairo_surface_destroy);
        g_autoptr(GBytes) full = copy_pixels(mbs_lab_paint(lab, 1280, 720, nullptr));
        ck_assert_msg(g_bytes_equal(incremental, full), "stale pixels after '%s'", changes[i]);
    }
    mbs_lab_free(lab);
}

// Computes the area, centroid x and centroid y of the white pixels.
static void measure_coverage(const mbs_raster *raster, double moments[3]) {
    moments[0] = moments[1] = moments[2] = 0;
    for (int y = 0; y < raster->height; y++) {
        for (int x = 0; x < raster->width; x++) {
            const double coverage = (raster->pixels[y * raster->stride + x] & 255) / 255.0;
            moments[0] += coverage;
            moments[1] += coverage * (x + 0.5);
            moments[2] += coverage * (y + 0.5);
        }
    }
    moments[1] /= moments[0];
    moments[2] /= moments[0];
}

START_TEST(markers_and_lines_have_expected_area_and_centroid) {
    uint32_t pixels[40 * 40] = {};
    const mbs_raster raster = {pixels, 40, 40, 40};
    mbs_sprite sprite = {};
    double moments[3];
    mbs_sprite_set(&sprite, MBS_SHAPE_CIRCLE, false, 5);
    mbs_raster_draw_sprite(&raster, &sprite, (const float[]){20.3F, 11.8F}, 0xffffff);
    measure_coverage(&raster, moments);
    ck_assert_double_eq_tol(moments[0], 25 * G_PI, 1.5);
    ck_assert_double_eq_tol(moments[1], 20.3, 0.15);
    ck_assert_double_eq_tol(moments[2], 11.8, 0.15);

    memset(pixels, 0, sizeof pixels);
    const float positions[][2] = {{0, 40}, {NAN, 3}, {1e30F, -1e30F}, {-7, 20}};
    for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
        mbs_raster_draw_sprite(&raster, &sprite, positions[i], 0xffffff);
        mbs_raster_draw_line(&raster, positions[1], positions[i], 2, 0xffffff, 1);
    }
    measure_coverage(&raster, moments);
    ck_assert_double_eq_tol(moments[0], 25 * G_PI / 4, 1.5);

    memset(pixels, 0, sizeof pixels);
    mbs_raster_draw_line(&raster, (const float[]){26, 29}, (const float[]){8, 5}, 2, 0xffffff, 1);
    measure_coverage(&raster, moments);
    ck_assert_double_eq_tol(moments[0], 60, 1);
    ck_assert_double_eq_tol(moments[1], 17, 0.1);
    mbs_sprite_free(&sprite);
}

START_TEST(outline_encloses_only_members) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "hide panels,frame 500");
    const mbs_soup_scene *soup = lab_get_soup_scene(lab);
    const uint8_t *role = mbs_soup_scene_get_roles(soup);
    g_autofree float *positions =
        mbs_camera_project(&soup->camera, mbs_soup_scene_get_frame(soup, MBS_PRIMARY_SOUP), 600, 600);
    cairo_t *cr = cairo_create(lab->ui->image);
    mbs_append_outline(cr, positions, role, 128, MBS_ROLE_SENSORY, 1.1 * mbs_camera_get_scale(&soup->camera, 600, 600),
                       (const double[]){600, 600});
    for (size_t i = 0; i < 128; i++) {
        ck_assert_int_eq(cairo_in_fill(cr, positions[2 * i], positions[2 * i + 1]), role[i] != MBS_ROLE_EXTERNAL);
    }
    cairo_destroy(cr);
    mbs_lab_free(lab);
}

static bool are_files_equal(const char *first, const char *second) {
    return run_command((const char *const[]){"cmp", "-s", first, second, nullptr}).status == 0;
}

START_TEST(render_is_deterministic_and_never_overwrites) {
    static const char *const cases[][3] = {{"a.png", "1", "1"}, {"b.png", "1", "2"}, {"c.png", "2", "1"}};
    g_unsetenv("DISPLAY");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const program_result result =
            run_program("render", "--out", cases[i][0], "--seed", cases[i][1], "--threads", cases[i][2], "--frame",
                        "300", "--do", "lesion sensory", "--do", "play 40");
        ck_assert_msg(result.status == 0, "%s", result.err);
    }
    ck_assert(are_files_equal("a.png", "b.png") && !are_files_equal("a.png", "c.png"));
    ck_assert_int_eq(run_program("render", "--out", "a.png").status, 2);
    ck_assert(are_files_equal("a.png", "b.png"));
    ck_assert_int_eq(run_program("render", "--out", "a.svg").status, 2);
    ck_assert_int_eq(run_program("render", "--out", "d.png", "--size", "99999x9").status, 2);
    ck_assert_int_eq(run_program("render", "--out", "d.png", "--do", "nonsense").status, 2);
    ck_assert(!g_file_test("d.png", G_FILE_TEST_EXISTS));
}

START_TEST(render_records_video_or_reports_missing_ffmpeg) {
    const program_result result =
        run_program("render", "--out", "-a film é.mp4", "--size", "321x181", "--set", "time.frames=20");
    ck_assert_msg(result.status == 0, "%s", result.err);
    const program_result probed =
        run_command((const char *const[]){"ffprobe", "-v", "error", "-show_entries", "stream=width,height,nb_frames",
                                          "-of", "csv=p=0", "./-a film é.mp4", nullptr});
    ck_assert_str_eq(probed.out, "322,182,11\n");

    g_setenv("PATH", "/nowhere", TRUE);
    const program_result missing = run_program("render", "--out", "none.webm");
    ck_assert_int_eq(missing.status, 1);
    assert_contains(missing.err, "needs the program ffmpeg");
    ck_assert_ptr_null(find_file_with_extension(".webm"));
}

DEFINE_SUITE(lab_rendering, tiles_are_disjoint_at_any_size, every_action_has_button_and_unique_key,
             incremental_paint_matches_full_paint, markers_and_lines_have_expected_area_and_centroid,
             outline_encloses_only_members, render_is_deterministic_and_never_overwrites,
             render_records_video_or_reports_missing_ffmpeg)
