#include "window/window.h"

#include "core/fail.h"
#include "plot/lazy_library.h"

#include <SDL.h>
#include <inttypes.h>

#include <string.h>

// clang-format off
#define SDL_FUNCTIONS(F) \
    F(SDL_CreateRGBSurfaceWithFormatFrom) F(SDL_CreateWindow) \
    F(SDL_DestroyWindow) F(SDL_FreeSurface) \
    F(SDL_GetCurrentVideoDriver) F(SDL_GetDisplayUsableBounds) \
    F(SDL_GetError) F(SDL_GetKeyName) \
    F(SDL_GetMouseState) F(SDL_GetScancodeName) \
    F(SDL_GetWindowSize) F(SDL_GetWindowSurface) \
    F(SDL_GetWindowTitle) F(SDL_Init) \
    F(SDL_PollEvent) F(SDL_Quit) \
    F(SDL_SetHint) F(SDL_SetWindowFullscreen) \
    F(SDL_SetWindowMinimumSize) F(SDL_SetWindowTitle) \
    F(SDL_UpdateWindowSurfaceRects) F(SDL_UpperBlit) \
    F(SDL_WaitEvent) F(SDL_free)
// clang-format on

static struct {
    SDL_FUNCTIONS(MBS_LAZY_POINTER)
} sdl2;

constexpr gint64 REFRESH_MICROSECONDS = G_USEC_PER_SEC / 60;

struct mbs_window {
    SDL_Window *sdl;
    gint64 last_update, next_refresh;
    SDL_KeyboardEvent last_key; // the key that produces the next text input
    bool full_screen;
    bool exposed; // the whole image must be presented again
};

static mbs_status fail_sdl(const char *operation, mbs_error *error) {
    return MBS_FAIL(error, MBS_FAILURE, "cannot %s: %s", operation, sdl2.SDL_GetError());
}

static mbs_status start_video(mbs_error *error) {
    // SDL falls back to headless drivers, on which the program would appear to hang.
    static const char *const headless_drivers[] = {"offscreen", "dummy", "evdev", nullptr};
    if (sdl2.SDL_Init(SDL_INIT_VIDEO) != 0 || g_strv_contains(headless_drivers, sdl2.SDL_GetCurrentVideoDriver())) {
        sdl2.SDL_Quit();
        return MBS_FAIL(error, MBS_FAILURE, "there is no display for a window; 'mbsoup render' draws without one");
    }
    // X11 shared memory is faster than a texture, especially without a GPU.
    if (strcmp(sdl2.SDL_GetCurrentVideoDriver(), "x11") == 0) {
        sdl2.SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    }
    return MBS_OK;
}

mbs_status mbs_window_open(int width, int height, mbs_window **window, mbs_error *error) {
    MBS_TRY(mbs_load_library(SDL_SONAME, (const char *[]){SDL_FUNCTIONS(MBS_LAZY_NAME) nullptr}, &sdl2, error));
    sdl2.SDL_SetHint("SDL_WINDOWS_DPI_SCALING", "1");
    sdl2.SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    MBS_TRY(start_video(error));
    if (width == 0) {
        SDL_Rect screen = {0, 0, 1280, 720};
        sdl2.SDL_GetDisplayUsableBounds(0, &screen);
        const double scale = fmax(0.85 * fmin(screen.w / 1280.0, screen.h / 720.0), 1);
        width = MIN((int)(1280 * scale), screen.w);
        height = MIN((int)(720 * scale), screen.h);
    }
    SDL_Window *sdl = sdl2.SDL_CreateWindow("mbsoup", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                                            SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (sdl == nullptr) {
        const mbs_status status = fail_sdl("open a window", error);
        sdl2.SDL_Quit();
        return status;
    }
    sdl2.SDL_SetWindowMinimumSize(sdl, 640, 360);
    *window = g_new0(mbs_window, 1);
    (*window)->sdl = sdl;
    return MBS_OK;
}

void mbs_window_close(mbs_window *window) {
    sdl2.SDL_DestroyWindow(window->sdl);
    sdl2.SDL_Quit();
    g_free(window);
}

static void send_keystroke(const mbs_window *window, mbs_lab *lab, const char *key) {
    mbs_lab_handle_keystroke(lab, key, sdl2.SDL_GetScancodeName(window->last_key.keysym.scancode),
                             window->last_key.repeat != 0);
}

// Printable keys arrive as text input events instead, which works with any keyboard layout.
static void press_key(const mbs_window *window, mbs_lab *lab) {
    const SDL_Keysym key = window->last_key.keysym;
    const bool control = (key.mod & (KMOD_CTRL | KMOD_GUI)) != 0 && (key.mod & KMOD_ALT) == 0;
    const char *name = sdl2.SDL_GetKeyName(key.sym == SDLK_KP_ENTER ? SDLK_RETURN : key.sym);
    if (control) {
        g_autofree char *chord = g_strconcat("Ctrl+", name, nullptr);
        send_keystroke(window, lab, chord);
    } else if (g_utf8_strlen(name, -1) > 1 && key.sym != SDLK_SPACE) {
        send_keystroke(window, lab, name);
    }
}

static void move_pointer(const mbs_window *window, mbs_lab *lab, mbs_pointer_event pointer) {
    // Event coordinates are in points, which differ from pixels on a high-density display.
    int points = 1;
    sdl2.SDL_GetWindowSize(window->sdl, &points, nullptr);
    const SDL_Surface *surface = sdl2.SDL_GetWindowSurface(window->sdl);
    const double density = surface != nullptr ? (double)surface->w / points : 1;
    pointer.x *= density;
    pointer.y *= density;
    mbs_lab_handle_pointer(lab, pointer);
}

static void handle_event(mbs_window *window, mbs_lab *lab, const SDL_Event *event) {
    switch (event->type) {
    case SDL_QUIT:
        mbs_lab_execute_command(lab, "quit");
        break;
    case SDL_WINDOWEVENT:
        window->exposed = true;
        break;
    case SDL_KEYDOWN:
        window->last_key = event->key;
        press_key(window, lab);
        break;
    case SDL_TEXTINPUT:
        for (const char *text = event->text.text; *text != '\0'; text = g_utf8_next_char(text)) {
            g_autofree char *character = g_utf8_substring(text, 0, 1);
            send_keystroke(window, lab, character);
        }
        break;
    case SDL_MOUSEMOTION:
        move_pointer(window, lab,
                     (mbs_pointer_event){event->motion.state != 0 ? MBS_POINTER_DRAG : MBS_POINTER_HOVER,
                                         event->motion.x, event->motion.y,
                                         .secondary_button = (event->motion.state & SDL_BUTTON_LMASK) == 0});
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        move_pointer(window, lab,
                     (mbs_pointer_event){event->button.state == SDL_PRESSED ? MBS_POINTER_PRESS : MBS_POINTER_RELEASE,
                                         event->button.x, event->button.y,
                                         .secondary_button = event->button.button != SDL_BUTTON_LEFT});
        break;
    case SDL_MOUSEWHEEL: {
        int x = 0;
        int y = 0;
        sdl2.SDL_GetMouseState(&x, &y);
        move_pointer(window, lab, (mbs_pointer_event){MBS_POINTER_WHEEL, x, y, .dy = event->wheel.y});
        break;
    }
    case SDL_DROPFILE:
        mbs_lab_handle_file_drop(lab, event->drop.file);
        sdl2.SDL_free(event->drop.file);
        break;
    default:
        break;
    }
}

// Returns the elapsed time in seconds by which to advance the laboratory.
static double wait_for_refresh(mbs_window *window, bool busy) {
    if (!busy) {
        sdl2.SDL_WaitEvent(nullptr);
    }
    const gint64 remaining = window->next_refresh - g_get_monotonic_time();
    if (remaining > 0) {
        g_usleep((gulong)remaining);
    }
    const gint64 now = g_get_monotonic_time();
    const gint64 elapsed = busy ? now - window->last_update : REFRESH_MICROSECONDS;
    window->next_refresh = MAX(window->next_refresh + REFRESH_MICROSECONDS, now);
    window->last_update = now;
    return fmin((double)elapsed / G_USEC_PER_SEC, 0.25);
}

static mbs_status present_image(mbs_window *window, mbs_lab *lab, mbs_error *error) {
    SDL_Surface *surface = sdl2.SDL_GetWindowSurface(window->sdl);
    if (surface == nullptr) {
        return fail_sdl("draw in the window", error);
    }
    const GArray *damage = nullptr;
    cairo_surface_t *image = mbs_lab_paint(lab, surface->w, surface->h, &damage);
    SDL_Surface *source =
        sdl2.SDL_CreateRGBSurfaceWithFormatFrom(cairo_image_surface_get_data(image), surface->w, surface->h, 32,
                                                cairo_image_surface_get_stride(image), SDL_PIXELFORMAT_RGB888);
    const guint count = window->exposed ? 1 : damage->len;
    g_autofree SDL_Rect *rects = g_new(SDL_Rect, count);
    for (guint i = 0; i < count; i++) {
        const cairo_rectangle_int_t changed = window->exposed ? (cairo_rectangle_int_t){0, 0, surface->w, surface->h}
                                                              : g_array_index(damage, cairo_rectangle_int_t, i);
        rects[i] = (SDL_Rect){changed.x, changed.y, changed.width, changed.height};
        sdl2.SDL_UpperBlit(source, &rects[i], surface, &rects[i]);
    }
    sdl2.SDL_FreeSurface(source);
    // This fails only during a resize, which is followed by another update.
    window->exposed = count > 0 && sdl2.SDL_UpdateWindowSurfaceRects(window->sdl, rects, (int)count) != 0;
    return MBS_OK;
}

static void apply_status(mbs_window *window, const mbs_lab_status *status) {
    g_autoptr(GString) title = g_string_new(nullptr);
    g_string_printf(title, "mbsoup: %s, seed %" PRIu64, status->scene->name, status->scene->seed);
    if (status->step_count > 0) {
        g_string_append_printf(title, ", step %zu of %zu", status->step, status->step_count);
    }
    if (!status->busy) {
        g_string_append_printf(title, ", paused at frame %" PRId64, status->scene->current_frame);
    }
    g_autofree char *valid = g_utf8_make_valid(title->str, -1);
    if (strcmp(sdl2.SDL_GetWindowTitle(window->sdl), valid) != 0) {
        sdl2.SDL_SetWindowTitle(window->sdl, valid);
    }
    if (status->full_screen != window->full_screen) {
        window->full_screen = status->full_screen;
        sdl2.SDL_SetWindowFullscreen(window->sdl, status->full_screen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    }
}

mbs_status mbs_window_update(mbs_window *window, mbs_lab *lab, bool paced, mbs_error *error) {
    const bool waits = paced && window->next_refresh != 0;
    const double seconds = waits ? wait_for_refresh(window, mbs_lab_get_status(lab).busy) : 1.0 / 60;
    if (!waits) {
        window->next_refresh = window->last_update = g_get_monotonic_time();
    }
    for (SDL_Event event; sdl2.SDL_PollEvent(&event) != 0;) {
        handle_event(window, lab, &event);
    }
    mbs_error ignored;
    (void)mbs_lab_advance(lab, seconds, &ignored); // the laboratory displays its own errors
    MBS_TRY(present_image(window, lab, error));
    const mbs_lab_status status = mbs_lab_get_status(lab);
    apply_status(window, &status);
    return MBS_OK;
}
