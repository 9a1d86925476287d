// The tokens and statements of a model's text.
#pragma once

#include "mbsoup/soup.h"

constexpr size_t MBS_MAX_TOKENS = 8192;
constexpr size_t MBS_MAX_STATEMENTS = 512;

typedef enum mbs_token_kind : uint8_t {
    MBS_TOKEN_NAME,
    MBS_TOKEN_NUMBER,
    MBS_TOKEN_SYMBOL,
    MBS_TOKEN_END
} mbs_token_kind;

typedef struct mbs_token {
    const char *text;
    uint16_t length, line; // `line` counts from 0 within its source
    mbs_token_kind kind;
    bool is_inherited; // it is from Friston's equations, and not from the model's own text
} mbs_token;

typedef enum mbs_statement_kind : uint8_t {
    MBS_STATEMENT_PARAMETER,
    MBS_STATEMENT_DEFINITION,
    MBS_STATEMENT_OBSERVABLE,
    MBS_STATEMENT_FUNCTION,
    MBS_STATEMENT_STATE,
    MBS_STATEMENT_CONSTANT,
    MBS_STATEMENT_SPECIES, // the last kind that declares a name
    MBS_STATEMENT_DERIVATIVE,
    MBS_STATEMENT_NEXT,
    MBS_STATEMENT_NOISE,
} mbs_statement_kind;

typedef struct mbs_statement {
    mbs_statement_kind kind;
    char name[MBS_NAME_SIZE];
    const mbs_token *name_token; // a function's argument names follow it
    const mbs_token *body;       // the first token of the right-hand side
} mbs_statement;

typedef struct mbs_syntax {
    const mbs_model *source;
    mbs_error error; // the first error; later ones are ignored
    bool extends_friston;
    size_t token_count, statement_count;
    mbs_statement statements[MBS_MAX_STATEMENTS];
    mbs_token tokens[MBS_MAX_TOKENS];
} mbs_syntax;

// lexer.c
// Appends the tokens of `text`. Each statement, and the text, ends with an MBS_TOKEN_END.
void mbs_syntax_tokenize(mbs_syntax *syntax, const char *text, bool is_inherited);

// Records an error at `token`, unless one is recorded already.
[[gnu::format(printf, 3, 4)]] void mbs_syntax_fail(mbs_syntax *syntax, const mbs_token *token, const char *format, ...);

// Records "expected EXPECTED, not TOKEN".
void mbs_syntax_fail_expected(mbs_syntax *syntax, const mbs_token *token, const char *expected);

static inline bool mbs_syntax_has_failed(const mbs_syntax *syntax) {
    return syntax->error.status != MBS_OK;
}

bool mbs_token_equals(const mbs_token *token, const char *text);

// Advances *cursor if it is at `text`.
bool mbs_token_accept(const mbs_token **cursor, const char *text);

// As mbs_token_accept, but records an error otherwise.
void mbs_syntax_expect(mbs_syntax *syntax, const mbs_token **cursor, const char *text);

double mbs_token_get_number(const mbs_token *token);

// statements.c
// Splits `source`, or Friston's equations if it is empty, into statements.
void mbs_syntax_parse(mbs_syntax *syntax, const mbs_model *source);

// Reads the value, range and comment of a parameter statement.
void mbs_syntax_read_parameter(mbs_syntax *syntax, const mbs_statement *statement, mbs_model_parameter *parameter);
