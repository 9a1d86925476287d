// The maze's published statistics: learning under each prior, the prior recovered from the first
// episode of half the mazes, and the learning that this estimate predicts in the other half.
//
//   maze [MAZES]    (20)
#include "agents/demos/runner.h"
#include "bench.h"
#include "core/parallel.h"
#include "numerics/statistics.h"

constexpr int EPISODES = 100;
constexpr int WINDOW = 10;
constexpr int WINDOW_COUNT = 4;
constexpr int MAX_MAZES = 200;

static const int window_starts[WINDOW_COUNT] = {0, 10, 40, 90};

typedef struct learning_result {
    double durations[EPISODES];
    double decisions[MAZE_DECISIONS]; // of the first episode
} learning_result;

typedef struct training_batch {
    const double *prior;
    size_t first_maze;
    uint64_t stream;
    learning_result *results;
} training_batch;

static void train_network(void *context, size_t index) {
    const training_batch *batch = context;
    const uint64_t seed = batch->first_maze + index + 1;
    learning_result *result = &batch->results[batch->first_maze + index];
    mbs_maze maze;
    mbs_runner runner;
    mbs_maze_build(&maze, seed);
    require(mbs_runner_create(&runner, batch->prior, mbs_random_create_stream(seed, "decisions", batch->stream),
                              &bench_error));
    for (int episode = 0; episode < EPISODES; episode++) {
        mbs_runner_run(&runner, &maze, MAZE_TIME_LIMIT);
        result->durations[episode] = runner.time;
        if (episode == 0) {
            mbs_network_estimate_prior(runner.network, result->decisions);
        }
        mbs_runner_begin_episode(&runner);
    }
    mbs_network_destroy(runner.network);
}

static void print_curve(const char *name, const learning_result *results, int mazes) {
    printf("%-24s", name);
    for (int window = 0; window < WINDOW_COUNT; window++) {
        double durations[MAX_MAZES * WINDOW];
        const size_t count = (size_t)mazes * WINDOW;
        double success_count = 0;
        for (size_t i = 0; i < count; i++) {
            durations[i] = results[i / WINDOW].durations[(size_t)window_starts[window] + i % WINDOW];
            success_count += durations[i] < MAZE_TIME_LIMIT;
        }
        printf("  %.3f %5.0f %5.0f", success_count / (double)count, mbs_select_median(durations, 1, count),
               mbs_compute_mean(durations, 1, count));
    }
    printf("\n");
}

// Returns whether the estimate is within 0.01 of the truth.
static bool estimate_prior(const learning_result *results, int mazes, double right, double *prior) {
    double fractions[MAZE_MOVES];
    mbs_vector_fill(prior, MAZE_DECISIONS, 0);
    for (int maze = 0; maze < mazes; maze++) {
        mbs_vector_add_scaled(prior, 1.0 / mazes, results[maze].decisions, MAZE_DECISIONS);
    }
    mbs_maze_sum_by_move(prior, fractions);
    printf("  estimated left and right: %.4f, %.4f\n", fractions[MAZE_LEFT], fractions[MAZE_RIGHT]);
    return fabs(fractions[MAZE_RIGHT] - right) < 0.01 && fabs(fractions[MAZE_LEFT] + right - 0.5) < 0.01;
}

static double compute_success_rate(const learning_result *results, int mazes, int first) {
    double success_count = 0;
    for (int i = 0; i < mazes * WINDOW; i++) {
        success_count += results[i / WINDOW].durations[first + i % WINDOW] < MAZE_TIME_LIMIT;
    }
    return success_count / (mazes * WINDOW);
}

static void train_networks(const double *prior, int first, int mazes, uint64_t stream, learning_result *results) {
    mbs_parallel_for((size_t)(mazes - first), train_network, &(training_batch){prior, (size_t)first, stream, results});
}

int main(int argc, char **argv) {
    static learning_result results[MAX_MAZES];
    const int mazes = argc > 1 ? (int)CLAMP(strtol(argv[1], nullptr, 10), 2, MAX_MAZES) : 20;
    const int half = mazes / 2;
    bool passed = true;
    mbs_configure_numerics();
    (void)setvbuf(stdout, nullptr, _IOLBF, 0);
    printf("Success, median and mean duration, in episodes 1-10, 11-20, 41-50 and 91-100\n");
    for (uint64_t turn = 1; turn <= 3; turn++) {
        const uint64_t bias = turn % 3;
        const double right = 0.15 + 0.1 * (double)bias;
        double prior[MAZE_DECISIONS];
        g_autofree char *name = g_strdup_printf("right = %.2f", right);
        mbs_maze_build_prior(right, prior);
        train_networks(prior, 0, mazes, bias, results);
        print_curve(name, results, mazes);
        passed &= estimate_prior(results, half, right, prior);
        if (bias == 1) {
            const double late = compute_success_rate(results, mazes, EPISODES - WINDOW);
            passed &= late >= 0.65 && late >= compute_success_rate(results, mazes, 0) + 0.2;
            print_curve("  other mazes, true", results + half, mazes - half);
            train_networks(prior, half, mazes, 3, results);
            print_curve("  other mazes, estimated", results + half, mazes - half);
        }
    }
    printf("%s\n", passed ? "Learning and estimates are as published." : "FAILED");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
