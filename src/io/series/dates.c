#include "io/series/dates.h"

#include <glib.h>
#include <math.h>
#include <string.h>

constexpr int UNIX_EPOCH_JULIAN_DAY = 719163;
constexpr int CENTURY_PIVOT = 69; // as in POSIX strptime

typedef struct date_fields {
    double numbers[3];
    int number_count;
    int month;          // if given by name
    bool is_year_first; // the first number has four digits
    bool is_quarter;
    double time_of_day; // NaN if absent
} date_fields;

double mbs_date_to_seconds(double year, double month, double day) {
    if (!(year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31) ||
        !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year)) {
        return NAN;
    }
    GDate date = {};
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    return ((double)g_date_get_julian(&date) - UNIX_EPOCH_JULIAN_DAY) * MBS_SECONDS_PER_DAY;
}

static bool parse_word(const char *word, size_t length, date_fields *fields) {
    static const char *const months[] = {"january", "february", "march",     "april",   "may",      "june",
                                         "july",    "august",   "september", "october", "november", "december"};
    g_autofree char *token = g_ascii_strdown(word, (gssize)length);
    for (int month = 0; month < 12 && length >= 3; month++) {
        if (g_str_has_prefix(months[month], token)) {
            fields->month = month + 1;
            return true;
        }
    }
    if (strcmp(token, "am") == 0 || strcmp(token, "pm") == 0) {
        fields->time_of_day =
            fmod(fields->time_of_day, MBS_SECONDS_PER_DAY / 2) + (token[0] == 'p') * MBS_SECONDS_PER_DAY / 2;
        return !isnan(fields->time_of_day);
    }
    fields->is_quarter |= strcmp(token, "q") == 0;
    token[MIN(length, 3)] = '\0';
    return g_strv_contains((const char *const[]){"q", "m", "t", "z", "utc", "gmt", "st", "nd", "rd", "th", "mon", "tue",
                                                 "wed", "thu", "fri", "sat", "sun", nullptr},
                           token);
}

// Parses H:M or H:M:S, and returns the end.
static const char *parse_time_of_day(const char *text, double *seconds) {
    char *end = nullptr;
    *seconds = 3600 * g_ascii_strtod(text, &end);
    for (int unit = 60; unit >= 1 && end[0] == ':' && g_ascii_isdigit(end[1]); unit /= 60) {
        *seconds += unit * g_ascii_strtod(end + 1, &end);
    }
    return end;
}

static bool split_fields(const char *text, date_fields *fields) {
    while (*text != '\0') {
        const size_t digit_count = strspn(text, G_CSET_DIGITS), letter_count = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z);
        if (digit_count > 0 && text[digit_count] == ':' && isnan(fields->time_of_day)) {
            text = parse_time_of_day(text, &fields->time_of_day);
        } else if (digit_count > 0 && digit_count <= 4 && fields->number_count < 3) {
            fields->is_year_first |= fields->number_count == 0 && digit_count == 4;
            fields->numbers[fields->number_count++] = (double)g_ascii_strtoull(text, nullptr, 10);
            text += digit_count;
        } else if (letter_count > 0 && parse_word(text, letter_count, fields)) {
            text += letter_count;
        } else if (strchr("-/., ", *text) != nullptr) {
            text++;
        } else {
            return false;
        }
    }
    return true;
}

static double convert_fields(const date_fields *fields, bool is_day_first) {
    const int count = fields->number_count;
    if (count == 0) {
        return fields->month == 0 && !isnan(fields->time_of_day) ? 0 : NAN;
    }
    const double *others = fields->numbers + fields->is_year_first;
    const double written_year = fields->numbers[fields->is_year_first ? 0 : count - 1];
    const double year = written_year + (written_year >= 100 ? 0 : written_year < CENTURY_PIVOT ? 2000 : 1900);
    if (fields->month > 0) {
        return count < 3 ? mbs_date_to_seconds(year, fields->month, count == 2 ? others[0] : 1) : NAN;
    }
    if (count == 2 && (written_year >= 1000 || fields->is_quarter)) {
        return mbs_date_to_seconds(year, fields->is_quarter ? 3 * others[0] - 2 : others[0], 1);
    }
    const bool is_swapped = is_day_first && !fields->is_year_first;
    return count == 3 ? mbs_date_to_seconds(year, others[is_swapped], others[!is_swapped]) : NAN;
}

double mbs_parse_date(const char *text, bool is_day_first) {
    date_fields fields = {.time_of_day = NAN};
    if (split_fields(text, &fields)) {
        return convert_fields(&fields, is_day_first) + (isnan(fields.time_of_day) ? 0 : fields.time_of_day);
    }
    // A time zone offset, or the basic format 20200102T030405.
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, zone);
    return date != nullptr ? (double)g_date_time_to_unix(date) + g_date_time_get_microsecond(date) / 1e6 : NAN;
}
