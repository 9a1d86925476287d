#include "cli/shell.h"

program_result run_in_shell(const char *shell_prefix, const char *arguments) {
    g_setenv("SOURCE", SOURCE_DIR, TRUE);
    g_autofree char *script = g_strdup_printf("%s \"$0\" %s", shell_prefix, arguments);
    return run_command((const char *const[]){"sh", "-c", script, PROGRAM, nullptr});
}

program_result assert_succeeds(const char *shell_prefix, const char *arguments) {
    const program_result result = run_in_shell(shell_prefix, arguments);
    ck_assert_msg(result.status == 0, "%s exited with %d: %.900s", arguments, result.status, result.err);
    ck_assert_msg(!g_regex_match_simple("\\b(nan|inf)\\b", result.out, 0, 0), "%s printed %.1500s", arguments,
                  result.out);
    return result;
}

void assert_fails(const char *shell_prefix, const char *arguments, int status, const char *message) {
    const program_result result = run_in_shell(shell_prefix, arguments);
    const char *last_line = strstr(result.err, "mbsoup: ");
    ck_assert_msg(result.status == status && last_line != nullptr && strstr(last_line, message) != nullptr &&
                      strcmp(strchr(last_line, '\n'), "\n") == 0,
                  "%s exited with %d: %.900s", arguments, result.status, result.err);
}
