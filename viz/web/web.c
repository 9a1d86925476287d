// The browser front end's entry points: requests in, pixels and descriptions out. Requests and
// responses are JSON objects, declared in page/types.d.ts.
#include "core/fail.h"
#include "core/json.h"
#include "lab/front_end.h"
#include "web/job.h"

#include <emscripten/emscripten.h>
#include <stdlib.h>
#include <string.h>

// Jobs get what a frame leaves of this, and at least the minimum.
constexpr double FRAME_MILLISECONDS = 13;
constexpr double MIN_JOB_MILLISECONDS = 2;

// The directory of the user's files; the working directory receives saved ones.
#define FILE_DIRECTORY "/files"

static mbs_lab *lab;
static uint32_t *pixels; // the image as RGBA
static char *response_text;

static const char *get_text(const json_t *request, const char *key) {
    const char *text = json_string_value(json_object_get(request, key));
    return text != nullptr ? text : "";
}

static double get_number(const json_t *request, const char *key) {
    return json_number_value(json_object_get(request, key));
}

static void convert_to_rgba(const uint32_t *restrict source, uint32_t *restrict destination, int count) {
    for (int i = 0; i < count; i++) {
        destination[i] = 0xff000000 | (source[i] & 0xff) << 16 | (source[i] & 0xff00) | (source[i] >> 16 & 0xff);
    }
}

static void paint_image(mbs_lab *source, const json_t *request, json_t *response) {
    const int width = (int)get_number(request, "width");
    const int height = (int)get_number(request, "height");
    const GArray *damage = nullptr;
    cairo_surface_t *image = mbs_lab_paint(source, width, height, &damage);
    pixels = g_renew(uint32_t, pixels, (size_t)width *(size_t)height);
    json_t *rects = json_array();
    for (guint i = 0; i < damage->len; i++) {
        const cairo_rectangle_int_t rect = g_array_index(damage, cairo_rectangle_int_t, i);
        for (int y = rect.y; y < rect.y + rect.height; y++) {
            const void *row = cairo_image_surface_get_data(image) + y * cairo_image_surface_get_stride(image);
            convert_to_rgba((const uint32_t *)row + rect.x, pixels + y * width + rect.x, rect.width);
        }
        json_array_append_new(rects, json_pack("[iiii]", rect.x, rect.y, rect.width, rect.height));
    }
    json_object_set_new(response, "damage", rects);
    json_object_set_new(response, "pixels", json_integer((json_int_t)(uintptr_t)pixels));
}

static mbs_status update_frame(const json_t *request, json_t *response, mbs_error *error) {
    const double start = emscripten_get_now();
    (void)mbs_lab_advance(lab, get_number(request, "seconds"), error); // the laboratory displays its own errors
    mbs_lab_set_scale(lab, get_number(request, "scale"));
    paint_image(lab, request, response);
    const bool has_jobs = mbs_jobs_run(fmax(FRAME_MILLISECONDS - (emscripten_get_now() - start), MIN_JOB_MILLISECONDS));
    json_object_set_new(response, "busy", json_boolean(has_jobs || mbs_lab_get_status(lab).busy));
    return MBS_OK;
}

// Draws a link as `mbsoup render` draws it, in a laboratory of its own.
static mbs_status render_link(const json_t *request, json_t *response, mbs_error *error) {
    mbs_lab *renderer = mbs_lab_new(&(mbs_lab_options){.synchronous = true, .hide_controls = true});
    mbs_status status = mbs_lab_open_link(renderer, get_text(request, "link"), FILE_DIRECTORY, error);
    if (status == MBS_OK) {
        mbs_lab_disable_pacing(renderer);
        status = mbs_lab_advance(renderer, 0, error);
    }
    if (status == MBS_OK) {
        paint_image(renderer, request, response);
    }
    mbs_lab_free(renderer);
    return status;
}

// The page always has a scene: the default one if there is nothing else to show beside the error.
static mbs_status report_open_failure(mbs_status status, const mbs_error *error) {
    if (status != MBS_OK) {
        if (mbs_lab_get_status(lab).scene == nullptr) {
            (void)mbs_lab_open_link(lab, "", FILE_DIRECTORY, nullptr);
        }
        mbs_lab_show_error(lab, error);
    }
    return MBS_OK;
}

static mbs_status open_link(const json_t *request, json_t *, mbs_error *error) {
    return report_open_failure(mbs_lab_open_link(lab, get_text(request, "link"), FILE_DIRECTORY, error), error);
}

static mbs_status restore_session(const json_t *request, json_t *, mbs_error *error) {
    return report_open_failure(mbs_lab_restore_session(lab, json_object_get(request, "session"), error), error);
}

static mbs_status save_session(const json_t *, json_t *response, mbs_error *) {
    json_object_set_new(response, "session", mbs_lab_save_session(lab));
    return MBS_OK;
}

static mbs_status format_link(const json_t *, json_t *response, mbs_error *error) {
    g_autofree char *link = nullptr;
    MBS_TRY(mbs_lab_format_link(lab, &link, error));
    json_object_set_new(response, "link", json_string(link));
    return MBS_OK;
}

static mbs_status format_setup(const json_t *, json_t *response, mbs_error *) {
    g_autofree char *text = mbs_lab_format_setup(lab);
    json_object_set_new(response, "text", mbs_json_encode_text(text != nullptr ? text : ""));
    return MBS_OK;
}

static mbs_status open_setup(const json_t *request, json_t *, mbs_error *error) {
    return mbs_lab_open_setup_text(lab, get_text(request, "text"), FILE_DIRECTORY "/my-model.ini", error);
}

static mbs_status open_file(const json_t *request, json_t *, mbs_error *) {
    mbs_lab_handle_file_drop(lab, get_text(request, "path"));
    return MBS_OK;
}

static mbs_status describe_lab(const json_t *, json_t *response, mbs_error *) {
    json_object_update_new(response, mbs_lab_describe(lab));
    return MBS_OK;
}

static mbs_status execute_command(const json_t *request, json_t *, mbs_error *) {
    mbs_lab_execute_command(lab, get_text(request, "command"));
    return MBS_OK;
}

static mbs_status handle_key(const json_t *request, json_t *, mbs_error *) {
    mbs_lab_handle_key(lab, get_text(request, "key"));
    return MBS_OK;
}

static mbs_status handle_pointer(const json_t *request, json_t *, mbs_error *) {
    const char *event = get_text(request, "event");
    mbs_lab_handle_pointer(
        lab,
        (mbs_pointer_event){g_str_equal(event, "press")     ? MBS_POINTER_PRESS
                            : g_str_equal(event, "drag")    ? MBS_POINTER_DRAG
                            : g_str_equal(event, "release") ? MBS_POINTER_RELEASE
                            : g_str_equal(event, "wheel")   ? MBS_POINTER_WHEEL
                                                            : MBS_POINTER_HOVER,
                            get_number(request, "x"), get_number(request, "y"), .dy = get_number(request, "notches"),
                            .secondary_button = json_is_true(json_object_get(request, "secondary"))});
    return MBS_OK;
}

static const struct {
    const char *name;
    mbs_status (*handle)(const json_t *request, json_t *response, mbs_error *error);
} handlers[] = {
    {"updateFrame", update_frame},       {"renderLink", render_link},         {"openLink", open_link},
    {"restoreSession", restore_session}, {"saveSession", save_session},       {"formatLink", format_link},
    {"formatSetup", format_setup},       {"openSetup", open_setup},           {"openFile", open_file},
    {"describe", describe_lab},          {"executeCommand", execute_command}, {"handleKey", handle_key},
    {"handlePointer", handle_pointer},
};

// Takes ownership of `request_text`. The response is fetched by a second call, because an export
// that switches fibers returns no value.
EMSCRIPTEN_KEEPALIVE void mbs_web_handle_request(char *request_text);
EMSCRIPTEN_KEEPALIVE const char *mbs_web_get_response(void);

void mbs_web_handle_request(char *request_text) {
    lab = lab != nullptr ? lab : mbs_lab_new(&(mbs_lab_options){.scene_only = true});
    json_t *request = json_loads(request_text, 0, nullptr);
    json_t *response = json_object();
    mbs_error error;
    mbs_status status = MBS_FAIL(&error, MBS_BAD_INPUT, "the text contains a null character or invalid Unicode");
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (strcmp(handlers[i].name, get_text(request, "name")) == 0) {
            status = handlers[i].handle(request, response, &error);
        }
    }
    if (status != MBS_OK) {
        json_object_set_new(response, "error", mbs_json_encode_text(error.message));
    }
    free(response_text);
    response_text = json_dumps(response, JSON_COMPACT);
    json_decref(response);
    json_decref(request);
    free(request_text);
}

const char *mbs_web_get_response(void) {
    return response_text;
}
