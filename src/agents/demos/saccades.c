// Saccades: the eye moves to the location of highest salience (expected posterior precision).
#include "agents/demos/arm.h"
#include "agents/demos/face.h"

// The hidden states are the gaze and one logit per face. The hidden cause is the saccade target.
constexpr int STATES = 2 + MBS_FACE_COUNT;
constexpr int FIXATION_STEPS = 16;
constexpr int GRID_SIDE = 32;
constexpr int LOCATIONS = GRID_SIDE * GRID_SIDE;
constexpr int MAX_LISTED_BELIEFS = 16;
constexpr int IMAGE_STRIDE = 3;
constexpr int IMAGE_SIDE = MBS_FACE_SIDE / IMAGE_STRIDE + 1;

const mbs_param mbs_saccades_params[] = {
    {"saccades.fixations", MBS_AGENT_PARAM(INT, saccades.fixations), 8, 1, 256,
     "Number of fixations, of 16 steps each"},
    {"saccades.face", MBS_AGENT_PARAM(CHOICE, saccades.face), MBS_FACE_UPRIGHT, 0, 0, "Which face the world shows",
     mbs_face_names},
    {},
};

typedef struct saccades {
    const mbs_agent_config *config;
    double target[2];
    double inhibition[LOCATIONS]; // of return
    mbs_faces faces;
    int displayed_face; // 1 + the index of the face in `image`
    double image[IMAGE_SIDE * IMAGE_SIDE];
} saccades;

static void evaluate_world(void *context, const mbs_filter_point *point) {
    saccades *self = context;
    for (size_t i = 0; i < 2; i++) {
        point->flow[i] = point->action[i] - point->state[i] / 16;
        point->sensation[i] = point->state[i];
    }
    mbs_faces_sample(&self->faces, point->state);
    mbs_vector_copy(point->sensation + 2, self->faces.retinas[self->config->saccades.face], MBS_RETINA_SIZE);
}

static void evaluate_model(void *context, const mbs_filter_point *point) {
    saccades *self = context;
    const double *logits = point->state + 2;
    for (size_t i = 0; i < 2; i++) {
        point->flow[i] = (point->cause[i] - point->state[i]) / 4;
        point->sensation[i] = point->state[i];
        point->expected_cause[i] = self->target[i];
    }
    double probabilities[MBS_FACE_COUNT];
    mbs_vector_copy(probabilities, logits, MBS_FACE_COUNT);
    const double total = exp(mbs_apply_softmax(probabilities, MBS_FACE_COUNT));
    mbs_faces_sample(&self->faces, point->state);
    for (size_t f = 0; f < MBS_FACE_COUNT; f++) {
        point->flow[2 + f] = 1 - total - logits[f] / 128;
        mbs_vector_add_scaled(point->sensation + 2, probabilities[f], self->faces.retinas[f], MBS_RETINA_SIZE);
    }
}

static mbs_status init_state(mbs_agent *agent, void *state, mbs_error *error) {
    saccades *self = state;
    self->config = &agent->setup.config;
    mbs_faces_render(&self->faces);
    const mbs_filter_model model = {2,       0,   2, 2 + MBS_RETINA_SIZE, STATES, 2, evaluate_world, evaluate_model,
                                    nullptr, self};
    MBS_TRY(mbs_filter_create(&model, &agent->work->filter, error));
    mbs_filter *filter = agent->work->filter;
    mbs_vector_fill(filter->belief + 2, MBS_FACE_COUNT, -log(MBS_FACE_COUNT));
    mbs_vector_fill(filter->motion_precision, STATES, exp(8));
    mbs_vector_fill(filter->cause_precision, 2, exp(16));
    mbs_set_sensory_precision(filter, 0, 2, MBS_ON, 8, true);
    return MBS_OK;
}

static void get_grid_location(size_t index, double location[2]) {
    const size_t cell[] = {index / GRID_SIDE, index % GRID_SIDE};
    for (size_t i = 0; i < 2; i++) {
        location[i] = MBS_FACE_HALF_WIDTH * (2 * (double)cell[i] / (GRID_SIDE - 1) - 1);
    }
}

static void choose_target(mbs_agent *agent, saccades *self) {
    double fictive_belief[STATES + 2];
    double salience[LOCATIONS];
    double priority[LOCATIONS];
    double minimum = INFINITY;
    mbs_vector_copy(fictive_belief, agent->work->filter->belief, STATES + 2);
    for (size_t i = 0; i < LOCATIONS; i++) {
        get_grid_location(i, fictive_belief);
        salience[i] = mbs_filter_certainty(agent->work->filter, fictive_belief);
        minimum = fmin(minimum, salience[i]);
    }
    for (size_t i = 0; i < LOCATIONS; i++) {
        salience[i] -= minimum;
        priority[i] = salience[i] * (1 - self->inhibition[i]);
    }
    get_grid_location(mbs_vector_find_argmax(priority, LOCATIONS), self->target);
    for (size_t i = 0; i < LOCATIONS; i++) {
        double location[2];
        get_grid_location(i, location);
        const double distance = hypot(location[0] - self->target[0], location[1] - self->target[1]);
        self->inhibition[i] = self->inhibition[i] / 2 + exp(-pow(distance * 8 / MBS_FACE_HALF_WIDTH, 2) / 2);
    }
    mbs_agent_append_row(agent, "next_target", 2, self->target);
    mbs_agent_set_series(agent, "salience", GRID_SIDE, GRID_SIDE, salience);
}

static mbs_status run_step(mbs_agent *agent, void *state, mbs_error *error) {
    saccades *self = state;
    mbs_filter *filter = agent->work->filter;
    mbs_set_sensory_precision(filter, 2, MBS_RETINA_SIZE, self->config->vision, 4, false);
    MBS_TRY(mbs_filter_step(filter, error));
    double probabilities[MBS_FACE_COUNT];
    mbs_vector_copy(probabilities, filter->belief + 2, MBS_FACE_COUNT);
    mbs_apply_softmax(probabilities, MBS_FACE_COUNT);
    mbs_agent_append_row(agent, "gaze", 2, filter->world);
    mbs_agent_append_row(agent, "action", 2, filter->action);
    mbs_agent_append_row(agent, "belief", MBS_FACE_COUNT, probabilities);
    mbs_agent_append_row(agent, "prediction_error", 2,
                         (const double[]){mbs_filter_get_error_norm(filter, 0, 2),
                                          mbs_filter_get_error_norm(filter, 2, MBS_RETINA_SIZE)});
    mbs_agent_append_row(agent, "sensory_precision", 2,
                         (const double[]){filter->sense_precision[0], filter->sense_precision[2]});
    mbs_agent_append_value(agent, "free_energy", filter->free_energy);
    mbs_agent_set_display_series(agent, "retina", MBS_RETINA_SIDE, MBS_RETINA_SIDE, filter->sensation + 2);
    if (agent->steps % FIXATION_STEPS == 0) {
        mbs_agent_append_row(agent, "fixation", 2, filter->world);
        mbs_agent_append_row(agent, "fixation_belief", MBS_FACE_COUNT, probabilities);
        choose_target(agent, self);
        mbs_filter_reset_derivatives(filter);
    }
    agent->progress = (double)agent->steps / (FIXATION_STEPS * self->config->saccades.fixations);
    return MBS_OK;
}

static mbs_status refresh_series(mbs_agent *agent, void *state, mbs_error *) {
    saccades *self = state;
    const int face = (int)self->config->saccades.face;
    if (self->displayed_face != face + 1) {
        self->displayed_face = face + 1;
        for (int i = 0; i < IMAGE_SIDE * IMAGE_SIDE; i++) {
            self->image[i] = self->faces.pixels[i / IMAGE_SIDE * IMAGE_STRIDE][i % IMAGE_SIDE * IMAGE_STRIDE][face];
        }
        mbs_agent_set_display_series(agent, "face", IMAGE_SIDE, IMAGE_SIDE, self->image);
    }
    return MBS_OK;
}

static void handle_touch(mbs_agent *agent, void *, double, double, bool is_drag) {
    mbs_face *face = &agent->setup.config.saccades.face;
    *face = is_drag ? *face : (*face + 1) % MBS_FACE_COUNT;
}

static void finalize_run(mbs_agent *agent, void *) {
    const mbs_face face = agent->setup.config.saccades.face;
    const mbs_agent_series *beliefs = mbs_agent_find_series(agent, "fixation_belief");
    const double last = mbs_agent_row(agent, "fixation_belief", -1)[face];
    double minimum = 1;
    mbs_agent_append_detail(agent, "Posterior probability of that face after each fixation:");
    for (size_t i = 0; i < beliefs->rows; i++) {
        const double belief = beliefs->values[i * MBS_FACE_COUNT + (size_t)face];
        minimum = fmin(minimum, belief);
        if (i < MAX_LISTED_BELIEFS) {
            mbs_agent_append_detail(agent, "%s %.2f", i > 0 ? "," : "", belief);
        }
    }
    mbs_agent_append_detail(agent,
                            "%s. The agent samples one small patch at a time, and next fixates the "
                            "location of highest salience.",
                            beliefs->rows > MAX_LISTED_BELIEFS ? ", and so on" : "");
    mbs_agent_add_measure(agent, "first_belief", beliefs->values[face]);
    mbs_agent_add_measure(agent, "least_belief", minimum);
    mbs_agent_add_measure(agent, "final_belief", last);
    mbs_agent_set_headline(agent, "The agent %s the %s face.", last > 0.5 ? "recognised" : "did not recognise",
                           mbs_face_names[face]);
}

const mbs_agent_kind mbs_saccades_agent = {
    .name = "saccades",
    .summary = "Saccades test hypotheses about a face",
    .credit = "after SPM's ADEM_salience, with a drawn face",
    .table = (const mbs_param_group[]){{mbs_saccades_params}, {mbs_vision_params}, {}},
    .creation_only_keys = (const char *const[]){nullptr},
    .ops = &(const mbs_agent_ops){.state_size = sizeof(saccades),
                                  .init = init_state,

                                  .step = run_step,
                                  .finalize = finalize_run,
                                  .refresh = refresh_series,
                                  .touch = handle_touch},
};
