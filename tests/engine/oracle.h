// A test oracle for the engine: the model in double precision, evaluated over all pairs.
#pragma once

#include "mbsoup/soup.h"

constexpr int ORACLE_STATE_COUNT = 7; // x, y, vx, vy, q1, q2, q3

// Returns the state's variables as rows of ORACLE_STATE_COUNT. Release with g_free.
double *oracle_pack_state(const mbs_soup_state *state);

// The time derivative at `variables`. Rates, closure and light come from `state`.
void oracle_compute_flow(const mbs_soup_config *config, const mbs_soup_state *state, const double *variables,
                         double *flow);
