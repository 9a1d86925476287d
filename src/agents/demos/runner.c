#include "agents/demos/runner.h"

#include "core/fail.h"
#include "numerics/vectors.h"

constexpr int MIDDLE_ROW = MAZE_ROWS / 2;
constexpr int BLOCK_STEPS = 200;
constexpr int DECISIONS_PER_MOVE = MAZE_DECISIONS / MAZE_MOVES;

static const int moves[MAZE_MOVES][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

// Extends a pillar into a random open neighbouring cell.
static void add_random_wall(mbs_maze *maze, int row, int column, mbs_random *random) {
    const int *open[MAZE_MOVES];
    uint32_t count = 0;
    for (int move = 0; move < MAZE_MOVES; move++) {
        open[count] = moves[move];
        count += !mbs_maze_is_wall(maze, row + moves[move][0], column + moves[move][1]);
    }
    const int *direction = open[mbs_random_next_below(random, count)];
    mbs_maze_set_wall(maze, row + direction[0], column + direction[1], true);
}

void mbs_maze_build(mbs_maze *maze, uint64_t seed) {
    mbs_random random = mbs_random_create_stream(seed, "maze", 0);
    for (int row = -MAZE_MARGIN; row < MAZE_ROWS + MAZE_MARGIN; row++) {
        for (int column = -MAZE_MARGIN; column < MAZE_COLUMNS + MAZE_MARGIN; column++) {
            const bool inner = row > 0 && row < MAZE_ROWS - 1 && column > 0 && column < MAZE_COLUMNS - 1;
            mbs_maze_set_wall(maze, row, column, !inner || (row % 2 == 0 && column % 2 == 0));
        }
    }
    mbs_maze_set_wall(maze, MIDDLE_ROW, MAZE_COLUMNS - 1, false);
    for (int row = 2; row < MAZE_ROWS - 1; row += 2) {
        for (int column = 2; column < MAZE_COLUMNS - 1; column += 2) {
            add_random_wall(maze, row, column, &random);
        }
    }
}

void mbs_maze_build_prior(double right, double prior[MAZE_DECISIONS]) {
    const double fractions[MAZE_MOVES] = {0.25, 0.25, 0.5 - right, right};
    for (int k = 0; k < MAZE_DECISIONS; k++) {
        prior[k] = fractions[k / DECISIONS_PER_MOVE] / DECISIONS_PER_MOVE;
    }
}

void mbs_maze_sum_by_move(const double weights[MAZE_DECISIONS], double fractions[MAZE_MOVES]) {
    mbs_vector_fill(fractions, MAZE_MOVES, 0);
    for (int k = 0; k < MAZE_DECISIONS; k++) {
        fractions[k / DECISIONS_PER_MOVE] += weights[k];
    }
    mbs_normalize_probabilities(fractions, MAZE_MOVES);
}

static void reset_episode(mbs_runner *runner) {
    *runner = (mbs_runner){runner->network, runner->random, runner->blind, .row = MIDDLE_ROW,
                           .column = 1,     .time = 1,      .last_move = 1};
}

mbs_status mbs_runner_create(mbs_runner *runner, const double prior[MAZE_DECISIONS], mbs_random random,
                             mbs_error *error) {
    const mbs_network_config config = {.inputs = MAZE_VIEW * MAZE_VIEW,
                                       .states = MAZE_VIEW * MAZE_VIEW,
                                       .decisions = MAZE_DECISIONS,
                                       .sensory_count = 1e7,
                                       .matching_count = 1e9,
                                       .recurrent_count = 1e7,
                                       .policy_count = 3000,
                                       .decision_prior = prior,
                                       .tolerance = 1e-4};
    *runner = (mbs_runner){.random = random};
    reset_episode(runner);
    return mbs_network_create(&config, &runner->network, error);
}

void mbs_runner_begin_episode(mbs_runner *runner) {
    mbs_network_begin(runner->network);
    reset_episode(runner);
}

static void read_view(mbs_runner *runner, const mbs_maze *maze) {
    for (int i = 0; i < MAZE_VIEW; i++) {
        memcpy(runner->view + i * MAZE_VIEW, &maze->cells[runner->row + i][runner->column], MAZE_VIEW * sizeof(float));
    }
    for (int i = 0; i < MAZE_VIEW * MAZE_VIEW && runner->blind; i++) {
        runner->view[i] = 0.5F;
    }
}

static void apply_decision(mbs_runner *runner, const mbs_maze *maze) {
    const int *direction = moves[runner->network->decision / DECISIONS_PER_MOVE];
    if (!mbs_maze_is_wall(maze, runner->row + direction[0], runner->column + direction[1])) {
        runner->row += 2 * direction[0];
        runner->column += 2 * direction[1];
        runner->last_move = direction[1];
    }
    runner->arrived = runner->column >= MAZE_COLUMNS;
    runner->column -= runner->arrived;
}

// The risk is low only if the block made enough progress to the right.
static void apply_risk(mbs_runner *runner) {
    const int length = (runner->time - 2) % BLOCK_STEPS + 1;
    const double pace = (double)(BLOCK_STEPS * runner->progress) / length;
    runner->risk = pace <= 0 ? 0.55 : pace <= 10 ? 0.45 : 0;
    runner->progress = 0;
    mbs_network_reinforce(runner->network, runner->risk);
}

void mbs_runner_run(mbs_runner *runner, const mbs_maze *maze, int steps) {
    for (int i = 0; i < steps && !runner->done; i++) {
        runner->progress += runner->last_move;
        runner->last_move = 0;
        if (runner->time++ > 1) {
            apply_decision(runner, maze);
        }
        runner->visits[runner->row][runner->column]++;
        read_view(runner, maze);
        mbs_network_step(runner->network, runner->view, mbs_random_next_uniform(&runner->random));
        runner->done = runner->arrived || runner->time == MAZE_TIME_LIMIT;
        if (runner->done || (runner->time - 1) % BLOCK_STEPS == 0) {
            apply_risk(runner);
        }
    }
}
