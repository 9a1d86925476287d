// Compiles a model's statements to variables with initial values, flows and updates.
#include "model/model.h"

#include "core/fail.h"
#include "model/parser.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

// The variables that a state's name denotes.
typedef struct variable_range {
    size_t first, count;
    bool is_vector;
} variable_range;

typedef struct equation_set {
    const mbs_statement *dynamics[MBS_VARIABLE_COUNT];
    const mbs_statement *noise[MBS_VARIABLE_COUNT];
    mbs_node_id amplitude[MBS_VARIABLE_COUNT];
} equation_set;

// NOLINTBEGIN(bugprone-macro-parentheses): `statement` is a declarator
#define FOR_EACH_STATEMENT(statement, parser)                                                                          \
    for (const mbs_statement *statement = (parser)->syntax.statements;                                                 \
         (statement) < (parser)->syntax.statements + (parser)->syntax.statement_count &&                               \
         !mbs_syntax_has_failed(&(parser)->syntax);                                                                    \
         (statement)++)
// NOLINTEND(bugprone-macro-parentheses)

static void bind_statement(mbs_parser *parser, const mbs_statement *statement, mbs_value value) {
    parser->bindings[statement - parser->syntax.statements] = (mbs_binding){MBS_BINDING_DONE, value};
}

static bool is_initial_position(const mbs_statement *statement) {
    return statement->kind == MBS_STATEMENT_STATE && strcmp(statement->name, "p") == 0;
}

static void check_name(mbs_parser *parser, const mbs_statement *statement) {
    for (size_t i = 0; mbs_builtin_get_reserved_name(i) != nullptr; i++) {
        if (strcmp(statement->name, mbs_builtin_get_reserved_name(i)) == 0 && !is_initial_position(statement)) {
            mbs_syntax_fail(&parser->syntax, statement->name_token, "'%s' is a built-in name; choose another",
                            statement->name);
        }
    }
}

static void bind_parameters(mbs_parser *parser) {
    size_t count = 0;
    FOR_EACH_STATEMENT(statement, parser) {
        if (statement->kind <= MBS_STATEMENT_SPECIES) {
            check_name(parser, statement);
        }
        if (statement->kind == MBS_STATEMENT_PARAMETER && count < MBS_MAX_MODEL_PARAMETERS) {
            const double value = parser->config->model.parameters[count++].value;
            bind_statement(parser, statement, mbs_value_from_node(mbs_build_number(parser->graph, value)));
        }
    }
}

// Appends `count` names to one of the layout's lists, and returns the index of the first.
static size_t append_names(mbs_parser *parser, const mbs_statement *statement, const char *list_name,
                           char (*names)[MBS_NAME_SIZE], uint32_t *name_count, size_t capacity, size_t count) {
    if (*name_count + count > capacity) {
        mbs_syntax_fail(&parser->syntax, statement->name_token, "a model has at most %zu %s", capacity, list_name);
        return 0;
    }
    for (size_t axis = 0; axis < count; axis++) {
        g_snprintf(names[(*name_count)++], MBS_NAME_SIZE, "%s%.*s", statement->name, count > 1, &"xyz"[axis]);
    }
    return *name_count - count;
}

static void declare_species(mbs_parser *parser) {
    mbs_compiled_model *model = parser->model;
    mbs_soup_layout *layout = &model->layout;
    const mbs_node_id species = mbs_build_leaf(parser->graph, MBS_OP_COLUMN, MBS_COLUMN_CONSTANTS);
    const mbs_token *last_name = nullptr;
    double total = 0;
    FOR_EACH_STATEMENT(statement, parser) {
        if (statement->kind != MBS_STATEMENT_SPECIES) {
            continue;
        }
        last_name = statement->name_token;
        const mbs_node *fraction =
            &parser->graph
                 ->nodes[mbs_value_require_scalar(parser, last_name, mbs_parser_parse_body(parser, statement))];
        if (fraction->op != MBS_OP_NUMBER || !(fraction->number >= 0 && fraction->number <= 1e30)) {
            mbs_syntax_fail(&parser->syntax, statement->body,
                            "the fraction of '%s' must be at least 0, and depend on parameters alone", statement->name);
        }
        const size_t index = append_names(parser, statement, "species", layout->species_names, &layout->species_count,
                                          MBS_MAX_SPECIES, 1);
        total += model->species_fractions[index] = fraction->number;
        bind_statement(parser, statement,
                       mbs_value_from_node(mbs_build_binary(parser->graph, MBS_OP_EQUAL, species,
                                                            mbs_build_number(parser->graph, (double)index))));
    }
    if (last_name == nullptr) {
        return;
    }
    if (total == 0) {
        mbs_syntax_fail(&parser->syntax, last_name, "the fractions of all species are 0");
    }
    for (size_t i = 0; i < layout->species_count; i++) {
        model->species_fractions[i] /= total;
    }
    g_strlcpy(layout->constant_names[layout->shape.constant_count++], "species", MBS_NAME_SIZE);
    model->variables[MBS_COLUMN_CONSTANTS] = (mbs_variable){true, species, species, MBS_NODE_ZERO, species};
}

// Parses a right-hand side that describes one particle.
static mbs_value parse_particle_value(mbs_parser *parser, const mbs_statement *statement) {
    const mbs_value value = mbs_parser_parse_body(parser, statement);
    if ((mbs_value_get_dependencies(parser, value) & MBS_ON_PAIR) != 0) {
        return MBS_PARSER_FAIL(parser, statement->body,
                               "this uses r, a table by pair or a neighbour's value outside sum()");
    }
    for (size_t axis = 0; axis < 3; axis++) {
        if (!isfinite(parser->graph->nodes[value.components[axis]].number)) {
            return MBS_PARSER_FAIL(parser, statement->body, "this expression is not finite");
        }
    }
    return value;
}

static size_t allocate_variables(mbs_parser *parser, const mbs_statement *statement, mbs_value initial) {
    mbs_soup_layout *layout = &parser->model->layout;
    const size_t count = initial.is_vector ? parser->dimension_count : 1;
    if (statement->kind == MBS_STATEMENT_CONSTANT) {
        return MBS_COLUMN_CONSTANTS + append_names(parser, statement, "constants", layout->constant_names,
                                                   &layout->shape.constant_count, MBS_MAX_CONSTANTS, count);
    }
    if (is_initial_position(statement)) {
        if (!initial.is_vector) {
            mbs_syntax_fail(&parser->syntax, statement->body, "p is a vector; write vector(...) or [X, Y]");
        }
        return MBS_VARIABLE_POSITION;
    }
    if (initial.is_vector && strcmp(statement->name, "v") == 0) {
        layout->is_inertial = true;
        return MBS_COLUMN_VELOCITY;
    }
    return MBS_COLUMN_STATES + append_names(parser, statement, "states", layout->state_names,
                                            &layout->shape.state_count, MBS_MAX_STATES, count);
}

// Replaces each variable in `root` by its initial value.
static mbs_node_id substitute_initial_values(mbs_compiled_model *model, mbs_node_id root) {
    mbs_node_id from[MBS_VARIABLE_COUNT];
    mbs_node_id to[MBS_VARIABLE_COUNT];
    for (size_t k = 0; k < MBS_VARIABLE_COUNT; k++) {
        from[k] = model->variables[k].value;
        to[k] = model->variables[k].initial;
    }
    return mbs_build_substitution(&model->graph, root, from, to, MBS_VARIABLE_COUNT);
}

static void declare_variable(mbs_parser *parser, const mbs_statement *statement) {
    mbs_value initial = parse_particle_value(parser, statement);
    if ((mbs_value_get_dependencies(parser, initial) & MBS_ON_SUM) != 0) {
        mbs_syntax_fail(&parser->syntax, statement->body, "an initial value cannot contain a sum");
    }
    const size_t count = initial.is_vector ? parser->dimension_count : 1;
    for (size_t axis = 0; axis < count; axis++) {
        initial.components[axis] = substitute_initial_values(parser->model, initial.components[axis]);
    }
    const size_t first = allocate_variables(parser, statement, initial);
    mbs_value value = {.is_vector = initial.is_vector};
    for (size_t axis = 0; axis < count; axis++) {
        mbs_variable *variable = &parser->model->variables[first + axis];
        if (first != MBS_VARIABLE_POSITION) {
            const mbs_node_id column = mbs_build_leaf(parser->graph, MBS_OP_COLUMN, first + axis);
            *variable = (mbs_variable){.is_declared = true, .value = column, .update = column};
        }
        variable->initial = initial.components[axis];
        value.components[axis] = variable->value;
    }
    bind_statement(parser, statement, value.is_vector ? value : mbs_value_from_node(value.components[0]));
}

// Column names head state files, so a scalar must not be named as a vector's component is.
static void check_component_names(mbs_parser *parser, const mbs_statement *statement) {
    const size_t length = strlen(statement->name);
    if (length < 2 || strchr("xyz", statement->name[length - 1]) == nullptr) {
        return;
    }
    g_autofree char *stem = g_strndup(statement->name, length - 1);
    const mbs_statement *other = mbs_parser_find_declaration(parser, stem);
    if (strcmp(stem, "v") == 0 ||
        (other != nullptr && parser->bindings[other - parser->syntax.statements].value.is_vector)) {
        mbs_syntax_fail(&parser->syntax, statement->name_token,
                        "'%s' is a component of the vector '%s'; declare that with 'state %s ~ vector(...)'",
                        statement->name, stem, stem);
    }
}

static void declare_variables(mbs_parser *parser) {
    for (size_t axis = 0; axis < parser->dimension_count; axis++) {
        const mbs_node_id position = mbs_build_leaf(parser->graph, MBS_OP_POSITION, axis);
        parser->model->variables[MBS_VARIABLE_POSITION + axis] = (mbs_variable){true, position, position};
    }
    // The position comes first, so that other initial values read the model's own distribution.
    const mbs_statement *position = mbs_parser_find_declaration(parser, "p");
    if (position != nullptr && is_initial_position(position)) {
        declare_variable(parser, position);
    }
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH_STATEMENT(statement, parser) {
            if ((statement->kind == MBS_STATEMENT_STATE || statement->kind == MBS_STATEMENT_CONSTANT) &&
                statement != position) {
                (pass == 0 ? declare_variable : check_component_names)(parser, statement);
            }
        }
    }
}

// Resolves the left-hand side of an equation. A z component has no variable in two dimensions.
static variable_range find_target(mbs_parser *parser, const mbs_statement *equation) {
    const char *name = equation->name;
    const size_t length = strlen(name);
    const mbs_statement *declaration = mbs_parser_find_declaration(parser, name);
    const bool is_component = declaration == nullptr && strchr("xyz", name[length - 1]) != nullptr;
    g_autofree char *stem = g_strndup(name, length - is_component);
    variable_range range = {MBS_VARIABLE_POSITION, parser->dimension_count, true};
    if (stem[0] != '\0' && strcmp(stem, "p") != 0) {
        declaration = mbs_parser_find_declaration(parser, stem);
        const mbs_value value =
            declaration != nullptr ? parser->bindings[declaration - parser->syntax.statements].value : (mbs_value){};
        if (declaration == nullptr || (is_component && !value.is_vector)) {
            mbs_parser_fail_unknown(parser, equation->name_token, name);
            return (variable_range){};
        }
        if (declaration->kind != MBS_STATEMENT_STATE) {
            mbs_syntax_fail(&parser->syntax, equation->name_token,
                            "'%s' is not a state; declare it with 'state %s ~ ...'", stem, stem);
            return (variable_range){};
        }
        range = (variable_range){parser->graph->nodes[value.components[0]].index,
                                 value.is_vector ? parser->dimension_count : 1, value.is_vector};
    }
    const size_t axis = (size_t)(name[length - 1] - 'x');
    return is_component ? (variable_range){range.first + axis, axis < range.count, false} : range;
}

static void assign_equation(mbs_parser *parser, equation_set *equations, const mbs_statement *statement, size_t index,
                            mbs_node_id node) {
    mbs_expressions *graph = parser->graph;
    mbs_variable *variable = &parser->model->variables[index];
    const mbs_statement **slot =
        statement->kind == MBS_STATEMENT_NOISE ? &equations->noise[index] : &equations->dynamics[index];
    if (*slot != nullptr && statement->name_token->is_inherited) {
        return;
    }
    if (*slot != nullptr && !(*slot)->name_token->is_inherited) {
        mbs_syntax_fail(&parser->syntax, statement->name_token, "the equations for '%s' and '%s' overlap",
                        (*slot)->name, statement->name);
    }
    *slot = statement;
    if (statement->kind == MBS_STATEMENT_NOISE) {
        mbs_parser_mark_setting(parser, "soup.noise");
        equations->amplitude[index] = node;
    } else if (statement->kind == MBS_STATEMENT_DERIVATIVE) {
        variable->flow = node;
    } else if (index >= MBS_VARIABLE_POSITION) {
        mbs_syntax_fail(&parser->syntax, statement->name_token,
                        "the position has no 'next' equation; write dp/dt = STEP / dt");
    } else {
        variable->update = node;
        variable->flow = mbs_build_scaled(graph, parser->config->substeps / parser->config->frame,
                                          mbs_build_binary(graph, MBS_OP_SUBTRACT, node, variable->value));
    }
}

static void parse_equation(mbs_parser *parser, equation_set *equations, const mbs_statement *statement) {
    const variable_range target = find_target(parser, statement);
    const mbs_value value = parse_particle_value(parser, statement);
    const bool may_broadcast = statement->kind == MBS_STATEMENT_NOISE || value.components[0] == MBS_NODE_ZERO;
    if (value.is_vector != target.is_vector && (value.is_vector || !may_broadcast)) {
        mbs_syntax_fail(&parser->syntax, statement->body, "'%s' is a %s, but this is a %s", statement->name,
                        target.is_vector ? "vector" : "scalar", value.is_vector ? "vector" : "scalar");
    }
    for (size_t axis = 0; axis < target.count; axis++) {
        assign_equation(parser, equations, statement, target.first + axis, value.components[axis]);
    }
}

// One step of the Euler-Maruyama method. Leapfrog moves a particle with its updated velocity.
static void build_update(mbs_parser *parser, const equation_set *equations, size_t index) {
    const mbs_soup_config *config = parser->config;
    mbs_expressions *graph = parser->graph;
    mbs_variable *variables = parser->model->variables;
    const double time_step = config->frame / config->substeps;
    const bool is_position = index >= MBS_VARIABLE_POSITION;
    const bool is_map = equations->dynamics[index] != nullptr && equations->dynamics[index]->kind == MBS_STATEMENT_NEXT;
    mbs_node_id flow = is_map ? MBS_NODE_ZERO : variables[index].flow;
    if (is_position && parser->model->layout.is_inertial && config->integrator == MBS_INTEGRATOR_LEAPFROG) {
        flow = mbs_build_substitution(
            graph, flow, (mbs_node_id[]){variables[0].value, variables[1].value, variables[2].value},
            (mbs_node_id[]){variables[0].update, variables[1].update, variables[2].update}, 3);
    }
    mbs_node_id increment = mbs_build_scaled(graph, time_step, flow);
    if (equations->noise[index] != nullptr) {
        const mbs_node_id scale = mbs_build_scaled(graph, config->noise * sqrt(time_step), equations->amplitude[index]);
        const mbs_node_id draw = mbs_build_leaf(graph, MBS_OP_NORMAL, parser->normal_count++);
        increment =
            mbs_build_binary(graph, MBS_OP_ADD, increment, mbs_build_binary(graph, MBS_OP_MULTIPLY, scale, draw));
    }
    variables[index].update = mbs_build_binary(graph, MBS_OP_ADD, variables[index].update, increment);
}

static void compile_equations(mbs_parser *parser) {
    equation_set equations = {};
    FOR_EACH_STATEMENT(statement, parser) {
        if (statement->kind >= MBS_STATEMENT_DERIVATIVE) {
            parse_equation(parser, &equations, statement);
        }
    }
    parser->normal_count += parser->normal_count % 2; // normal variates are generated in pairs
    bool has_equation = false;
    for (size_t index = 0; index < MBS_VARIABLE_COUNT; index++) {
        has_equation |= equations.dynamics[index] != nullptr || equations.noise[index] != nullptr;
        build_update(parser, &equations, index);
    }
    const mbs_statement *velocity = mbs_parser_find_declaration(parser, "v");
    if (parser->model->layout.is_inertial && equations.dynamics[MBS_VARIABLE_POSITION] == nullptr) {
        mbs_syntax_fail(&parser->syntax, velocity->name_token,
                        "the model has a velocity, but no equation such as dp/dt = v");
    }
    if (!has_equation && !mbs_syntax_has_failed(&parser->syntax)) {
        mbs_error_set(&parser->syntax.error, MBS_BAD_INPUT, "line %d: the model has no equation such as dp/dt = ...",
                      parser->config->model.first_line);
    }
}

// Also parses unused definitions, so that their errors are reported.
static void compile_definitions(mbs_parser *parser) {
    mbs_soup_layout *layout = &parser->model->layout;
    FOR_EACH_STATEMENT(statement, parser) {
        if (statement->kind > MBS_STATEMENT_OBSERVABLE || statement->name_token->is_inherited) {
            continue;
        }
        const mbs_value value = mbs_parser_get_binding(parser, statement->name_token, statement);
        if (statement->kind != MBS_STATEMENT_OBSERVABLE) {
            continue;
        }
        if ((mbs_value_get_dependencies(parser, value) & (MBS_ON_PAIR | MBS_ON_SUM | MBS_ON_RANDOM)) != 0) {
            mbs_syntax_fail(&parser->syntax, statement->body,
                            "an observable cannot use neighbours or random numbers; store such a value in a state");
        }
        const size_t count = value.is_vector ? parser->dimension_count : 1;
        const size_t first = append_names(parser, statement, "observables", layout->observable_names,
                                          &layout->observable_count, MBS_MAX_OBSERVABLES, count);
        memcpy(&parser->model->observables[first], value.components, count * sizeof *value.components);
    }
}

static mbs_status compile_statements(mbs_parser *parser, mbs_error *error) {
    mbs_syntax_parse(&parser->syntax, &parser->config->model);
    parser->model->layout.extends_friston = parser->syntax.extends_friston;
    void (*const phases[])(mbs_parser *) = {bind_parameters, declare_species, declare_variables, compile_equations,
                                            compile_definitions};
    for (size_t i = 0; i < G_N_ELEMENTS(phases) && !mbs_syntax_has_failed(&parser->syntax); i++) {
        phases[i](parser);
    }
    if (mbs_syntax_has_failed(&parser->syntax)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s", parser->syntax.error.message);
    }
    if (parser->model->layout.is_inertial) {
        mbs_parser_mark_setting(parser, "time.integrator");
    }
    mbs_model_derive_influence(parser->model);
    if (parser->graph->is_full) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "line %d: the model exceeds the maximum of %zu operations",
                        parser->config->model.first_line, MBS_MAX_NODES);
    }
    return MBS_OK;
}

mbs_status mbs_model_compile(const mbs_soup_config *config, mbs_compiled_model **model, mbs_error *error) {
    *model = nullptr;
    if (config->dimensions != 2 && config->dimensions != 3) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "soup.dimensions must be 2 or 3, not %d", config->dimensions);
    }
    MBS_AUTO_MODEL *result = malloc(sizeof *result);
    g_autofree mbs_parser *parser = g_try_new(mbs_parser, 1);
    if (result == nullptr || parser == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    // The large arrays are left uninitialized, since most of their pages are never used.
    memset(result, 0, offsetof(mbs_compiled_model, graph));
    memset(parser, 0, offsetof(mbs_parser, syntax));
    mbs_expressions_initialize(&result->graph);
    result->layout.shape.dimension_count = (uint32_t)config->dimensions;
    parser->config = config;
    parser->model = result;
    parser->graph = &result->graph;
    parser->dimension_count = (size_t)config->dimensions;
    MBS_TRY(compile_statements(parser, error));
    *model = g_steal_pointer(&result);
    return MBS_OK;
}

mbs_status mbs_model_parse_parameters(mbs_model *model, mbs_error *error) {
    g_autofree mbs_syntax *syntax = g_try_new(mbs_syntax, 1);
    if (syntax == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_syntax_parse(syntax, model);
    model->parameter_count = 0;
    for (size_t i = 0; i < syntax->statement_count && !mbs_syntax_has_failed(syntax); i++) {
        const mbs_statement *statement = &syntax->statements[i];
        if (statement->kind != MBS_STATEMENT_PARAMETER) {
            continue;
        }
        if (model->parameter_count == MBS_MAX_MODEL_PARAMETERS) {
            mbs_syntax_fail(syntax, statement->name_token, "a model has at most %d parameters",
                            MBS_MAX_MODEL_PARAMETERS);
            break;
        }
        mbs_model_parameter *parameter = &model->parameters[model->parameter_count++];
        mbs_syntax_read_parameter(syntax, statement, parameter);
        for (const mbs_model_parameter *earlier = model->parameters; earlier < parameter; earlier++) {
            if (g_ascii_strcasecmp(earlier->key, parameter->key) == 0) {
                mbs_syntax_fail(syntax, statement->name_token,
                                "%s and %s differ only in case, which keys ignore; rename one", earlier->key,
                                parameter->key);
            }
        }
    }
    return mbs_syntax_has_failed(syntax) ? MBS_FAIL(error, MBS_BAD_INPUT, "%s", syntax->error.message) : MBS_OK;
}
