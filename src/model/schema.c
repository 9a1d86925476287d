// Stores a model in a configuration, and presents its parameters as rows of the parameter table.
#include "model/config.h"

#include "core/fail.h"
#include "core/text.h"
#include "model/model.h"

#include <glib.h>
#include <string.h>

// Whether the setting has an effect only through the equations.
static bool is_optional(const char *key) {
    static const char *const keys[] = {"soup.noise", "soup.closure", "soup.well", "time.integrator", nullptr};
    return g_str_has_prefix(key, "chemistry.") || g_str_has_prefix(key, "force.") || g_strv_contains(keys, key);
}

static mbs_param describe_parameter(const mbs_model *model, size_t index) {
    const mbs_model_parameter *parameter = &model->parameters[index];
    const bool has_range = parameter->max - parameter->min < 1e30;
    const double initial = parameter->initial;
    return (mbs_param){
        .key = parameter->key,
        .type = MBS_PARAM_REAL,
        .offset = offsetof(mbs_soup_config, model.parameters) + index * sizeof *parameter,
        .initial = initial,
        .min = parameter->min,
        .max = parameter->max,
        .help = parameter->help,
        .slider_min = has_range ? parameter->min : fmax(parameter->min, fmin(2 * initial, 0)),
        .slider_max = has_range ? parameter->max : fmin(parameter->max, initial == 0 ? 1 : fmax(2 * initial, 0)),
    };
}

static bool get_row(const void *values, size_t index, mbs_param *param) {
    const mbs_model *model = &((const mbs_soup_config *)values)->model;
    if (index < MIN(model->parameter_count, MBS_MAX_MODEL_PARAMETERS)) {
        *param = describe_parameter(model, index);
        return true;
    }
    index -= model->parameter_count;
    for (size_t row = 0; mbs_soup_params[row].key != nullptr; row++) {
        const bool is_used = model->text[0] == '\0' || (model->used_settings >> row & 1) != 0;
        if (is_used && index-- == 0) {
            *param = mbs_soup_params[row];
            return true;
        }
    }
    return false;
}

// A model may be valid in only one number of dimensions, which may be set after it.
static mbs_status compile_in_any_dimension(mbs_soup_config *config, mbs_compiled_model **model, mbs_error *error) {
    const mbs_status status = mbs_model_compile(config, model, error);
    if (status != MBS_BAD_INPUT) {
        return status;
    }
    config->dimensions = 5 - config->dimensions;
    const mbs_status other_status = mbs_model_compile(config, model, nullptr);
    config->dimensions = 5 - config->dimensions;
    return other_status == MBS_OK ? MBS_OK : status;
}

static mbs_status set_model(void *values, const char *text, int32_t first_line, mbs_error *error) {
    mbs_soup_config *config = values;
    if (strlen(text) >= MBS_MODEL_TEXT_SIZE || !g_utf8_validate(text, -1, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "line %d: a model must be UTF-8, at most %d bytes long", first_line,
                        MBS_MODEL_TEXT_SIZE - 1);
    }
    g_autofree mbs_soup_config *result = g_memdup2(config, sizeof *config);
    result->model = (mbs_model){.first_line = text[0] != '\0' ? first_line : 0};
    g_strlcpy(result->model.text, text, sizeof result->model.text);
    MBS_TRY(mbs_model_parse_parameters(&result->model, error));
    MBS_AUTO_MODEL *model = nullptr;
    MBS_TRY(compile_in_any_dimension(result, &model, error));
    for (size_t row = 0; text[0] != '\0' && mbs_soup_params[row].key != nullptr; row++) {
        result->model.used_settings |= model->used_settings | (uint64_t)!is_optional(mbs_soup_params[row].key) << row;
    }
    if (!model->layout.extends_friston && config->model.text[0] == '\0') {
        result->closed_fraction = 0;
    }
    *config = *result;
    return MBS_OK;
}

static char *format_model(const void *values) {
    const mbs_model *model = &((const mbs_soup_config *)values)->model;
    if (model->text[0] == '\0') {
        return nullptr;
    }
    GString *text = g_string_new(model->text);
    for (size_t i = model->parameter_count; i-- > 0;) {
        const mbs_model_parameter *parameter = &model->parameters[i];
        if (parameter->value != parameter->initial) {
            char number[MBS_NUMBER_TEXT_SIZE];
            g_string_erase(text, parameter->text_begin, parameter->text_end - parameter->text_begin);
            g_string_insert(text, parameter->text_begin, mbs_format_number(parameter->value, number));
        }
    }
    return g_string_free(text, FALSE);
}

const mbs_param_schema mbs_soup_schema = {get_row, set_model, format_model};

const mbs_param_group mbs_soup_table[] = {{mbs_soup_params, 0, &mbs_soup_schema}, {}};

const char *mbs_soup_find_difference(const mbs_soup_config *a, const mbs_soup_config *b, const char *ignored_key) {
    mbs_param param;
    for (size_t i = 0; get_row(a, i, &param); i++) {
        const double first = mbs_param_get_number(&param, a);
        const double second = mbs_param_get_number(&param, b);
        if (first != second && !(isnan(first) && isnan(second)) && g_strcmp0(param.key, ignored_key) != 0) {
            return param.key;
        }
    }
    g_autofree char *first_model = format_model(a);
    g_autofree char *second_model = format_model(b);
    return g_strcmp0(first_model, second_model) != 0 ? MBS_PARAM_MODEL_KEY : nullptr;
}

mbs_status mbs_soup_config_set_model(mbs_soup_config *config, const char *text, mbs_error *error) {
    return set_model(config, text, 1, error);
}

mbs_status mbs_soup_get_layout(const mbs_soup_config *config, mbs_soup_layout *layout, mbs_error *error) {
    MBS_AUTO_MODEL *model = nullptr;
    const mbs_status status = mbs_model_compile(config, &model, error);
    if (status != MBS_OK) {
        mbs_error_prefix(error, "[model]");
        return status;
    }
    *layout = model->layout;
    return MBS_OK;
}
