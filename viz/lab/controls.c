#include "lab/controls.h"

#include "lab/shell.h"

#include <inttypes.h>
#include <string.h>

constexpr size_t MAIN_SLIDER_COUNT = 3;

typedef struct widget_sink {
    mbs_widget_callback *callback;
    void *context;
} widget_sink;

static void emit_action(widget_sink sink, mbs_bound_action bound, const char *heading, const char *label) {
    const mbs_action *action = bound.action;
    const bool on = action->is_on != nullptr && action->is_on(bound.self, action->value);
    const bool is_play = strcmp(action->command, "play") == 0;
    g_autofree char *command = mbs_action_get_command(bound);
    const mbs_button button = {is_play && on ? "Pause" : label, command, action->key, action->help,
                               .on = on != is_play};
    sink.callback(sink.context, &(mbs_widget){heading, action, &button});
}

static mbs_region get_action_region(const mbs_lab *lab, mbs_bound_action bound) {
    const char *group = bound.self == lab ? bound.action->group : "";
    return strcmp(group, MBS_GROUP_WINDOW) == 0    ? MBS_REGION_WINDOW
           : strcmp(group, MBS_GROUP_TIME) == 0    ? MBS_REGION_TIME
           : strcmp(group, MBS_GROUP_LESSON) == 0  ? MBS_REGION_LESSON
           : strcmp(group, MBS_GROUP_SIDEBAR) == 0 ? MBS_REGION_SIDEBAR
                                                   : MBS_REGION_ACTIONS;
}

static void list_actions(mbs_lab *lab, mbs_region region, widget_sink sink) {
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound); i++) {
        if (bound.action->label != nullptr &&
            (region == MBS_REGION_MAIN ? bound.self != lab && !bound.action->display_only
                                       : get_action_region(lab, bound) == region)) {
            emit_action(sink, bound, bound.action->group, bound.action->label);
        }
    }
}

// `control` may override the heading and the label, or be nullptr.
static void emit_setting(widget_sink sink, const mbs_param *param, const void *values,
                         const mbs_main_control *control) {
    const size_t length = strcspn(param->key, ".");
    g_autofree char *section = control != nullptr ? g_strdup(control->heading) : g_strndup(param->key, length);
    g_autofree char *name =
        control != nullptr ? g_strdup(control->label) : g_strdelimit(g_strdup(param->key + length + 1), "_", ' ');
    const double value = mbs_param_get_number(param, values);
    if (param->type == MBS_PARAM_CHOICE) {
        const size_t index = (size_t)value;
        const char *next = param->choices[param->choices[index + 1] != nullptr ? index + 1 : 0];
        g_autofree char *command = g_strdup_printf("set %s %s", param->key, next);
        const mbs_button button = {name, command, param->choices[index], param->help};
        sink.callback(sink.context, &(mbs_widget){section, .button = &button, .parameter = param});
        return;
    }
    const bool is_integer = param->type == MBS_PARAM_INT;
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "auto";
    if (!isnan(value)) {
        g_ascii_formatd(text, sizeof text, is_integer ? "%.0f" : "%.4g", value);
    }
    g_autofree char *command = g_strconcat("set ", param->key, nullptr);
    const mbs_slider slider = {name,  text,      command, param->help, param->slider_min, param->slider_max,
                               value, is_integer};
    sink.callback(sink.context, &(mbs_widget){section, .slider = &slider, .parameter = param});
}

static bool has_control(const mbs_scene *scene, const mbs_param *param) {
    return (param->type == MBS_PARAM_CHOICE || param->slider_min != param->slider_max) &&
           (scene->kind->is_adjustable == nullptr || scene->kind->is_adjustable(scene, param->key));
}

static void list_settings(const mbs_scene *scene, widget_sink sink) {
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(scene->params, scene->values, i, &param); i++) {
        if (has_control(scene, &param)) {
            emit_setting(sink, &param, scene->values, nullptr);
        }
    }
}

// Lists the first sliders whose keys start with `prefix`.
static void list_first_sliders(const mbs_scene *scene, const char *prefix, widget_sink sink) {
    mbs_param param;
    for (size_t i = 0, count = 0;
         count < MAIN_SLIDER_COUNT && mbs_params_get_active_row(scene->params, scene->values, i, &param); i++) {
        if (param.type != MBS_PARAM_CHOICE && g_str_has_prefix(param.key, prefix) && has_control(scene, &param)) {
            emit_setting(sink, &param, scene->values, nullptr);
            count++;
        }
    }
}

static void list_main_controls(mbs_lab *lab, widget_sink sink) {
    const mbs_scene *scene = lab->scene;
    if (scene->main_controls == nullptr) {
        list_first_sliders(scene, "", sink);
        list_actions(lab, MBS_REGION_MAIN, sink);
        return;
    }
    for (const mbs_main_control *control = scene->main_controls; control->name != nullptr; control++) {
        if (g_str_has_suffix(control->name, ".")) {
            list_first_sliders(scene, control->name, sink);
        }
        mbs_param param;
        for (size_t i = 0; mbs_params_get_active_row(scene->params, scene->values, i, &param); i++) {
            if (strcmp(param.key, control->name) == 0 && has_control(scene, &param)) {
                emit_setting(sink, &param, scene->values, control);
            }
        }
        for (const mbs_action *action = scene->actions; action != nullptr && action->command != nullptr; action++) {
            if (strcmp(action->command, control->name) == 0) {
                emit_action(sink, (mbs_bound_action){action, lab->scene}, control->heading, control->label);
            }
        }
    }
}

static void list_lesson_controls(mbs_lab *lab, widget_sink sink) {
    const mbs_lesson *lesson = &lab->lesson;
    const mbs_lesson_step *step = lesson->step_count > 0 ? &lesson->steps[lab->step_index] : nullptr;
    for (int64_t choice = 1; step != nullptr && choice <= step->choice_count; choice++) {
        g_autofree char *command = g_strdup_printf("predict %" PRId64, choice);
        const mbs_button button = {step->choices[choice - 1], command, .on = step->prediction == choice,
                                   .help = "Commit to this prediction, and see what happens"};
        sink.callback(sink.context, &(mbs_widget){MBS_GROUP_PREDICTION, .button = &button});
    }
    list_actions(lab, MBS_REGION_LESSON, sink);
    for (size_t i = 0; i < lesson->step_count; i++) {
        g_autofree char *command = g_strdup_printf("goto %zu", i + 1);
        const mbs_button button = {command + strlen("goto "), command, .help = lesson->steps[i].title,
                                   .on = i == lab->step_index};
        sink.callback(sink.context, &(mbs_widget){MBS_GROUP_STEPS, .button = &button});
    }
}

// A scene that keeps no frames is run again, unless its frames are background jobs.
static void emit_seek_bar(const mbs_scene *scene, widget_sink sink) {
    const bool seekable = scene->kind->seek != nullptr;
    const mbs_slider slider = {
        .command = seekable || scene->kind->update_analyses == nullptr ? "frame" : nullptr,
        .help = "Drag to go to another frame",
        .min = seekable ? (double)scene->first_frame : 0,
        .max = (double)(seekable ? scene->last_frame : MAX(scene->frame_count, scene->current_frame)),
        .value = (double)scene->current_frame,
        .is_integer = true,
        .marks = scene->marks,
        .mark_count = scene->mark_count};
    sink.callback(sink.context, &(mbs_widget){MBS_GROUP_TIME, .slider = &slider});
}

static void list_browser_entries(const mbs_lab *lab, widget_sink sink) {
    for (guint i = 0; lab->page == MBS_PAGE_OPEN && i < lab->browser_entries->len; i++) {
        const mbs_browser_entry *entry = &g_array_index(lab->browser_entries, mbs_browser_entry, i);
        const mbs_button button = {entry->label,
                                   entry->command,
                                   .help = entry->detail,
                                   .detail = entry->detail,
                                   .thumbnail = entry->thumbnail,
                                   .lesson_command = entry->lesson_command};
        sink.callback(sink.context, &(mbs_widget){entry->heading, .button = &button});
    }
}

void mbs_lab_list_widgets(mbs_lab *lab, mbs_region region, mbs_widget_callback *callback, void *context) {
    const widget_sink sink = {callback, context};
    switch (region) {
    case MBS_REGION_SEEK:
        emit_seek_bar(lab->scene, sink);
        break;
    case MBS_REGION_SETTINGS:
        list_settings(lab->scene, sink);
        break;
    case MBS_REGION_MAIN:
        list_main_controls(lab, sink);
        break;
    case MBS_REGION_LESSON:
        list_lesson_controls(lab, sink);
        break;
    case MBS_REGION_OPEN:
        list_browser_entries(lab, sink);
        break;
    default:
        list_actions(lab, region, sink);
    }
}
