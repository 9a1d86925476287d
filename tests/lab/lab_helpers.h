// Helpers that drive a laboratory without a window.
#pragma once

#include "support/support.h"

#include "lab/shell.h"
#include "lab/soup/soup_scene.h"

// Returns a synchronous laboratory with scene `name` open and paused.
mbs_lab *lab_open(const char *name);

// Runs a comma-separated list of commands to completion, then paints at 1280 by 720.
void lab_run(mbs_lab *lab, const char *commands);

// Runs a command that must fail, and returns its error message.
const char *lab_expect_error(mbs_lab *lab, const char *command);

mbs_soup_scene *lab_get_soup_scene(const mbs_lab *lab);

const mbs_soup_state *lab_get_state(const mbs_lab *lab, size_t soup);

// Get the pixel position of a control or particle in the latest image.
void lab_find_control(const mbs_lab *lab, const char *command, double position[2]);
void lab_find_particle(const mbs_lab *lab, uint32_t particle, double position[2]);

void assert_same_state(const mbs_soup_state *actual, const mbs_soup_state *expected);

// Returns a file in the working directory with this extension, or nullptr. Free with g_free.
char *find_file_with_extension(const char *extension);
