// Opens trajectories in any format, and adapts a setup's defaults to them.
#include "analysis/common/observations.h"
#include "core/fail.h"
#include "hdf5/h5md.h"
#include "io/tracks/formats.h"
#include "mbsoup/run_file.h"

mbs_status mbs_tracks_read(const char *path, const mbs_tracks_config *config, mbs_tracks *tracks, mbs_error *error) {
    *tracks = (mbs_tracks){};
    [[gnu::cleanup(mbs_track_rows_free)]] mbs_track_rows rows = mbs_track_rows_create(path, config);
    const bool is_hdf5 = mbs_is_run_file(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    MBS_TRY((is_hdf5 ? mbs_h5md_read : mbs_track_text_read)(&rows, error));
    return mbs_track_rows_convert(&rows, tracks, error);
}

void mbs_tracks_adapt_setup(const mbs_tracks *tracks, mbs_setup *setup) {
    static const char *const source_keys[] = {"decode.source_states", "independence.states", "inference.states"};
    for (size_t i = 0; i < G_N_ELEMENTS(source_keys); i++) {
        (void)mbs_setup_set_value(setup, source_keys[i], tracks->has_named_states ? "chemistry" : "motion", nullptr);
    }
    if (!tracks->has_named_states) {
        const char *name =
            mbs_observables_names[mbs_choose_observables_for_unnamed_states(g_strv_length(tracks->state_names))];
        (void)mbs_setup_set_value(setup, "discovery.observe", name, nullptr);
        (void)mbs_setup_set_value(setup, "dmbd.observe", name, nullptr);
    }
    const int32_t particle_count = (int32_t)g_strv_length(tracks->names);
    if (setup->blanket.internal >= particle_count) {
        setup->blanket.internal = MAX(1, particle_count / 4);
    }
}
