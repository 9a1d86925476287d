#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "core/arena.h"

#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

constexpr size_t ALIGNMENT = 64;
constexpr size_t OVERHEAD = ALIGNMENT + sizeof(void *); // each block links to the previous one

// Huge pages reduce TLB misses on random access to large arrays.
static void request_huge_pages([[maybe_unused]] char *start, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
    constexpr size_t HUGE_PAGE_SIZE = 2 << 20;
    const size_t padding = -(uintptr_t)start & (HUGE_PAGE_SIZE - 1);
    if (bytes >= padding + HUGE_PAGE_SIZE) {
        madvise(start + padding, bytes - padding, MADV_HUGEPAGE);
    }
#endif
}

void *mbs_arena_alloc(mbs_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    const bool overflows = ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX - OVERHEAD;
    void **block = overflows ? nullptr : calloc(1, bytes + OVERHEAD);
    if (block == nullptr) {
        arena->failed = true;
        return nullptr;
    }
    *block = arena->last;
    arena->last = block;
    char *start = (char *)(block + 1);
    request_huge_pages(start, bytes);
    return start + (-(uintptr_t)start & (ALIGNMENT - 1));
}

void mbs_arena_free(mbs_arena *arena) {
    // `arena` may itself be stored in one of its blocks.
    void **block = arena->last;
    *arena = (mbs_arena){};
    while (block != nullptr) {
        void **previous = *block;
        free(block);
        block = previous;
    }
}
