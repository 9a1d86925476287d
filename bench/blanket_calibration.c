// False positive and false negative rates of tracking and of the suggested internal count.
// Usage: blanket_calibration [CASES]
#include "bench.h"

#include "analysis/choices/choices.h"
#include "analysis/tracking/tracking.h"
#include "core/random.h"
#include "mbsoup/blanket.h"

constexpr int PARTICLE_COUNT = 200;
constexpr int WINDOW = 16;
constexpr int FRAME_COUNT = 4 * WINDOW;

// The criteria were tuned on lower seeds.
constexpr uint64_t FIRST_SEED = 1001;

// Resamples all positions in every frame. The first `cluster_size` particles stay in one small
// square.
static mbs_history *create_gas_history(uint64_t seed, size_t frames, double neighbours, size_t cluster_size) {
    mbs_random random = mbs_random_create_stream(seed, "gas", cluster_size);
    mbs_history *history = nullptr;
    require(mbs_history_create(frames, &history, &bench_error));
    const float box = (float)sqrt(G_PI * PARTICLE_COUNT / neighbours);
    for (size_t index = 0; index < frames; index++) {
        float position[2 * PARTICLE_COUNT];
        for (size_t i = 0; i < G_N_ELEMENTS(position); i++) {
            position[i] = (float)mbs_random_next_uniform(&random) * (i < 2 * cluster_size ? 0.5F : box);
        }
        mbs_frame frame = {(int64_t)index, PARTICLE_COUNT, 2, .box_size = box, .position = position};
        mbs_edge *edges = nullptr;
        require(mbs_contacts_find(&frame, 1, SIZE_MAX, &edges, &frame.edge_count, &bench_error));
        frame.edges = edges;
        require(mbs_history_append(history, &frame, &bench_error));
        free(edges);
    }
    return history;
}

typedef struct detection_counts {
    int persistent, clear;
} detection_counts;

static void run_case(uint64_t seed, double neighbours, size_t cluster_size, detection_counts *counts) {
    mbs_blanket_config config = mbs_blanket_get_default_config();
    config.window = WINDOW;
    mbs_history *history = create_gas_history(seed, FRAME_COUNT, neighbours / WINDOW, cluster_size);
    mbs_blanket blanket;
    mbs_tracking tracking;
    mbs_choices choices;
    require(mbs_blanket_find(history, &config, &blanket, &bench_error));
    require(mbs_tracking_find(history, &config, &(mbs_tracking_config){FRAME_COUNT, 0}, &tracking, &bench_error));
    require(mbs_choices_find(history, &blanket, &config, &choices, &bench_error));
    counts->persistent += tracking.alive && tracking.lifespans[0].duration >= WINDOW;
    counts->clear += choices.gap_is_dominant;
    mbs_choices_free(&choices);
    mbs_tracking_free(&tracking);
    mbs_blanket_free(&blanket);
    mbs_history_destroy(history);
}

int main(int argc, char **argv) {
    const uint64_t case_count = argc > 1 ? g_ascii_strtoull(argv[1], nullptr, 10) : 100;
    printf("cluster  neighbours  lasting  clear size  (of %d)\n", (int)case_count);
    for (size_t cluster_size = 0; cluster_size <= 12; cluster_size += 12) {
        for (int neighbours = 1; neighbours <= 8; neighbours *= 2) {
            detection_counts counts = {};
            for (uint64_t seed = FIRST_SEED; seed < FIRST_SEED + case_count; seed++) {
                run_case(seed, neighbours, cluster_size, &counts);
            }
            printf("%7zu  %10d  %7d  %10d\n", cluster_size, neighbours, counts.persistent, counts.clear);
        }
    }
    return 0;
}
