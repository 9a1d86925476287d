// A file is named BUILD-RANDOM.log, and a line is "CHECKSUM ROW JSON".
#include "sweep/journal.h"

#include "core/fail.h"
#include "io/output.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int CHECKSUM_LENGTH = 16;
constexpr int BUILD_ID_LENGTH = 12;
constexpr int SAMPLES_PER_BUILD = 16;
constexpr int MAX_OPEN_FILES = 128;

struct mbs_journal {
    const mbs_sweep_plan *plan;
    char *directory;
    GPtrArray *revisions;
    guint current_revision;
    bool mixes_builds;
    char first_build_id[BUILD_ID_LENGTH + 1];
    char build_id[BUILD_ID_LENGTH + 1];
    GPtrArray *paths;
    struct {
        FILE *stream;
        uint32_t file;
    } open_files[MAX_OPEN_FILES];
    FILE *index;  // a temporary file with an mbs_journal_line for each row
    FILE *output; // the last of `paths`, once there is a row to write
    uint64_t output_size, row_count, corrupt_count;
    GArray *samples;
    GHashTable *sampled;
};

// Returns the executable or shared library that contains this code, or nullptr. Free with g_free.
static char *find_module_path(void) {
    g_autofree char *maps = nullptr;
    if (!g_file_get_contents("/proc/self/maps", &maps, nullptr, nullptr)) {
        return nullptr;
    }
    const uintptr_t address = (uintptr_t)find_module_path;
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    for (char **line = lines; *line != nullptr && **line != 0; line++) {
        char *end = nullptr;
        if (g_ascii_strtoull(*line, &end, 16) <= address && address < g_ascii_strtoull(end + 1, nullptr, 16)) {
            return g_strdup(strchr(*line, '/'));
        }
    }
    return nullptr;
}

// Identifies the build by its file's size and time, or else by a random id.
static void compute_build_id(char id[BUILD_ID_LENGTH + 1]) {
    g_autofree char *path = find_module_path();
    GStatBuf stats;
    g_autofree char *identity = path != nullptr && g_stat(path, &stats) == 0
                                    ? g_strdup_printf("%jd %jd", (intmax_t)stats.st_size, (intmax_t)stats.st_mtime)
                                    : g_uuid_string_random();
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, identity, -1);
    g_strlcpy(id, digest, BUILD_ID_LENGTH + 1);
}

static const char *get_plan_checksum(const mbs_journal *journal, uint64_t revision) {
    return mbs_sweep_get_string(((const mbs_sweep_revision *)journal->revisions->pdata[revision])->record, "checksum");
}

// The plan's checksum seeds the line's, so another sweep's lines are rejected.
static void compute_checksum(const char *plan_checksum, const char *text, size_t length, char sum[CHECKSUM_LENGTH]) {
    g_autoptr(GChecksum) state = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(state, (const guchar *)plan_checksum, -1);
    g_checksum_update(state, (const guchar *)text, (gssize)length);
    memcpy(sum, g_checksum_get_string(state), CHECKSUM_LENGTH);
}

// Returns the content after the checksum, or nullptr if the checksum does not match.
static const char *verify_line(const char *plan_checksum, const char *text, size_t length) {
    char sum[CHECKSUM_LENGTH];
    if (length <= CHECKSUM_LENGTH) {
        return nullptr;
    }
    compute_checksum(plan_checksum, text + CHECKSUM_LENGTH, length - CHECKSUM_LENGTH, sum);
    return memcmp(sum, text, CHECKSUM_LENGTH) == 0 ? text + CHECKSUM_LENGTH : nullptr;
}

// Unbuffered, so that a written row survives if the process is killed.
static FILE *disable_buffering(FILE *stream) {
    if (stream != nullptr) {
        setvbuf(stream, nullptr, _IONBF, 0);
    }
    return stream;
}

static bool write_at(FILE *stream, uint64_t offset, const void *bytes, size_t size) {
    return fseeko(stream, (off_t)offset, SEEK_SET) == 0 && fwrite(bytes, 1, size, stream) == size;
}

static bool read_at(FILE *stream, uint64_t offset, void *bytes, size_t size) {
    return fseeko(stream, (off_t)offset, SEEK_SET) == 0 && fread(bytes, 1, size, stream) == size;
}

mbs_journal_line mbs_journal_find(const mbs_journal *journal, uint64_t row) {
    mbs_journal_line line;
    return read_at(journal->index, row * sizeof line, &line, sizeof line) ? line : (mbs_journal_line){};
}

static mbs_status index_line(mbs_journal *journal, const mbs_journal_line *line, mbs_error *error) {
    if (mbs_journal_find(journal, line->row).length == 0) {
        if (!write_at(journal->index, line->row * sizeof *line, line, sizeof *line)) {
            return mbs_output_report_errno(g_get_tmp_dir(), errno, error);
        }
        journal->row_count++;
    }
    return MBS_OK;
}

static mbs_status report_read_error(const char *path, mbs_error *error) {
    return MBS_FAIL(error, MBS_FAILURE, "cannot read %s: %s", path, g_strerror(errno));
}

static GIOChannel *open_log(const char *path) {
    GIOChannel *channel = g_io_channel_new_file(path, "r", nullptr);
    if (channel != nullptr) {
        g_io_channel_set_encoding(channel, nullptr, nullptr);
        g_io_channel_set_line_term(channel, "\n", 1);
    }
    return channel;
}

bool mbs_journal_has_rows(const char *journal_directory, const char *checksum) {
    g_autoptr(GDir) files = g_dir_open(journal_directory, 0, nullptr);
    g_autoptr(GString) text = g_string_new(nullptr);
    for (const char *name; files != nullptr && (name = g_dir_read_name(files)) != nullptr;) {
        g_autofree char *path = g_build_filename(journal_directory, name, nullptr);
        g_autoptr(GIOChannel) channel = g_str_has_suffix(name, ".log") ? open_log(path) : nullptr;
        while (channel != nullptr &&
               g_io_channel_read_line_string(channel, text, nullptr, nullptr) == G_IO_STATUS_NORMAL) {
            if (checksum == nullptr || verify_line(checksum, text->str, text->len) != nullptr) {
                return true;
            }
        }
    }
    return false;
}

// Sets `line->row`, to UINT64_MAX for a corrupt line. Tries the previous line's revision first.
static void identify_line(const mbs_journal *journal, const GString *text, mbs_journal_line *line) {
    line->row = UINT64_MAX;
    for (guint i = 0; i < journal->revisions->len; i++) {
        const char *content = verify_line(get_plan_checksum(journal, line->revision), text->str, text->len);
        if (content != nullptr) {
            line->row = mbs_sweep_revision_map_row(journal->revisions->pdata[line->revision], journal->plan,
                                                   g_ascii_strtoull(content, nullptr, 10));
            return;
        }
        line->revision = (line->revision + 1) % journal->revisions->len;
    }
}

static mbs_status scan_file(mbs_journal *journal, const char *name, mbs_error *error) {
    char *path = g_build_filename(journal->directory, name, nullptr);
    mbs_journal_line line = {.file = journal->paths->len};
    g_ptr_array_add(journal->paths, path);
    g_autoptr(GIOChannel) channel = open_log(path);
    if (channel == nullptr) {
        return report_read_error(path, error);
    }
    g_autoptr(GString) text = g_string_new(nullptr);
    GIOStatus io_status;
    while ((io_status = g_io_channel_read_line_string(channel, text, nullptr, nullptr)) == G_IO_STATUS_NORMAL) {
        line.length = (uint32_t)text->len;
        identify_line(journal, text, &line);
        if (line.row < journal->plan->row_count) {
            const size_t condition_count = journal->plan->condition_count;
            const size_t bucket = line.row % condition_count * SAMPLES_PER_BUILD / condition_count;
            if (!g_str_has_prefix(name, journal->build_id) &&
                g_hash_table_add(journal->sampled, g_strdup_printf("%.*s %zu", BUILD_ID_LENGTH, name, bucket))) {
                g_array_append_val(journal->samples, line);
            }
            if (journal->row_count == 0) {
                g_strlcpy(journal->first_build_id, name, sizeof journal->first_build_id);
            }
            journal->mixes_builds |= !g_str_has_prefix(name, journal->first_build_id);
            MBS_TRY(index_line(journal, &line, error));
        } else {
            journal->corrupt_count++;
        }
        line.offset += text->len;
    }
    return io_status == G_IO_STATUS_EOF ? MBS_OK : report_read_error(path, error);
}

mbs_status mbs_journal_open(const mbs_sweep_plan *plan, GPtrArray *revisions, const char *directory,
                            mbs_journal **result, mbs_error *error) {
    mbs_journal *journal = *result = g_new(mbs_journal, 1);
    *journal = (mbs_journal){.plan = plan,
                             .directory = g_build_filename(directory, MBS_SWEEP_JOURNAL_DIRECTORY, nullptr),
                             .revisions = g_ptr_array_ref(revisions),
                             .paths = g_ptr_array_new_with_free_func(g_free),
                             .samples = g_array_new(FALSE, FALSE, sizeof(mbs_journal_line)),
                             .sampled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
    g_autofree char *checksum = mbs_sweep_hash_plan(plan->json);
    while (strcmp(checksum, get_plan_checksum(journal, journal->current_revision)) != 0) {
        journal->current_revision++;
    }
    compute_build_id(journal->build_id);
    g_autofree char *index_path = g_build_filename(g_get_tmp_dir(), "mbsoup-XXXXXX", nullptr);
    const int descriptor = g_mkstemp(index_path);
    journal->index = descriptor >= 0 ? disable_buffering(fdopen(descriptor, "w+b")) : nullptr;
    if (journal->index == nullptr) {
        return mbs_output_report_errno(g_get_tmp_dir(), errno, error);
    }
    g_remove(index_path);
    g_autoptr(GDir) files = g_dir_open(journal->directory, 0, nullptr);
    if (files == nullptr) {
        return report_read_error(journal->directory, error);
    }
    for (const char *name; (name = g_dir_read_name(files)) != nullptr;) {
        if (g_str_has_suffix(name, ".log")) {
            MBS_TRY(scan_file(journal, name, error));
        }
    }
    return MBS_OK;
}

void mbs_journal_close(mbs_journal *journal) {
    for (size_t i = 0; i < MAX_OPEN_FILES; i++) {
        g_clear_pointer(&journal->open_files[i].stream, fclose);
    }
    g_clear_pointer(&journal->index, fclose);
    g_clear_pointer(&journal->output, fclose);
    g_free(journal->directory);
    g_ptr_array_unref(journal->revisions);
    g_ptr_array_unref(journal->paths);
    g_array_unref(journal->samples);
    g_hash_table_unref(journal->sampled);
    g_free(journal);
}

uint64_t mbs_journal_get_row_count(const mbs_journal *journal) {
    return journal->row_count;
}

uint64_t mbs_journal_get_corrupt_count(const mbs_journal *journal) {
    return journal->corrupt_count;
}

bool mbs_journal_mixes_builds(const mbs_journal *journal) {
    return journal->mixes_builds;
}

const GArray *mbs_journal_get_samples(const mbs_journal *journal) {
    return journal->samples;
}

const char *mbs_journal_get_path(const mbs_journal *journal, const mbs_journal_line *line) {
    return journal->paths->pdata[line->file];
}

static FILE *get_stream(mbs_journal *journal, const mbs_journal_line *line) {
    const size_t slot = line->file % MAX_OPEN_FILES;
    if (journal->open_files[slot].stream == nullptr || journal->open_files[slot].file != line->file) {
        g_clear_pointer(&journal->open_files[slot].stream, fclose);
        journal->open_files[slot].stream = disable_buffering(g_fopen(mbs_journal_get_path(journal, line), "rb"));
        journal->open_files[slot].file = line->file;
    }
    return journal->open_files[slot].stream;
}

mbs_status mbs_journal_read(mbs_journal *journal, const mbs_journal_line *line, json_t **record, mbs_error *error) {
    FILE *stream = get_stream(journal, line);
    if (stream == nullptr) {
        return report_read_error(mbs_journal_get_path(journal, line), error);
    }
    g_autofree char *text = g_try_malloc0((size_t)line->length + 1);
    if (text == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const bool is_complete = read_at(stream, line->offset, text, line->length);
    const char *content =
        is_complete ? verify_line(get_plan_checksum(journal, line->revision), text, line->length) : nullptr;
    *record = content != nullptr ? json_loads(content + strcspn(content, "{"), 0, nullptr) : nullptr;
    if (*record == nullptr) {
        return MBS_FAIL(error, MBS_FAILURE, "%s changed while it was in use; run the command again",
                        mbs_journal_get_path(journal, line));
    }
    return MBS_OK;
}

static mbs_status open_output(mbs_journal *journal, mbs_error *error) {
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strconcat(journal->build_id, "-", unique, ".log", nullptr);
    g_autofree char *path = g_build_filename(journal->directory, name, nullptr);
    journal->output = disable_buffering(g_fopen(path, "wbx"));
    if (journal->output == nullptr) {
        return mbs_output_report_errno(journal->directory, errno, error);
    }
    g_ptr_array_add(journal->paths, g_steal_pointer(&path));
    return MBS_OK;
}

mbs_status mbs_journal_append(mbs_journal *journal, uint64_t row, const json_t *record, mbs_error *error) {
    if (journal->output == nullptr) {
        MBS_TRY(open_output(journal, error));
    }
    g_autofree char *json = json_dumps(record, JSON_COMPACT);
    if (json == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    g_autofree char *text = g_strdup_printf("%*s %" PRIu64 " %s\n", CHECKSUM_LENGTH, "", row, json);
    const mbs_journal_line line = {row, journal->output_size, journal->current_revision, journal->paths->len - 1,
                                   (uint32_t)strlen(text)};
    compute_checksum(get_plan_checksum(journal, line.revision), text + CHECKSUM_LENGTH, line.length - CHECKSUM_LENGTH,
                     text);
    if (!write_at(journal->output, line.offset, text, line.length)) {
        return mbs_output_report_errno(mbs_journal_get_path(journal, &line), errno, error);
    }
    journal->output_size += line.length;
    journal->mixes_builds |=
        journal->first_build_id[0] != '\0' && strcmp(journal->first_build_id, journal->build_id) != 0;
    return index_line(journal, &line, error);
}

mbs_status mbs_journal_sync(const mbs_journal *journal, mbs_error *error) {
    if (journal->output != nullptr && g_fsync(fileno(journal->output)) != 0) {
        return mbs_output_report_errno(journal->directory, errno, error);
    }
    return MBS_OK;
}

json_int_t mbs_record_get_version(const json_t *record, const char *column) {
    const json_t *version = json_object_getn(json_object_get(record, "definitions"), column, strcspn(column, "."));
    return version != nullptr ? json_integer_value(version) : 1;
}
