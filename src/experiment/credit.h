// Marks the credit of a setup whose dynamics differ from those of the credited original.
#pragma once

#include "mbsoup/experiment.h"

// Whether any setting of the dynamics differs, apart from time.frames.
bool mbs_setup_is_modified(const mbs_setup *setup, const mbs_setup *original);

// Adds or removes the suffix ", modified". A credit that the user has replaced is unchanged.
void mbs_setup_update_credit(mbs_setup *setup, const mbs_setup *original);
