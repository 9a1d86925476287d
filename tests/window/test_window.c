// End-to-end tests of the window on a private X server, with real key and mouse events. A headless
// mirror in the same state provides click positions and expected results.
#include "lab/lab_helpers.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

constexpr int TIMEOUT_SECONDS = 90;

typedef struct x_session {
    GPid server, program;
} x_session;

#define wait_until(condition)                                                                                          \
    for (const gint64 deadline = g_get_monotonic_time() + TIMEOUT_SECONDS * G_TIME_SPAN_SECOND; !(condition);          \
         g_usleep(20000)) {                                                                                            \
        ck_assert_msg(g_get_monotonic_time() < deadline, "timed out waiting for %s", #condition);                      \
    }

G_GNUC_PRINTF(1, 2) static const char *run_xdotool(const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *tokens = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *line = g_strconcat("xdotool ", tokens, nullptr);
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    return run_command((const char *const *)arguments).out;
}

static bool title_contains(const char *substring) {
    return strstr(run_xdotool("search --name mbsoup: getwindowname"), substring) != nullptr;
}

static bool file_exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

// Starts a window that is paused at frame 400 of `lantern`.
static x_session start_session(void) {
    const char *server[] = {"Xvfb",        "-displayfd", "1",   "-screen",  "0",
                            "1600x900x24", "-nolisten",  "tcp", "-noreset", nullptr};
    const char *program[] = {PROGRAM, "view",  "lantern", "--size",    "1280x720",
                             "--do",  "pause", "--do",    "frame 400", nullptr};
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
    x_session result;
    int display_fd = -1;
    ck_assert_msg(g_spawn_async_with_pipes(nullptr, (char **)server, nullptr, flags | G_SPAWN_STDERR_TO_DEV_NULL,
                                           nullptr, nullptr, &result.server, nullptr, &display_fd, nullptr, nullptr),
                  "these tests need Xvfb");
    FILE *pipe = fdopen(display_fd, "r");
    ck_assert_ptr_nonnull(pipe);
    char display[16] = ":";
    ck_assert_ptr_nonnull(fgets(display + 1, sizeof display - 1, pipe));
    fclose(pipe);
    g_setenv("DISPLAY", g_strchomp(display), TRUE);
    g_setenv("SDL_VIDEODRIVER", "x11", TRUE);
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE); // stops SDL from leaking a bus
    ck_assert(g_spawn_async(nullptr, (char **)program, nullptr, flags, nullptr, nullptr, &result.program, nullptr));
    wait_until(title_contains("paused at frame 400"));
    run_xdotool("search --name mbsoup: windowmove --sync 0 0 mousemove 2 2");
    return result;
}

static void stop_session(x_session session) {
    int status = -1;
    run_xdotool("key ctrl+q");
    wait_until(waitpid(session.program, &status, WNOHANG) != 0);
    kill(session.server, SIGTERM);
    waitpid(session.server, nullptr, 0);
    ck_assert_int_eq(status, 0);
}

static mbs_lab *open_mirror(void) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "frame 400");
    return lab;
}

static void click_control(const mbs_lab *mirror, const char *command) {
    double position[2];
    lab_find_control(mirror, command, position);
    run_xdotool("mousemove %.0f %.0f click 1", position[0], position[1]);
}

// Presses a key that saves a file, and returns the file's name. Free with g_free.
static char *save_with_key(const char *key, const char *extension) {
    char *path = nullptr;
    run_xdotool("key %s", key);
    wait_until((path = find_file_with_extension(extension)) != nullptr);
    return path;
}

START_TEST(windowed_run_matches_headless_run_bitwise) {
    const x_session session = start_session();
    run_xdotool("key period period period comma");
    wait_until(title_contains("paused at frame 402"));
    run_xdotool("key numbersign 4 2 Return");
    wait_until(title_contains("seed 42, paused at frame 0"));
    run_xdotool("key 1 e t bracketright space");
    wait_until(!title_contains("paused"));
    run_xdotool("key space");
    wait_until(title_contains("paused"));
    run_xdotool("key period");
    g_autofree char *state = nullptr;
    wait_until(title_contains("paused") && !title_contains("frame 0\n"));
    state = save_with_key("ctrl+e", ".csv");
    stop_session(session);

    g_autofree char *frames = g_strdup_printf("time.frames=%ld", strtol(strstr(state, "frame") + 5, nullptr, 10));
    ck_assert_int_eq(
        run_program("simulate", "lantern", "--seed", "42", "--set", frames, "--final-state", "headless.csv").status, 0);
    ck_assert(strcmp(read_file(state), read_file("headless.csv")) == 0);
}

START_TEST(mouse_edits_are_logged_and_replayed) {
    const x_session session = start_session();
    mbs_lab *mirror = open_mirror();
    double position[2];
    lab_find_particle(mirror, 21, position);
    run_xdotool("mousemove %.0f %.0f mousedown 1 mousemove 300 120 mouseup 1", position[0], position[1]);
    click_control(mirror, "lesion sensory");
    run_xdotool("key slash p l a y space 2 5 Return");
    wait_until(title_contains("paused at frame 425"));
    run_xdotool("mousemove 400 250 click 4");
    g_autofree char *state = save_with_key("ctrl+e", ".csv");
    g_autofree char *log = save_with_key("ctrl+l", ".log");
    stop_session(session);

    assert_contains(read_file(log), "\nmove 21 ");
    assert_contains(read_file(log), "\nlesion sensory ");
    assert_contains(read_file(log), "\nview ");
    ck_assert_int_eq(rename(state, "seen.txt"), 0);
    mbs_lab_handle_file_drop(mirror, log);
    lab_run(mirror, "save state");
    g_autofree char *replayed = find_file_with_extension(".csv");
    ck_assert(strcmp(read_file("seen.txt"), read_file(replayed)) == 0);
    mbs_lab_free(mirror);
}

START_TEST(keys_navigate_lesson_and_slider_sets_value) {
    const x_session session = start_session();
    mbs_lab *mirror = open_mirror();
    click_control(mirror, "show settings");
    lab_run(mirror, "show settings");
    g_autofree char *screenshot = save_with_key("F12", ".png"); // ensures that the sliders have been laid out
    click_control(mirror, "set soup.noise");
    g_autofree char *setup = save_with_key("ctrl+s", ".ini");
    assert_contains(read_file(setup), "noise = 2\n");
    run_xdotool("key F5");
    wait_until(title_contains("friston2013, seed 4, step 1 of"));
    run_xdotool("key Next Next Right Prior");
    wait_until(title_contains("step 3 of"));
    stop_session(session);
    mbs_lab_free(mirror);
}

// Returns whether the screen pixel at (x, y) equals `colour`, given as three RGB bytes.
static bool has_pixel_colour(int x, int y, const char *colour) {
    g_autofree char *source = g_strdup_printf("%s+%d,%d", g_getenv("DISPLAY"), x, y);
    const program_result grabbed = run_command(
        (const char *const[]){"ffmpeg", "-loglevel", "error", "-f", "x11grab", "-draw_mouse", "0", "-video_size", "1x1",
                              "-i", source, "-frames:v", "1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-", nullptr});
    return strcmp(grabbed.out, colour) == 0;
}

START_TEST(errors_themes_and_resizing_are_displayed) {
    static const char red[] = "\xc8\x40\x1a";
    static const char white[] = "\xff\xff\xff";
    const x_session session = start_session();
    ck_assert(!has_pixel_colour(1000, 652, red));
    run_xdotool("key slash x Return");
    wait_until(has_pixel_colour(1000, 652, red));
    run_xdotool("key Escape F6 F1");
    wait_until(has_pixel_colour(1260, 652, white));
    run_xdotool("search --name mbsoup: windowsize --sync 1600 900");
    wait_until(has_pixel_colour(1580, 850, white));

    run_xdotool("key F9");
    g_autofree char *screenshot = save_with_key("F12", ".png");
    cairo_surface_t *image = cairo_image_surface_create_from_png(screenshot);
    ck_assert_int_eq(cairo_image_surface_get_width(image), 1600);
    cairo_surface_destroy(image);
    stop_session(session); // must finalise the video
    ck_assert(file_exists("lantern-seed1-frame400.mp4"));
}

START_TEST(missing_display_is_reported) {
    g_unsetenv("DISPLAY");
    g_setenv("SDL_VIDEODRIVER", "x11,offscreen,dummy", TRUE);
    const program_result result = run_program("view");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "no display");
    ck_assert_int_eq(run_program("view", "nonesuch").status, 2);
}

DEFINE_SUITE(window, windowed_run_matches_headless_run_bitwise, mouse_edits_are_logged_and_replayed,
             keys_navigate_lesson_and_slider_sets_value, errors_themes_and_resizing_are_displayed,
             missing_display_is_reported)
