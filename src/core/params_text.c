// Text access to the parameter table: key lookup, parsing and formatting.
#include "mbsoup/core.h"

#include "core/fail.h"
#include "core/params.h"
#include "core/text.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

static const char *strip_section(const char *key) {
    const char *dot = strrchr(key, '.');
    return dot != nullptr ? dot + 1 : key;
}

static mbs_status find_row(const mbs_param_group *table, const void *values, const char *key, mbs_param *param,
                           mbs_error *error) {
    const char *nearest_key = "";
    size_t nearest_distance = SIZE_MAX;
    for (size_t i = 0; mbs_params_get_active_row(table, values, i, param); i++) {
        if (g_ascii_strcasecmp(param->key, key) == 0) {
            return MBS_OK;
        }
        // The name has the larger weight, so that a correct name in the wrong section is suggested.
        const size_t distance = mbs_compute_edit_distance(key, param->key) +
                                4 * mbs_compute_edit_distance(strip_section(key), strip_section(param->key));
        if (distance < nearest_distance) {
            nearest_distance = distance;
            nearest_key = param->key;
        }
    }
    // A name that shares less than half of its letters is not a misspelling.
    if (2 * mbs_compute_edit_distance(strip_section(key), strip_section(nearest_key)) > strlen(strip_section(key))) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "unknown key '%.80s'; 'mbsoup parameters' lists the keys", key);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "unknown key '%.80s'; did you mean '%s'?", key, nearest_key);
}

mbs_status mbs_params_find(const mbs_param_group *table, const char *key, mbs_param *param, mbs_error *error) {
    return find_row(table, nullptr, key, param, error);
}

mbs_status mbs_params_find_active(const mbs_param_group *table, const void *values, const char *key, mbs_param *param,
                                  mbs_error *error) {
    return find_row(table, nullptr, key, param, nullptr) == MBS_OK ? MBS_OK
                                                                   : find_row(table, values, key, param, error);
}

// A setting that the model does not use may only keep its value.
static mbs_status check_is_used(const mbs_param_group *table, const void *values, const mbs_param *param,
                                const char *text, mbs_error *error) {
    char current[MBS_PARAM_TEXT_SIZE];
    mbs_param_format(param, values, current);
    if (strcmp(current, text) == 0 || find_row(table, values, param->key, &(mbs_param){}, nullptr) == MBS_OK) {
        return MBS_OK;
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no effect, because the equations in [model] do not use it",
                    param->key);
}

static mbs_status set_choice(const mbs_param *param, void *values, const char *text, mbs_error *error) {
    g_autoptr(GString) names = g_string_new(nullptr);
    for (size_t i = 0; param->choices[i] != nullptr; i++) {
        if (g_ascii_strcasecmp(param->choices[i], text) == 0) {
            return mbs_param_set_number(param, values, (double)i, error);
        }
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", param->choices[i]);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be one of %s, not '%.80s'", param->key, names->str, text);
}

static mbs_status set_text(const mbs_param *param, void *values, const char *text, mbs_error *error) {
    if (strlen(text) >= MBS_PARAM_TEXT_SIZE || strpbrk(text, "\r\n") != nullptr ||
        !g_utf8_validate(text, -1, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be one line of UTF-8, at most %d bytes long", param->key,
                        MBS_PARAM_TEXT_SIZE - 1);
    }
    char padded[MBS_PARAM_TEXT_SIZE] = {};
    g_strlcpy(padded, text, sizeof padded);
    memcpy((char *)values + param->offset, padded, sizeof padded);
    return MBS_OK;
}

mbs_status mbs_params_set(const mbs_param_group *table, void *values, const char *key, const char *text,
                          mbs_error *error) {
    const mbs_param_group *group = mbs_params_find_model_group(table);
    if (group != nullptr && strcmp(key, MBS_PARAM_MODEL_KEY) == 0) {
        return group->schema->set_model((char *)values + group->offset, text, 1, error);
    }
    mbs_param param;
    MBS_TRY(mbs_params_find_active(table, values, key, &param, error));
    MBS_TRY(check_is_used(table, values, &param, text, error));
    if (param.type == MBS_PARAM_CHOICE) {
        return set_choice(&param, values, text, error);
    }
    if (param.type == MBS_PARAM_TEXT) {
        return set_text(&param, values, text, error);
    }
    double number = MBS_AUTO;
    const bool is_auto = isnan(param.initial) && g_ascii_strcasecmp(text, "auto") == 0;
    if (!is_auto && !mbs_parse_number(text, &number)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be a number, not '%.80s'%s", param.key, text,
                        strchr(text, ',') != nullptr ? " (write it with a point and no commas)" : "");
    }
    return mbs_param_set_number(&param, values, number, error);
}

void mbs_param_format(const mbs_param *param, const void *values, char text[MBS_PARAM_TEXT_SIZE]) {
    const double number = mbs_param_get_number(param, values);
    if (param->type == MBS_PARAM_TEXT) {
        g_strlcpy(text, (const char *)values + param->offset, MBS_PARAM_TEXT_SIZE);
    } else if (param->type == MBS_PARAM_CHOICE) {
        g_strlcpy(text, param->choices[(size_t)number], MBS_PARAM_TEXT_SIZE);
    } else if (isnan(number)) {
        g_strlcpy(text, "auto", MBS_PARAM_TEXT_SIZE);
    } else {
        mbs_format_number(number, text);
    }
}
