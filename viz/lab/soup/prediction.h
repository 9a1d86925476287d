// The live decoder's ghosts: where the internal states predict that the external particles are.
#pragma once

#include "lab/soup/view_plugin.h"

extern const mbs_view_plugin mbs_prediction_plugin;

// A ghost starts where its particle was this many frames ago, and moves as predicted.
constexpr int MBS_GHOST_FRAMES = 24;

// Its offset from the particle is magnified, because particles move less than their own size.
constexpr int MBS_GHOST_MAGNIFICATION = 3;

// Returns each ghost's position, laid out as the frame's, with NaN for a particle that is not
// predicted; or nullptr if the decoder predicts no motion. Free with g_free.
float *mbs_prediction_compute_ghosts(const mbs_view *view);
