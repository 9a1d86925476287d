#include "io/ids.h"

#include "core/text.h"

typedef struct id_entry {
    const char *text;
    int64_t number;
    uint32_t input_index;
} id_entry;

static int compare_text(const void *a, const void *b) {
    return strcmp(((const id_entry *)a)->text, ((const id_entry *)b)->text);
}

static int compare_number(const void *a, const void *b) {
    const int64_t left = ((const id_entry *)a)->number;
    const int64_t right = ((const id_entry *)b)->number;
    return (left > right) - (left < right);
}

char **mbs_ids_sort(const char *const *texts, uint32_t count, uint32_t *indices) {
    g_autofree id_entry *entries = g_new0(id_entry, (size_t)count + 1);
    bool all_numeric = true;
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (id_entry){.text = texts[i], .input_index = i};
        all_numeric = all_numeric && mbs_parse_integer_id(texts[i], &entries[i].number);
    }
    const GCompareFunc compare = all_numeric ? compare_number : compare_text;
    qsort(entries, count, sizeof *entries, compare);
    char **ids = g_new0(char *, (size_t)count + 1);
    uint32_t distinct_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || compare(&entries[i - 1], &entries[i]) != 0) {
            ids[distinct_count++] = g_strdup(entries[i].text);
        }
        indices[entries[i].input_index] = distinct_count - 1;
    }
    return ids;
}

// "Na" and "Nan" are valid ids; NA and NaN are missing values unless they are quoted.
static bool is_missing_id(const mbs_table *table, size_t row, size_t column) {
    const char *text = mbs_table_get_text(table, row, column);
    return mbs_table_is_missing(table, row, column) && (text[0] == '\0' || !mbs_table_is_quoted(table, row, column)) &&
           strcmp(text, "Na") != 0 && strcmp(text, "Nan") != 0;
}

// Returns the canonical form of an integer id such as 7.0 or 7e0, or nullptr if any id is not an
// integer.
static char *canonicalize_id(const mbs_table *table, size_t row, size_t column, bool *all_integers) {
    const char *text = mbs_table_get_text(table, row, column);
    int64_t number = 0;
    if (mbs_parse_integer_id(text, &number) || text[strspn(text, "0123456789")] == '\0') {
        return g_strdup(text);
    }
    *all_integers = *all_integers && mbs_table_parse_integer(table, row, column, &number, nullptr) == MBS_OK;
    return *all_integers ? g_strdup_printf("%" G_GINT64_FORMAT, number) : nullptr;
}

// Among names, 7.0 is the id 7 only if that also occurs.
static void trim_zero_fraction(const char *text, GHashTable *ids, const char **id) {
    const size_t length = strspn(text, "-0123456789");
    if (length > 0 && (strcmp(text + length, ".0") == 0 || strcmp(text + length, ",0") == 0)) {
        g_autofree char *integer = g_strndup(text, length);
        g_hash_table_lookup_extended(ids, integer, (void **)id, nullptr);
    }
}

mbs_status mbs_ids_read(const mbs_table *table, const size_t *columns, size_t count, uint32_t *indices, char ***ids,
                        mbs_error *error) {
    *ids = nullptr;
    g_autoptr(GHashTable) index_by_text = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) storage = g_string_chunk_new(1 << 16);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GPtrArray) canonical = g_ptr_array_new_with_free_func(g_free);
    bool all_integers = true;
    guint missing_token_ordinal = 0; // R writes the name as "NA" and a missing value as NA
    const size_t cell_count = mbs_table_get_row_count(table) * count;
    for (size_t cell = 0; cell < cell_count; cell++) {
        const size_t row = cell / count;
        const size_t column = columns[cell % count];
        const char *text = mbs_table_get_text(table, row, column);
        guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(index_by_text, text));
        if (ordinal == 0 || ordinal == missing_token_ordinal) {
            if (is_missing_id(table, row, column)) {
                return MBS_TABLE_FAIL(table, row, error, "the id in '%s' is missing%s",
                                      mbs_table_get_column_name(table, column),
                                      text[0] != '\0' ? "; if that text is a name, put it in quotation marks" : "");
            }
        }
        if (ordinal == 0) {
            // Contiguous copies are much faster to look up than the table's cells.
            char *copy = g_string_chunk_insert(storage, text);
            g_ptr_array_add(texts, copy);
            g_ptr_array_add(canonical, canonicalize_id(table, row, column, &all_integers));
            ordinal = texts->len;
            missing_token_ordinal = strcmp(text, "NA") == 0 ? ordinal : missing_token_ordinal;
            g_hash_table_insert(index_by_text, copy, GUINT_TO_POINTER(ordinal));
        }
        indices[cell] = ordinal - 1;
    }
    for (guint i = 0; i < texts->len && !all_integers; i++) {
        trim_zero_fraction(texts->pdata[i], index_by_text, (const char **)&texts->pdata[i]);
    }
    g_autofree uint32_t *sorted = g_new0(uint32_t, (size_t)texts->len + 1);
    *ids = mbs_ids_sort((const char *const *)(all_integers ? canonical : texts)->pdata, texts->len, sorted);
    for (size_t cell = 0; cell < cell_count; cell++) {
        indices[cell] = sorted[indices[cell]];
    }
    return MBS_OK;
}

static char *fold_id(const char *id) {
    g_autofree char *normalized = g_str_is_ascii(id) ? nullptr : g_utf8_normalize(id, -1, G_NORMALIZE_NFKC);
    char *folded = normalized != nullptr ? g_utf8_casefold(normalized, -1) : g_ascii_strdown(id, -1);
    if (g_str_has_suffix(folded, ".")) {
        folded[strlen(folded) - 1] = '\0';
    }
    return folded;
}

void mbs_ids_report_near_duplicates(char *const *ids, GString *notes) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (; *ids != nullptr; ids++) {
        int64_t number = 0;
        if (mbs_parse_integer_id(*ids, &number)) {
            continue;
        }
        g_autofree char *key = fold_id(*ids);
        const char *other = g_hash_table_lookup(seen, key);
        if (other != nullptr) {
            g_string_append_printf(notes, "Taking '%s' and '%s' as different particles.\n", other, *ids);
            return;
        }
        g_hash_table_insert(seen, g_steal_pointer(&key), *ids);
    }
}

size_t mbs_table_find_any_column(const mbs_table *table, const char *const *names) {
    size_t column = MBS_NO_COLUMN;
    for (; *names != nullptr && column == MBS_NO_COLUMN; names++) {
        column = mbs_table_find_column(table, *names);
    }
    return column;
}

mbs_status mbs_table_require_any_column(const mbs_table *table, const char *const *names, size_t *column,
                                        mbs_error *error) {
    *column = mbs_table_find_any_column(table, names);
    return *column != MBS_NO_COLUMN ? MBS_OK : mbs_table_require_column(table, names[0], column, error);
}
