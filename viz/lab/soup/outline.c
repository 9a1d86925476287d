// The blanket outline: a contour of a kernel density in which members have positive weight and
// other particles negative weight.
#include "lab/soup/soup_scene.h"

constexpr int MAX_KERNELS = 4000;

// Relative to the peak of an isolated member.
constexpr float CONTOUR_LEVEL = 0.12F;

// Border nodes are always below the contour level, so every contour is closed.
typedef struct scalar_field {
    double x, y, step;
    int columns, rows;
    float *values;
    uint8_t *traced; // per node, for the edge to its right neighbour
} scalar_field;

static scalar_field create_field(const float *positions, const uint8_t *role, size_t count, mbs_role outermost,
                                 double kernel_radius, const double size[2]) {
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * count; i++) {
        if (role[i / 2] <= outermost) {
            low[i % 2] = MIN(low[i % 2], positions[i] - kernel_radius);
            high[i % 2] = MAX(high[i % 2], positions[i] + kernel_radius);
        }
    }
    const double step = fmax(kernel_radius / 10, 3);
    int nodes[2];
    for (size_t axis = 0; axis < 2; axis++) {
        // The grid is aligned to the screen, so that the contour does not shimmer as members move.
        low[axis] = step * (floor(CLAMP(low[axis], -step, size[axis]) / step) - 1);
        nodes[axis] = (int)((CLAMP(high[axis], low[axis], size[axis] + step) - low[axis]) / step) + 3;
    }
    const size_t total = (size_t)nodes[0] * (size_t)nodes[1];
    return (scalar_field){low[0], low[1], step, nodes[0], nodes[1], g_new0(float, total), g_new0(uint8_t, total)};
}

static void add_kernel(const scalar_field *grid, const float position[2], double kernel_radius, float weight) {
    const double x = (position[0] - grid->x) / grid->step;
    const double y = (position[1] - grid->y) / grid->step;
    const double radius = kernel_radius / grid->step;
    if (!(x > -radius && y > -radius && x < grid->columns + radius && y < grid->rows + radius)) {
        return;
    }
    const int right = (int)fmin(x + radius, grid->columns - 2);
    const int bottom = (int)fmin(y + radius, grid->rows - 2);
    for (int row = (int)fmax(y - radius, 1); row <= bottom; row++) {
        for (int column = (int)fmax(x - radius, 1); column <= right; column++) {
            const double distance_squared = ((column - x) * (column - x) + (row - y) * (row - y)) / (radius * radius);
            const double falloff = MAX(1 - distance_squared, 0);
            grid->values[row * grid->columns + column] += weight * (float)(falloff * falloff * falloff * falloff);
        }
    }
}

// Traces the contour that passes between node `start` and its outer neighbour in `start_direction`.
static void trace_contour(cairo_t *cr, const scalar_field *grid, int start, int start_direction) {
    const int offsets[] = {1, grid->columns, -1, -grid->columns};
    static const int x_steps[] = {1, 0, -1, 0};
    int inner = start;
    int direction = start_direction;
    cairo_new_sub_path(cr);
    do {
        const int outer = inner + offsets[direction];
        if (direction == 0) {
            grid->traced[inner] = 1;
        }
        const double fraction = (grid->values[inner] - CONTOUR_LEVEL) / (grid->values[inner] - grid->values[outer]);
        const int row = inner / grid->columns;
        cairo_line_to(cr, grid->x + grid->step * (inner % grid->columns + fraction * x_steps[direction]),
                      grid->y + grid->step * (row + fraction * x_steps[(direction + 3) % 4]));
        const int ahead = offsets[(direction + 1) % 4];
        if (grid->values[inner + ahead] <= CONTOUR_LEVEL) {
            direction = (direction + 1) % 4;
        } else if (grid->values[outer + ahead] <= CONTOUR_LEVEL) {
            inner += ahead;
        } else {
            inner = outer + ahead;
            direction = (direction + 3) % 4;
        }
    } while (inner != start || direction != start_direction);
    cairo_close_path(cr);
}

void mbs_append_outline(cairo_t *cr, const float *positions, const uint8_t *role, size_t count, mbs_role outermost,
                        double kernel_radius, const double size[2]) {
    // When zoomed out on a large soup, non-members are too numerous and too small to exclude.
    const bool members_only = count > MAX_KERNELS && kernel_radius < 0.02 * fmin(size[0], size[1]);
    size_t member_count = 0;
    for (size_t i = 0; members_only && i < count; i++) {
        member_count += role[i] <= outermost;
    }
    if (member_count > MAX_KERNELS) {
        return;
    }
    kernel_radius = fmax(kernel_radius, 0.012 * fmin(size[0], size[1]));
    const scalar_field grid = create_field(positions, role, count, outermost, kernel_radius, size);
    for (size_t i = 0; i < count; i++) {
        if (role[i] <= outermost || !members_only) {
            add_kernel(&grid, positions + 2 * i, kernel_radius, role[i] <= outermost ? 1 : -0.8F);
        }
    }
    for (int node = 0; node < grid.columns * grid.rows; node++) {
        if (grid.values[node] > CONTOUR_LEVEL && grid.values[node + 1] <= CONTOUR_LEVEL && grid.traced[node] == 0) {
            trace_contour(cr, &grid, node, 0);
        }
    }
    g_free(grid.values);
    g_free(grid.traced);
}
