#include "lab/thumbnails.h"

#include <string.h>

#include "thumbnails.inc" // defines `thumbnails`; see cmake/thumbnails.cmake

const mbs_thumbnail *mbs_thumbnail_find(const char *name) {
    const mbs_thumbnail *thumbnail = thumbnails;
    while (thumbnail->name != nullptr && strcmp(thumbnail->name, name) != 0) {
        thumbnail++;
    }
    return thumbnail->name != nullptr ? thumbnail : nullptr;
}
