// The state shared by the expression parser, the built-in names and the compiler.
#pragma once

#include "model/model.h"
#include "model/syntax.h"

constexpr size_t MBS_MAX_NESTING = 64;
constexpr size_t MBS_MAX_ARGUMENTS = 8;

// A scalar, or a vector with one component per dimension. A scalar fills every component.
typedef struct mbs_value {
    mbs_node_id components[3];
    bool is_vector;
} mbs_value;

typedef struct mbs_binding {
    enum : uint8_t { MBS_BINDING_PENDING, MBS_BINDING_PARSING, MBS_BINDING_DONE } progress;
    mbs_value value;
} mbs_binding;

// The arguments of the function whose body is being parsed.
typedef struct mbs_call_frame {
    const mbs_token *function_name;
    size_t count;
    mbs_value arguments[MBS_MAX_ARGUMENTS];
} mbs_call_frame;

typedef struct mbs_parser {
    const mbs_soup_config *config;
    mbs_compiled_model *model;
    mbs_expressions *graph;
    size_t dimension_count;
    const mbs_token *token;
    const mbs_call_frame *frame;
    size_t depth, operand_count; // limit nesting, and the expansion of functions
    size_t normal_count, uniform_count;
    mbs_binding bindings[MBS_MAX_STATEMENTS]; // by statement
    mbs_syntax syntax;
} mbs_parser;

#define MBS_PARSER_FAIL(parser, token, ...) (mbs_syntax_fail(&(parser)->syntax, (token), __VA_ARGS__), (mbs_value){})

static inline mbs_value mbs_value_from_node(mbs_node_id id) {
    return (mbs_value){{id, id, id}, false};
}

// values.c: operations on scalars and vectors, and the built-in names and functions.
uint8_t mbs_value_get_dependencies(const mbs_parser *parser, mbs_value value);

// Returns the node of a scalar, and records an error for a vector.
mbs_node_id mbs_value_require_scalar(mbs_parser *parser, const mbs_token *token, mbs_value value);

// Applies + - * or /.
mbs_value mbs_value_combine(mbs_parser *parser, const mbs_token *token, mbs_operator op, mbs_value a, mbs_value b);
mbs_value mbs_value_select(mbs_parser *parser, const mbs_token *token, mbs_value condition, mbs_value a, mbs_value b);

// The value at the neighbour.
mbs_value mbs_value_get_at_neighbour(mbs_parser *parser, const mbs_token *token, mbs_value value);

// Returns false if `name` is neither a built-in name nor the key of a setting.
bool mbs_builtin_get_value(mbs_parser *parser, const char *name, mbs_value *value);

// Returns false if `name` is not a built-in function.
bool mbs_builtin_call(mbs_parser *parser, const mbs_token *name, const mbs_call_frame *call, mbs_value *value);

// Returns reserved name `index`, or null past the last.
const char *mbs_builtin_get_reserved_name(size_t index);

// Marks a setting as used by the model.
void mbs_parser_mark_setting(mbs_parser *parser, const char *key);

// parser.c
// Parses the right-hand side of a statement. Each call makes new random draws.
mbs_value mbs_parser_parse_body(mbs_parser *parser, const mbs_statement *statement);

// Returns the value of a statement that declares a name, parsing it on first use.
mbs_value mbs_parser_get_binding(mbs_parser *parser, const mbs_token *use, const mbs_statement *statement);

const mbs_statement *mbs_parser_find_declaration(const mbs_parser *parser, const char *name);

// Records an error for an unknown name, with the nearest known one.
void mbs_parser_fail_unknown(mbs_parser *parser, const mbs_token *token, const char *name);
