// Validation and allocation of a discrete model.
#include "core/arena.h"
#include "core/fail.h"
#include "mbsoup/agent.h"
#include "numerics/vectors.h"

typedef struct owned_model {
    mbs_discrete_model model;
    mbs_arena arena;
} owned_model;

static size_t count_nonzero(const size_t *sizes) {
    size_t count = 0;
    while (count < MBS_DISCRETE_MAX_PARTS && sizes[count] > 0) {
        count++;
    }
    return count;
}

static mbs_status check_limit(double count, double limit, const char *quantity, mbs_error *error) {
    return count <= limit
               ? MBS_OK
               : MBS_FAIL(error, MBS_BAD_INPUT, "the model has %.10g %s; the limit is %.0f", count, quantity, limit);
}

static mbs_status compute_joint_size(const size_t *sizes, size_t count, const char *quantity, size_t *joint,
                                     mbs_error *error) {
    double product = 1;
    for (size_t i = 0; i < count; i++) {
        product *= (double)sizes[i];
    }
    MBS_TRY(check_limit(product, MBS_DISCRETE_MAX_STATES, quantity, error));
    *joint = (size_t)product;
    return MBS_OK;
}

static mbs_status count_policies(mbs_discrete_model *model, mbs_error *error) {
    mbs_discrete_shape *shape = &model->shape;
    if (shape->depth >= shape->steps || (shape->depth == 0 && shape->steps > 1)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a trial of %zu steps has %zu actions, so the policy depth cannot be %zu",
                        shape->steps, shape->steps - 1, shape->depth);
    }
    const double policies =
        shape->policies > 0 ? (double)shape->policies : pow((double)model->actions, (double)shape->depth);
    MBS_TRY(check_limit(policies, MBS_DISCRETE_MAX_STATES, "policies", error));
    shape->policies = (size_t)policies;
    return check_limit(policies * (double)shape->depth, MBS_DISCRETE_MAX_TABLE, "actions in its policies", error);
}

static mbs_status compute_sizes(mbs_discrete_model *model, mbs_error *error) {
    mbs_discrete_shape *shape = &model->shape;
    model->factors = count_nonzero(shape->states);
    model->modalities = count_nonzero(shape->outcomes);
    if (model->factors == 0 || model->modalities == 0 || shape->steps == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a model needs at least one state, outcome and step");
    }
    for (size_t f = 0; f < MBS_DISCRETE_MAX_PARTS; f++) {
        shape->actions[f] = f >= model->factors ? 0 : shape->actions[f] > 0 ? shape->actions[f] : 1;
        MBS_TRY(check_limit((double)shape->actions[f] * pow((double)shape->states[f], 2), MBS_DISCRETE_MAX_TABLE,
                            "elements in B", error));
    }
    MBS_TRY(compute_joint_size(shape->states, model->factors, "states", &model->states, error));
    MBS_TRY(compute_joint_size(shape->actions, model->factors, "actions", &model->actions, error));
    MBS_TRY(compute_joint_size(shape->outcomes, model->modalities, "outcomes", &model->outcomes, error));
    MBS_TRY(check_limit((double)shape->steps, MBS_DISCRETE_MAX_STEPS, "steps", error));
    MBS_TRY(
        check_limit((double)(model->outcomes * model->states), MBS_DISCRETE_MAX_TABLE, "outcomes times states", error));
    MBS_TRY(check_limit((double)(shape->steps * model->states), MBS_DISCRETE_MAX_TABLE, "steps times states", error));
    return count_policies(model, error);
}

static mbs_dirichlet create_dirichlet(mbs_arena *arena, size_t tables, size_t rows, size_t columns) {
    const size_t size = tables * rows * columns;
    return (mbs_dirichlet){tables, rows, columns, MBS_NEW(arena, double, size), MBS_NEW(arena, double, size)};
}

static void enumerate_policies(const mbs_discrete_model *model) {
    const size_t depth = model->shape.depth;
    for (size_t policy = 0; policy < model->shape.policies; policy++) {
        size_t remainder = policy;
        for (size_t i = depth; i-- > 0; remainder /= model->actions) {
            model->policies[policy * depth + i] = (uint32_t)(remainder % model->actions);
        }
    }
}

mbs_status mbs_discrete_create(const mbs_discrete_shape *shape, mbs_discrete_model **model, mbs_error *error) {
    *model = nullptr;
    mbs_discrete_model result = {*shape};
    MBS_TRY(compute_sizes(&result, error));
    mbs_arena arena = {};
    for (size_t f = 0; f < result.factors; f++) {
        const size_t states = shape->states[f];
        result.B[f] = create_dirichlet(&arena, result.shape.actions[f], states, states);
        result.D[f] = create_dirichlet(&arena, 1, states, 1);
    }
    for (size_t m = 0; m < result.modalities; m++) {
        result.A[m] = create_dirichlet(&arena, 1, shape->outcomes[m], result.states);
        result.C[m] = MBS_NEW(&arena, double, shape->outcomes[m]);
    }
    result.E = MBS_NEW(&arena, double, result.shape.policies);
    result.policies = MBS_NEW(&arena, uint32_t, result.shape.policies * shape->depth);
    owned_model *owned = MBS_NEW(&arena, owned_model, 1);
    if (arena.failed) {
        mbs_arena_free(&arena);
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_normalize_probabilities(result.E, result.shape.policies);
    enumerate_policies(&result);
    *owned = (owned_model){result, arena};
    *model = &owned->model;
    return MBS_OK;
}

mbs_status mbs_discrete_add_step_preferences(mbs_discrete_model *model, size_t modality, mbs_error *error) {
    const size_t size = model->shape.steps * model->shape.outcomes[modality];
    MBS_TRY(check_limit((double)size, MBS_DISCRETE_MAX_TABLE, "elements in C", error));
    model->C_by_step[modality] = MBS_NEW(&((owned_model *)model)->arena, double, size);
    return model->C_by_step[modality] != nullptr ? MBS_OK : MBS_OUT_OF_MEMORY(error);
}

static void copy_dirichlet(mbs_dirichlet *to, const mbs_dirichlet *from) {
    const size_t size = from->tables * from->rows * from->columns;
    mbs_vector_copy(to->probability, from->probability, size);
    mbs_vector_copy(to->count, from->count, size);
    to->learned = from->learned;
}

mbs_status mbs_discrete_copy(const mbs_discrete_model *model, mbs_discrete_model **copy, mbs_error *error) {
    MBS_TRY(mbs_discrete_create(&model->shape, copy, error));
    mbs_discrete_model *result = *copy;
    for (size_t f = 0; f < result->factors; f++) {
        copy_dirichlet(&result->B[f], &model->B[f]);
        copy_dirichlet(&result->D[f], &model->D[f]);
    }
    for (size_t m = 0; m < result->modalities; m++) {
        copy_dirichlet(&result->A[m], &model->A[m]);
        mbs_vector_copy(result->C[m], model->C[m], result->shape.outcomes[m]);
        if (model->C_by_step[m] == nullptr) {
            continue;
        }
        const mbs_status status = mbs_discrete_add_step_preferences(result, m, error);
        if (status != MBS_OK) {
            mbs_discrete_destroy(result);
            *copy = nullptr;
            return status;
        }
        mbs_vector_copy(result->C_by_step[m], model->C_by_step[m], result->shape.steps * result->shape.outcomes[m]);
    }
    mbs_vector_copy(result->E, model->E, result->shape.policies);
    memcpy(result->policies, model->policies, result->shape.policies * result->shape.depth * sizeof *result->policies);
    return MBS_OK;
}

void mbs_discrete_destroy(mbs_discrete_model *model) {
    if (model != nullptr) {
        mbs_arena_free(&((owned_model *)model)->arena);
    }
}

void mbs_dirichlet_apply_counts(mbs_dirichlet *dirichlet) {
    const size_t size = dirichlet->rows * dirichlet->columns;
    dirichlet->learned = true;
    mbs_vector_copy(dirichlet->probability, dirichlet->count, dirichlet->tables * size);
    for (size_t table = 0; table < dirichlet->tables; table++) {
        mbs_normalize_probability_columns(dirichlet->probability + table * size, dirichlet->rows, dirichlet->columns);
    }
}

size_t mbs_discrete_unravel_index(const size_t sizes[MBS_DISCRETE_MAX_PARTS], size_t joint, size_t axis) {
    for (size_t inner = axis + 1; inner < MBS_DISCRETE_MAX_PARTS && sizes[inner] > 0; inner++) {
        joint /= sizes[inner];
    }
    return joint % sizes[axis];
}
