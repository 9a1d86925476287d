#include "engine/oracle.h"

#include <glib.h>

double *oracle_pack_state(const mbs_soup_state *state) {
    double *variables = g_new(double, ORACLE_STATE_COUNT * state->particle_count);
    for (size_t i = 0; i < state->particle_count; i++) {
        double *row = variables + ORACLE_STATE_COUNT * i;
        for (size_t d = 0; d < 2; d++) {
            row[d] = state->position[2 * i + d];
            row[2 + d] = state->velocity[2 * i + d];
        }
        for (size_t c = 0; c < 3; c++) {
            row[4 + c] = state->chemistry[3 * i + c];
        }
    }
    return variables;
}

typedef struct neighbour_sums {
    double force[2], chemistry[3], difference[3];
} neighbour_sums;

static neighbour_sums sum_neighbours(const mbs_soup_config *config, const mbs_soup_state *state,
                                     const double *variables, size_t i) {
    const double box_size = mbs_soup_get_box_size(config);
    const double *own = variables + ORACLE_STATE_COUNT * i;
    neighbour_sums sum = {};
    for (size_t j = 0; j < state->particle_count; j++) {
        const double *other = variables + ORACLE_STATE_COUNT * j;
        const double dx = mbs_apply_minimum_image(box_size, other[0] - own[0]);
        const double dy = mbs_apply_minimum_image(box_size, other[1] - own[1]);
        const double r = sqrt(dx * dx + dy * dy);
        if (j == i || r >= 1 || (state->closed[j] && config->closure == MBS_CLOSURE_ALL)) {
            continue;
        }
        const double mismatch = fabs(other[3 + config->component] - own[3 + config->component]);
        const double g = config->gain * exp(-config->decay * mismatch) - config->offset;
        const double rho = exp(config->swell * ((own[6] + other[6]) / 2 - 27) / 9);
        sum.force[0] += dx * (g / (r * r) - rho / (r * r * r));
        sum.force[1] += dy * (g / (r * r) - rho / (r * r * r));
        for (size_t c = 0; c < 3 && !state->closed[j]; c++) {
            sum.chemistry[c] += other[4 + c];
            sum.difference[c] += other[4 + c] - own[4 + c];
        }
    }
    return sum;
}

void oracle_compute_flow(const mbs_soup_config *config, const mbs_soup_state *state, const double *variables,
                         double *flow) {
    for (size_t i = 0; i < state->particle_count; i++) {
        const double *own = variables + ORACLE_STATE_COUNT * i;
        double *f = flow + ORACLE_STATE_COUNT * i;
        const neighbour_sums sum = sum_neighbours(config, state, variables, i);
        const double *s = sum.chemistry;
        for (size_t d = 0; d < 2; d++) {
            f[d] = own[2 + d] * (1 + config->motility * own[6]);
            f[2 + d] = 32 * sum.force[d] - 8 * own[2 + d] - mbs_soup_get_well_stiffness(config) * own[d];
        }
        const double u1 = own[4] + config->mix * s[0];
        const double u2 = own[5] + config->mix * s[1];
        const double u3 = own[6] + config->mix * s[2];
        const bool is_lit = mbs_apply_minimum_image(mbs_soup_get_box_size(config), own[0]) > 2.5;
        const double base = config->base + (is_lit ? config->light * state->light[1] : 0);
        f[4] = 10 * (u2 - u1) + config->drive1 * s[0];
        f[5] = (base + config->rayleigh * s[0]) * u1 - u2 - u1 * u3 + config->drive23 * s[1];
        f[6] = u1 * u2 - 8.0 / 3 * u3 + config->drive23 * s[2];
        for (size_t c = 0; c < 3; c++) {
            f[4 + c] = state->rate[i] * (f[4 + c] + config->diffusion * sum.difference[c]);
        }
    }
}
