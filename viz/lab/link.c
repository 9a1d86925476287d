// Links to a scene or a lesson step, and the open scene's setup as text.
#include "lab/front_end.h"

#include "core/fail.h"
#include "io/builtins.h"
#include "io/output.h"
#include "io/text_file.h"
#include "lab/shell.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

constexpr size_t MAX_FILE_MIB = 1;
constexpr size_t MAX_COMPRESSED_BYTES = 48000;

static void append_parameter(GString *link, const char *key, const char *value) {
    g_string_append_printf(link, "%s%s=", link->len > 0 ? "&" : "", key);
    g_string_append_uri_escaped(link, value, ",/", FALSE);
}

// The data is zlib in URL-safe Base64; zlib's checksum detects damage.
static mbs_status append_file(GString *link, const char *path, mbs_error *error) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *text = nullptr;
    guchar compressed[MAX_COMPRESSED_BYTES];
    size_t size = 0;
    if (mbs_text_file_read(path, MAX_FILE_MIB, &text, nullptr) == MBS_OK) {
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(9);
        size = libdeflate_zlib_compress(compressor, text, strlen(text), compressed, MAX_COMPRESSED_BYTES);
        libdeflate_free_compressor(compressor);
    }
    if (size == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s does not fit in a link, which holds %zu kB of compressed text; send the file itself", name,
                        MAX_COMPRESSED_BYTES / 1000);
    }
    g_autofree char *data = g_strdelimit(g_strdelimit(g_base64_encode(compressed, size), "+", '-'), "/", '_');
    data[strcspn(data, "=")] = '\0';
    append_parameter(link, "file", name);
    append_parameter(link, "data", data);
    return MBS_OK;
}

static mbs_status extract_file(const char *data, const char *path, mbs_error *error) {
    g_autofree char *base64 = g_strconcat(data, &"==="[3 - (4 - strlen(data) % 4) % 4], nullptr);
    gsize size = 0;
    g_autofree guchar *compressed = g_base64_decode(g_strdelimit(g_strdelimit(base64, "-", '+'), "_", '/'), &size);
    g_autofree char *text = g_malloc(MAX_FILE_MIB << 20);
    size_t length = 0;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    const enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, compressed, size, text, MAX_FILE_MIB << 20, &length);
    libdeflate_free_decompressor(decompressor);
    if (result != LIBDEFLATE_SUCCESS) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the file in it is truncated or corrupt; copy the whole link again");
    }
    return mbs_output_write(path, text, length, error);
}

// Appends the settings that differ from those of the scene's preset or file.
static mbs_status append_changed_settings(GString *link, const mbs_scene *scene, mbs_error *error) {
    mbs_scene *original = nullptr;
    MBS_TRY(scene->kind->create(scene->source, &original, error));
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(scene->params, scene->values, i, &param); i++) {
        char value[MBS_PARAM_TEXT_SIZE];
        char original_value[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(&param, scene->values, value);
        mbs_param_format(&param, original->values, original_value);
        // The credit is derived from the other settings.
        if (strcmp(value, original_value) != 0 && strcmp(param.key, "about.credit") != 0) {
            append_parameter(link, param.key, value);
        }
    }
    scene->kind->destroy(original);
    return MBS_OK;
}

static mbs_status append_seed_and_settings(GString *link, const mbs_scene *scene, mbs_error *error) {
    if (!scene->seedless) {
        g_string_append_printf(link, "&seed=%" PRIu64, scene->seed);
    }
    return append_changed_settings(link, scene, error);
}

static mbs_status append_scene(GString *link, const mbs_scene *scene, mbs_error *error) {
    if (g_file_test(scene->source, G_FILE_TEST_IS_REGULAR)) {
        MBS_TRY(append_file(link, scene->source, error));
    } else {
        append_parameter(link, "preset", scene->source);
    }
    return append_seed_and_settings(link, scene, error);
}

static mbs_status append_lesson(GString *link, const mbs_lab *lab, mbs_error *error) {
    const mbs_ini *ini = &lab->lesson.ini;
    if (ini->directory != nullptr) {
        MBS_TRY(append_file(link, ini->origin, error));
    } else {
        const size_t digit_count = strspn(ini->name, "0123456789");
        g_autofree char *name = g_strndup(ini->name, digit_count > 0 ? digit_count : strlen(ini->name));
        append_parameter(link, "lesson", name);
    }
    g_string_append_printf(link, "&step=%zu", lab->step_index + 1);
    return lab->step_modified ? append_seed_and_settings(link, lab->scene, error) : MBS_OK;
}

mbs_status mbs_lab_format_link(const mbs_lab *lab, char **link, mbs_error *error) {
    g_autoptr(GString) text = g_string_new(nullptr);
    MBS_TRY(lab->lesson.step_count > 0 ? append_lesson(text, lab, error) : append_scene(text, lab->scene, error));
    *link = g_string_free(g_steal_pointer(&text), FALSE);
    return MBS_OK;
}

// Stores the parameters that select the scene in `fields`, and the others in `settings` as KEY=VALUE.
static mbs_status parse_link(const char *link, GHashTable *fields, GPtrArray *settings, mbs_error *error) {
    static const char *const field_keys[] = {"preset", "lesson", "step", "file", "data", nullptr};
    g_auto(GStrv) parameters = g_strsplit(link, "&", -1);
    for (char **parameter = parameters; *parameter != nullptr; parameter++) {
        g_autofree char *text = g_uri_unescape_string(*parameter, nullptr);
        if (**parameter == '\0') {
            continue;
        }
        if (text == nullptr || !g_utf8_validate(text, -1, nullptr) || strchr(text, '=') == nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "expected KEY=VALUE, not '%.80s'", *parameter);
        }
        g_autofree char *key = g_strndup(text, strcspn(text, "="));
        if (!g_strv_contains(field_keys, key)) {
            g_ptr_array_add(settings, g_steal_pointer(&text));
        } else if (!g_hash_table_insert(fields, g_strdup(key), g_strdup(strchr(text, '=') + 1))) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "'%s' is given twice", key);
        }
    }
    return MBS_OK;
}

// Queues, after a lesson step's commands, each KEY=VALUE of `settings` that the scene does not have already.
static mbs_status queue_settings(mbs_lab *lab, const GPtrArray *settings, mbs_error *error) {
    const mbs_scene *scene = lab->scene;
    bool is_modified = false;
    for (guint i = 0; i < settings->len; i++) {
        g_auto(GStrv) parts = g_strsplit(settings->pdata[i], "=", 2);
        const bool is_seed = strcmp(parts[0], "seed") == 0;
        char current[MBS_PARAM_TEXT_SIZE];
        mbs_param param = {.key = ""};
        if (is_seed) {
            g_snprintf(current, sizeof current, "%" PRIu64, scene->seed);
        } else {
            MBS_TRY(mbs_params_find(scene->params, parts[0], &param, error));
            mbs_param_format(&param, scene->values, current);
        }
        if (strcmp(current, parts[1]) != 0) {
            g_autofree char *value = g_shell_quote(g_strdelimit(parts[1], "\n", ' '));
            g_autofree char *command = g_strdup_printf("%s %s %s", is_seed ? "seed" : "set", param.key, value);
            mbs_script_add(&lab->script, command, g_strdup("the link"));
            is_modified = true;
        }
    }
    if (is_modified) {
        mbs_lab_queue_command(lab, "play");
        mbs_lab_disable_pacing(lab);
        lab->step_modified = true;
    }
    return MBS_OK;
}

static mbs_status open_fields(mbs_lab *lab, GHashTable *fields, GPtrArray *settings, const char *directory,
                              mbs_error *error) {
    const char *preset = g_hash_table_lookup(fields, "preset");
    const char *lesson = g_hash_table_lookup(fields, "lesson");
    const char *file = g_hash_table_lookup(fields, "file");
    const char *data = g_hash_table_lookup(fields, "data");
    const char *step_text = g_hash_table_lookup(fields, "step");
    if ((preset != nullptr) + (lesson != nullptr) + (file != nullptr) > 1) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "it may have only one of 'preset', 'lesson' and 'file'");
    }
    if ((file == nullptr) != (data == nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "it has only one of 'file' and 'data'; copy the whole link again");
    }
    g_autofree char *path = nullptr;
    if (file != nullptr) {
        g_autofree char *name = g_path_get_basename(file);
        path = g_build_filename(directory, name, nullptr);
        MBS_TRY(extract_file(data, path, error));
        lesson = mbs_is_lesson_file(path) ? path : nullptr;
    }
    if (lesson == nullptr) {
        if (step_text != nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "'step' requires 'lesson'");
        }
        g_ptr_array_add(settings, nullptr);
        const char *name = path != nullptr ? path : preset != nullptr ? preset : "lantern";
        return mbs_lab_open(lab, name, (const char *const *)settings->pdata, error);
    }
    int64_t step = 0;
    MBS_TRY(mbs_token_parse_integer(step_text != nullptr ? step_text : "1", 1, INT32_MAX, &step, error));
    MBS_TRY(mbs_lab_start_lesson(lab, lesson, step, error));
    return queue_settings(lab, settings, error);
}

mbs_status mbs_lab_open_link(mbs_lab *lab, const char *link, const char *directory, mbs_error *error) {
    g_autoptr(GHashTable) fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    mbs_status status = parse_link(link, fields, settings, error);
    if (status == MBS_OK) {
        status = open_fields(lab, fields, settings, directory, error);
    }
    if (status != MBS_OK) {
        mbs_error_prefix(error, "cannot open this link");
    }
    return status;
}

char *mbs_lab_format_setup(const mbs_lab *lab) {
    const mbs_scene *scene = lab->scene;
    if (!scene->kind->saves_ini) {
        return nullptr;
    }
    g_autoptr(GString) changes = g_string_new(nullptr);
    const bool unchanged = append_changed_settings(changes, scene, nullptr) == MBS_OK && changes->len == 0;
    const mbs_builtin *preset = mbs_builtin_find("", scene->source);
    char *text = nullptr;
    if (unchanged && preset != nullptr) {
        return g_strdup(preset->text);
    }
    if (unchanged && mbs_has_extension(scene->source, ".ini") &&
        mbs_text_file_read(scene->source, MAX_FILE_MIB, &text, nullptr) == MBS_OK) {
        return text;
    }
    return mbs_ini_format(scene->params, scene->values);
}

mbs_status mbs_lab_open_setup_text(mbs_lab *lab, const char *text, const char *path, mbs_error *error) {
    g_autofree char *seed = g_strdup_printf("seed=%" PRIu64, lab->scene->seed);
    g_autofree char *previous = nullptr;
    gsize previous_size = 0;
    const bool existed = g_file_get_contents(path, &previous, &previous_size, nullptr);
    MBS_TRY(mbs_output_write(path, text, strlen(text), error));
    const mbs_status status =
        mbs_lab_open(lab, path, (const char *const[]){mbs_is_lesson_file(path) ? nullptr : seed, nullptr}, error);
    if (status != MBS_OK && existed) {
        // Links and sessions refer to the open scene's file.
        (void)mbs_output_write(path, previous, previous_size, nullptr);
    }
    return status;
}
