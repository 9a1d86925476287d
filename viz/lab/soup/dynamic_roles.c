// A colouring that plays the roles of dynamic Markov blanket detection over tracks.
#include "analysis/dmbd/dmbd.h"
#include "analysis/stage.h"
#include "lab/soup/view_plugin.h"

constexpr uint64_t SEED = 1; // the default of `mbsoup discover`, so that both show the same roles

// Tracks do not change, so successive results share one reference-counted fit.
typedef struct dynamic_roles {
    mbs_dmbd_config config;

    mbs_status status;
    mbs_dmbd dmbd;
} dynamic_roles;

static size_t get_frame_count(const mbs_setup *) {
    return 1;
}

static void *detect_roles(const mbs_view *view) {
    const mbs_dmbd_config *config = MBS_STAGE_CONFIG(view->setup, dmbd);
    dynamic_roles *roles = (dynamic_roles *)(uintptr_t)view->result;

    if (roles != nullptr && memcmp(&roles->config, config, sizeof *config) == 0) {
        return g_atomic_rc_box_acquire(roles);
    }
    roles = g_atomic_rc_box_new0(dynamic_roles);
    roles->config = *config;

    MBS_AUTO_ARENA arena = {};
    mbs_observations observations;
    roles->status =
        mbs_observations_read_history(view->history, SIZE_MAX, config->observables, &arena, &observations, nullptr);
    if (roles->status == MBS_OK) {
        roles->status = mbs_dmbd_run(&observations, config, SEED, nullptr, &roles->dmbd, nullptr);
    }
    return roles;
}

static void clear_roles(void *roles) {
    mbs_arena_free(&((dynamic_roles *)roles)->dmbd.arena);
}

static void release_roles(void *roles) {
    g_atomic_rc_box_release_full(roles, clear_roles);
}

static mbs_colour_scale colour_by_dynamic_role(const mbs_view *view, float *values) {
    const dynamic_roles *roles = view->result;
    const char *label = roles == nullptr                        ? "detecting dynamic roles…"
                        : roles->status != MBS_OK               ? "beyond the limits of dynamic detection"
                        : roles->dmbd.outcome != MBS_DMBD_FOUND ? "no dynamic blanket"
                                                                : nullptr;
    for (size_t i = 0; label == nullptr && i < roles->dmbd.element_count; i++) {
        const mbs_dmbd_block block = roles->dmbd.blocks[(view->frame_count - 1) * roles->dmbd.element_count + i];
        values[i] = (float)mbs_role_get_colour(mbs_dmbd_get_role(block));
    }
    return (mbs_colour_scale){label != nullptr ? label : "dynamic roles (exploratory): blanket in amber",
                              .map = MBS_MAP_PALETTE};
}

static const mbs_background_analysis dynamic_analysis = {get_frame_count, false,         INT32_MAX,
                                                         detect_roles,    release_roles, .reads_all_frames = true};

const mbs_view_plugin mbs_dynamic_roles_plugin = {
    "dynamic",
    "Dynamic",
    "Y",
    "Colour by the roles that dynamic blanket detection infers, without contacts",
    &dynamic_analysis,
    .compute_colours = colour_by_dynamic_role,
    .tracks_only = true};
