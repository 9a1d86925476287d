// Splits a model's tokens into statements. Their right-hand sides are parsed on first use, so
// definitions may be in any order.
#include "model/syntax.h"

#include <glib.h>
#include <string.h>

static const char friston_text[] = {
#embed "friston.txt"
    , 0};

static const mbs_token *skip_to_end(const mbs_token *token) {
    while (token->kind != MBS_TOKEN_END) {
        token++;
    }
    return token;
}

// Statements in one group define the same property of a name.
static mbs_statement_kind get_group(mbs_statement_kind kind) {
    if (kind <= MBS_STATEMENT_SPECIES) {
        return MBS_STATEMENT_DEFINITION;
    }
    return kind == MBS_STATEMENT_NOISE ? kind : MBS_STATEMENT_DERIVATIVE;
}

// The model's own statement replaces an inherited one.
static void add_statement(mbs_syntax *syntax, mbs_statement_kind kind, const mbs_token *name, const mbs_token *body) {
    if (name->kind != MBS_TOKEN_NAME || memchr(name->text, '.', name->length) != nullptr) {
        mbs_syntax_fail_expected(syntax, name, "a name without a dot");
        return;
    }
    mbs_statement statement = {.kind = kind, .name_token = name, .body = body};
    const size_t prefix_length = kind == MBS_STATEMENT_DERIVATIVE;
    memcpy(statement.name, name->text + prefix_length, name->length - prefix_length);
    for (size_t i = 0; i < syntax->statement_count; i++) {
        mbs_statement *earlier = &syntax->statements[i];
        if (get_group(earlier->kind) == get_group(kind) && strcmp(earlier->name, statement.name) == 0) {
            if (!earlier->name_token->is_inherited) {
                mbs_syntax_fail(syntax, name, "'%s' already has %s, on line %d", statement.name,
                                kind <= MBS_STATEMENT_SPECIES ? "a definition" : "such an equation",
                                syntax->source->first_line + earlier->name_token->line);
            }
            *earlier = statement;
            return;
        }
    }
    if (syntax->statement_count == MBS_MAX_STATEMENTS) {
        mbs_syntax_fail(syntax, name, "the model exceeds the maximum of %zu statements", MBS_MAX_STATEMENTS);
        return;
    }
    syntax->statements[syntax->statement_count++] = statement;
}

// NAME, NAME, ... = BODY. Distributions may use ~ in place of =.
static void parse_name_list(mbs_syntax *syntax, mbs_statement_kind kind, const mbs_token *first) {
    const mbs_token *last = first;
    while (last[1].kind != MBS_TOKEN_END && mbs_token_equals(last + 1, ",") && last[2].kind == MBS_TOKEN_NAME) {
        last += 2;
    }
    const mbs_token *body = last + 1;
    const bool is_distribution = kind == MBS_STATEMENT_STATE || kind == MBS_STATEMENT_CONSTANT;
    if (!mbs_token_accept(&body, "=")) {
        mbs_syntax_expect(syntax, &body, is_distribution ? "~" : "=");
    }
    for (const mbs_token *name = first; name <= last; name += 2) {
        add_statement(syntax, kind, name, body);
    }
}

// NAME = FRACTION, NAME = FRACTION, ...
static void parse_species(mbs_syntax *syntax, const mbs_token *token) {
    do {
        const mbs_token *name = token;
        token += name->kind != MBS_TOKEN_END;
        mbs_syntax_expect(syntax, &token, "=");
        add_statement(syntax, MBS_STATEMENT_SPECIES, name, token);
        for (int depth = 0; token->kind != MBS_TOKEN_END && (depth > 0 || !mbs_token_equals(token, ",")); token++) {
            depth += (token->text[0] == '(') - (token->text[0] == ')');
        }
    } while (mbs_token_accept(&token, ",") && !mbs_syntax_has_failed(syntax));
}

// Reads a signed number or a fraction.
static bool accept_number(const mbs_token **cursor, double *number) {
    const mbs_token *token = *cursor;
    const double sign = mbs_token_accept(&token, "-") ? -1 : 1;
    if (token->kind != MBS_TOKEN_NUMBER) {
        return false;
    }
    *number = sign * mbs_token_get_number(token++);
    if (mbs_token_equals(token, "/") && token[1].kind == MBS_TOKEN_NUMBER) {
        *number /= mbs_token_get_number(token + 1);
        token += 2;
    }
    *cursor = token;
    return true;
}

static void parse_function(mbs_syntax *syntax, const mbs_token *name) {
    const mbs_token *token = name + 2;
    do {
        if (token->kind != MBS_TOKEN_NAME) {
            mbs_syntax_fail_expected(syntax, token, "the name of an argument");
            return;
        }
        token++;
    } while (mbs_token_accept(&token, ","));
    mbs_syntax_expect(syntax, &token, ")");
    mbs_syntax_expect(syntax, &token, "=");
    add_statement(syntax, MBS_STATEMENT_FUNCTION, name, token);
}

static void parse_assignment(mbs_syntax *syntax, const mbs_token *name) {
    const mbs_token *body = name + 1;
    mbs_statement_kind kind = MBS_STATEMENT_DEFINITION;
    if (name->text[0] == 'd' && name->length > 1 && mbs_token_accept(&body, "/")) {
        mbs_syntax_expect(syntax, &body, "dt");
        kind = MBS_STATEMENT_DERIVATIVE;
    }
    if (!mbs_token_accept(&body, "=")) {
        mbs_syntax_fail(syntax, name,
                        "expected 'NAME = ...', 'dNAME/dt = ...', or a statement that starts with state, "
                        "constant, species, noise, next, observe or extends, not '%.*s'",
                        name->length, name->text);
    }
    const mbs_token *rest = body;
    if (kind == MBS_STATEMENT_DEFINITION && accept_number(&rest, &(double){}) &&
        (rest->kind == MBS_TOKEN_END || mbs_token_equals(rest, "in"))) {
        kind = MBS_STATEMENT_PARAMETER;
    }
    add_statement(syntax, kind, name, body);
}

static void parse_statement(mbs_syntax *syntax, const mbs_token *first) {
    static const char *const keywords[] = {
        [MBS_STATEMENT_OBSERVABLE] = "observe", [MBS_STATEMENT_STATE] = "state", [MBS_STATEMENT_CONSTANT] = "constant",
        [MBS_STATEMENT_NEXT] = "next",          [MBS_STATEMENT_NOISE] = "noise",
    };
    if (first->kind != MBS_TOKEN_NAME) {
        mbs_syntax_fail_expected(syntax, first, "a name at the start of the statement");
        return;
    }
    if (first[1].kind == MBS_TOKEN_NAME) {
        for (size_t kind = 0; kind < G_N_ELEMENTS(keywords); kind++) {
            if (keywords[kind] != nullptr && mbs_token_equals(first, keywords[kind])) {
                parse_name_list(syntax, (mbs_statement_kind)kind, first + 1);
                return;
            }
        }
    }
    if (mbs_token_equals(first, "species")) {
        parse_species(syntax, first + 1);
    } else if (mbs_token_equals(first, "extends")) {
        mbs_syntax_fail(syntax, first, "'extends friston' must be the first statement");
    } else if (mbs_token_equals(first + 1, "(")) {
        parse_function(syntax, first);
    } else {
        parse_assignment(syntax, first);
    }
}

static void parse_statements(mbs_syntax *syntax, const mbs_token *begin, const mbs_token *end) {
    for (const mbs_token *token = begin; token < end && !mbs_syntax_has_failed(syntax);
         token = skip_to_end(token) + 1) {
        parse_statement(syntax, token);
    }
}

void mbs_syntax_parse(mbs_syntax *syntax, const mbs_model *source) {
    syntax->source = source;
    syntax->error.status = MBS_OK;
    syntax->token_count = syntax->statement_count = 0;
    mbs_syntax_tokenize(syntax, source->text, false);
    const mbs_token *begin = syntax->tokens;
    const mbs_token *end = begin + syntax->token_count;
    syntax->extends_friston = source->text[0] == '\0';
    if (!mbs_syntax_has_failed(syntax) && begin < end && mbs_token_accept(&begin, "extends")) {
        syntax->extends_friston = true;
        mbs_syntax_expect(syntax, &begin, "friston");
        if (begin->kind != MBS_TOKEN_END) {
            mbs_syntax_fail_expected(syntax, begin, "the end of the line");
        }
        begin++;
    }
    if (syntax->extends_friston) {
        mbs_syntax_tokenize(syntax, friston_text, true);
        parse_statements(syntax, end, syntax->tokens + syntax->token_count);
    }
    parse_statements(syntax, begin, end);
}

// Copies the comment that follows `end` on its line.
static void read_comment(const mbs_token *end, char *help, size_t size) {
    const char *comment = end->text + strcspn(end->text, ";#\n");
    comment += strspn(comment, ";# \t");
    g_autofree char *line = g_strndup(comment, MIN(strcspn(comment, "\r\n"), size - 1));
    const char *valid_end = nullptr;
    g_utf8_validate(line, -1, &valid_end);
    line[valid_end - line] = '\0';
    g_strlcpy(help, line[0] != '\0' ? g_strchomp(line) : "A parameter of the model", size);
}

void mbs_syntax_read_parameter(mbs_syntax *syntax, const mbs_statement *statement, mbs_model_parameter *parameter) {
    *parameter = (mbs_model_parameter){.min = -1e30, .max = 1e30};
    g_snprintf(parameter->key, sizeof parameter->key, "model.%s", statement->name);
    const mbs_token *token = statement->body;
    accept_number(&token, &parameter->value);
    parameter->initial = parameter->value;
    parameter->text_begin = (uint32_t)(statement->body->text - syntax->source->text);
    parameter->text_end = (uint32_t)(token[-1].text + token[-1].length - syntax->source->text);
    if (mbs_token_accept(&token, "in") && !(accept_number(&token, &parameter->min) && mbs_token_accept(&token, "..") &&
                                            accept_number(&token, &parameter->max) && token->kind == MBS_TOKEN_END)) {
        mbs_syntax_fail_expected(syntax, token, "a range such as 0..1");
    }
    if (!(parameter->value >= parameter->min && parameter->value <= parameter->max) ||
        !isfinite(parameter->max - parameter->min)) {
        mbs_syntax_fail(syntax, statement->body, "%s = %g is outside its range %g..%g", statement->name,
                        parameter->value, parameter->min, parameter->max);
    }
    read_comment(skip_to_end(token), parameter->help, sizeof parameter->help);
}
