// Draws the protocell scene.
#include "lab/protocell/protocell_scene.h"
#include "report/soup_figures.h"

#include <math.h>

constexpr uint32_t MAX_FIELD_SIDE = 20;
constexpr double FREE_PARTICLE_RADIUS = 0.12;
constexpr double FIELD_OPACITY = 0.5;
constexpr double ERROR_LENGTH = 9; // in soup units, per unit of prediction error
constexpr double MAX_ERROR_LENGTH = 0.9;
constexpr double MAX_CELL_RADIUS = 2.5; // a member that is further away has left its cell

// A world on a square canvas.
typedef struct world_view {
    const mbs_protocell_scene *scene;
    const mbs_cell_world *world;
    const mbs_frame *frame;
    const mbs_canvas *canvas;
    double size, scale; // the side in layout units, and layout units per soup unit
} world_view;

static void project_point(const world_view *view, const double point[2], double projected[2]) {
    projected[0] = view->size / 2 + view->scale * mbs_apply_minimum_image(view->frame->box_size, point[0]);
    projected[1] = view->size / 2 - view->scale * mbs_apply_minimum_image(view->frame->box_size, point[1]);
}

static void set_nutrient_source(cairo_t *cr, mbs_theme theme, double nutrient) {
    const mbs_rgb rgb =
        mbs_theme_sample_map(theme, MBS_MAP_SHADE, MBS_COLOUR_GREEN, FIELD_OPACITY * nutrient * nutrient);
    cairo_set_source_rgb(cr, rgb.r, rgb.g, rgb.b);
}

// Evaluates the model's nutrient on a grid, as if its points were particles.
static void draw_field(const world_view *view) {
    const uint32_t side = MIN(MAX_FIELD_SIDE, (uint32_t)sqrt(view->frame->particle_count));
    float positions[MAX_FIELD_SIDE * MAX_FIELD_SIDE][2], nutrient[MAX_FIELD_SIDE * MAX_FIELD_SIDE] = {};
    mbs_frame grid = *view->frame;
    grid.particle_count = side * side;
    grid.position = positions[0];
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t column = i % side, row = i / side;
        positions[i][0] = (float)(grid.box_size * ((column + 0.5) / side - 0.5));
        positions[i][1] = (float)(grid.box_size * (0.5 - (row + 0.5) / side));
    }
    (void)mbs_soup_compute_observable(&view->scene->setup.soup, &view->scene->state, "nutrient",
                                      &(const mbs_frame *){&grid}, 1, nutrient, nullptr);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)side, (int)side);
    cairo_t *pixels = cairo_create(image), *cr = view->canvas->cr;
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t column = i % side, row = i / side;
        set_nutrient_source(pixels, view->canvas->theme, nutrient[i]);
        cairo_rectangle(pixels, column, row, 1, 1);
        cairo_fill(pixels);
    }
    cairo_destroy(pixels);
    cairo_save(cr);
    cairo_scale(cr, view->size / side, view->size / side);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_REPEAT);
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
    cairo_paint(cr);
    cairo_restore(cr);
    cairo_surface_destroy(image);
}

// Draws a particle at `point`, as a ring if it is closed.
static void draw_particle(const world_view *view, uint32_t particle, const double point[2], double radius) {
    cairo_t *cr = view->canvas->cr;
    const bool is_closed = view->frame->closed[particle];
    cairo_arc(cr, point[0], point[1], view->scale * radius * (is_closed ? 0.85 : 1), 0, 2 * M_PI);
    cairo_set_line_width(cr, 0.06 * view->scale);
    (is_closed ? cairo_stroke : cairo_fill)(cr);
}

// Particles that are in no cell are small and pale, in the colour of their species' layer.
static void draw_free_particles(const world_view *view) {
    const mbs_soup_state *state = &view->scene->state; // The preset lists its species in the order of the roles.
    const mbs_cells *cells = &view->world->cells;
    for (uint32_t i = 0; i < view->frame->particle_count; i++) {
        if (cells->cell_count == 0 || cells->role[i] == MBS_ROLE_EXTERNAL) {
            const mbs_role layer = (mbs_role)state->rate[(size_t)i * state->shape.constant_count];
            const float *position = view->frame->position + 2 * (size_t)i;
            double point[2];
            project_point(view, (double[]){position[0], position[1]}, point);
            mbs_theme_set_source(view->canvas->cr, view->canvas->theme, mbs_role_get_colour(layer), 0.7);
            draw_particle(view, i, point, layer == MBS_ROLE_EXTERNAL ? 0.08 : FREE_PARTICLE_RADIUS);
        }
    }
}

// A line from an active particle, away from the centre for a positive error and towards it otherwise.
static void draw_error(const world_view *view, uint32_t particle, const double point[2], const double offset[2]) {
    cairo_t *cr = view->canvas->cr;
    const double error = view->frame->chemistry[(size_t)particle * view->frame->state_count + MBS_STATE_ERROR];
    const double length = view->scale * CLAMP(ERROR_LENGTH * error, -MAX_ERROR_LENGTH / 4, MAX_ERROR_LENGTH) /
                          fmax(hypot(offset[0], offset[1]), 1e-6);
    mbs_theme_set_source(cr, view->canvas->theme, MBS_COLOUR_FOREGROUND, 0.9);
    cairo_set_line_width(cr, 0.07 * view->scale);
    cairo_move_to(cr, point[0], point[1]);
    cairo_rel_line_to(cr, length * offset[0], -length * offset[1]);
    cairo_stroke(cr);
}

static void draw_estimate(const world_view *view, double estimate, const double point[2]) {
    cairo_t *cr = view->canvas->cr;
    const double size = fmax(0.33 * view->scale, 8);
    mbs_append_rounded_rect(cr, (mbs_rect){point[0] - 1.3 * size, point[1] - 0.62 * size, 2.6 * size, 1.24 * size},
                            size / 2);
    set_nutrient_source(cr, view->canvas->theme, CLAMP(estimate, 0, 1));
    cairo_fill_preserve(cr);
    mbs_theme_set_source(cr, view->canvas->theme, MBS_COLOUR_INTERNAL, 1);
    cairo_set_line_width(cr, size / 6);
    cairo_stroke(cr);
    char text[16];
    g_snprintf(text, sizeof text, "%.2f", estimate);
    mbs_canvas_draw_text(view->canvas, &(mbs_font){size, .bold = true}, point[0], point[1], text);
}

// Draws one periodic image of a cell, with its `centre` at `origin`.
static void draw_cell(const world_view *view, uint32_t cell, const double centre[2], const double origin[2]) {
    const mbs_cells *cells = &view->world->cells;
    const mbs_member_range members = mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_SENSORY);
    // The second pass draws the errors over the particles.
    for (int pass = 0; pass < (view->scene->hides_inference ? 1 : 2); pass++) {
        for (uint32_t i = 0; i < members.count; i++) {
            const uint32_t particle = members.particles[i];
            double offset[2];
            mbs_frame_get_displacement(view->frame, particle, centre, offset);
            const double point[2] = {origin[0] + view->scale * offset[0], origin[1] - view->scale * offset[1]};
            if (pass == 0) {
                mbs_theme_set_source(view->canvas->cr, view->canvas->theme, mbs_role_get_colour(cells->role[particle]),
                                     1);
                draw_particle(view, particle, point,
                              hypot(offset[0], offset[1]) < MAX_CELL_RADIUS ? 0.2 : FREE_PARTICLE_RADIUS);
            } else if (cells->role[particle] == MBS_ROLE_ACTIVE && !view->frame->closed[particle] &&
                       hypot(offset[0], offset[1]) < MAX_CELL_RADIUS) {
                draw_error(view, particle, point, offset);
            }
        }
    }
    if (!view->scene->hides_inference) {
        draw_estimate(view,
                      mbs_members_compute_mean(mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL),
                                               view->frame->chemistry + MBS_STATE_SIGNAL, view->frame->state_count),
                      origin);
    }
}

static void draw_cells(const world_view *view) {
    const mbs_cells *cells = &view->world->cells;
    const double reach = view->size / 2 + MAX_CELL_RADIUS * view->scale;
    for (uint32_t cell = 0; cell < cells->cell_count; cell++) {
        double centre[2], point[2];
        mbs_members_find_centre(view->frame, mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL),
                                centre);
        project_point(view, centre, point);
        for (int row = -1; row <= 1; row++) {
            for (int column = -1; column <= 1; column++) {
                const double origin[2] = {point[0] + column * view->size, point[1] + row * view->size};
                if (fabs(origin[0] - view->size / 2) < reach && fabs(origin[1] - view->size / 2) < reach) {
                    draw_cell(view, cell, centre, origin);
                }
            }
        }
    }
}

static void draw_food(const world_view *view) {
    double position[2], point[2];
    mbs_protocell_scene_locate_food(view->scene, position);
    project_point(view, position, point);
    cairo_t *cr = view->canvas->cr;
    mbs_append_shape_path(cr, MBS_SHAPE_STAR, point[0], point[1], 0.3 * view->scale);
    mbs_theme_set_source(cr, view->canvas->theme, MBS_COLOUR_GREEN, 1);
    cairo_fill_preserve(cr);
    mbs_theme_set_source(cr, view->canvas->theme, MBS_COLOUR_FOREGROUND, 1);
    cairo_set_line_width(cr, 1.2);
    cairo_stroke(cr);
}

static void add_world(mbs_protocell_scene *self, size_t index, mbs_ui *ui, mbs_rect rect) {
    static const char *const titles[] = {"Internal lesion", "Active lesion", "Sensory lesion", "Sham lesion"};
    mbs_cell_world *world = &self->worlds[index];
    world->viewport = rect;
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, MBS_TILE_PLAIN, self->scene.version);
    if (canvas == nullptr) {
        return;
    }
    const mbs_frame *frame = mbs_soup_get_frame(world->soup);
    const world_view view = {self, world, frame, canvas, rect.width, rect.width / frame->box_size};
    cairo_save(canvas->cr);
    mbs_canvas_clip_rect(canvas, mbs_ui_get_bounds(canvas));
    cairo_set_line_cap(canvas->cr, CAIRO_LINE_CAP_ROUND);
    draw_field(&view);
    draw_free_particles(&view);
    draw_cells(&view);
    draw_food(&view);
    cairo_restore(canvas->cr);
    g_autofree char *title = g_strdup_printf("%s%s%u cell%s",
                                             index == 1               ? titles[self->lesion_role]
                                             : self->world_count == 2 ? "Intact twin"
                                                                      : "",
                                             self->world_count == 2 ? "  ·  " : "", world->cells.cell_count,
                                             world->cells.cell_count == 1 ? "" : "s");
    mbs_canvas_draw_text(canvas, &(mbs_font){15, .align = MBS_ALIGN_LEFT, .bold = true}, 10, 16, title);
}

static const char *const world_labels[] = {"intact", "lesioned"};
static const mbs_colour world_colours[] = {MBS_COLOUR_BLUE, MBS_COLOUR_PURPLE};

static mbs_figure *create_estimate_figure(const void *context) {
    const mbs_protocell_scene *self = context;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){"Each cell's estimate", {"nutrient at the cell", 0, 1}, {"estimate", 0, 1.05}});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, 2, .y = mbs_linear_sequence(0, 1), .colour = MBS_COLOUR_FAINT,
                                 .dashed = true});
    for (size_t w = 0; w < self->world_count; w++) {
        const mbs_cell_world *world = &self->worlds[w];
        const mbs_frame *frame = mbs_soup_get_frame(world->soup);
        const size_t count = world->cells.cell_count;
        double *rows = mbs_figure_alloc_doubles(figure, 2 * count + 2);
        for (size_t cell = 0; cell < count; cell++) {
            const mbs_member_range internal =
                mbs_cells_get_members(&world->cells, (uint32_t)cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL);
            rows[2 * cell] = mbs_members_compute_mean(internal, world->nutrient, 1);
            rows[2 * cell + 1] =
                mbs_members_compute_mean(internal, frame->chemistry + MBS_STATE_SIGNAL, frame->state_count);
        }
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, self->world_count == 2 ? world_labels[w] : nullptr, count,
                                     mbs_strided_doubles(rows, 2), mbs_strided_doubles(rows + 1, 2),
                                     .colour = world_colours[w], .width = 5});
    }
    return figure;
}

static mbs_figure *create_index_figure(const void *context) {
    const mbs_protocell_scene *self = context;
    const double now = (double)self->scene.current_frame, span = MBS_INDEX_TRACE_FRAMES;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(
        figure,
        &(mbs_panel_spec){"Chemotaxis index", {"frame", fmax(now - span, 0), fmax(now, span)}, {"index", -1, 1}});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, nullptr, 1, .y = mbs_constant(0), .dashed = true});
    for (size_t w = self->world_count; w-- > 0;) {
        mbs_plot(panel,
                 &(mbs_layer){MBS_LINE, self->world_count == 2 ? world_labels[w] : nullptr, MBS_INDEX_TRACE_FRAMES,
                              mbs_linear_sequence(now - span + 1, 1), mbs_doubles(self->worlds[w].index_trace),
                              .colour = world_colours[w], .width = 2.5});
    }
    return figure;
}

static void add_legend(mbs_ui *ui, mbs_rect rect) {
    static const struct {
        mbs_colour colour;
        mbs_shape shape;
        const char *text;
    } rows[] = {
        {MBS_COLOUR_INTERNAL, MBS_SHAPE_CIRCLE, "internal, with its estimate"},
        {MBS_COLOUR_ACTIVE, MBS_SHAPE_CIRCLE, "active; lines are prediction errors"},
        {MBS_COLOUR_SENSORY, MBS_SHAPE_CIRCLE, "sensory"},
        {MBS_COLOUR_EXTERNAL, MBS_SHAPE_CIRCLE, "small dots: external, by species"},
        {MBS_COLOUR_GREEN, MBS_SHAPE_STAR, "food, with its nutrient field"},
    };
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, MBS_TILE_CARD, 0);
    for (size_t i = 0; canvas != nullptr && i < G_N_ELEMENTS(rows); i++) {
        mbs_rect row = mbs_rect_get_cell(mbs_rect_inset(mbs_ui_get_bounds(canvas), 8, 8), 1, G_N_ELEMENTS(rows), i, 0);
        mbs_ui_draw_marker(canvas, mbs_rect_cut(&row, MBS_LEFT, 22, 4), rows[i].shape, rows[i].colour,
                           rows[i].colour == MBS_COLOUR_EXTERNAL ? 3 : 6, false);
        mbs_ui_draw_text(canvas, row, (mbs_font){13, .align = MBS_ALIGN_LEFT}, rows[i].text);
    }
}

void mbs_protocell_scene_draw(mbs_scene *scene, mbs_ui *ui, mbs_rect area) {
    constexpr double min_panel_width = 250;
    constexpr double min_panel_height = 160;
    mbs_protocell_scene *self = (mbs_protocell_scene *)scene;
    const double count = (double)self->world_count;
    const double side_beside = fmin(area.height, (area.width - min_panel_width) / count - MBS_GAP);
    const double side_above = fmin(area.height - min_panel_height - MBS_GAP, (area.width + MBS_GAP) / count - MBS_GAP);
    const bool is_beside = side_beside >= side_above;
    const double side = floor(fmax(side_beside, side_above)), width = count * (side + MBS_GAP) - MBS_GAP;
    const mbs_rect strip = mbs_rect_cut(&area, is_beside ? MBS_LEFT : MBS_TOP, is_beside ? width : side, MBS_GAP);
    for (size_t i = 0; i < self->world_count; i++) {
        add_world(self, i, ui,
                  (mbs_rect){strip.x + (strip.width - width) / 2 + (double)i * (side + MBS_GAP),
                             strip.y + (strip.height - side) / 2, side, side});
    }
    add_legend(ui, mbs_rect_cut(&area, is_beside ? MBS_TOP : MBS_LEFT, is_beside ? 112 : min_panel_width, MBS_GAP));
    const mbs_figure_factory factories[] = {create_estimate_figure, create_index_figure};
    for (size_t i = 0; i < 2; i++) {
        mbs_ui_add_figure(ui, mbs_rect_get_cell(area, is_beside ? 1 : 2, is_beside ? 2 : 1, i, MBS_GAP),
                          MBS_TILE_DEFERRABLE, scene->version, factories[i], self);
    }
}
