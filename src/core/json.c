#include "core/json.h"

#include "core/params.h"

#include <glib.h>

json_t *mbs_json_encode_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *mbs_json_encode_numbers(const double *numbers, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, mbs_json_encode_number(numbers[i]));
    }
    return array;
}

json_t *mbs_json_encode_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *encode_setting(const mbs_param *param, const void *values) {
    if (param->type == MBS_PARAM_INT) {
        return json_integer((json_int_t)mbs_param_get_number(param, values));
    }
    if (param->type == MBS_PARAM_REAL && !isnan(mbs_param_get_number(param, values))) {
        return json_real(mbs_param_get_number(param, values));
    }
    char text[MBS_PARAM_TEXT_SIZE];
    mbs_param_format(param, values, text);
    return mbs_json_encode_text(text);
}

json_t *mbs_json_encode_settings(const mbs_param_group *table, const void *values) {
    json_t *settings = json_object();
    g_autofree char *model = mbs_params_format_model(table, values);
    if (model != nullptr) {
        json_object_set_new(settings, MBS_PARAM_MODEL_KEY, json_string(model));
    }
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(table, values, i, &param); i++) {
        json_object_set_new(settings, param.key, encode_setting(&param, values));
    }
    return settings;
}

void mbs_json_set_number(json_t *object, const char *key, double number) {
    json_object_set_new(object, key, mbs_json_encode_number(number));
}

void mbs_string_free(char *text) {
    json_free_t free_json = nullptr;
    json_get_alloc_funcs(nullptr, &free_json);
    if (text != nullptr) {
        free_json(text);
    }
}
