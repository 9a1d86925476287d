// Display actions of the soup scene, and the construction of its action table.
#include "lab/soup/soup_scene.h"

#include "core/fail.h"

#include <string.h>

static mbs_status show_overlay(void *scene, mbs_action_call *call, mbs_error *) {
    mbs_soup_scene *self = scene;
    self->overlays[call->value] = call->on;
    if (call->value == MBS_SHOW_CREATURES) {
        mbs_analyses_invalidate(&self->analyses, false);
    }
    return MBS_OK;
}

static bool is_overlay_shown(const void *scene, int value) {
    return ((const mbs_soup_scene *)scene)->overlays[value];
}

// A negative value hides all panels.
static mbs_status show_panel(void *scene, mbs_action_call *call, mbs_error *) {
    mbs_soup_scene *self = scene;
    self->panels_chosen = true;
    if (call->value < 0) {
        memset(self->panels, 0, sizeof self->panels);
    } else {
        self->panels[call->value] = call->on;
        self->last_panel = call->on ? call->value : self->last_panel;
    }
    return MBS_OK;
}

static bool is_panel_shown(const void *scene, int value) {
    return ((const mbs_soup_scene *)scene)->panels[value];
}

static mbs_status set_colouring(void *scene, mbs_action_call *call, mbs_error *) {
    ((mbs_soup_scene *)scene)->colouring = call->on ? call->value : -1;
    return MBS_OK;
}

static bool is_colouring(const void *scene, int value) {
    return ((const mbs_soup_scene *)scene)->colouring == value;
}

// The argument is a particle index, a role (selects its first member) or "none".
static mbs_status inspect_particle(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_soup_scene *self = scene;
    const mbs_partition *roles = &self->analyses.blanket.partition;
    const char *token = call->token_count > 0 ? call->tokens[0] : "none";
    if (strcmp(token, "none") == 0) {
        self->selected = MBS_INVALID_INDEX;
        return MBS_OK;
    }
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        if (strcmp(token, mbs_role_name(role)) == 0) {
            if (roles->count[role] == 0) {
                return MBS_FAIL(error, MBS_BAD_INPUT, "no particle currently has the role %s", token);
            }
            self->selected = roles->members[role][0];
            g_string_printf(call->log_entry, "inspect %u", self->selected);
            return MBS_OK;
        }
    }
    return mbs_soup_scene_parse_particle(self, token, &self->selected, error);
}

// Logs the resulting view, because a following camera depends on which frames were drawn.
static void set_fixed_view(mbs_camera *camera, const double view[3], mbs_action_call *call) {
    *camera = (mbs_camera){view[0], view[1], CLAMP(view[2], 1e-9, 1e12), camera->yaw, camera->pitch};
    mbs_command_format(g_string_truncate(call->log_entry, 0), "view", 3, view);
}

static mbs_status set_view(void *scene, mbs_action_call *call, mbs_error *error) {
    double view[3];
    MBS_TRY(mbs_action_call_parse_numbers(call, 3, view, error));
    set_fixed_view(&((mbs_soup_scene *)scene)->camera, view, call);
    return MBS_OK;
}

static mbs_status zoom_camera(void *scene, mbs_action_call *call, mbs_error *) {
    mbs_soup_scene *self = scene;
    mbs_camera *camera = &self->camera;
    mbs_camera_follow(camera, mbs_soup_scene_get_frame(self, mbs_soup_scene_count_soups(self) - 1),
                      self->interaction_range);
    set_fixed_view(camera, (const double[]){camera->x, camera->y, camera->half_extent * pow(1.3, call->value)}, call);
    return MBS_OK;
}

static mbs_status toggle_following(void *scene, mbs_action_call *call, mbs_error *error) {
    if (!call->on) {
        return zoom_camera(scene, call, error);
    }
    mbs_camera *camera = &((mbs_soup_scene *)scene)->camera;
    camera->following = true;
    camera->initialised = false;
    return MBS_OK;
}

static bool is_following(const void *scene, int) {
    return ((const mbs_soup_scene *)scene)->camera.following;
}

// The arguments are yaw and pitch increments in degrees; the default is 30 0.
static mbs_status rotate_camera(void *scene, mbs_action_call *call, mbs_error *error) {
    mbs_soup_scene *self = scene;
    double degrees[2] = {30, 0};
    if (mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP)->dimension_count < 3) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "turn requires three-dimensional tracks, or soup.dimensions = 3");
    }
    if (call->token_count > 0) {
        MBS_TRY(mbs_action_call_parse_numbers(call, 2, degrees, error));
    }
    self->camera.yaw += degrees[0] * G_PI / 180;
    self->camera.pitch += degrees[1] * G_PI / 180;
    self->camera.initialised = false;
    return MBS_OK;
}

static const mbs_action overlay_actions[] = {
    {"show roles", "Show", "Roles", "L", "Show each particle's role, by colour and shape", show_overlay, MBS_SHOW_ROLES,
     is_overlay_shown, "hide roles"},
    {"show outline", "Show", "Outline", "O", "Outline the blanket and the inside", show_overlay, MBS_SHOW_OUTLINE,
     is_overlay_shown, "hide outline"},
    {"show edges", "Show", "Edges", "E", "Join the particles that influence each other now", show_overlay,
     MBS_SHOW_EDGES, is_overlay_shown, "hide edges"},
    {"show trails", "Show", "Trails", "T", "Draw where each particle has been", show_overlay, MBS_SHOW_TRAILS,
     is_overlay_shown, "hide trails"},
    {"show creatures", "Show", "Creatures", "V", "Find every creature, not only the first", show_overlay,
     MBS_SHOW_CREATURES, is_overlay_shown, "hide creatures"},
    {"show ghosts", "Show", "Ghosts", "G", "Ring where the inside predicts that each external particle is",
     show_overlay, MBS_SHOW_GHOSTS, is_overlay_shown, "hide ghosts"},
    {"show signal", "Show", "Signal", "Z", "Draw a halo round each particle whose chemistry is rising", show_overlay,
     MBS_SHOW_SIGNAL, is_overlay_shown, "hide signal"},
    {"hide panels", .run = show_panel, .value = -1},
    {"inspect", .run = inspect_particle},
    {"view", .run = set_view},
    {},
};

static const mbs_action camera_actions[] = {
    {"zoom in", "Camera", "Zoom in", "+", "Zoom in; or scroll", zoom_camera, -1},
    {"zoom out", "Camera", "Zoom out", "-", "Zoom out", zoom_camera, 1},
    {"fit", "Camera", "Fit", "F", "Keep the whole soup in view", toggle_following, 0, is_following, "hold still"},
    {},
};

static const mbs_action rotation_actions[] = {
    {"turn", "Camera", "Turn", "U", "Rotate the 3-D view; or drag with the right button", rotate_camera},
    {},
};

static void add_actions(mbs_soup_scene *self, const mbs_action *actions) {
    for (; actions->command != nullptr; actions++) {
        g_array_append_vals(self->actions, actions, 1);
    }
}

static const char *intern_command(mbs_soup_scene *self, const char *verb, const char *name) {
    g_autofree char *text = g_strconcat(verb, " ", name, nullptr);
    return g_string_chunk_insert(self->strings, text);
}

static bool shows_tracks(const mbs_soup_scene *self) {
    return self->path != nullptr && self->file == nullptr;
}

static void add_plugin_actions(mbs_soup_scene *self, bool panels) {
    for (int i = 0; mbs_view_plugins[i] != nullptr; i++) {
        const mbs_view_plugin *plugin = mbs_view_plugins[i];
        if ((plugin->create_figure != nullptr) != panels ||
            (plugin->needs_observable && self->layout.observable_count == 0) ||
            (plugin->needs_species && self->layout.species_count == 0) ||
            (shows_tracks(self) ? plugin->soups_only : plugin->tracks_only)) {
            continue;
        }
        const mbs_action action = {intern_command(self, panels ? "show" : "colour", plugin->name),
                                   panels ? "Panels" : "Colour by",
                                   plugin->label,
                                   plugin->key,
                                   plugin->help,
                                   panels ? show_panel : set_colouring,
                                   i,
                                   panels ? is_panel_shown : is_colouring,
                                   panels ? intern_command(self, "hide", plugin->name) : "colour roles"};
        g_array_append_val(self->actions, action);
    }
}

void mbs_soup_scene_build_actions(mbs_soup_scene *self) {
    const bool live = self->path == nullptr;
    self->actions = g_array_new(TRUE, TRUE, sizeof(mbs_action));
    if (live) {
        add_actions(self, mbs_edit_actions);
        add_actions(self, mbs_light_actions);
    }
    const guint first_display_action = self->actions->len;
    add_actions(self, overlay_actions);
    add_plugin_actions(self, false);
    add_plugin_actions(self, true);
    add_actions(self, camera_actions);
    if (shows_tracks(self) || self->layout.shape.dimension_count == 3) {
        add_actions(self, rotation_actions);
    }
    for (guint i = first_display_action; i < self->actions->len; i++) {
        g_array_index(self->actions, mbs_action, i).display_only = true;
    }
    if (live) {
        add_actions(self, mbs_save_state_actions);
    }
    self->scene.actions = &g_array_index(self->actions, mbs_action, 0);
}
