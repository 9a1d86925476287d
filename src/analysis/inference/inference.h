// Runs the stage `inference` on a history.
#pragma once

#include "mbsoup/gaussian.h"

// Calls mbs_inference_fit on the most recent frames of `history`.
mbs_status mbs_inference_run(const mbs_history *history, const mbs_blanket *blanket, const mbs_inference_config *config,
                             mbs_inference *inference, mbs_error *error);

// Computes the energy of further samples of the same states under a fitted model.
// mbs_samples_read_history reads such samples, given the model's selection.
mbs_status mbs_inference_compute_energy(const mbs_inference *inference, const mbs_samples *samples,
                                        mbs_energy_series *series, mbs_error *error);

// Accepts a zeroed struct.
void mbs_energy_series_free(mbs_energy_series *series);
