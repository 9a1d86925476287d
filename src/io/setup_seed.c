#include "io/setup_seed.h"

#include "io/text_file.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

static const char seed_prefix[] = "; mbsoup default seed:";

char *mbs_setup_prepend_seed(const char *setup_text, uint64_t seed) {
    return g_strdup_printf("%s %" PRIu64 "\n%s", seed_prefix, seed, setup_text);
}

uint64_t mbs_setup_read_seed(const char *path, uint64_t default_seed) {
    g_autofree char *lowercase_path = g_ascii_strdown(path, -1);
    g_autofree char *text = nullptr;
    // A stream could be read only once.
    if (!g_str_has_suffix(lowercase_path, ".ini") || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        mbs_text_file_read(path, 1, &text, nullptr) != MBS_OK) {
        return default_seed;
    }
    const char *line = strstr(text, seed_prefix);
    const char *digits = line != nullptr ? line + strlen(seed_prefix) : "";
    char *end = nullptr;
    const uint64_t seed = g_ascii_strtoull(digits, &end, 10);
    return end != digits ? seed : default_seed;
}
