#include "report/role_chart.h"

#include "report/soup_figures.h"

constexpr guint MAX_ROWS = 300;

typedef struct chart_row {
    uint32_t particle;
    double sort_key;
} chart_row;

static gint compare_rows(gconstpointer a, gconstpointer b) {
    const chart_row *left = a;
    const chart_row *right = b;
    return (left->sort_key > right->sort_key) - (left->sort_key < right->sort_key);
}

static mbs_role get_role(const mbs_role_chart *chart, size_t column, uint32_t particle) {
    return chart->role[column * chart->particle_count + particle];
}

// Members of the reference column sort first, by role. The others sort by the side of it on which
// they are members, then by distance. Returns NaN for a particle that is always external.
static double compute_sort_key(const mbs_role_chart *chart, uint32_t particle) {
    const double columns = (double)chart->column_count;
    double depth = 0;
    double member_columns = 0;
    double offset = 0;
    for (size_t column = 0; column < chart->column_count; column++) {
        const mbs_role role = get_role(chart, column, particle);
        depth += role / (MBS_ROLE_COUNT * columns);
        member_columns += role != MBS_ROLE_EXTERNAL;
        offset += role != MBS_ROLE_EXTERNAL ? (double)column - (double)chart->reference_column : 0;
    }
    if (member_columns == 0) {
        return NAN;
    }
    const mbs_role role = get_role(chart, chart->reference_column, particle);
    return role + depth +
           (role == MBS_ROLE_EXTERNAL ? round(fabs(offset) / member_columns) + (offset > 0) * columns : 0);
}

static GArray *select_rows(const mbs_role_chart *chart) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(chart_row));
    for (uint32_t i = 0; i < chart->particle_count; i++) {
        const chart_row row = {i, compute_sort_key(chart, i)};
        if (!isnan(row.sort_key)) {
            g_array_append_val(rows, row);
        }
    }
    g_array_sort(rows, compare_rows);
    return g_array_set_size(rows, MIN(rows->len, MAX_ROWS));
}

static void plot_role(mbs_figure *figure, mbs_panel *panel, const mbs_role_chart *chart, const GArray *rows,
                      mbs_role role) {
    g_autoptr(GArray) boxes = mbs_create_rows(4);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint row = 0; row < rows->len; row++) {
        const uint32_t particle = g_array_index(rows, chart_row, row).particle;
        for (size_t from = 0, to = 0; from < chart->column_count; from = to + 1) {
            for (to = from; to < chart->column_count && get_role(chart, to, particle) == role;) {
                to++;
            }
            if (to > from) {
                const double box[] = {chart->start + ((double)from - 0.5) * chart->step, row,
                                      chart->start + ((double)to - 0.5) * chart->step, row + 1};
                g_array_append_vals(boxes, box, 1);
                g_ptr_array_add(ids,
                                (gpointer)(chart->names != nullptr ? chart->names[particle]
                                                                   : mbs_figure_format_text(figure, "%u", particle)));
            }
        }
    }
    mbs_plot_rows(panel, boxes,
                  (mbs_layer){MBS_BOXES, mbs_role_name(role), .texts = (const char *const *)ids->pdata,
                              .colour = mbs_role_get_colour(role), .opacity = 1});
}

mbs_panel *mbs_add_role_chart_panel(mbs_figure *figure, const mbs_role_chart *chart) {
    g_autoptr(GArray) rows = select_rows(chart);
    mbs_panel_spec spec = {chart->title,
                           chart->x,
                           {"particle (sorted)", 0, MAX(rows->len, 1), .reversed = true, .integer_ticks = true},
                           .note = rows->len == 0 ? "no cluster" : nullptr};
    spec.x.min = chart->start - chart->step / 2;
    spec.x.max = spec.x.min + (double)MAX(chart->column_count, 1) * chart->step;
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        plot_role(figure, panel, chart, rows, role);
    }
    return panel;
}
