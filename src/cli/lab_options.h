// The options that `view` and `render` share.
#pragma once

#include "cli/command.h"
#include "lab/lab.h"

#define CLI_LAB_OPERANDS "[SETUP | AGENT | RUN.h5 | TRACKS.csv | ACTIONS.log]"

// clang-format off
#define CLI_LAB_OPTIONS                                                                            \
    {"lesson", "NAME", "A guided lesson: its number, its name or a file"},                         \
    {"step", "N", "The lesson's step to start from"},                                              \
    {"do", "COMMAND", "Run a command, such as 'lesion sensory'; repeatable"},                      \
    {"size", "WxH", "The size in pixels, such as 1920x1080"}
// clang-format on

// Leaves `size` unchanged without --size.
mbs_status cli_parse_lab_size(const cli_args *args, int size[2], mbs_error *error);

// Opens the lesson, the operand or else `default_scene`, with --seed and --set.
mbs_status cli_open_lab(const cli_args *args, const char *default_scene, mbs_lab *lab, mbs_error *error);

// Queues every --do.
void cli_queue_lab_commands(const cli_args *args, mbs_lab *lab);
