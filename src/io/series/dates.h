// Dates and times of day, as spreadsheets, pandas and R write them.
#pragma once

constexpr double MBS_SECONDS_PER_DAY = 86400;

// Returns the seconds from 1970 to the start of a day, or NaN if there is no such day.
double mbs_date_to_seconds(double year, double month, double day);

// Returns the seconds since 1970, or since midnight for a time of day alone, or NaN. `is_day_first`
// resolves dates such as 01/02/2020.
double mbs_parse_date(const char *text, bool is_day_first);
