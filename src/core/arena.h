// An arena: allocations that are checked once and freed together.
#pragma once

#include <stddef.h>

// Initialize with {}. Allocate everything, test `failed` once, and release with mbs_arena_free.
typedef struct mbs_arena {
    void *last;
    bool failed;
} mbs_arena;

// Returns zeroed, 64-byte aligned memory for `count` elements (possibly 0), or null with `failed`
// set.
void *mbs_arena_alloc(mbs_arena *arena, size_t count, size_t size);

#define MBS_NEW(arena, type, count) ((type *)mbs_arena_alloc((arena), (count), sizeof(type)))

void mbs_arena_free(mbs_arena *arena);

// Declares an arena that is freed when it goes out of scope: `MBS_AUTO_ARENA scratch = {};`
#define MBS_AUTO_ARENA [[gnu::cleanup(mbs_arena_free)]] mbs_arena
