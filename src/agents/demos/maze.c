// Maze: networks that differ only in their decision prior learn one maze over many episodes.
#include "agents/demos/demo.h"
#include "agents/demos/runner.h"
#include "core/parallel.h"

constexpr int PRIORS = 3;
constexpr int CELLS = MAZE_ROWS * MAZE_COLUMNS;
constexpr int VIEW = MAZE_VIEW * MAZE_VIEW;
constexpr int WINDOW = 10;

static const char *const priors[] = {"all", "left", "even", "right", nullptr};

const mbs_param mbs_maze_params[] = {
    {"maze.episodes", MBS_AGENT_PARAM(INT, maze.episodes), 100, 1, 1e4, "Number of episodes per network"},
    {"maze.priors", MBS_AGENT_PARAM(CHOICE, maze.priors), MBS_PRIORS_ALL, 0, 0,
     "Which networks run: those whose prior is biased left, even or biased right", priors},
    {"maze.bias", MBS_AGENT_PARAM(REAL, maze.bias), 0.1, 0, 0.24,
     "Offset from 0.25 of a biased prior's probability of moving right"},
    {"maze.pace", MBS_AGENT_PARAM(INT, maze.pace), 200, 1, MAZE_TIME_LIMIT,
     "Moves in each frame of the window; it changes no result", nullptr, 1, 1000},
    {},
};

typedef struct maze_run {
    const mbs_agent_setup *setup;
    mbs_maze maze;
    mbs_runner runners[PRIORS];
    size_t count;
    size_t biases[PRIORS]; // of each runner: 0 for left, 1 for even, 2 for right
    bool episode_done;     // for every runner
    int64_t episodes;
    bool adding_walls; // whether the current drag adds or removes walls
    double visit_image[PRIORS * CELLS];
} maze_run;

static void record_prior(mbs_agent *agent, const char *name, const double *prior) {
    double fractions[MAZE_MOVES];
    mbs_maze_sum_by_move(prior, fractions);
    mbs_agent_append_row(agent, name, MAZE_MOVES, fractions);
}

static mbs_status init_state(mbs_agent *agent, void *state, mbs_error *error) {
    maze_run *self = state;
    const mbs_agent_config *config = &agent->setup.config;
    self->setup = &agent->setup;
    mbs_maze_build(&self->maze, agent->setup.seed);
    for (size_t bias = 0; bias < PRIORS; bias++) {
        if (config->maze.priors == MBS_PRIORS_ALL || (size_t)config->maze.priors == bias + 1) {
            double prior[MAZE_DECISIONS];

            mbs_maze_build_prior(0.25 + config->maze.bias * ((double)bias - 1), prior);
            record_prior(agent, "prior", prior);
            mbs_agent_append_value(agent, "leaning", (double)bias - 1);
            self->biases[self->count] = bias;
            MBS_TRY(mbs_runner_create(&self->runners[self->count++], prior,
                                      mbs_random_create_stream(agent->setup.seed, "decisions", bias), error));
        }
    }
    return MBS_OK;
}

static void free_state(void *state) {
    for (size_t i = 0; i < PRIORS; i++) {
        mbs_network_destroy(((maze_run *)state)->runners[i].network);
    }
}

static void record_episode(mbs_agent *agent, const maze_run *self) {
    double rows[4][PRIORS];
    for (size_t i = 0; i < self->count; i++) {
        const mbs_runner *runner = &self->runners[i];
        rows[0][i] = runner->time;
        rows[1][i] = runner->arrived;
        rows[2][i] = mbs_network_cost(runner->network, runner->risk);
        rows[3][i] = mbs_network_free_energy(runner->network, runner->risk);
        if (self->episodes == 1) {
            double prior[MAZE_DECISIONS];
            mbs_network_estimate_prior(runner->network, prior);
            record_prior(agent, "estimated_prior", prior);
        }
    }
    mbs_agent_append_row(agent, "duration", self->count, rows[0]);
    mbs_agent_append_row(agent, "success", self->count, rows[1]);
    mbs_agent_append_row(agent, "cost", self->count, rows[2]);
    mbs_agent_append_row(agent, "free_energy", self->count, rows[3]);
}

static void advance_runner(void *context, size_t index) {
    maze_run *self = context;
    const mbs_agent_config *config = &self->setup->config;
    mbs_runner *runner = &self->runners[index];
    if (self->episode_done) {
        mbs_runner_begin_episode(runner);
    }
    runner->blind = config->vision == MBS_OFF;
    mbs_runner_run(runner, &self->maze, self->setup->live ? config->maze.pace : MAZE_TIME_LIMIT);
}

static mbs_status run_step(mbs_agent *agent, void *state, mbs_error *) {
    maze_run *self = state;
    // A live step is too short to amortise starting threads.
    if (agent->setup.live) {
        for (size_t i = 0; i < self->count; i++) {
            advance_runner(self, i);
        }
    } else {
        mbs_parallel_for(self->count, advance_runner, self);
    }
    self->episode_done = true;
    for (size_t i = 0; i < self->count; i++) {
        self->episode_done &= self->runners[i].done;
    }
    if (self->episode_done) {
        self->episodes++;
        record_episode(agent, self);
    }
    agent->progress = (double)self->episodes / agent->setup.config.maze.episodes;
    return MBS_OK;
}

// Publishes a network's input, posterior and move probabilities for display.
static void publish_network_state(mbs_agent *agent, const mbs_runner *runner) {
    double rates[MAZE_DECISIONS];
    for (size_t i = 0; i < VIEW; i++) {
        rates[i] = runner->view[i];
        rates[VIEW + i] = runner->network->state[i];
    }
    mbs_agent_set_display_series(agent, "view", MAZE_VIEW, MAZE_VIEW, rates);
    mbs_agent_set_display_series(agent, "believed_view", MAZE_VIEW, MAZE_VIEW, rates + VIEW);
    for (size_t k = 0; k < MAZE_DECISIONS; k++) {
        rates[k] = runner->network->output[k];
    }
    double fractions[MAZE_MOVES];
    mbs_maze_sum_by_move(rates, fractions);
    mbs_agent_set_display_series(agent, "risk", 1, 1, &runner->risk);
    mbs_agent_set_display_series(agent, "inclination", 1, MAZE_MOVES, fractions);
}

static mbs_status refresh_series(mbs_agent *agent, void *state, mbs_error *) {
    maze_run *self = state;
    double positions[PRIORS][4];
    for (size_t i = 0; i < self->count; i++) {
        const mbs_runner *runner = &self->runners[i];
        for (int cell = 0; cell < CELLS; cell++) {
            const int row = cell / MAZE_COLUMNS;
            const int column = cell % MAZE_COLUMNS;
            self->visit_image[i * CELLS + (size_t)cell] =
                mbs_maze_is_wall(&self->maze, row, column) ? NAN : (double)runner->visits[row][column];
        }
        mbs_vector_copy(positions[i], (const double[]){runner->column, runner->row, runner->time, runner->arrived}, 4);
    }
    mbs_agent_set_display_series(agent, "visits", self->count, CELLS, self->visit_image);
    mbs_agent_set_display_series(agent, "place", self->count, 4, (const double *)positions);
    mbs_agent_set_display_series(agent, "episode", 1, 1,
                                 (const double[]){(double)(self->episodes + !self->episode_done)});
    publish_network_state(agent, &self->runners[self->count / 2]);
    return MBS_OK;
}

// Adds or removes the wall nearest column x and row y. Only cells between pillars can change.
static void handle_touch(mbs_agent *, void *state, double x, double y, bool is_drag) {
    maze_run *self = state;
    const double sum = 2 * floor((x + y) / 2) + 1;
    const double difference = 2 * floor((x - y) / 2) + 1;
    const int column = (int)(sum + difference) / 2;
    const int row = (int)(sum - difference) / 2;
    if (row > 0 && row < MAZE_ROWS - 1 && column > 0 && column < MAZE_COLUMNS - 1) {
        self->adding_walls = is_drag ? self->adding_walls : !mbs_maze_is_wall(&self->maze, row, column);
        mbs_maze_set_wall(&self->maze, row, column, self->adding_walls);
    }
}

static double average_rows(const mbs_agent *agent, const char *name, size_t runner, int64_t first, int64_t count) {
    double sum = 0;
    for (int64_t row = first; row < first + count; row++) {
        sum += mbs_agent_row(agent, name, row)[runner];
    }
    return sum / (double)count;
}

static void finalize_runner(mbs_agent *agent, const maze_run *self, size_t i, int64_t span) {
    static const char *const names[PRIORS][4] = {
        {"left_early_success", "left_late_success", "left_late_duration", "left_estimate"},
        {"even_early_success", "even_late_success", "even_late_duration", "even_estimate"},
        {"right_early_success", "right_late_success", "right_late_duration", "right_estimate"},
    };
    static const char *const biases[] = {"Left bias", "Even", "Right bias"};
    const double values[] = {average_rows(agent, "success", i, 0, span), average_rows(agent, "success", i, -span, span),
                             average_rows(agent, "duration", i, -span, span),
                             mbs_agent_row(agent, "estimated_prior", (int64_t)i)[MAZE_RIGHT]};
    for (size_t k = 0; k < 4; k++) {
        mbs_agent_add_measure(agent, names[self->biases[i]][k], values[k]);
    }
    mbs_agent_append_detail(agent,
                            "\n%s: success rate %.0f%%, then %.0f%%; duration %.0f moves, then %.0f. The prior "
                            "probability of moving right is %.2f; the estimate from the first episode is %.3f.",
                            biases[self->biases[i]], 100 * values[0], 100 * values[1],
                            average_rows(agent, "duration", i, 0, span), values[2],
                            mbs_agent_row(agent, "prior", (int64_t)i)[MAZE_RIGHT], values[3]);
}

static void finalize_run(mbs_agent *agent, void *state) {
    const maze_run *self = state;
    const mbs_agent_series *cost = mbs_agent_find_series(agent, "cost");
    const double *energy = mbs_agent_find_series(agent, "free_energy")->values;
    const int64_t span = cost->rows < 2 * WINDOW ? ((int64_t)cost->rows + 1) / 2 : WINDOW;
    double gap = 0;
    for (size_t i = 0; i < cost->rows * cost->width; i++) {
        gap = fmax(gap, fabs(cost->values[i] - energy[i]) / fmax(1, fabs(energy[i])));
    }
    mbs_agent_add_measure(agent, "cost_gap", gap);
    const size_t middle = self->count / 2;
    mbs_agent_set_headline(agent, "The %s network's mean episode duration went from %.0f moves to %.0f.",
                           priors[self->biases[middle] + 1], average_rows(agent, "duration", middle, 0, span),
                           average_rows(agent, "duration", middle, -span, span));
    mbs_agent_append_detail(agent,
                            "The neural cost and the variational free energy agreed to a relative "
                            "error of %.0e. Results vary widely between mazes. The first %d "
                            "episodes, compared with as many final ones:",
                            gap, (int)span);
    for (size_t i = 0; i < self->count; i++) {
        finalize_runner(agent, self, i, span);
    }
}

const mbs_agent_kind mbs_maze_agent = {
    .name = "maze",
    .summary = "A canonical neural network learns a maze",
    .credit = "after Isomura, Shimazaki and Friston (2022)",
    .table = (const mbs_param_group[]){{mbs_maze_params}, {mbs_vision_params}, {}},
    .creation_only_keys = (const char *const[]){"maze.priors", "maze.bias", nullptr},
    .ops = &(const mbs_agent_ops){.state_size = sizeof(maze_run),
                                  .init = init_state,
                                  .destroy = free_state,
                                  .step = run_step,
                                  .finalize = finalize_run,
                                  .refresh = refresh_series,
                                  .touch = handle_touch},
    .seeded = true,
};
