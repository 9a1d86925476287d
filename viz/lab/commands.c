// Command lookup, execution and logging.
#include "lab/shell.h"

#include "core/fail.h"
#include "core/text.h"

#include <inttypes.h>
#include <string.h>

bool mbs_lab_get_action(mbs_lab *lab, size_t index, mbs_bound_action *bound) {
    const mbs_action *action = lab->scene != nullptr ? lab->scene->actions : nullptr;
    void *target = lab->scene;
    for (const mbs_action *const *next_table = lab->shell_actions;; next_table++) {
        for (; action != nullptr && action->command != nullptr; action++) {
            if (index-- == 0) {
                *bound = (mbs_bound_action){action, target};
                return true;
            }
        }
        if (*next_table == nullptr) {
            return false;
        }
        action = *next_table;
        target = lab;
    }
}

char *mbs_action_get_command(mbs_bound_action bound) {
    const mbs_action *action = bound.action;
    if (action->prompts) {
        return g_strconcat("ask ", action->command, nullptr);
    }
    return g_strdup(action->inverse_command != nullptr && action->is_on(bound.self, action->value)
                        ? action->inverse_command
                        : action->command);
}

// Returns the number of tokens in `name` if they are a prefix of `tokens`, otherwise 0.
static size_t count_matching_tokens(const char *name, char *const *tokens) {
    size_t count = 0;
    while (name != nullptr && *name != '\0') {
        const size_t length = strcspn(name, " ");
        const char *token = tokens[count++];
        if (token == nullptr || strlen(token) != length || g_ascii_strncasecmp(token, name, length) != 0) {
            return 0;
        }
        name += length + (name[length] == ' ');
    }
    return count;
}

static mbs_status fail_unknown_command(mbs_lab *lab, const char *command, mbs_error *error) {
    const char *nearest = "";
    size_t min_distance = SIZE_MAX;
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound); i++) {
        const char *const names[] = {bound.action->command, bound.action->inverse_command};
        for (size_t j = 0; j < 2 && names[j] != nullptr; j++) {
            const size_t distance = mbs_compute_edit_distance(command, names[j]);
            nearest = distance < min_distance ? names[j] : nearest;
            min_distance = MIN(min_distance, distance);
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "there is no command '%.80s' here; did you mean '%s'?", command, nearest);
}

// Finds the action with the longest match, and stores the remaining tokens in `call`. The caller
// frees *tokens.
static mbs_status parse_command(mbs_lab *lab, const char *command, char ***tokens, mbs_bound_action *found,
                                mbs_action_call *call, mbs_error *error) {
    if (!g_shell_parse_argv(command, nullptr, tokens, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the command '%.80s' is empty or has an unterminated quote", command);
    }
    size_t max_matched = 0;
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound); i++) {
        const size_t command_matched = count_matching_tokens(bound.action->command, *tokens);
        const size_t inverse_matched = count_matching_tokens(bound.action->inverse_command, *tokens);
        if (MAX(command_matched, inverse_matched) > max_matched) {
            max_matched = MAX(command_matched, inverse_matched);
            *found = bound;
            call->value = bound.action->value;
            call->on = command_matched > inverse_matched;
        }
    }
    call->tokens = (const char *const *)*tokens + max_matched;
    call->token_count = g_strv_length(*tokens) - max_matched;
    return max_matched > 0 ? MBS_OK : fail_unknown_command(lab, command, error);
}

void mbs_lab_append_log(mbs_lab *lab, const char *command) {
    if (lab->unlogged_frames > 0) {
        g_string_append_printf(lab->log, "play %" PRId64 "\n", lab->unlogged_frames);
        lab->unlogged_frames = 0;
    }
    if (command != nullptr) {
        g_string_append_printf(lab->log, "%s\n", command);
    }
}

mbs_status mbs_lab_validate_command(mbs_lab *lab, const char *command, mbs_error *error) {
    g_auto(GStrv) tokens = nullptr;
    mbs_action_call call;
    mbs_bound_action bound;
    MBS_TRY(parse_command(lab, command, &tokens, &bound, &call, error));
    if (strcmp(bound.action->command, "set") != 0 || call.token_count == 0) {
        return MBS_OK;
    }
    g_autofree char *key = g_strndup(call.tokens[0], strcspn(call.tokens[0], "="));
    return mbs_params_find_active(lab->scene->params, lab->scene->values, key, &(mbs_param){}, error);
}

mbs_status mbs_lab_run_command(mbs_lab *lab, const char *command, mbs_command_source source, mbs_error *error) {
    g_auto(GStrv) tokens = nullptr;
    g_autoptr(GString) log_entry = g_string_new(command);
    g_autoptr(GString) reply = g_string_new(nullptr);
    mbs_action_call call = {.log_entry = log_entry, .reply = reply};
    mbs_bound_action bound = {};
    MBS_TRY(parse_command(lab, command, &tokens, &bound, &call, error));
    g_assert(bound.action != nullptr);
    const mbs_action_policy policy = bound.action->policy;
    if (policy == MBS_ACTION_INTERACTIVE && source == MBS_FROM_FILE) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "'%s' is interactive and cannot run from a lesson or log",
                        bound.action->command);
    }
    if (lab->scene == nullptr && g_ascii_strcasecmp(tokens[0], "open") != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the first command must open a scene");
    }
    lab->source = source;
    const mbs_undo_point undo_point =
        source == MBS_FROM_USER ? lab->prepare_undo(lab, bound.action, &call) : (mbs_undo_point){};
    const mbs_status status = bound.action->run(bound.self, &call, error);
    if (status != MBS_OK) {
        json_decref(undo_point.session);
        return status;
    }
    lab->commit_undo(lab, undo_point);
    g_assert(lab->scene != nullptr);
    lab->scene->version++;
    if (policy == MBS_ACTION_LOGGED) {
        mbs_lab_append_log(lab, log_entry->str);
        lab->step_modified |= source == MBS_FROM_USER;
    }
    if (source == MBS_FROM_USER) {
        g_string_assign(lab->message, reply->str);
        lab->failed = false;
    }
    return MBS_OK;
}

void mbs_lab_show_error(mbs_lab *lab, const mbs_error *error) {
    g_string_assign(lab->message, error->message);
    lab->failed = true;
    if (lab->options.report_error != nullptr) {
        lab->options.report_error(error->message);
    }
}

void mbs_lab_execute_command(mbs_lab *lab, const char *command) {
    mbs_error error;
    if (mbs_lab_run_command(lab, command, MBS_FROM_USER, &error) != MBS_OK) {
        mbs_lab_show_error(lab, &error);
    }
}
