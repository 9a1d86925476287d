#include "plot/text.h"

#include "plot/lazy_library.h"

#include <pango/pangocairo.h>
#include <pthread.h>

// clang-format off
#define PANGO_FUNCTIONS(F) \
    F(g_object_unref) F(pango_cairo_create_layout) \
    F(pango_cairo_show_layout_line) F(pango_context_set_round_glyph_positions) \
    F(pango_font_description_free) F(pango_font_description_new) \
    F(pango_font_description_set_absolute_size) F(pango_font_description_set_family_static) \
    F(pango_font_description_set_weight) F(pango_layout_get_context) \
    F(pango_layout_get_line_readonly) F(pango_layout_get_size) \
    F(pango_layout_set_font_description) F(pango_layout_set_single_paragraph_mode) \
    F(pango_layout_set_text) F(pango_units_to_double)
// clang-format on

static struct {
    PANGO_FUNCTIONS(MBS_LAZY_POINTER)
} pango;

static const char font_family[] = "DejaVu Sans";

void mbs_text_select_font(cairo_t *cr, double size, bool bold) {
    cairo_select_font_face(cr, font_family, CAIRO_FONT_SLANT_NORMAL,
                           bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cr, size);
}

static void load_pango(void) {
    mbs_error error;
    if (mbs_load_library(PANGO_SONAME, (const char *[]){PANGO_FUNCTIONS(MBS_LAZY_NAME) nullptr}, &pango, &error) !=
        MBS_OK) {
        g_error("%s", error.message);
    }
}

static PangoLayout *create_layout(cairo_t *cr, double size, bool bold, const char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_pango);
    PangoLayout *layout = pango.pango_cairo_create_layout(cr);
    pango.pango_context_set_round_glyph_positions(pango.pango_layout_get_context(layout), FALSE);
    PangoFontDescription *font = pango.pango_font_description_new();
    pango.pango_font_description_set_family_static(font, font_family);
    pango.pango_font_description_set_weight(font, bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango.pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
    pango.pango_layout_set_font_description(layout, font);
    pango.pango_font_description_free(font);
    pango.pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango.pango_layout_set_text(layout, text, -1);
    return layout;
}

double mbs_text_measure_shaped(cairo_t *cr, double size, bool bold, const char *text) {
    PangoLayout *layout = create_layout(cr, size, bold, text);
    int width = 0;
    pango.pango_layout_get_size(layout, &width, nullptr);
    pango.g_object_unref(layout);
    return pango.pango_units_to_double(width);
}

void mbs_text_draw_shaped(cairo_t *cr, double size, bool bold, double x, double y, const char *text) {
    PangoLayout *layout = create_layout(cr, size, bold, text);
    cairo_move_to(cr, x, y);
    pango.pango_cairo_show_layout_line(cr, pango.pango_layout_get_line_readonly(layout, 0));
    pango.g_object_unref(layout);
}
