// Decoding calls for other stages, tests and benchmarks.
#pragma once

#include "mbsoup/decode.h"

// Returns the number of final frames that a decoding reads.
size_t mbs_decode_count_frames(const mbs_decode_config *config);

// Decodes one system's target from another's source. The histories must have equal lengths.
mbs_status mbs_decode_across(mbs_decode_input source, mbs_decode_input target, const mbs_simulation_spec *spec,
                             const mbs_decode_config *config, mbs_decoding *decoding, mbs_error *error);

// Computes the held-out r over the last `config->frames` frames, with no test; NaN if undefined.
mbs_status mbs_decode_score(mbs_decode_input input, const mbs_decode_config *config, double *r, mbs_error *error);
