// Finds pairs within range with a spatial hash, whose cost does not depend on the spatial extent.
#include "graph/contacts.h"

#include "core/arena.h"
#include "core/fail.h"
#include "core/list.h"
#include "core/random.h"
#include "core/sort.h"
#include "graph/graph_internal.h"

#include <stdlib.h>
#include <string.h>

static const char *const absence_policies[] = {"refuse", "isolate", nullptr};

const mbs_param mbs_tracks_params[] = {
    {"tracks.range", MBS_PARAM_FIELD(REAL, mbs_tracks_config, range), MBS_AUTO, 1e-20, 1e20,
     "Contact distance, in the file's units; auto is 1.5 times the median nearest-neighbour distance"},
    {"tracks.box", MBS_PARAM_FIELD(TEXT, mbs_tracks_config, box), 0, 0, 0,
     "Sides of the periodic box, such as 10 or 10,4; 0 is not periodic; empty takes them from the file"},
    {"tracks.absent", MBS_PARAM_FIELD(CHOICE, mbs_tracks_config, absent), MBS_ABSENCE_ISOLATE, 0, 0,
     "Whether a particle missing from a frame is an error, or has no contacts in it", absence_policies},
    {"tracks.columns", MBS_PARAM_FIELD(TEXT, mbs_tracks_config, columns), 0, 0, 0,
     "Names of a table's columns in order, such as frame,particle,x,y; empty uses its header"},
    {"tracks.states", MBS_PARAM_FIELD(TEXT, mbs_tracks_config, states), 0, 0, 0,
     "Columns that the analyses use as states, such as calcium,area; empty uses motion"},
    {"tracks.keypoint", MBS_PARAM_FIELD(TEXT, mbs_tracks_config, keypoint), 0, 0, 0,
     "Body part that locates each animal, or all for a particle per part; empty selects one from the data"},
    {"tracks.min_likelihood", MBS_PARAM_FIELD(REAL, mbs_tracks_config, min_likelihood), 0.1, 0, 1,
     "DeepLabCut likelihood below which a point is absent"},
    {},
};

typedef struct cell_key {
    int64_t coordinate[3];
} cell_key;

typedef struct spatial_hash {
    const mbs_frame *frame;
    double range, sides[3], cell_size[3];
    int64_t cells_per_side[3]; // along a periodic axis, or 0
    uint32_t mask;             // bucket mask + 1 holds absent particles
    cell_key *cells;
    uint32_t *bucket, *start, *order;
} spatial_hash;

constexpr double MAX_CELL_COORDINATE = 1e15;

static int64_t wrap_coordinate(const spatial_hash *hash, uint32_t axis, int64_t coordinate) {
    const int64_t count = hash->cells_per_side[axis];
    return count > 0 && (coordinate < 0 || coordinate >= count) ? (coordinate % count + count) % count : coordinate;
}

static uint32_t hash_cell(const spatial_hash *hash, cell_key key) {
    const uint64_t row = mbs_random_mix((uint64_t)key.coordinate[1] + MBS_RANDOM_GAMMA * (uint64_t)key.coordinate[2]);
    return (uint32_t)(row + (uint64_t)key.coordinate[0]) & hash->mask;
}

static void fill_cells(const spatial_hash *hash) {
    const mbs_frame *frame = hash->frame;
    for (uint32_t i = 0; i < frame->particle_count; i++) {
        const float *position = frame->position + (size_t)i * frame->dimension_count;
        for (uint32_t axis = 0; axis < frame->dimension_count; axis++) {
            const double coordinate = floor(position[axis] / hash->cell_size[axis]);
            hash->cells[i].coordinate[axis] =
                wrap_coordinate(hash, axis, (int64_t)fmax(-MAX_CELL_COORDINATE, fmin(coordinate, MAX_CELL_COORDINATE)));
        }
        hash->bucket[i] = isnan(position[0]) ? hash->mask + 1 : hash_cell(hash, hash->cells[i]);
    }
    mbs_counting_sort(hash->bucket, frame->particle_count, hash->start, (size_t)hash->mask + 2, hash->order);
}

static bool is_in_range(const spatial_hash *hash, size_t a, size_t b) {
    const mbs_frame *frame = hash->frame;
    double distance2 = 0;
    for (uint32_t axis = 0; axis < frame->dimension_count; axis++) {
        const double delta =
            mbs_apply_minimum_image(hash->sides[axis], (double)frame->position[a * frame->dimension_count + axis] -
                                                           frame->position[b * frame->dimension_count + axis]);
        distance2 += delta * delta;
    }
    return distance2 < hash->range * hash->range;
}

static void search_cell(const spatial_hash *hash, cell_key key, uint32_t target, mbs_list *contacts) {
    const uint32_t bucket = hash_cell(hash, key);
    for (uint32_t slot = hash->start[bucket]; slot < hash->start[bucket + 1]; slot++) {
        const uint32_t source = hash->order[slot];
        if (source != target && memcmp(&hash->cells[source], &key, sizeof key) == 0 &&
            is_in_range(hash, source, target) && mbs_list_reserve(contacts, 1, sizeof(mbs_edge))) {
            ((mbs_edge *)contacts->items)[contacts->count++] = (mbs_edge){source, target};
        }
    }
}

static_assert(offsetof(mbs_edge, source) == 0, "mbs_compare_indices must order edges by source");

static void search_adjacent_cells(const spatial_hash *hash, uint32_t target, mbs_list *contacts) {
    // In a box fewer than three cells wide, the left and right neighbours are the same cell.
    int64_t span[3] = {1, 1, 1};
    int64_t adjacent[3][3] = {};
    for (uint32_t axis = 0; axis < hash->frame->dimension_count; axis++) {
        span[axis] = hash->cells_per_side[axis] > 0 && hash->cells_per_side[axis] < 3 ? hash->cells_per_side[axis] : 3;
        for (int64_t offset = 0; offset < span[axis]; offset++) {
            adjacent[axis][offset] = wrap_coordinate(hash, axis, hash->cells[target].coordinate[axis] + offset - 1);
        }
    }
    const size_t first_contact = contacts->count;
    for (int64_t z = 0; z < span[2]; z++) {
        for (int64_t y = 0; y < span[1]; y++) {
            for (int64_t x = 0; x < span[0]; x++) {
                search_cell(hash, (cell_key){{adjacent[0][x], adjacent[1][y], adjacent[2][z]}}, target, contacts);
            }
        }
    }
    if (contacts->count > first_contact + 1) {
        qsort((mbs_edge *)contacts->items + first_contact, contacts->count - first_contact, sizeof(mbs_edge),
              mbs_compare_indices);
    }
}

static spatial_hash create_spatial_hash(const mbs_frame *frame, const double sides[3], double range, mbs_arena *arena) {
    spatial_hash hash = {.frame = frame, .range = range, .cell_size = {range, range, range}, .mask = 1};
    for (uint32_t axis = 0; axis < frame->dimension_count; axis++) {
        if (sides[axis] > 0) {
            hash.sides[axis] = sides[axis];
            hash.cells_per_side[axis] = (int64_t)fmax(1, fmin(sides[axis] / range, MAX_CELL_COORDINATE));
            hash.cell_size[axis] = sides[axis] / (double)hash.cells_per_side[axis];
        }
    }
    while (hash.mask / 2 < frame->particle_count && hash.mask < INT32_MAX) {
        hash.mask = 2 * hash.mask + 1;
    }
    hash.cells = MBS_NEW(arena, cell_key, frame->particle_count);
    hash.bucket = MBS_NEW(arena, uint32_t, frame->particle_count);
    hash.order = MBS_NEW(arena, uint32_t, frame->particle_count);
    hash.start = MBS_NEW(arena, uint32_t, (size_t)hash.mask + 3);
    return hash;
}

mbs_status mbs_contacts_find(const mbs_frame *frame, double range, size_t max_edge_count, mbs_edge **edges,
                             size_t *edge_count, mbs_error *error) {
    const double sides[3] = {frame->box_size, frame->box_size, frame->box_size};
    return mbs_contacts_find_in_box(frame, sides, range, max_edge_count, edges, edge_count, error);
}

mbs_status mbs_contacts_find_in_box(const mbs_frame *frame, const double sides[3], double range, size_t max_edge_count,
                                    mbs_edge **edges, size_t *edge_count, mbs_error *error) {
    *edges = nullptr;
    *edge_count = 0;
    if (!(range > 0) || frame->dimension_count < 2 || frame->dimension_count > 3) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "contacts need range > 0 and 2 or 3 dimensions, not range=%g and %u dimensions", range,
                        frame->dimension_count);
    }
    MBS_AUTO_ARENA arena = {};
    const spatial_hash hash = create_spatial_hash(frame, sides, range, &arena);
    mbs_list contacts = {.failed = arena.failed};
    if (!contacts.failed) {
        fill_cells(&hash);
    }
    for (uint32_t i = 0; i < frame->particle_count && !contacts.failed && contacts.count <= max_edge_count; i++) {
        if (hash.bucket[i] <= hash.mask) {
            search_adjacent_cells(&hash, i, &contacts);
        }
    }

    if (contacts.failed || contacts.count > max_edge_count) {
        free(contacts.items);
        return contacts.failed
                   ? MBS_OUT_OF_MEMORY(error)
                   : MBS_FAIL(error, MBS_BAD_INPUT, "a range of %g makes more than %zu contacts in one frame", range,
                              max_edge_count);
    }
    *edges = contacts.items;
    *edge_count = contacts.count;
    return MBS_OK;
}
