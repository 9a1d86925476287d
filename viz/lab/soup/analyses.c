// Runs the partition and the view plugins' analyses as background jobs on copied data. They never
// modify a soup, so the simulation does not depend on their timing.
#include "lab/soup/soup_scene.h"

#include "core/fail.h"

// An internal particle is replaced only by one whose score is this many times higher.
constexpr double HYSTERESIS_FACTOR = 1.5;

typedef struct roles_task {
    mbs_blanket blanket; // the graph is input; the partition is output
    mbs_blanket_config config;
    bool find_all_creatures;
    mbs_creatures creatures;
    uint32_t *previous_internal;
    uint32_t previous_internal_count;
    uint64_t generation;
    mbs_status status;
} roles_task;

typedef struct plugin_task {
    const mbs_background_analysis *analysis;
    mbs_analysis_slot *slot;
    mbs_setup setup;
    mbs_history *history;
    mbs_blanket blanket;
    mbs_view view;
    void *result;
} plugin_task;

static int compare_scores_descending(const void *a, const void *b, void *scores) {
    const uint32_t first = *(const uint32_t *)a;
    const uint32_t second = *(const uint32_t *)b;
    const double difference = ((const double *)scores)[first] - ((const double *)scores)[second];
    return difference != 0 ? (difference < 0 ? 1 : -1) : (first > second) - (first < second);
}

// Moves `count` of the ranked candidates to the front, preferring at each step the best one that is
// adjacent to those already selected. This stops a second cluster from splitting the internal set.
static void select_connected(const mbs_graph *graph, uint32_t *candidates, uint32_t candidate_count, uint32_t count) {
    g_autofree bool *adjacent = g_new0(bool, graph->particle_count);
    for (uint32_t index = 0; index < count; index++) {
        uint32_t best = index;
        while (best < candidate_count && !adjacent[candidates[best]]) {
            best++;
        }
        best = best < candidate_count ? best : index;
        const uint32_t chosen = candidates[best];
        memmove(candidates + index + 1, candidates + index, (best - index) * sizeof *candidates);
        candidates[index] = chosen;
        for (size_t e = graph->row_offsets[chosen]; e < graph->row_offsets[chosen + 1]; e++) {
            adjacent[graph->source[e]] = true;
        }
    }
}

// Scores near the threshold swap ranks frequently, and each swap would change the whole blanket.
static mbs_status apply_hysteresis(roles_task *task) {
    mbs_partition found = task->blanket.partition;
    const uint32_t count = found.count[MBS_ROLE_INTERNAL];
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree double *scores = g_memdup2(found.score, found.particle_count * sizeof *scores);
    g_array_append_vals(candidates, found.members[MBS_ROLE_INTERNAL], count);
    for (uint32_t i = 0; i < task->previous_internal_count; i++) {
        scores[task->previous_internal[i]] *= HYSTERESIS_FACTOR;
        if (found.role[task->previous_internal[i]] != MBS_ROLE_INTERNAL) {
            g_array_append_val(candidates, task->previous_internal[i]);
        }
    }
    g_array_sort_with_data(candidates, compare_scores_descending, scores);
    uint32_t *internal_ids = &g_array_index(candidates, uint32_t, 0);
    select_connected(&task->blanket.graph, internal_ids, candidates->len, count);
    task->blanket.partition = (mbs_partition){};
    const mbs_status status =
        mbs_partition_around(&task->blanket.graph, found.rule, internal_ids, count, &task->blanket.partition, nullptr);
    mbs_partition_free(&found);
    return status;
}

// A cluster that is internal throughout has no blanket, so it is no creature. Its particles become
// external, and it keeps its group index.
static void demote_clusters_without_blanket(mbs_creatures *creatures) {
    for (uint32_t group = 0; group < creatures->creature_count; group++) {
        const uint32_t *first = creatures->members + creatures->group_offsets[group];
        const uint32_t *end = creatures->members + creatures->group_offsets[group + 1];
        bool has_blanket = false;
        for (const uint32_t *member = first; member < end; member++) {
            has_blanket |= creatures->role[*member] != MBS_ROLE_INTERNAL;
        }
        for (const uint32_t *member = first; !has_blanket && member < end; member++) {
            creatures->role[*member] = MBS_ROLE_EXTERNAL;
        }
    }
}

static void find_roles(void *context) {
    roles_task *task = context;
    mbs_partition *partition = &task->blanket.partition;
    task->status = mbs_partition_find(&task->blanket.graph, &task->config, partition, nullptr);
    if (task->status == MBS_OK && task->find_all_creatures) {
        task->status = mbs_creatures_find(&task->blanket.graph, &task->config, nullptr, &task->creatures, nullptr);
        demote_clusters_without_blanket(&task->creatures);
    } else if (task->status == MBS_OK && partition->outcome == MBS_BLANKET_FOUND &&
               task->config.internal_ids[0] == '\0' && task->previous_internal_count > 0) {
        task->status = apply_hysteresis(task);
    }
}

static void collect_roles_job(mbs_analyses *analyses, bool wait) {
    roles_task *task = mbs_job_collect(&analyses->roles_job, wait);
    if (task == nullptr) {
        return;
    }
    const bool is_current = task->status == MBS_OK && task->generation == analyses->generation;
    mbs_blanket_free(is_current ? &analyses->blanket : &task->blanket);
    mbs_creatures_free(is_current ? &analyses->creatures : &task->creatures);
    if (is_current) {
        analyses->blanket = task->blanket;
        analyses->creatures = task->creatures;
    }
    g_free(task->previous_internal);
    g_free(task);
}

static mbs_status build_current_graph(mbs_soup_scene *self, mbs_blanket *blanket, mbs_error *error) {
    mbs_timeline *timeline = &self->timelines[MBS_PRIMARY_SOUP];
    MBS_TRY(mbs_timeline_build_graph(timeline, self->scene.current_frame, (size_t)self->setup.blanket.window,
                                     &blanket->graph, error));
    blanket->frame_count = mbs_influences_get_frame_count(timeline->influences);
    self->setup.blanket.names = (const char *const *)self->tracks.names;
    return MBS_OK;
}

// Returns whether a result computed at `frame` is due for an update. When paused, any lag is.
static bool is_due(const mbs_soup_scene *self, int64_t frame, int64_t period) {
    const int64_t now = self->scene.current_frame;
    return now != frame && (ABS(now - frame) >= period || now == self->analyses.last_update_frame);
}

static void start_roles_job(mbs_soup_scene *self) {
    mbs_analyses *analyses = &self->analyses;
    const mbs_partition *partition = &analyses->blanket.partition;
    // The creature search has no hysteresis, so a longer period limits flicker.
    const bool find_all_creatures = self->overlays[MBS_SHOW_CREATURES];
    const int64_t period = (find_all_creatures ? 128 : 8) + partition->particle_count / 2000;
    if (analyses->roles_job != nullptr || mbs_soup_scene_count_soups(self) > 1 ||
        (analyses->roles_valid && !is_due(self, analyses->roles_frame, period))) {
        return;
    }
    const uint32_t count = analyses->use_hysteresis ? partition->count[MBS_ROLE_INTERNAL] : 0;
    roles_task task = {
        .find_all_creatures = find_all_creatures, .previous_internal_count = count, .generation = analyses->generation};
    analyses->roles_frame = self->scene.current_frame;
    analyses->roles_valid = analyses->use_hysteresis = true;
    if (build_current_graph(self, &task.blanket, nullptr) == MBS_OK) {
        task.config = self->setup.blanket;
        task.previous_internal = g_memdup2(partition->members[MBS_ROLE_INTERNAL], count * sizeof(uint32_t));
        analyses->roles_job = mbs_job_start(find_roles, g_memdup2(&task, sizeof task));
    }
}

mbs_status mbs_analyses_compute_roles(mbs_soup_scene *self, const uint32_t *internal_ids, uint32_t count,
                                      mbs_error *error) {
    mbs_blanket blanket = {};
    MBS_TRY(build_current_graph(self, &blanket, error));
    const mbs_status status = count > 0
                                  ? mbs_partition_around(&blanket.graph, self->setup.blanket.rule, internal_ids, count,
                                                         &blanket.partition, error)
                                  : mbs_partition_find(&blanket.graph, &self->setup.blanket, &blanket.partition, error);
    mbs_blanket_free(status == MBS_OK ? &self->analyses.blanket : &blanket);
    MBS_TRY(status);
    self->analyses.blanket = blanket;
    self->analyses.generation++;
    return MBS_OK;
}

// Plugins that share an analysis use the slots of the first such plugin.
static size_t get_slot_index(size_t plugin) {
    size_t first = 0;
    while (mbs_view_plugins[first]->analysis != mbs_view_plugins[plugin]->analysis) {
        first++;
    }
    return first;
}

void mbs_analyses_get_views(const mbs_soup_scene *self, int plugin, mbs_view views[MBS_MAX_SCENE_SOUPS]) {
    const bool split = mbs_soup_scene_count_soups(self) > 1;
    const mbs_background_analysis *analysis = plugin >= 0 ? mbs_view_plugins[plugin]->analysis : nullptr;
    for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self); soup++) {
        const mbs_timeline *timeline = &self->timelines[soup];
        views[soup] =
            (mbs_view){.setup = &self->setup,
                       .history = timeline->history,
                       .frame_count = mbs_timeline_get_history_index(timeline, self->scene.current_frame) + 1,
                       .blanket = &self->analyses.blanket,
                       .lesioned = split,
                       .selected = self->selected,
                       .names = (const char *const *)self->tracks.names,
                       .state_names = self->tracks.names != nullptr ? (const char *const *)self->tracks.state_names
                                                                    : self->state_names,
                       .layout = &self->layout,
                       .state = mbs_timeline_get_constants(timeline, self->scene.current_frame),
                       .intact_view = split ? &views[MBS_TWIN_SOUP] : nullptr,
                       .lesioned_view = split ? &views[MBS_PRIMARY_SOUP] : nullptr,
                       .integrity = &self->integrity,
                       .lesion_frame = self->lesion_frame};
        if (analysis != nullptr) {
            views[soup].insufficient_capacity =
                MIN(analysis->get_frame_count(&self->setup), MBS_MIN_PANEL_FRAMES) > timeline->capacity;
            views[soup].result = self->analyses.slots[get_slot_index((size_t)plugin)][soup].result;
        }
    }
}

static mbs_status copy_frames(const mbs_view *view, plugin_task *task) {
    const bool reads_all = task->analysis->reads_all_frames;
    const size_t end = reads_all ? mbs_history_get_count(view->history) : view->frame_count;
    const size_t count = reads_all ? end : CLAMP(task->analysis->get_frame_count(view->setup), 1, end);
    MBS_TRY(mbs_history_create(count, &task->history, nullptr));
    for (size_t i = end - count; i < end; i++) {
        mbs_frame frame = *mbs_history_get_frame(view->history, i);
        frame.edge_count = task->analysis->needs_edges ? frame.edge_count : 0;
        MBS_TRY(mbs_history_append(task->history, &frame, nullptr));
    }
    task->view = (mbs_view){&task->setup, task->history, count, false, &task->blanket, view->lesioned, view->result};
    return MBS_OK;
}

static mbs_status copy_roles(const mbs_blanket *source, mbs_blanket *destination) {
    mbs_graph reversed;
    MBS_TRY(mbs_graph_reverse(&source->graph, &reversed, nullptr));
    const mbs_status status = mbs_graph_reverse(&reversed, &destination->graph, nullptr);
    mbs_graph_free(&reversed);
    MBS_TRY(status);
    destination->frame_count = source->frame_count;
    const mbs_partition *roles = &source->partition;
    return mbs_partition_around(&destination->graph, roles->rule, roles->members[MBS_ROLE_INTERNAL],
                                roles->count[MBS_ROLE_INTERNAL], &destination->partition, nullptr);
}

static void run_plugin_task(void *context) {
    plugin_task *task = context;
    if (task->view.history != nullptr) {
        task->result = task->analysis->run(&task->view);
    }
    mbs_history_destroy(task->history);
    mbs_blanket_free(&task->blanket);
}

static void collect_plugin_job(mbs_analyses *analyses, bool wait) {
    plugin_task *task = mbs_job_collect(&analyses->plugin_job, wait);
    if (task != nullptr) {
        g_clear_pointer(&task->slot->result, task->analysis->free);
        task->slot->result = task->result;
        g_free(task);
    }
}

// Starts the most overdue plugin analysis, if any is due.
static void start_plugin_job(mbs_soup_scene *self) {
    plugin_task chosen = {};
    mbs_view view = {};
    double max_overdue = -1;
    // Frames are copied on the main thread, so larger soups are analysed less often.
    const int64_t period_multiplier = 1 + self->analyses.blanket.partition.particle_count / 256;
    for (size_t plugin = 0; mbs_view_plugins[plugin] != nullptr; plugin++) {
        const mbs_background_analysis *analysis = mbs_view_plugins[plugin]->analysis;
        const bool enabled = self->panels[plugin] || self->colouring == (int)plugin ||
                             (self->overlays[MBS_SHOW_GHOSTS] && (int)plugin == mbs_find_panel_plugin("prediction"));
        if (analysis == nullptr || !enabled) {
            continue;
        }
        mbs_view views[MBS_MAX_SCENE_SOUPS];
        mbs_analyses_get_views(self, (int)plugin, views);
        for (size_t soup = 0; soup < mbs_soup_scene_count_soups(self); soup++) {
            mbs_analysis_slot *slot = &self->analyses.slots[get_slot_index(plugin)][soup];
            const double overdue = (double)ABS(self->scene.current_frame - slot->frame) / (double)analysis->period;
            if ((!slot->valid || is_due(self, slot->frame, analysis->period * period_multiplier)) &&
                overdue > max_overdue && !views[soup].insufficient_capacity) {
                max_overdue = overdue;
                chosen.analysis = analysis;
                chosen.slot = slot;
                view = views[soup];
            }
        }
    }
    if (chosen.analysis == nullptr) {
        return;
    }
    plugin_task *task = g_memdup2(&chosen, sizeof chosen);
    task->setup = self->setup;
    task->slot->frame = self->scene.current_frame;
    task->slot->valid = true;
    if (copy_roles(view.blanket, &task->blanket) == MBS_OK) {
        (void)copy_frames(&view, task); // run_plugin_task skips a task without frames
    }
    self->analyses.plugin_job = mbs_job_start(run_plugin_task, task);
}

bool mbs_analyses_update(mbs_scene *scene, mbs_wait_mode wait_mode) {
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    mbs_analyses *analyses = &self->analyses;
    const bool was_busy = analyses->roles_job != nullptr || analyses->plugin_job != nullptr;
    const bool frame_changed = analyses->last_update_frame != scene->current_frame;
    if (wait_mode == MBS_ANALYSE_RECOMPUTE) {
        mbs_analyses_invalidate(analyses, false);
        self->camera.initialised = false;
    }
    collect_roles_job(analyses, wait_mode != MBS_ANALYSE_POLL);
    start_roles_job(self);
    collect_roles_job(analyses, wait_mode != MBS_ANALYSE_POLL);
    // Plugin analyses wait for the roles; after a jump they would otherwise use stale ones.
    while (wait_mode != MBS_ANALYSE_RECOMPUTE) {
        collect_plugin_job(analyses, wait_mode == MBS_ANALYSE_WAIT);
        if (analyses->plugin_job == nullptr && analyses->roles_job == nullptr) {
            start_plugin_job(self);
        }
        if (wait_mode == MBS_ANALYSE_POLL || analyses->plugin_job == nullptr) {
            break;
        }
    }
    analyses->last_update_frame = scene->current_frame;
    scene->version += was_busy || wait_mode != MBS_ANALYSE_POLL;
    return frame_changed || analyses->roles_job != nullptr || analyses->plugin_job != nullptr;
}

void mbs_analyses_invalidate(mbs_analyses *analyses, bool use_hysteresis) {
    analyses->roles_valid = false;
    analyses->use_hysteresis &= use_hysteresis;
    for (size_t plugin = 0; mbs_view_plugins[plugin] != nullptr; plugin++) {
        for (size_t soup = 0; soup < MBS_MAX_SCENE_SOUPS; soup++) {
            analyses->slots[plugin][soup].valid = false;
        }
    }
}

void mbs_analyses_clear_results(mbs_analyses *analyses, size_t soup) {
    collect_plugin_job(analyses, true);
    for (size_t plugin = 0; mbs_view_plugins[plugin] != nullptr; plugin++) {
        mbs_analysis_slot *slot = &analyses->slots[plugin][soup];
        if (slot->result != nullptr) {
            mbs_view_plugins[plugin]->analysis->free(slot->result);
        }
        *slot = (mbs_analysis_slot){};
    }
}

void mbs_analyses_free(mbs_analyses *analyses) {
    collect_roles_job(analyses, true);
    mbs_analyses_clear_results(analyses, MBS_PRIMARY_SOUP);
    mbs_analyses_clear_results(analyses, MBS_TWIN_SOUP);
    mbs_blanket_free(&analyses->blanket);
    mbs_creatures_free(&analyses->creatures);
    *analyses = (mbs_analyses){};
}
