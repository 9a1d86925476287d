// Undo and redo. Each entry is a session (session.c), so restoring one replays the scene exactly,
// including frames that a later edit discarded.
#include "lab/front_end.h"
#include "lab/shell.h"

#include <string.h>

constexpr size_t MAX_UNDO_DEPTH = 64;

static bool is_undoable(const mbs_lab *lab, const mbs_action *action) {
    // A scene that cannot seek restarts in order to go back.
    const bool may_restart = strcmp(action->command, "frame") == 0 && lab->scene->kind->seek == nullptr;
    return (action->policy == MBS_ACTION_LOGGED && !action->display_only) || may_restart ||
           strcmp(action->command, "reset") == 0 || strcmp(action->command, "open") == 0;
}

// Consecutive commands with one nonzero key, such as those of a drag, share an undo entry.
static guint compute_group_key(const mbs_lab *lab, const mbs_action *action, const mbs_action_call *call) {
    if (lab->handling_pointer) {
        return g_str_hash("pointer");
    }
    if (strcmp(action->command, "set") == 0 && call->token_count > 1) {
        return g_str_hash(call->tokens[0]);
    }
    return strcmp(action->command, "frame") == 0 ? g_str_hash("frame") : 0;
}

mbs_undo_point mbs_undo_prepare(mbs_lab *lab, const mbs_action *action, const mbs_action_call *call) {
    if (lab->scene == nullptr || !is_undoable(lab, action)) {
        return (mbs_undo_point){};
    }
    const guint key = compute_group_key(lab, action, call);
    return (mbs_undo_point){key != 0 && key == lab->undo_group_key ? nullptr : mbs_lab_save_session(lab), key};
}

void mbs_undo_commit(mbs_lab *lab, mbs_undo_point point) {
    if (point.session == nullptr) {
        return;
    }
    json_array_append_new(lab->undo_stack, point.session);
    if (json_array_size(lab->undo_stack) > MAX_UNDO_DEPTH) {
        json_array_remove(lab->undo_stack, 0);
    }
    json_array_clear(lab->redo_stack);
    lab->undo_group_key = point.group_key;
}

static mbs_status restore_entry(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    const bool is_redo = call->value != 0;
    json_t *source = is_redo ? lab->redo_stack : lab->undo_stack;
    const size_t count = json_array_size(source);
    if (count == 0) {
        g_string_printf(call->reply, "There is nothing to %s", is_redo ? "redo" : "undo");
        return MBS_OK;
    }
    json_array_append_new(is_redo ? lab->undo_stack : lab->redo_stack, mbs_lab_save_session(lab));
    const mbs_status status = mbs_lab_restore_scene(lab, json_array_get(source, count - 1), error);
    json_array_remove(source, count - 1);
    lab->undo_group_key = 0;
    g_string_assign(call->reply, is_redo ? "Redone" : "Back at the moment before the last change");
    return status;
}

const mbs_action mbs_undo_actions[] = {
    {"redo", "Run", "Redo", "Ctrl+Y", "Restore what was last undone", restore_entry, 1,
     .policy = MBS_ACTION_INTERACTIVE},
    {"undo", MBS_GROUP_TIME, "Undo", "Ctrl+Z", "Go back to the moment before the last change", restore_entry,
     .policy = MBS_ACTION_INTERACTIVE},
    {},
};
