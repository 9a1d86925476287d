// The shapes in which SPM and pymdp 1.0 hold a model.
#include "io/model/parts.h"

#include <math.h>

static size_t measure_depth(const json_t *json) {
    return json_is_array(json) ? 1 + measure_depth(json_array_get(json, 0)) : 0;
}

// A batch of equal models is one model.
static mbs_status remove_batch_axis(const char *key, json_t *batch, json_t **model, mbs_error *error) {
    *model = json_array_get(batch, 0);
    for (size_t i = 1; i < json_array_size(batch); i++) {
        if (!json_equal(*model, json_array_get(batch, i))) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s holds a batch of %zu different models; save one of them", key,
                            json_array_size(batch));
        }
    }
    return MBS_OK;
}

// pymdp 1.0 gives every array a leading batch axis. D is then [factor][batch][state], whereas
// MATLAB's column vectors make it [factor][state][1].
static mbs_status remove_batch_axes(json_t *root, mbs_error *error) {
    bool is_batched = false;
    for (size_t f = 0; f < json_array_size(json_object_get(root, "D")); f++) {
        is_batched |= json_array_size(json_array_get(json_array_get(json_object_get(root, "D"), f), 0)) > 1;
    }
    json_t *model = nullptr;
    for (const char *const *key = (const char *const[]){"A", "B", "C", "D", "a", "b", "d", nullptr};
         is_batched && *key != nullptr; key++) {
        json_t *parts = json_object_get(root, *key);
        for (size_t i = 0; i < json_array_size(parts); i++) {
            MBS_TRY(remove_batch_axis(*key, json_array_get(parts, i), &model, error));
            if (model != nullptr) {
                json_array_set(parts, i, model);
            }
        }
    }
    if (is_batched && measure_depth(json_object_get(root, "E")) == 2) {
        MBS_TRY(remove_batch_axis("E", json_object_get(root, "E"), &model, error));
        json_object_set(root, "E", model);
    }
    return MBS_OK;
}

// [[0.5], [0.5]] is one factor's column vector, not two factors of one state.
static void flatten_initial_column(json_t *root) {
    json_t *prior = json_object_get(root, "D");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(prior); i++) {
        const json_t *row = json_array_get(prior, i);
        sum += json_array_size(row) == 1 && measure_depth(row) == 1 ? json_number_value(json_array_get(row, 0)) : NAN;
    }
    for (size_t i = 0; json_array_size(prior) > 1 && sum < 1.5 && i < json_array_size(prior); i++) {
        json_array_set(prior, i, json_array_get(json_array_get(prior, i), 0));
    }
}

static json_t *get_item(json_t *json, size_t index) {
    return json_is_array(json) ? json_array_get(json, index) : index == 0 ? json : nullptr;
}

// V is [time][policy][factor], and U the same with one time. MATLAB drops axes of length 1: a flat V
// has one time, and U may be [policy][factor].
static json_t *transpose_policies(json_t *array, bool has_time_axis) {
    json_t *policies = json_array();
    const size_t time_count = has_time_axis ? json_array_size(array) : 1;
    for (size_t k = 0;
         k < json_array_size(has_time_axis ? json_array_get(array, 0) : array) && k <= MBS_DISCRETE_MAX_STATES; k++) {
        json_t *policy = json_array();
        for (size_t t = 0; t < time_count && t <= MBS_DISCRETE_MAX_STEPS; t++) {
            json_t *actions = json_array_get(has_time_axis ? json_array_get(array, t) : array, k);
            json_array_append(policy, actions != nullptr ? actions : json_null());
        }
        json_array_append_new(policies, policy);
    }
    return policies;
}

mbs_status mbs_model_normalize(mbs_model_source *source, mbs_error *error) {
    json_t *root = source->root;
    MBS_TRY(remove_batch_axes(root, error));
    flatten_initial_column(root);
    json_t *steps = json_object_get(root, "T"), *deep = json_object_get(root, "V"),
           *shallow = json_object_get(root, "U");
    if (steps != nullptr && json_object_get(root, "steps") != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "give either T or steps");
    }
    if ((deep != nullptr) + (shallow != nullptr) + (json_object_get(root, "policies") != nullptr) > 1) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "give only one of V, U and policies");
    }
    if (steps != nullptr) {
        json_object_set(root, "steps", steps);
    }
    if (deep != nullptr || shallow != nullptr) {
        const bool has_time_axis = deep != nullptr ? measure_depth(deep) > 1
                                                   : measure_depth(shallow) > 2 ||
                                                         (measure_depth(shallow) == 2 && json_array_size(shallow) == 1);
        source->spm_policies = transpose_policies(deep != nullptr ? deep : shallow, has_time_axis);
        json_object_set_new(root, "V", source->spm_policies);
    }
    if (json_object_get(root, "steps") != nullptr || json_object_get(root, "observations") != nullptr) {
        return MBS_OK;
    }
    // Otherwise V, or C's columns, give the trial's length.
    json_t *preferences = json_object_get(root, "C");
    preferences = measure_depth(json_object_get(root, "D")) > 1 ? json_array_get(preferences, 0) : preferences;
    const size_t step_count = deep != nullptr ? json_array_size(json_array_get(source->spm_policies, 0)) + 1
                                              : json_array_size(json_array_get(preferences, 0));
    if (step_count > 1) {
        json_object_set_new(root, "steps", json_real((double)step_count));
    }
    return MBS_OK;
}

mbs_status mbs_model_read_spm_policies(const mbs_model_source *source, mbs_discrete_model *model, mbs_error *error) {
    const size_t depth = model->shape.depth;
    for (size_t i = 0; i < json_array_size(source->spm_policies) * depth; i++) {
        json_t *actions = json_array_get(json_array_get(source->spm_policies, i / depth), i % depth);
        size_t joint = 0;
        for (size_t f = 0; f < model->factors; f++) {
            const double action = json_number_value(get_item(actions, f));
            if (action < 1 || action > (double)model->shape.actions[f] || action != floor(action)) {
                return MBS_FAIL(
                    error, MBS_BAD_INPUT,
                    "in V or U, the action of policy %zu at step %zu for factor %zu must be an integer from 1 to %zu",
                    i / depth + 1, i % depth + 1, f + 1, model->shape.actions[f]);
            }
            joint = joint * model->shape.actions[f] + (size_t)action - 1;
        }
        model->policies[i] = (uint32_t)joint;
    }
    return MBS_OK;
}
