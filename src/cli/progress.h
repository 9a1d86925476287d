// Progress on standard error, and Ctrl-C.
#pragma once

#include "mbsoup/core.h"

// From this call on, Ctrl-C and SIGTERM set a flag instead of terminating the process. A second
// signal terminates it.
void cli_catch_interrupts(void);

bool cli_is_interrupted(void);

// Shows the progress of the task `label`, from 0 to 1, with the remaining time: a bar on a
// terminal, a periodic line in a log, and nothing for a short task. Thread-safe. Returns
// MBS_CANCELLED after an interrupt.
mbs_status cli_report_progress(const char *label, double fraction, mbs_error *error);

// The same, as a callback for the library.
extern const mbs_progress cli_progress_listener;

// Clears the bar; call it before printing anything else.
void cli_clear_progress(void);
