// The soup's rows of the parameter table.
#include "model/config.h"

#include "core/elementary.h"
#include "model/model.h"

#include <glib.h>
#include <string.h>

#define INT(field) MBS_PARAM_FIELD(INT, mbs_soup_config, field)
#define REAL(field) MBS_PARAM_FIELD(REAL, mbs_soup_config, field)
#define CHOICE(field) MBS_PARAM_FIELD(CHOICE, mbs_soup_config, field)

static const char *const closures[] = {"all", "chemistry", nullptr};
static const char *const boundaries[] = {"well", "periodic", nullptr};
static const char *const samplings[] = {"every-step", "last-step", nullptr};
static const char *const rates[] = {"skewed", "uniform", nullptr};
static const char *const force_laws[] = {"friston", nullptr};
static const char *const integrators[] = {"euler", "leapfrog", nullptr};

const mbs_param mbs_soup_params[] = {
    {"soup.particles", INT(particles), 128, 1, 1e7, "Number of particles", nullptr, 16, 1024},
    {"soup.dimensions", INT(dimensions), 2, 2, 3, "Number of spatial dimensions"},
    {"soup.range", REAL(range), 1, 1e-6, 1e6, "Distance within which particles interact", nullptr, 0.5, 3},
    {"soup.noise", REAL(noise), 1, 0, 1000, "Noise amplitude on every state", nullptr, 0, 4},
    {"soup.closure", CHOICE(closure), MBS_CLOSURE_ALL, 0, 0, "Which interactions a closed particle does not transmit",
     closures},
    {"soup.closed", REAL(closed_fraction), 1.0 / 3, 0, 1, "Probability that a particle is initially closed", nullptr, 0,
     1},
    {"soup.boundary", CHOICE(boundary), MBS_BOUNDARY_WELL, 0, 0, "Boundary condition", boundaries},
    {"soup.well", REAL(well), MBS_AUTO, 0, 1000, "Stiffness of the quadratic well; auto is (128 / N)^(2 / dimensions)",
     nullptr, 0, 4},
    {"soup.spread", REAL(spread), MBS_AUTO, 0, 1e5,
     "Standard deviation of the initial positions in a well; auto is 4 (N / 128)^(1 / dimensions)"},
    {"soup.density", REAL(density), 1, 1e-12, 1e12, "Particles per unit area or volume of a periodic box"},
    {"soup.sampling", CHOICE(sampling), MBS_SAMPLING_EVERY_STEP, 0, 0,
     "Which steps of a frame count towards its influences", samplings},

    {"chemistry.base", REAL(base), 32, 0, 1000, "Rayleigh number in the dark", nullptr, 0, 48},
    {"chemistry.sigma", REAL(sigma), 10, 0, 1000, "Prandtl number of the Lorenz system", nullptr, 0, 20},
    {"chemistry.beta", REAL(beta), 8.0 / 3, 0, 1000, "Decay rate of q3 in the Lorenz system", nullptr, 0, 6},
    {"chemistry.light", REAL(light), 0, 0, 1000, "Gain of the light stimulus at x > 2.5 on the Rayleigh number",
     nullptr, 0, 16},
    {"chemistry.mix", REAL(mix), 0.125, -100, 100, "Fraction of the neighbours' chemistry added to a particle's own",
     nullptr, 0, 0.25},
    {"chemistry.rayleigh", REAL(rayleigh), 1, -100, 100, "Gain of the neighbours' q1 on the Rayleigh number", nullptr,
     0, 2},
    {"chemistry.drive1", REAL(drive1), 0, -100, 100, "Gain of the neighbours' q1 on q1", nullptr, 0, 2},
    {"chemistry.drive23", REAL(drive23), 0, -100, 100, "Gain of the neighbours' q2 and q3 on q2 and q3", nullptr, 0, 1},
    {"chemistry.diffusion", REAL(diffusion), 0, 0, 1e4, "Rate of chemical diffusion between neighbours", nullptr, 0,
     96},
    {"chemistry.rates", CHOICE(rates), MBS_RATES_SKEWED, 0, 0,
     "Distribution of rates: 1 - exp(-4U), or rate_min + rate_spread U", rates},
    {"chemistry.rate_min", REAL(rate_min), 0.4, 0, 100, "Minimum of the uniform rates", nullptr, 0, 1},
    {"chemistry.rate_spread", REAL(rate_spread), 0.1, 0, 100, "Width of the uniform rates", nullptr, 0, 1},

    {"force.law", CHOICE(force_law), 0, 0, 0, "The built-in force; a [model] section can state another", force_laws},
    {"force.component", INT(component), 3, 1, 3, "Which of q1, q2 and q3 must match for a bond"},
    {"force.gain", REAL(gain), 8, -1000, 1000, "Attraction between matching particles", nullptr, 0, 12},
    {"force.decay", REAL(decay), 2, 0, 1000, "Decay rate of attraction with chemical mismatch", nullptr, 0, 4},
    {"force.offset", REAL(offset), 2, -1000, 1000, "Repulsion between all particles in range", nullptr, 0, 8},
    {"force.swell", REAL(swell), 0, -10, 10, "Gain of q3 on the hard-core repulsion", nullptr, 0, 0.5},
    {"force.friction", REAL(friction), 8, 0, 1e4, "Decay rate of the velocity", nullptr, 0, 32},
    {"force.motility", REAL(motility), 0, -1, 1, "Gain of q3 on a particle's mobility", nullptr, 0, 0.05},

    {"time.frames", INT(frames), 2048, 0, 2e9, "Length of the run, in frames"},
    {"time.frame", REAL(frame), 1.0 / 32, 1e-9, 1000, "Duration of a frame, in model time"},
    {"time.substeps", INT(substeps), 16, 1, 65536, "Integration steps per frame"},
    {"time.integrator", CHOICE(integrator), MBS_INTEGRATOR_EULER, 0, 0, "Integration method", integrators},
    {},
};

static_assert(G_N_ELEMENTS(mbs_soup_params) <= 64, "mbs_model.used_settings has one bit per row");

static const mbs_param_group param_table[] = {{mbs_soup_params, 0}, {}};

mbs_soup_config mbs_soup_get_default_config(void) {
    mbs_soup_config config = {};
    mbs_params_reset(param_table, &config);
    return config;
}

// The side of a square or cube. Newton's method gives the same bits everywhere, and cbrt does not.
static double compute_side_length(const mbs_soup_config *config, double volume) {
    if (config->dimensions != 3) {
        return sqrt(volume);
    }
    double side = mbs_exp(mbs_log(volume) / 3);
    return side - (side - volume / (side * side)) / 3;
}

double mbs_soup_get_initial_spread(const mbs_soup_config *config) {
    return isnan(config->spread) ? 4 * compute_side_length(config, config->particles / 128.0) : config->spread;
}

double mbs_soup_get_box_size(const mbs_soup_config *config) {
    // Rounded to single precision, so that it equals the box size of an mbs_frame exactly.
    return config->boundary == MBS_BOUNDARY_PERIODIC
               ? (float)compute_side_length(config, config->particles / config->density)
               : 0;
}

double mbs_soup_get_well_stiffness(const mbs_soup_config *config) {
    if (config->boundary == MBS_BOUNDARY_PERIODIC) {
        return 0;
    }
    if (!isnan(config->well)) {
        return config->well;
    }
    const double ratio = 128.0 / config->particles;
    return config->dimensions == 3 ? compute_side_length(config, ratio * ratio) : ratio;
}

double mbs_soup_estimate_influence_count(const mbs_soup_config *config) {
    const double count = config->particles;
    const bool is_spatial = config->dimensions == 3;
    const double volume = config->range * config->range * (is_spatial ? 4.19 * config->range : 3.14);
    // The mean density of a normal distribution, at its own samples.
    const double width = 2 * sqrt(M_PI) * mbs_soup_get_initial_spread(config);
    const double density = config->boundary == MBS_BOUNDARY_PERIODIC
                               ? config->density
                               : count / (width * width * (is_spatial ? width : 1));
    return count * fmin(count, volume * density);
}

bool mbs_soup_is_interpreted(const mbs_soup_config *config) {
    return config->model.text[0] != '\0' || config->dimensions != 2 || config->range != 1;
}

double mbs_apply_minimum_image(double box_size, double difference) {
    return box_size > 0 ? difference - box_size * rint(difference / box_size) : difference;
}
