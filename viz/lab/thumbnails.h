// The scenes' thumbnails, which scripts/make-thumbnails writes to viz/lab/thumbnails.
#pragma once

#include <stddef.h>

typedef struct mbs_thumbnail {
    const char *name; // of the scene
    const unsigned char *png;
    size_t size;
} mbs_thumbnail;

// Returns nullptr if the scene has no thumbnail.
const mbs_thumbnail *mbs_thumbnail_find(const char *name);
