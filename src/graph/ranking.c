#include "graph/ranking.h"

#include "core/fail.h"
#include "graph/blanket_matrix.h"
#include "graph/graph_internal.h"

#include <stdlib.h>

// Restores the max-heap property, by score, at and below `index`.
static void sift_down(uint32_t *heap, size_t size, size_t index, const double *score) {
    const uint32_t moved = heap[index];
    for (size_t child = 2 * index + 1; child < size; child = 2 * index + 1) {
        child += child + 1 < size && score[heap[child + 1]] > score[heap[child]];
        if (score[heap[child]] <= score[moved]) {
            break;
        }
        heap[index] = heap[child];
        index = child;
    }
    heap[index] = moved;
}

mbs_status mbs_rank_scores(const double *score, uint32_t particle_count, uint32_t requested_count, mbs_ranking *ranking,
                           mbs_error *error) {
    *ranking = (mbs_ranking){.indices = calloc(2 * (size_t)particle_count + 1, sizeof(uint32_t))};
    if (ranking->indices == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    uint32_t *heap = ranking->indices + particle_count;
    size_t size = 0;
    for (uint32_t i = 0; i < particle_count; i++) {
        heap[size] = i;
        size += score[i] > 0;
    }
    for (size_t index = size / 2; index-- > 0;) {
        sift_down(heap, size, index, score);
    }
    uint32_t count = 0;
    while (count < requested_count && size > 0) {
        const uint32_t start = count;
        const double tie_threshold = score[heap[0]] * (1 - MBS_TIE_TOLERANCE);
        while (size > 0 && score[heap[0]] >= tie_threshold) {
            ranking->indices[count++] = heap[0];
            heap[0] = heap[--size];
            sift_down(heap, size, 0, score);
        }
        qsort(ranking->indices + start, count - start, sizeof(uint32_t), mbs_compare_indices);
    }
    ranking->tied = count > requested_count;
    ranking->count = ranking->tied ? requested_count : count;
    return MBS_OK;
}
