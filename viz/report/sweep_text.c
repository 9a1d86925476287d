#include "report/sweep_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

constexpr size_t MAX_LISTED_CONDITIONS = 24;

static const char *get_plural_suffix(uint64_t count) {
    return count == 1 ? "" : "s";
}

char *mbs_sweep_format_headline(const mbs_sweep_summary *summary) {
    const mbs_sweep_plan *plan = summary->plan;
    GString *text = g_string_new(nullptr);
    if (summary->finished_count < plan->row_count) {
        g_string_printf(text, "Unfinished, with %" PRIu64 " of ", summary->finished_count);
    }
    g_string_append_printf(text, "%" PRIu64 " experiment%s: %zu condition%s with %" PRIu64 " seed%s.", plan->row_count,
                           get_plural_suffix(plan->row_count), plan->condition_count,
                           get_plural_suffix(plan->condition_count), plan->seed_count,
                           get_plural_suffix(plan->seed_count));
    if (summary->diverged_count > 0) {
        g_string_append_printf(text, " %" PRIu64 " diverged.", summary->diverged_count);
    }
    return g_string_free(text, FALSE);
}

char *mbs_sweep_format_missing_measure(const mbs_sweep_measure *measure) {
    return measure->suggestion != nullptr ? g_strdup_printf("No experiment has a value for %s; did you mean %s?",
                                                            measure->name, measure->suggestion)
                                          : g_strdup_printf("No experiment has a value for %s.", measure->name);
}

// Gives two significant figures of the interval's width, or else three of the mean.
static int select_decimals(const mbs_sweep_statistic *value) {
    const double width = value->high - value->low;
    if (width > 0) {
        return (int)CLAMP(1 - floor(log10(width)), 0, 8);
    }
    return value->mean == floor(value->mean) ? 0 : (int)CLAMP(2 - floor(log10(fabs(value->mean))), 0, 8);
}

char *mbs_sweep_format_statistic(const mbs_sweep_summary *summary, const mbs_sweep_measure *measure, size_t condition) {
    mbs_sweep_statistic value = measure->statistics[condition];
    if (value.count == 0) {
        return g_strdup("no results");
    }
    const double scale = measure->is_proportion ? 100 : 1;
    value.mean *= scale;
    value.low *= scale;
    value.high *= scale;
    const int decimals = select_decimals(&value);
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%.*f%s", decimals, value.mean, measure->is_proportion ? "%" : "");
    if (value.high > value.low) {
        g_string_append_printf(text, " (%.*f to %.*f)", decimals, value.low, decimals, value.high);
    }
    if (value.count < summary->plan->seed_count) {
        g_string_append_printf(text, ", n = %" PRIu64, value.count);
    }
    return g_string_free(text, FALSE);
}

static void append_measure(GString *text, const mbs_sweep_summary *summary, const mbs_sweep_measure *measure) {
    const mbs_sweep_plan *plan = summary->plan;
    if (measure->total.count == 0) {
        g_autofree char *message = mbs_sweep_format_missing_measure(measure);
        g_string_append_printf(text, "\n%s\n", message);
        return;
    }
    if (plan->condition_count > MAX_LISTED_CONDITIONS) {
        return;
    }
    g_auto(GStrv) names = g_new0(char *, plan->condition_count + 1);
    int width = 0;
    for (size_t condition = 0; condition < plan->condition_count; condition++) {
        names[condition] = mbs_sweep_plan_format_condition(plan, condition, 0);
        width = MAX(width, (int)strlen(names[condition]));
    }
    g_string_append_printf(text, "\n%s\n", measure->label);
    for (size_t condition = 0; condition < plan->condition_count; condition++) {
        if (measure->statistics[condition].count > 0) {
            g_autofree char *statistic = mbs_sweep_format_statistic(summary, measure, condition);
            g_string_append_printf(text, "  %-*s%s\n", width > 0 ? width + 3 : 0, names[condition], statistic);
        }
    }
}

char *mbs_sweep_format_summary(const mbs_sweep_summary *summary) {
    GString *text = g_string_new(mbs_sweep_get_string(summary->plan->metadata, "summary"));
    g_autofree char *headline = mbs_sweep_format_headline(summary);
    g_string_append_printf(text, "%s%s\n", text->len > 0 ? "\n" : "", headline);
    if (summary->plan->condition_count <= MAX_LISTED_CONDITIONS) {
        g_string_append(text, "Means and proportions are over the seeds, with 95% confidence intervals.\n");
    }
    for (size_t m = 0; m < summary->measure_count; m++) {
        append_measure(text, summary, &summary->measures[m]);
    }
    return g_string_free(text, FALSE);
}
