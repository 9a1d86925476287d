// --help, on standard output.
#pragma once

#include "cli/command.h"

#define CLI_TAGLINE "simulate and analyse Markov-blanket self-organisation"

// `commands` is terminated by null.
void cli_print_overview(void);

void cli_print_help(const cli_command *command);

// Prints from column `indent`, where the cursor is, breaking lines between words.
void cli_print_wrapped(const char *text, int indent);
