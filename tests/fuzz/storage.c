// Fuzz targets for the files that mbsoup itself stores.
#include "fuzz/targets.h"

#include "core/fail.h"
#include "io/output.h"
#include "mbsoup/run_file.h"
#include "sweep/sweep.h"
#include "sweep/tables.h"

// Copies the run to copy.h5.
mbs_status fuzz_run(const char *path, mbs_error *error) {
    mbs_run_file *file = nullptr;
    MBS_TRY(mbs_run_file_open(path, &file, error));
    const mbs_run_info *info = mbs_run_file_get_info(file);
    mbs_run_writer *writer = nullptr;
    mbs_status status = mbs_run_writer_create("copy.h5", &info->setup, &writer, error);
    if (status == MBS_OK) {
        status = mbs_run_file_read(file, 0, info->frame_count, mbs_run_writer_append, writer, error);
    }
    if (status == MBS_OK) {
        status = mbs_run_writer_finish(writer, &info->state, info->roles, error);
    }
    mbs_run_writer_destroy(writer);
    mbs_run_file_close(file);
    return status;
}

// The input is stored as a plan file and as a log. Each of its lines "ROW JSON" is also appended
// with a valid checksum, so that the merge sees it.
mbs_status fuzz_journal(const char *path, mbs_error *error) {
    g_autofree char *text = nullptr;
    gsize size = 0;
    g_assert_true(g_file_get_contents(path, &text, &size, nullptr));
    g_autoptr(mbs_sweep) sweep = nullptr;
    MBS_TRY(mbs_sweep_parse("fuzz", "[sweep]\nseeds = 1..4\n[vary]\nsoup.noise = 1, 2\n", nullptr, &sweep, error));
    mbs_output_remove_tree("fuzz-sweep");
    MBS_TRY(mbs_sweep_open_directory(sweep, "fuzz-sweep", nullptr, error));
    MBS_TRY(mbs_output_write("fuzz-sweep/journal/plan-input.json", text, size, error));
    MBS_TRY(mbs_output_write("fuzz-sweep/journal/input.log", text, size, error));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != nullptr; line++) {
        char *json = nullptr;
        const uint64_t row = g_ascii_strtoull(*line, &json, 10) % sweep->plan->row_count;
        g_autoptr(json_t) record = json_loads(json, 0, nullptr);
        MBS_TRY(json_is_object(record) ? mbs_journal_append(sweep->journal, row, record, error) : MBS_OK);
    }
    MBS_TRY(mbs_sweep_open_directory(sweep, "fuzz-sweep", nullptr, error));
    return mbs_sweep_write_tables(sweep->journal, "tables", nullptr, &sweep->summary, error);
}
