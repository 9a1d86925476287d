/// Readers of graphs, trajectories and time series from other programs.
#pragma once

#include "mbsoup/blanket.h"
#include "mbsoup/decode.h"
#include "mbsoup/experiment.h"

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// Reads a graph from an edge list, an adjacency matrix or a graph format. See docs/graphs.md.

/// The representation of a graph in a table.
typedef enum mbs_graph_layout : int32_t {
    MBS_LAYOUT_AUTO, ///< Detected from the table; a matrix must then be symmetric.
    MBS_LAYOUT_EDGES,
    MBS_LAYOUT_TARGET_ROWS, ///< A matrix in which column j influences row i, as in a Jacobian.
    MBS_LAYOUT_SOURCE_ROWS, ///< A matrix in which row i influences column j, as NetworkX writes it.
} mbs_graph_layout;

/// The contents of a graph file.
typedef struct mbs_graph_file {
    mbs_graph graph;
    char **names; ///< Each particle's id in the file; NULL-terminated.
    char *notes;  ///< Newline-terminated notes on what was assumed or ignored.
    /// Whether the file declares every edge undirected, or is a symmetric matrix read with
    /// MBS_LAYOUT_AUTO. The blanket of such a graph is given by MBS_RULE_NEIGHBOURS.
    bool is_undirected;
} mbs_graph_file;

/// Reads a graph. Particles are indexed in sorted id order, regardless of row order. On failure,
/// `file` is zeroed.
MBS_API mbs_status mbs_graph_file_read(const char *path, mbs_graph_layout layout, mbs_graph_file *file,
                                       mbs_error *error);

/// Like mbs_graph_file_read, but every listed edge goes both ways.
MBS_API mbs_status mbs_graph_file_read_undirected(const char *path, mbs_graph_layout layout, mbs_graph_file *file,
                                                  mbs_error *error);

/// Frees the struct's contents. Accepts a zeroed struct.
MBS_API void mbs_graph_file_free(mbs_graph_file *file);

// -------------------------------------------------------------------------------------------------
// Reads trajectories as frames. See docs/your-data.md.

/// The contents of a trajectory file. String arrays are NULL-terminated.
typedef struct mbs_tracks {
    mbs_history *history;  ///< Every frame, with its contacts. Set to NULL to take ownership.
    char **names;          ///< Each particle's id in the file; NULL-terminated.
    char **state_names;    ///< The columns that became the frames' chemistry.
    char *notes;           ///< Newline-terminated notes on how the file was interpreted.
    double range;          ///< The contact range: tracks.range, or its estimate if that is MBS_AUTO.
    bool has_named_states; ///< Whether the states were chosen, and are not just incidental columns.
} mbs_tracks;

/// Trajectories in memory. Arrays are contiguous and row-major.
typedef struct mbs_track_arrays {
    size_t frame_count;
    uint32_t particle_count, dimension_count, state_count;
    const double *positions;        ///< Frames × particles × dimensions (2 or 3); NaN marks an absence.
    const double *states;           ///< Frames × particles × states; NULL if `state_count` is 0.
    const char *const *names;       ///< One per particle, or NULL to number them from 0.
    const char *const *state_names; ///< One per state, or NULL.
} mbs_track_arrays;

/// Converts arrays to frames with contacts, as mbs_tracks_read does for a file. Particles keep their
/// order, and each must be present in some frame. On failure, `tracks` is zeroed.
MBS_API mbs_status mbs_tracks_create(const mbs_track_arrays *arrays, const mbs_tracks_config *config,
                                     mbs_tracks *tracks, mbs_error *error);

/// Sets the defaults that depend on the tracks: the analyses use motion unless states are named, and
/// blanket.internal is lowered if there are too few particles. Apply explicit settings afterwards.
MBS_API void mbs_tracks_adapt_setup(const mbs_tracks *tracks, mbs_setup *setup);

/// Reads a tracker's table, a LAMMPS dump, XYZ or H5MD, detected from the contents. Particles are
/// indexed in sorted id order, followed by any daughters. On failure, `tracks` is zeroed.
MBS_API mbs_status mbs_tracks_read(const char *path, const mbs_tracks_config *config, mbs_tracks *tracks,
                                   mbs_error *error);

/// Frees the struct's contents. Accepts a zeroed struct.
MBS_API void mbs_tracks_free(mbs_tracks *tracks);

// -------------------------------------------------------------------------------------------------
// Reads a source table and a target table of time series. See docs/decoding.md.

/// A source and a target joined on time, without clocks, counters or columns that both have.
typedef struct mbs_series_files {
    mbs_series source, target;
    char **names; ///< The target's signal names, by id; NULL-terminated.
    char *notes;  ///< Newline-terminated notes on how the files were interpreted.
} mbs_series_files;

/// Reads both tables. In the target, NAME_x, NAME_y and optionally NAME_z form one position signal.
/// On failure, `files` is zeroed.
MBS_API mbs_status mbs_series_files_read(const char *source_path, const char *target_path, mbs_series_files *files,
                                         mbs_error *error);

/// Frees the struct's contents. Accepts a zeroed struct.
MBS_API void mbs_series_files_free(mbs_series_files *files);

#ifdef __cplusplus
}
#endif
