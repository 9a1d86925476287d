#include "graph/lineage.h"

#include "core/fail.h"

#include <glib.h>
#include <stdlib.h>

// The cell or track with which another shares the most members.
typedef struct best_match {
    uint32_t index, overlap;
} best_match;

// `overlaps` has a zeroed element per track, and is left zeroed.
static void match_cell(const mbs_lineage *lineage, mbs_member_range members, uint32_t cell, uint32_t *overlaps,
                       best_match *source, best_match *destinations) {
    for (uint32_t i = 0; i < members.count; i++) {
        const uint32_t id = lineage->owners[members.particles[i]];
        if (id == MBS_INVALID_INDEX) {
            continue;
        }
        overlaps[id]++;
        if (overlaps[id] > source->overlap) {
            *source = (best_match){id, overlaps[id]};
        }
        if (overlaps[id] > destinations[id].overlap) {
            destinations[id] = (best_match){cell, overlaps[id]};
        }
    }
    for (uint32_t i = 0; i < members.count; i++) {
        if (lineage->owners[members.particles[i]] != MBS_INVALID_INDEX) {
            overlaps[lineage->owners[members.particles[i]]] = 0;
        }
    }
}

// A cell continues a track if each is the other's best match and they share most of the smaller.
static uint32_t assign_id(mbs_lineage *lineage, uint32_t cell, uint32_t size, best_match source,
                          const best_match *destinations, int64_t frame) {
    uint32_t id = source.index;
    if (source.overlap == 0 || destinations[id].index != cell ||
        2 * source.overlap <= MIN(size, mbs_lineage_get_track(lineage, id)->size)) {
        id = (uint32_t)lineage->tracks.count++;
        *mbs_lineage_get_track(lineage, id) =
            (mbs_cell_track){.first_frame = frame,
                             .parent = 2 * source.overlap > size ? source.index : MBS_INVALID_INDEX,
                             .successor = MBS_INVALID_INDEX};
    }
    mbs_cell_track *track = mbs_lineage_get_track(lineage, id);
    track->last_frame = frame;
    track->size = size;
    track->fate = MBS_FATE_ALIVE;
    return id;
}

static void release_expired_particles(const mbs_lineage *lineage, uint32_t particle_count, int64_t frame) {
    for (uint32_t i = 0; i < particle_count; i++) {
        if (lineage->owners[i] != MBS_INVALID_INDEX) {
            const mbs_cell_track *track = mbs_lineage_get_track(lineage, lineage->owners[i]);
            if (track->fate == MBS_FATE_FUSED ||
                (track->fate == MBS_FATE_DISSOLVED && frame - track->last_frame > lineage->max_gap)) {
                lineage->owners[i] = MBS_INVALID_INDEX;
            }
        }
    }
}

static void end_unmatched_tracks(const mbs_lineage *lineage, size_t track_count, const best_match *destinations,
                                 int64_t frame) {
    for (size_t id = 0; id < track_count; id++) {
        mbs_cell_track *track = mbs_lineage_get_track(lineage, id);
        if (track->last_frame < frame && track->fate != MBS_FATE_FUSED) {
            const bool has_fused = 2 * destinations[id].overlap > track->size;
            track->fate = has_fused ? MBS_FATE_FUSED : MBS_FATE_DISSOLVED;
            track->successor = has_fused ? lineage->ids[destinations[id].index] : MBS_INVALID_INDEX;
        }
    }
}

mbs_status mbs_lineage_append(mbs_lineage *lineage, const mbs_cells *cells, int64_t frame, mbs_error *error) {
    const bool is_first = lineage->owners == nullptr;
    if (is_first) {
        lineage->ids = MBS_NEW(&lineage->arena, uint32_t, cells->particle_count);
        lineage->owners = MBS_NEW(&lineage->arena, uint32_t, cells->particle_count);
    }
    const size_t track_count = lineage->tracks.count;
    MBS_AUTO_ARENA scratch = {};
    uint32_t *overlaps = MBS_NEW(&scratch, uint32_t, track_count);
    best_match *destinations = MBS_NEW(&scratch, best_match, track_count);
    best_match *sources = MBS_NEW(&scratch, best_match, cells->cell_count);
    if (lineage->arena.failed || scratch.failed ||
        !mbs_list_reserve(&lineage->tracks, cells->cell_count, sizeof(mbs_cell_track))) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; is_first && i < cells->particle_count; i++) {
        lineage->owners[i] = MBS_INVALID_INDEX;
    }
    release_expired_particles(lineage, cells->particle_count, frame);
    for (uint32_t cell = 0; cell < cells->cell_count; cell++) {
        match_cell(lineage, mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_SENSORY), cell, overlaps,
                   &sources[cell], destinations);
    }
    for (uint32_t cell = 0; cell < cells->cell_count; cell++) {
        const uint32_t size = mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_SENSORY).count;
        lineage->ids[cell] = assign_id(lineage, cell, size, sources[cell], destinations, frame);
    }
    end_unmatched_tracks(lineage, track_count, destinations, frame);
    for (uint32_t i = 0; i < cells->particle_count; i++) {
        const uint32_t owner = lineage->owners[i];
        if (cells->cell[i] < cells->cell_count) {
            lineage->owners[i] = lineage->ids[cells->cell[i]];
        } else if (owner != MBS_INVALID_INDEX && mbs_lineage_get_track(lineage, owner)->fate == MBS_FATE_ALIVE) {
            lineage->owners[i] = MBS_INVALID_INDEX;
        }
    }
    return MBS_OK;
}

void mbs_lineage_free(mbs_lineage *lineage) {
    free(lineage->tracks.items);
    mbs_arena_free(&lineage->arena);
    *lineage = (mbs_lineage){.max_gap = lineage->max_gap};
}
