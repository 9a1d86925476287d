// The parsed model file, and access to its entries by factor or modality.
//
// In the simple form, D is a list of numbers and there is one factor and one modality. In the
// factored form, D is a list of lists, and every entry is a list with one item per factor or
// modality, indexed as in SPM and pymdp.
#pragma once

#include "core/fail.h"
#include "mbsoup/agent.h"

#include <glib.h>
#include <jansson.h>

typedef struct mbs_model_source {
    json_t *root;
    bool factored;
    size_t factors, modalities;
    mbs_discrete_shape shape;
    json_t *spm_policies; // from V or U: [policy][time][factor], 1-based; nullptr if there are none
} mbs_model_source;

// One factor's or modality's item of an entry, and its name in messages, such as "A[1]".
typedef struct mbs_model_part {
    json_t *json; // nullptr if the file leaves it out
    char name[352];
} mbs_model_part;

// `count` is how many parts the entry must have.
mbs_status mbs_model_get_part(const mbs_model_source *source, const char *key, size_t index, size_t count,
                              mbs_model_part *part, mbs_error *error);

// Rewrites the shapes of SPM and pymdp 1.0 in `source->root`, and sets `spm_policies`, which the root owns.
mbs_status mbs_model_normalize(mbs_model_source *source, mbs_error *error);

// Fills in the model's policies from `spm_policies`.
mbs_status mbs_model_read_spm_policies(const mbs_model_source *source, mbs_discrete_model *model, mbs_error *error);

// Fills in A, B, C, D and E of the task's models.
mbs_status mbs_model_read_tables(const mbs_model_source *source, const mbs_agent_task *task, mbs_error *error);

mbs_status mbs_model_read_names(const mbs_model_source *source, mbs_agent_task *task, mbs_error *error);

// Reads the policies, observations and actions taken, which refer to things by name.
mbs_status mbs_model_read_sequences(const mbs_model_source *source, mbs_agent_task *task, mbs_error *error);
