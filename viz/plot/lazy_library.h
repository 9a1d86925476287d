// Loads a shared library on first use. Pango and SDL each bring dozens of libraries, which would
// otherwise delay the start of every command.
#pragma once

#include "mbsoup/core.h"

// A list of functions, `#define FUNCTIONS(F) F(first) F(second)`, gives a struct of typed pointers as
// `struct { FUNCTIONS(MBS_LAZY_POINTER) }`, and their names as `FUNCTIONS(MBS_LAZY_NAME)`.
#define MBS_LAZY_POINTER(name) typeof(name) *(name);
#define MBS_LAZY_NAME(name) #name,

// Fills the struct `pointers` from `names`, which is terminated by null.
mbs_status mbs_load_library(const char *soname, const char *const *names, void *pointers, mbs_error *error);
