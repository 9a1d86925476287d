// Splits a model's text into tokens, and reports errors at their line and column.
#include "model/syntax.h"

#include <glib.h>
#include <stdarg.h>
#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

void mbs_syntax_fail(mbs_syntax *syntax, const mbs_token *token, const char *format, ...) {
    if (mbs_syntax_has_failed(syntax)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (token->is_inherited) {
        mbs_error_set(&syntax->error, MBS_BAD_INPUT, "in line %d of Friston's equations, which the model extends: %s",
                      token->line + 1, cause);
        return;
    }
    const char *line_start = token->text;
    while (line_start > syntax->source->text && line_start[-1] != '\n') {
        line_start--;
    }
    mbs_error_set(&syntax->error, MBS_BAD_INPUT, "line %d, column %ld: %s", syntax->source->first_line + token->line,
                  g_utf8_strlen(line_start, token->text - line_start) + 1, cause);
}

void mbs_syntax_fail_expected(mbs_syntax *syntax, const mbs_token *token, const char *expected) {
    if (token->kind == MBS_TOKEN_END) {
        mbs_syntax_fail(syntax, token, "expected %s before the end of the statement", expected);
    } else {
        mbs_syntax_fail(syntax, token, "expected %s, not '%.*s'", expected, MIN(token->length, 40), token->text);
    }
}

bool mbs_token_equals(const mbs_token *token, const char *text) {
    return token->text[0] == text[0] && token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

bool mbs_token_accept(const mbs_token **cursor, const char *text) {
    const bool is_match = mbs_token_equals(*cursor, text);
    *cursor += is_match;
    return is_match;
}

void mbs_syntax_expect(mbs_syntax *syntax, const mbs_token **cursor, const char *text) {
    if (!mbs_token_accept(cursor, text)) {
        char quoted[16];
        g_snprintf(quoted, sizeof quoted, "'%s'", text);
        mbs_syntax_fail_expected(syntax, *cursor, quoted);
    }
}

double mbs_token_get_number(const mbs_token *token) {
    g_autofree char *text = g_strndup(token->text, token->length);
    return g_ascii_strtod(text, nullptr);
}

static size_t measure_number(const char *text) {
    size_t length = strspn(text, G_CSET_DIGITS);
    if (text[length] == '.' && text[length + 1] != '.') {
        length += 1 + strspn(text + length + 1, G_CSET_DIGITS);
    }
    if (g_ascii_tolower(text[length]) == 'e') {
        const size_t digits_start = length + 1 + (text[length + 1] == '-' || text[length + 1] == '+');
        const size_t digit_count = strspn(text + digits_start, G_CSET_DIGITS);
        length = digit_count > 0 ? digits_start + digit_count : length;
    }
    return length;
}

// A name may contain one dot, as the key of a setting does.
static size_t measure_name(const char *text) {
    const size_t length = strspn(text, NAME_CHARACTERS);
    return text[length] == '.' && g_ascii_isalpha(text[length + 1])
               ? length + 1 + strspn(text + length + 1, NAME_CHARACTERS)
               : length;
}

static size_t measure_symbol(const char *text) {
    static const char *const digraphs[] = {"<=", ">=", "==", "!=", "..", "**"};
    for (size_t i = 0; i < G_N_ELEMENTS(digraphs); i++) {
        if (strncmp(text, digraphs[i], 2) == 0) {
            return 2;
        }
    }
    return strchr("+-*/^()[],=<>~", *text) != nullptr;
}

static void scan_token(mbs_syntax *syntax, mbs_token *token) {
    const char *text = token->text;
    if (g_ascii_isdigit(text[0]) || (text[0] == '.' && g_ascii_isdigit(text[1]))) {
        token->kind = MBS_TOKEN_NUMBER;
        token->length = (uint16_t)measure_number(text);
        if (!(mbs_token_get_number(token) <= 1e30)) {
            mbs_syntax_fail(syntax, token, "the number exceeds the maximum of 1e30");
        }
    } else if (g_ascii_isalpha(text[0])) {
        token->kind = MBS_TOKEN_NAME;
        token->length = (uint16_t)measure_name(text);
        if (token->length >= MBS_NAME_SIZE - 1) {
            mbs_syntax_fail(syntax, token, "a name has at most %d characters", MBS_NAME_SIZE - 2);
        }
    } else {
        token->kind = MBS_TOKEN_SYMBOL;
        token->length = (uint16_t)measure_symbol(text);
        if (token->length == 0) {
            mbs_syntax_fail(syntax, token,
                            "unexpected character U+%04X; names and operators are ASCII, such as theta, "
                            "-, * and ^",
                            g_utf8_get_char(text));
        }
    }
}

// Whether a token that starts a line continues the previous statement, or one that ends a line
// continues on the next.
static bool is_continuation(const mbs_token *token) {
    return (token->kind == MBS_TOKEN_SYMBOL && strchr("()[]", token->text[0]) == nullptr) ||
           mbs_token_equals(token, "if") || mbs_token_equals(token, "else") || mbs_token_equals(token, "and") ||
           mbs_token_equals(token, "or");
}

static void append_token(mbs_syntax *syntax, mbs_token token) {
    if (syntax->token_count + 1 < MBS_MAX_TOKENS) {
        syntax->tokens[syntax->token_count++] = token;
    } else {
        mbs_syntax_fail(syntax, &token, "the model exceeds the maximum of %zu tokens", MBS_MAX_TOKENS);
    }
}

static void append_end(mbs_syntax *syntax, mbs_token previous) {
    append_token(syntax,
                 (mbs_token){previous.text + previous.length, 0, previous.line, MBS_TOKEN_END, previous.is_inherited});
}

// Skips white space, including no-break spaces, and comments.
static const char *skip_space(const char *text, uint16_t *line) {
    for (;;) {
        if (*text == ';' || *text == '#') {
            text += strcspn(text, "\n");
        }
        if (*text == '\0' || !g_unichar_isspace(g_utf8_get_char(text))) {
            return text;
        }
        *line = (uint16_t)(*line + (*text == '\n'));
        text = g_utf8_next_char(text);
    }
}

void mbs_syntax_tokenize(mbs_syntax *syntax, const char *text, bool is_inherited) {
    mbs_token previous = {};
    mbs_token outer_bracket = {};
    size_t depth = 0;
    uint16_t line = 0;
    for (text = skip_space(text, &line); *text != '\0' && !mbs_syntax_has_failed(syntax);
         text = skip_space(text + previous.length, &line)) {
        mbs_token token = {.text = text, .line = line, .is_inherited = is_inherited};
        scan_token(syntax, &token);
        if (previous.text != nullptr && line > previous.line && depth == 0 && !is_continuation(&previous) &&
            !is_continuation(&token)) {
            append_end(syntax, previous);
        }
        if (*text == '(' || *text == '[') {
            outer_bracket = depth++ == 0 ? token : outer_bracket;
        } else if ((*text == ')' || *text == ']') && depth > 0) {
            depth--;
        }
        append_token(syntax, token);
        previous = token;
    }
    if (depth > 0) {
        mbs_syntax_fail(syntax, &outer_bracket, "'%c' is never closed", outer_bracket.text[0]);
    }
    if (previous.text != nullptr) {
        append_end(syntax, previous);
    }
}
