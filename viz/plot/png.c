#include "plot/png.h"

#include <libdeflate.h>
#include <stdint.h>

static void append_uint32(GByteArray *file, uint32_t value) {
    const uint32_t big_endian = GUINT32_TO_BE(value);
    g_byte_array_append(file, (const guint8 *)&big_endian, 4);
}

static void append_chunk(GByteArray *file, const char type[4], const void *data, size_t size) {
    append_uint32(file, (uint32_t)size);
    g_byte_array_append(file, (const guint8 *)type, 4);
    g_byte_array_append(file, data, (guint)size);
    append_uint32(file, libdeflate_crc32(0, file->data + file->len - size - 4, size + 4));
}

// Writes four bytes per pixel; the next pixel overwrites the fourth.
static void pack_opaque(const uint32_t *pixels, size_t count, uint8_t *row) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t bytes = GUINT32_TO_BE(pixels[i] << 8);
        memcpy(row + 3 * i, &bytes, 4);
    }
}

// Cairo uses premultiplied alpha; PNG uses straight alpha.
static void pack_translucent(const uint32_t *pixels, size_t count, uint8_t *row) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t alpha = pixels[i] >> 24;
        const uint32_t bytes = GUINT32_TO_BE(pixels[i] << 8 | alpha);
        memcpy(row + 4 * i, &bytes, 4);
        for (size_t c = 0; alpha != 0 && alpha != 255 && c < 3; c++) {
            row[4 * i + c] = (uint8_t)((row[4 * i + c] * 255U + alpha / 2) / alpha);
        }
    }
}

cairo_surface_t *mbs_image_new(cairo_format_t format, int width, int height) {
    cairo_surface_t *image = cairo_image_surface_create(format, width, height);
    if (cairo_surface_status(image) == CAIRO_STATUS_NO_MEMORY) {
        g_error("cannot allocate an image of %d by %d pixels", width, height);
    }
    return image;
}

GBytes *mbs_png_encode(cairo_surface_t *image) {
    cairo_surface_flush(image);
    const size_t width = (size_t)cairo_image_surface_get_width(image);
    const size_t height = (size_t)cairo_image_surface_get_height(image);
    const size_t stride = (size_t)cairo_image_surface_get_stride(image);
    const bool opaque = cairo_image_surface_get_format(image) == CAIRO_FORMAT_RGB24;
    const size_t row_size = 1 + width * (opaque ? 3 : 4);
    g_autofree uint8_t *rows = g_malloc(row_size * height + 1);
    for (size_t y = 0; y < height; y++) {
        const void *pixels = cairo_image_surface_get_data(image) + y * stride;
        rows[y * row_size] = 0; // filter type None, which compresses flat colours best
        (opaque ? pack_opaque : pack_translucent)(pixels, width, rows + y * row_size + 1);
    }
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t bound = libdeflate_zlib_compress_bound(compressor, row_size * height);
    g_autofree uint8_t *compressed = g_malloc(bound);
    const size_t size = libdeflate_zlib_compress(compressor, rows, row_size * height, compressed, bound);
    libdeflate_free_compressor(compressor);

    const struct {
        uint32_t width, height;
        uint8_t depth, colour_type, methods[3];
    } header = {GUINT32_TO_BE((uint32_t)width), GUINT32_TO_BE((uint32_t)height), 8, opaque ? 2 : 6};
    GByteArray *file = g_byte_array_sized_new((guint)size + 64);
    g_byte_array_append(file, (const guint8 *)"\x89PNG\r\n\x1a\n", 8);
    append_chunk(file, "IHDR", &header, 13);
    append_chunk(file, "IDAT", compressed, size);
    append_chunk(file, "IEND", "", 0);
    return g_byte_array_free_to_bytes(file);
}
