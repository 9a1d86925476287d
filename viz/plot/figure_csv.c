// Exports a figure's data as a long-format CSV table.
#include "core/fail.h"
#include "io/csv_writer.h"
#include "io/output.h"
#include "plot/model.h"

#include <math.h>

enum csv_field { X, Y, X2, Y2, VALUE, SIZE, TEXT, FIELD_COUNT };

static bool is_data(const mbs_stored_layer *layer) {
    return !layer->style.decoration && layer->style.count > 0;
}

static void find_used_fields(const mbs_figure *figure, bool used[FIELD_COUNT]) {
    for (size_t p = 0; p < figure->panels->len; p++) {
        const mbs_panel *panel = mbs_figure_get_panel(figure, p);
        for (size_t s = 0; s < panel->layers->len; s++) {
            const mbs_stored_layer *layer = mbs_panel_get_layer(panel, s);
            const void *const fields[FIELD_COUNT] = {layer->x,     layer->y,    layer->x2,   layer->y2,
                                                     layer->value, layer->size, layer->texts};
            for (int field = 0; field < FIELD_COUNT; field++) {
                used[field] = used[field] || (is_data(layer) && fields[field] != nullptr);
            }
        }
    }
}

typedef struct column {
    const double *values;
    bool single_precision; // floats are written with fewer digits
    const char *const *categories;
    size_t category_count;
} column;

static column make_column(const double *values, const mbs_values *source, const mbs_plot_axis *axis) {
    return (column){values, source->kind == MBS_VALUES_FLOAT, axis->categories, mbs_count_categories(axis)};
}

static void write_cell(mbs_csv *csv, const column *source, size_t row) {
    const double number = source->values != nullptr ? source->values[row] : NAN;
    const double rounded = round(number);
    if (rounded >= 0 && rounded < (double)source->category_count) {
        mbs_csv_write_text(csv, source->categories[(size_t)rounded]);
    } else if (number == rounded && fabs(rounded) < 1e15) {
        mbs_csv_write_integer(csv, (int64_t)rounded);
    } else if (source->single_precision) {
        mbs_csv_write_float(csv, (float)number);
    } else {
        mbs_csv_write_double(csv, number);
    }
}

static void write_layer(mbs_csv *csv, const bool used[FIELD_COUNT], const char *panel_name, const mbs_panel_spec *spec,
                        const mbs_stored_layer *layer) {
    const mbs_layer *style = &layer->style;
    const mbs_plot_axis numeric_axis = {};
    const column columns[] = {make_column(layer->x, &style->x, &spec->x),
                              make_column(layer->y, &style->y, &spec->y),
                              make_column(layer->x2, &style->x2, &spec->x),
                              make_column(layer->y2, &style->y2, &spec->y),
                              make_column(layer->value, &style->value, &numeric_axis),
                              make_column(layer->size, &style->size, &numeric_axis)};
    const char *name = style->name != nullptr ? style->name : style->label != nullptr ? style->label : "";
    const bool is_heatmap = style->mark == MBS_HEATMAP;
    for (size_t i = 0; i < style->count; i++) {
        const size_t rows[] = {is_heatmap ? i % style->columns : i, is_heatmap ? i / style->columns : i, i, i, i, i};
        mbs_csv_write_text(csv, panel_name);
        mbs_csv_write_text(csv, name);
        for (int field = 0; field < TEXT; field++) {
            if (used[field]) {
                write_cell(csv, &columns[field], rows[field]);
            }
        }
        if (used[TEXT]) {
            mbs_csv_write_text(csv, layer->texts != nullptr && layer->texts[i] != nullptr ? layer->texts[i] : "");
        }
        mbs_csv_end_row(csv);
    }
}

static void write_header(mbs_csv *csv, const bool used[FIELD_COUNT]) {
    static const char *const names[FIELD_COUNT] = {"x", "y", "x2", "y2", "value", "size", "text"};
    mbs_csv_write_text(csv, "panel");
    mbs_csv_write_text(csv, "series");
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (used[field]) {
            mbs_csv_write_text(csv, names[field]);
        }
    }
    mbs_csv_end_row(csv);
}

mbs_status mbs_figure_save_csv(const mbs_figure *figure, const char *path, mbs_error *error) {
    mbs_output output;
    MBS_TRY(mbs_output_open(path, &output, error));
    mbs_csv csv = {output.file};
    bool used[FIELD_COUNT] = {};
    find_used_fields(figure, used);
    write_header(&csv, used);
    for (size_t p = 0; p < figure->panels->len; p++) {
        const mbs_panel *panel = mbs_figure_get_panel(figure, p);
        g_autofree char *number = g_strdup_printf("%zu", p + 1);
        const char *name = panel->spec.title != nullptr ? panel->spec.title : number;
        for (size_t s = 0; s < panel->layers->len; s++) {
            if (is_data(mbs_panel_get_layer(panel, s))) {
                write_layer(&csv, used, name, &panel->spec, mbs_panel_get_layer(panel, s));
            }
        }
    }
    return mbs_output_commit(&output, error);
}
