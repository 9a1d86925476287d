// Shell actions that control the window.
#include "lab/shell.h"

#include "core/fail.h"

static bool *get_flag(const void *lab, int offset) {
    return (bool *)((const char *)lab + offset);
}

static mbs_status set_flag(void *self, mbs_action_call *call, mbs_error *) {
    mbs_lab *lab = self;
    *get_flag(lab, call->value) = call->on;
    lab->scroll_offset = 0;
    return MBS_OK;
}

static bool is_flag_set(const void *self, int value) {
    return *get_flag(self, value);
}

static mbs_status set_page(void *self, mbs_action_call *call, mbs_error *) {
    mbs_lab *lab = self;
    lab->page = call->on ? (mbs_page)call->value : MBS_PAGE_SCENE;
    lab->scroll_offset = 0;
    if (lab->page == MBS_PAGE_OPEN) {
        mbs_lab_populate_browser(lab, call->token_count > 0 ? call->tokens[0] : ".");
    }
    return MBS_OK;
}

static bool is_page(const void *self, int value) {
    return ((const mbs_lab *)self)->page == (mbs_page)value;
}

static mbs_status select_sidebar_region(void *self, mbs_action_call *call, mbs_error *) {
    mbs_lab *lab = self;
    lab->sidebar_region = call->on ? (mbs_region)call->value : MBS_REGION_MAIN;
    lab->show_sidebar |= call->on;
    lab->scroll_offset = 0;
    return MBS_OK;
}

static bool is_sidebar_region(const void *self, int value) {
    const mbs_lab *lab = self;
    return lab->show_sidebar && lab->sidebar_region == (mbs_region)value;
}

// The value is the mbs_ui_style. Thumbnails use the dark theme.
static mbs_status change_theme(void *self, mbs_action_call *call, mbs_error *) {
    mbs_lab *lab = self;
    lab->theme = call->on && call->value != MBS_STYLE_THUMBNAIL ? MBS_THEME_LIGHT : MBS_THEME_DARK;
    lab->ui->style = call->on ? (mbs_ui_style)call->value : MBS_STYLE_NORMAL;
    lab->ui->invalidated = true;
    return MBS_OK;
}

static bool is_light_theme(const void *self, int value) {
    const mbs_lab *lab = self;
    return lab->theme == MBS_THEME_LIGHT && lab->ui->style == (mbs_ui_style)value;
}

static mbs_status scroll_list(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    int64_t rows = 0;
    MBS_TRY(mbs_token_parse_integer(call->tokens[0], -100, 100, &rows, error));
    if (rows < 0 || lab->has_more_rows) {
        lab->scroll_offset = MAX(lab->scroll_offset + (int)rows, 0);
    }
    return MBS_OK;
}

#define WINDOW_ACTION(command, label, key, help, ...)                                                                  \
    {command, MBS_GROUP_WINDOW, label, key, help, .policy = MBS_ACTION_UNLOGGED, .run = __VA_ARGS__}
#define FLAG_ACTION(field, off)                                                                                        \
    set_flag, .value = offsetof(mbs_lab, field), .is_on = is_flag_set, .inverse_command = off

const mbs_action mbs_window_actions[] = {
    {"scroll", .run = scroll_list, .policy = MBS_ACTION_INTERACTIVE},
    WINDOW_ACTION("browse", "Open", "F2", "Choose a scene, a lesson or a file; or drop one here", set_page,
                  .value = MBS_PAGE_OPEN, .is_on = is_page, .inverse_command = "close page"),
    WINDOW_ACTION("show controls", "Controls", "Tab", "Show or hide the controls",
                  FLAG_ACTION(show_sidebar, "hide controls")),
    WINDOW_ACTION("theme projector", "Projector", "F6", "Light colours, large type and one plot", change_theme,
                  .value = MBS_STYLE_PROJECTOR, .is_on = is_light_theme, .inverse_command = "theme dark"),
    WINDOW_ACTION("full screen", "Full", "F11", "Fill the screen, or go back to a window",
                  FLAG_ACTION(full_screen, "windowed")),
    WINDOW_ACTION("help", "Help", "F1", "List every key", set_page, .value = MBS_PAGE_HELP, .is_on = is_page,
                  .inverse_command = "close page"),
    {"show buttons", MBS_GROUP_SIDEBAR, "More", "F3", "Show every button, or the main ones again",
     select_sidebar_region, MBS_REGION_ACTIONS, is_sidebar_region, "hide buttons", MBS_ACTION_UNLOGGED},
    {"show settings", MBS_GROUP_SIDEBAR, "Sliders", "F4", "Show every setting, or the main ones again",
     select_sidebar_region, MBS_REGION_SETTINGS, is_sidebar_region, "hide settings", MBS_ACTION_UNLOGGED},
    {"show thumbnail", .run = change_theme, .value = MBS_STYLE_THUMBNAIL, .policy = MBS_ACTION_UNLOGGED},
    {"theme light", "Display", "Light", "F7", "Switch to light colours, and back", change_theme, MBS_STYLE_NORMAL,
     is_light_theme, "theme dark", MBS_ACTION_UNLOGGED},
    {"quit", "Display", "Quit", "Ctrl+Q", "Close the window", set_flag, offsetof(mbs_lab, quit),
     .policy = MBS_ACTION_INTERACTIVE},
    {},
};
