// The Jacobian of a soup's noise-free flow, by symbolic differentiation of its model.
#pragma once

#include "model/model.h"

typedef struct mbs_soup_jacobian mbs_soup_jacobian;

// `config` must outlive the result.
// @return MBS_NOT_APPLICABLE if the derivatives exceed MBS_MAX_NODES.
mbs_status mbs_soup_jacobian_create(const mbs_soup_config *config, mbs_soup_jacobian **jacobian, mbs_error *error);

void mbs_soup_jacobian_destroy(mbs_soup_jacobian *jacobian);

// The number of variables of a particle, in the order of mbs_soup_compute_flow.
uint32_t mbs_soup_jacobian_get_width(const mbs_soup_jacobian *jacobian);

// Adds the derivatives of the flow of `particle` with respect to its own variables to the block
// `diagonal`, and with respect to those of neighbours[k] to block k of `coupling`. Entry
// [a * width + b] of a block differentiates flow a by variable b. The `count` neighbours must include
// every particle that influences it, and `constants` has a row for each particle.
void mbs_soup_jacobian_add(mbs_soup_jacobian *jacobian, const float *constants, const mbs_frame *frame,
                           uint32_t particle, const uint32_t *neighbours, size_t count, double *diagonal,
                           double *coupling);
