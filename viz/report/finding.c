#include "report/finding.h"

#include <string.h>

void mbs_finding_set_headline(mbs_finding *finding, mbs_verdict verdict, const char *format, ...) {
    finding->verdict = verdict;
    va_list arguments;
    va_start(arguments, format);
    (void)g_vsnprintf(finding->headline, sizeof finding->headline, format, arguments);
    va_end(arguments);
}

void mbs_finding_append_detail(mbs_finding *finding, const char *format, ...) {
    const size_t length = strlen(finding->detail);
    va_list arguments;
    va_start(arguments, format);
    (void)g_vsnprintf(finding->detail + length, sizeof finding->detail - length, format, arguments);
    va_end(arguments);
}
