// Replaces plot/text.c. DejaVu Sans is embedded, so that images match the native ones; the browser
// shapes other scripts with its own fonts.
#include "plot/text.h"

#include "plot/png.h"

#include <cairo-ft.h>
#include <math.h>

static const unsigned char regular_font[] = {
#embed "DejaVuSans.ttf"
};
static const unsigned char bold_font[] = {
#embed "DejaVuSans-Bold.ttf"
};

// Implemented in page/text.js. `size` is in pixels. The mask's baseline starts at (size, 1.5 size).
double mbs_page_measure_text(const char *text, double size, bool bold);
void mbs_page_rasterize_text(const char *text, double size, bool bold, unsigned char *mask, int stride, int height);

void mbs_text_select_font(cairo_t *cr, double size, bool bold) {
    static cairo_font_face_t *faces[2];
    if (faces[bold] == nullptr) {
        FT_Library library = nullptr;
        FT_Face face = nullptr;
        if (FT_Init_FreeType(&library) != 0 ||
            FT_New_Memory_Face(library, bold ? bold_font : regular_font,
                               (FT_Long)(bold ? sizeof bold_font : sizeof regular_font), 0, &face) != 0) {
            g_error("cannot load the embedded font");
        }
        faces[bold] = cairo_ft_font_face_create_for_ft_face(face, 0);
    }
    cairo_set_font_face(cr, faces[bold]);
    cairo_set_font_size(cr, size);
}

double mbs_text_measure_shaped(cairo_t *, double size, bool bold, const char *text) {
    return mbs_page_measure_text(text, size, bold);
}

void mbs_text_draw_shaped(cairo_t *cr, double size, bool bold, double x, double y, const char *text) {
    double unit[2] = {1, 0};
    cairo_user_to_device_distance(cr, &unit[0], &unit[1]);
    const double scale = hypot(unit[0], unit[1]);
    const double pixels = size * scale;
    const int width = (int)fmin(mbs_page_measure_text(text, pixels, bold) + 2 * pixels + 1, 8192);
    const int height = (int)(2.25 * pixels) + 1;
    cairo_surface_t *mask = mbs_image_new(CAIRO_FORMAT_A8, width, height);
    mbs_page_rasterize_text(text, pixels, bold, cairo_image_surface_get_data(mask),
                            cairo_image_surface_get_stride(mask), height);
    cairo_surface_mark_dirty(mask);
    cairo_save(cr);
    cairo_translate(cr, x - size, y - 1.5 * size);
    cairo_scale(cr, 1 / scale, 1 / scale);
    cairo_mask_surface(cr, mask, 0, 0);
    cairo_restore(cr);
    cairo_surface_destroy(mask);
}
