#include "fuzz/targets.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *path;
    fuzz_reader *read;
} targets[] = {
    {"graphml", "input.graphml", fuzz_graph},   {"gml", "input.gml", fuzz_graph},
    {"pajek", "input.net", fuzz_graph},         {"sif", "input.sif", fuzz_graph},
    {"mtx", "input.mtx", fuzz_graph},           {"edgelist", "input.edgelist", fuzz_graph},
    {"tetrad", "input.txt", fuzz_graph},        {"setup", "input.ini", fuzz_setup},
    {"equations", "input.txt", fuzz_equations}, {"sweep", "input.ini", fuzz_sweep},
    {"lesson", "input.ini", fuzz_lesson},       {"log", "input.log", fuzz_log},
    {"model", "input.json", fuzz_model},        {"graph", "input.csv", fuzz_graph},
    {"tracks", "input.csv", fuzz_tracks},       {"poses", "input.csv", fuzz_tracks},
    {"lammps", "input.dump", fuzz_tracks},      {"xyz", "input.xyz", fuzz_tracks},
    {"h5md", "input.h5md", fuzz_tracks},        {"series", "input.csv", fuzz_series},
    {"state", "input.csv", fuzz_state},         {"run", "input.h5", fuzz_run},
    {"journal", "input.log", fuzz_journal},
};

mbs_status fuzz_run_target(const char *target, const void *bytes, size_t size, mbs_error *error) {
    size_t i = 0;
    while (g_strcmp0(targets[i].name, target) != 0) {
        g_assert_cmpuint(++i, <, G_N_ELEMENTS(targets));
    }
    FILE *file = fopen(targets[i].path, "wb");
    g_assert_true(file != nullptr && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    *error = (mbs_error){};
    const mbs_status status = targets[i].read(targets[i].path, error);
    if (status != MBS_OK) {
        const bool is_input_error = status == MBS_BAD_INPUT || status == MBS_BLOWUP;
        const bool one_line = error->message[0] != '\0' && strchr(error->message, '\n') == nullptr;
        if (!is_input_error || !one_line || !g_utf8_validate(error->message, -1, nullptr)) {
            g_error("unexpected status %d or malformed message: '%s'", status, error->message);
        }
    }
    return status;
}
