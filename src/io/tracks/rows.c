#include "io/tracks/rows.h"

#include "core/fail.h"

#include <math.h>
#include <string.h>

mbs_track_rows mbs_track_rows_create(const char *path, const mbs_tracks_config *config) {
    return (mbs_track_rows){.path = path,
                            .config = config,
                            .notes = g_string_new(nullptr),
                            .dimension_count = 3,
                            .boxes = g_array_new(FALSE, FALSE, sizeof(mbs_track_box)),
                            .names = g_ptr_array_new_with_free_func(g_free),
                            .particles = g_hash_table_new(g_str_hash, g_str_equal),
                            .state_names = g_ptr_array_new_with_free_func(g_free)};
}

void mbs_track_rows_free(mbs_track_rows *rows) {
    g_string_free(rows->notes, TRUE);
    free(rows->rows.items);
    free(rows->states.items);
    g_array_unref(rows->boxes);
    g_hash_table_unref(rows->particles);
    g_ptr_array_unref(rows->names);
    g_ptr_array_unref(rows->state_names);
}

uint32_t mbs_track_rows_intern_name(mbs_track_rows *rows, const char *name) {
    const guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(rows->particles, name));
    if (ordinal > 0) {
        return ordinal - 1;
    }
    char *copy = g_strdup(name);
    g_ptr_array_add(rows->names, copy);
    g_hash_table_insert(rows->particles, copy, GUINT_TO_POINTER(rows->names->len));
    return rows->names->len - 1;
}

mbs_status mbs_track_rows_append(mbs_track_rows *rows, mbs_track_row row, const float *states, mbs_error *error) {
    for (uint32_t axis = 0; axis < rows->dimension_count; axis++) {
        if (!isfinite(row.position[axis])) {
            return MBS_OK;
        }
        if (fabs(row.position[axis]) > MBS_TRACKS_MAX_MAGNITUDE) {
            return MBS_TRACK_FAIL(rows, row.line, error, "'%c' must be at most %g in magnitude, not %g",
                                  'x' + (int)axis, MBS_TRACKS_MAX_MAGNITUDE, row.position[axis]);
        }
    }
    const size_t state_count = rows->state_names->len;
    if (rows->rows.count * rows->dimension_count + rows->states.count > MBS_TRACKS_MAX_VALUES) {
        return MBS_TRACK_FAIL(rows, row.line, error, "the tracks exceed the limit of %d numbers; export fewer frames",
                              MBS_TRACKS_MAX_VALUES);
    }
    if (!mbs_list_reserve(&rows->rows, 1, sizeof row) || !mbs_list_reserve(&rows->states, state_count, sizeof(float))) {
        return MBS_OUT_OF_MEMORY(error);
    }
    ((mbs_track_row *)rows->rows.items)[rows->rows.count++] = row;
    for (size_t i = 0; i < state_count; i++) {
        ((float *)rows->states.items)[rows->states.count++] = states[i];
    }
    return MBS_OK;
}

void mbs_track_rows_append_box(mbs_track_rows *rows, double time, const double edges[9], const bool is_periodic[3]) {
    mbs_track_box box = {.time = time};
    for (size_t axis = 0; axis < 3; axis++) {
        const double *edge = edges + 3 * axis, side = fabs(edge[axis]);
        if (is_periodic[axis]) {
            box.sides[axis] = side <= MBS_TRACKS_MAX_MAGNITUDE ? side : 0;
            // Cells that were computed from angles have off-diagonal rounding errors.
            rows->is_triclinic |= fabs(edge[(axis + 1) % 3]) + fabs(edge[(axis + 2) % 3]) > 1e-6 * side;
        }
    }
    g_array_append_vals(rows->boxes, &box, 1);
    rows->is_aperiodic = true;
}

float mbs_track_narrow_state(double value) {
    return fabs(value) <= MBS_TRACKS_MAX_MAGNITUDE ? (float)value : NAN;
}

void mbs_track_rows_prefix_error(const mbs_track_rows *rows, size_t line, mbs_error *error) {
    if (line > 0) {
        mbs_error_prefix(error, "%s, line %zu", rows->path, line);
    } else {
        mbs_error_prefix(error, "%s", rows->path);
    }
}
