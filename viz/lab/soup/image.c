// Rendering of one soup: the light, outlines, trails, influences, particles and highlights.
#include "lab/soup/prediction.h"
#include "lab/soup/soup_scene.h"

constexpr int TRAIL_FRAMES = 60;
constexpr int TRAIL_STRIDE = 3;
constexpr int MAX_TRAIL_SEGMENTS = 100000;
constexpr int SIGNAL_FRAMES = 3;
constexpr int SHADE_COUNT = 64;

// Lengths are in pixels, from the viewport's top left corner.
typedef struct soup_renderer {
    mbs_soup_scene *scene;
    size_t soup;
    const mbs_canvas *canvas;
    cairo_t *cr;
    mbs_raster raster;
    const mbs_frame *frame;
    const uint8_t *role; // nullptr if roles are hidden
    float *positions;
    uint32_t *colours;
    double unit;              // pixels per layout unit
    double line_width;        // of a thin line
    double scale;             // pixels per soup unit
    double radius;            // of a marker
    float max_segment_length; // longer segments cross a periodic boundary
} soup_renderer;

static void set_colour(const soup_renderer *renderer, mbs_colour colour, double opacity) {
    mbs_theme_set_source(renderer->cr, renderer->canvas->theme, colour, opacity);
}

static uint32_t get_pixel(const soup_renderer *renderer, mbs_colour colour) {
    return mbs_pack_pixel(mbs_theme_get_rgb(renderer->canvas->theme, colour));
}

static double get_screen_x(const soup_renderer *renderer, double x) {
    const double position = renderer->raster.width / 2.0 + renderer->scale * (x - renderer->scene->camera.x);
    return CLAMP(position, -10, renderer->raster.width + 10);
}

static double get_screen_y(const soup_renderer *renderer, double y) {
    const double position = renderer->raster.height / 2.0 - renderer->scale * (y - renderer->scene->camera.y);
    return CLAMP(position, -10, renderer->raster.height + 10);
}

// Yellow is invisible on white, and would be confused with the sensory particles.
static mbs_colour get_light_colour(const soup_renderer *renderer) {
    return renderer->canvas->theme == MBS_THEME_DARK ? MBS_COLOUR_LIGHT : MBS_COLOUR_GREEN;
}

static void draw_lamp(const soup_renderer *renderer, double brightness) {
    cairo_t *cr = renderer->cr;
    const double x = renderer->raster.width - MBS_LAMP_INSET * renderer->unit;
    const double y = MBS_LAMP_INSET * renderer->unit;
    set_colour(renderer, get_light_colour(renderer), 0.5 + 0.5 * brightness);
    cairo_arc(cr, x, y, 8 * renderer->unit, 0, 2 * G_PI);
    cairo_fill(cr);
    for (int ray = 0; ray < 8; ray++) {
        const double direction[] = {renderer->unit * cos(ray * G_PI / 4), renderer->unit * sin(ray * G_PI / 4)};
        const double tip = 12 + 14 * brightness;
        cairo_move_to(cr, x + 12 * direction[0], y + 12 * direction[1]);
        cairo_line_to(cr, x + tip * direction[0], y + tip * direction[1]);
    }
    cairo_set_line_width(cr, 2.2 * renderer->unit);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    cairo_stroke(cr);
}

static void draw_light(const soup_renderer *renderer) {
    cairo_t *cr = renderer->cr;
    const double edge = round(get_screen_x(renderer, MBS_LIGHT_EDGE));
    const double brightness = CLAMP(0.5 + renderer->frame->light / 4, 0, 1);
    set_colour(renderer, get_light_colour(renderer), 0.04 + 0.2 * brightness * brightness);
    cairo_rectangle(cr, edge, 0, renderer->raster.width, renderer->raster.height);
    cairo_fill(cr);
    set_colour(renderer, get_light_colour(renderer), 0.4 + 0.5 * brightness);
    cairo_rectangle(cr, edge, 0, ceil(renderer->line_width), renderer->raster.height);
    cairo_fill(cr);
    if (edge < renderer->raster.width - 60 * renderer->unit) {
        draw_lamp(renderer, brightness);
    }
}

static void draw_box(const soup_renderer *renderer) {
    const double wall = renderer->frame->box_size / 2;
    const double left = get_screen_x(renderer, -wall);
    const double top = get_screen_y(renderer, wall);
    set_colour(renderer, MBS_COLOUR_FAINT, 1);
    cairo_rectangle(renderer->cr, left, top, get_screen_x(renderer, wall) - left, get_screen_y(renderer, -wall) - top);
    cairo_set_line_width(renderer->cr, renderer->unit);
    cairo_stroke(renderer->cr);
}

static void draw_outline(const soup_renderer *renderer, mbs_role outermost, double relative_radius) {
    cairo_t *cr = renderer->cr;
    const double size[] = {renderer->raster.width, renderer->raster.height};
    mbs_append_outline(cr, renderer->positions, renderer->role, renderer->frame->particle_count, outermost,
                       fmin(relative_radius * renderer->scene->interaction_range * renderer->scale, 1e4), size);
    set_colour(renderer, mbs_role_get_colour(outermost), outermost == MBS_ROLE_INTERNAL ? 0.26 : 0.11);
    cairo_fill_preserve(cr);
    const bool needs_contrast = renderer->canvas->theme == MBS_THEME_LIGHT && outermost != MBS_ROLE_INTERNAL;
    set_colour(renderer, needs_contrast ? MBS_COLOUR_FOREGROUND : mbs_role_get_colour(outermost), 0.75);
    cairo_set_line_width(cr, 1.5 * renderer->line_width);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
    cairo_stroke(cr);
}

static void draw_segment(const soup_renderer *renderer, const float *from, const float *to, double width,
                         uint32_t colour, float opacity) {
    if (fabsf(from[0] - to[0]) < renderer->max_segment_length &&
        fabsf(from[1] - to[1]) < renderer->max_segment_length) {
        mbs_raster_draw_line(&renderer->raster, from, to, (float)width, colour, opacity);
    }
}

static void draw_trails(const soup_renderer *renderer) {
    const mbs_timeline *timeline = &renderer->scene->timelines[renderer->soup];
    const size_t position = mbs_timeline_get_history_index(timeline, renderer->scene->scene.current_frame);
    const size_t count = renderer->frame->particle_count;
    const size_t steps = MIN(MIN(position, TRAIL_FRAMES) / TRAIL_STRIDE, MAX_TRAIL_SEGMENTS / count + 1);
    float *later = g_memdup2(renderer->positions, 2 * count * sizeof *later);
    for (size_t step = 1; step <= steps; step++) {
        float *earlier = mbs_camera_project(&renderer->scene->camera,
                                            mbs_history_get_frame(timeline->history, position - step * TRAIL_STRIDE),
                                            renderer->raster.width, renderer->raster.height);
        const float recency = 1 - (float)(step - 1) / (float)steps;
        for (size_t i = 0; i < count; i++) {
            draw_segment(renderer, later + 2 * i, earlier + 2 * i, renderer->radius * (0.2 + 0.3 * recency),
                         renderer->colours[i], 0.6F * recency);
        }
        g_free(later);
        later = earlier;
    }
    g_free(later);
}

static void draw_edges(const soup_renderer *renderer) {
    const uint32_t colour = get_pixel(renderer, MBS_COLOUR_MUTED);
    const double width = fmin(1.1 * renderer->line_width, renderer->radius / 2);
    for (size_t i = 0; i < renderer->frame->edge_count; i++) {
        const mbs_edge edge = renderer->frame->edges[i];
        draw_segment(renderer, renderer->positions + 2 * (size_t)edge.source,
                     renderer->positions + 2 * (size_t)edge.target, width, colour, 0.36F);
    }
}

// Draws the influences that determine the role: those of the whole window, not only this frame.
static void draw_neighbours(const soup_renderer *renderer, uint32_t particle) {
    const mbs_graph *graph = &renderer->scene->analyses.blanket.graph;
    for (uint32_t other = 0; other < graph->particle_count; other++) {
        if (mbs_are_neighbours(graph, particle, other)) {
            draw_segment(renderer, renderer->positions + 2 * (size_t)other, renderer->positions + 2 * (size_t)particle,
                         1.6 * renderer->line_width, get_pixel(renderer, MBS_COLOUR_FOREGROUND), 0.8F);
        }
    }
}

// A halo's area is proportional to the rise of the particle's last state in SIGNAL_FRAMES frames.
static void draw_signal(const soup_renderer *renderer) {
    const mbs_soup_scene *scene = renderer->scene;
    const mbs_timeline *timeline = &scene->timelines[renderer->soup];
    const size_t index = mbs_timeline_get_history_index(timeline, scene->scene.current_frame);
    const mbs_frame *earlier = mbs_history_get_frame(timeline->history, index - MIN(index, SIGNAL_FRAMES));
    const size_t state_count = renderer->frame->state_count;
    const double full_rise = fmax(scene->setup.soup.light, 16) / 4;
    for (size_t i = 0; state_count > 0 && i < renderer->frame->particle_count; i++) {
        const size_t last_state = (i + 1) * state_count - 1;
        const double strength = (renderer->frame->chemistry[last_state] - earlier->chemistry[last_state]) / full_rise;
        const float *position = renderer->positions + 2 * i;
        if (strength > 0.1 && fabsf(position[0]) < 1e5 && fabsf(position[1]) < 1e5) {
            set_colour(renderer, get_light_colour(renderer), 0.6 * fmin(strength, 1));
            cairo_arc(renderer->cr, position[0], position[1], renderer->radius * (1 + 1.7 * sqrt(fmin(strength, 1))), 0,
                      2 * G_PI);
            cairo_fill(renderer->cr);
        }
    }
}

// Each ghost is a ring, tied to its particle by a line whose length is the prediction error.
static void draw_ghosts(const soup_renderer *renderer) {
    mbs_view views[MBS_MAX_SCENE_SOUPS];
    mbs_analyses_get_views(renderer->scene, mbs_find_panel_plugin("prediction"), views);
    g_autofree float *ghosts = mbs_prediction_compute_ghosts(&views[renderer->soup]);
    if (ghosts == nullptr) {
        return;
    }
    mbs_frame frame = *renderer->frame;
    frame.position = ghosts;
    g_autofree float *positions =
        mbs_camera_project(&renderer->scene->camera, &frame, renderer->raster.width, renderer->raster.height);
    const uint32_t colour = get_pixel(renderer, MBS_COLOUR_INTERNAL);
    mbs_sprite *ring = &renderer->scene->ghost_sprite;
    mbs_sprite_set(ring, MBS_SHAPE_CIRCLE, true, 1.7 * renderer->radius);
    for (size_t i = 0; i < frame.particle_count; i++) {
        draw_segment(renderer, renderer->positions + 2 * i, positions + 2 * i, renderer->line_width, colour, 0.9F);
        mbs_raster_draw_sprite(&renderer->raster, ring, positions + 2 * i, colour);
    }
}

static void draw_particles(const soup_renderer *renderer) {
    const uint8_t *roles = mbs_soup_scene_get_roles(renderer->scene);
    const uint8_t *brushed = renderer->scene->tool == MBS_TOOL_BRUSH ? renderer->scene->brushed : nullptr;
    const uint32_t background = get_pixel(renderer, MBS_COLOUR_BACKGROUND);
    for (int role = MBS_ROLE_EXTERNAL; role >= 0; role--) {
        const bool plain = role == MBS_ROLE_EXTERNAL || renderer->role == nullptr;
        const mbs_shape shape = plain ? MBS_SHAPE_CIRCLE : mbs_role_get_shape((mbs_role)role);
        const double radius = plain ? renderer->radius : fmax(1.1 * renderer->radius, 2 * renderer->unit);
        mbs_sprite *sprites = renderer->scene->sprites[role];
        mbs_sprite_set(&sprites[0], shape, false, radius);
        mbs_sprite_set(&sprites[1], shape, true, radius);
        for (size_t i = 0; i < renderer->frame->particle_count; i++) {
            if (roles[i] != role) {
                continue;
            }
            const bool closed = (renderer->frame->closed != nullptr && renderer->frame->closed[i] != 0) ||
                                (brushed != nullptr && brushed[i] != 0);
            if (closed && radius > 2) {
                mbs_raster_draw_sprite(&renderer->raster, &sprites[0], renderer->positions + 2 * i, background);
            }
            mbs_raster_draw_sprite(&renderer->raster, &sprites[closed], renderer->positions + 2 * i,
                                   renderer->colours[i]);
        }
    }
}

static void draw_ring(const soup_renderer *renderer, double x, double y, double radius, mbs_colour colour) {
    if (fabs(x) < 1e5 && fabs(y) < 1e5) {
        set_colour(renderer, colour, 1);
        cairo_arc(renderer->cr, x, y, radius, 0, 2 * G_PI);
        cairo_set_line_width(renderer->cr, 1.8 * renderer->line_width);
        cairo_stroke(renderer->cr);
    }
}

static void highlight_particle(const soup_renderer *renderer, uint32_t particle, mbs_colour colour) {
    if (particle != MBS_INVALID_INDEX) {
        const float *position = renderer->positions + 2 * (size_t)particle;
        draw_ring(renderer, position[0], position[1], 1.5 * renderer->radius + 4 * renderer->unit, colour);
    }
}

static void label_particle(const soup_renderer *renderer, uint32_t particle) {
    const float *position = renderer->positions + 2 * (size_t)particle;
    if (fabsf(position[0]) > 1e5 || fabsf(position[1]) > 1e5) {
        return;
    }
    g_autofree char *text = g_strdup_printf("%u", particle);
    const mbs_font font = {12 * sqrt(renderer->scene->emphasis), MBS_COLOUR_BACKGROUND, MBS_ALIGN_CENTRE, true};
    cairo_save(renderer->cr);
    cairo_translate(renderer->cr, position[0], position[1] - renderer->radius);
    cairo_scale(renderer->cr, renderer->unit, renderer->unit);
    const double width = mbs_canvas_measure_text(renderer->canvas, &font, text) + 6;
    set_colour(renderer, MBS_COLOUR_FOREGROUND, 0.9);
    mbs_append_rounded_rect(renderer->cr, (mbs_rect){-width / 2, -font.size - 4, width, font.size + 3}, 3);
    cairo_fill(renderer->cr);
    mbs_canvas_draw_text(renderer->canvas, &font, 0, -font.size / 2 - 2.5, text);
    cairo_restore(renderer->cr);
}

// Numbers the selected particle, and those that the inspector's explanation cites.
static void label_cited_particles(const soup_renderer *renderer) {
    static const char prefix[] = "particle ";
    const mbs_soup_scene *scene = renderer->scene;
    const mbs_blanket *blanket = &scene->analyses.blanket;
    char reason[MBS_REASON_SIZE] = "";
    if (!mbs_soup_scene_shows_creatures(scene) && blanket->partition.role[scene->selected] != MBS_ROLE_INTERNAL) {
        mbs_partition_reason(&blanket->graph, &blanket->partition, scene->selected, nullptr, reason);
    }
    label_particle(renderer, scene->selected);
    for (const char *text = strstr(reason, prefix); text != nullptr; text = strstr(text + 1, prefix)) {
        const char *digits = text + strlen(prefix);
        if (g_ascii_isdigit(*digits)) {
            label_particle(renderer, (uint32_t)g_ascii_strtoull(digits, nullptr, 10));
        }
    }
}

static void draw_highlights(const soup_renderer *renderer) {
    const mbs_soup_scene *scene = renderer->scene;
    for (int plugin = 0; mbs_view_plugins[plugin] != nullptr; plugin++) {
        if (mbs_view_plugins[plugin]->get_focus != nullptr && scene->panels[plugin]) {
            mbs_view views[MBS_MAX_SCENE_SOUPS];
            mbs_analyses_get_views(scene, plugin, views);
            highlight_particle(renderer, mbs_view_plugins[plugin]->get_focus(&views[renderer->soup]), MBS_COLOUR_SKY);
        }
    }
    highlight_particle(renderer, scene->selected, MBS_COLOUR_FOREGROUND);
    highlight_particle(renderer, scene->dragged, MBS_COLOUR_FOREGROUND);
    if (scene->selected != MBS_INVALID_INDEX && renderer->role != nullptr && scene->tracks.names == nullptr) {
        label_cited_particles(renderer);
    }
    const mbs_rect viewport = scene->viewports[renderer->soup];
    if (scene->tool != MBS_TOOL_DRAG && mbs_rect_contains(viewport, scene->pointer[0], scene->pointer[1])) {
        draw_ring(renderer, (scene->pointer[0] - viewport.x) * renderer->unit,
                  (scene->pointer[1] - viewport.y) * renderer->unit, MBS_TOOL_RADIUS * renderer->unit,
                  scene->tool == MBS_TOOL_BRUSH    ? MBS_COLOUR_PURPLE
                  : scene->tool == MBS_TOOL_INSIDE ? MBS_COLOUR_INTERNAL
                                                   : MBS_COLOUR_GREEN);
    }
}

static void choose_colours(const soup_renderer *renderer, const float *values, const mbs_colour_scale *scale) {
    uint32_t palette[MBS_COLOUR_COUNT];
    uint32_t by_role[MBS_ROLE_COUNT];
    uint32_t shades[SHADE_COUNT];
    for (size_t i = 0; i < MBS_COLOUR_COUNT; i++) {
        palette[i] = get_pixel(renderer, (mbs_colour)i);
    }
    for (size_t role = 0; role < MBS_ROLE_COUNT; role++) {
        by_role[role] = palette[renderer->role != nullptr ? mbs_role_get_colour((mbs_role)role) : MBS_COLOUR_MUTED];
    }
    for (size_t i = 0; values != nullptr && i < SHADE_COUNT; i++) {
        shades[i] = mbs_pack_pixel(mbs_theme_sample_map(renderer->canvas->theme, scale->map, MBS_COLOUR_FOREGROUND,
                                                        (double)i / (SHADE_COUNT - 1)));
    }
    for (size_t i = 0; i < renderer->frame->particle_count; i++) {
        if (values == nullptr) {
            renderer->colours[i] = by_role[renderer->role != nullptr ? renderer->role[i] : 0];
        } else if (isnan(values[i])) {
            renderer->colours[i] = palette[MBS_COLOUR_SLATE];
        } else if (scale->map == MBS_MAP_PALETTE) {
            renderer->colours[i] = palette[(size_t)fabsf(values[i]) % MBS_COLOUR_COUNT];
        } else {
            const double fraction = (values[i] - scale->min) / (scale->max - scale->min);
            renderer->colours[i] = shades[fraction > 0 ? (size_t)(MIN(fraction, 1) * (SHADE_COUNT - 1) + 0.5) : 0];
        }
    }
}

static void draw_layers(const soup_renderer *renderer) {
    const mbs_soup_scene *scene = renderer->scene;
    if (mbs_soup_scene_has_light(scene)) {
        draw_light(renderer);
    }
    if (renderer->frame->box_size > 0 && renderer->frame->dimension_count == 2) {
        draw_box(renderer);
    }
    if (renderer->role != nullptr && scene->overlays[MBS_SHOW_OUTLINE]) {
        draw_outline(renderer, MBS_ROLE_SENSORY, 1.1);
        draw_outline(renderer, MBS_ROLE_INTERNAL, 0.8);
    }
    if (scene->overlays[MBS_SHOW_SIGNAL]) {
        draw_signal(renderer);
    }
    cairo_surface_flush(cairo_get_target(renderer->cr));
    if (scene->overlays[MBS_SHOW_GHOSTS]) {
        draw_ghosts(renderer);
    }
    if (scene->overlays[MBS_SHOW_TRAILS]) {
        draw_trails(renderer);
    }
    if (scene->overlays[MBS_SHOW_EDGES]) {
        draw_edges(renderer);
    }
    if (scene->selected != MBS_INVALID_INDEX && renderer->role != nullptr) {
        draw_neighbours(renderer, scene->selected);
    }
    draw_particles(renderer);
    cairo_surface_mark_dirty(cairo_get_target(renderer->cr));
    draw_highlights(renderer);
}

void mbs_draw_soup(mbs_soup_scene *self, size_t soup, const mbs_canvas *canvas, mbs_rect rect, const float *values,
                   const mbs_colour_scale *scale) {
    rect = mbs_canvas_snap_rect(canvas, rect);
    const mbs_raster raster = mbs_raster_begin(canvas, rect);
    const mbs_frame *frame = mbs_soup_scene_get_frame(self, soup);
    g_autofree float *positions = mbs_camera_project(&self->camera, frame, raster.width, raster.height);
    g_autofree uint32_t *colours = g_new(uint32_t, frame->particle_count);
    soup_renderer renderer = {self,
                              soup,
                              canvas,
                              canvas->cr,
                              raster,
                              frame,
                              self->overlays[MBS_SHOW_ROLES] ? mbs_soup_scene_get_roles(self) : nullptr,
                              positions,
                              colours,
                              .unit = 1 / canvas->pixel_size,
                              .line_width = self->emphasis / canvas->pixel_size,
                              .scale = mbs_camera_get_scale(&self->camera, raster.width, raster.height)};
    // Markers scale sublinearly with the zoom, so that their shapes stay distinguishable.
    const double range = self->interaction_range > 0 ? self->interaction_range * renderer.scale / renderer.unit : 20;
    renderer.radius = renderer.unit * CLAMP(fmin(0.4 * range, 0.55 * pow(range, 0.64)), 0.8, 16);
    renderer.max_segment_length = frame->box_size > 0 ? (float)(renderer.scale * frame->box_size / 2) : INFINITY;
    choose_colours(&renderer, values, scale);

    cairo_save(canvas->cr);
    cairo_rectangle(canvas->cr, rect.x, rect.y, rect.width, rect.height);
    cairo_clip(canvas->cr);
    cairo_translate(canvas->cr, rect.x, rect.y);
    cairo_scale(canvas->cr, canvas->pixel_size, canvas->pixel_size);
    draw_layers(&renderer);
    cairo_restore(canvas->cr);
}
