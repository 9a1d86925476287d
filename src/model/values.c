// Operations on scalars and vectors, and the language's built-in names and functions.
#include "model/parser.h"

#include <glib.h>
#include <string.h>

uint8_t mbs_value_get_dependencies(const mbs_parser *parser, mbs_value value) {
    const mbs_node *nodes = parser->graph->nodes;
    return nodes[value.components[0]].dependencies | nodes[value.components[1]].dependencies |
           nodes[value.components[2]].dependencies;
}

mbs_node_id mbs_value_require_scalar(mbs_parser *parser, const mbs_token *token, mbs_value value) {
    if (value.is_vector) {
        mbs_syntax_fail(&parser->syntax, token,
                        "'%.*s' requires a scalar, not a vector; use norm(), dot() or a "
                        "component such as vx",
                        token->length, token->text);
    }
    return value.components[0];
}

static size_t count_components(const mbs_parser *parser, mbs_value value) {
    return value.is_vector ? parser->dimension_count : 3;
}

// Applies `node`'s operator to each component.
static mbs_value map_components(mbs_parser *parser, mbs_node node, mbs_value a, mbs_value b, mbs_value c) {
    mbs_value result = {.is_vector = a.is_vector || b.is_vector || c.is_vector};
    for (size_t axis = 0; axis < count_components(parser, result); axis++) {
        node.operands[0] = a.components[axis];
        node.operands[1] = b.components[axis];
        node.operands[2] = c.components[axis];
        result.components[axis] = mbs_build_node(parser->graph, node);
    }
    return result;
}

static mbs_value map_unary(mbs_parser *parser, mbs_operator op, mbs_value a) {
    return map_components(parser, (mbs_node){.op = op}, a, (mbs_value){}, (mbs_value){});
}

static mbs_value map_binary(mbs_parser *parser, mbs_operator op, mbs_value a, mbs_value b) {
    return map_components(parser, (mbs_node){.op = op}, a, b, (mbs_value){});
}

static mbs_value make_number(mbs_parser *parser, double number) {
    return mbs_value_from_node(mbs_build_number(parser->graph, number));
}

// The scalar 0 also serves as the zero vector.
static bool have_same_shape(mbs_value a, mbs_value b) {
    return a.is_vector == b.is_vector || (a.is_vector ? b : a).components[0] == MBS_NODE_ZERO;
}

mbs_value mbs_value_combine(mbs_parser *parser, const mbs_token *token, mbs_operator op, mbs_value a, mbs_value b) {
    if (op == MBS_OP_MULTIPLY && a.is_vector && b.is_vector) {
        return MBS_PARSER_FAIL(parser, token, "cannot multiply two vectors; use dot() or cross()");
    }
    if (op == MBS_OP_DIVIDE) {
        mbs_value_require_scalar(parser, token, b);
        if (a.is_vector) {
            return map_binary(parser, MBS_OP_MULTIPLY, a, map_binary(parser, op, make_number(parser, 1), b));
        }
    } else if (op != MBS_OP_MULTIPLY && !have_same_shape(a, b)) {
        return MBS_PARSER_FAIL(parser, token,
                               "'%.*s' combines a scalar with a vector; use vector() or a component "
                               "such as vx",
                               token->length, token->text);
    }
    return map_binary(parser, op, a, b);
}

mbs_value mbs_value_select(mbs_parser *parser, const mbs_token *token, mbs_value condition, mbs_value a, mbs_value b) {
    mbs_value_require_scalar(parser, token, condition);
    if (!have_same_shape(a, b)) {
        return MBS_PARSER_FAIL(parser, token, "one branch of 'if' is a scalar and the other a vector");
    }
    return map_components(parser, (mbs_node){.op = MBS_OP_SELECT}, condition, a, b);
}

mbs_value mbs_value_get_at_neighbour(mbs_parser *parser, const mbs_token *token, mbs_value value) {
    if ((mbs_value_get_dependencies(parser, value) & (MBS_ON_SUM | MBS_ON_PAIR)) != 0) {
        return MBS_PARSER_FAIL(parser, token,
                               "'%.*s' depends on the neighbour's own neighbours; store that value in "
                               "a state, and read the state",
                               token->length, token->text);
    }
    for (size_t axis = 0; axis < count_components(parser, value); axis++) {
        const mbs_node_id id = value.components[axis];
        const mbs_node node = parser->graph->nodes[id];
        // The neighbour's position is that of its nearest periodic image.
        value.components[axis] = node.op == MBS_OP_POSITION
                                     ? mbs_build_binary(parser->graph, MBS_OP_ADD, id,
                                                        mbs_build_leaf(parser->graph, MBS_OP_DELTA, node.index))
                                     : mbs_build_unary(parser->graph, MBS_OP_NEIGHBOUR, id);
    }
    return value;
}

static const mbs_param *find_setting(const char *key) {
    for (const mbs_param *row = mbs_soup_params; row->key != nullptr; row++) {
        if (strcmp(row->key, key) == 0) {
            return row;
        }
    }
    return nullptr;
}

void mbs_parser_mark_setting(mbs_parser *parser, const char *key) {
    parser->model->used_settings |= UINT64_C(1) << (find_setting(key) - mbs_soup_params);
}

static bool get_number_value(mbs_parser *parser, const char *name, double *number) {
    const mbs_soup_config *config = parser->config;
    const mbs_param *setting = find_setting(name);
    if (strcmp(name, "well") == 0 || strcmp(name, "soup.well") == 0) {
        mbs_parser_mark_setting(parser, "soup.well");
        *number = mbs_soup_get_well_stiffness(config);
    } else if (strcmp(name, "soup.spread") == 0) {
        *number = mbs_soup_get_initial_spread(config);
    } else if (setting != nullptr && strcmp(name, "time.frames") != 0) { // a run can be extended
        mbs_parser_mark_setting(parser, name);
        *number = mbs_param_get_number(setting, config);
    } else if (strcmp(name, "pi") == 0) {
        *number = M_PI;
    } else if (strcmp(name, "dt") == 0) {
        *number = config->frame / config->substeps;
    } else if (strcmp(name, "box") == 0) {
        *number = mbs_soup_get_box_size(config);
    } else if (strcmp(name, "range") == 0) {
        *number = config->range;
    } else {
        return false;
    }
    return true;
}

bool mbs_builtin_get_value(mbs_parser *parser, const char *name, mbs_value *value) {
    mbs_expressions *graph = parser->graph;
    mbs_value position = {.is_vector = true};
    for (size_t axis = 0; axis < parser->dimension_count; axis++) {
        position.components[axis] = mbs_build_leaf(graph, MBS_OP_POSITION, axis);
    }
    double number = 0;
    if (strcmp(name, "p") == 0) {
        *value = position;
    } else if (name[0] >= 'x' && name[0] <= 'z' && name[1] == '\0') {
        *value = mbs_value_from_node(position.components[name[0] - 'x']);
    } else if (strcmp(name, "r") == 0) {
        *value = mbs_value_from_node(mbs_build_unary(graph, MBS_OP_SQRT, mbs_build_leaf(graph, MBS_OP_DISTANCE2, 0)));
    } else if (strcmp(name, "t") == 0 || strcmp(name, "light") == 0) {
        *value = mbs_value_from_node(mbs_build_leaf(graph, name[0] == 't' ? MBS_OP_TIME : MBS_OP_LIGHT, 0));
    } else if (strcmp(name, "closed") == 0) {
        *value = mbs_value_from_node(mbs_build_leaf(graph, MBS_OP_COLUMN, MBS_COLUMN_CLOSED));
    } else if (get_number_value(parser, name, &number)) {
        *value = make_number(parser, number);
    } else {
        return false;
    }
    return true;
}

// The arguments of a call to a built-in function.
typedef struct builtin_call {
    mbs_parser *parser;
    const mbs_token *name;
    mbs_operator op;
    mbs_value a, b, c;
} builtin_call;

static mbs_value call_operator(const builtin_call *call) {
    return map_binary(call->parser, call->op, call->a, call->b);
}

static mbs_value call_sign(const builtin_call *call) {
    mbs_parser *parser = call->parser;
    return map_binary(parser, MBS_OP_SUBTRACT, map_binary(parser, MBS_OP_LESS, (mbs_value){}, call->a),
                      map_binary(parser, MBS_OP_LESS, call->a, (mbs_value){}));
}

static mbs_value call_tan(const builtin_call *call) {
    mbs_parser *parser = call->parser;
    return map_binary(parser, MBS_OP_DIVIDE, map_unary(parser, MBS_OP_SIN, call->a),
                      map_unary(parser, MBS_OP_COS, call->a));
}

// a - period * floor(a / period + offset)
static mbs_value reduce_modulo(mbs_parser *parser, mbs_value a, mbs_value period, double offset) {
    const mbs_value quotient =
        map_binary(parser, MBS_OP_ADD, map_binary(parser, MBS_OP_DIVIDE, a, period), make_number(parser, offset));
    return map_binary(parser, MBS_OP_SUBTRACT, a,
                      map_binary(parser, MBS_OP_MULTIPLY, period, map_unary(parser, MBS_OP_FLOOR, quotient)));
}

static mbs_value call_mod(const builtin_call *call) {
    return reduce_modulo(call->parser, call->a, call->b, 0);
}

static mbs_value call_wrap(const builtin_call *call) {
    const double box_size = mbs_soup_get_box_size(call->parser->config);
    return box_size > 0 ? reduce_modulo(call->parser, call->a, make_number(call->parser, box_size), 0.5) : call->a;
}

static mbs_value call_clamp(const builtin_call *call) {
    return map_binary(call->parser, MBS_OP_MIN, map_binary(call->parser, MBS_OP_MAX, call->a, call->b), call->c);
}

static mbs_value compute_dot(mbs_parser *parser, mbs_value a, mbs_value b) {
    const mbs_value products = map_binary(parser, MBS_OP_MULTIPLY, a, b);
    mbs_node_id total = MBS_NODE_ZERO;
    for (size_t axis = 0; axis < parser->dimension_count; axis++) {
        total = mbs_build_binary(parser->graph, MBS_OP_ADD, total, products.components[axis]);
    }
    return mbs_value_from_node(total);
}

static mbs_value call_dot(const builtin_call *call) {
    return compute_dot(call->parser, call->a, call->b);
}

static mbs_value call_norm(const builtin_call *call) {
    return map_unary(call->parser, MBS_OP_SQRT, compute_dot(call->parser, call->a, call->a));
}

static mbs_value call_unit(const builtin_call *call) {
    mbs_parser *parser = call->parser;
    const mbs_value length = map_binary(parser, MBS_OP_MAX, call_norm(call), make_number(parser, 1e-18));
    return mbs_value_combine(parser, call->name, MBS_OP_DIVIDE, call->a, length);
}

static mbs_value call_cross(const builtin_call *call) {
    mbs_expressions *graph = call->parser->graph;
    mbs_value result = {.is_vector = true};
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t next = (axis + 1) % 3;
        const size_t last = (axis + 2) % 3;
        result.components[axis] = mbs_build_binary(
            graph, MBS_OP_SUBTRACT,
            mbs_build_binary(graph, MBS_OP_MULTIPLY, call->a.components[next], call->b.components[last]),
            mbs_build_binary(graph, MBS_OP_MULTIPLY, call->a.components[last], call->b.components[next]));
    }
    return call->parser->dimension_count == 3 ? result : mbs_value_from_node(result.components[2]);
}

static mbs_value call_random(const builtin_call *call) {
    mbs_parser *parser = call->parser;
    const bool is_normal = call->op == MBS_OP_NORMAL;
    size_t *count = is_normal ? &parser->normal_count : &parser->uniform_count;
    const mbs_value draw = mbs_value_from_node(mbs_build_leaf(parser->graph, call->op, (*count)++));
    const mbs_value scale = is_normal ? call->b : map_binary(parser, MBS_OP_SUBTRACT, call->b, call->a);
    return map_binary(parser, MBS_OP_ADD, call->a, map_binary(parser, MBS_OP_MULTIPLY, scale, draw));
}

static mbs_value build_sum(const builtin_call *call, mbs_value term, bool includes_closed) {
    if ((mbs_value_get_dependencies(call->parser, term) & MBS_ON_SUM) != 0) {
        return MBS_PARSER_FAIL(call->parser, call->name,
                               "the term of a sum cannot contain another sum; move that "
                               "factor outside, or store it in a state");
    }
    return map_components(call->parser, (mbs_node){.op = MBS_OP_SUM, .index = includes_closed}, term, (mbs_value){},
                          (mbs_value){});
}

static mbs_value call_sum(const builtin_call *call) {
    return build_sum(call, call->a, false);
}

static mbs_value call_sum_all(const builtin_call *call) {
    return build_sum(call, call->a, true);
}

static mbs_value call_mean(const builtin_call *call) {
    mbs_parser *parser = call->parser;
    const mbs_value one = make_number(parser, 1);
    return mbs_value_combine(parser, call->name, MBS_OP_DIVIDE, call_sum(call),
                             map_binary(parser, MBS_OP_MAX, build_sum(call, one, false), one));
}

static const struct {
    const char *name;
    const char *signature; // per argument: s for a scalar, v for a vector, a for either
    mbs_value (*build)(const builtin_call *call);
    mbs_operator op;
} functions[] = {
    {"abs", "s", call_operator, MBS_OP_ABS},
    {"floor", "s", call_operator, MBS_OP_FLOOR},
    {"sqrt", "s", call_operator, MBS_OP_SQRT},
    {"exp", "s", call_operator, MBS_OP_EXP},
    {"log", "s", call_operator, MBS_OP_LOG},
    {"sin", "s", call_operator, MBS_OP_SIN},
    {"cos", "s", call_operator, MBS_OP_COS},
    {"tanh", "s", call_operator, MBS_OP_TANH},
    {"min", "ss", call_operator, MBS_OP_MIN},
    {"max", "ss", call_operator, MBS_OP_MAX},
    {"atan2", "ss", call_operator, MBS_OP_ATAN2},
    {"normal", "ss", call_random, MBS_OP_NORMAL},
    {"uniform", "ss", call_random, MBS_OP_UNIFORM},
    {"sign", "s", call_sign},
    {"tan", "s", call_tan},
    {"mod", "ss", call_mod},
    {"clamp", "sss", call_clamp},
    {"wrap", "a", call_wrap},
    {"dot", "vv", call_dot},
    {"cross", "vv", call_cross},
    {"norm", "v", call_norm},
    {"unit", "v", call_unit},
    {"sum", "a", call_sum},
    {"sum_all", "a", call_sum_all},
    {"mean", "a", call_mean},
};

bool mbs_builtin_call(mbs_parser *parser, const mbs_token *name, const mbs_call_frame *call, mbs_value *value) {
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!mbs_token_equals(name, functions[i].name)) {
            continue;
        }
        const char *signature = functions[i].signature;
        if (call->count != strlen(signature)) {
            *value = MBS_PARSER_FAIL(parser, name, "%s() takes %zu argument%s, not %zu", functions[i].name,
                                     strlen(signature), signature[1] != '\0' ? "s" : "", call->count);
            return true;
        }
        for (size_t k = 0; k < call->count; k++) {
            if (signature[k] == 's') {
                mbs_value_require_scalar(parser, name, call->arguments[k]);
            } else if (signature[k] == 'v' && !call->arguments[k].is_vector) {
                mbs_syntax_fail(&parser->syntax, name, "%s() requires a vector, not a scalar", functions[i].name);
            }
        }
        *value = functions[i].build(
            &(builtin_call){parser, name, functions[i].op, call->arguments[0], call->arguments[1], call->arguments[2]});
        return true;
    }
    return false;
}

const char *mbs_builtin_get_reserved_name(size_t index) {
    static const char *const names[] = {"p",    "x",    "y",     "z",      "r",     "t",         "dt",      "pi",
                                        "box",  "well", "range", "closed", "light", "vector",    "table",   "if",
                                        "else", "and",  "or",    "not",    "in",    "equations", "particle"};
    if (index < G_N_ELEMENTS(names)) {
        return names[index];
    }
    index -= G_N_ELEMENTS(names);
    return index < G_N_ELEMENTS(functions) ? functions[index].name : nullptr;
}
