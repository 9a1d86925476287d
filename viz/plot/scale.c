#include "plot/scale.h"

static void fit_data(const mbs_extent *extent, double *low, double *high) {
    *low = fmin(extent->low, extent->tight_low);
    *high = fmax(extent->high, extent->tight_high);
    if (*low > *high) {
        *low = 0;
        *high = 1;
        return;
    }
    const double margin = 0.05 * (*high - *low);
    // No margin below the baseline of bars, even if one has zero height.
    const bool on_baseline = extent->tight_low == extent->tight_high && *low == extent->tight_low;
    *low = on_baseline ? *low : fmin(*low, extent->low - margin);
    *high = fmax(*high, extent->high + margin);
}

mbs_scale mbs_make_axis_scale(const mbs_plot_axis *axis, const mbs_extent *extent) {
    mbs_scale scale = {.log = axis->log};
    fit_data(extent, &scale.low, &scale.high);
    if (axis->categories != nullptr) {
        scale.low = -0.5;
        scale.high = (double)mbs_count_categories(axis) - 0.5;
    }
    if (axis->min != 0 || axis->max != 0) {
        const double min = axis->log ? log10(axis->min) : axis->min;
        const double max = axis->log ? log10(axis->max) : axis->max;
        scale.low = isfinite(min) ? min : scale.low;
        scale.high = isfinite(max) ? max : scale.high;
    }
    // Keeps every difference finite.
    scale.low = CLAMP(scale.low, -1e300, 1e300);
    scale.high = CLAMP(scale.high, -1e300, 1e300);
    if (scale.high - scale.low <= 1e-12 * fabs(scale.low) + 1e-300) {
        const double padding = fmax(0.5, 0.05 * fabs(scale.low));
        scale.high = scale.low + padding;
        scale.low -= isnan(axis->max) ? 0 : padding;
    }
    return scale;
}

mbs_scale mbs_make_colour_scale(const mbs_panel *panel) {
    const mbs_colour_scale *colours = &panel->spec.colours;
    mbs_extent extent = panel->colours;
    if (colours->map == MBS_MAP_DIVERGING) {
        extent.tight_high = fmax(fmax(extent.tight_high, -extent.tight_low), 0);
        extent.tight_low = -extent.tight_high;
    }
    mbs_scale scale = mbs_make_axis_scale(&(mbs_plot_axis){.min = colours->min, .max = colours->max}, &extent);
    scale.to = 1;
    return scale;
}

double mbs_scale_unmap_position(const mbs_scale *scale, double position) {
    const double fraction = (position - scale->from) / (scale->to - scale->from);
    const double value = scale->low + fraction * (scale->high - scale->low);
    return scale->log ? pow(10, value) : value;
}

// The nearest of 1, 2 and 5 times a power of ten.
static double round_step(double raw_step) {
    const double power = pow(10, floor(log10(raw_step)));
    const double digit = raw_step / power;
    return power * (digit < 1.45 ? 1 : digit < 3.2 ? 2 : digit < 7.1 ? 5 : 10);
}

// Formats `value` to the precision of `step`, with a Unicode minus sign.
static void format_tick_label(double value, double step, char text[32]) {
    const int exponent = (int)floor(log10(step) + 1e-9);
    const double magnitude = fabs(value);
    const bool fixed_notation = exponent >= -5 && magnitude < 1e7;
    char format[16];
    if (magnitude < step / 2) {
        g_strlcpy(format, "%.0f", sizeof format);
    } else if (fixed_notation) {
        g_snprintf(format, sizeof format, "%%.%df", MAX(-exponent, 0));
    } else {
        g_snprintf(format, sizeof format, "%%.%dg", CLAMP((int)log10(magnitude / step) + 2, 1, 15));
    }
    char digits[24];
    g_snprintf(text, 32, "%s%s", value < -step / 2 ? "−" : "",
               g_ascii_formatd(digits, sizeof digits, format, magnitude < step / 2 ? 0 : magnitude));
}

static void add_tick(const mbs_scale *scale, double value, double step, mbs_ticks *ticks) {
    const double position = mbs_scale_map_value(scale, value);
    const bool inside =
        position >= fmin(scale->from, scale->to) - 0.01 && position <= fmax(scale->from, scale->to) + 0.01;
    if (inside && ticks->count < MBS_MAX_TICKS) {
        mbs_tick *tick = &ticks->items[ticks->count++];
        *tick = (mbs_tick){position};
        format_tick_label(value, step, tick->number);
    }
}

static void add_linear_ticks(const mbs_scale *scale, double target_count, bool integer_ticks, mbs_ticks *ticks) {
    const double low = scale->log ? pow(10, scale->low) : scale->low;
    const double high = scale->log ? pow(10, scale->high) : scale->high;
    double step = round_step((high - low) / target_count);
    // Prefers at least three ticks if they fit.
    if (target_count > 2.5 && floor(high / step) - ceil(low / step) < 2) {
        step = round_step(step / 2.2);
    }
    step = fmax(step, integer_ticks ? 1 : 0);
    const double first = floor(low / step);
    for (int i = 0; i < MBS_MAX_TICKS && (first + i - 1) * step <= high; i++) {
        add_tick(scale, (first + i) * step, step, ticks);
    }
}

static void add_log_ticks(const mbs_scale *scale, double target_count, mbs_ticks *ticks) {
    const double decades = scale->high - scale->low;
    const int stride = (int)ceil(decades / (1.9 * target_count));
    const bool subdivide = 2.2 * decades <= target_count || decades < 1.7;
    for (int decade = (int)floor(scale->low / stride) * stride; decade <= scale->high + 1e-9; decade += stride) {
        const double power = pow(10, decade);
        add_tick(scale, power, power, ticks);
        if (subdivide) {
            add_tick(scale, 2 * power, power, ticks);
            add_tick(scale, 5 * power, power, ticks);
        }
    }
}

static void add_category_ticks(const mbs_plot_axis *axis, const mbs_scale *scale, mbs_ticks *ticks) {
    constexpr double LINE_HEIGHT = 13;
    const size_t count = mbs_count_categories(axis);
    const double capacity = fmin(fabs(scale->to - scale->from) / LINE_HEIGHT, MBS_MAX_TICKS - 1);
    const size_t stride = (size_t)ceil((scale->high - scale->low) / fmax(capacity, 1));
    for (size_t i = 0; i < count && ticks->count < MBS_MAX_TICKS; i += stride) {
        if ((double)i >= scale->low && (double)i <= scale->high) {
            ticks->items[ticks->count++] = (mbs_tick){mbs_scale_map_value(scale, (double)i), axis->categories[i]};
        }
    }
}

void mbs_ticks_compute(const mbs_plot_axis *axis, const mbs_scale *scale, double spacing, mbs_ticks *ticks) {
    ticks->count = 0;
    const double target_count = CLAMP(fabs(scale->to - scale->from) / spacing, 2.5, 12);
    if (axis->hidden) {
        return;
    }
    if (axis->categories != nullptr) {
        add_category_ticks(axis, scale, ticks);
    } else if (scale->log && scale->high - scale->low >= 0.9) {
        add_log_ticks(scale, target_count, ticks);
    } else {
        add_linear_ticks(scale, target_count, axis->integer_ticks, ticks);
    }
}
