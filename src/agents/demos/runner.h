// A long maze, and a canonical neural network that learns to run it. Cells count from 0.
#pragma once

#include "core/random.h"
#include "mbsoup/agent.h"

constexpr int MAZE_ROWS = 19;
constexpr int MAZE_COLUMNS = 99;
constexpr int MAZE_VIEW = 11;
constexpr int MAZE_MARGIN = MAZE_VIEW / 2;
constexpr int MAZE_DECISIONS = 256;
constexpr int MAZE_TIME_LIMIT = 20000;

// Each move corresponds to a quarter of the decisions.
enum { MAZE_UP, MAZE_DOWN, MAZE_LEFT, MAZE_RIGHT, MAZE_MOVES };

// The network's input per cell, 1 for a wall, padded with walls to the radius of its view.
typedef struct mbs_maze {
    float cells[MAZE_ROWS + 2 * MAZE_MARGIN][MAZE_COLUMNS + 2 * MAZE_MARGIN];
} mbs_maze;

static inline bool mbs_maze_is_wall(const mbs_maze *maze, int row, int column) {
    return maze->cells[row + MAZE_MARGIN][column + MAZE_MARGIN] > 0;
}

static inline void mbs_maze_set_wall(mbs_maze *maze, int row, int column, bool wall) {
    maze->cells[row + MAZE_MARGIN][column + MAZE_MARGIN] = wall;
}

// The start is at the left of the middle row, and the goal is the gap at its right.
void mbs_maze_build(mbs_maze *maze, uint64_t seed);

// Writes the decision prior with P(right) = `right` and P(left) = 0.5 - `right`.
void mbs_maze_build_prior(double right, double prior[MAZE_DECISIONS]);

// Sums decision weights by move, and normalises them.
void mbs_maze_sum_by_move(const double weights[MAZE_DECISIONS], double fractions[MAZE_MOVES]);

typedef struct mbs_runner {
    mbs_network *network;
    mbs_random random;
    bool blind;

    // Of this episode.
    int row, column;
    int time; // from 1
    bool done, arrived;
    float view[MAZE_VIEW * MAZE_VIEW];
    uint32_t visits[MAZE_ROWS][MAZE_COLUMNS];

    // Of the current block of steps; `risk` is that of the previous block.
    int progress;
    int last_move; // 1 if it went right, -1 if left
    double risk;
} mbs_runner;

// Creates the network, which the caller must destroy.
mbs_status mbs_runner_create(mbs_runner *runner, const double prior[MAZE_DECISIONS], mbs_random random,
                             mbs_error *error);

void mbs_runner_begin_episode(mbs_runner *runner);

// Takes `steps` steps, or fewer if the episode ends.
void mbs_runner_run(mbs_runner *runner, const mbs_maze *maze, int steps);
