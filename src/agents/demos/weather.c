// Weather: infers rain from the state of the lawn. A step is one iteration of descent. Every series
// is recomputed from the settings on refresh, so that changes apply immediately.
#include "agents/demos/demo.h"

#include <glib.h>

enum { RAIN, FINE, STATES };
enum { WET, DRY, OUTCOMES };
constexpr int MAX_DAYS = 31;
constexpr int ITERATIONS = 16;
constexpr int DAY_STEPS = ITERATIONS + 1;
constexpr int FORECAST_DAYS = 2;

static const char *const lawn_tokens[] = {"?", "wet", "dry"}; // indexed by outcome + 1

const mbs_param mbs_weather_params[] = {
    {"weather.lawn", MBS_AGENT_PARAM(TEXT, weather.lawn), 0, 0, 0,
     "Each morning's lawn: wet, dry or ? for unseen; 'wet wet dry wet dry' if empty"},
    {"weather.wet_if_rain", MBS_AGENT_PARAM(REAL, weather.wet_if_rain), 0.8, 0.001, 0.999,
     "Probability of a wet lawn after rain", nullptr, 0.01, 0.99},
    {"weather.wet_if_fine", MBS_AGENT_PARAM(REAL, weather.wet_if_fine), 0.3, 0.001, 0.999,
     "Probability of a wet lawn without rain", nullptr, 0.01, 0.99},
    {"weather.rain_stays", MBS_AGENT_PARAM(REAL, weather.rain_stays), 0.6, 0, 1,
     "Probability of rain after a night of rain", nullptr, 0.01, 0.99},
    {"weather.rain_starts", MBS_AGENT_PARAM(REAL, weather.rain_starts), 0.2, 0, 1,
     "Probability of rain after a fine night", nullptr, 0.01, 0.99},
    {"weather.first_rain", MBS_AGENT_PARAM(REAL, weather.first_rain), 0.7, 0, 1,
     "Probability of rain on the first night", nullptr, 0.01, 0.99},
    {},
};

typedef struct weather {
    mbs_discrete_model *model;
    int32_t lawn[MAX_DAYS];
    size_t days;
} weather;

static mbs_status parse_lawn(const char *text, weather *self, mbs_error *error) {
    g_auto(GStrv) tokens = g_strsplit_set(text[0] != '\0' ? text : "wet wet dry wet dry", " ,", -1);
    int32_t lawn[MAX_DAYS];
    size_t days = 0;
    for (char **token = tokens; *token != nullptr; token++) {
        int32_t outcome = MBS_DISCRETE_UNOBSERVED;
        while (outcome < OUTCOMES && g_ascii_strcasecmp(*token, lawn_tokens[outcome + 1]) != 0) {
            outcome++;
        }
        if (outcome == OUTCOMES && **token != '\0') {
            return MBS_FAIL(error, MBS_BAD_INPUT, "weather.lawn takes the words wet, dry and ?, not '%.40s'", *token);
        }
        if (outcome < OUTCOMES && days++ < MAX_DAYS) {
            lawn[days - 1] = outcome;
        }
    }
    if (days < 1 || days > MAX_DAYS) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "weather.lawn must have 1 to %d days, not %zu", MAX_DAYS, days);
    }
    memcpy(self->lawn, lawn, days * sizeof *lawn);
    self->days = days;
    return MBS_OK;
}

static void set_column(double *table, size_t columns, size_t column, double first) {
    table[column] = first;
    table[columns + column] = 1 - first;
}

static void set_model(const mbs_agent_config *config, const mbs_discrete_model *model) {
    set_column(model->A[0].probability, STATES, RAIN, config->weather.wet_if_rain);
    set_column(model->A[0].probability, STATES, FINE, config->weather.wet_if_fine);
    set_column(model->B[0].probability, STATES, RAIN, config->weather.rain_stays);
    set_column(model->B[0].probability, STATES, FINE, config->weather.rain_starts);
    set_column(model->D[0].probability, 1, 0, config->weather.first_rain);
}

static mbs_status init_state(mbs_agent *, void *state, mbs_error *error) {
    const mbs_discrete_shape shape = {.states = {STATES}, .outcomes = {OUTCOMES}, .steps = 1};
    return mbs_discrete_create(&shape, &((weather *)state)->model, error);
}

static void free_state(void *state) {
    mbs_discrete_destroy(((weather *)state)->model);
}

static mbs_status run_step(mbs_agent *, void *, mbs_error *) {
    return MBS_OK;
}

static void record_descent(mbs_agent *agent, const weather *self, size_t day, const double *prior) {
    double likelihood[STATES];
    double belief[STATES] = {0.5, 0.5};
    mbs_discrete_likelihood(self->model, &self->lawn[day], likelihood);
    for (size_t i = 0; i < DAY_STEPS && (int64_t)(day * DAY_STEPS + i) < agent->steps; i++) {
        mbs_agent_append_value(agent, "descent", belief[RAIN]);
        mbs_agent_append_value(agent, "free_energy", mbs_discrete_free_energy(STATES, prior, likelihood, belief));
        mbs_discrete_descend(STATES, prior, likelihood, 0.25, belief);
    }
}

static void record_inference(mbs_agent *agent, const weather *self, size_t days) {
    double beliefs[MAX_DAYS][STATES];
    double belief[STATES];
    mbs_discrete_initial(self->model, belief);
    for (size_t day = 0; day < days; day++) {
        mbs_agent_append_value(agent, "predicted", belief[RAIN]);
        record_descent(agent, self, day, belief);
        mbs_agent_append_value(agent, "surprise", mbs_discrete_observe(self->model, &self->lawn[day], belief));
        mbs_agent_append_value(agent, "filtered", belief[RAIN]);
        mbs_vector_copy(beliefs[day], belief, STATES);
        mbs_discrete_predict(self->model, 0, belief);
    }
    for (size_t day = 0; day < FORECAST_DAYS; day++) {
        double lawn[OUTCOMES];
        mbs_discrete_expect(self->model, 0, belief, lawn);
        mbs_agent_append_value(agent, "forecast", belief[RAIN]);
        mbs_agent_append_value(agent, "forecast_wet", lawn[WET]);
        mbs_discrete_predict(self->model, 0, belief);
    }
    mbs_discrete_smooth(self->model, days, self->lawn, nullptr, (double *)beliefs);
    for (size_t day = 0; day < days; day++) {
        mbs_agent_append_value(agent, "smoothed", beliefs[day][RAIN]);
    }
}

static mbs_status refresh_series(mbs_agent *agent, void *state, mbs_error *error) {
    weather *self = state;
    MBS_TRY(parse_lawn(agent->setup.config.weather.lawn, self, error));
    set_model(&agent->setup.config, self->model);
    for (size_t i = 0; i < agent->series_count; i++) {
        agent->series[i].rows = 0;
    }
    for (size_t day = 0; day < self->days; day++) {
        const int32_t lawn = self->lawn[day];
        mbs_agent_append_value(agent, "wet", lawn == MBS_DISCRETE_UNOBSERVED ? NAN : (double)(lawn == WET));
    }
    record_inference(agent, self, MIN(self->days, (size_t)(agent->steps + ITERATIONS) / DAY_STEPS));
    agent->progress = (double)agent->steps / (double)(self->days * DAY_STEPS);
    return MBS_OK;
}

// Cycles a day's observation through wet, dry and unobserved. Day d is at x = d.
static void handle_touch(mbs_agent *agent, void *state, double x, double, bool is_drag) {
    const weather *self = state;
    char *text = agent->setup.config.weather.lawn;
    text[0] = '\0';
    for (size_t day = 0; day < self->days; day++) {
        const bool is_selected = !is_drag && round(x) == (double)day + 1;
        g_strlcat(text, day > 0 ? " " : "", MBS_PARAM_TEXT_SIZE);
        g_strlcat(text, lawn_tokens[(self->lawn[day] + 1 + is_selected) % (OUTCOMES + 1)], MBS_PARAM_TEXT_SIZE);
    }
}

static void finalize_run(mbs_agent *agent, void *state) {
    const size_t days = ((weather *)state)->days;
    const double surprise = mbs_agent_sum_series(agent, "surprise");
    double excess = 0;
    for (size_t day = 0; day < days; day++) {
        const double bound = *mbs_agent_row(agent, "surprise", (int64_t)day);
        const int64_t last_iteration = (int64_t)(day * DAY_STEPS + ITERATIONS);

        excess = fmax(excess, *mbs_agent_row(agent, "free_energy", last_iteration) - bound);
    }
    const double last = mbs_agent_add_measure(agent, "last_rain", *mbs_agent_row(agent, "filtered", -1));
    const double next = mbs_agent_add_measure(agent, "next_rain", *mbs_agent_row(agent, "forecast", 0));
    mbs_agent_add_measure(agent, "total_surprise", surprise);
    mbs_agent_add_measure(agent, "descent_excess", excess);
    mbs_agent_set_headline(agent, "The probability that it rained last night is %.2f, and of rain tonight %.2f.", last,
                           next);
    mbs_agent_append_detail(agent,
                            "For the first night, the filtered probability of rain is %.2f and the smoothed %.2f. The "
                            "total surprise is %.4f nats. On each day, %d descent steps brought the free energy within "
                            "%.1g nats of its lower bound, the surprise.",
                            *mbs_agent_row(agent, "filtered", 0), *mbs_agent_row(agent, "smoothed", 0), surprise,
                            ITERATIONS, excess);
}

const mbs_agent_kind mbs_weather_agent = {
    .name = "weather",
    .summary = "Did it rain? Inference as descent on free energy",
    .credit = "a hidden Markov model",
    .table = (const mbs_param_group[]){{mbs_weather_params}, {}},
    .creation_only_keys = (const char *const[]){nullptr},
    .ops = &(const mbs_agent_ops){.state_size = sizeof(weather),
                                  .init = init_state,
                                  .destroy = free_state,
                                  .step = run_step,
                                  .finalize = finalize_run,
                                  .refresh = refresh_series,
                                  .touch = handle_touch,
                                  .finishes_when_live = true},
};
