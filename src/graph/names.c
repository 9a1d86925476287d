// The identifiers and summaries of roles and outcomes, as stored in JSON results.
#include "mbsoup/blanket.h"

static const struct {
    const char *name, *text;
} outcomes[] = {
    [MBS_BLANKET_FOUND] = {"found", "A blanket separates the internal particles from the rest."},
    [MBS_BLANKET_TOO_FEW] = {"too_few_particles", "There is no blanket: there are too few particles to leave any "
                                                  "outside. Lower blanket.internal."},
    [MBS_BLANKET_NO_EDGES] = {"no_edges", "There is no blanket: no particle influences another."},
    [MBS_BLANKET_NO_BLANKET] = {"no_blanket", "There is no blanket: the internal particles are joined to one "
                                              "another and to nothing else."},
    [MBS_BLANKET_NO_EXTERNAL] = {"no_external", "There are no external particles: every particle is internal or "
                                                "in the blanket, which therefore separates nothing. Lower "
                                                "blanket.internal or, for frames, blanket.window."},
    [MBS_BLANKET_NO_CELLS] = {"no_cells", "There is no blanket: no cluster shields an interior from the outside, or "
                                          "there are fewer cells than blanket.cell."},
};

const char *mbs_role_name(mbs_role role) {
    static const char *const names[] = {"internal", "active", "sensory", "external"};
    return names[role];
}

const char *mbs_blanket_outcome_get_name(mbs_blanket_outcome outcome) {
    return outcomes[outcome].name;
}

const char *mbs_blanket_outcome_get_description(mbs_blanket_outcome outcome) {
    return outcomes[outcome].text;
}
