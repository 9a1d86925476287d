#include "cli/help.h"

#include "cli/cli.h"
#include "cli/options.h"
#include "io/builtins.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

constexpr int PAGE_WIDTH = 80;
constexpr int OPTION_WIDTH = 22;

void cli_print_wrapped(const char *text, int indent) {
    int column = indent;
    while (*text != '\0') {
        const int gap = (int)strspn(text, " ");
        const int word_bytes = (int)strcspn(text + gap, " \n");
        const int width = (int)g_utf8_strlen(text + gap, word_bytes);
        if (column > indent && column + gap + width > PAGE_WIDTH) {
            printf("\n%*s%.*s", indent, "", word_bytes, text + gap);
            column = indent + width;
        } else {
            printf("%.*s", gap + word_bytes, text);
            column += gap + width;
        }
        text += gap + word_bytes;
        if (*text == '\n') {
            column = printf("\n%*s", indent, "") - 1;
            text++;
        }
    }
    putchar('\n');
}

void cli_print_overview(void) {
    puts("mbsoup: " CLI_TAGLINE "\n\nUsage: mbsoup SUBCOMMAND [ARGUMENTS]\n");
    for (const cli_command *const *command = cli_commands; *command != nullptr; command++) {
        cli_print_wrapped((*command)->summary, printf("  %-11s ", (*command)->name));
    }
    puts("\nStart with 'mbsoup run' or 'mbsoup view'. 'mbsoup SUBCOMMAND --help' lists the "
         "options.");
}

void cli_print_help(const cli_command *command) {
    printf("mbsoup %s: %s\n\nUsage: mbsoup %s %s%s[OPTIONS]\n", command->name, command->summary, command->name,
           command->operands, command->operands[0] != '\0' ? " " : "");
    if (command->details != nullptr) {
        putchar('\n');
        cli_print_wrapped(command->details, 0);
    }
    if (strstr(command->operands, "SETUP") != nullptr) {
        g_autofree char *names = mbs_builtin_join_names("");
        g_autofree char *text = g_strdup_printf("\nSETUP is an INI file or a preset: %s.", names);
        cli_print_wrapped(text, 0);
    }
    puts("\nOptions:");
    g_autofree cli_option *options = cli_list_options(command);
    for (const cli_option *option = options; option->name != nullptr; option++) {
        g_autofree char *usage = g_strjoin(" ", option->name, option->value, nullptr);
        cli_print_wrapped(option->help, printf("  --%-*s  ", OPTION_WIDTH - 4, usage));
    }
}
