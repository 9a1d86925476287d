// Scales, which map data values to page positions, and their ticks.
#pragma once

#include "plot/model.h"

#include <math.h>

typedef struct mbs_scale {
    double low, high; // data range, in log10 units if `log`; low < high
    double from, to;  // positions of `low` and `high`
    bool log;
} mbs_scale;

// The scale of an axis; the caller sets `from` and `to`.
mbs_scale mbs_make_axis_scale(const mbs_plot_axis *axis, const mbs_extent *extent);

// The scale that maps a panel's colour values to [0, 1].
mbs_scale mbs_make_colour_scale(const mbs_panel *panel);

// Maps a value to a position, clamped because cairo's coordinates are fixed-point. Propagates NaN.
static inline double mbs_scale_map_value(const mbs_scale *scale, double value) {
    constexpr double LIMIT = 2e4;
    const double fraction = ((scale->log ? log10(value) : value) - scale->low) / (scale->high - scale->low);
    const double position = scale->from + fraction * (scale->to - scale->from);
    return position > LIMIT ? LIMIT : position < -LIMIT ? -LIMIT : position;
}

double mbs_scale_unmap_position(const mbs_scale *scale, double position);

constexpr int MBS_MAX_TICKS = 64;

typedef struct mbs_tick {
    double position;
    const char *category; // the label, or nullptr to use `number`
    char number[32];
} mbs_tick;

typedef struct mbs_ticks {
    size_t count;
    mbs_tick items[MBS_MAX_TICKS];
} mbs_ticks;

// Computes ticks at round values about `spacing` apart, or at as many categories as fit.
void mbs_ticks_compute(const mbs_plot_axis *axis, const mbs_scale *scale, double spacing, mbs_ticks *ticks);

static inline const char *mbs_tick_get_label(const mbs_tick *tick) {
    return tick->category != nullptr ? tick->category : tick->number;
}
