// Declarative figures. A figure is a grid of panels, and a panel is two axes with layers on them.
// A figure can be drawn on any cairo context, or saved as an image or as CSV.
//
//   mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
//   mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){.x.label = "frame"});
//   mbs_plot(panel, &(mbs_layer){MBS_LINE, "speed", count, .y = mbs_doubles(speed)});
//   mbs_figure_save(figure, "speed.svg", &error);
//   mbs_figure_free(figure);
//
// Zero selects the default of every field; defaults are given in parentheses. Strings and data are
// copied. Lengths are in figure units, which are pixels at a scale of 1; normal text is 12 high.
#pragma once

#include "mbsoup/core.h"
#include "plot/theme.h"

#include <glib.h>

// The source of one data column of a layer. Construct it with the functions below.
typedef struct mbs_values {
    enum { MBS_VALUES_NONE, MBS_VALUES_DOUBLE, MBS_VALUES_FLOAT, MBS_VALUES_SEQUENCE } kind;
    const void *data;
    size_t stride;
    double start, step;
} mbs_values;

static inline mbs_values mbs_strided_doubles(const double *first, size_t stride) {
    return (mbs_values){MBS_VALUES_DOUBLE, first, stride};
}

static inline mbs_values mbs_strided_floats(const float *first, size_t stride) {
    return (mbs_values){MBS_VALUES_FLOAT, first, stride};
}

static inline mbs_values mbs_doubles(const double *first) {
    return mbs_strided_doubles(first, 1);
}

static inline mbs_values mbs_floats(const float *first) {
    return mbs_strided_floats(first, 1);
}

// start, start + step, start + 2 step, ...
static inline mbs_values mbs_linear_sequence(double start, double step) {
    return (mbs_values){MBS_VALUES_SEQUENCE, nullptr, 0, start, step};
}

static inline mbs_values mbs_constant(double value) {
    return mbs_linear_sequence(value, 0);
}

// What a layer draws for each row. A row that contains a NaN is omitted, and breaks a line.
typedef enum mbs_mark {
    MBS_LINE,       // through (x, y)
    MBS_POINTS,     // at (x, y); optionally coloured by `value` and scaled by `size`
    MBS_BAND,       // between y and y2, along x
    MBS_ERROR_BARS, // a capped bar from (x, y) to (x, y2), or to (x2, y)
    MBS_BARS,       // at x, from y2 (or 0) to y, `width` wide in x (0.8); coloured by `value`
    MBS_SEGMENTS,   // from (x, y) to (x2, y2); coloured by `value`
    MBS_ARROWS,     // as MBS_SEGMENTS, with an arrowhead
    MBS_BOXES,      // from (x, y) to (x2, y2), or spanning an omitted axis; coloured by `value`
    MBS_POLYGON,    // filled, with vertices (x, y)
    MBS_RULE,       // a reference line across the panel, at x or at y
    MBS_TEXT,       // texts[row] at (x, y)
    MBS_HEATMAP,    // `value` in row-major order, `columns` wide. x and y are sequences of cell
                    // centres (0, 1, ...). The first row is at the bottom unless the y axis is
                    // reversed
} mbs_mark;

typedef enum mbs_align { MBS_ALIGN_CENTRE, MBS_ALIGN_LEFT, MBS_ALIGN_RIGHT } mbs_align;

typedef struct mbs_layer {
    mbs_mark mark;
    const char *label;       // legend entry (duplicates are merged) and CSV series name
    size_t count;            // number of rows; 0 for a legend entry without data
    mbs_values x, y, x2, y2; // x defaults to 0, 1, 2, ...
    mbs_values value;        // mapped through the panel's colour scale
    mbs_values size;
    const char *const *texts;
    size_t columns;
    const char *name; // CSV series name, overriding `label`

    mbs_colour colour;
    double opacity; // (0.18 for bands, boxes and polygons, otherwise 1)
    double width;   // line width (1.5), point radius (3.5) or font size (11)
    mbs_shape shape;
    mbs_align align;
    bool hollow; // outline only, for points, bars, boxes and polygons
    bool dashed;
    bool smooth;     // interpolate a heat map
    bool decoration; // excluded from the CSV and from automatic ranges
    bool csv_only;   // written to the CSV but not drawn
} mbs_layer;

typedef struct mbs_plot_axis {
    const char *label;
    double min, max; // automatic if both are 0, or at an end that is NAN. Data outside is clipped
    bool log;
    bool reversed;
    bool hidden;                   // no axis line, ticks or tick labels
    bool integer_ticks;            // ticks only at integers
    const char *const *categories; // nullptr-terminated labels for 0, 1, 2, ...
} mbs_plot_axis;

// A panel's colour scale. A colour bar is drawn if `label` is not nullptr.
typedef struct mbs_colour_scale {
    const char *label;
    double min, max; // as for an axis
    mbs_colour_map map;
} mbs_colour_scale;

typedef struct mbs_panel_spec {
    const char *title;
    mbs_plot_axis x, y;
    mbs_colour_scale colours;
    bool equal_scales;    // x and y have the same scale
    const char *note;     // centred text, such as the reason why there is no data
    double width, height; // relative size of its column and row (1)
} mbs_panel_spec;

typedef struct mbs_figure_spec {
    size_t columns;       // of the panel grid (1), which is filled in row-major order
    double width, height; // when saved (720 wide; the height depends on the grid)
    bool shared_legend;   // one legend above all the panels
    bool shared_y;        // all panels have the same automatic y range
} mbs_figure_spec;

typedef struct mbs_figure mbs_figure;
typedef struct mbs_panel mbs_panel;

mbs_figure *mbs_figure_new(const mbs_figure_spec *spec);

// Accepts nullptr.
void mbs_figure_free(mbs_figure *figure);

// Adds a panel, which the figure owns.
mbs_panel *mbs_figure_panel(mbs_figure *figure, const mbs_panel_spec *spec);

// Formats a string that the figure owns, for titles and labels.
const char *mbs_figure_format_text(mbs_figure *figure, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Allocates `count` zeroed doubles that the figure owns.
double *mbs_figure_alloc_doubles(mbs_figure *figure, size_t count);

// Adds a layer on top of the existing ones.
void mbs_plot(mbs_panel *panel, const mbs_layer *layer);

// Adds a histogram of layer->x with `bins` equal bins from `min` to `max`, or over the range of the
// data if both are 0.
void mbs_plot_histogram(mbs_panel *panel, const mbs_layer *layer, size_t bins, double min, double max);

// The target rectangle, in cairo's user coordinates, and its style.
typedef struct mbs_viewport {
    double x, y, width, height;
    double scale; // size of one figure unit (1); scales text, lines and markers
    mbs_theme theme;
} mbs_viewport;

// Draws the figure without a background, clipped to the viewport. Several threads may draw one
// figure concurrently.
void mbs_figure_draw(const mbs_figure *figure, cairo_t *cr, const mbs_viewport *viewport);

// Converts the point (x, y) to the data coordinates of panel `index`, as laid out in `viewport`.
// Returns whether the panel exists and the point is within its axes.
bool mbs_figure_locate(const mbs_figure *figure, const mbs_viewport *viewport, size_t index, double x, double y,
                       double data[2]);

typedef enum mbs_figure_format {
    MBS_FORMAT_PNG,
    MBS_FORMAT_SVG,
    MBS_FORMAT_PDF,
    MBS_FORMAT_CSV,
    MBS_FORMAT_COUNT,
} mbs_figure_format;

// "png", "svg", "pdf" or "csv".
const char *mbs_get_format_extension(mbs_figure_format format);

// The viewport that covers the saved page at `scale`.
mbs_viewport mbs_figure_get_page(const mbs_figure *figure, double scale);

// Encodes the figure as PNG, SVG or PDF in the light theme. The caller unrefs `bytes`.
mbs_status mbs_figure_encode(const mbs_figure *figure, mbs_figure_format format, GBytes **bytes, mbs_error *error);

// Saves the figure in the format given by the extension of `path`.
mbs_status mbs_figure_save(const mbs_figure *figure, const char *path, mbs_error *error);
