#include "cli/lab_options.h"

#include "cli/setup.h"
#include "core/fail.h"
#include "pipeline/memory.h"

#include <string.h>

constexpr int MIN_SIDE = 180;
constexpr int MAX_SIDE = 8192;

mbs_status cli_parse_lab_size(const cli_args *args, int size[2], mbs_error *error) {
    const char *text = cli_get_value(args, "size");
    if (text == nullptr) {
        return MBS_OK;
    }
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    for (size_t i = 0; i < 2; i++) {
        gint64 side = 0;
        if (g_strv_length(sides) != 2 || !g_ascii_string_to_signed(sides[i], 10, MIN_SIDE, MAX_SIDE, &side, nullptr)) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "--size must be WxH, such as 1920x1080, with sides from %d to %d, not '%s'", MIN_SIDE,
                            MAX_SIDE, text);
        }
        size[i] = (int)side;
    }
    return mbs_memory_check((double)sizeof(uint32_t) * size[0] * size[1], 0, error);
}

mbs_status cli_open_lab(const cli_args *args, const char *default_scene, mbs_lab *lab, mbs_error *error) {
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    for (const cli_parsed_option *given = args->options; given < args->options + args->option_count; given++) {
        if (strcmp(given->name, "set") == 0) {
            g_ptr_array_add(settings, g_strdup(given->value));
        } else if (strcmp(given->name, "seed") == 0) {
            g_ptr_array_add(settings, g_strdup_printf("seed=%" G_GUINT64_FORMAT, (guint64)args->seed));
        }
    }
    const char *lesson = cli_get_value(args, "lesson");
    if (lesson != nullptr) {
        if (args->operand_count > 0 || settings->len > 0) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "--lesson takes no operand, --seed or --set: a lesson has its own "
                            "scene, seed and settings");
        }
        int64_t step = 1;
        MBS_TRY(cli_parse_integer(args, "step", 1, INT32_MAX, &step, error));
        return mbs_lab_start_lesson(lab, lesson, step, error);
    }
    if (cli_get_value(args, "step") != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "--step needs --lesson");
    }
    MBS_TRY(cli_check_builtin_name(args, "", error));
    g_ptr_array_add(settings, nullptr);
    return mbs_lab_open(lab, args->operand_count > 0 ? args->operands[0] : default_scene,
                        (const char *const *)settings->pdata, error);
}

void cli_queue_lab_commands(const cli_args *args, mbs_lab *lab) {
    for (size_t i = 0; i < args->option_count; i++) {
        if (strcmp(args->options[i].name, "do") == 0) {
            mbs_lab_queue_command(lab, args->options[i].value);
        }
    }
}
