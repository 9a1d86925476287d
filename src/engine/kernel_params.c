// Derives the kernel's constants from mbs_soup_config.
#include "engine/engine.h"

// soup.noise is defined at the time step of the published model.
constexpr double PUBLISHED_STEP = 1.0 / 512;

// Packed positions resolve about 1/1024 of the interaction range. A periodic box spans an integer
// number of their periods.
static double compute_packing_scale(double box_size) {
    return box_size > 0 ? 65536 * fmax(1, floor(box_size / 64)) / box_size : 1024;
}

// Callers include a margin of 2 in `length`: packing changes a distance by less than 1.5.
static int32_t square_packed_length(double length) {
    return (int32_t)(length * length);
}

mbs_kernel_params mbs_kernel_params_compute(const mbs_soup_config *config) {
    const double time_step = config->frame / config->substeps;
    const double box_size = mbs_soup_get_box_size(config);
    return (mbs_kernel_params){
        .base = (float)config->base,
        .mix = (float)config->mix,
        .rayleigh = (float)config->rayleigh,
        .drive1 = (float)config->drive1,
        .drive23 = (float)config->drive23,
        .diffusion = (float)config->diffusion,
        .sigma = (float)config->sigma,
        .beta = (float)config->beta,
        .friction = (float)config->friction,
        .motility = (float)config->motility,
        .time_step = (float)time_step,
        .noise_scale = (float)(config->noise * sqrt(time_step * PUBLISHED_STEP)),
        .well = (float)mbs_soup_get_well_stiffness(config),
        .component = (uint32_t)config->component - 1,

        .has_mixing = config->mix != 0 || config->rayleigh != 0,
        .has_drive = config->drive1 != 0 || config->drive23 != 0,
        .has_diffusion = config->diffusion != 0,
        .closed_exert_force = config->closure == MBS_CLOSURE_CHEMISTRY,
        .leapfrog = config->integrator == MBS_INTEGRATOR_LEAPFROG,
        .box_size = box_size,
        .packing_scale = compute_packing_scale(box_size),
    };
}

void mbs_kernel_params_set_ranges(mbs_kernel_params *params, double search_range, double max_displacement) {
    params->search_range = search_range;
    params->range2 = square_packed_length(search_range * params->packing_scale + 2);
    params->max_displacement2 = square_packed_length(max_displacement * params->packing_scale - 2);
}
