// Trackers give a dividing cell and its descendants one id. Each branch becomes a particle.
#include "core/fail.h"
#include "io/tracks/index.h"

constexpr int MAX_BRANCHES_PER_FRAME = 1000;
constexpr int MAX_GAP_FRAMES = 3; // after a longer absence, a branch has ended

typedef struct lineage {
    const mbs_track_row *latest; // the only branch, until `branches` exists
    GPtrArray *branches;         // each live branch's latest row
    uint32_t daughter_count;
} lineage;

typedef struct candidate_link {
    double distance2;
    uint32_t row, branch;
} candidate_link;

static int compare_links(const void *a, const void *b) {
    const candidate_link *left = a;
    const candidate_link *right = b;
    return (left->distance2 > right->distance2) - (left->distance2 < right->distance2);
}

static uint32_t create_daughter(mbs_track_rows *rows, uint32_t parent, lineage *track) {
    for (const uint32_t count = rows->names->len;;) {
        g_autofree char *name =
            g_strdup_printf("%s/%u", (char *)rows->names->pdata[parent], ++track->daughter_count + 1);
        if (mbs_track_rows_intern_name(rows, name) == count) {
            return count;
        }
    }
}

// Links one id's rows in one frame to its branches, nearest pairs first. Other rows start branches.
static void link_rows(mbs_track_rows *rows, lineage *track, mbs_track_row *const *group, uint32_t count) {
    const uint32_t parent = group[0]->particle;
    GPtrArray *branches = track->branches;
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(candidate_link));
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t branch = 0; branch < branches->len; branch++) {
            const candidate_link link = {mbs_track_compute_distance2(group[row], branches->pdata[branch], nullptr), row,
                                         branch};
            g_array_append_vals(links, &link, 1);
        }
    }
    g_array_sort(links, compare_links);
    bool is_linked[MAX_BRANCHES_PER_FRAME] = {};
    for (guint i = 0; i < links->len; i++) {
        const candidate_link link = g_array_index(links, candidate_link, i);
        const mbs_track_row *latest = branches->pdata[link.branch];
        if (!is_linked[link.row] && latest->time < group[0]->time) {
            is_linked[link.row] = true;
            group[link.row]->particle = latest->particle;
            branches->pdata[link.branch] = group[link.row];
        }
    }
    for (uint32_t row = 0; row < count; row++) {
        if (!is_linked[row]) {
            group[row]->particle = branches->len == 0 ? parent : create_daughter(rows, parent, track);
            g_ptr_array_add(branches, group[row]);
        }
    }
    for (guint i = branches->len; i-- > 0;) {
        if (((const mbs_track_row *)branches->pdata[i])->time + MAX_GAP_FRAMES <= group[0]->time) {
            g_ptr_array_remove_index(branches, i);
        }
    }
}

static mbs_status add_group(mbs_track_rows *rows, const mbs_track_index *index, lineage *track,
                            mbs_track_row *const *group, uint32_t count, mbs_error *error) {
    if (count == 1 && track->branches == nullptr) {
        track->latest = group[0];
        return MBS_OK;
    }
    // An id that repeats from its first frame on usually means that recordings were concatenated.
    if (count == MAX_BRANCHES_PER_FRAME || (track->latest == nullptr && !rows->has_lineages)) {
        return MBS_TRACK_FAIL(rows, group[count - 1]->line, error,
                              "particle '%s' is already in frame %.15g, on line %u; give each particle its own id, "
                              "and each recording its own file",
                              (char *)rows->names->pdata[group[0]->particle], index->times[(size_t)group[0]->time],
                              group[0]->line);
    }
    if (track->branches == nullptr) {
        track->branches = g_ptr_array_new();
        if (track->latest != nullptr) {
            g_ptr_array_add(track->branches, (void *)track->latest);
        }
    }
    link_rows(rows, track, group, count);
    return MBS_OK;
}

mbs_status mbs_track_rows_split_lineages(mbs_track_rows *rows, const mbs_track_index *index, mbs_error *error) {
    const uint32_t id_count = rows->names->len, end = index->start[index->frame_count];
    MBS_AUTO_ARENA scratch = {};
    lineage *tracks = MBS_NEW(&scratch, lineage, id_count);
    if (scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_track_row *group[MAX_BRANCHES_PER_FRAME];
    mbs_status status = MBS_OK;
    for (uint32_t slot = 0; slot < end && status == MBS_OK;) {
        group[0] = mbs_track_index_get_row(index, rows, slot++);
        uint32_t count = 1;
        for (; slot < end && count < MAX_BRANCHES_PER_FRAME; slot++) {
            mbs_track_row *row = mbs_track_index_get_row(index, rows, slot);
            if (row->particle != group[0]->particle || row->time != group[0]->time) {
                break;
            }
            // A row that was exported twice is not a division.
            if (tracks[row->particle].branches != nullptr || mbs_track_compute_distance2(row, group[0], nullptr) > 0) {
                group[count++] = row;
            }
        }
        status = add_group(rows, index, &tracks[group[0]->particle], group, count, error);
    }
    for (uint32_t i = 0; i < id_count; i++) {
        g_clear_pointer(&tracks[i].branches, g_ptr_array_unref);
    }
    if (rows->names->len > id_count) {
        g_string_append_printf(
            rows->notes,
            "Some tracks divide: an id has several positions in one frame. The nearest keeps the id, "
            "and each other is a new particle, such as '%s'. New particles: %u.\n",
            (char *)rows->names->pdata[id_count], rows->names->len - id_count);
    }
    return status;
}
