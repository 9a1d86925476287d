#include "figures/gallery.h"

#include <math.h>

constexpr size_t SAMPLE_COUNT = 64;

static void add_curves(mbs_figure *figure, const double *wave) {
    double low[SAMPLE_COUNT];
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        low[i] = i % 30 == 29 ? NAN : wave[i] - 0.4;
    }
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){"Lines", {"frame"}, {"χ²"}});
    mbs_plot(panel,
             &(mbs_layer){MBS_BOXES, "lesion", 1, mbs_constant(40), .x2 = mbs_constant(50), .colour = MBS_COLOUR_RED});
    mbs_plot(panel, &(mbs_layer){MBS_BAND, "interval", SAMPLE_COUNT, .y = mbs_doubles(low), .y2 = mbs_doubles(wave),
                                 .colour = MBS_COLOUR_BLUE});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "mean", SAMPLE_COUNT, .y = mbs_doubles(wave), .colour = MBS_COLOUR_BLUE});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "zero", 1, .y = mbs_constant(0), .dashed = true});

    const double sizes[] = {0.002, 0.3, 40, 9000};
    panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){"Logarithms", {"particles", .log = true}, {"seconds", .log = true}});
    mbs_plot(panel,
             &(mbs_layer){MBS_LINE, nullptr, 4, mbs_linear_sequence(10, 100), mbs_doubles(sizes), .dashed = true});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, "time", 4, mbs_linear_sequence(10, 100), mbs_doubles(sizes)});
}

static void add_bars(mbs_figure *figure, const double *wave) {
    static const char *const arms[] = {"intact", "sensory lesion", "sham of equal size", "active lesion", nullptr};
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){"Bars", {.categories = arms}, {"retention"}});
    mbs_plot(panel, &(mbs_layer){MBS_BARS, "mean", 4, .y = mbs_linear_sequence(0.8, -0.1), .colour = MBS_COLOUR_SKY});
    mbs_plot(panel, &(mbs_layer){MBS_ERROR_BARS, "95%", 4, .y = mbs_linear_sequence(0.7, -0.1),
                                 .y2 = mbs_linear_sequence(0.9, -0.1)});
    panel = mbs_figure_panel(figure, &(mbs_panel_spec){"A histogram with a title far too long for its panel"});
    mbs_plot_histogram(panel, &(mbs_layer){.count = SAMPLE_COUNT, .x = mbs_doubles(wave)}, 12, 0, 0);
}

static void add_maps(mbs_figure *figure, const double *wave) {
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){"Heat", .colours = {"r", .map = MBS_MAP_DIVERGING}, .equal_scales = true});
    mbs_plot(panel, &(mbs_layer){MBS_HEATMAP, nullptr, SAMPLE_COUNT, .value = mbs_doubles(wave), .columns = 8});
    panel = mbs_figure_panel(figure, &(mbs_panel_spec){"Shapes", .colours = {"value"}, .equal_scales = true});
    for (int shape = 0; shape <= MBS_SHAPE_STAR; shape++) {
        for (int hollow = 0; hollow < 2; hollow++) {
            mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, 1, mbs_constant(shape), mbs_constant(hollow),
                                         .value = mbs_constant(shape), .shape = shape, .width = 6, .hollow = hollow});
        }
    }
    mbs_plot(panel, &(mbs_layer){MBS_ARROWS, "flow", 3, mbs_linear_sequence(0, 1), mbs_constant(2),
                                 mbs_linear_sequence(0.5, 1.2), mbs_constant(3)});
    mbs_plot(panel, &(mbs_layer){MBS_POLYGON, nullptr, 3, mbs_doubles((const double[]){3.5, 5, 4}),
                                 mbs_doubles((const double[]){2, 2, 4})});
    mbs_plot(panel, &(mbs_layer){MBS_TEXT, nullptr, 1, mbs_constant(1), mbs_constant(4),
                                 .texts = (const char *const[]){"a label"}});
}

mbs_figure *create_gallery_figure(void) {
    double wave[SAMPLE_COUNT];
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        wave[i] = sin(0.3 * (double)i) + 0.01 * (double)i;
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 2});
    add_curves(figure, wave);
    add_bars(figure, wave);
    add_maps(figure, wave);
    mbs_figure_panel(
        figure, &(mbs_panel_spec){"Empty", .note = "The run has too few frames for this analysis to be applicable."});
    return figure;
}
