// Descriptive statistics of a soup: motion, stationarity, dependence on initial conditions, the
// location of closed particles, and the blanket's persistence. See docs/experiment.md.
#pragma once

#include "mbsoup/blanket.h"
#include "mbsoup/core.h"
#include "mbsoup/soup.h"

// Motion statistics, averaged over frames.
typedef struct mbs_motion {
    double speed;    // The median over particles.
    double radius;   // Their median distance from the origin.
    double contacts; // Influences per particle per frame.
} mbs_motion;

// Measures the last `frames` frames of a soup's history, or as many as it has; NaN with none.
mbs_status mbs_motion_measure(const mbs_history *history, size_t frames, mbs_motion *motion, mbs_error *error);

// Compares the last quarter of a run with the previous quarter, and with a twin: the same particles
// from other initial conditions. Undefined values are NaN.
typedef struct mbs_census {
    double speed_drift, radius_drift; // Relative change between the two windows.
    // The difference of particles' mean radii from the twin's, divided by the difference from their
    // own in the previous window. About 1 if independent of the initial conditions.
    double position_memory;
    double chemistry_memory;     // The same for their mean q3.
    double closed_outer;         // The fraction of closed particles beyond the median radius.
    uint32_t closed_count;       // The number of closed particles.
    uint32_t closed_internal[2]; // The number that are internal under MBS_RULE_COPARENTS and MBS_RULE_SPM.
    // The fraction of the previous window's internal particles that remain internal.
    double internal_retained;
    // The fraction of them with no edge to or from a previously external particle.
    double internal_screened;
} mbs_census;

constexpr int MBS_CENSUS_MIN_FRAMES = 64;
