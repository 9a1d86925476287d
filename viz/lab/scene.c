// Helpers shared by scenes and their actions.
#include "lab/scene.h"

#include "core/fail.h"
#include "core/text.h"

#include <inttypes.h>
#include <string.h>

mbs_status mbs_action_call_parse_numbers(const mbs_action_call *call, size_t count, double *numbers, mbs_error *error) {
    if (call->token_count != count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "'%s' needs %zu number%s", call->log_entry->str, count,
                        count == 1 ? "" : "s");
    }
    for (size_t i = 0; i < count; i++) {
        if (!mbs_parse_number(call->tokens[i], &numbers[i]) || fabs(numbers[i]) > 1e15) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "expected a finite number of magnitude at most 1e15, not '%s'",
                            call->tokens[i]);
        }
    }
    return MBS_OK;
}

void mbs_action_call_report_saved(mbs_action_call *call, const char *path) {
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    g_string_printf(call->reply, "Saved %s", absolute_path);
}

mbs_status mbs_token_parse_integer(const char *token, int64_t min, int64_t max, int64_t *number, mbs_error *error) {
    gint64 parsed = 0;
    if (token == nullptr || !g_ascii_string_to_signed(token, 10, min, max, &parsed, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "expected an integer from %" PRId64 " to %" PRId64 ", not '%s'", min, max,
                        token != nullptr ? token : "");
    }
    *number = parsed;
    return MBS_OK;
}

void mbs_command_format(GString *line, const char *command, size_t count, const double *numbers) {
    g_string_append(line, command);
    for (size_t i = 0; i < count; i++) {
        char text[MBS_NUMBER_TEXT_SIZE];
        g_string_append_printf(line, " %s", mbs_format_number(numbers[i], text));
    }
}

mbs_status mbs_token_parse_seed(const char *token, uint64_t *seed, mbs_error *error) {
    guint64 parsed = 0;
    if (!g_ascii_string_to_unsigned(token, 10, 0, UINT64_MAX, &parsed, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the seed must be a non-negative integer, not '%s'", token);
    }
    *seed = parsed;
    return MBS_OK;
}

char *mbs_scene_format_subtitle(const mbs_scene *scene) {
    GString *subtitle = g_string_new(scene->credit);
    if (!scene->seedless) {
        g_string_append_printf(subtitle, "%sseed %" PRIu64, subtitle->len > 0 ? "  ·  " : "", scene->seed);
    }
    return g_string_free(subtitle, FALSE);
}

bool mbs_has_extension(const char *path, const char *extension) {
    g_autofree char *lowercase_path = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lowercase_path, extension);
}

char *mbs_scene_make_file_name(const mbs_scene *scene, const char *extension) {
    g_autofree char *stem = g_strdup_printf("%.*s-seed%" PRIu64 "-frame%" PRId64, (int)strcspn(scene->name, "."),
                                            scene->name, scene->seed, scene->current_frame);
    char *name = g_strdup_printf("%s.%s", stem, extension);
    for (int suffix = 2; g_file_test(name, G_FILE_TEST_EXISTS); suffix++) {
        g_free(name);
        name = g_strdup_printf("%s-%d.%s", stem, suffix, extension);
    }
    return name;
}
