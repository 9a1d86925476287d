// Numeric access to the parameter table. Parsing and formatting are in params_text.c.
#include "core/params.h"

#include "core/fail.h"

#include <stdint.h>
#include <string.h>

bool mbs_params_get_row(const mbs_param_group *table, size_t index, mbs_param *param) {
    return mbs_params_get_active_row(table, nullptr, index, param);
}

bool mbs_params_get_active_row(const mbs_param_group *table, const void *values, size_t index, mbs_param *param) {
    for (const mbs_param_group *group = table; group->rows != nullptr; group++) {
        if (group->schema != nullptr && values != nullptr) {
            for (size_t row = 0; group->schema->get_row((const char *)values + group->offset, row, param); row++) {
                if (index-- == 0) {
                    param->offset += group->offset;
                    return true;
                }
            }
            continue;
        }
        for (const mbs_param *row = group->rows; row->key != nullptr; row++) {
            if (index-- == 0) {
                *param = *row;
                param->offset += group->offset;
                return true;
            }
        }
    }
    return false;
}

double mbs_param_get_number(const mbs_param *param, const void *values) {
    const char *field = (const char *)values + param->offset;
    if (param->type == MBS_PARAM_REAL) {
        double real = 0;
        memcpy(&real, field, sizeof real);
        return real;
    }
    int32_t integer = 0;
    if (param->type != MBS_PARAM_TEXT) {
        memcpy(&integer, field, sizeof integer);
    }
    return integer;
}

static void store_number(const mbs_param *param, void *values, double number) {
    char *field = (char *)values + param->offset;
    if (param->type == MBS_PARAM_TEXT) {
        memset(field, 0, MBS_PARAM_TEXT_SIZE);
    } else if (param->type == MBS_PARAM_REAL) {
        memcpy(field, &number, sizeof number);
    } else {
        const int32_t integer = (int32_t)number;
        memcpy(field, &integer, sizeof integer);
    }
}

static mbs_status check_number(const mbs_param *param, double number, mbs_error *error) {
    if (param->type == MBS_PARAM_TEXT || (isnan(number) && isnan(param->initial))) {
        return MBS_OK;
    }
    double max = param->max;
    if (param->type == MBS_PARAM_CHOICE) {
        size_t count = 0;
        while (param->choices[count] != nullptr) {
            count++;
        }
        max = (double)count - 1;
    }
    if (!(number >= param->min && number <= max)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be between %.10g and %.10g, not %.10g", param->key, param->min,
                        max, number);
    }
    if (param->type != MBS_PARAM_REAL && number != floor(number)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be an integer, not %.10g", param->key, number);
    }
    return MBS_OK;
}

mbs_status mbs_param_set_number(const mbs_param *param, void *values, double number, mbs_error *error) {
    MBS_TRY(check_number(param, number, error));
    store_number(param, values, number);
    return MBS_OK;
}

void mbs_params_reset(const mbs_param_group *table, void *values) {
    mbs_param param;
    for (size_t i = 0; mbs_params_get_row(table, i, &param); i++) {
        store_number(&param, values, param.initial);
    }
}

mbs_status mbs_params_check(const mbs_param_group *table, const void *values, mbs_error *error) {
    mbs_param param;
    for (size_t i = 0; mbs_params_get_row(table, i, &param); i++) {
        MBS_TRY(check_number(&param, mbs_param_get_number(&param, values), error));
    }
    return MBS_OK;
}

const mbs_param_group *mbs_params_find_model_group(const mbs_param_group *table) {
    while (table->rows != nullptr && table->schema == nullptr) {
        table++;
    }
    return table->rows != nullptr ? table : nullptr;
}

char *mbs_params_format_model(const mbs_param_group *table, const void *values) {
    const mbs_param_group *group = mbs_params_find_model_group(table);
    return group != nullptr ? group->schema->format_model((const char *)values + group->offset) : nullptr;
}
