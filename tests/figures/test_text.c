// Text in scripts that need reordering, joining or another font.
#include "support/support.h"

#include "plot/canvas.h"

constexpr int WIDTH = 240;
constexpr int HEIGHT = 120;

typedef struct text_image {
    uint8_t coverage[HEIGHT][WIDTH];
    double width;
} text_image;

// Draws a paragraph if `max_width` is positive.
static text_image draw_text(const char *text, double max_width) {
    text_image image = {};
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(image.coverage[0], CAIRO_FORMAT_A8, WIDTH, HEIGHT, WIDTH);
    cairo_t *cr = cairo_create(surface);
    const mbs_canvas canvas = mbs_canvas_begin(cr, &(mbs_viewport){0, 0, WIDTH, HEIGHT, 1});
    const mbs_font font = {20, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT, .max_width = max_width};
    (max_width > 0 ? mbs_canvas_draw_paragraph : mbs_canvas_draw_text)(&canvas, &font, 4, HEIGHT / 2.0, text);
    image.width = mbs_canvas_measure_text(&canvas, &font, text);
    mbs_canvas_end(&canvas);
    ck_assert_int_eq(cairo_status(cr), CAIRO_STATUS_SUCCESS);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return image;
}

// Compares the columns that the first `width` units of text occupy.
static bool has_same_start(const text_image *first, const text_image *second, double width) {
    for (int y = 0; y < HEIGHT; y++) {
        if (memcmp(first->coverage[y], second->coverage[y], (size_t)(4 + width - 1)) != 0) {
            return false;
        }
    }
    return true;
}

START_TEST(hebrew_runs_from_right_to_left) {
    const text_image word = draw_text("שלום", 0);
    const text_image first_letter = draw_text("ש", 0);
    const text_image last_letter = draw_text("ם", 0);
    ck_assert(has_same_start(&word, &last_letter, last_letter.width));
    ck_assert(!has_same_start(&word, &first_letter, first_letter.width));
}

START_TEST(arabic_letters_join) {
    // Three isolated forms of this letter are more than half as wide again as the joined ones.
    ck_assert_double_lt(draw_text("ببب", 0).width, 2 * draw_text("ب", 0).width);
}

START_TEST(japanese_has_glyphs) {
    // The first character is one horizontal stroke, whereas a missing glyph is a tall box.
    const text_image image = draw_text("一", 0);
    int inked_rows = 0;
    for (int y = 0; y < HEIGHT; y++) {
        inked_rows += memcmp(image.coverage[y], (uint8_t[WIDTH]){}, WIDTH) != 0;
    }
    ck_assert(inked_rows >= 1 && inked_rows <= 5);
    ck_assert_double_eq_tol(image.width, 20, 0.5);
}

START_TEST(japanese_wraps_without_spaces) {
    const text_image actual = draw_text("内部状態と外部。", 90);
    const text_image expected = draw_text("内部状態\nと外部。", 200);
    ck_assert(has_same_start(&actual, &expected, 200));
}

DEFINE_SUITE(text, hebrew_runs_from_right_to_left, arabic_letters_join, japanese_has_glyphs,
             japanese_wraps_without_spaces)
