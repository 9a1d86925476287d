/// Influence graphs and their Markov blankets.
#pragma once

#include "mbsoup/core.h"
#include "mbsoup/soup.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// A sparse directed graph of influences, and their union over a sliding window of frames.

/// An index that refers to no particle.
#define MBS_INVALID_INDEX UINT32_MAX

/// The maximum edge weight, which prevents overflow in the blanket matrix.
#define MBS_MAX_WEIGHT 1e100

/// Properties of a graph's particle that its edges do not show.
typedef enum mbs_particle_flag : uint8_t {
    MBS_PARTICLE_STIMULATED = 1, ///< An external stimulus influenced it in some frame.
    MBS_PARTICLE_CLOSED = 2,     ///< It was closed in every frame.
} mbs_particle_flag;

/// A graph in compressed sparse row form, with no duplicate edges or self-loops. Row t lists the
/// particles that influence particle t, in ascending order.
typedef struct mbs_graph {
    uint32_t particle_count;
    size_t edge_count;
    size_t *row_offsets; ///< Row t spans [row_offsets[t], row_offsets[t + 1]).
    uint32_t *source;
    double *weight; ///< Positive, one per edge; NULL if every weight is 1.
    uint8_t *flags; ///< The mbs_particle_flag bits of each particle; NULL if all are 0.
} mbs_graph;

/// Builds a graph from edges in any order, omitting self-loops and edges of weight 0.
/// @param weights One per edge, or NULL. Magnitudes are used, and duplicate edges take the largest.
MBS_API mbs_status mbs_graph_create(uint32_t particle_count, const mbs_edge *edges, const double *weights,
                                    size_t edge_count, mbs_graph *graph, mbs_error *error);

/// Builds the union of the influences in up to `window` frames of a history before index `end`. If
/// `end` is 0, the graph has no particles.
MBS_API mbs_status mbs_graph_create_from_history(const mbs_history *history, size_t end, size_t window,
                                                 mbs_graph *graph, mbs_error *error);

/// Builds the transpose, whose row s lists the particles that particle s influences.
MBS_API mbs_status mbs_graph_reverse(const mbs_graph *graph, mbs_graph *reversed, mbs_error *error);

/// Returns whether `source` influences `target`.
MBS_API bool mbs_graph_has_edge(const mbs_graph *graph, uint32_t source, uint32_t target);

/// Returns the index of an edge in the arrays `source` and `weight`, or SIZE_MAX if it is absent.
MBS_API size_t mbs_graph_find_edge(const mbs_graph *graph, uint32_t source, uint32_t target);

/// Frees a graph's arrays. Accepts a zeroed struct.
MBS_API void mbs_graph_free(mbs_graph *graph);

/// The union of influences over a sliding window, updated incrementally. It stores each distinct
/// edge once and no frames.
typedef struct mbs_influences mbs_influences;

/// Creates an empty union. Release it with mbs_influences_destroy.
/// @param window The number of most recent frames covered; at least 1.
MBS_API mbs_status mbs_influences_create(size_t window, mbs_influences **influences, mbs_error *error);

/// Destroys a union. Accepts NULL.
MBS_API void mbs_influences_destroy(mbs_influences *influences);

/// Adds a frame. It is an mbs_frame_callback whose context is the mbs_influences.
MBS_API mbs_status mbs_influences_append(void *influences, const mbs_frame *frame, mbs_error *error);

/// Adds the frames of a history with indices in [start, end).
MBS_API mbs_status mbs_influences_append_history(mbs_influences *influences, const mbs_history *history, size_t start,
                                                 size_t end, mbs_error *error);

/// Discards every frame. Required before the particle count changes.
MBS_API void mbs_influences_clear(mbs_influences *influences);

/// Returns the number of frames covered, which is at most the window.
MBS_API size_t mbs_influences_get_frame_count(const mbs_influences *influences);

/// Builds the graph of the last `window` frames, or of all frames covered if there are fewer.
MBS_API mbs_status mbs_influences_build_graph(const mbs_influences *influences, size_t window, mbs_graph *graph,
                                              mbs_error *error);

// -------------------------------------------------------------------------------------------------
// Influences from positions alone: particles within a range of each other are in contact.

/// The policy for a particle that has no position in some frame.
typedef enum mbs_absence_policy : int32_t {
    MBS_ABSENCE_REJECT,  ///< The input is rejected.
    MBS_ABSENCE_ISOLATE, ///< It has no contacts, and takes its previous (or first) values.
} mbs_absence_policy;

/// The settings that convert tracks to frames; mbs_tracks_params describes each.
typedef struct mbs_tracks_config {
    double range;
    char box[MBS_PARAM_TEXT_SIZE];
    mbs_absence_policy absent;
    char columns[MBS_PARAM_TEXT_SIZE], states[MBS_PARAM_TEXT_SIZE], keypoint[MBS_PARAM_TEXT_SIZE];
    double min_likelihood;
} mbs_tracks_config;

/// The rows for the section tracks.
MBS_API extern const mbs_param mbs_tracks_params[];

/// Finds every pair of particles closer than `range`, in time linear in the particles and pairs.
/// @param frame Only its positions (2-D or 3-D) and box size are read. A particle whose x is NaN
/// has no contacts.
/// @param edges Receives both directions of each pair, sorted by target and then source. Release it
/// with free().
/// @return MBS_BAD_INPUT if there are more than `max_edge_count` edges.
MBS_API mbs_status mbs_contacts_find(const mbs_frame *frame, double range, size_t max_edge_count, mbs_edge **edges,
                                     size_t *edge_count, mbs_error *error);

// -------------------------------------------------------------------------------------------------
// The Markov blanket of a graph. A graph gives the same partition, to the bit, on every machine.
// docs/blanket.md has the definitions.

/// The particles that a blanket includes besides parents and children.
typedef enum mbs_blanket_rule : int32_t {
    MBS_RULE_COPARENTS,  ///< Its children's other parents.
    MBS_RULE_SPM,        ///< Its parents' other children, as in SPM's current FEP_Manifold.
    MBS_RULE_NEIGHBOURS, ///< None, as is correct for an undirected graph.
} mbs_blanket_rule;

/// The edges whose principal eigenvector selects the internal set.
typedef enum mbs_blanket_ranking : int32_t {
    MBS_RANKING_ALL,  ///< Every edge, as published.
    MBS_RANKING_OPEN, ///< The edges between open particles, so that a pile of closed ones has no weight.
} mbs_blanket_ranking;

/// How the internal particles are found.
typedef enum mbs_blanket_method : int32_t {
    MBS_METHOD_EIGENVECTOR, ///< The blanket.internal most densely coupled particles, as published.
    MBS_METHOD_CELLS,       ///< Those that a cluster's boundary shields; see docs/protocell.md.
} mbs_blanket_method;

/// The maximum of blanket.internal.
enum { MBS_MAX_INTERNAL_COUNT = 10000000 };

/// The settings of a partition; mbs_blanket_params describes each.
typedef struct mbs_blanket_config {
    int32_t internal;
    mbs_blanket_rule rule;
    int32_t window;
    mbs_blanket_ranking ranking;
    char internal_ids[MBS_PARAM_TEXT_SIZE];
    /// Not a setting: the particle names that `internal_ids` refers to, or NULL for indices.
    /// mbs_experiment_run sets it to the experiment's names.
    const char *const *names;
    mbs_blanket_method method;
    int32_t cell;
    double tolerance;
} mbs_blanket_config;

/// The rows for the section blanket.
MBS_API extern const mbs_param mbs_blanket_params[];

/// Returns the defaults: 8 internal particles, the co-parent rule and a window of 257 frames.
MBS_API mbs_blanket_config mbs_blanket_get_default_config(void);

/// Checks every setting against its range.
MBS_API mbs_status mbs_blanket_config_check(const mbs_blanket_config *config, mbs_error *error);

/// The maximum number of ids that fit in blanket.internal_ids.
enum { MBS_MAX_INTERNAL_ID_COUNT = MBS_PARAM_TEXT_SIZE / 2 };

/// Resolves blanket.internal_ids, a comma-separated list in which a name that contains a comma is
/// double-quoted.
/// @param count Receives the number of `indices`, which is 0 if the setting is empty.
/// @return MBS_BAD_INPUT if an id is unknown or repeated.
MBS_API mbs_status mbs_blanket_resolve_internal_ids(const mbs_blanket_config *config, uint32_t particle_count,
                                                    uint32_t indices[MBS_MAX_INTERNAL_ID_COUNT], uint32_t *count,
                                                    mbs_error *error);

/// A particle's role, ordered from internal to external.
typedef enum mbs_role {
    MBS_ROLE_INTERNAL,
    MBS_ROLE_ACTIVE,  ///< In the blanket, and influenced by no external particle or stimulus.
    MBS_ROLE_SENSORY, ///< In the blanket, and influenced by an external particle or a stimulus.
    MBS_ROLE_EXTERNAL,
} mbs_role;

/// The number of mbs_role values.
enum { MBS_ROLE_COUNT = 4 };

/// Returns "internal", "active", "sensory" or "external".
MBS_API const char *mbs_role_name(mbs_role role);

/// The outcome of partitioning. Every particle has a role in every outcome.
typedef enum mbs_blanket_outcome {
    MBS_BLANKET_FOUND,       ///< There are internal, blanket and external particles.
    MBS_BLANKET_TOO_FEW,     ///< The particle count does not exceed blanket.internal.
    MBS_BLANKET_NO_EDGES,    ///< The graph has no edges, so all particles are external.
    MBS_BLANKET_NO_BLANKET,  ///< The internal set is disconnected from the rest.
    MBS_BLANKET_NO_EXTERNAL, ///< Every particle is internal or in the blanket.
    MBS_BLANKET_NO_CELLS,    ///< MBS_METHOD_CELLS found no cell, or fewer than blanket.cell.
} mbs_blanket_outcome;

/// Returns "found", "too_few_particles", "no_edges", "no_blanket", "no_external" or "no_cells".
MBS_API const char *mbs_blanket_outcome_get_name(mbs_blanket_outcome outcome);

/// Returns a one-sentence description of the outcome, as stored in JSON results.
MBS_API const char *mbs_blanket_outcome_get_description(mbs_blanket_outcome outcome);

/// Every particle's role.
typedef struct mbs_partition {
    uint32_t particle_count;
    mbs_blanket_rule rule;
    mbs_blanket_outcome outcome;
    uint8_t *role;                     ///< An mbs_role for each particle.
    uint32_t *order;                   ///< All particles, sorted by role and then by index.
    uint32_t count[MBS_ROLE_COUNT];    ///< The number of particles with each role.
    uint32_t *members[MBS_ROLE_COUNT]; ///< Each role's range within `order`.
    double *score;                     ///< The unit principal eigenvector; zeros for a given internal set.
    double eigenvalue;                 ///< Its eigenvalue.
    bool tied;                         ///< Whether equal scores were resolved by particle index.
    bool unconverged;                  ///< Whether the eigensolver reached its iteration limit.
} mbs_partition;

/// Partitions a graph, taking as internal the particles with the largest entries in the principal
/// eigenvector of its blanket matrix. They lie in one connected component, so there may be fewer
/// than `config->internal`. A stimulated particle gets a score of 0, so it is never selected.
/// `config->internal_ids`, if not empty, gives the internal set instead, and otherwise MBS_METHOD_CELLS gives
/// the roles in one cell or in all. Release the result with mbs_partition_free.
MBS_API mbs_status mbs_partition_find(const mbs_graph *graph, const mbs_blanket_config *config,
                                      mbs_partition *partition, mbs_error *error);

/// Partitions a graph around the `count` particles listed in `internal`.
MBS_API mbs_status mbs_partition_around(const mbs_graph *graph, mbs_blanket_rule rule, const uint32_t *internal,
                                        uint32_t count, mbs_partition *partition, mbs_error *error);

/// Frees a partition's arrays. Accepts a zeroed struct.
MBS_API void mbs_partition_free(mbs_partition *partition);

/// The buffer size that mbs_partition_reason requires.
enum { MBS_REASON_SIZE = 512 };

/// Writes a sentence that explains the role of `particle` and names the particles that determine
/// it.
/// @param names One name per particle, or NULL to use indices.
MBS_API void mbs_partition_reason(const mbs_graph *graph, const mbs_partition *partition, uint32_t particle,
                                  const char *const *names, char text[MBS_REASON_SIZE]);

/// A graph with its partition.
typedef struct mbs_blanket {
    mbs_graph graph;
    mbs_partition partition;
    size_t frame_count; ///< Frames in the graph: at most the window, and 0 for a given graph.
} mbs_blanket;

/// Partitions the union of influences over the last `config->window` frames of a history, which may
/// be shorter or empty. Release the result with mbs_blanket_free.
MBS_API mbs_status mbs_blanket_find(const mbs_history *history, const mbs_blanket_config *config, mbs_blanket *blanket,
                                    mbs_error *error);

/// Frees a blanket's arrays. Accepts a zeroed struct.
MBS_API void mbs_blanket_free(mbs_blanket *blanket);

// -------------------------------------------------------------------------------------------------
// Tests graph separation: finds influences that violate the structure of a Markov blanket.

/// The kind of violation that an influence between two roles represents.
typedef enum mbs_violation {
    MBS_VIOLATION_NONE,
    MBS_VIOLATION_DIRECT,  ///< Between an internal and an external particle.
    MBS_VIOLATION_PATTERN, ///< From internal to sensory, or from external to active.
} mbs_violation;

/// Classifies an influence by the roles of its source and target.
MBS_API mbs_violation mbs_classify_violation(mbs_role source, mbs_role target);

/// The maximum number of violations stored as examples.
enum { MBS_MAX_VIOLATION_EXAMPLES = 16 };

/// A graph's influences, counted by role.
typedef struct mbs_separation {
    size_t influence_counts[MBS_ROLE_COUNT][MBS_ROLE_COUNT]; ///< Indexed [source role][target role].
    size_t direct_count, pattern_count;                      ///< Violations of each kind.
    uint32_t example_count;
    mbs_edge examples[MBS_MAX_VIOLATION_EXAMPLES]; ///< Direct violations first.
} mbs_separation;

/// Checks a partition against a graph of the same particles. The graph that produced the partition
/// has no direct violations by construction; a graph of other frames may.
MBS_API mbs_separation mbs_separation_find(const mbs_graph *graph, const mbs_partition *partition);

#ifdef __cplusplus
}
#endif
