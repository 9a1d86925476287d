#include "io/ini_file.h"

#include "core/fail.h"
#include "core/params.h"
#include "io/builtins.h"
#include "io/text_file.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

constexpr size_t MAX_FILE_MIB = 1;

static char *normalize_name(const char *text, size_t length) {
    const char *start = mbs_text_trim(text, &length);
    return g_ascii_strdown(start, (gssize)length);
}

// An inline comment starts at " ;" or " # ", so that "particle #3" is text.
static bool starts_comment(const char *c) {
    return g_ascii_isspace(c[0]) && (c[1] == ';' || (c[1] == '#' && (c[2] == '\0' || g_ascii_isspace(c[2]))));
}

// Returns the first of `delimiters`, or nullptr if there is none before a " ;" comment.
static const char *find_delimiter(const char *line, const char *delimiters) {
    for (const char *c = line; *c != '\0' && !(g_ascii_isspace(c[0]) && c[1] == ';'); c++) {
        if (strchr(delimiters, *c) != nullptr) {
            return c;
        }
    }
    return nullptr;
}

// Strips enclosing quotes and any inline comment.
static char *parse_value(const char *text) {
    const char *open = text + strspn(text, " \t");
    if (*open == '"' || *open == '\'') {
        for (const char *close = strrchr(open, *open); close > open; close--) {
            const char after = close[1 + strspn(close + 1, " \t")];
            if (*close == *open && (after == '\0' || after == ';' || after == '#')) {
                return g_strndup(open + 1, (size_t)(close - open - 1));
            }
        }
    }
    size_t length = 0;
    while (text[length] != '\0' && !starts_comment(text + length)) {
        length++;
    }
    const char *start = mbs_text_trim(text, &length);
    return g_strndup(start, length);
}

static bool is_entry_or_section(const char *line) {
    const char *rest = line + strspn(line, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-");
    return (rest > line && rest[strspn(rest, " \t")] == '=') || (line[0] == '[' && g_str_has_suffix(line, "]"));
}

// Trims `line` in place. Returns nullptr for a blank line or a comment.
static const char *trim_line(char *line) {
    size_t length = strlen(line);
    char *start = line + (mbs_text_trim(line, &length) - line);
    start[length] = '\0';
    return length == 0 || *start == ';' || *start == '#' ? nullptr : start;
}

// Parses the value that starts at `text` on lines[*index], with its continuation lines: those
// indented more than the key. Leaves `index` at the last line consumed.
static char *parse_multiline_value(const char *text, char **lines, int *index) {
    g_autofree char *first = parse_value(text);
    GString *value = g_string_new(first);
    const ptrdiff_t key_indent = (ptrdiff_t)strspn(lines[*index], " \t");
    for (; lines[*index + 1] != nullptr; ++*index) {
        const char *line = trim_line(lines[*index + 1]);
        if (line == nullptr) {
            continue;
        }
        if (line - lines[*index + 1] <= key_indent || is_entry_or_section(line)) {
            break;
        }
        g_autofree char *continuation = parse_value(line);
        g_string_append(g_string_append(value, value->len > 0 ? " " : ""), continuation);
    }
    return g_string_free(value, FALSE);
}

static bool is_section_header(const char *line) {
    const char *open = line + strspn(line, " \t");
    if (*open != '[' || !g_ascii_isalpha(open[1 + strspn(open + 1, " \t")])) {
        return false;
    }
    const char *close = open + 1 + strspn(open + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.- \t");
    return *close == ']' && strchr(";#", close[1 + strspn(close + 1, " \t\r")]) != nullptr;
}

// Joins the lines up to the next section, and leaves `index` at the last of them.
static char *read_verbatim_section(char **lines, int *index) {
    GString *text = g_string_new(nullptr);
    for (; lines[*index + 1] != nullptr && !is_section_header(lines[*index + 1]); ++*index) {
        g_string_append_c(g_string_append(text, g_strchomp(lines[*index + 1])), '\n');
    }
    return g_strchomp(g_string_free(text, FALSE));
}

static mbs_status parse_lines(const char *origin, char **lines, GArray *entries, mbs_error *error) {
    g_autofree char *section = g_strdup("");
    g_autoptr(GHashTable) line_by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; lines[i] != nullptr; i++) {
        const char *line = trim_line(lines[i]);
        if (line == nullptr) {
            continue;
        }
        const char *delimiter = find_delimiter(line, line[0] == '[' ? "]" : "=:");
        if (delimiter == nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s, line %d: expected 'name = value' or '[section]', not '%.80s'",
                            origin, i + 1, lines[i]);
        }
        bool is_verbatim = false;
        if (line[0] == '[') {
            g_free(section);
            section = normalize_name(line + 1, (size_t)(delimiter - line - 1));
            // An entry may follow on the same line.
            line = delimiter + 1 + strspn(delimiter + 1, " \t");
            delimiter = *line != ';' && *line != '#' ? find_delimiter(line, "=:") : nullptr;
            is_verbatim = delimiter == nullptr && strcmp(section, MBS_PARAM_MODEL_KEY) == 0;
            if (delimiter == nullptr && !is_verbatim) {
                continue;
            }
        }
        mbs_ini_entry entry = {.section = g_strdup(section), .line = i + 1};
        entry.name = is_verbatim ? g_strdup("") : normalize_name(line, (size_t)(delimiter - line));
        entry.key = g_strconcat(section, section[0] != '\0' && !is_verbatim ? "." : "", entry.name, nullptr);
        entry.value = is_verbatim ? read_verbatim_section(lines, &i) : parse_multiline_value(delimiter + 1, lines, &i);
        g_array_append_vals(entries, &entry, 1);
        const int earlier_line = GPOINTER_TO_INT(g_hash_table_lookup(line_by_key, entry.key));
        if (earlier_line != 0) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s, line %d: %.80s was set on line %d already", origin, entry.line,
                            entry.key, earlier_line);
        }
        g_hash_table_insert(line_by_key, entry.key, GINT_TO_POINTER(entry.line));
    }
    return MBS_OK;
}

mbs_status mbs_ini_parse(const char *origin, const char *text, mbs_ini *ini, mbs_error *error) {
    g_auto(GStrv) lines = g_strsplit_set(mbs_text_skip_bom(text), "\n", -1);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(mbs_ini_entry));
    const mbs_status status = parse_lines(origin, lines, entries, error);
    *ini = (mbs_ini){.origin = g_strdup(origin), .name = mbs_path_get_stem(origin), .count = entries->len};
    ini->entries = (mbs_ini_entry *)(void *)g_array_free(entries, FALSE);

    if (status != MBS_OK) {
        mbs_ini_free(ini);
    }
    return status;
}

mbs_status mbs_ini_load(const char *builtin_directory, const char *kind, const char *name_or_path, mbs_ini *ini,
                        mbs_error *error) {
    *ini = (mbs_ini){};
    const mbs_builtin *builtin = mbs_builtin_find(builtin_directory, name_or_path);
    if (builtin != nullptr) {
        return mbs_ini_parse(builtin->name, builtin->text, ini, error);
    }
    if (!g_file_test(name_or_path, G_FILE_TEST_EXISTS)) {
        g_autofree char *names = mbs_builtin_join_names(builtin_directory);
        return MBS_FAIL(error, MBS_BAD_INPUT, "'%.300s' is neither a file nor a built-in %s; those are %s",
                        name_or_path, kind, names);
    }
    g_autofree char *text = nullptr;
    MBS_TRY(mbs_text_file_read(name_or_path, MAX_FILE_MIB, &text, error));
    MBS_TRY(mbs_ini_parse(name_or_path, text, ini, error));
    if (ini->count == 0) {
        mbs_ini_free(ini);
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s sets nothing", name_or_path);
    }
    ini->directory = g_path_get_dirname(name_or_path);
    return MBS_OK;
}

void mbs_ini_free(mbs_ini *ini) {
    for (size_t i = 0; i < ini->count; i++) {
        g_free(ini->entries[i].section);
        g_free(ini->entries[i].name);
        g_free(ini->entries[i].key);
        g_free(ini->entries[i].value);
    }
    g_free(ini->entries);
    g_free(ini->origin);
    g_free(ini->name);
    g_free(ini->directory);
    *ini = (mbs_ini){};
}

const mbs_ini_entry *mbs_ini_find(const mbs_ini *ini, const char *key) {
    for (size_t i = 0; i < ini->count; i++) {
        if (strcmp(ini->entries[i].key, key) == 0) {
            return &ini->entries[i];
        }
    }
    return nullptr;
}

void mbs_ini_prefix_error(const mbs_ini *ini, const mbs_ini_entry *entry, mbs_error *error) {
    mbs_error_prefix(error, "%s, line %d", ini->origin, entry->line);
}

mbs_status mbs_ini_apply(const mbs_ini *ini, const mbs_param_group *table, void *values, mbs_error *error) {
    // The model comes first, because it determines which settings exist.
    const mbs_param_group *group = mbs_params_find_model_group(table);
    const mbs_ini_entry *model = group != nullptr ? mbs_ini_find(ini, MBS_PARAM_MODEL_KEY) : nullptr;
    if (model != nullptr) {
        mbs_error cause;
        const mbs_status status =
            group->schema->set_model((char *)values + group->offset, model->value, model->line + 1, &cause);
        if (status != MBS_OK) {
            return MBS_FAIL(error, status, "%s, %s", ini->origin, cause.message);
        }
    }
    for (size_t i = 0; i < ini->count; i++) {
        const mbs_ini_entry *entry = &ini->entries[i];
        if (entry == model) {
            continue;
        }
        const mbs_status status = mbs_params_set(table, values, entry->key, entry->value, error);
        if (status != MBS_OK) {
            mbs_ini_prefix_error(ini, entry, error);
            return status;
        }
    }
    return MBS_OK;
}

char *mbs_ini_format(const mbs_param_group *table, const void *values) {
    GString *text = g_string_new(nullptr);
    const char *previous = "";
    mbs_param param;
    g_autofree char *model = mbs_params_format_model(table, values);
    for (size_t i = 0; mbs_params_get_active_row(table, values, i, &param); i++) {
        if (model != nullptr && g_str_has_prefix(param.key, MBS_PARAM_MODEL_KEY ".")) {
            continue;
        }
        const size_t dot = strcspn(param.key, ".");
        if (strncmp(previous, param.key, dot + 1) != 0) {
            g_string_append_printf(text, "%s[%.*s]\n", i > 0 ? "\n" : "", (int)dot, param.key);
        }
        previous = param.key;
        char value[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(&param, values, value);
        const char *quote = param.type == MBS_PARAM_TEXT ? "\"" : "";
        g_string_append_printf(text, "%s = %s%s%s\n", param.key + dot + 1, quote, value, quote);
    }
    if (model != nullptr) {
        g_string_append_printf(text, "\n[" MBS_PARAM_MODEL_KEY "]\n%s\n", model);
    }
    return g_string_free(text, FALSE);
}
