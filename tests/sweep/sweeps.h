// Helpers for end-to-end sweep tests.
#pragma once

#include "support/support.h"

// A soup that takes a millisecond or two, and a report with one panel.
#define SMALL_SOUP "[set]\nsoup.particles = 24\ntime.frames = 48\nblanket.internal = 3\nblanket.window = 8\n"
#define ONE_PANEL "[show]\nblanket.edges = Edges\n"

// Runs mbsoup, which must succeed.
#define assert_program_succeeds(...) check_success(run_program(__VA_ARGS__))
program_result check_success(program_result result);

// Runs mbsoup, which must reject its input with a message that contains `part`.
#define assert_program_rejects(part, ...) check_rejection(run_program(__VA_ARGS__), (part))
void check_rejection(program_result result, const char *part);

// Runs a line of bash in which $0 is mbsoup.
program_result run_shell(const char *line);

bool path_exists(const char *path);

// Asserts that results.csv and summary.csv are byte-identical in both directories.
void assert_same_tables(const char *directory, const char *other_directory);
