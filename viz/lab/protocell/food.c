// The position of the moving food source.
#include "lab/protocell/protocell_scene.h"

double mbs_protocell_scene_get_parameter(const mbs_protocell_scene *self, const char *key) {
    char text[MBS_PARAM_TEXT_SIZE] = "";
    (void)mbs_setup_get_value(&self->setup, key, text, nullptr);
    return g_ascii_strtod(text, nullptr);
}

const char *const mbs_protocell_food_keys[] = {"model.food_x", "model.food_y"};

double mbs_protocell_scene_compute_food_travel(const mbs_protocell_scene *self) {
    return self->food_speed * (double)self->scene.current_frame * self->setup.soup.frame;
}

void mbs_protocell_scene_locate_food(const mbs_protocell_scene *self, double position[2]) {
    const double box_size = mbs_soup_get_box_size(&self->setup.soup);
    for (size_t axis = 0; axis < 2; axis++) {
        position[axis] = mbs_apply_minimum_image(
            box_size, box_size * mbs_protocell_scene_get_parameter(self, mbs_protocell_food_keys[axis]) +
                          mbs_protocell_scene_compute_food_travel(self));
    }
}
