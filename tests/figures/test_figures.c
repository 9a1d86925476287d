#include "support/support.h"

#include "figures/gallery.h"
#include "plot/layout.h"
#include "plot/png.h"
#include "report/soup_figures.h"

#include <float.h>

constexpr int IMAGE_SIZE = 400;

static cairo_surface_t *render_figure(const mbs_figure *figure, mbs_viewport viewport) {
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, IMAGE_SIZE, IMAGE_SIZE);
    cairo_t *cr = cairo_create(image);
    mbs_figure_draw(figure, cr, &viewport);
    ck_assert_int_eq(cairo_status(cr), CAIRO_STATUS_SUCCESS);
    cairo_destroy(cr);
    cairo_surface_flush(image);
    return image;
}

static uint32_t get_pixel(cairo_surface_t *image, int x, int y) {
    uint32_t pixel;
    memcpy(&pixel, cairo_image_surface_get_data(image) + y * cairo_image_surface_get_stride(image) + 4 * x, 4);
    return pixel;
}

static bool has_colour(uint32_t pixel, mbs_theme theme, mbs_colour colour) {
    const mbs_rgb rgb = mbs_theme_get_rgb(theme, colour);
    return pixel == (0xffU << 24 | lround(255 * rgb.r) << 16 | lround(255 * rgb.g) << 8 | lround(255 * rgb.b));
}

static const char *export_csv(const mbs_figure *figure) {
    mbs_error error;
    assert_ok(mbs_figure_save(figure, "a.csv", &error));
    return read_file("a.csv");
}

START_TEST(locate_inverts_drawn_position) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){"t", {"x", 1, 1000, .log = true}, {"y", 0, 10, .reversed = true}});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, 1, mbs_constant(100), mbs_constant(3), .colour = MBS_COLOUR_RED});
    for (int scale = 1; scale <= 2; scale++) {
        const mbs_viewport viewport = {20, 30, 360, 340, scale, scale - 1};
        cairo_surface_t *image = render_figure(figure, viewport);
        double sum[3] = {};
        for (int i = 0; i < IMAGE_SIZE * IMAGE_SIZE; i++) {
            const int row = i / IMAGE_SIZE;
            if (has_colour(get_pixel(image, i % IMAGE_SIZE, row), viewport.theme, MBS_COLOUR_RED)) {
                sum[0] += i % IMAGE_SIZE + 0.5;
                sum[1] += row + 0.5;
                sum[2]++;
            }
        }
        double data[2];
        ck_assert(mbs_figure_locate(figure, &viewport, 0, sum[0] / sum[2], sum[1] / sum[2], data));
        ck_assert_double_eq_tol(data[0], 100, 2);
        ck_assert_double_eq_tol(data[1], 3, 0.03);
        ck_assert(!mbs_figure_locate(figure, &viewport, 0, 21, 31, data));
        ck_assert(!mbs_figure_locate(figure, &viewport, 1, 200, 200, data));
        cairo_surface_destroy(image);
    }
    mbs_figure_free(figure);
}

START_TEST(drawing_is_clipped_to_viewport) {
    mbs_figure *figure = create_gallery_figure();
    const int sizes[] = {1, 40, 300};
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        cairo_surface_t *image = render_figure(figure, (mbs_viewport){50, 50, sizes[s], sizes[s]});
        size_t outside_count = 0;
        for (int i = 0; i < IMAGE_SIZE * IMAGE_SIZE; i++) {
            const bool inside =
                MIN(i % IMAGE_SIZE, i / IMAGE_SIZE) >= 50 && MAX(i % IMAGE_SIZE, i / IMAGE_SIZE) < 50 + sizes[s];
            outside_count += !inside && get_pixel(image, i % IMAGE_SIZE, i / IMAGE_SIZE) != 0;
        }
        ck_assert_uint_eq(outside_count, 0);
        cairo_surface_destroy(image);
    }
    mbs_figure_free(figure);
}

START_TEST(layout_separates_headers_and_preserves_equal_scales) {
    mbs_figure *figure = create_gallery_figure();
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_t *cr = cairo_create(image);
    for (int width = 400; width <= 1600; width *= 2) {
        const mbs_canvas canvas = mbs_canvas_begin(cr, &(mbs_viewport){0, 0, width, 900});
        const mbs_layout layout = mbs_layout_compute(&canvas, figure);
        for (size_t i = 0; i < figure->panels->len; i++) {
            const mbs_panel_layout *panel = &layout.panels[i];
            ck_assert_double_ge(panel->header.y, panel->cell.y);
            ck_assert_double_le(panel->header.y + panel->header.height, panel->area.box.y);
            const mbs_plot_area *area = &panel->area;
            if (mbs_figure_get_panel(figure, i)->spec.equal_scales) {
                ck_assert_double_eq_tol(mbs_scale_map_value(&area->x, 1) - mbs_scale_map_value(&area->x, 0),
                                        mbs_scale_map_value(&area->y, 0) - mbs_scale_map_value(&area->y, 1), 1e-9);
            }
        }
        g_free(layout.panels);
        mbs_canvas_end(&canvas);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    mbs_figure_free(figure);
}

START_TEST(ticks_are_round_numbers) {
    static const struct {
        mbs_plot_axis axis;
        const char *expected;
    } cases[] = {
        {{.min = -1, .max = 1}, "−1.0 −0.5 0 0.5 1.0 "},
        {{.min = 0.1, .max = 0.3}, "0.10 0.15 0.20 0.25 0.30 "},
        {{.min = 0, .max = 2, .integer_ticks = true}, "0 1 2 "},
        {{.min = 0.01, .max = 100, .log = true}, "0.01 0.1 1 10 100 "},
        {{.min = 0, .max = 4e9}, "0 1e+09 2e+09 3e+09 4e+09 "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_scale scale = mbs_make_axis_scale(&cases[i].axis, &(mbs_extent){});
        scale.to = 280;
        mbs_ticks ticks;
        mbs_ticks_compute(&cases[i].axis, &scale, 70, &ticks);
        g_autoptr(GString) actual = g_string_new(nullptr);
        for (size_t t = 0; t < ticks.count; t++) {
            g_string_append_printf(actual, "%s ", mbs_tick_get_label(&ticks.items[t]));
        }
        ck_assert_str_eq(actual->str, cases[i].expected);
    }
}

START_TEST(extreme_values_and_invalid_text_are_encoded) {
    const double datasets[][3] = {{NAN, NAN, NAN},        {5, 5, 5},   {-DBL_MAX, 0, DBL_MAX}, {0, INFINITY, DBL_MIN},
                                  {1e15, 1e15 + 1, 1e15}, {-3, -2, -1}};
    const char *const texts[] = {"\xff\xfe", "a\nb", "\xef\xbf\xbf"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(datasets); i++) {
        const mbs_values values = mbs_doubles(datasets[i / 2]);
        mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.width = 200, .height = 200});
        mbs_panel *panel =
            mbs_figure_panel(figure, &(mbs_panel_spec){texts[0], {texts[1], .log = i % 2}, {.log = i % 2}, {texts[2]}});
        for (mbs_mark mark = 0; mark <= MBS_HEATMAP; mark++) {
            const mbs_values coordinates = mark == MBS_HEATMAP ? mbs_linear_sequence(0, 1) : values;
            mbs_plot(panel, &(mbs_layer){mark, texts[0], 3, coordinates, coordinates, .y2 = mbs_constant(1),
                                         .value = values, .texts = texts});
        }
        mbs_plot_histogram(panel, &(mbs_layer){.count = 3, .x = values}, 4, 0, 0);
        for (mbs_figure_format format = 0; format < MBS_FORMAT_CSV; format++) {
            mbs_error error;
            g_autoptr(GBytes) bytes = nullptr;
            assert_ok(mbs_figure_encode(figure, format, &bytes, &error));
        }
        ck_assert_ptr_null(strstr(export_csv(figure), "nan"));
        mbs_figure_free(figure);
    }
}

START_TEST(decimation_preserves_spike) {
    constexpr size_t COUNT = 200000;
    g_autofree double *values = g_new0(double, COUNT);
    values[COUNT / 3] = 1;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){.x.hidden = true, .y.hidden = true});
    mbs_plot(panel,
             &(mbs_layer){MBS_LINE, nullptr, COUNT, .y = mbs_doubles(values), .colour = MBS_COLOUR_RED, .width = 3});
    cairo_surface_t *image = render_figure(figure, (mbs_viewport){0, 0, IMAGE_SIZE, IMAGE_SIZE});
    int red_count = 0;
    for (int x = 0; x < IMAGE_SIZE; x++) {
        red_count += has_colour(get_pixel(image, x, IMAGE_SIZE / 5), MBS_THEME_LIGHT, MBS_COLOUR_RED);
    }
    ck_assert(red_count >= 1 && red_count <= 4);
    mbs_error error;
    assert_ok(mbs_figure_save(figure, "line.svg", &error));
    ck_assert_uint_lt(strlen(read_file("line.svg")), 100000);
    cairo_surface_destroy(image);
    mbs_figure_free(figure);
}

START_TEST(oversized_heatmap_is_drawn_bottom_up) {
    constexpr size_t ROW_COUNT = 40000;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){.x.hidden = true, .y.hidden = true, .colours.map = MBS_MAP_PALETTE});
    mbs_plot(panel, &(mbs_layer){MBS_HEATMAP, nullptr, ROW_COUNT,
                                 .value = mbs_linear_sequence(MBS_COLOUR_BLUE, 1.0 / ROW_COUNT)});
    cairo_surface_t *image = render_figure(figure, (mbs_viewport){0, 0, IMAGE_SIZE, IMAGE_SIZE});
    ck_assert(has_colour(get_pixel(image, IMAGE_SIZE / 2, 3 * IMAGE_SIZE / 4), MBS_THEME_LIGHT, MBS_COLOUR_BLUE));
    ck_assert(has_colour(get_pixel(image, IMAGE_SIZE / 2, IMAGE_SIZE / 4), MBS_THEME_LIGHT, MBS_COLOUR_RED));
    cairo_surface_destroy(image);
    mbs_figure_free(figure);
}

START_TEST(csv_contains_data_and_excludes_decoration) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){"a, b", {.categories = (const char *const[]){"one", "=two", nullptr}}});
    mbs_plot(panel, &(mbs_layer){MBS_BARS, "bar", 2, .y = mbs_floats((const float[]){0.1F, NAN})});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "rule", 1, .y = mbs_constant(7), .decoration = true});
    panel = mbs_figure_panel(figure, &(mbs_panel_spec){});
    mbs_plot(panel, &(mbs_layer){MBS_HEATMAP, nullptr, 4, mbs_linear_sequence(10, 5),
                                 .value = mbs_linear_sequence(1, 0.5), .columns = 2});
    mbs_plot_histogram(panel, &(mbs_layer){.label = "h", .count = 5, .x = mbs_linear_sequence(0, 1)}, 2, 0, 0);
    const char *text = export_csv(figure);
    ck_assert_str_eq(text, "panel,series,x,y,value\n\"a, b\",bar,one,0.1,\n\"a, b\",bar,'=two,,\n"
                           "2,,10,0,1\n2,,15,0,1.5\n2,,10,1,2\n2,,15,1,2.5\n2,h,1,2,\n2,h,3,3,\n");
    mbs_figure_free(figure);
}

START_TEST(extension_selects_file_format) {
    mbs_error error;
    mbs_figure *figure = create_gallery_figure();
    assert_ok(mbs_figure_save(figure, "a.SVG", &error));
    assert_ok(mbs_figure_save(figure, "a.pdf", &error));
    assert_ok(mbs_figure_save(figure, "second.svg", &error));
    ck_assert_int_eq(strcmp(read_file("a.SVG"), read_file("second.svg")), 0);
    assert_contains(read_file("a.SVG"), "width=\"540pt\"");
    ck_assert(g_str_has_prefix(read_file("a.pdf"), "%PDF-"));
    ck_assert_int_eq(mbs_figure_save(figure, "a.gif", &error), MBS_BAD_INPUT);
    assert_contains(error.message, "a.gif");
    mbs_figure_free(figure);
}

START_TEST(png_round_trips_through_cairo) {
    mbs_figure *figure = create_gallery_figure();
    for (int opaque = 0; opaque < 2; opaque++) {
        cairo_surface_t *image =
            cairo_image_surface_create(opaque ? CAIRO_FORMAT_RGB24 : CAIRO_FORMAT_ARGB32, IMAGE_SIZE - 1, IMAGE_SIZE);
        cairo_t *cr = cairo_create(image);
        mbs_figure_draw(figure, cr, &(mbs_viewport){0, 0, IMAGE_SIZE, IMAGE_SIZE, 0.6});
        cairo_destroy(cr);
        g_autoptr(GBytes) bytes = mbs_png_encode(image);
        ck_assert(g_file_set_contents("a.png", g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes), nullptr));
        cairo_surface_t *decoded = cairo_image_surface_create_from_png("a.png");
        ck_assert_int_eq(cairo_image_surface_get_width(decoded), IMAGE_SIZE - 1);
        size_t mismatch_count = 0;
        for (int i = 0; i < (IMAGE_SIZE - 1) * IMAGE_SIZE; i++) {
            const uint32_t difference =
                get_pixel(image, i / IMAGE_SIZE, i % IMAGE_SIZE) ^ get_pixel(decoded, i / IMAGE_SIZE, i % IMAGE_SIZE);
            mismatch_count += (opaque ? difference << 8 : difference) != 0;
        }
        ck_assert_uint_eq(mismatch_count, 0);
        cairo_surface_destroy(decoded);
        cairo_surface_destroy(image);
    }
    mbs_figure_free(figure);
}

START_TEST(bounds_exclude_outliers) {
    float positions[2 * 100];
    for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
        positions[i] = (float)(i % 11);
    }
    positions[6] = 10000;
    const mbs_bounds bounds = mbs_compute_bounds(positions, 100);
    ck_assert_double_lt(bounds.right - bounds.left, 12);
    ck_assert_uint_eq(mbs_bounds_count_outside(bounds, positions, 100), 1);
}

START_TEST(large_adjacency_matrix_shows_cluster_neighbourhood) {
    constexpr uint32_t COUNT = 10000;
    g_autofree mbs_edge *ring = g_new(mbs_edge, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        ring[i] = (mbs_edge){i, (i + 1) % COUNT};
    }
    mbs_error error;
    mbs_blanket blanket = {};
    assert_ok(mbs_graph_create(COUNT, ring, nullptr, COUNT, &blanket.graph, &error));
    assert_ok(mbs_partition_around(&blanket.graph, MBS_RULE_COPARENTS, (const uint32_t[]){5000}, 1, &blanket.partition,
                                   &error));
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_add_adjacency_panel(figure, nullptr, &blanket.graph, &blanket.partition);
    const char *text = export_csv(figure);
    assert_contains(text, ",4999,5000\n");
    assert_contains(text, ",5000,5001\n");
    assert_contains(text, ",4900,4901\n");
    ck_assert_uint_lt(strlen(text), 10000);
    mbs_figure_free(figure);
    mbs_blanket_free(&blanket);
}

DEFINE_SUITE(figures, locate_inverts_drawn_position, drawing_is_clipped_to_viewport,
             layout_separates_headers_and_preserves_equal_scales, ticks_are_round_numbers,
             extreme_values_and_invalid_text_are_encoded, decimation_preserves_spike,
             oversized_heatmap_is_drawn_bottom_up, csv_contains_data_and_excludes_decoration,
             extension_selects_file_format, png_round_trips_through_cairo, bounds_exclude_outliers,
             large_adjacency_matrix_shows_cluster_neighbourhood)
