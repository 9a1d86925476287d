// The window layout, and the bars around the scene.
#include "lab/controls.h"
#include "lab/shell.h"

#include <inttypes.h>
#include <string.h>

constexpr int BAR_HEIGHT = 28;
constexpr int SIDEBAR_WIDTH = 216;
constexpr int CAPTION_HEIGHT = 100;
constexpr int BUTTON_GAP = 4;

// The space that remains for a region's controls.
typedef struct bar_layout {
    mbs_ui *ui;
    mbs_rect rect;
} bar_layout;

static double get_button_width(const mbs_action *action) {
    return 26 + 6.6 * (double)(strlen(action->label) + strlen(action->key));
}

static void add_button_width(void *width, const mbs_widget *widget) {
    *(double *)width += get_button_width(widget->action) + BUTTON_GAP;
}

static void lay_out_row_button(void *context, const mbs_widget *widget) {
    bar_layout *row = context;
    mbs_ui_add_button(row->ui, mbs_rect_cut(&row->rect, MBS_LEFT, get_button_width(widget->action), BUTTON_GAP),
                      widget->button);
}

// The rows of a lesson's controls. Each is divided equally among its buttons.
enum { CHOICE_ROW, NAVIGATION_ROW, STEP_ROW, LESSON_ROW_COUNT };

typedef struct lesson_layout {
    mbs_ui *ui;
    mbs_rect rows[LESSON_ROW_COUNT]; // empty to omit a row
    size_t counts[LESSON_ROW_COUNT], indices[LESSON_ROW_COUNT];
} lesson_layout;

static size_t get_lesson_row(const mbs_widget *widget) {
    return strcmp(widget->heading, MBS_GROUP_PREDICTION) == 0 ? CHOICE_ROW
           : strcmp(widget->heading, MBS_GROUP_STEPS) == 0    ? STEP_ROW
                                                              : NAVIGATION_ROW;
}

static void count_lesson_button(void *layout, const mbs_widget *widget) {
    ((lesson_layout *)layout)->counts[get_lesson_row(widget)]++;
}

static void lay_out_lesson_button(void *context, const mbs_widget *widget) {
    constexpr size_t MAX_COLUMNS = 8;
    lesson_layout *layout = context;
    const size_t row = get_lesson_row(widget);
    const size_t line_count = (layout->counts[row] + MAX_COLUMNS - 1) / MAX_COLUMNS;
    const size_t columns = (layout->counts[row] + line_count - 1) / line_count;
    if (layout->rows[row].width > 0) {
        mbs_ui_add_button(layout->ui,
                          mbs_rect_get_cell(layout->rows[row], columns, line_count, layout->indices[row]++, 3),
                          widget->button);
    }
}

static void lay_out_seek_bar(void *context, const mbs_widget *widget) {
    const bar_layout *bar = context;
    mbs_ui_add_slider(bar->ui, bar->rect, widget->slider);
}

static void lay_out_row(mbs_lab *lab, mbs_rect *bar, mbs_rect_side side, mbs_region region) {
    double width = 0;
    mbs_lab_list_widgets(lab, region, add_button_width, &width);
    mbs_lab_list_widgets(lab, region, lay_out_row_button,
                         &(bar_layout){lab->ui, mbs_rect_cut(bar, side, width - BUTTON_GAP, MBS_GAP)});
}

static void lay_out_frame_number(mbs_lab *lab, mbs_rect *bar) {
    char text[32];
    g_snprintf(text, sizeof text, "%s %" PRId64, lab->scene->frame_label != nullptr ? lab->scene->frame_label : "frame",
               lab->scene->current_frame);
    mbs_ui_add_label(lab->ui, mbs_rect_cut(bar, MBS_RIGHT, 96, MBS_GAP),
                     (mbs_font){13, MBS_COLOUR_MUTED, MBS_ALIGN_RIGHT}, text);
}

static void lay_out_title(mbs_lab *lab, mbs_rect bar) {
    const mbs_scene *scene = lab->scene;
    if (lab->options.hide_controls) {
        lay_out_frame_number(lab, &bar);
    } else {
        lay_out_row(lab, &bar, MBS_RIGHT, MBS_REGION_WINDOW);
    }
    g_autofree char *subtitle = mbs_scene_format_subtitle(scene);
    const uint64_t version = mbs_version_hash_text(mbs_version_hash_text(0, scene->name), subtitle);
    const mbs_canvas *canvas = mbs_ui_begin_tile(lab->ui, bar, MBS_TILE_PLAIN, version);
    if (canvas != nullptr) {
        mbs_rect content = {2, 0, canvas->width - 2, canvas->height};
        const double width = mbs_ui_draw_text(canvas, (mbs_rect){2, 0, content.width / 2, content.height},
                                              (mbs_font){18, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT, true}, scene->name);
        mbs_rect_cut(&content, MBS_LEFT, width, 14);
        content.y += 1.5;
        mbs_ui_draw_text(canvas, content, (mbs_font){14, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT}, subtitle);
    }
}

static void lay_out_transport(mbs_lab *lab, mbs_rect bar) {
    lay_out_row(lab, &bar, MBS_LEFT, MBS_REGION_TIME);
    char speed[16];
    g_snprintf(speed, sizeof speed, lab->speed_exponent < 0 ? "×1/%d" : "×%d", 1 << ABS(lab->speed_exponent));
    mbs_ui_add_label(lab->ui, mbs_rect_cut(&bar, MBS_LEFT, 42, 0), (mbs_font){13, MBS_COLOUR_MUTED, MBS_ALIGN_LEFT},
                     speed);
    lay_out_frame_number(lab, &bar);
    mbs_lab_list_widgets(lab, MBS_REGION_SEEK, lay_out_seek_bar, &(bar_layout){lab->ui, bar});
}

static void lay_out_caption(mbs_lab *lab, mbs_rect bar, double font_size) {
    const mbs_lesson_step *step = &lab->lesson.steps[lab->step_index];
    const uint64_t version = mbs_version_hash_text(mbs_version_hash_text(lab->step_index, step->title), step->caption);
    const mbs_canvas *canvas = mbs_ui_begin_tile(lab->ui, bar, MBS_TILE_CARD, version);
    if (canvas == nullptr) {
        return;
    }
    mbs_rect content = mbs_rect_inset(mbs_ui_get_bounds(canvas), 18, 7);
    mbs_rect heading = mbs_rect_cut(&content, MBS_TOP, 26, 0);
    g_autofree char *progress =
        g_strdup_printf("%s  ·  %zu of %zu", lab->lesson.title, lab->step_index + 1, lab->lesson.step_count);
    mbs_ui_draw_text(canvas, mbs_rect_cut(&heading, MBS_RIGHT, heading.width / 2, MBS_GAP),
                     (mbs_font){13, MBS_COLOUR_MUTED, MBS_ALIGN_RIGHT}, progress);
    mbs_ui_draw_text(canvas, heading, (mbs_font){font_size - 3, MBS_COLOUR_BLUE, MBS_ALIGN_LEFT, true}, step->title);
    mbs_ui_draw_paragraph(canvas, content, (mbs_font){font_size, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT}, step->caption);
}

// Cuts the caption, the question and the lesson's controls from the bottom of `area`.
static void lay_out_lesson(mbs_lab *lab, mbs_rect *area) {
    const bool is_large = lab->ui->style == MBS_STYLE_PROJECTOR;
    const char *question = lab->lesson.steps[lab->step_index].question;
    g_autofree char *feedback = mbs_lab_format_feedback(lab);
    lesson_layout layout = {lab->ui};
    mbs_font font = {is_large ? 21 : 18, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT, true};
    if (question != nullptr) {
        mbs_rect row = mbs_rect_cut(area, MBS_BOTTOM, 34, 6);
        layout.rows[CHOICE_ROW] = mbs_rect_cut(&row, MBS_RIGHT, 0.45 * row.width, MBS_GAP);
        mbs_ui_add_label(lab->ui, mbs_rect_inset(row, 18, 0), font, question);
    }
    mbs_rect bar = mbs_rect_cut(area, MBS_BOTTOM, CAPTION_HEIGHT + (is_large ? 36 : 0), MBS_GAP);
    if (feedback != nullptr) {
        font.colour = MBS_COLOUR_BLUE;
        mbs_ui_add_label(lab->ui, mbs_rect_inset(mbs_rect_cut(area, MBS_BOTTOM, 24, 6), 18, 0), font, feedback);
    }
    if (!lab->options.hide_controls) {
        layout.rows[NAVIGATION_ROW] = mbs_rect_cut(&bar, MBS_RIGHT, 252, MBS_GAP);
        layout.rows[STEP_ROW] = mbs_rect_cut(&layout.rows[NAVIGATION_ROW], MBS_BOTTOM, 0.4 * bar.height, BUTTON_GAP);
    }
    mbs_lab_list_widgets(lab, MBS_REGION_LESSON, count_lesson_button, &layout);
    mbs_lab_list_widgets(lab, MBS_REGION_LESSON, lay_out_lesson_button, &layout);
    lay_out_caption(lab, bar, is_large ? 25 : 20);
}

static void lay_out_error(mbs_lab *lab, mbs_rect bar) {
    const mbs_canvas *canvas =
        mbs_ui_begin_tile(lab->ui, bar, MBS_TILE_CARD, mbs_version_hash_text(0, lab->message->str));
    if (canvas == nullptr) {
        return;
    }
    mbs_rect content = mbs_ui_get_bounds(canvas);
    mbs_theme_set_source(canvas->cr, MBS_THEME_LIGHT, MBS_COLOUR_RED, 1);
    mbs_append_rounded_rect(canvas->cr, content, 6);
    cairo_fill(canvas->cr);
    content = mbs_rect_inset(content, 14, 2);
    const mbs_colour white = canvas->theme == MBS_THEME_DARK ? MBS_COLOUR_FOREGROUND : MBS_COLOUR_BACKGROUND;
    mbs_ui_draw_text(canvas, mbs_rect_cut(&content, MBS_RIGHT, 30, MBS_GAP), (mbs_font){11, white, MBS_ALIGN_RIGHT},
                     "Esc");
    mbs_ui_draw_paragraph(canvas, content, (mbs_font){15, white, MBS_ALIGN_LEFT}, lab->message->str);
}

// Must be laid out last, because it describes the control under the pointer.
static void lay_out_status(mbs_lab *lab, mbs_rect bar) {
    const mbs_control *control = mbs_ui_find_control(lab->ui, lab->ui->pointer[0], lab->ui->pointer[1]);
    mbs_font font = {12, MBS_COLOUR_MUTED, MBS_ALIGN_LEFT};
    g_autofree char *prompt_text = nullptr;
    const char *text = lab->lesson.step_count > 0 ? "The arrow keys, or a clicker, step through. Tab "
                                                    "shows the controls, and End leaves the lesson."
                                                  : lab->scene->hint;
    if (lab->prompt != nullptr) {
        prompt_text = g_strconcat("Type, then Enter (or Esc):   ", lab->prompt->str, "|", nullptr);
        text = prompt_text;
        font = (mbs_font){14, MBS_COLOUR_BLUE, MBS_ALIGN_LEFT, true};
    } else if (lab->message->len > 0 && !lab->failed) {
        text = lab->message->str;
        font.colour = MBS_COLOUR_FOREGROUND;
    } else if (control != nullptr) {
        text = control->help;
    }
    if (lab->video != nullptr) {
        mbs_ui_add_label(lab->ui, mbs_rect_cut(&bar, MBS_RIGHT, 160, MBS_GAP),
                         (mbs_font){12, MBS_COLOUR_RED, MBS_ALIGN_RIGHT, true}, "● Filming; F9 stops");
    }
    mbs_ui_add_label(lab->ui, mbs_rect_inset(bar, 2, 0), font, text);
}

void mbs_lay_out_window(void *context) {
    mbs_lab *lab = context;
    if (lab->options.scene_only || lab->ui->style == MBS_STYLE_THUMBNAIL) {
        lab->scene_area = (mbs_rect){0, 0, lab->ui->width, lab->ui->height};
        lab->scene->kind->draw(lab->scene, lab->ui, lab->scene_area);
        return;
    }
    const bool show_controls = !lab->options.hide_controls;
    mbs_rect area = mbs_rect_inset((mbs_rect){0, 0, lab->ui->width, lab->ui->height}, MBS_GAP, 6);
    lay_out_title(lab, mbs_rect_cut(&area, MBS_TOP, BAR_HEIGHT, 6));
    const mbs_rect status = show_controls ? mbs_rect_cut(&area, MBS_BOTTOM, 18, 4) : area;
    if (lab->failed) {
        lay_out_error(lab, mbs_rect_cut(&area, MBS_BOTTOM, 44, 6));
    }
    lab->scene_area = (mbs_rect){};
    if (lab->page == MBS_PAGE_HELP) {
        mbs_lay_out_help(lab, area);
    } else if (lab->page == MBS_PAGE_OPEN) {
        mbs_lay_out_browser(lab, area);
    } else {
        if (show_controls && lab->show_sidebar) {
            mbs_rect sidebar = mbs_rect_cut(&area, MBS_LEFT, SIDEBAR_WIDTH, MBS_GAP);
            mbs_rect switches = mbs_rect_cut(&sidebar, MBS_BOTTOM, BAR_HEIGHT, MBS_GAP);
            lay_out_row(lab, &switches, MBS_LEFT, MBS_REGION_SIDEBAR);
            mbs_lay_out_sidebar(lab, sidebar);
        }
        if (show_controls) {
            lay_out_transport(lab, mbs_rect_cut(&area, MBS_BOTTOM, BAR_HEIGHT, MBS_GAP));
        }
        if (lab->lesson.step_count > 0) {
            lay_out_lesson(lab, &area);
        }
        lab->scene_area = area;
        lab->scene->kind->draw(lab->scene, lab->ui, area);
    }
    if (show_controls) {
        lay_out_status(lab, status);
    }
}
