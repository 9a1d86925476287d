// Translates pointer events over a soup into commands.
#include "lab/soup/soup_scene.h"

// In layout units.
constexpr int PICK_RADIUS = 14;
constexpr int MAX_CLICK_TRAVEL = 4;

static double get_scale(const mbs_soup_scene *self) {
    const mbs_rect viewport = self->viewports[self->active_soup];
    return mbs_camera_get_scale(&self->camera, viewport.width, viewport.height);
}

// Rounds to a tenth of a layout unit or finer, to keep the log readable.
static void format_rounded_command(const mbs_soup_scene *self, GString *command, const char *verb, size_t count,
                                   double *numbers) {
    const double resolution = pow(10, ceil(log10(10 * get_scale(self))));
    for (size_t i = 0; i < count; i++) {
        numbers[i] = round(numbers[i] * resolution) / resolution;
    }
    mbs_command_format(command, verb, count, numbers);
}

static void get_pointer_position(const mbs_soup_scene *self, double point[2]) {
    const mbs_rect viewport = self->viewports[self->active_soup];
    point[0] = self->camera.x + (self->pointer[0] - viewport.x - viewport.width / 2) / get_scale(self);
    point[1] = self->camera.y - (self->pointer[1] - viewport.y - viewport.height / 2) / get_scale(self);
}

// Returns the nearest particle within `radius` of the pointer, or MBS_INVALID_INDEX. If `marked` is
// not nullptr, flags every particle within `radius`.
static uint32_t pick_particle(const mbs_soup_scene *self, double radius, uint8_t *marked) {
    const mbs_rect viewport = self->viewports[self->active_soup];
    const mbs_frame *frame = mbs_soup_scene_get_frame(self, self->active_soup);
    g_autofree float *positions = mbs_camera_project(&self->camera, frame, viewport.width, viewport.height);
    uint32_t nearest = MBS_INVALID_INDEX;
    double min_distance = radius;
    for (uint32_t i = 0; i < frame->particle_count; i++) {
        const double distance = hypot(viewport.x + positions[2 * (size_t)i] - self->pointer[0],
                                      viewport.y + positions[2 * (size_t)i + 1] - self->pointer[1]);
        if (marked != nullptr && distance < radius) {
            marked[i] = 1;
        }
        nearest = distance < min_distance ? i : nearest;
        min_distance = fmin(min_distance, distance);
    }
    return nearest;
}

static bool activate_viewport(mbs_soup_scene *self) {
    for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self); soup++) {
        if (mbs_rect_contains(self->viewports[soup], self->pointer[0], self->pointer[1])) {
            self->active_soup = soup;
            return true;
        }
    }
    return false;
}

static bool is_pointer_on_lamp(const mbs_soup_scene *self) {
    const mbs_rect viewport = self->viewports[self->active_soup];
    return self->path == nullptr && mbs_soup_scene_has_light(self) &&
           hypot(viewport.x + viewport.width - MBS_LAMP_INSET - self->pointer[0],
                 viewport.y + MBS_LAMP_INSET - self->pointer[1]) < MBS_TOOL_RADIUS;
}

// Extends the stroke, and issues a command if that changes the internal set.
static void paint_internal_set(mbs_soup_scene *self, GString *command) {
    const uint32_t count = mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP)->particle_count;
    g_autofree uint8_t *previous = g_memdup2(self->brushed, count);
    pick_particle(self, MBS_TOOL_RADIUS, self->brushed);
    if (memcmp(previous, self->brushed, count) == 0) {
        return;
    }
    g_string_assign(command, "inside");
    for (uint32_t i = 0; i < count; i++) {
        if (self->brushed[i] != 0) {
            g_string_append_printf(command, " %u", i);
        }
    }
}

static void handle_press(mbs_soup_scene *self, const mbs_pointer_event *pointer, GString *command) {
    self->pointer_travel = activate_viewport(self) ? 0 : -1;
    self->pressed = MBS_INVALID_INDEX;
    g_clear_pointer(&self->brushed, g_free); // a second finger cancels a stroke
    if (self->pointer_travel < 0 || pointer->secondary_button) {
        return;
    }
    if (is_pointer_on_lamp(self)) {
        g_string_assign(command, "flash");
        self->pointer_travel = -1;
    } else if (self->tool == MBS_TOOL_INSIDE) {
        self->brushed = g_new0(uint8_t, mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP)->particle_count);
        paint_internal_set(self, command);
    } else if (self->tool == MBS_TOOL_DRAG) {
        self->pressed =
            pick_particle(self, fmax(PICK_RADIUS, 0.2 * self->interaction_range * get_scale(self)), nullptr);
    } else if (self->tool == MBS_TOOL_BRUSH) {
        self->brushed = g_new0(uint8_t, mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP)->particle_count);
        pick_particle(self, MBS_TOOL_RADIUS, self->brushed);
    }
}

static void handle_drag(mbs_soup_scene *self, const mbs_pointer_event *pointer, GString *command) {
    const mbs_camera *camera = &self->camera;
    const double scale = get_scale(self);
    double position[2];
    get_pointer_position(self, position);
    self->pointer_travel += hypot(pointer->dx, pointer->dy);
    if (self->brushed != nullptr && self->tool == MBS_TOOL_INSIDE) {
        paint_internal_set(self, command);
    } else if (self->brushed != nullptr) {
        pick_particle(self, MBS_TOOL_RADIUS, self->brushed);
    } else if (self->pointer_travel <= MAX_CLICK_TRAVEL) {
        return;
    } else if (pointer->secondary_button && mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP)->dimension_count > 2) {
        format_rounded_command(self, command, "turn", 2, (double[]){pointer->dx / 2, pointer->dy / 2});
    } else if (!pointer->secondary_button && self->tool == MBS_TOOL_STIR) {
        format_rounded_command(
            self, command, "stir", 5,
            (double[]){position[0], position[1], MBS_TOOL_RADIUS / scale, pointer->dx / scale, -pointer->dy / scale});
    } else if (self->pressed != MBS_INVALID_INDEX && self->path == nullptr) {
        format_rounded_command(self, command, pointer->playing ? "hold" : "move", 3,
                               (double[]){self->pressed, position[0], position[1]});
    } else {
        format_rounded_command(
            self, command, "view", 3,
            (double[]){camera->x - pointer->dx / scale, camera->y + pointer->dy / scale, camera->half_extent});
    }
}

// A brush stroke is applied on release, because the split view moves the particles on screen.
static void handle_release(mbs_soup_scene *self, const mbs_pointer_event *pointer, GString *command) {
    const mbs_frame *frame = mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP);
    if (self->brushed != nullptr && self->tool == MBS_TOOL_INSIDE) {
        g_string_assign(command, memchr(self->brushed, 1, frame->particle_count) == nullptr ? "inside" : "");
        g_clear_pointer(&self->brushed, g_free);
    } else if (self->brushed != nullptr) {
        for (uint32_t i = 0; i < frame->particle_count; i++) {
            if (self->brushed[i] != 0 && frame->closed[i] == 0) {
                g_string_append_printf(command, "%s %u", command->len == 0 ? "lesion" : "", i);
            }
        }
        g_clear_pointer(&self->brushed, g_free);
    } else if (self->dragged != MBS_INVALID_INDEX) {
        g_string_assign(command, "release");
    } else if (self->pointer_travel <= MAX_CLICK_TRAVEL && !pointer->secondary_button &&
               self->pressed != self->selected) {
        g_string_printf(command, self->pressed != MBS_INVALID_INDEX ? "inspect %u" : "inspect none", self->pressed);
    }
    self->pointer_travel = -1;
}

static void zoom_about_pointer(const mbs_soup_scene *self, double notches, GString *command) {
    const mbs_camera *camera = &self->camera;
    const double factor = pow(1.15, -CLAMP(notches, -10, 10));
    double position[2];
    get_pointer_position(self, position);
    format_rounded_command(self, command, "view", 3,
                           (double[]){position[0] + factor * (camera->x - position[0]),
                                      position[1] + factor * (camera->y - position[1]), factor * camera->half_extent});
}

bool mbs_soup_scene_handle_pointer(mbs_scene *scene, const mbs_pointer_event *pointer, GString *command) {
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    self->pointer[0] = pointer->x;
    self->pointer[1] = pointer->y;
    self->active_soup = MIN(self->active_soup, mbs_soup_scene_count_soups(self) - 1);
    if (pointer->event == MBS_POINTER_PRESS) {
        handle_press(self, pointer, command);
    } else if (pointer->event == MBS_POINTER_WHEEL && activate_viewport(self)) {
        zoom_about_pointer(self, pointer->dy, command);
    } else if (pointer->event == MBS_POINTER_DRAG && self->pointer_travel >= 0) {
        handle_drag(self, pointer, command);
    } else if (pointer->event == MBS_POINTER_RELEASE && self->pointer_travel >= 0) {
        handle_release(self, pointer, command);
    }
    return self->tool != MBS_TOOL_DRAG;
}
