// A subcommand's declaration and its arguments. One declaration drives parsing, --help, the
// manual page and shell completion.
#pragma once

#include "io/result_directory.h"

#include <stdint.h>

// Options that mean the same wherever they apply. Every subcommand takes --set and --help.
typedef enum cli_shared_option {
    CLI_SEED = 1 << 0,
    CLI_OUT = 1 << 1,     // a directory; for a file, declare an option "out" instead
    CLI_THREADS = 1 << 2, // applied before the subcommand runs
    CLI_JSON = 1 << 3,
    CLI_FORCE = 1 << 4,
} cli_shared_option;

// An array of options is terminated by a null name.
typedef struct cli_option {
    const char *name;  // without the dashes
    const char *value; // the placeholder in --help, such as "FILE"; nullptr for a flag
    const char *help;
} cli_option;

typedef struct cli_args cli_args;

typedef struct cli_command {
    const char *name;
    const char *operands; // as --help shows them, such as "[SETUP]"; "" for none
    int min_operands, max_operands;
    const char *summary;     // a few words, with no capital or full stop
    const char *details;     // a paragraph or two, wrapped by --help; may be nullptr
    unsigned shared_options; // cli_shared_option flags
    bool avoids_blas;        // needs no memory for BLAS work buffers
    const cli_option *options;
    // The dispatcher prints the message of a failure, and turns the status into the exit status.
    mbs_status (*run)(const cli_args *args, mbs_error *error);
} cli_command;

typedef struct cli_parsed_option {
    const char *name, *value;
} cli_parsed_option;

constexpr int CLI_DEFAULT_SEED = 1;

#define CLI_RESULTS_DIRECTORY "runs/out"

struct cli_args {
    const cli_command *command;
    char **operands; // terminated by null
    int operand_count;
    uint64_t seed;
    const char *output_path; // nullptr unless given
    int thread_count;        // 0 unless given
    bool json, force;
    cli_parsed_option *options; // every option, in order
    size_t option_count;
    const char **settings; // the value of every --set, terminated by null
    char **input_paths;    // the files that operands and options name, terminated by null
};

// Returns the last value of an option, "" for a flag that is present, and otherwise null.
const char *cli_get_value(const cli_args *args, const char *name);

// These leave `value` unchanged if the option was not given.
mbs_status cli_parse_integer(const cli_args *args, const char *name, int64_t min, int64_t max, int64_t *value,
                             mbs_error *error);
mbs_status cli_parse_number(const cli_args *args, const char *name, double min, double max, double *value,
                            mbs_error *error);

// Applies every --set, in order. A subcommand must call it, or cli_load_setup.
mbs_status cli_apply_settings(const cli_args *args, const mbs_param_group *table, void *values, mbs_error *error);

// Returns the key of "KEY=VALUE", in lower case. Free with g_free.
char *cli_get_setting_key(const char *setting);

// Fills `input_paths`, and rejects an output file that is one of them.
mbs_status cli_find_inputs(cli_args *args, mbs_error *error);

// Opens the result directory: --out, or else a new one under runs/out/ named after `stem`. With
// neither, `output` is null. `entry_names` is as in mbs_result_options.
mbs_status cli_open_result_directory(const cli_args *args, const char *stem, const char *const *entry_names,
                                     mbs_result_directory **output, mbs_error *error);

// Installs the files in `output->staging_path`. Call it before printing the result.
mbs_status cli_commit_result(mbs_result_directory *output, mbs_error *error);

// Removes a directory under runs/out/ that a failure left empty. `directory` may be null.
void cli_remove_empty_directory(const cli_args *args, const char *directory);

#define COMMAND(name) extern const cli_command cli_##name##_command;
#define WINDOW_COMMAND(name) COMMAND(name)
#include "cli/commands.def"
#undef COMMAND
#undef WINDOW_COMMAND
