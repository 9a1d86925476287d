// The desktop window; the only module that uses SDL.
#pragma once

#include "lab/lab.h"

typedef struct mbs_window mbs_window;

// A `width` of 0 selects a size that fits the screen.
mbs_status mbs_window_open(int width, int height, mbs_window **window, mbs_error *error);

// Runs one iteration of the main loop: handles input, advances the laboratory and presents its
// image. If `paced`, first waits until the next image is due, or for input if the laboratory is
// idle.
mbs_status mbs_window_update(mbs_window *window, mbs_lab *lab, bool paced, mbs_error *error);

void mbs_window_close(mbs_window *window);
