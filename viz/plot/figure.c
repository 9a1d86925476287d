// Figure construction: copies the caller's data and accumulates its extents.
#include "plot/model.h"

#include <math.h>

constexpr mbs_extent EMPTY_EXTENT = {INFINITY, -INFINITY, INFINITY, -INFINITY};

static void *take_ownership(mbs_figure *figure, void *memory) {
    g_ptr_array_add(figure->memory, memory);
    return memory;
}

// Cairo rejects invalid UTF-8, and control characters have no glyph.
static const char *copy_text(mbs_figure *figure, const char *text) {
    if (text == nullptr) {
        return nullptr;
    }
    char *copy = take_ownership(figure, g_utf8_make_valid(text, -1));
    for (char *cursor = copy; *cursor != '\0'; cursor = g_utf8_next_char(cursor)) {
        const gunichar character = g_utf8_get_char(cursor);
        if (g_unichar_iscntrl(character) || !g_unichar_isdefined(character)) {
            memset(cursor, ' ', (size_t)(g_utf8_next_char(cursor) - cursor));
        }
    }
    return copy;
}

static const char **copy_texts(mbs_figure *figure, const char *const *texts, size_t count) {
    if (texts == nullptr) {
        return nullptr;
    }
    const char **copies = take_ownership(figure, g_new0(const char *, count + 1));
    for (size_t i = 0; i < count; i++) {
        copies[i] = copy_text(figure, texts[i]);
    }
    return copies;
}

static double get_value(const mbs_values *values, size_t row) {
    switch (values->kind) {
    case MBS_VALUES_DOUBLE:
        return ((const double *)values->data)[row * values->stride];
    case MBS_VALUES_FLOAT:
        return ((const float *)values->data)[row * values->stride];
    default:
        return values->start + (double)row * values->step;
    }
}

static double *copy_column(mbs_figure *figure, const mbs_values *values, size_t count) {
    if (values->kind == MBS_VALUES_NONE) {
        return nullptr;
    }
    double *column = take_ownership(figure, g_new(double, count + 1));
    for (size_t i = 0; i < count; i++) {
        const double value = get_value(values, i);
        column[i] = isfinite(value) ? value : NAN;
    }
    return column;
}

static double apply_default(double value, double fallback) {
    return value > 0 ? value : fallback;
}

mbs_figure *mbs_figure_new(const mbs_figure_spec *spec) {
    mbs_figure *figure = g_new(mbs_figure, 1);
    *figure = (mbs_figure){*spec, g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free), EMPTY_EXTENT};
    figure->spec.columns = MAX(spec->columns, 1);
    figure->spec.width = apply_default(spec->width, 720);
    return figure;
}

void mbs_figure_free(mbs_figure *figure) {
    if (figure == nullptr) {
        return;
    }
    for (size_t i = 0; i < figure->panels->len; i++) {
        g_array_unref(mbs_figure_get_panel(figure, i)->layers);
    }
    g_ptr_array_unref(figure->panels);
    g_ptr_array_unref(figure->memory);
    g_free(figure);
}

const char *mbs_figure_format_text(mbs_figure *figure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return take_ownership(figure, text);
}

double *mbs_figure_alloc_doubles(mbs_figure *figure, size_t count) {
    return take_ownership(figure, g_new0(double, count + 1));
}

static void copy_axis_strings(mbs_figure *figure, mbs_plot_axis *axis) {
    axis->label = copy_text(figure, axis->label);
    axis->categories = copy_texts(figure, axis->categories, mbs_count_categories(axis));
}

mbs_panel *mbs_figure_panel(mbs_figure *figure, const mbs_panel_spec *spec) {
    mbs_panel *panel = take_ownership(figure, g_new(mbs_panel, 1));
    *panel = (mbs_panel){figure,       *spec,        g_array_new(FALSE, FALSE, sizeof(mbs_stored_layer)),
                         EMPTY_EXTENT, EMPTY_EXTENT, EMPTY_EXTENT};
    panel->spec.title = copy_text(figure, spec->title);
    panel->spec.note = copy_text(figure, spec->note);
    panel->spec.colours.label = copy_text(figure, spec->colours.label);
    panel->spec.width = apply_default(spec->width, 1);
    panel->spec.height = apply_default(spec->height, 1);
    copy_axis_strings(figure, &panel->spec.x);
    copy_axis_strings(figure, &panel->spec.y);
    g_ptr_array_add(figure->panels, panel);
    return panel;
}

// Extends `extent` to contain each value of `column`, plus and minus `padding`.
static void extend_extent(mbs_extent *extent, bool log, const double *column, size_t count, double padding,
                          bool tight) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; column != nullptr && i < count; i++) {
        if (!log || column[i] - padding > 0) {
            low = column[i] - padding < low ? column[i] - padding : low;
            high = column[i] + padding > high ? column[i] + padding : high;
        }
    }
    if (low > high) {
        return;
    }
    double *target_low = tight ? &extent->tight_low : &extent->low;
    double *target_high = tight ? &extent->tight_high : &extent->high;
    *target_low = fmin(*target_low, log ? log10(low) : low);
    *target_high = fmax(*target_high, log ? log10(high) : high);
}

static void extend_panel(mbs_panel *panel, const mbs_stored_layer *layer) {
    const mbs_layer *style = &layer->style;
    const size_t count = style->count;
    const bool log_x = panel->spec.x.log;
    const bool log_y = panel->spec.y.log;
    extend_extent(&panel->colours, false, layer->value, count, 0, true);
    if (style->mark == MBS_HEATMAP) {
        extend_extent(&panel->x, log_x, layer->x, style->columns, fabs(style->x.step) / 2, true);
        extend_extent(&panel->y, log_y, layer->y, count / style->columns, fabs(style->y.step) / 2, true);
        return;
    }
    const bool is_bars = style->mark == MBS_BARS;
    const bool tight_x = (style->mark == MBS_LINE || style->mark == MBS_BAND) && !panel->spec.equal_scales;
    extend_extent(&panel->x, log_x, layer->x, count, is_bars ? style->width / 2 : 0, tight_x);
    extend_extent(&panel->x, log_x, layer->x2, count, 0, false);
    extend_extent(&panel->y, log_y, layer->y, count, 0, false);
    extend_extent(&panel->y, log_y, layer->y2, count, 0, false);
    if (is_bars && layer->y2 == nullptr) {
        extend_extent(&panel->y, log_y, (const double[]){0}, 1, 0, true);
    }
}

static mbs_extent merge_extents(mbs_extent a, mbs_extent b) {
    return (mbs_extent){fmin(a.low, b.low), fmax(a.high, b.high), fmin(a.tight_low, b.tight_low),
                        fmax(a.tight_high, b.tight_high)};
}

static mbs_layer apply_layer_defaults(mbs_layer style) {
    const mbs_mark mark = style.mark;
    const bool is_area = mark == MBS_BAND || mark == MBS_BOXES || mark == MBS_POLYGON;
    const bool is_translucent = is_area && !style.hollow && style.value.kind == MBS_VALUES_NONE;
    style.opacity = apply_default(style.opacity, is_translucent ? 0.18 : 1);
    style.width = apply_default(style.width, mark == MBS_POINTS ? 3.5
                                             : mark == MBS_TEXT ? 11
                                             : mark == MBS_BARS ? 0.8
                                             : mark == MBS_RULE ? 1
                                                                : 1.5);
    if (style.x.kind == MBS_VALUES_NONE && mark != MBS_RULE && mark != MBS_BOXES) {
        style.x = mbs_linear_sequence(0, 1);
    }
    if (mark == MBS_HEATMAP) {
        style.y = style.y.kind == MBS_VALUES_NONE ? mbs_linear_sequence(0, 1) : style.y;
        style.columns = MAX(style.columns, 1);
        style.count -= style.count % style.columns;
    }
    return style;
}

void mbs_plot(mbs_panel *panel, const mbs_layer *layer) {
    mbs_figure *figure = panel->figure;
    const mbs_layer style = apply_layer_defaults(*layer);
    const size_t count = style.count;
    const bool is_heatmap = style.mark == MBS_HEATMAP;
    mbs_stored_layer stored = {
        .style = style,
        .x = copy_column(figure, &style.x, is_heatmap ? style.columns : count),
        .y = copy_column(figure, &style.y, is_heatmap ? count / style.columns : count),
        .x2 = copy_column(figure, &style.x2, count),
        .y2 = copy_column(figure, &style.y2, count),
        .value = copy_column(figure, &style.value, count),
        .size = copy_column(figure, &style.size, count),
        .texts = copy_texts(figure, style.texts, count),
    };
    stored.style.label = copy_text(figure, style.label);
    stored.style.name = copy_text(figure, style.name);
    if (!style.decoration && !style.csv_only && count > 0) {
        extend_panel(panel, &stored);
        figure->y = merge_extents(figure->y, panel->y);
    }
    g_array_append_val(panel->layers, stored);
}

void mbs_plot_histogram(mbs_panel *panel, const mbs_layer *layer, size_t bins, double min, double max) {
    const double *samples = copy_column(panel->figure, &layer->x, layer->count);
    if (min == 0 && max == 0) {
        mbs_extent range = EMPTY_EXTENT;
        extend_extent(&range, false, samples, layer->count, 0, false);
        min = range.low <= range.high ? range.low : 0;
        max = range.high;
    }
    const double width = (max > min ? max - min : 1) / (double)bins;
    g_autofree double *counts = g_new0(double, bins);
    for (size_t i = 0; i < layer->count; i++) {
        if (samples[i] >= min && samples[i] <= max) {
            counts[(size_t)fmin((samples[i] - min) / width, (double)bins - 1)]++;
        }
    }
    mbs_layer bar_layer = *layer;
    bar_layer.mark = MBS_BARS;
    bar_layer.count = bins;
    bar_layer.x = mbs_linear_sequence(min + width / 2, width);
    bar_layer.y = mbs_doubles(counts);
    bar_layer.width = 0.92 * width;
    mbs_plot(panel, &bar_layer);
}
