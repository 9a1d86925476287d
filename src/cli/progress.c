#include "cli/progress.h"

#include "core/fail.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

constexpr int BAR_WIDTH = 24;
constexpr int LABEL_SIZE = 64;

constexpr double INITIAL_DELAY_SECONDS = 0.4;
constexpr double TERMINAL_INTERVAL_SECONDS = 0.1;
constexpr double LOG_INTERVAL_SECONDS = 15;

static atomic_bool interrupted;

static GMutex lock;
static struct {
    char label[LABEL_SIZE];
    double start_time, start_fraction, next_time;
    bool terminal, drawn;
} bar;

static void handle_interrupt(int signal_number) {
    interrupted = true;
    signal(signal_number, SIG_DFL);
}

void cli_catch_interrupts(void) {
    signal(SIGINT, handle_interrupt);
    signal(SIGTERM, handle_interrupt);
}

bool cli_is_interrupted(void) {
    return interrupted;
}

static void format_remaining_time(double now, double fraction, char *text, size_t size) {
    const double seconds = (now - bar.start_time) * (1 - fraction) / (fraction - bar.start_fraction);
    if (fraction <= bar.start_fraction) {
        text[0] = '\0';
    } else if (seconds < 100) {
        snprintf(text, size, ", %.0f s left", seconds);
    } else if (seconds < 6000) {
        snprintf(text, size, ", %.0f min left", seconds / 60);
    } else {
        snprintf(text, size, ", %.1f h left", seconds / 3600);
    }
}

static void draw_bar(double now, double fraction) {
    char remaining[64];
    format_remaining_time(now, fraction, remaining, sizeof remaining);
    const int percent = (int)(100 * fraction);
    if (bar.terminal) {
        char cells[BAR_WIDTH + 1] = {};
        memset(cells, '#', (size_t)(fraction * BAR_WIDTH));
        fprintf(stderr, "\r%s [%-*s] %d%%%s\033[K", bar.label, BAR_WIDTH, cells, percent, remaining);
        bar.drawn = true;
    } else {
        fprintf(stderr, "%s: %d%%%s\n", bar.label, percent, remaining);
    }
    bar.next_time = now + (bar.terminal ? TERMINAL_INTERVAL_SECONDS : LOG_INTERVAL_SECONDS);
}

static void begin_task(const char *label, double now, double fraction) {
    if (bar.label[0] == '\0') {
        bar.terminal = isatty(STDERR_FILENO);
        bar.next_time = now + (bar.terminal ? INITIAL_DELAY_SECONDS : LOG_INTERVAL_SECONDS);
    }
    g_strlcpy(bar.label, label, sizeof bar.label);
    bar.start_time = now;
    bar.start_fraction = fraction;
}

mbs_status cli_report_progress(const char *label, double fraction, mbs_error *error) {
    if (g_mutex_trylock(&lock)) {
        const double now = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
        const double clamped = fraction > 0 ? MIN(fraction, 1) : 0;
        if (strncmp(label, bar.label, LABEL_SIZE - 1) != 0) {
            begin_task(label, now, clamped);
        }
        if (now >= bar.next_time) {
            draw_bar(now, clamped);
        }
        g_mutex_unlock(&lock);
    }
    return interrupted ? MBS_FAIL(error, MBS_CANCELLED, "interrupted") : MBS_OK;
}

static bool report_progress(void *, const char *task, double fraction) {
    return cli_report_progress(task, fraction, nullptr) == MBS_OK;
}

const mbs_progress cli_progress_listener = {report_progress};

void cli_clear_progress(void) {
    g_mutex_lock(&lock);
    if (bar.drawn) {
        fputs("\r\033[K", stderr);
    }
    memset(&bar, 0, sizeof bar);
    g_mutex_unlock(&lock);
}
