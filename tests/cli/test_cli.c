#include "support/support.h"

#include "cli/cli.h"

static void assert_fails(program_result result, const char *message) {
    ck_assert_int_eq(result.status, 2);
    assert_contains(result.err, message);
    ck_assert_str_eq(strchr(result.err, '\n'), "\n");
    ck_assert_str_eq(result.out, "");
}

START_TEST(invalid_arguments_print_one_line_and_exit_2) {
    assert_fails(run_program("simulat"), "did you mean 'simulate'");
    assert_fails(run_program("simulate", "--sed", "1"), "did you mean '--seed'");
    assert_fails(run_program("simulate", "--seed"), "--seed needs a value");
    assert_fails(run_program("simulate", "--out", "--force"), "--out needs a value");
    assert_fails(run_program("simulate", "--seed", "-1"), "--seed must be an integer");
    assert_fails(run_program("simulate", "--threads", "0"), "between 1 and");
    assert_fails(run_program("simulate", "--set", "soup.noise"), "KEY=VALUE");
    assert_fails(run_program("simulate", "--set", "soup.nois=1"), "did you mean 'soup.noise'");
    assert_fails(run_program("simulate", "lantern", "soup.noise=1"), "needs --set");
    assert_fails(run_program("simulate", "nothing"), "huygens");
    assert_fails(run_program("analyze"), "too few arguments");
}

START_TEST(help_and_manual_list_every_subcommand) {
    const char *overview = run_program("--help").out;
    const char *manual = run_program("generate", "man").out;
    for (const cli_command *const *command = cli_commands; *command != nullptr; command++) {
        g_autofree char *usage = g_strconcat("mbsoup ", (*command)->name, nullptr);
        assert_contains(overview, (*command)->name);
        assert_contains(manual, usage);
        if ((*command)->operands != nullptr) {
            const program_result help = run_program((*command)->name, "--help");
            ck_assert_int_eq(help.status, 0);
            assert_contains(help.out, "--set KEY=VALUE");
        }
    }
}

START_TEST(bash_completes_subcommands_options_presets_and_keys) {
    write_file("mbsoup.bash", run_program("generate", "bash").out);
    const char *script = "source mbsoup.bash\n"
                         "try() {\n"
                         "  COMP_WORDS=(mbsoup \"$@\") COMP_CWORD=$#\n"
                         "  _mbsoup mbsoup \"${COMP_WORDS[$#]}\" \"${COMP_WORDS[$# - 1]}\"\n"
                         "  echo \"${COMPREPLY[@]}\"\n"
                         "}\n"
                         "try simu; try simulate --fin; try run friston2019; try run --set soup.noi";
    ck_assert_str_eq(run_command((const char *const[]){"bash", "-c", script, nullptr}).out,
                     "simulate\n--final-state\nfriston2019\nsoup.noise=\n");
}

START_TEST(printed_setup_round_trips) {
    assert_contains(run_program("parameters").out, "soup.noise = 1\n");
    const char *text = run_program("parameters", "huygens", "--set", "soup.noise=1/4").out;
    assert_contains(text, "noise = 0.25\n");
    write_file("mine.ini", text);
    ck_assert(strcmp(run_program("parameters", "mine.ini").out, text) == 0);
}

DEFINE_SUITE(cli, invalid_arguments_print_one_line_and_exit_2, help_and_manual_list_every_subcommand,
             bash_completes_subcommands_options_presets_and_keys, printed_setup_round_trips)
