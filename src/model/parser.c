// A recursive-descent parser that builds expressions directly.
#include "model/parser.h"

#include "core/text.h"

#include <glib.h>
#include <string.h>

// Limits the expansion of functions and of vector(), which is exponential in their nesting.
constexpr size_t MAX_OPERANDS = 50000;

static bool accept_token(mbs_parser *parser, const char *text) {
    return !mbs_syntax_has_failed(&parser->syntax) && mbs_token_accept(&parser->token, text);
}

static void expect_token(mbs_parser *parser, const char *text) {
    mbs_syntax_expect(&parser->syntax, &parser->token, text);
}

const mbs_statement *mbs_parser_find_declaration(const mbs_parser *parser, const char *name) {
    for (size_t i = 0; i < parser->syntax.statement_count; i++) {
        const mbs_statement *statement = &parser->syntax.statements[i];
        if (statement->kind <= MBS_STATEMENT_SPECIES && strcmp(statement->name, name) == 0) {
            return statement;
        }
    }
    return nullptr;
}

// Returns the length of the suffix _i, _j or _ij, or 0.
static size_t measure_suffix(const char *name) {
    if (g_str_has_suffix(name, "_ij")) {
        return 3;
    }
    return g_str_has_suffix(name, "_i") || g_str_has_suffix(name, "_j") ? 2 : 0;
}

typedef struct nearest_name {
    const char *name;
    size_t distance;
} nearest_name;

static void update_nearest(nearest_name *nearest, const char *name, const char *candidate) {
    const size_t distance = mbs_compute_edit_distance(name, candidate);
    if (distance < nearest->distance) {
        *nearest = (nearest_name){candidate, distance};
    }
}

void mbs_parser_fail_unknown(mbs_parser *parser, const mbs_token *token, const char *name) {
    const size_t stem_length = strlen(name) - measure_suffix(name);
    g_autofree char *stem = g_strndup(name, stem_length);
    nearest_name nearest = {"", SIZE_MAX};
    for (size_t i = 0; i < parser->syntax.statement_count; i++) {
        if (parser->syntax.statements[i].kind <= MBS_STATEMENT_SPECIES) {
            update_nearest(&nearest, stem, parser->syntax.statements[i].name);
        }
    }
    for (size_t i = 0; mbs_builtin_get_reserved_name(i) != nullptr; i++) {
        update_nearest(&nearest, stem, mbs_builtin_get_reserved_name(i));
    }
    for (const mbs_param *row = mbs_soup_params; row->key != nullptr; row++) {
        update_nearest(&nearest, stem, row->key);
    }
    if (strcmp(nearest.name, stem) == 0) {
        mbs_syntax_fail(&parser->syntax, token, "'%s' cannot be used as a value here", stem);
    } else {
        mbs_syntax_fail(&parser->syntax, token, "unknown name '%s'; did you mean '%s%s'?", name, nearest.name,
                        name + stem_length);
    }
}

// NOLINTBEGIN(misc-no-recursion): parse_unary limits the depth to MBS_MAX_NESTING.
static mbs_value parse_expression(mbs_parser *parser);

static mbs_value parse_body(mbs_parser *parser, const mbs_statement *statement, const mbs_call_frame *frame) {
    const mbs_token *saved_token = parser->token;
    const mbs_call_frame *saved_frame = parser->frame;
    parser->token = statement->body;
    parser->frame = frame;
    const mbs_value value = parse_expression(parser);
    if (parser->token->kind != MBS_TOKEN_END &&
        !(statement->kind == MBS_STATEMENT_SPECIES && accept_token(parser, ","))) {
        mbs_syntax_fail_expected(&parser->syntax, parser->token, "an operator such as *, or the end of the statement");
    }
    if (parser->graph->is_full) {
        mbs_syntax_fail(&parser->syntax, statement->name_token, "the model exceeds the maximum of %zu operations",
                        MBS_MAX_NODES);
    }
    parser->token = saved_token;
    parser->frame = saved_frame;
    return value;
}

mbs_value mbs_parser_parse_body(mbs_parser *parser, const mbs_statement *statement) {
    return parse_body(parser, statement, nullptr);
}

mbs_value mbs_parser_get_binding(mbs_parser *parser, const mbs_token *use, const mbs_statement *statement) {
    mbs_binding *binding = &parser->bindings[statement - parser->syntax.statements];
    if (binding->progress == MBS_BINDING_DONE) {
        return binding->value;
    }
    if (statement->kind == MBS_STATEMENT_FUNCTION) {
        return MBS_PARSER_FAIL(parser, use, "the function '%s' requires arguments", statement->name);
    }
    if (statement->kind >= MBS_STATEMENT_STATE) {
        return MBS_PARSER_FAIL(parser, use, "'%s' has no value yet; declare it before this use", statement->name);
    }
    if (binding->progress == MBS_BINDING_PARSING) {
        return MBS_PARSER_FAIL(parser, use, "'%s' is defined in terms of itself", statement->name);
    }
    binding->progress = MBS_BINDING_PARSING;
    *binding = (mbs_binding){MBS_BINDING_DONE, parse_body(parser, statement, nullptr)};
    return binding->value;
}

static bool find_exact_name(mbs_parser *parser, const mbs_token *token, const char *name, mbs_value *value) {
    for (size_t k = 0; parser->frame != nullptr && k < parser->frame->count; k++) {
        if (mbs_token_equals(parser->frame->function_name + 2 + 2 * k, name)) {
            *value = parser->frame->arguments[k];
            return true;
        }
    }
    if (mbs_builtin_get_value(parser, name, value)) {
        return true;
    }
    const mbs_statement *statement = mbs_parser_find_declaration(parser, name);
    if (statement != nullptr) {
        *value = mbs_parser_get_binding(parser, token, statement);
    }
    return statement != nullptr;
}

// A vector's name followed by x, y or z is one of its components.
static bool find_name(mbs_parser *parser, const mbs_token *token, const char *name, mbs_value *value) {
    if (find_exact_name(parser, token, name, value)) {
        return true;
    }
    const size_t length = strlen(name);
    if (length < 2 || name[length - 1] < 'x' || name[length - 1] > 'z') {
        return false;
    }
    g_autofree char *stem = g_strndup(name, length - 1);
    if (!find_exact_name(parser, token, stem, value) || !value->is_vector) {
        return false;
    }
    *value = mbs_value_from_node(value->components[name[length - 1] - 'x']);
    return true;
}

static mbs_value parse_name(mbs_parser *parser, const mbs_token *token) {
    g_autofree char *name = g_strndup(token->text, token->length);
    const size_t suffix_length = measure_suffix(name);
    g_autofree char *stem = g_strndup(name, token->length - suffix_length);
    mbs_value value = {};
    if (find_name(parser, token, name, &value)) {
        return value;
    }
    if (suffix_length == 0 || !find_name(parser, token, stem, &value)) {
        mbs_parser_fail_unknown(parser, token, name);
        return (mbs_value){};
    }
    const bool is_pair_value = (mbs_value_get_dependencies(parser, value) & MBS_ON_PAIR) != 0;
    if (g_str_has_suffix(name, "_i") || (suffix_length == 3 && is_pair_value)) {
        return value;
    }
    const mbs_value at_neighbour = mbs_value_get_at_neighbour(parser, token, value);
    return suffix_length == 3 ? mbs_value_combine(parser, token, MBS_OP_SUBTRACT, at_neighbour, value) : at_neighbour;
}

// [X, Y] or [X, Y, Z]. Z is ignored in two dimensions.
static mbs_value parse_vector_literal(mbs_parser *parser, const mbs_token *bracket) {
    mbs_value result = {.is_vector = true};
    size_t count = 0;
    do {
        const mbs_node_id component = mbs_value_require_scalar(parser, bracket, parse_expression(parser));
        if (count < parser->dimension_count) {
            result.components[count] = component;
        }
        count++;
    } while (accept_token(parser, ","));
    expect_token(parser, "]");
    if (count < parser->dimension_count || count > 3) {
        return MBS_PARSER_FAIL(parser, bracket, "this vector has %zu component%s, but soup.dimensions is %zu", count,
                               count == 1 ? "" : "s", parser->dimension_count);
    }
    return result;
}

// vector(E) parses E once per axis, so that its random draws are independent.
static mbs_value parse_vector_call(mbs_parser *parser, const mbs_token *name) {
    mbs_value result = {.is_vector = true};
    const mbs_token *argument = parser->token;
    for (size_t axis = 0; axis < parser->dimension_count; axis++) {
        parser->token = argument;
        result.components[axis] = mbs_value_require_scalar(parser, name, parse_expression(parser));
    }
    expect_token(parser, ")");
    return result;
}

static void parse_table_row(mbs_parser *parser, const mbs_token *name, double *entries) {
    const mbs_token *first = parser->token;
    const size_t species_count = parser->model->layout.species_count;
    size_t count = 0;
    do {
        const mbs_token *token = parser->token;
        const mbs_node *entry = &parser->graph->nodes[mbs_value_require_scalar(parser, name, parse_expression(parser))];
        if (entry->op != MBS_OP_NUMBER || !isfinite((float)entry->number)) {
            mbs_syntax_fail(&parser->syntax, token, "a table entry must be finite, and depend on parameters alone");
        }
        entries[MIN(count, species_count - 1)] = entry->number;
        count++;
    } while (accept_token(parser, ","));
    if (count != species_count) {
        mbs_syntax_fail(&parser->syntax, first, "expected one entry for each of the %zu species, not %zu",
                        species_count, count);
    }
}

// table(A, B, ...) by species, or table([A, B], [C, D]) with a row for i and a column for j.
static mbs_value parse_table(mbs_parser *parser, const mbs_token *name) {
    mbs_expressions *graph = parser->graph;
    const size_t species_count = parser->model->layout.species_count;
    const bool is_by_pair = mbs_token_equals(parser->token, "[");
    const size_t offset = graph->table_size;
    const size_t size = is_by_pair ? species_count * species_count : species_count;
    if (species_count == 0 || offset + size > MBS_MAX_TABLE_ENTRIES) {
        return MBS_PARSER_FAIL(parser, name,
                               "tables require a 'species' statement, and have at most %zu entries in all",
                               MBS_MAX_TABLE_ENTRIES);
    }
    graph->table_size += size;
    memset(graph->table + offset, 0, size * sizeof *graph->table);
    mbs_node_id index = mbs_build_leaf(graph, MBS_OP_COLUMN, MBS_COLUMN_CONSTANTS);
    if (is_by_pair) {
        size_t row_count = 0;
        do {
            expect_token(parser, "[");
            parse_table_row(parser, name, graph->table + offset + MIN(row_count, species_count - 1) * species_count);
            expect_token(parser, "]");
            row_count++;
        } while (accept_token(parser, ","));
        if (row_count != species_count) {
            mbs_syntax_fail(&parser->syntax, name, "expected one row for each of the %zu species, not %zu",
                            species_count, row_count);
        }
        index = mbs_build_binary(graph, MBS_OP_ADD, mbs_build_scaled(graph, (double)species_count, index),
                                 mbs_build_unary(graph, MBS_OP_NEIGHBOUR, index));
    } else {
        parse_table_row(parser, name, graph->table + offset);
    }
    expect_token(parser, ")");
    return mbs_value_from_node(
        mbs_build_node(graph, (mbs_node){.op = MBS_OP_LOOKUP, .index = (uint16_t)offset, .operands = {index}}));
}

static mbs_value call_function(mbs_parser *parser, const mbs_token *name, mbs_call_frame *call) {
    g_autofree char *text = g_strndup(name->text, name->length);
    const mbs_statement *function = mbs_parser_find_declaration(parser, text);
    if (function == nullptr && !mbs_builtin_get_value(parser, text, &(mbs_value){})) {
        mbs_parser_fail_unknown(parser, name, text);
        return (mbs_value){};
    }
    if (function == nullptr || function->kind != MBS_STATEMENT_FUNCTION) {
        return MBS_PARSER_FAIL(parser, name, "'%s' is not a function; write %s * (...) to multiply", text, text);
    }
    const size_t expected_count = (size_t)(function->body - function->name_token - 3) / 2;
    if (call->count != expected_count) {
        return MBS_PARSER_FAIL(parser, name, "%s() takes %zu argument%s, not %zu", text, expected_count,
                               expected_count == 1 ? "" : "s", call->count);
    }
    call->function_name = function->name_token;
    return parse_body(parser, function, call);
}

static mbs_value parse_call(mbs_parser *parser, const mbs_token *name) {
    if (mbs_token_equals(name, "vector")) {
        return parse_vector_call(parser, name);
    }
    if (mbs_token_equals(name, "table")) {
        return parse_table(parser, name);
    }
    mbs_call_frame call = {};
    if (!mbs_token_equals(parser->token, ")")) {
        do {
            if (call.count == MBS_MAX_ARGUMENTS) {
                return MBS_PARSER_FAIL(parser, name, "a function takes at most %zu arguments", MBS_MAX_ARGUMENTS);
            }
            call.arguments[call.count++] = parse_expression(parser);
        } while (accept_token(parser, ","));
    }
    expect_token(parser, ")");
    mbs_value value = {};
    return mbs_builtin_call(parser, name, &call, &value) ? value : call_function(parser, name, &call);
}

static mbs_value parse_operand(mbs_parser *parser) {
    const mbs_token *token = parser->token;
    if (accept_token(parser, "(")) {
        const mbs_value value = parse_expression(parser);
        expect_token(parser, ")");
        return value;
    }
    if (accept_token(parser, "[")) {
        return parse_vector_literal(parser, token);
    }
    if (token->kind != MBS_TOKEN_NUMBER && token->kind != MBS_TOKEN_NAME) {
        mbs_syntax_fail_expected(&parser->syntax, token, "a number, a name or '('");
        return (mbs_value){};
    }
    parser->token++;
    if (token->kind == MBS_TOKEN_NUMBER) {
        return mbs_value_from_node(mbs_build_number(parser->graph, mbs_token_get_number(token)));
    }
    return accept_token(parser, "(") ? parse_call(parser, token) : parse_name(parser, token);
}

static mbs_value parse_unary(mbs_parser *parser) {
    const mbs_token *token = parser->token;
    if (parser->depth == MBS_MAX_NESTING) {
        return MBS_PARSER_FAIL(parser, token, "expressions and definitions nest more than %zu deep", MBS_MAX_NESTING);
    }
    if (++parser->operand_count > MAX_OPERANDS || mbs_syntax_has_failed(&parser->syntax)) {
        return MBS_PARSER_FAIL(parser, token, "the model expands to more than %zu operands", MAX_OPERANDS);
    }
    parser->depth++;
    mbs_value value = {};
    if (accept_token(parser, "-")) {
        value = mbs_value_combine(parser, token, MBS_OP_SUBTRACT, value, parse_unary(parser));
    } else if (accept_token(parser, "+")) {
        value = parse_unary(parser);
    } else {
        value = parse_operand(parser);
        token = parser->token;
        if (accept_token(parser, "^") || accept_token(parser, "**")) {
            const mbs_node_id base = mbs_value_require_scalar(parser, token, value);
            const mbs_node_id exponent = mbs_value_require_scalar(parser, token, parse_unary(parser));
            value = mbs_value_from_node(mbs_build_power(parser->graph, base, exponent));
        }
    }
    parser->depth--;
    return value;
}

static mbs_value parse_product(mbs_parser *parser) {
    mbs_value value = parse_unary(parser);
    for (const mbs_token *token = parser->token; accept_token(parser, "*") || accept_token(parser, "/");
         token = parser->token) {
        value = mbs_value_combine(parser, token, token->text[0] == '*' ? MBS_OP_MULTIPLY : MBS_OP_DIVIDE, value,
                                  parse_unary(parser));
    }
    return value;
}

static mbs_value parse_addition(mbs_parser *parser) {
    mbs_value value = parse_product(parser);
    for (const mbs_token *token = parser->token; accept_token(parser, "+") || accept_token(parser, "-");
         token = parser->token) {
        value = mbs_value_combine(parser, token, token->text[0] == '+' ? MBS_OP_ADD : MBS_OP_SUBTRACT, value,
                                  parse_product(parser));
    }
    return value;
}

static bool accept_comparison(mbs_parser *parser) {
    const mbs_token *token = parser->token;
    const bool is_comparison = token->kind == MBS_TOKEN_SYMBOL && !mbs_syntax_has_failed(&parser->syntax) &&
                               (strchr("<>!", token->text[0]) != nullptr || mbs_token_equals(token, "=="));
    parser->token += is_comparison;
    return is_comparison;
}

static mbs_node_id build_comparison(mbs_expressions *graph, const mbs_token *token, mbs_node_id left,
                                    mbs_node_id right) {
    const mbs_operator ordering = token->length == 1 ? MBS_OP_LESS : MBS_OP_LESS_EQUAL;
    switch (token->text[0]) {
    case '<':
        return mbs_build_binary(graph, ordering, left, right);
    case '>':
        return mbs_build_binary(graph, ordering, right, left);
    case '=':
        return mbs_build_binary(graph, MBS_OP_EQUAL, left, right);
    default:
        return mbs_build_not(graph, mbs_build_binary(graph, MBS_OP_EQUAL, left, right));
    }
}

// Comparisons chain: a < b < c means a < b and b < c.
static mbs_value parse_comparison(mbs_parser *parser) {
    mbs_value left = parse_addition(parser);
    mbs_value result = left;
    mbs_node_id conjunction = MBS_NODE_ONE;
    for (const mbs_token *token = parser->token; accept_comparison(parser); token = parser->token) {
        const mbs_value right = parse_addition(parser);
        const mbs_node_id comparison =
            build_comparison(parser->graph, token, mbs_value_require_scalar(parser, token, left),
                             mbs_value_require_scalar(parser, token, right));
        conjunction = mbs_build_and(parser->graph, conjunction, comparison);
        result = mbs_value_from_node(conjunction);
        left = right;
    }
    return result;
}

static mbs_value parse_negation(mbs_parser *parser) {
    const mbs_token *token = parser->token;
    if (!accept_token(parser, "not")) {
        return parse_comparison(parser);
    }
    return mbs_value_from_node(
        mbs_build_not(parser->graph, mbs_value_require_scalar(parser, token, parse_comparison(parser))));
}

static mbs_value parse_logical(mbs_parser *parser, bool is_disjunction) {
    mbs_value value = is_disjunction ? parse_logical(parser, false) : parse_negation(parser);
    for (const mbs_token *token = parser->token; accept_token(parser, is_disjunction ? "or" : "and");
         token = parser->token) {
        const mbs_node_id a = mbs_value_require_scalar(parser, token, value);
        const mbs_node_id b = mbs_value_require_scalar(
            parser, token, is_disjunction ? parse_logical(parser, false) : parse_negation(parser));
        value = mbs_value_from_node((is_disjunction ? mbs_build_or : mbs_build_and)(parser->graph, a, b));
    }
    return value;
}

// A if CONDITION else B. Without `else`, B is 0.
static mbs_value parse_expression(mbs_parser *parser) {
    const mbs_value value = parse_logical(parser, true);
    const mbs_token *token = parser->token;
    if (!accept_token(parser, "if")) {
        return value;
    }
    const mbs_value condition = parse_logical(parser, true);
    mbs_value alternative = {};
    if (accept_token(parser, "else")) {
        parser->depth++;
        alternative = parse_expression(parser);
        parser->depth--;
    }
    return mbs_value_select(parser, token, condition, value, alternative);
}
// NOLINTEND(misc-no-recursion)
