// Measures the window's frame rate, its CPU use when paused, and its memory over an hour of frames.
//
//   xvfb-run -a -s "-screen 0 3840x2160x24" build/bench/window [CASE]...
//
// The cases are small, split, 4k, large, each agent by name, paused and hour; all but the last run
// by default.
#include "bench.h"

#ifdef MBSOUP_WINDOW

#include "window/window.h"

#include <SDL.h>
#include <string.h>
#include <sys/resource.h>

#define ALL_VIEWS "every panel,show edges,show trails,inspect sensory"

static const struct {
    const char *name, *description;
    int width, height;
    const char *commands;
} cases[] = {
    {"small", "N = 128, every panel, 1920x1080", 1920, 1080, "frame 1100," ALL_VIEWS},
    {"split", "the same, with a lesion and its twin", 1920, 1080, "frame 1100,lesion sensory," ALL_VIEWS},
    {"4k", "N = 128, every panel, 3840x2160", 3840, 2160, "frame 1100," ALL_VIEWS},
    {"large", "friston2013, N = 50,000, live roles, 1280x720", 1280, 720,
     "open friston2013 soup.particles=50000,frame 300"},
    {"reaching", "reaching, 1920x1080", 1920, 1080, "open reaching,frame 508"},
    {"writing", "writing, 1920x1080", 1920, 1080, "open writing,frame 1020"},
    {"observing", "observing, 1920x1080", 1920, 1080, "open observing,frame 1020"},
    {"saccades", "saccades, 1920x1080", 1920, 1080, "open saccades,frame 508"},
    {"duet", "duet, 1920x1080", 1920, 1080, "open duet,frame 1020"},
    {"weather", "weather, 1920x1080", 1920, 1080, "open weather"},
    {"tmaze", "tmaze, 1920x1080", 1920, 1080, "open tmaze,frame 2280"},
    {"maze", "maze, 1920x1080", 1920, 1080, "open maze,frame 2000"},
    {"paused", "paused", 1920, 1080, "frame 1100,pause"},
    {"hour", "an hour's frames", 1280, 720, "speed 8," ALL_VIEWS},
};

static double get_cpu_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static double get_wall_seconds(void) {
    return 1e-6 * (double)g_get_monotonic_time();
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static Uint32 push_wake_event(Uint32 interval, void *) {
    SDL_PushEvent(&(SDL_Event){SDL_USEREVENT});
    return interval;
}

static void measure_frame_rate(mbs_window *window, mbs_lab *lab, const char *description) {
    g_autoptr(GArray) intervals = g_array_new(FALSE, FALSE, sizeof(double));
    const SDL_TimerID timer = SDL_AddTimer(1000, push_wake_event, nullptr);
    const int64_t first = mbs_lab_get_status(lab).scene->current_frame;
    const double start = get_wall_seconds();
    const double cpu = get_cpu_seconds();
    for (double last = start; last - start < 3;) {
        require(mbs_window_update(window, lab, true, &bench_error));
        const double interval = get_wall_seconds() - last;
        g_array_append_val(intervals, interval);
        last += interval;
    }
    SDL_RemoveTimer(timer);
    const double elapsed = get_wall_seconds() - start;
    g_array_sort(intervals, compare_doubles);
    printf("%-46s %5.1f pictures/s  %5.1f frames/s  99%% within %6.1f ms  %5.1f%% of a core\n", description,
           intervals->len / elapsed, (double)(mbs_lab_get_status(lab).scene->current_frame - first) / elapsed,
           1e3 * g_array_index(intervals, double, intervals->len * 99 / 100),
           100 * (get_cpu_seconds() - cpu) / elapsed);
}

static void measure_memory(mbs_window *window, mbs_lab *lab) {
    constexpr int FRAMES_PER_MINUTE = 3600;
    for (int64_t minute = 5; minute <= 60; minute += 5) {
        while (mbs_lab_get_status(lab).scene->current_frame < minute * FRAMES_PER_MINUTE) {
            require(mbs_window_update(window, lab, false, &bench_error));
        }
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("after %2d minutes' frames: peak memory %.1f MB\n", (int)minute, (double)usage.ru_maxrss / 1024);
    }
}

static void queue_command(mbs_lab *lab, const char *command) {
    if (strcmp(command, "every panel") != 0) {
        mbs_lab_queue_command(lab, command);
        return;
    }
    for (const mbs_action *action = mbs_lab_get_status(lab).scene->actions; action->command != nullptr; action++) {
        if (g_strcmp0(action->group, "Panels") == 0) {
            mbs_lab_queue_command(lab, action->command);
        }
    }
}

static void run_case(size_t index) {
    mbs_lab *lab = mbs_lab_new(&(mbs_lab_options){});
    mbs_window *window = nullptr;
    require(mbs_lab_open(lab, "lantern", (const char *const[]){nullptr}, &bench_error));
    g_auto(GStrv) commands = g_strsplit(cases[index].commands, ",", -1);
    mbs_lab_queue_command(lab, "frame 64");
    for (char **command = commands; *command != nullptr; command++) {
        queue_command(lab, *command);
    }
    while (mbs_lab_get_status(lab).script_pending) {
        require(mbs_lab_advance(lab, 0, &bench_error));
    }
    require(mbs_window_open(cases[index].width, cases[index].height, &window, &bench_error));
    for (int i = 0; i < 20; i++) {
        require(mbs_window_update(window, lab, false, &bench_error));
    }
    if (strcmp(cases[index].name, "hour") == 0) {
        measure_memory(window, lab);
    } else {
        measure_frame_rate(window, lab, cases[index].description);
    }
    mbs_window_close(window);
    mbs_lab_free(lab);
}

int main(int argc, char **argv) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (argc > 1 ? g_strv_contains((const char *const *)argv + 1, cases[i].name) : i + 1 < G_N_ELEMENTS(cases)) {
            run_case(i);
        }
    }
    return EXIT_SUCCESS;
}

#else

int main(void) {
    fputs("This build has no window.\n", stderr);
    return EXIT_FAILURE;
}

#endif
