#include "sweep/lists.h"

#include "core/fail.h"
#include "core/text.h"
#include "io/text_file.h"

#include <inttypes.h>
#include <string.h>

static mbs_status add_item(GPtrArray *items, const char *text, size_t length, mbs_error *error) {
    if (items->len == MBS_SWEEP_MAX_CONDITIONS) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a list can have at most %d values", MBS_SWEEP_MAX_CONDITIONS);
    }
    g_ptr_array_add(items, g_strndup(text, length));
    return MBS_OK;
}

// "0,5, 1,5" and "1,000" would otherwise pass as lists of other numbers.
static bool has_comma_in_number(const char *text) {
    return g_regex_match_simple("\\d,0\\d", text, 0, 0) ||
           (g_regex_match_simple("\\d,\\d", text, 0, 0) && g_regex_match_simple(",\\s+\\S", text, 0, 0));
}

mbs_status mbs_sweep_split_list(const char *text, GPtrArray *items, mbs_error *error) {
    if (has_comma_in_number(text)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "'%.80s' seems to have a comma inside a number; write numbers with a point "
                        "and no commas, and put a comma and a space between them",
                        text);
    }
    for (const char *rest = text; *rest != '\0'; rest += strspn(rest, ",")) {
        const size_t span = strcspn(rest, ",");
        size_t length = span;
        const char *item = mbs_text_trim(rest, &length);
        if (length > 0) {
            MBS_TRY(add_item(items, item, length, error));
        }
        rest += span;
    }
    return items->len > 0 ? MBS_OK : MBS_FAIL(error, MBS_BAD_INPUT, "the list is empty");
}

typedef struct number_range {
    double first, last, step;
    bool is_geometric;
} number_range;

static bool parse_match_group(const GMatchInfo *match, int group, double *number) {
    g_autofree char *text = g_match_info_fetch(match, group);
    return mbs_parse_number(text, number);
}

static mbs_status parse_range(const char *text, number_range *result, mbs_error *error) {
    g_autoptr(GRegex) pattern = g_regex_new("^(\\S*?\\d)\\s*\\.\\.\\s*([^.\\s]\\S*)(?:\\s+(by|times)\\s+(\\S+))?$",
                                            G_REGEX_CASELESS, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    *result = (number_range){.step = 1};
    const bool matched = g_regex_match(pattern, text, 0, &match);
    const bool has_step = g_match_info_get_match_count(match) > 3;
    if (!matched || !parse_match_group(match, 1, &result->first) || !parse_match_group(match, 2, &result->last) ||
        (has_step ? !parse_match_group(match, 4, &result->step)
                  : result->first != floor(result->first) || result->last != floor(result->last))) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "'%.80s' is not a range; write one as 1..8, 0..1 by 0.25 or 1..64 times 2", text);
    }
    g_autofree char *keyword = has_step ? g_match_info_fetch(match, 3) : g_strdup("by");
    result->is_geometric = g_ascii_strcasecmp(keyword, "times") == 0;
    if (result->last < result->first ||
        (result->is_geometric ? result->first <= 0 || result->step <= 1 : result->step <= 0)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the range '%.80s' must be increasing", text);
    }
    return MBS_OK;
}

static mbs_status expand_range(const char *text, GPtrArray *items, mbs_error *error) {
    number_range range;
    MBS_TRY(parse_range(text, &range, error));
    const double tolerance = 1e-9 * (range.is_geometric ? range.last : range.step);
    double value = range.first;
    for (size_t steps = 1; value <= range.last + tolerance; steps++) {
        // Rounds so that three steps of 0.1 give "0.3".
        char number[MBS_NUMBER_TEXT_SIZE];
        g_ascii_formatd(number, sizeof number, "%.12g", !range.is_geometric && fabs(value) < tolerance ? 0 : value);
        MBS_TRY(add_item(items, number, strlen(number), error));
        value = range.is_geometric ? value * range.step : range.first + (double)steps * range.step;
    }
    return MBS_OK;
}

mbs_status mbs_sweep_expand_list(const char *text, GPtrArray *items, mbs_error *error) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    MBS_TRY(mbs_sweep_split_list(text, parts, error));
    for (size_t i = 0; i < parts->len; i++) {
        const char *part = parts->pdata[i];
        MBS_TRY(strstr(part, "..") != nullptr ? expand_range(part, items, error)
                                              : add_item(items, part, strlen(part), error));
    }
    return MBS_OK;
}

typedef struct seed_range {
    guint64 first, last;
} seed_range;

static int compare_starts(const void *a, const void *b) {
    const seed_range *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

mbs_status mbs_sweep_parse_seeds(const char *text, json_t *ranges, mbs_error *error) {
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    MBS_TRY(mbs_sweep_split_list(text, items, error));
    g_autofree seed_range *seeds = g_new0(seed_range, items->len);
    for (size_t i = 0; i < items->len; i++) {
        g_auto(GStrv) bounds = g_strsplit(items->pdata[i], "..", 2);
        const char *first = g_strstrip(bounds[0]);
        const char *last = bounds[1] != nullptr ? g_strstrip(bounds[1]) : first;
        if (!g_ascii_string_to_unsigned(first, 10, 0, INT64_MAX, &seeds[i].first, nullptr) ||
            !g_ascii_string_to_unsigned(last, 10, seeds[i].first, INT64_MAX, &seeds[i].last, nullptr)) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "seeds must be non-negative integers or increasing ranges such as 1..100, not '%.80s'",
                            (const char *)items->pdata[i]);
        }
    }
    qsort(seeds, items->len, sizeof *seeds, compare_starts);
    for (size_t i = 0, start = 0; i < items->len; i++) {
        const bool has_next = i + 1 < items->len;
        if (has_next && seeds[i + 1].first <= seeds[i].last) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "seed %" PRIu64 " is listed twice", (uint64_t)seeds[i + 1].first);
        }
        if (!has_next || seeds[i + 1].first > seeds[i].last + 1) {
            json_array_append_new(ranges,
                                  json_pack("[I, I]", (json_int_t)seeds[start].first, (json_int_t)seeds[i].last));
            start = i + 1;
        }
    }
    return MBS_OK;
}
