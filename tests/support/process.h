// Interrupts a child process at a chosen point.
#pragma once

#include "support/support.h"

#include <signal.h>
#include <sys/wait.h>

// Starts a command whose output is discarded.
GPid start_command(const char *const *command);

// Lets a command run a millisecond at a time, so that it cannot finish unobserved on a busy
// machine, and leaves it paused once `reached(path)`.
GPid pause_command(const char *const *command, bool (*reached)(const char *), const char *path);

// Sends a signal (0 for none), resumes the process, and returns its wait status.
int end_command(GPid child, int signal);
