#include "lab/lab_helpers.h"

mbs_lab *lab_open(const char *name) {
    mbs_error error;
    mbs_lab *lab = mbs_lab_new(&(mbs_lab_options){.synchronous = true});
    assert_ok(mbs_lab_open(lab, name, (const char *const[]){nullptr}, &error));
    mbs_lab_execute_command(lab, "pause");
    return lab;
}

void lab_run(mbs_lab *lab, const char *commands) {
    mbs_error error;
    g_auto(GStrv) list = g_strsplit(commands, ",", -1);
    for (char **command = list; *command != nullptr; command++) {
        mbs_lab_queue_command(lab, *command);
    }
    mbs_lab_disable_pacing(lab);
    do {
        assert_ok(mbs_lab_advance(lab, 0, &error));
    } while (mbs_lab_get_status(lab).script_pending);
    mbs_lab_paint(lab, 1280, 720, nullptr);
}

const char *lab_expect_error(mbs_lab *lab, const char *command) {
    mbs_lab_execute_command(lab, command);
    ck_assert_msg(lab->failed, "'%s' was accepted", command);
    lab->failed = false;
    return lab->message->str;
}

mbs_soup_scene *lab_get_soup_scene(const mbs_lab *lab) {
    return (mbs_soup_scene *)lab->scene;
}

const mbs_soup_state *lab_get_state(const mbs_lab *lab, size_t soup) {
    return mbs_timeline_get_state(&lab_get_soup_scene(lab)->timelines[soup], lab->scene->current_frame);
}

void lab_find_control(const mbs_lab *lab, const char *command, double position[2]) {
    for (guint i = 0; i < lab->ui->controls->len; i++) {
        const mbs_control *control = &g_array_index(lab->ui->controls, mbs_control, i);
        if (strcmp(control->command, command) == 0) {
            position[0] = (control->rect.x + control->rect.width / 2) * lab->ui->scale;
            position[1] = (control->rect.y + control->rect.height / 2) * lab->ui->scale;
            return;
        }
    }
    ck_abort_msg("no control gives '%s'", command);
}

void lab_find_particle(const mbs_lab *lab, uint32_t particle, double position[2]) {
    const mbs_soup_scene *soup = lab_get_soup_scene(lab);
    const mbs_rect viewport = soup->viewports[MBS_PRIMARY_SOUP];
    g_autofree float *positions = mbs_camera_project(&soup->camera, mbs_soup_scene_get_frame(soup, MBS_PRIMARY_SOUP),
                                                     viewport.width, viewport.height);
    position[0] = (viewport.x + positions[2 * (size_t)particle]) * lab->ui->scale;
    position[1] = (viewport.y + positions[2 * (size_t)particle + 1]) * lab->ui->scale;
}

void assert_same_state(const mbs_soup_state *actual, const mbs_soup_state *expected) {
    const size_t count = actual->particle_count;
    ck_assert_uint_eq(count, expected->particle_count);
    ck_assert_int_eq(actual->frame, expected->frame);
    ck_assert_mem_eq(actual->position, expected->position, 2 * count * sizeof(double));
    ck_assert_mem_eq(actual->velocity, expected->velocity, 2 * count * sizeof(float));
    ck_assert_mem_eq(actual->chemistry, expected->chemistry, 3 * count * sizeof(float));
    ck_assert_mem_eq(actual->closed, expected->closed, count);
}

char *find_file_with_extension(const char *extension) {
    g_autoptr(GDir) directory = g_dir_open(".", 0, nullptr);
    for (const char *name; (name = g_dir_read_name(directory)) != nullptr;) {
        if (g_str_has_suffix(name, extension) && name[0] != '.') {
            return g_strdup(name);
        }
    }
    return nullptr;
}
