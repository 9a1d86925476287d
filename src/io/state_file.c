#include "io/state_file.h"

#include "core/fail.h"
#include "core/text.h"
#include "engine/engine.h"
#include "io/csv_writer.h"
#include "io/ini_file.h"
#include "io/output.h"
#include "io/table.h"
#include "mbsoup/setup_file.h"
#include "model/model.h"

#include <float.h>
#include <glib.h>
#include <string.h>

#define NAME_COMMENT "# Setup of a state from: "

// A state file's columns: one for each variable of the model, and then `closed`.
typedef struct state_columns {
    mbs_soup_layout layout;
    size_t count;
    size_t variables[MBS_VARIABLE_COUNT];
    char storage[MBS_VARIABLE_COUNT][MBS_NAME_SIZE];
    const char *names[MBS_VARIABLE_COUNT + 1]; // null-terminated, including `closed`
    size_t table_columns[MBS_VARIABLE_COUNT];
} state_columns;

static void append_columns(state_columns *columns, size_t first_variable, size_t count) {
    for (size_t variable = first_variable; variable < first_variable + count; variable++) {
        mbs_model_get_variable_name(&columns->layout, variable, columns->storage[columns->count]);
        columns->names[columns->count] = columns->storage[columns->count];
        columns->variables[columns->count++] = variable;
    }
}

static mbs_status list_columns(const mbs_soup_config *config, state_columns *columns, mbs_error *error) {
    *columns = (state_columns){};
    MBS_TRY(mbs_soup_get_layout(config, &columns->layout, error));
    const mbs_soup_shape shape = columns->layout.shape;
    append_columns(columns, MBS_VARIABLE_POSITION, shape.dimension_count);
    append_columns(columns, MBS_COLUMN_VELOCITY, columns->layout.is_inertial ? shape.dimension_count : 0);
    append_columns(columns, MBS_COLUMN_STATES, shape.state_count);
    append_columns(columns, MBS_COLUMN_CONSTANTS, shape.constant_count);
    columns->names[columns->count] = "closed";
    return MBS_OK;
}

static bool is_species(const state_columns *columns, size_t field) {
    return columns->variables[field] == MBS_COLUMN_CONSTANTS && columns->layout.species_count > 0;
}

static mbs_status parse_species(const mbs_table *table, size_t row, size_t column, const mbs_soup_layout *layout,
                                double *value, mbs_error *error) {
    const char *text = mbs_table_get_text(table, row, column);
    g_autoptr(GString) names = g_string_new(nullptr);
    for (uint32_t species = 0; species < layout->species_count; species++) {
        if (strcmp(text, layout->species_names[species]) == 0 || (mbs_parse_number(text, value) && *value == species)) {
            *value = species;
            return MBS_OK;
        }
        g_string_append_printf(names, "%s%s", species > 0 ? ", " : "", layout->species_names[species]);
    }
    return MBS_TABLE_FAIL(table, row, error, "species must be one of %s, not '%.40s'", names->str, text);
}

static mbs_status read_particle(const mbs_table *table, size_t row, const state_columns *columns, mbs_soup_state *state,
                                size_t particle, mbs_error *error) {
    for (size_t field = 0; field < columns->count; field++) {
        const size_t variable = columns->variables[field];
        const size_t column = columns->table_columns[field];
        double value = 0;
        MBS_TRY(is_species(columns, field) ? parse_species(table, row, column, &columns->layout, &value, error)
                                           : mbs_table_parse_number(table, row, column, &value, error));
        const bool is_rate = columns->layout.extends_friston && strcmp(columns->names[field], "rate") == 0;
        if (fabs(value) > FLT_MAX || (is_rate && value < 0)) {
            return MBS_TABLE_FAIL(table, row, error, "%s cannot be %g", columns->names[field], value);
        }
        if (variable >= MBS_VARIABLE_POSITION) {
            state->position[state->shape.dimension_count * particle + variable - MBS_VARIABLE_POSITION] = value;
        } else {
            *mbs_state_get_column_value(state, particle, variable) = (float)value;
        }
    }
    const size_t closed_column = columns->table_columns[columns->count];
    const char *text = mbs_table_get_text(table, row, closed_column);
    int64_t flag = g_ascii_strcasecmp(text, "true") == 0;
    if (flag == 0 && g_ascii_strcasecmp(text, "false") != 0) {
        MBS_TRY(mbs_table_parse_integer(table, row, closed_column, &flag, error));
    }
    state->closed[particle] = flag == 1;
    return flag == 0 || flag == 1 ? MBS_OK
                                  : MBS_TABLE_FAIL(table, row, error, "closed must be 0 or 1, not %.40s", text);
}

typedef struct numbered_row {
    int64_t number;
    size_t row;
} numbered_row;

static int compare_numbers(const void *a, const void *b) {
    const int64_t first = ((const numbered_row *)a)->number;
    const int64_t second = ((const numbered_row *)b)->number;
    return (first > second) - (first < second);
}

// A particle's index selects its noise stream, so rows are sorted by the id column, if any.
static mbs_status order_rows(const mbs_table *table, GArray *order, mbs_error *error) {
    const size_t column = MIN(mbs_table_find_column(table, "particle"), mbs_table_find_column(table, "id"));
    for (size_t row = 0; row < mbs_table_get_row_count(table); row++) {
        numbered_row entry = {(int64_t)row, row};
        if (column != MBS_NO_COLUMN) {
            MBS_TRY(mbs_table_parse_integer(table, row, column, &entry.number, error));
        }
        g_array_append_vals(order, &entry, 1);
    }
    g_array_sort(order, compare_numbers);
    for (guint i = 1; i < order->len; i++) {
        const numbered_row *entry = &g_array_index(order, numbered_row, i);
        if (entry->number == entry[-1].number) {
            return MBS_TABLE_FAIL(table, entry->row, error, "particle %s appears twice",
                                  mbs_table_get_text(table, entry->row, column));
        }
    }
    return MBS_OK;
}

uint64_t mbs_state_compute_hash(const mbs_soup_state *state) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    mbs_array array;
    for (size_t i = 0; mbs_soup_state_get_array(state, i, &array); i++) {
        g_checksum_update(checksum, array.data, (gssize)mbs_array_count_bytes(&array));
    }
    return g_ascii_strtoull(g_checksum_get_string(checksum) + 16, nullptr, 16);
}

mbs_status mbs_state_select_stream(const mbs_soup_config *config, uint64_t seed, mbs_soup_state *state,
                                   mbs_error *error) {
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state sampled = {};
    MBS_TRY(mbs_soup_state_sample(config, seed, &sampled, error));
    // A first-order model's velocity is derived. A run file has it and a table does not, and both must continue alike.
    mbs_soup_layout layout;
    MBS_TRY(mbs_soup_get_layout(config, &layout, error));
    if (!layout.is_inertial) {
        memset(state->velocity, 0,
               (size_t)state->particle_count * state->shape.dimension_count * sizeof *state->velocity);
    }
    const uint64_t hash = mbs_state_compute_hash(state);
    state->seed = seed;
    state->frame = 0;
    state->stream = hash == mbs_state_compute_hash(&sampled) ? 0 : hash;
    mbs_random random = mbs_random_create_stream(seed, "light", state->stream);
    mbs_light_initialize(&random, state->light);
    return MBS_OK;
}

// Names are matched ignoring case, unless two of the model's differ in case alone.
static mbs_status find_columns(const mbs_table *table, state_columns *columns, mbs_error *error) {
    const size_t column_count = mbs_table_get_column_count(table);
    MBS_AUTO_ARENA arena = {};
    bool *is_used = MBS_NEW(&arena, bool, column_count);
    if (is_used == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t field = 0; field <= columns->count; field++) {
        size_t column = 0;
        while (column < column_count && strcmp(mbs_table_get_column_name(table, column), columns->names[field]) != 0) {
            column++;
        }
        if (column == column_count) {
            MBS_TRY(mbs_table_require_column(table, columns->names[field], &column, error));
        }
        columns->table_columns[field] = column;
        is_used[column] = true;
    }
    static const char *const index_names[] = {"particle", "id", "index", nullptr};
    for (size_t column = 0; column < column_count; column++) {
        const char *name = mbs_table_get_column_name(table, column);
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (!is_used[column] && !g_strv_contains(index_names, lower)) {
            g_autofree char *names = g_strjoinv(", ", (char **)columns->names);
            return MBS_FAIL(
                error, MBS_BAD_INPUT,
                "%s has the column '%.40s', which is not part of a state; remove it, or name it %s or particle",
                mbs_table_get_path(table), name, names);
        }
    }
    return MBS_OK;
}

static mbs_status read_table(const mbs_table *table, state_columns *columns, mbs_soup_config *config, uint64_t seed,
                             mbs_soup_state *state, mbs_error *error) {
    MBS_TRY(find_columns(table, columns, error));
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(numbered_row));
    MBS_TRY(order_rows(table, order, error));
    config->particles = (int32_t)order->len;
    MBS_TRY(mbs_soup_config_check(config, error));
    MBS_TRY(mbs_soup_state_allocate(order->len, columns->layout.shape, state, error));
    for (guint particle = 0; particle < order->len; particle++) {
        const size_t row = g_array_index(order, numbered_row, particle).row;
        MBS_TRY(read_particle(table, row, columns, state, particle, error));
    }
    return mbs_state_select_stream(config, seed, state, error);
}

mbs_status mbs_state_file_read(const char *path, mbs_soup_config *config, uint64_t seed, mbs_soup_state *state,
                               mbs_error *error) {
    *state = (mbs_soup_state){};
    mbs_table *table = nullptr;
    state_columns columns;
    MBS_TRY(list_columns(config, &columns, error));
    MBS_TRY(mbs_table_read(path, columns.names, &table, error));
    const mbs_status status = read_table(table, &columns, config, seed, state, error);
    mbs_table_destroy(table);
    if (status != MBS_OK) {
        mbs_soup_state_free(state);
    }
    return status;
}

char *mbs_state_file_get_setup_path(const char *path) {
    return g_strconcat(path, ".setup.ini", nullptr);
}

mbs_status mbs_state_file_read_setup(const char *setup_path, mbs_setup *setup, mbs_error *error) {
    MBS_TRY(mbs_setup_load(setup_path, setup, error));
    g_autofree char *text = nullptr;
    if (g_file_get_contents(setup_path, &text, nullptr, nullptr) && g_str_has_prefix(text, NAME_COMMENT)) {
        const char *start = text + strlen(NAME_COMMENT);
        g_autofree char *name = g_utf8_make_valid(start, (gssize)MIN(strcspn(start, "\r\n"), sizeof setup->name / 4));
        g_strlcpy(setup->name, name[0] != '\0' ? name : "soup", sizeof setup->name);
    }
    return MBS_OK;
}

static mbs_status write_setup(const char *state_path, const mbs_setup *setup, mbs_error *error) {
    g_autofree char *path = mbs_state_file_get_setup_path(state_path);
    g_autofree char *settings = mbs_ini_format(mbs_setup_params, setup);
    g_autofree char *text =
        g_strdup_printf(NAME_COMMENT "%.*s\n%s", (int)strcspn(setup->name, "\r\n"), setup->name, settings);
    return mbs_output_write(path, text, strlen(text), error);
}

mbs_status mbs_state_file_write(const char *path, const mbs_soup_state *state, const mbs_setup *setup,
                                mbs_error *error) {
    const mbs_soup_config default_config = mbs_soup_get_default_config();
    state_columns columns;
    MBS_TRY(list_columns(setup != nullptr ? &setup->soup : &default_config, &columns, error));
    if (memcmp(&columns.layout.shape, &state->shape, sizeof state->shape) != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the state does not have the shape of the setup's model");
    }
    mbs_output output;
    MBS_TRY(mbs_output_open(path, &output, error));
    mbs_csv csv = {output.file};
    mbs_csv_write_row(&csv, columns.names);
    for (size_t particle = 0; particle < state->particle_count; particle++) {
        for (size_t field = 0; field < columns.count; field++) {
            const float *value = mbs_state_get_column_value(state, particle, columns.variables[field]);
            if (value == nullptr) {
                mbs_csv_write_double(&csv, state->position[state->shape.dimension_count * particle + field]);
            } else if (is_species(&columns, field) && *value >= 0 && *value < (float)columns.layout.species_count) {
                mbs_csv_write_text(&csv, columns.layout.species_names[(size_t)*value]);
            } else {
                mbs_csv_write_float(&csv, *value);
            }
        }
        mbs_csv_write_integer(&csv, state->closed[particle]);
        mbs_csv_end_row(&csv);
    }
    const bool has_setup = setup != nullptr && output.temporary != nullptr;
    MBS_TRY(mbs_output_commit(&output, error));
    return has_setup ? write_setup(path, setup, error) : MBS_OK;
}
