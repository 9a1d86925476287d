// A drawn face in three orientations, and a small retina that looks at it. A gaze is (down, right)
// from the centre, in units of 16 pixels.
#pragma once

constexpr int MBS_FACE_COUNT = 3;
constexpr int MBS_FACE_SIDE = 379;
constexpr int MBS_RETINA_SIDE = 16;
constexpr int MBS_RETINA_SIZE = MBS_RETINA_SIDE * MBS_RETINA_SIDE;

// From the centre to an edge, and across the retina, in units of gaze.
constexpr double MBS_FACE_HALF_WIDTH = MBS_FACE_SIDE / 32.0;
constexpr double MBS_RETINA_WIDTH = MBS_FACE_SIDE / 96.0;

typedef struct mbs_faces {
    double pixels[MBS_FACE_SIDE][MBS_FACE_SIDE][MBS_FACE_COUNT];
    double window[MBS_RETINA_SIDE];
    // Caches the last sample, since most finite differences leave the gaze unchanged.
    double gaze[2];
    double retinas[MBS_FACE_COUNT][MBS_RETINA_SIZE];
} mbs_faces;

extern const char *const mbs_face_names[];

void mbs_faces_render(mbs_faces *faces);

// Sets `retinas` to the retinal image of each face at `gaze`.
void mbs_faces_sample(mbs_faces *faces, const double gaze[2]);
