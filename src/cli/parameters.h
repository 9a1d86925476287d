// The reference of all settings, built from the parameter tables.
#pragma once

#include "mbsoup/core.h"

typedef struct cli_setting {
    mbs_param param;
    const char *title;                      // of its table, in the table's first setting; otherwise nullptr
    char default_text[MBS_PARAM_TEXT_SIZE]; // the default, as it is typed
    char range_text[256];                   // the allowed values
} cli_setting;

// Every setting of every subcommand, terminated by a null key. Free with g_free.
cli_setting *cli_list_settings(void);
