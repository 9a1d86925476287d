// x and w are independent standard normals, and y = MINOR_DEVIATION w + bend (x² − 1).
#include "numerics/steady_flow.h"

#include "core/random.h"

#include <glib.h>

#define REAL(field) MBS_PARAM_FIELD(REAL, mbs_flow_config, field)

static const mbs_param param_table[] = {
    {"flow.gradient", REAL(gradient), 0.4, 0, 1, "Rate of ascent along the gradient of the log density", nullptr, 0, 1},
    {"flow.noise", REAL(noise), 0.4, 0, 1,
     "Diffusion coefficient; the density is stationary if it equals flow.gradient", nullptr, 0, 1},
    {"flow.circulation", REAL(circulation), 0.6, -1, 1, "Rate of solenoidal flow along the density's contours", nullptr,
     -1, 1},
    {"flow.bend", REAL(bend), 0.3, -0.4, 0.4, "Curvature of the density's ridge", nullptr, -0.4, 0.4},
    {},
};

const mbs_param_group mbs_flow_params[] = {{param_table, 0}, {}};

constexpr int SUBSTEP_COUNT = 8;
constexpr double MINOR_DEVIATION = 0.6;
constexpr double TIME_STEP = 1.0 / 30 / SUBSTEP_COUNT;
// Diffusion alone would reach regions where the flow is too stiff for TIME_STEP.
constexpr double COORDINATE_LIMIT = 5;

static double compute_minor_coordinate(const mbs_flow_config *config, const double point[2]) {
    return (point[1] - config->bend * (point[0] * point[0] - 1)) / MINOR_DEVIATION;
}

double mbs_flow_compute_surprisal(const mbs_flow_config *config, const double point[2]) {
    const double w = compute_minor_coordinate(config, point);
    return (point[0] * point[0] + w * w) / 2 + log(2 * G_PI * MINOR_DEVIATION);
}

double mbs_flow_compute_entropy(void) {
    return 1 + log(2 * G_PI * MINOR_DEVIATION);
}

mbs_flow_velocity mbs_flow_compute_velocity(const mbs_flow_config *config, const double point[2]) {
    const double score_y = -compute_minor_coordinate(config, point) / MINOR_DEVIATION;
    const double score_x = -point[0] - 2 * config->bend * point[0] * score_y;
    return (mbs_flow_velocity){{config->gradient * score_x, config->gradient * score_y},
                               {config->circulation * score_y, -config->circulation * score_x}};
}

void mbs_flow_sample(const mbs_flow_config *config, uint64_t seed, size_t count, double *points) {
    mbs_random random = mbs_random_create_stream(seed, "flow start", 0);
    for (size_t i = 0; i < count; i++) {
        const double x = mbs_random_next_normal(&random);
        points[2 * i] = x;
        points[2 * i + 1] = MINOR_DEVIATION * mbs_random_next_normal(&random) + config->bend * (x * x - 1);
    }
}

// Heun's method. Euler's method spirals outwards, which would resemble diffusion.
static void advance_point(const mbs_flow_config *config, mbs_random *random, double point[2]) {
    const mbs_flow_velocity initial = mbs_flow_compute_velocity(config, point);
    double predictor[2];
    for (size_t i = 0; i < 2; i++) {
        point[i] += sqrt(2 * config->noise * TIME_STEP) * mbs_random_next_normal(random);
        predictor[i] = point[i] + TIME_STEP * (initial.gradient[i] + initial.circulation[i]);
    }
    const mbs_flow_velocity final = mbs_flow_compute_velocity(config, predictor);
    for (size_t i = 0; i < 2; i++) {
        point[i] +=
            TIME_STEP * (initial.gradient[i] + initial.circulation[i] + final.gradient[i] + final.circulation[i]) / 2;
        point[i] = CLAMP(point[i], -COORDINATE_LIMIT, COORDINATE_LIMIT);
    }
}

void mbs_flow_advance(const mbs_flow_config *config, uint64_t seed, uint64_t frame, size_t count, double *points) {
    mbs_random random = mbs_random_create_stream(seed, "flow noise", frame);
    for (size_t i = 0; i < SUBSTEP_COUNT * count; i++) {
        advance_point(config, &random, points + 2 * (i / SUBSTEP_COUNT));
    }
}
