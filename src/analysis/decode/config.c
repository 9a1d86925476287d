// The parameter table of the stage `decode`.
#include "analysis/decode/decode.h"

#define INT(field) MBS_PARAM_FIELD(INT, mbs_decode_config, field)
#define CHOICE(field) MBS_PARAM_FIELD(CHOICE, mbs_decode_config, field)

static const char *const methods[] = {"auto", "heldout", "published", "both", nullptr};
static const char *const decoders[] = {"linear", "nonlinear", nullptr};
static const char *const groups[] = {"internal", "active",  "sensory", "external",
                                     "blanket",  "distant", "random",  nullptr};
static const char *const quantities[] = {"chemistry", "motion", "both", "observables", nullptr};
static const char *const nulls[] = {"soups", "shifts", "none", nullptr};
static const char *const switches[] = {"off", "on", nullptr};

const mbs_param mbs_decode_params[] = {
    {"decode.method", CHOICE(method), MBS_DECODE_AUTO, 0, 0,
     "Which analyses run; auto is both for a simulated soup, else heldout", methods},
    {"decode.frames", INT(frames), 1024, MBS_HELDOUT_MIN_FRAMES, 1e6,
     "Number of final frames that the held-out test uses; series files are used in full"},
    {"decode.before", INT(before), 16, 0, 4096, "Number of past source frames in the decoder's input"},
    {"decode.after", INT(after), 16, 0, 4096, "Number of future source frames in the decoder's input"},
    {"decode.modes", INT(modes), 0, 0, 512,
     "Maximum number of modes of the lagged source; 0 is 64 for particles and 256 for tables"},
    {"decode.decoder", CHOICE(decoder), MBS_DECODER_LINEAR, 0, 0, "Form of the held-out decoder", decoders},
    {"decode.source", CHOICE(source), MBS_GROUP_INTERNAL, 0, 0, "Particles to decode from", groups},
    {"decode.source_states", CHOICE(source_states), MBS_QUANTITY_CHEMISTRY, 0, 0,
     "Which of their states to decode from", quantities},
    {"decode.target", CHOICE(target), MBS_GROUP_EXTERNAL, 0, 0, "Particles to decode, excluding those in the source",
     groups},
    {"decode.target_states", CHOICE(target_states), MBS_QUANTITY_MOTION, 0, 0, "Which of their states to decode",
     quantities},
    {"decode.null", CHOICE(null), MBS_NULL_SOUPS, 0, 0,
     "Null distribution of the score; series that were not simulated use shifts", nulls},
    {"decode.null_soups", INT(null_soups), 18, 7, 200,
     "Soups simulated for the null: 7 give 19 independent pairs, and 18 give 99"},
    {"decode.stop_early", CHOICE(stop_early), MBS_DECODE_IN_SWEEPS, 0, 0,
     "Stop the null once p must exceed 0.05: the same decision sooner, with a coarser p; auto is on in sweeps",
     (const char *const[]){"off", "on", "auto", nullptr}},
    {"decode.lead", CHOICE(lead), MBS_DECODE_OFF, 0, 0,
     "Also test whether the source leads the target, and predicts it at a distance", switches},
    {"decode.controls", CHOICE(controls), MBS_DECODE_OFF, 0, 0,
     "Also try a nonlinear decoder and other sources and targets", switches},
    {"decode.variants", CHOICE(variants), MBS_DECODE_OFF, 0, 0,
     "Also run the paper's variant of the published test, and score both on held-out frames", switches},
    {},
};

mbs_decode_config mbs_decode_get_default_config(void) {
    mbs_decode_config config = {};
    mbs_params_reset((const mbs_param_group[]){{mbs_decode_params, 0}, {}}, &config);
    return config;
}

size_t mbs_decode_count_frames(const mbs_decode_config *config) {
    const bool published = config->method != MBS_DECODE_HELDOUT || config->variants;
    return published && config->frames < MBS_PUBLISHED_FRAMES ? MBS_PUBLISHED_FRAMES : (size_t)config->frames;
}
