#include "io/json_file.h"

#include "core/fail.h"
#include "io/output.h"

void mbs_json_print(FILE *file, const json_t *json) {
    (void)json_dumpf(json, file, JSON_INDENT(2));
    (void)fputc('\n', file);
}

mbs_status mbs_json_save(const char *path, const json_t *json, mbs_error *error) {
    mbs_output output;
    MBS_TRY(mbs_output_open(path, &output, error));
    mbs_json_print(output.file, json);
    return mbs_output_commit(&output, error);
}
