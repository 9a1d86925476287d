#include "agents/demos/face.h"

#include "numerics/vectors.h"

constexpr int LAST_PIXEL = MBS_FACE_SIDE - 1;
constexpr int CENTRE = LAST_PIXEL / 2;

const char *const mbs_face_names[] = {"upright", "sideways", "inverted", nullptr};

// Two eyes, a nose and a mouth, each a Mexican hat.
static const struct feature {
    double down, right, height, width, weight;
} features[] = {{-45, -45, 8, 14, 1}, {-45, 45, 8, 14, 1}, {10, 0, 18, 6, 0.7}, {60, 0, 6, 32, 1}};

static void add_feature(mbs_faces *faces, const struct feature *feature) {
    double horizontal[MBS_FACE_SIDE];
    double horizontal_gain[MBS_FACE_SIDE];
    for (int q = 0; q <= LAST_PIXEL; q++) {
        horizontal[q] = pow((q - CENTRE - feature->right) / feature->width, 2) / 2;
        horizontal_gain[q] = exp(-fmin(horizontal[q], 100));
    }
    for (int p = 0; p <= LAST_PIXEL; p++) {
        const double down = pow((p - CENTRE - feature->down) / feature->height, 2) / 2;
        const double weight = 0.1 * feature->weight * exp(-fmin(down, 100));
        for (int q = 0; q <= LAST_PIXEL; q++) {
            faces->pixels[p][q][0] += weight * horizontal_gain[q] * (1 - down - horizontal[q]);
        }
    }
}

void mbs_faces_render(mbs_faces *faces) {
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        add_feature(faces, &features[i]);
    }
    for (int p = 0; p <= LAST_PIXEL; p++) {
        for (int q = 0; q <= LAST_PIXEL; q++) {
            faces->pixels[p][q][1] = faces->pixels[q][LAST_PIXEL - p][0];
            faces->pixels[p][q][2] = faces->pixels[LAST_PIXEL - p][LAST_PIXEL - q][0];
        }
    }
    for (int i = 0; i < MBS_RETINA_SIDE; i++) {
        faces->window[i] = (1 - cos(2 * M_PI * (i + 1) / (MBS_RETINA_SIDE + 1))) / 2;
    }
    faces->gaze[0] = NAN;
}

// Writes each receptor's pixel index and fractional offset along one axis.
static void locate_receptors(double gaze, int *pixel, double *fraction) {
    for (int i = 0; i < MBS_RETINA_SIDE; i++) {
        const double unclamped = CENTRE - 0.5 + 16 * gaze + MBS_RETINA_WIDTH * (i - 7);
        const double position = unclamped > 0 ? (unclamped < LAST_PIXEL ? unclamped : LAST_PIXEL) : 0;
        pixel[i] = position < LAST_PIXEL ? (int)position : LAST_PIXEL - 1;
        fraction[i] = position - pixel[i];
    }
}

void mbs_faces_sample(mbs_faces *faces, const double gaze[2]) {
    if (gaze[0] == faces->gaze[0] && gaze[1] == faces->gaze[1]) {
        return;
    }
    mbs_vector_copy(faces->gaze, gaze, 2);
    int pixel[2][MBS_RETINA_SIDE];
    double fraction[2][MBS_RETINA_SIDE];
    locate_receptors(gaze[0], pixel[0], fraction[0]);
    locate_receptors(gaze[1], pixel[1], fraction[1]);
    const double attenuation = exp(-mbs_vector_dot(gaze, gaze, 2) / 512);
    for (int i = 0; i < MBS_RETINA_SIDE; i++) {
        double (*above)[MBS_FACE_COUNT] = faces->pixels[pixel[0][i]];
        double (*below)[MBS_FACE_COUNT] = faces->pixels[pixel[0][i] + 1];
        for (int j = 0; j < MBS_RETINA_SIDE; j++) {
            const int q = pixel[1][j];
            const double gain = attenuation * faces->window[i] * faces->window[j];
            for (int f = 0; f < MBS_FACE_COUNT; f++) {
                const double top = above[q][f] + fraction[1][j] * (above[q + 1][f] - above[q][f]);
                const double bottom = below[q][f] + fraction[1][j] * (below[q + 1][f] - below[q][f]);
                faces->retinas[f][i * MBS_RETINA_SIDE + j] = gain * (top + fraction[0][i] * (bottom - top));
            }
        }
    }
}
