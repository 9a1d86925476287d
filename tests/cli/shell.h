// Runs the program through a shell.
#pragma once

#include "support/support.h"

// Runs "SHELL_PREFIX mbsoup LINE" in a shell, in which $SOURCE is the repository.
program_result run_in_shell(const char *shell_prefix, const char *arguments);

// Asserts status 0, and no nan or inf on standard output.
program_result assert_succeeds(const char *shell_prefix, const char *arguments);

// Asserts the status, and a last line on standard error that contains `message`.
void assert_fails(const char *shell_prefix, const char *arguments, int status, const char *message);
