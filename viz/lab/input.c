// Translates key and pointer events into commands.
#include "lab/shell.h"

#include <string.h>

// Aliases for presentation remotes, and for keys that would need Shift.
static const char *const key_aliases[][2] = {
    {"Right", "→"},  {"Down", "→"},  {"PageDown", "→"}, {"Left", "←"},    {"Up", "←"},
    {"PageUp", "←"}, {" ", "Space"}, {"=", "+"},        {"Ctrl+O", "F2"}, {"?", "F1"},
};

static mbs_status open_prompt(void *self, mbs_action_call *call, mbs_error *) {
    mbs_lab *lab = self;
    lab->prompt = lab->prompt != nullptr ? g_string_truncate(lab->prompt, 0) : g_string_new(nullptr);
    for (size_t i = 0; i < call->token_count; i++) {
        g_string_append_printf(lab->prompt, "%s ", call->tokens[i]);
    }
    return MBS_OK;
}

const mbs_action mbs_prompt_actions[] = {
    {"ask", "Run", "Command…", "/", "Type any command", open_prompt, .policy = MBS_ACTION_INTERACTIVE},
    {},
};

static void edit_prompt(mbs_lab *lab, const char *key) {
    GString *prompt = lab->prompt;
    if (strcmp(key, "Return") == 0 || strcmp(key, "Escape") == 0) {
        g_autofree char *command = g_strstrip(g_string_free(g_steal_pointer(&lab->prompt), FALSE));
        if (key[0] == 'R' && command[0] != '\0') {
            mbs_lab_execute_command(lab, command);
        }
    } else if (strcmp(key, "Backspace") == 0) {
        const char *last = g_utf8_find_prev_char(prompt->str, prompt->str + prompt->len);
        g_string_truncate(prompt, last != nullptr ? (gsize)(last - prompt->str) : 0);
    } else if (g_utf8_strlen(key, -1) == 1) {
        g_string_append(prompt, key);
    }
}

// Dismisses the error, else closes the page, else leaves full screen.
static void handle_escape(mbs_lab *lab) {
    if (lab->failed) {
        g_string_truncate(lab->message, 0);
        lab->failed = false;
    } else {
        mbs_lab_execute_command(lab, lab->page != MBS_PAGE_SCENE ? "close page" : "windowed");
    }
}

void mbs_lab_handle_key(mbs_lab *lab, const char *key) {
    if (lab->prompt != nullptr) {
        edit_prompt(lab, key);
        return;
    }
    if (strcmp(key, "Escape") == 0) {
        handle_escape(lab);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(key_aliases); i++) {
        key = strcmp(key, key_aliases[i][0]) == 0 ? key_aliases[i][1] : key;
    }
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound); i++) {
        if (bound.action->key != nullptr && g_ascii_strcasecmp(bound.action->key, key) == 0) {
            g_autofree char *command = mbs_action_get_command(bound);
            mbs_lab_execute_command(lab, command);
            return;
        }
    }
}

void mbs_lab_handle_keystroke(mbs_lab *lab, const char *key, const char *position, bool repeated) {
    static const char *const repeating_keys[] = {",", ".", "+", "=", "-", nullptr};
    const char *last = g_utf8_find_prev_char(key, key + strlen(key));
    if (last == nullptr) {
        return;
    }
    const GUnicodeScript script = g_unichar_get_script(g_utf8_get_char(last));
    const bool uses_position =
        lab->prompt == nullptr && script != G_UNICODE_SCRIPT_LATIN && script != G_UNICODE_SCRIPT_COMMON;
    g_autofree char *name = uses_position ? g_strdup_printf("%.*s%s", (int)(last - key), key, position) : g_strdup(key);
    if (!repeated || lab->prompt != nullptr || g_strv_contains(repeating_keys, name)) {
        mbs_lab_handle_key(lab, name);
    }
}

void mbs_lab_handle_file_drop(mbs_lab *lab, const char *path) {
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *command = g_strconcat("open ", quoted, nullptr);
    mbs_lab_execute_command(lab, command);
}

static void drag_slider(mbs_lab *lab, double x) {
    const double value = mbs_control_get_value(&lab->slider, x);
    if (value != lab->slider_value) {
        lab->slider_value = value;
        g_autoptr(GString) command = g_string_new(nullptr);
        mbs_command_format(command, lab->slider.command, 1, &value);
        mbs_lab_execute_command(lab, command->str);
    }
}

static void release_slider(mbs_lab *lab) {
    g_free((char *)lab->slider.command);
    lab->slider.command = nullptr;
}

static void press_control(mbs_lab *lab, const mbs_control *control, double x) {
    if (control->min == control->max) {
        mbs_lab_execute_command(lab, control->command);
        return;
    }
    release_slider(lab);
    lab->slider = *control;
    lab->slider.command = g_strdup(control->command);
    lab->slider_value = NAN;
    drag_slider(lab, x);
}

static void forward_pointer_to_scene(mbs_lab *lab, const mbs_pointer_event *pointer) {
    mbs_scene *scene = lab->scene;
    g_autoptr(GString) command = g_string_new(nullptr);
    if (scene->kind->handle_pointer != nullptr && scene->kind->handle_pointer(scene, pointer, command)) {
        scene->version++;
    }
    if (command->len > 0) {
        lab->handling_pointer = true;
        mbs_lab_execute_command(lab, command->str);
        lab->handling_pointer = false;
    }
}

void mbs_lab_handle_pointer(mbs_lab *lab, mbs_pointer_event pointer) {
    mbs_ui *ui = lab->ui;
    pointer.x /= ui->scale;
    pointer.y /= ui->scale;
    pointer.playing = lab->playing;
    if (pointer.event != MBS_POINTER_WHEEL) {
        pointer.dx = pointer.x - ui->pointer[0];
        pointer.dy = pointer.y - ui->pointer[1];
    }
    ui->pointer[0] = pointer.x;
    ui->pointer[1] = pointer.y;
    const bool in_scene = mbs_rect_contains(lab->scene_area, pointer.x, pointer.y);
    const mbs_control *control = mbs_ui_find_control(ui, pointer.x, pointer.y);
    bool forward_to_scene = lab->scene_has_pointer_capture;
    switch (pointer.event) {
    case MBS_POINTER_PRESS:
        lab->undo_group_key = 0;
        forward_to_scene = lab->scene_has_pointer_capture = control == nullptr && in_scene;
        if (control != nullptr && !pointer.secondary_button) {
            press_control(lab, control, pointer.x);
        }
        break;
    case MBS_POINTER_DRAG:
        if (lab->slider.command != nullptr) {
            drag_slider(lab, pointer.x);
        }
        break;
    case MBS_POINTER_RELEASE:
        release_slider(lab);
        lab->scene_has_pointer_capture = false;
        break;
    case MBS_POINTER_HOVER:
        forward_to_scene = true;
        break;
    case MBS_POINTER_WHEEL:
        forward_to_scene = in_scene;
        if (!in_scene && pointer.dy != 0) {
            mbs_lab_execute_command(lab, pointer.dy > 0 ? "scroll -1" : "scroll 1");
        }
        break;
    }
    if (forward_to_scene) {
        forward_pointer_to_scene(lab, &pointer);
    }
}
