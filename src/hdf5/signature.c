#include "hdf5/signature.h"

#include "mbsoup/run_file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

int mbs_hdf5_read_signature(const char *path, bool *is_hdf5) {
    static const char signature[] = "\211HDF\r\n\032\n";
    char header[sizeof signature] = {};
    FILE *file = g_fopen(path, "rb");
    if (file == nullptr) {
        return errno;
    }
    const size_t size = fread(header, 1, sizeof header - 1, file);
    const int error_number = ferror(file) ? errno : 0;
    fclose(file);
    *is_hdf5 = size > 0 && memcmp(header, signature, size) == 0;
    return error_number;
}

bool mbs_is_run_file(const char *path) {
    g_autofree char *lowercase_path = g_ascii_strdown(path, -1);
    bool is_hdf5 = false;
    // Reading a pipe would consume its first bytes.
    return g_str_has_suffix(lowercase_path, ".h5") || g_str_has_suffix(lowercase_path, ".h5md") ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) && mbs_hdf5_read_signature(path, &is_hdf5) == 0 && is_hdf5);
}
