#include "experiment/credit.h"

#include "model/config.h"

#include <glib.h>
#include <string.h>

bool mbs_setup_is_modified(const mbs_setup *setup, const mbs_setup *original) {
    return mbs_soup_find_difference(&original->soup, &setup->soup, "time.frames") != nullptr;
}

#define SUFFIX ", modified"

// Files of release 0.1.0 have ", altered".
static bool is_suffix(const char *text) {
    return strcmp(text, SUFFIX) == 0 || strcmp(text, ", altered") == 0;
}

void mbs_setup_update_credit(mbs_setup *setup, const mbs_setup *original) {
    char *credit = setup->about.credit;
    const char *base = original->about.credit;
    const char *last_clause = strrchr(base, ',');
    if (base[0] == '\0' || (last_clause != nullptr && is_suffix(last_clause)) || !g_str_has_prefix(credit, base)) {
        return;
    }
    const char *rest = credit + strlen(base);
    if (rest[0] == '\0' || is_suffix(rest)) {
        g_snprintf(credit, MBS_PARAM_TEXT_SIZE, "%s%s", base, mbs_setup_is_modified(setup, original) ? SUFFIX : "");
    }
}
