// Assertions and helpers for every test file.
#pragma once

#include "mbsoup/core.h"

#include <check.h>
#include <glib.h>

#define DATA_DIR SOURCE_DIR "/tests/data"

// Ends a test file: DEFINE_SUITE(params, first_test, second_test) in test_params.c.
// Each test runs in its own process, in an empty temporary directory that is removed afterwards.
#define DEFINE_SUITE(name, ...)                                                                                        \
    Suite *name##_suite(void);                                                                                         \
    Suite *name##_suite(void) {                                                                                        \
        return create_suite(#name, (const TTest *const[]){__VA_ARGS__, nullptr});                                      \
    }

Suite *create_suite(const char *name, const TTest *const *tests);

// For calls that end in `&error`, with an `mbs_error error` in scope.
#define assert_ok(call) ck_assert_msg((call) == MBS_OK, "%s: %s", #call, error.message)

#define assert_contains(text, part)                                                                                    \
    ck_assert_msg(strstr((text), (part)) != nullptr, "no '%s' in '%.1500s'", (part), (text))

typedef struct program_result {
    int status; // the exit status, or 128 plus the signal
    const char *out, *err;
} program_result;

// Runs mbsoup with the arguments given. The strings are valid until the test ends.
#define run_program(...) run_command((const char *const[]){PROGRAM, __VA_ARGS__, nullptr})

program_result run_command(const char *const *arguments);

void write_file(const char *path, const char *text);

// The string is valid until the test ends.
const char *read_file(const char *path);
