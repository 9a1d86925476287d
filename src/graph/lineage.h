// Gives cells an identity through time, fusion and division, from the overlap of their members.
#pragma once

#include "core/list.h"
#include "graph/cells.h"

typedef enum mbs_cell_fate : uint8_t {
    MBS_FATE_ALIVE,     // detected in the latest sample
    MBS_FATE_FUSED,     // most of its members joined one other cell
    MBS_FATE_DISSOLVED, // not detected since `last_frame`
} mbs_cell_fate;

// The life of one cell. Its id is its index in the lineage.
typedef struct mbs_cell_track {
    int64_t first_frame, last_frame; // of the first and last samples in which it was detected
    uint32_t parent;                 // the id of the cell from which it divided, or MBS_INVALID_INDEX
    uint32_t successor;              // the id of the cell with which it fused, or MBS_INVALID_INDEX
    uint32_t size;                   // its member count at `last_frame`
    mbs_cell_fate fate;
} mbs_cell_track;

// Initialize with {.max_gap = frames}, and release with mbs_lineage_free.
typedef struct mbs_lineage {
    int64_t max_gap;  // a cell keeps its id if it is detected again within this many frames
    mbs_list tracks;  // of mbs_cell_track
    uint32_t *ids;    // per cell of the latest sample
    uint32_t *owners; // per particle: the id of the cell that it was last detected in
    mbs_arena arena;
} mbs_lineage;

static inline mbs_cell_track *mbs_lineage_get_track(const mbs_lineage *lineage, size_t id) {
    return (mbs_cell_track *)lineage->tracks.items + id;
}

// Adds the cells of a later frame. Every sample must have the same particle count.
mbs_status mbs_lineage_append(mbs_lineage *lineage, const mbs_cells *cells, int64_t frame, mbs_error *error);

void mbs_lineage_free(mbs_lineage *lineage);
