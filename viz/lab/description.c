// The laboratory's text and controls as JSON.
#include "lab/front_end.h"

#include "core/json.h"
#include "lab/controls.h"
#include "lab/shell.h"

static void set_text(json_t *object, const char *key, const char *text) {
    if (text != nullptr) {
        json_object_set_new(object, key, mbs_json_encode_text(text));
    }
}

static json_t *describe_slider(const mbs_slider *slider) {
    json_t *control = json_pack("{s:s, s:f, s:f, s:f, s:o}", "kind", "slider", "min", slider->min, "max", slider->max,
                                "step", 1 / mbs_slider_get_resolution(slider->min, slider->max, slider->is_integer),
                                "value", mbs_json_encode_number(slider->value));
    set_text(control, "label", slider->label);
    set_text(control, "text", slider->value_text);
    set_text(control, "command", slider->command);
    set_text(control, "help", slider->help);
    json_t *marks = json_array();
    for (size_t i = 0; i < slider->mark_count; i++) {
        json_array_append_new(marks, json_real(slider->marks[i]));
    }
    json_object_set_new(control, "marks", marks);
    return control;
}

static json_t *describe_choice(const mbs_button *button, const mbs_param *param) {
    json_t *choices = json_array();
    for (const char *const *choice = param->choices; *choice != nullptr; choice++) {
        json_array_append_new(choices, mbs_json_encode_text(*choice));
    }
    return json_pack("{s:s, s:s, s:s+, s:s*, s:s, s:o}", "kind", "choice", "label", button->label, "command", "set ",
                     param->key, "help", button->help, "text", button->key, "choices", choices);
}

static json_t *describe_button(const mbs_button *button, const mbs_action *action) {
    json_t *control = json_pack("{s:s}", "kind", "button");
    set_text(control, "label", button->label);
    set_text(control, "command", button->command);
    set_text(control, "key", button->key);
    set_text(control, "help", button->help);
    set_text(control, "detail", button->detail);
    set_text(control, "thumbnail", button->thumbnail);
    set_text(control, "lesson", button->lesson_command);
    set_text(control, "action", action != nullptr ? action->command : nullptr);
    if (button->on || (action != nullptr && action->is_on != nullptr)) {
        json_object_set_new(control, "on", json_boolean(button->on));
    }
    return control;
}

static void append_widget(void *controls, const mbs_widget *widget) {
    json_t *control = widget->slider != nullptr      ? describe_slider(widget->slider)
                      : widget->parameter != nullptr ? describe_choice(widget->button, widget->parameter)
                                                     : describe_button(widget->button, widget->action);
    set_text(control, "heading", widget->heading);
    json_array_append_new(controls, control);
}

static json_t *describe_regions(mbs_lab *lab) {
    static const char *const names[MBS_REGION_COUNT] = {"window",  "time",     "seek", "lesson", "main",
                                                        "actions", "settings", "open", "sidebar"};
    json_t *regions = json_object();
    for (mbs_region region = 0; region < MBS_REGION_COUNT; region++) {
        json_t *controls = json_array();
        mbs_lab_list_widgets(lab, region, append_widget, controls);
        json_object_set_new(regions, names[region], controls);
    }
    return regions;
}

static json_t *describe_lesson(const mbs_lab *lab) {
    const mbs_lab_status status = mbs_lab_get_status(lab);
    if (status.step_count == 0) {
        return json_null();
    }
    json_t *lesson = json_pack("{s:i, s:i}", "step", (int)status.step, "stepCount", (int)status.step_count);
    set_text(lesson, "title", lab->lesson.title);
    set_text(lesson, "stepTitle", lab->lesson.steps[lab->step_index].title);
    set_text(lesson, "caption", status.caption);
    g_autofree char *feedback = mbs_lab_format_feedback(lab);
    set_text(lesson, "question", lab->lesson.steps[lab->step_index].question);
    set_text(lesson, "feedback", feedback);
    return lesson;
}

json_t *mbs_lab_describe(mbs_lab *lab) {
    static const char *const page_names[] = {
        [MBS_PAGE_SCENE] = "scene", [MBS_PAGE_HELP] = "help", [MBS_PAGE_OPEN] = "open"};
    const mbs_scene *scene = lab->scene;
    const mbs_lab_status status = mbs_lab_get_status(lab);
    json_t *state =
        json_pack("{s:s, s:s, s:I, s:f, s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:o, s:o}", "page", page_names[lab->page],
                  "theme", lab->theme == MBS_THEME_DARK ? "dark" : "light", "frame", (json_int_t)scene->current_frame,
                  "speed", ldexp(1, lab->speed_exponent), "failed", lab->failed, "busy", status.busy, "seeking",
                  lab->script.unpaced, "fullScreen", lab->full_screen, "showControls", lab->show_sidebar,
                  "showSettings", lab->sidebar_region == MBS_REGION_SETTINGS, "editable", scene->kind->saves_ini,
                  "lesson", describe_lesson(lab), "regions", describe_regions(lab));
    g_autofree char *subtitle = mbs_scene_format_subtitle(scene);
    json_object_set_new(state, "projector", json_boolean(lab->ui->style == MBS_STYLE_PROJECTOR));
    set_text(state, "title", scene->name);
    set_text(state, "subtitle", subtitle);
    set_text(state, "hint", scene->hint);
    set_text(state, "frameLabel", scene->frame_label != nullptr ? scene->frame_label : "frame");
    set_text(state, "message", lab->message->str);
    set_text(state, "prompt", lab->prompt != nullptr ? lab->prompt->str : nullptr);
    return state;
}

void mbs_lab_set_scale(mbs_lab *lab, double scale) {
    lab->ui->invalidated |= scale != lab->ui->requested_scale;
    lab->ui->requested_scale = scale;
}
