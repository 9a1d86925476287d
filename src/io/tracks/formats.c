#include "io/tracks/formats.h"

#include "core/fail.h"
#include "io/text_file.h"

#include <glib/gstdio.h>
#include <string.h>

constexpr int HEAD_SIZE = 1 << 14;

#define CONVERT_WITH_MDANALYSIS "convert it to H5MD or XYZ with MDAnalysis, or to a LAMMPS dump with OVITO"
#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

// A format matches by its signature at `offset`, by `text` anywhere in the head, or by an extension.
static const struct {
    const char *name, *advice, *extensions;
    const char *signature;
    size_t signature_size, offset;
    const char *text;
} unsupported_formats[] = {
    {"a GSD trajectory", CONVERT_WITH_MDANALYSIS, " gsd ", SIGNATURE("\xdf\x65\xdf\x65\xdf\x65\xdf\x65")},
    {"a DCD trajectory", CONVERT_WITH_MDANALYSIS, " dcd ", SIGNATURE("CORD"), 4},
    {"a GROMACS XTC trajectory", CONVERT_WITH_MDANALYSIS, " xtc ", SIGNATURE("\0\0\x07\xcb")},
    {"a GROMACS TRR trajectory", CONVERT_WITH_MDANALYSIS, " trr ", SIGNATURE("\0\0\x07\xc9")},
    {"a NetCDF trajectory", CONVERT_WITH_MDANALYSIS, " nc ncdf ", SIGNATURE("CDF\x02")},
    {"a molecular structure or trajectory", CONVERT_WITH_MDANALYSIS, " pdb gro tng mdcrd "},
    {"an ASE trajectory", "convert it with 'ase convert FILE out.extxyz'", "", SIGNATURE("- of Ulm")},
    {"a spreadsheet (xlsx, xls or ods)", "save the sheet of positions as CSV UTF-8", " xlsx xlsm ods ",
     SIGNATURE("\xd0\xcf\x11\xe0"), 0},
    {"TrackMate XML", "open it in TrackMate, and export the Spots table as CSV", "", .text = "<TrackMate"},
    {"TrackMate or Icy track XML", "export the table of spots as CSV", "", .text = "<detection "},
    {"XML", "export the positions as CSV", "", SIGNATURE("<?xml")},
    {"a NumPy array", "save it as CSV with the columns frame, particle, x, y", " npy npz ", SIGNATURE("\x93NUMPY")},
    {"a MATLAB file", "save it with writetable, with the columns frame, particle, x, y", "", SIGNATURE("MATLAB ")},
    {"a Parquet, Feather or pickle file", "load it with pandas, and save it with to_csv",
     " parquet feather pkl pickle ", SIGNATURE("PAR1")},
    {"gzip-compressed", "decompress it with gunzip", "", SIGNATURE("\x1f\x8b")},
    {"compressed", "decompress it first", " bz2 xz zst "},
    {"a ZIP archive", "extract the table of positions", "", SIGNATURE("PK\x03\x04")},
};

static mbs_status reject_unsupported_format(const char *path, const char *head, mbs_error *error) {
    const char *dot = strrchr(path, '.');
    g_autofree char *lowercase = g_ascii_strdown(dot != nullptr ? dot + 1 : "-", -1);
    g_autofree char *extension = g_strconcat(" ", lowercase, " ", nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(unsupported_formats); i++) {
        auto format = &unsupported_formats[i];
        if (strstr(format->extensions, extension) != nullptr ||
            (format->text != nullptr && strstr(head, format->text) != nullptr) ||
            (format->signature != nullptr &&
             memcmp(head + format->offset, format->signature, format->signature_size) == 0)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is %s, which mbsoup does not read; %s", path, format->name,
                            format->advice);
        }
    }
    return MBS_OK;
}

mbs_status mbs_track_text_read(mbs_track_rows *rows, mbs_error *error) {
    char buffer[HEAD_SIZE] = {};
    // A pipe can be read only once, so it must be a table. The table reader reports I/O errors.
    FILE *file = g_file_test(rows->path, G_FILE_TEST_IS_REGULAR) ? g_fopen(rows->path, "rb") : nullptr;
    if (file != nullptr) {
        buffer[fread(buffer, 1, sizeof buffer - 1, file)] = '\0';
        fclose(file);
    }
    const char *head = mbs_text_skip_bom(strchr(buffer, '\n') == nullptr ? g_strdelimit(buffer, "\r", '\n') : buffer);
    mbs_track_reader *read_rows = mbs_is_lammps_dump(head) ? mbs_lammps_dump_read
                                  : mbs_is_xyz(head)       ? mbs_xyz_read
                                                           : nullptr;
    if (read_rows == nullptr) {
        if (file != nullptr) {
            MBS_TRY(reject_unsupported_format(rows->path, head, error));
        }
        return mbs_track_table_read(rows, head, error);
    }
    if (rows->config->columns[0] != '\0') {
        return MBS_TRACK_FAIL(rows, 0, error, "tracks.columns applies only to tables");
    }
    return read_rows(rows, error);
}
