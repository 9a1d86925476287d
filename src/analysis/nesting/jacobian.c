#include "analysis/nesting/nesting.h"

#include "core/fail.h"
#include "graph/graph_internal.h"
#include "model/jacobian.h"
#include "numerics/linear_algebra.h"

#include <glib.h>
#include <stdlib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_soup_jacobian, mbs_soup_jacobian_destroy)

mbs_status mbs_jacobian_create(const mbs_graph *graph, uint32_t width, mbs_jacobian *jacobian, mbs_error *error) {
    const size_t block_size = sizeof(double) * width * width;
    *jacobian = (mbs_jacobian){
        .width = width,
        .state_counts = calloc((size_t)graph->particle_count + 1, sizeof(uint32_t)),
        .diagonal = calloc((size_t)graph->particle_count + 1, block_size),
        .coupling = calloc(graph->edge_count + 1, block_size),
    };
    if (jacobian->state_counts == nullptr || jacobian->diagonal == nullptr || jacobian->coupling == nullptr) {
        mbs_jacobian_free(jacobian);
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        jacobian->state_counts[i] = width;
    }
    return MBS_OK;
}

static void divide_values(double *values, size_t count, size_t divisor) {
    for (size_t i = 0; i < count; i++) {
        values[i] /= (double)divisor;
    }
}

mbs_status mbs_jacobian_average_soup(const mbs_soup_config *config, const float *constants, const mbs_history *history,
                                     const mbs_blanket *blanket, mbs_jacobian *jacobian, mbs_error *error) {
    const mbs_graph *graph = &blanket->graph;
    g_autoptr(mbs_soup_jacobian) derivatives = nullptr;
    MBS_TRY(mbs_soup_jacobian_create(config, &derivatives, error));
    MBS_TRY(mbs_jacobian_create(graph, mbs_soup_jacobian_get_width(derivatives), jacobian, error));
    const size_t block_size = (size_t)jacobian->width * jacobian->width;
    const size_t end = mbs_history_get_count(history);
    // Particles are processed in batches, so that their blocks stay in cache across frames.
    constexpr uint32_t BATCH_SIZE = 64;
    for (uint32_t start = 0; start < graph->particle_count; start += BATCH_SIZE) {
        for (size_t index = end - blanket->frame_count; index < end; index++) {
            const mbs_frame *frame = mbs_history_get_frame(history, index);
            for (uint32_t i = start; i < start + BATCH_SIZE && i < graph->particle_count; i++) {
                mbs_soup_jacobian_add(derivatives, constants, frame, i, graph->source + graph->row_offsets[i],
                                      mbs_graph_get_in_degree(graph, i), jacobian->diagonal + i * block_size,
                                      jacobian->coupling + graph->row_offsets[i] * block_size);
            }
        }
    }
    divide_values(jacobian->diagonal, graph->particle_count * block_size, blanket->frame_count);
    divide_values(jacobian->coupling, graph->edge_count * block_size, blanket->frame_count);
    return MBS_OK;
}

mbs_status mbs_jacobian_gather_blocks(const mbs_graph *graph, const double *matrix, uint32_t width,
                                      mbs_jacobian *jacobian, mbs_error *error) {
    MBS_TRY(mbs_jacobian_create(graph, width, jacobian, error));
    const size_t size = (size_t)graph->particle_count * width;
    for (size_t target = 0; target < graph->particle_count; target++) {
        const double *rows = matrix + target * width * size;
        mbs_matrix_copy(mbs_view_matrix(jacobian->diagonal + target * width * width, width, width),
                        mbs_view_row_major(rows + target * width, width, width, size));
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            mbs_matrix_copy(mbs_view_matrix(jacobian->coupling + e * width * width, width, width),
                            mbs_view_row_major(rows + (size_t)graph->source[e] * width, width, width, size));
        }
    }
    return MBS_OK;
}

void mbs_jacobian_free(mbs_jacobian *jacobian) {
    free(jacobian->state_counts);
    free(jacobian->diagonal);
    free(jacobian->coupling);
    *jacobian = (mbs_jacobian){};
}
