// Macros that return and propagate errors.
#pragma once

#include "mbsoup/core.h"

// A macro, so that static analysis sees the returned status.
#define MBS_FAIL(error, status, ...) (mbs_error_set((error), (status), __VA_ARGS__), (mbs_status)(status))

#define MBS_OUT_OF_MEMORY(error) MBS_FAIL((error), MBS_NO_MEMORY, "out of memory")

#define MBS_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const mbs_status call_status = (call);                                                                         \
        if (call_status != MBS_OK) {                                                                                   \
            return call_status;                                                                                        \
        }                                                                                                              \
    } while (0)
