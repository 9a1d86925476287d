// Converts rows to a history of frames, whose edges are contacts.
#include "core/fail.h"
#include "graph/contacts.h"
#include "io/tracks/index.h"

#include <math.h>
#include <string.h>

constexpr int MAX_CONTACTS = 1 << 28;
constexpr int MAX_CONTACTS_PER_PARTICLE = 1000; // on average, in any one frame

// The default range over the median nearest-neighbour distance: it includes the first shell of
// neighbours in a liquid or a packing, and not the second.
constexpr double RANGE_PER_SPACING = 1.5;

typedef struct frame_builder {
    mbs_track_rows *rows;
    mbs_tracks *tracks;
    mbs_arena arena;
    mbs_track_index index;
    uint32_t particle_count, state_count;
    uint32_t *state_columns; // each selected state's index in `rows->state_names`

    double origin[3];
    const mbs_track_row **latest; // by particle
    double *images;               // by particle and axis: the shift that unwraps its position
    float *position, *contact_position, *chemistry;
    size_t contact_count, presence_count;
} frame_builder;

// Trackers and simulators write 2-D data with a constant z.
static void remove_constant_z(mbs_track_rows *rows) {
    const mbs_track_row *items = rows->rows.items;
    for (size_t i = 1; i < rows->rows.count; i++) {
        if (items[i].position[2] != items[0].position[2]) {
            return;
        }
    }
    rows->dimension_count = 2;
}

// Returns the first row in which a state is not finite, or nullptr.
static const mbs_track_row *find_invalid_state(const mbs_track_rows *rows, size_t column) {
    for (size_t i = 0; i < rows->rows.count; i++) {
        if (isnan(((const float *)rows->states.items)[i * rows->state_names->len + column])) {
            return (const mbs_track_row *)rows->rows.items + i;
        }
    }
    return nullptr;
}

static gboolean is_same_name(gconstpointer a, gconstpointer b) {
    return g_ascii_strcasecmp(a, b) == 0;
}

static mbs_status select_named_states(frame_builder *builder, mbs_error *error) {
    const mbs_track_rows *rows = builder->rows;
    g_auto(GStrv) names = g_strsplit(rows->config->states, ",", -1);
    for (char **name = names; *name != nullptr; name++) {
        guint column = 0;
        if (!g_ptr_array_find_with_equal_func(rows->state_names, g_strstrip(*name), g_str_equal, &column) &&
            !g_ptr_array_find_with_equal_func(rows->state_names, *name, is_same_name, &column)) {
            return MBS_TRACK_FAIL(rows, 0, error, "tracks.states names '%s', which is not a column of states", *name);
        }
        const mbs_track_row *invalid = find_invalid_state(rows, column);
        if (invalid != nullptr) {
            return MBS_TRACK_FAIL(rows, invalid->line, error, "the state '%s' is not a finite number", *name);
        }
        builder->state_columns[builder->state_count++] = column;
    }
    return MBS_OK;
}

static gint compare_state_names(gconstpointer a, gconstpointer b, gpointer names) {
    return g_ascii_strcasecmp(((char **)names)[*(const uint32_t *)a], ((char **)names)[*(const uint32_t *)b]);
}

// Selects every complete numeric column, sorted by name so that column order does not matter.
static void select_usable_states(frame_builder *builder, double max_count) {
    const mbs_track_rows *rows = builder->rows;
    for (uint32_t column = 0; column < rows->state_names->len; column++) {
        if (rows->state_names->len <= max_count && find_invalid_state(rows, column) == nullptr) {
            builder->state_columns[builder->state_count++] = column;
        } else {
            g_string_append_printf(rows->notes, "Column '%s' is not used: %s.\n",
                                   (char *)rows->state_names->pdata[column],
                                   rows->state_names->len <= max_count ? "not every value is a finite number"
                                                                       : "tracks.states does not name it");
        }
    }
    g_qsort_with_data(builder->state_columns, (gint)builder->state_count, sizeof(uint32_t), compare_state_names,
                      (void *)rows->state_names->pdata);
}

static mbs_status select_states(frame_builder *builder, mbs_error *error) {
    const mbs_track_rows *rows = builder->rows;
    mbs_tracks *tracks = builder->tracks;
    const double max_count =
        MBS_TRACKS_MAX_VALUES / ((double)builder->index.frame_count * builder->particle_count) - rows->dimension_count;
    builder->state_columns = MBS_NEW(&builder->arena, uint32_t, (size_t)rows->state_names->len + MBS_PARAM_TEXT_SIZE);
    if (builder->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    if (rows->config->states[0] != '\0') {
        MBS_TRY(select_named_states(builder, error));
    } else {
        select_usable_states(builder, max_count);
    }
    if (builder->state_count > max_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s has %u particles over %zu frames, which is more than the limit of %d "
                        "numbers; does each particle keep its id from frame to frame?",
                        rows->path, builder->particle_count, builder->index.frame_count, MBS_TRACKS_MAX_VALUES);
    }
    tracks->state_names = g_new0(char *, (size_t)builder->state_count + 1);
    for (uint32_t i = 0; i < builder->state_count; i++) {
        tracks->state_names[i] = g_strdup(rows->state_names->pdata[builder->state_columns[i]]);
    }
    // `mbsoup export` writes a soup's chemistry under these names.
    tracks->has_named_states =
        rows->has_named_states || rows->config->states[0] != '\0' ||
        g_strv_equal((const char *const *)tracks->state_names, (const char *const[]){"q1", "q2", "q3", nullptr});
    return MBS_OK;
}

// Moves the row's particle to the row's position.
static void apply_row(const frame_builder *builder, const mbs_track_row *row, const double *sides) {
    const mbs_track_rows *rows = builder->rows;
    const mbs_track_row *previous = builder->latest[row->particle];
    builder->latest[row->particle] = row;
    for (uint32_t axis = 0; axis < rows->dimension_count; axis++) {
        const size_t slot = (size_t)row->particle * rows->dimension_count + axis;
        if (!rows->is_unwrapped && sides[axis] > 0) {
            const double step = row->position[axis] - previous->position[axis];
            builder->images[slot] += mbs_apply_minimum_image(sides[axis], step) - step;
        }
        const double value = row->position[axis] - builder->origin[axis];
        builder->contact_position[slot] = (float)value;
        builder->position[slot] = (float)(value + builder->images[slot]);
    }
    const size_t first_state = (size_t)(row - (const mbs_track_row *)rows->rows.items) * rows->state_names->len;
    for (uint32_t state = 0; state < builder->state_count; state++) {
        builder->chemistry[(size_t)row->particle * builder->state_count + state] =
            ((const float *)rows->states.items)[first_state + builder->state_columns[state]];
    }
}

// Frames are single precision, so large offsets such as map coordinates are subtracted.
static void select_origin(frame_builder *builder) {
    for (uint32_t axis = 0; axis < builder->rows->dimension_count; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = 0; i < builder->particle_count; i++) {
            low = fmin(low, builder->latest[i]->position[axis]);
            high = fmax(high, builder->latest[i]->position[axis]);
        }
        if (fmax(low, -high) > 16 * (high - low + builder->tracks->range)) {
            builder->origin[axis] = (low + high) / 2;
            g_string_append_printf(builder->rows->notes, "Measuring %c from %.15g, to keep its precision.\n",
                                   'x' + (int)axis, builder->origin[axis]);
        }
    }
}

// Initializes each particle from its first row, which also fills the frames before it appears.
static mbs_status initialize_particles(frame_builder *builder, mbs_error *error) {
    const size_t coordinate_count = (size_t)builder->particle_count * builder->rows->dimension_count;
    builder->latest = MBS_NEW(&builder->arena, const mbs_track_row *, builder->particle_count);
    builder->images = MBS_NEW(&builder->arena, double, coordinate_count);
    builder->position = MBS_NEW(&builder->arena, float, coordinate_count);
    builder->contact_position = MBS_NEW(&builder->arena, float, coordinate_count);
    builder->chemistry = MBS_NEW(&builder->arena, float, (size_t)builder->particle_count * builder->state_count);
    if (builder->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t slot = builder->rows->rows.count; slot-- > 0;) {
        const mbs_track_row *row = mbs_track_index_get_row(&builder->index, builder->rows, slot);
        builder->latest[row->particle] = row;
    }
    for (size_t i = 0; i < builder->particle_count; i++) {
        if (builder->latest[i] == nullptr) {
            return MBS_TRACK_FAIL(builder->rows, 0, error, "particle '%s' has no position in any frame",
                                  (char *)builder->rows->names->pdata[i]);
        }
    }
    select_origin(builder);
    for (size_t i = 0; i < builder->particle_count; i++) {
        apply_row(builder, builder->latest[i], (const double[3]){});
    }
    return MBS_OK;
}

static mbs_status apply_frame(frame_builder *builder, size_t frame, const double *sides, mbs_error *error) {
    const mbs_track_rows *rows = builder->rows;
    for (size_t slot = builder->index.start[frame]; slot < builder->index.start[frame + 1]; slot++) {
        apply_row(builder, mbs_track_index_get_row(&builder->index, rows, slot), sides);
    }
    for (size_t i = 0; i < builder->particle_count; i++) {
        if (builder->latest[i]->time == (double)frame) {
            builder->presence_count++;
        } else if (rows->config->absent == MBS_ABSENCE_ISOLATE) {
            builder->contact_position[i * rows->dimension_count] = NAN;
        } else {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "%s has no row for particle '%s' in frame %.15g; if particles appear "
                            "and disappear, use --set tracks.absent=isolate",
                            rows->path, (char *)rows->names->pdata[i], builder->index.times[frame]);
        }
    }
    return MBS_OK;
}

static mbs_status store_frame(frame_builder *builder, size_t index, const double *sides, mbs_error *error) {
    const mbs_track_rows *rows = builder->rows;
    const bool is_cubic = sides[0] == sides[1] && sides[0] == sides[rows->dimension_count - 1];
    mbs_frame frame = {
        .index = (int64_t)index,
        .particle_count = builder->particle_count,
        .dimension_count = rows->dimension_count,
        .state_count = builder->state_count,
        .box_size = is_cubic ? (float)sides[0] : 0,
        .position = builder->contact_position,
        .chemistry = builder->state_count > 0 ? builder->chemistry : nullptr,
    };
    const double range = builder->tracks->range;
    const size_t limit =
        MIN((size_t)MAX_CONTACTS_PER_PARTICLE * builder->particle_count, MAX_CONTACTS / builder->index.frame_count);
    g_autofree mbs_edge *edges = nullptr;
    const mbs_status status = mbs_contacts_find_in_box(&frame, sides, range, limit, &edges, &frame.edge_count, error);
    if (status == MBS_BAD_INPUT) {
        return MBS_FAIL(error, status, "%s has more than %zu contacts in frame %.15g; lower tracks.range from %g",
                        rows->path, limit, builder->index.times[index], range);
    }
    MBS_TRY(status);
    frame.position = builder->position;
    frame.edges = edges;
    builder->contact_count += frame.edge_count;
    return mbs_history_append(builder->tracks->history, &frame, error);
}

static void append_summary_notes(const frame_builder *builder) {
    const mbs_track_rows *rows = builder->rows;
    const size_t frame_count = builder->index.frame_count;
    g_autofree char *states = g_strjoinv(", ", builder->tracks->state_names);
    g_string_append_printf(rows->notes, "Particles: %u, in %u dimensions. Frames: %zu. States: %s.\n",
                           builder->particle_count, rows->dimension_count, frame_count,
                           builder->state_count > 0 ? states : "none");
    if (builder->state_count > 0 && !builder->tracks->has_named_states) {
        g_string_append(rows->notes,
                        "By default the analyses use motion; tracks.states names states to use instead.\n");
    }
    const double *sides = mbs_track_rows_get_box(rows, builder->index.times[frame_count - 1]);
    if (sides[0] + sides[1] + sides[rows->dimension_count - 1] > 0) {
        g_string_append_printf(rows->notes, "Periodic box: %g by %g", sides[0], sides[1]);
        if (rows->dimension_count == 3) {
            g_string_append_printf(rows->notes, " by %g", sides[2]);
        }
        g_string_append(rows->notes, ".\n");
    }
    g_string_append_printf(rows->notes, "Within tracks.range = %g a particle has %.2g contacts on average.\n",
                           builder->tracks->range, (double)builder->contact_count / (double)builder->presence_count);
    if (builder->presence_count < frame_count * builder->particle_count) {
        g_string_append_printf(rows->notes,
                               "Absences, in which a particle keeps its position and has no contacts: %zu.\n",
                               frame_count * builder->particle_count - builder->presence_count);
    }
}

static double select_range(const frame_builder *builder) {
    if (!isnan(builder->rows->config->range)) {
        return builder->rows->config->range;
    }
    const double spacing = mbs_track_rows_estimate_spacing(builder->rows, &builder->index);
    if (isnan(spacing)) {
        return 1; // without two distinct positions, every range gives the same contacts
    }
    g_string_append_printf(builder->rows->notes,
                           "Taking tracks.range as %g times the median nearest-neighbour distance.\n",
                           RANGE_PER_SPACING);
    return CLAMP(RANGE_PER_SPACING * spacing, 1e-20, 1e20);
}

static mbs_status build_frames(frame_builder *builder, mbs_error *error) {
    mbs_track_rows *rows = builder->rows;
    MBS_TRY(mbs_params_check((const mbs_param_group[]){{mbs_tracks_params, 0}, {}}, rows->config, error));
    remove_constant_z(rows);
    MBS_TRY(mbs_track_rows_index(rows, &builder->arena, &builder->index, error));
    builder->particle_count = rows->names->len;
    MBS_TRY(select_states(builder, error));
    MBS_TRY(mbs_track_rows_resolve_box(rows, &builder->index, error));
    builder->tracks->range = select_range(builder);
    MBS_TRY(initialize_particles(builder, error));
    MBS_TRY(mbs_history_create(builder->index.frame_count, &builder->tracks->history, error));
    for (size_t frame = 0; frame < builder->index.frame_count; frame++) {
        const double *sides = mbs_track_rows_get_box(rows, builder->index.times[frame]);
        MBS_TRY(apply_frame(builder, frame, sides, error));
        MBS_TRY(store_frame(builder, frame, sides, error));
    }
    append_summary_notes(builder);
    builder->tracks->notes = g_strdup(rows->notes->str);
    builder->tracks->names = g_new0(char *, (size_t)builder->particle_count + 1);
    for (size_t i = 0; i < builder->particle_count; i++) {
        builder->tracks->names[i] = g_strdup(rows->names->pdata[i]);
    }
    return MBS_OK;
}

mbs_status mbs_track_rows_convert(mbs_track_rows *rows, mbs_tracks *tracks, mbs_error *error) {
    *tracks = (mbs_tracks){};
    frame_builder builder = {.rows = rows, .tracks = tracks};
    const mbs_status status = build_frames(&builder, error);
    mbs_arena_free(&builder.arena);
    if (status != MBS_OK) {
        mbs_tracks_free(tracks);
    }
    return status;
}

void mbs_tracks_free(mbs_tracks *tracks) {
    mbs_history_destroy(tracks->history);
    g_strfreev(tracks->names);
    g_strfreev(tracks->state_names);
    g_free(tracks->notes);
    *tracks = (mbs_tracks){};
}
