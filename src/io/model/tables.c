// A model's tables of numbers.
#include "io/model/parts.h"
#include "numerics/vectors.h"

// Accepts thirds written as 0.333. Accepted columns are renormalised.
constexpr double SUM_TOLERANCE = 2e-3;

// One level of a nested list, and its stride in memory.
typedef struct mbs_model_axis {
    size_t size, stride;
    const char *noun; // such as "outcome"
} mbs_model_axis;

// Reads nested lists of finite numbers.
static mbs_status read_numbers(const mbs_model_part *part, const mbs_model_axis *axes, size_t depth,
                               bool allow_negative, double *numbers, mbs_error *error) {
    json_t *json = part->json;
    if (depth == 0) {
        // An element of a column vector.
        json = json_array_size(json) == 1 ? json_array_get(json, 0) : json;
        *numbers = json_number_value(json);
        if (!json_is_number(json)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be a number%s", part->name,
                            json_is_array(json)    ? ", not a list"
                            : json_is_string(json) ? ", with no quotes"
                                                   : "");
        }
        if (fabs(*numbers) > 1e15 || (*numbers < 0 && !allow_negative)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is %g, but must be from %g to 1e15", part->name, *numbers,
                            allow_negative ? -1e15 : 0);
        }
        return MBS_OK;
    }
    // MATLAB drops trailing dimensions of one.
    if (axes->size == 1 && !json_is_array(json)) {
        return read_numbers(part, axes + 1, depth - 1, allow_negative, numbers, error);
    }
    if (json_array_size(json) != axes->size) {
        g_autofree char *found =
            json_is_array(json) ? g_strdup_printf("has %zu", json_array_size(json)) : g_strdup("is not a list");
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must have %zu %s, one for each %s, but %s", part->name, axes->size,
                        depth > 1 ? "rows" : "numbers", axes->noun, found);
    }
    for (size_t i = 0; i < axes->size; i++) {
        mbs_model_part item = {json_array_get(json, i)};
        g_snprintf(item.name, sizeof item.name, "%s[%zu]", part->name, i);
        MBS_TRY(read_numbers(&item, axes + 1, depth - 1, allow_negative, numbers + i * axes->stride, error));
    }
    return MBS_OK;
}

static double sum_strided(const double *first, size_t count, size_t stride) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += first[i * stride];
    }
    return sum;
}

static bool rows_sum_to_one(const double *table, size_t rows, size_t columns) {
    for (size_t row = 0; row < rows; row++) {
        if (fabs(sum_strided(table + row * columns, columns, 1) - 1) > SUM_TOLERANCE) {
            return false;
        }
    }
    return true;
}

// Each column of probabilities must sum to one, and each column of counts must be positive.
static mbs_status check_columns(const char *name, const mbs_dirichlet *shape, double *numbers, bool counts,
                                mbs_error *error) {
    const size_t columns = shape->columns;
    for (size_t i = 0; i < shape->tables * columns; i++) {
        double *table = numbers + i / columns * shape->rows * columns;
        const double sum = sum_strided(table + i % columns, shape->rows, columns);
        if (counts ? sum > 0 : fabs(sum - 1) <= SUM_TOLERANCE) {
            continue;
        }
        g_autoptr(GString) location = g_string_new(name);
        if (columns > 1) {
            g_string_printf(location, "column %zu of %zu in %s", i % columns + 1, columns, name);
        }
        if (shape->tables > 1) {
            g_string_append_printf(location, ", for action %zu,", i / columns + 1);
        }
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s sums to %g, %s%s", location->str, sum,
                        counts ? "but must be positive" : "not 1",
                        rows_sum_to_one(table, shape->rows, columns) ? "; its rows do, so it may be transposed" : "");
    }
    for (size_t table = 0; table < shape->tables && !counts; table++) {
        mbs_normalize_probability_columns(numbers + table * shape->rows * columns, shape->rows, columns);
    }
    return MBS_OK;
}

// Reads A, which is nested by outcome and then by the state of each factor.
static mbs_status read_likelihood(const mbs_model_source *source, const mbs_model_part *part, const mbs_dirichlet *A,
                                  double *numbers, mbs_error *error) {
    mbs_model_axis axes[MBS_DISCRETE_MAX_PARTS + 1] = {{A->rows, A->columns, "outcome"}};
    for (size_t f = 0; f < source->factors; f++) {
        const size_t size = source->shape.states[f];
        axes[f + 1] = (mbs_model_axis){size, axes[f].stride / size, "state"};
    }
    return read_numbers(part, axes, source->factors + 1, false, numbers, error);
}

// Lists must be nested as in SPM and pymdp, since another axis order cannot be detected. For
// readability, an object may instead map each action's name to its matrix.
static mbs_status read_transitions(const mbs_model_source *source, const mbs_model_part *part, size_t factor,
                                   const mbs_dirichlet *B, double *numbers, mbs_error *error) {
    const mbs_model_axis axes[] = {
        {B->rows, B->rows, "next state"}, {B->rows, 1, "state"}, {B->tables, B->rows * B->rows, "action"}};
    if (!json_is_object(part->json)) {
        return read_numbers(part, axes, 3, false, numbers, error);
    }
    mbs_model_part names;
    MBS_TRY(mbs_model_get_part(source, "actions", factor, source->factors, &names, error));
    for (size_t action = 0; action < B->tables; action++) {
        const char *name = json_string_value(json_array_get(names.json, action));
        mbs_model_part matrix = {name != nullptr ? json_object_get(part->json, name) : nullptr};
        if (matrix.json == nullptr || json_object_size(part->json) != B->tables) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s must list exactly the keys of %s", names.name, part->name);
        }
        g_snprintf(matrix.name, sizeof matrix.name, "%s.%s", part->name, name);
        MBS_TRY(read_numbers(&matrix, axes, 2, false, numbers + action * axes[2].stride, error));
    }
    return MBS_OK;
}

// Reads part `index` of A, B or D into `table`, or the optional counts if `key` is lower case.
static mbs_status read_table(const mbs_model_source *source, const char *key, size_t index, mbs_dirichlet *table,
                             mbs_error *error) {
    const bool counts = g_ascii_islower(key[0]);
    const char symbol = g_ascii_toupper(key[0]);
    mbs_model_part part;
    MBS_TRY(mbs_model_get_part(source, key, index, symbol == 'A' ? source->modalities : source->factors, &part, error));
    if (part.json == nullptr) {
        return counts ? MBS_OK : MBS_FAIL(error, MBS_BAD_INPUT, "%s is missing", part.name);
    }
    double *numbers = counts ? table->count : table->probability;
    MBS_TRY(symbol == 'A' ? read_likelihood(source, &part, table, numbers, error)
            : symbol == 'B'
                ? read_transitions(source, &part, index, table, numbers, error)
                : read_numbers(&part, &(mbs_model_axis){table->rows, 1, "state"}, 1, false, numbers, error));
    MBS_TRY(check_columns(part.name, table, numbers, counts, error));
    if (counts) {
        mbs_dirichlet_apply_counts(table);
    }
    return MBS_OK;
}

// The agent's table equals the world's, unless the file gives its counts.
static mbs_status read_pair(const mbs_model_source *source, const char *key, const char *counts_key, size_t index,
                            mbs_dirichlet *world, mbs_dirichlet *believed, mbs_error *error) {
    MBS_TRY(read_table(source, key, index, world, error));
    mbs_vector_copy(believed->probability, world->probability, world->tables * world->rows * world->columns);
    return read_table(source, counts_key, index, believed, error);
}

// As in SPM, C may have a column for each step.
static mbs_status read_preferences(const mbs_model_part *part, size_t modality, mbs_discrete_model *model,
                                   mbs_error *error) {
    const size_t outcome_count = model->shape.outcomes[modality];
    const mbs_model_axis axes[] = {{outcome_count, 1, "outcome"}, {model->shape.steps, outcome_count, "step"}};
    if (json_array_size(json_array_get(part->json, 0)) <= 1) {
        return read_numbers(part, axes, 1, true, model->C[modality], error);
    }
    MBS_TRY(mbs_discrete_add_step_preferences(model, modality, error));
    return read_numbers(part, axes, 2, true, model->C_by_step[modality], error);
}

static mbs_status read_priors(const mbs_model_source *source, mbs_discrete_model *model, mbs_error *error) {
    for (size_t m = 0; m < model->modalities; m++) {
        mbs_model_part part;
        MBS_TRY(mbs_model_get_part(source, "C", m, model->modalities, &part, error));
        if (part.json != nullptr) {
            MBS_TRY(read_preferences(&part, m, model, error));
        }
    }
    const mbs_model_part policy_prior = {json_object_get(source->root, "E"), "E"};
    if (policy_prior.json == nullptr) {
        return MBS_OK;
    }
    const mbs_model_axis axis = {model->shape.policies, 1, "policy"};
    MBS_TRY(read_numbers(&policy_prior, &axis, 1, false, model->E, error));
    return check_columns("E", &(mbs_dirichlet){1, axis.size, 1}, model->E, false, error);
}

mbs_status mbs_model_read_tables(const mbs_model_source *source, const mbs_agent_task *task, mbs_error *error) {
    mbs_discrete_model *world = task->world;
    mbs_discrete_model *believed = task->model;
    for (size_t m = 0; m < world->modalities; m++) {
        MBS_TRY(read_pair(source, "A", "a", m, &world->A[m], &believed->A[m], error));
    }
    for (size_t f = 0; f < world->factors; f++) {
        MBS_TRY(read_pair(source, "B", "b", f, &world->B[f], &believed->B[f], error));
        MBS_TRY(read_pair(source, "D", "d", f, &world->D[f], &believed->D[f], error));
    }
    return read_priors(source, believed, error);
}
