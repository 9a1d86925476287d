#include "mbsoup/core.h"

#include "core/fail.h"

#include <stddef.h>

mbs_status mbs_progress_report(const mbs_progress *progress, const char *task, double fraction, mbs_error *error) {
    if (progress == nullptr || progress->callback == nullptr || progress->callback(progress->context, task, fraction)) {
        return MBS_OK;
    }
    return MBS_FAIL(error, MBS_CANCELLED, "stopped while %s", task);
}
