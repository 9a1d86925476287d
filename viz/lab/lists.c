// Scrolling lists: the sidebar, the Open page and the help page.
#include "lab/controls.h"
#include "lab/shell.h"
#include "lab/thumbnails.h"

#include <string.h>

constexpr int ROW_GAP = 3;
constexpr int BUTTON_HEIGHT = 20;
constexpr int HEADING_HEIGHT = 17;

// A list that scrolls by whole rows.
typedef struct scroll_list {
    mbs_lab *lab;
    mbs_rect content, row, arrows;
    int row_count; // including hidden rows
    size_t column; // of the next cell
    bool row_visible;
    char heading[64];
} scroll_list;

static scroll_list begin_list(mbs_lab *lab, mbs_rect area) {
    const mbs_rect arrows = mbs_rect_cut(&area, MBS_BOTTOM, 18, ROW_GAP);
    lab->has_more_rows = false;
    return (scroll_list){lab, area, .arrows = arrows};
}

// Allocates the next cell, and returns whether it is visible.
static bool allocate_cell(scroll_list *list, double height, size_t columns, mbs_rect *cell) {
    if (list->column == 0 || list->column >= columns) {
        const bool above = list->row_count++ < list->lab->scroll_offset;
        list->lab->has_more_rows |= !above && list->content.height < height;
        list->row_visible = !above && !list->lab->has_more_rows;
        list->column = 0;
        if (list->row_visible) {
            list->row = mbs_rect_cut(&list->content, MBS_TOP, height, ROW_GAP);
        }
    }
    *cell = mbs_rect_get_cell(list->row, columns, 1, list->column, ROW_GAP);
    list->column = (list->column + 1) % columns;
    return list->row_visible;
}

// Starts a new group unless `heading` equals the current one.
static void begin_group(scroll_list *list, const char *heading, double size) {
    if (strcmp(list->heading, heading) == 0) {
        return;
    }
    g_strlcpy(list->heading, heading, sizeof list->heading);
    list->column = 0;
    mbs_rect cell;
    if (allocate_cell(list, HEADING_HEIGHT * size / 10, 1, &cell)) {
        g_autofree char *uppercase = g_ascii_strup(heading, -1);
        mbs_rect_cut(&cell, MBS_TOP, 0.4 * size, 0);
        mbs_ui_add_label(list->lab->ui, mbs_rect_inset(cell, 3, 0),
                         (mbs_font){size, MBS_COLOUR_MUTED, MBS_ALIGN_LEFT, true}, uppercase);
    }
}

static void end_list(const scroll_list *list) {
    const char *help = "The mouse wheel scrolls too";
    if (list->lab->scroll_offset > 0) {
        mbs_ui_add_button(list->lab->ui, mbs_rect_get_cell(list->arrows, 2, 1, 0, ROW_GAP),
                          &(mbs_button){"↑ Up", "scroll -6", .help = help});
    }
    if (list->lab->has_more_rows) {
        mbs_ui_add_button(list->lab->ui, mbs_rect_get_cell(list->arrows, 2, 1, 1, ROW_GAP),
                          &(mbs_button){"↓ More", "scroll 6", .help = help});
    }
}

static void lay_out_sidebar_widget(void *context, const mbs_widget *widget) {
    scroll_list *list = context;
    mbs_rect cell;
    const bool is_main = list->lab->sidebar_region == MBS_REGION_MAIN;
    const size_t columns = widget->action != nullptr && !is_main ? 2 : 1;
    begin_group(list, widget->heading, is_main ? 12 : 10);
    if (!allocate_cell(list, is_main ? 34 : widget->button != nullptr ? BUTTON_HEIGHT : 31, columns, &cell)) {
        return;
    }
    if (widget->button != nullptr) {
        mbs_ui_add_button(list->lab->ui, cell, widget->button);
    } else {
        mbs_ui_add_slider(list->lab->ui, cell, widget->slider);
    }
}

void mbs_lay_out_sidebar(mbs_lab *lab, mbs_rect area) {
    scroll_list list = begin_list(lab, area);
    mbs_lab_list_widgets(lab, lab->sidebar_region, lay_out_sidebar_widget, &list);
    if (list.row_count == 0) {
        begin_group(&list, "This scene has no sliders", 10);
    }
    end_list(&list);
}

static void clear_browser_entry(void *data) {
    mbs_browser_entry *entry = data;
    g_free(entry->label);
    g_free(entry->detail);
    g_free(entry->command);
    g_free(entry->lesson_command);
}

static void add_browser_entry(mbs_lab *lab, const char *heading, const char *label, const char *detail,
                              const char *command, const char *argument) {
    g_autofree char *quoted = g_shell_quote(argument);
    const mbs_browser_entry entry = {heading, g_strdup(label), g_strdup(detail),
                                     g_strconcat(command, " ", quoted, nullptr)};
    g_array_append_val(lab->browser_entries, entry);
}

static void add_scene_entry(mbs_lab *lab, const char *heading, const mbs_scene_info *info) {
    add_browser_entry(lab, heading, info->name, info->summary, "open", info->name);
    mbs_browser_entry *entry = &g_array_index(lab->browser_entries, mbs_browser_entry, lab->browser_entries->len - 1);
    const mbs_thumbnail *thumbnail = mbs_thumbnail_find(info->name);
    const char *lesson = mbs_lesson_find_for_scene(info->name);
    entry->thumbnail = thumbnail != nullptr ? thumbnail->name : nullptr;
    entry->lesson_command = lesson != nullptr ? g_strconcat("lesson ", lesson, nullptr) : nullptr;
}

static void add_file_entries(mbs_lab *lab, const char *directory) {
    static const char *const kinds[][2] = {{".ini", "a setup or a lesson"},
                                           {".h5", "a stored run"},
                                           {".log", "a log of actions"},
                                           {".csv", "tracks, or a saved state"},
                                           {".json", "an agent's model"}};
    static const char *const output_names[] = {"result.json",    "plan.json", "results.csv",
                                               "conditions.csv", "roles.csv", nullptr};
    g_autofree char *absolute_path = g_canonicalize_filename(directory, nullptr);
    g_autofree char *parent = g_path_get_dirname(absolute_path);
    add_browser_entry(lab, "Files", "↑ Up a folder", absolute_path, "browse", parent);
    g_autoptr(GDir) listing = g_dir_open(absolute_path, 0, nullptr);
    GSList *names = nullptr;
    for (const char *name; listing != nullptr && (name = g_dir_read_name(listing)) != nullptr;) {
        names = g_slist_prepend(names, g_strdup(name));
    }
    for (names = g_slist_sort(g_slist_reverse(names), (GCompareFunc)g_ascii_strcasecmp); names != nullptr;
         names = g_slist_delete_link(names, names)) {
        g_autofree char *name = names->data;
        g_autofree char *path = g_build_filename(absolute_path, name, nullptr);
        if (name[0] != '.' && g_file_test(path, G_FILE_TEST_IS_DIR)) {
            add_browser_entry(lab, "Files", name, "a folder", "browse", path);
            continue;
        }
        for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
            if (mbs_has_extension(name, kinds[kind][0]) && !g_strv_contains(output_names, name)) {
                add_browser_entry(lab, "Files", name, kinds[kind][1], "open", path);
            }
        }
    }
}

void mbs_lab_populate_browser(mbs_lab *lab, const char *directory) {
    g_clear_pointer(&lab->browser_entries, g_array_unref);
    lab->browser_entries = g_array_new(FALSE, FALSE, sizeof(mbs_browser_entry));
    g_array_set_clear_func(lab->browser_entries, clear_browser_entry);
    const bool files_only = strcmp(directory, ".") != 0;
    for (const mbs_scene_kind *const *kind = mbs_scene_kinds; !files_only && *kind != nullptr; kind++) {
        mbs_scene_info info;
        for (size_t i = 0; (*kind)->get_info(i, &info); i++) {
            add_scene_entry(lab, (*kind)->heading, &info);
        }
    }
    for (size_t i = 0; !files_only && mbs_lesson_get_builtin_name(i) != nullptr; i++) {
        mbs_lesson lesson;
        if (mbs_lesson_load(mbs_lesson_get_builtin_name(i), &lesson, nullptr) == MBS_OK) {
            add_browser_entry(lab, "Lessons", lesson.title, lesson.summary, "lesson", mbs_lesson_get_builtin_name(i));
            mbs_lesson_free(&lesson);
        }
    }
    if (!lab->options.scene_only) {
        add_file_entries(lab, directory);
    }
}

static void lay_out_browser_widget(void *context, const mbs_widget *widget) {
    scroll_list *list = context;
    mbs_rect cell;
    const bool is_scene = strcmp(widget->heading, "Lessons") != 0 && strcmp(widget->heading, "Files") != 0;
    begin_group(list, is_scene ? "Scenes" : widget->heading, 12);
    if (!allocate_cell(list, is_scene ? 128 : 40, is_scene ? 9 : 4, &cell)) {
        return;
    }
    const mbs_rect lesson_rect = mbs_rect_cut(&cell, MBS_BOTTOM, is_scene ? BUTTON_HEIGHT : 0, is_scene ? 1 : 0);
    mbs_ui_add_button(list->lab->ui, cell, widget->button);
    if (widget->button->lesson_command != nullptr) {
        mbs_ui_add_button(
            list->lab->ui, lesson_rect,
            &(mbs_button){"Lesson", widget->button->lesson_command, .help = "Start the lesson on this scene"});
    }
}

void mbs_lay_out_browser(mbs_lab *lab, mbs_rect area) {
    scroll_list list = begin_list(lab, area);
    mbs_lab_list_widgets(lab, MBS_REGION_OPEN, lay_out_browser_widget, &list);
    end_list(&list);
}

void mbs_lay_out_help(mbs_lab *lab, mbs_rect area) {
    constexpr int COLUMNS = 3;
    const mbs_canvas *canvas =
        mbs_ui_begin_tile(lab->ui, area, MBS_TILE_CARD, mbs_version_hash_text(0, lab->scene->name));
    if (canvas == nullptr) {
        return;
    }
    // Each line is an action with a key, or nullptr for the heading of the next action's group.
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    const char *group = "";
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound); i++) {
        if (bound.action->key != nullptr) {
            if (strcmp(group, bound.action->group) != 0) {
                g_ptr_array_add(lines, nullptr);
            }
            group = bound.action->group;
            g_ptr_array_add(lines, (void *)bound.action);
        }
    }
    const size_t rows = MAX(lines->len / COLUMNS + 2, 24);
    const mbs_rect content = mbs_rect_inset(mbs_ui_get_bounds(canvas), 16, 12);
    for (size_t i = 0, cell_index = 0; i < lines->len; i++, cell_index++) {
        const mbs_action *action = lines->pdata[i];
        cell_index += action == nullptr && cell_index % rows == rows - 1;
        mbs_rect cell = mbs_rect_get_cell(content, COLUMNS, rows, cell_index % rows * COLUMNS + cell_index / rows, 0);
        if (action == nullptr) {
            mbs_ui_draw_text(canvas, cell, (mbs_font){13, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT, true},
                             ((const mbs_action *)lines->pdata[i + 1])->group);
            continue;
        }
        mbs_ui_draw_text(canvas, mbs_rect_cut(&cell, MBS_LEFT, 48, 4),
                         (mbs_font){12, MBS_COLOUR_BLUE, MBS_ALIGN_LEFT, true}, action->key);
        cell.width -= MBS_GAP;
        mbs_ui_draw_text(canvas, cell, (mbs_font){12, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT}, action->help);
    }
}
