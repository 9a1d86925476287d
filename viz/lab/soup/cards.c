// Layout of the soup scene: each soup with its legend, the inspector and the panels.
#include "lab/soup/prediction.h"
#include "lab/soup/soup_scene.h"

#include <string.h>

constexpr int LINE_HEIGHT = 26;
constexpr int INSPECTOR = -1;
constexpr int ORBIT = -2;
constexpr int MAX_CARDS = MBS_MAX_SCENE_SOUPS * MBS_MAX_VIEW_PLUGINS + 2;

typedef struct card {
    const mbs_soup_scene *scene;
    int plugin; // index, or INSPECTOR or ORBIT
    size_t soup;
} card;

static uint32_t count_closed(const mbs_frame *frame) {
    uint32_t count = 0;
    for (size_t i = 0; frame->closed != nullptr && i < frame->particle_count; i++) {
        count += frame->closed[i] != 0;
    }
    return count;
}

static void draw_legend(const mbs_soup_scene *self, size_t soup, const mbs_canvas *canvas, mbs_rect line) {
    const uint32_t particles = mbs_soup_scene_get_frame(self, soup)->particle_count;
    const uint8_t *roles = mbs_soup_scene_get_roles(self);
    uint32_t counts[MBS_ROLE_COUNT] = {};
    for (size_t i = 0; i < particles; i++) {
        counts[roles[i]]++;
    }
    const bool show_roles = self->overlays[MBS_SHOW_ROLES];
    const uint32_t closed = count_closed(mbs_soup_scene_get_frame(self, soup));
    struct {
        char text[32];
        mbs_shape shape;
        mbs_colour colour;
    } entries[MBS_ROLE_COUNT + 1] = {};
    size_t count = 0;
    for (mbs_role role = 0; role <= (show_roles ? MBS_ROLE_EXTERNAL : 0); role++, count++) {
        g_snprintf(entries[count].text, sizeof entries->text, "%u %s", show_roles ? counts[role] : particles,
                   show_roles ? mbs_role_name(role) : "particles");
        entries[count].shape = show_roles ? mbs_role_get_shape(role) : MBS_SHAPE_CIRCLE;
        entries[count].colour = show_roles && self->colouring < 0 ? mbs_role_get_colour(role) : MBS_COLOUR_MUTED;
    }
    const size_t filled_count = count;
    if (closed > 0) {
        g_snprintf(entries[count].text, sizeof entries->text, "%u closed", closed);
        entries[count++].colour = MBS_COLOUR_MUTED;
    }
    // Cell widths depend on the character count, which is more stable than the text width.
    double character_count = 0;
    for (size_t i = 0; i < count; i++) {
        character_count += (double)strlen(entries[i].text) + 4;
    }
    const double character_width = fmin((line.width - MBS_GAP) / character_count, self->emphasis > 1 ? 11.5 : 8.6);
    line.x += (line.width - character_count * character_width) / 2 + character_width / 2;
    for (size_t i = 0; i < count; i++) {
        mbs_rect cell = mbs_rect_cut(&line, MBS_LEFT, character_width * ((double)strlen(entries[i].text) + 4), 0);
        mbs_ui_draw_marker(canvas, mbs_rect_cut(&cell, MBS_LEFT, 14, 3), entries[i].shape, entries[i].colour, 5,
                           i == filled_count);
        mbs_ui_draw_text(canvas, cell, (mbs_font){floor(1.8 * character_width), MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT},
                         entries[i].text);
    }
}

static void draw_colour_bar(const mbs_canvas *canvas, mbs_rect *line, const mbs_colour_scale *scale) {
    constexpr int STEPS = 24;
    constexpr int STEP_WIDTH = 3;
    const mbs_font font = {12, MBS_COLOUR_FOREGROUND, MBS_ALIGN_RIGHT};
    g_autofree char *max_label = g_strdup_printf("%.3g", scale->max);
    g_autofree char *min_label = g_strdup_printf("%s   %.3g", scale->label, scale->min);
    if (scale->map == MBS_MAP_PALETTE) {
        line->width -= mbs_ui_draw_text(canvas, *line, font, scale->label) + MBS_GAP;
        return;
    }
    line->width -= mbs_ui_draw_text(canvas, *line, font, max_label) + 4;
    const mbs_rect bar = mbs_rect_inset(mbs_rect_cut(line, MBS_RIGHT, STEPS * STEP_WIDTH, 4), 0, 8);
    for (size_t i = 0; i < STEPS; i++) {
        const mbs_rgb rgb =
            mbs_theme_sample_map(canvas->theme, scale->map, MBS_COLOUR_FOREGROUND, (double)i / (STEPS - 1));
        const mbs_rect cell = mbs_canvas_snap_rect(canvas, mbs_rect_get_cell(bar, STEPS, 1, i, 0));
        cairo_set_source_rgb(canvas->cr, rgb.r, rgb.g, rgb.b);
        cairo_rectangle(canvas->cr, cell.x, cell.y, cell.width, cell.height);
        cairo_fill(canvas->cr);
    }
    line->width -= mbs_ui_draw_text(canvas, *line, font, min_label) + MBS_GAP;
}

static char *format_heading(const mbs_soup_scene *self, size_t soup) {
    const mbs_partition *roles = &self->analyses.blanket.partition;
    if (soup == MBS_TWIN_SOUP) {
        return g_strdup("Intact twin, on the same noise");
    }
    if (mbs_soup_scene_count_soups(self) > 1) {
        const uint32_t closed = count_closed(mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP)) -
                                count_closed(mbs_soup_scene_get_frame(self, MBS_TWIN_SOUP));
        return self->scene.current_frame < self->lesion_frame
                   ? g_strdup("Before the lesion")
                   : g_strdup_printf("%s%sesion: %u closed", self->lesion_name,
                                     self->lesion_name[0] != '\0' ? " l" : "l", closed);
    }
    if (self->overlays[MBS_SHOW_ROLES] && roles->outcome != MBS_BLANKET_FOUND) {
        return g_strdup(mbs_blanket_outcome_get_description(roles->outcome));
    }
    if (mbs_soup_scene_shows_creatures(self)) {
        const mbs_creatures *creatures = &self->analyses.creatures;
        uint32_t count = 0;
        for (uint32_t group = 0; group < creatures->creature_count; group++) {
            count += creatures->role[creatures->members[creatures->group_offsets[group]]] != MBS_ROLE_EXTERNAL;
        }
        return g_strdup_printf("%u creature%s", count, count == 1 ? "" : "s");
    }
    return g_strdup(mbs_setup_is_modified(&self->setup, &self->original_setup) ? "" : self->setup.about.summary);
}

static void lay_out_soup(mbs_soup_scene *self, size_t soup, mbs_ui *ui, mbs_rect rect) {
    self->viewports[soup] = mbs_rect_inset(rect, 0, LINE_HEIGHT + 2);
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, MBS_TILE_CARD, self->scene.version);
    if (canvas == nullptr) {
        return;
    }
    mbs_rect content = mbs_ui_get_bounds(canvas);
    mbs_rect heading = mbs_rect_inset(mbs_rect_cut(&content, MBS_TOP, LINE_HEIGHT + 2, 0), 10, 1);
    draw_legend(self, soup, canvas, mbs_rect_cut(&content, MBS_BOTTOM, LINE_HEIGHT + 2, 0));
    g_autofree float *values = nullptr;
    mbs_colour_scale scale = {};
    if (self->colouring >= 0) {
        const size_t count = mbs_soup_scene_get_frame(self, soup)->particle_count;
        mbs_view views[MBS_MAX_SCENE_SOUPS];
        mbs_analyses_get_views(self, self->colouring, views);
        values = g_new(float, count);
        for (size_t i = 0; i < count; i++) {
            values[i] = NAN;
        }
        scale = mbs_view_plugins[self->colouring]->compute_colours(&views[soup], values);
        if (soup == MBS_PRIMARY_SOUP) {
            draw_colour_bar(canvas, &heading, &scale);
        }
    }
    const bool split = mbs_soup_scene_count_soups(self) > 1;
    g_autofree char *text = format_heading(self, soup);
    text[0] = g_ascii_toupper(text[0]);
    mbs_ui_draw_text(canvas, heading,
                     (mbs_font){(split ? 14 : 13) + (self->emphasis > 1 ? 5 : 0),
                                !split                  ? MBS_COLOUR_MUTED
                                : soup == MBS_TWIN_SOUP ? MBS_COLOUR_GREEN
                                                        : MBS_COLOUR_PURPLE,
                                MBS_ALIGN_LEFT, split},
                     text);
    mbs_draw_soup(self, soup, canvas, content, values, &scale);
    if (self->overlays[MBS_SHOW_GHOSTS]) {
        g_autofree char *note = g_strdup_printf("○ predicted, error ×%d", MBS_GHOST_MAGNIFICATION);
        mbs_ui_draw_text(canvas, mbs_rect_inset(mbs_rect_cut(&content, MBS_BOTTOM, 18, 0), 10, 0),
                         (mbs_font){self->emphasis > 1 ? 16 : 13, MBS_COLOUR_INTERNAL, MBS_ALIGN_LEFT}, note);
    }
}

// Partitions around the selected particle's creature, if creatures are shown and it is in one.
static bool partition_selected_creature(const mbs_soup_scene *self, mbs_partition *partition) {
    const mbs_creatures *creatures = &self->analyses.creatures;
    if (!mbs_soup_scene_shows_creatures(self) || creatures->role[self->selected] == MBS_ROLE_EXTERNAL) {
        return false;
    }
    g_autoptr(GArray) internal_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < creatures->particle_count; i++) {
        if (creatures->group[i] == creatures->group[self->selected] && creatures->role[i] == MBS_ROLE_INTERNAL) {
            g_array_append_val(internal_ids, i);
        }
    }
    return mbs_partition_around(&self->analyses.blanket.graph, self->setup.blanket.rule, (uint32_t *)internal_ids->data,
                                internal_ids->len, partition, nullptr) == MBS_OK;
}

static void append_neighbours(const mbs_soup_scene *self, const mbs_blanket *blanket, GString *text) {
    uint32_t counts[MBS_ROLE_COUNT] = {};
    for (uint32_t other = 0; other < blanket->graph.particle_count; other++) {
        counts[blanket->partition.role[other]] += mbs_are_neighbours(&blanket->graph, self->selected, other);
    }
    const char *separator = " Its neighbours: ";
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        if (counts[role] > 0) {
            g_string_append_printf(text, "%s%u %s", separator, counts[role], mbs_role_name(role));
            separator = ", ";
        }
    }
    g_string_append(text, separator[0] == ',' ? "." : " It has no neighbours.");
}

static void draw_inspector(const mbs_soup_scene *self, const mbs_canvas *canvas, double size) {
    mbs_blanket selected_blanket = {self->analyses.blanket.graph};
    const mbs_blanket *blanket =
        partition_selected_creature(self, &selected_blanket.partition) ? &selected_blanket : &self->analyses.blanket;
    const mbs_frame *frame = mbs_soup_scene_get_frame(self, MBS_PRIMARY_SOUP);
    const char *const *names = (const char *const *)self->tracks.names;
    const mbs_role role = blanket->partition.role[self->selected];
    const bool closed = frame->closed != nullptr && frame->closed[self->selected] != 0;
    mbs_rect content = mbs_rect_inset(mbs_ui_get_bounds(canvas), 12, 6);
    mbs_rect heading = mbs_rect_cut(&content, MBS_TOP, LINE_HEIGHT, 0);
    mbs_ui_draw_marker(canvas, mbs_rect_cut(&heading, MBS_LEFT, 14, 6), mbs_role_get_shape(role),
                       mbs_role_get_colour(role), 5, closed);
    char number[16];
    g_snprintf(number, sizeof number, "%u", self->selected);
    g_autofree char *title = g_strdup_printf("Particle %s: %s%s", names != nullptr ? names[self->selected] : number,
                                             mbs_role_name(role), closed ? ", closed" : "");
    mbs_ui_draw_text(canvas, heading, (mbs_font){size, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT, true}, title);
    char reason[MBS_REASON_SIZE];
    mbs_partition_reason(&blanket->graph, &blanket->partition, self->selected, names, reason);
    g_autoptr(GString) text = g_string_new(reason);
    if (role == MBS_ROLE_INTERNAL) {
        // With hysteresis, the internal set does not follow the ranks that `reason` cites.
        g_string_printf(text, "Internal: it is one of %u chosen as the inside, %s.", blanket->partition.count[role],
                        self->setup.blanket.internal_ids[0] != '\0' ? "by hand" : "for being the most tightly joined");
    }
    append_neighbours(self, blanket, text);
    mbs_partition_free(&selected_blanket.partition);
    mbs_ui_draw_paragraph(canvas, content, (mbs_font){size, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT}, text->str);
}

// Text and line widths scale with the card, for legibility on a projector.
static void draw_card(const card *content, const mbs_canvas *canvas, double scale) {
    if (content->plugin == INSPECTOR) {
        draw_inspector(content->scene, canvas, round(14 * scale));
        return;
    }
    mbs_view views[MBS_MAX_SCENE_SOUPS];
    mbs_analyses_get_views(content->scene, MAX(content->plugin, -1), views);
    const mbs_view *view = &views[content->soup];
    mbs_figure *figure = content->plugin == ORBIT ? mbs_create_orbit_figure(view)
                                                  : mbs_view_plugins[content->plugin]->create_figure(view);
    mbs_figure_draw(figure, canvas->cr,
                    &(mbs_viewport){4, 4, canvas->width - 8, canvas->height - 8, scale, canvas->theme});
    mbs_figure_free(figure);
}

// Returns the only panel to show on a projector, or -1 if none is open.
static int select_single_panel(const mbs_soup_scene *self) {
    int first_open = -1;
    for (int plugin = 0; first_open < 0 && mbs_view_plugins[plugin] != nullptr; plugin++) {
        first_open = self->panels[plugin] ? plugin : -1;
    }
    return self->panels[self->last_panel] ? self->last_panel : first_open;
}

static size_t list_cards(const mbs_soup_scene *self, bool single, card *cards) {
    size_t count = 0;
    if (single && self->selected != MBS_INVALID_INDEX) {
        cards[0] = (card){self, self->overlays[MBS_SHOW_ROLES] ? INSPECTOR : ORBIT};
        return 1;
    }
    if (self->selected != MBS_INVALID_INDEX) {
        if (self->overlays[MBS_SHOW_ROLES]) {
            cards[count++] = (card){self, INSPECTOR};
        }
        cards[count++] = (card){self, ORBIT};
    }
    // The twin's cards come first, because it is drawn on the left.
    for (size_t soup = mbs_soup_scene_count_soups(self); soup-- > 0;) {
        for (int plugin = 0; mbs_view_plugins[plugin] != nullptr; plugin++) {
            if (self->panels[plugin] && (!single || plugin == select_single_panel(self)) &&
                (soup == MBS_PRIMARY_SOUP || mbs_view_plugins[plugin]->paired)) {
                cards[count++] = (card){self, plugin, soup};
            }
        }
    }
    return count;
}

// Returns the side of the largest square viewports that fit `area`, and whether they are stacked.
static double get_viewport_side(mbs_rect area, size_t soup_count, bool *stacked) {
    const double side_by_side_size = fmin(area.width / (double)soup_count, area.height - 2 * LINE_HEIGHT);
    const double stacked_size = fmin(area.width, area.height / (double)soup_count - 2 * LINE_HEIGHT);
    *stacked = stacked_size > side_by_side_size;
    return fmax(side_by_side_size, stacked_size);
}

// Cuts the card area from the right or bottom of `area`, whichever leaves larger viewports.
static mbs_rect cut_cards(mbs_rect *area, size_t count, size_t soup_count, size_t *columns) {
    const size_t max_rows = MAX((size_t)(area->height / 160), 1);
    const size_t max_columns = MAX((size_t)(area->width / 235), 1);
    const size_t right_columns = (count + max_rows - 1) / max_rows;
    const size_t bottom_rows = (count + max_columns - 1) / max_columns;
    mbs_rect left = *area;
    mbs_rect upper = *area;
    const double width = right_columns > 1 ? 270 * (double)right_columns : soup_count > 1 ? 360 : 0.38 * area->width;
    const mbs_rect right_strip = mbs_rect_cut(&left, MBS_RIGHT, fmin(width, 0.7 * area->width), MBS_GAP);
    const mbs_rect bottom_strip =
        mbs_rect_cut(&upper, MBS_BOTTOM, fmin(185 * (double)bottom_rows, 0.7 * area->height), MBS_GAP);
    bool stacked = false;
    const bool at_right = !mbs_rect_is_portrait(*area) && get_viewport_side(left, soup_count, &stacked) >=
                                                              get_viewport_side(upper, soup_count, &stacked);
    *area = at_right ? left : upper;
    *columns = at_right ? right_columns : (count + bottom_rows - 1) / bottom_rows;
    return at_right ? right_strip : bottom_strip;
}

void mbs_soup_scene_draw(mbs_scene *scene, mbs_ui *ui, mbs_rect area) {
    mbs_soup_scene *self = (mbs_soup_scene *)scene;
    const size_t soup_count = mbs_soup_scene_count_soups(self);
    if (self->dragged == MBS_INVALID_INDEX) {
        mbs_camera_follow(&self->camera, mbs_soup_scene_get_frame(self, soup_count - 1), self->interaction_range);
    }
    card cards[MAX_CARDS];
    const mbs_ui_style style = mbs_ui_get_style(ui);
    self->emphasis = style == MBS_STYLE_NORMAL ? 1 : 1.8;
    const size_t count = list_cards(self, style == MBS_STYLE_PROJECTOR, cards);
    size_t columns = 1;
    const mbs_rect card_area = count > 0 ? cut_cards(&area, count, soup_count, &columns) : area;
    bool stacked = false;
    get_viewport_side(area, soup_count, &stacked);
    for (size_t soup = 0; soup < soup_count; soup++) {
        lay_out_soup(self, soup, ui,
                     mbs_rect_get_cell(area, stacked ? 1 : soup_count, stacked ? soup_count : 1, soup_count - 1 - soup,
                                       MBS_GAP));
    }
    for (size_t i = 0; i < count; i++) {
        // The cards of an incomplete last row expand to its full width.
        const mbs_rect row = mbs_rect_get_cell(card_area, 1, (count + columns - 1) / columns, i / columns, MBS_GAP);
        const mbs_rect rect =
            mbs_rect_get_cell(row, MIN(columns, count - i / columns * columns), 1, i % columns, MBS_GAP);
        const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, MBS_TILE_DEFERRABLE, scene->version);
        if (canvas != nullptr) {
            draw_card(&cards[i], canvas, mbs_ui_get_viewport(ui, rect).scale);
        }
    }
}
