#include "hdf5/export.h"

#include "core/fail.h"
#include "core/text.h"
#include "io/csv_writer.h"
#include "io/output.h"
#include "io/state_file.h"
#include "mbsoup/setup_file.h"

#include <glib.h>
#include <inttypes.h>

typedef struct export_context {
    const mbs_run_info *info;
    mbs_export_options options;
    const mbs_progress *progress;
    mbs_output output;
    mbs_soup_layout layout;
} export_context;

static void write_floats(mbs_csv *csv, const float *rows, size_t row, size_t width) {
    for (size_t i = 0; i < width; i++) {
        mbs_csv_write_float(csv, rows[row * width + i]);
    }
}

static void write_tracks_header(FILE *file, const mbs_soup_layout *layout) {
    fputs(layout->shape.dimension_count == 3 ? "frame,particle,x,y,z" : "frame,particle,x,y", file);
    for (size_t k = 0; k < layout->shape.state_count; k++) {
        fprintf(file, ",%s", layout->state_names[k]);
    }
    fputc('\n', file);
}

static void write_vector(mbs_csv *csv, const mbs_frame *frame, const float *vectors, size_t particle) {
    write_floats(csv, vectors, particle, frame->dimension_count);
    if (frame->dimension_count == 2) {
        mbs_csv_write_integer(csv, 0);
    }
}

static void write_tracks(FILE *file, const mbs_frame *frame) {
    mbs_csv csv = {file};
    for (uint32_t i = 0; i < frame->particle_count; i++) {
        mbs_csv_write_integer(&csv, frame->index);
        mbs_csv_write_integer(&csv, i);
        write_floats(&csv, frame->position, i, frame->dimension_count);
        write_floats(&csv, frame->chemistry, i, frame->state_count);
        mbs_csv_end_row(&csv);
    }
}

static void write_influences(FILE *file, const mbs_frame *frame) {
    mbs_csv csv = {file};
    for (size_t i = 0; i < frame->edge_count; i++) {
        mbs_csv_write_integer(&csv, frame->index);
        mbs_csv_write_integer(&csv, frame->edges[i].source);
        mbs_csv_write_integer(&csv, frame->edges[i].target);
        mbs_csv_end_row(&csv);
    }
}

static void write_xyz_header(FILE *file, const mbs_run_info *info, const mbs_soup_layout *layout,
                             const mbs_frame *frame) {
    char text[MBS_NUMBER_TEXT_SIZE];
    fprintf(file, "%u\n", frame->particle_count);
    if (frame->box_size > 0) {
        mbs_format_number(frame->box_size, text);
        fprintf(file, "Lattice=\"%s 0 0 0 %s 0 0 0 %s\" ", text, text, text);
        mbs_format_number(-frame->box_size / 2, text);
        fprintf(file, "Origin=\"%s %s %s\" ", text, text, text);
    }
    fputs("Properties=species:S:1:pos:R:3:velo:R:3", file);
    if (frame->state_count > 0) {
        fprintf(file, ":chemistry:R:%u", frame->state_count);
    }
    const char *periodic_axes = frame->dimension_count == 3 ? "T T T" : "T T F";
    fprintf(file, ":closed:I:1%s%s pbc=\"%s\" frame=%" PRId64 " Time=%s", info->roles != nullptr ? ":role:S:1" : "",
            layout->species_count > 0 ? ":model_species:S:1" : "", frame->box_size > 0 ? periodic_axes : "F F F",
            frame->index, mbs_format_number((double)frame->index * info->setup.soup.frame, text));
    fprintf(file, " light=%s\n", mbs_format_number(frame->light, text));
}

static void write_xyz(FILE *file, const mbs_run_info *info, const mbs_soup_layout *layout, const mbs_frame *frame) {
    // XYZ readers require chemical elements. Viewers draw these four in distinct colours.
    static const char *const elements[MBS_ROLE_COUNT] = {"N", "O", "I", "H"};
    write_xyz_header(file, info, layout, frame);
    mbs_csv csv = {.file = file, .separator = ' '};
    for (uint32_t i = 0; i < frame->particle_count; i++) {
        mbs_csv_write_text(&csv, info->roles != nullptr ? elements[info->roles[i]] : "X");
        write_vector(&csv, frame, frame->position, i);
        write_vector(&csv, frame, frame->velocity, i);
        write_floats(&csv, frame->chemistry, i, frame->state_count);
        mbs_csv_write_integer(&csv, frame->closed[i]);
        if (info->roles != nullptr) {
            mbs_csv_write_text(&csv, mbs_role_name(info->roles[i]));
        }
        if (layout->species_count > 0) {
            mbs_csv_write_text(&csv, layout->species_names[mbs_soup_state_get_species(&info->state, layout, i)]);
        }
        mbs_csv_end_row(&csv);
    }
}

static mbs_status write_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    const export_context *exporter = context;
    FILE *file = exporter->output.file;
    const int64_t remaining_count = exporter->info->state.frame - frame->index;
    if (remaining_count % exporter->options.stride != 0) {
        return MBS_OK;
    }
    if (exporter->options.format == MBS_EXPORT_XYZ) {
        write_xyz(file, exporter->info, &exporter->layout, frame);
    } else if (exporter->options.format == MBS_EXPORT_TRACKS) {
        write_tracks(file, frame);
    } else {
        write_influences(file, frame);
    }
    MBS_TRY(mbs_output_check_writes(&exporter->output, error));
    return mbs_progress_report(exporter->progress, "exporting",
                               1 - (double)remaining_count / (double)exporter->options.frame_count, error);
}

mbs_status mbs_export_write(mbs_run_file *file, mbs_export_options options, const char *path,
                            const mbs_progress *progress, mbs_error *error) {
    const mbs_run_info *info = mbs_run_file_get_info(file);
    if (options.format == MBS_EXPORT_SETUP) {
        return mbs_setup_save(path, &info->setup, error);
    }
    if (options.format == MBS_EXPORT_STATE) {
        return mbs_state_file_write(path, &info->state, &info->setup, error);
    }
    if (info->frame_count == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the run was stored with no frames");
    }
    options.frame_count = MIN(options.frame_count, info->frame_count);
    export_context exporter = {info, options, progress};
    MBS_TRY(mbs_soup_get_layout(&info->setup.soup, &exporter.layout, error));
    MBS_TRY(mbs_output_open(path, &exporter.output, error));
    if (options.format == MBS_EXPORT_TRACKS) {
        write_tracks_header(exporter.output.file, &exporter.layout);
    } else if (options.format != MBS_EXPORT_XYZ) {
        fputs("frame,source,target\n", exporter.output.file);
    }
    const mbs_status status = mbs_run_file_read(file, info->frame_count - options.frame_count, options.frame_count,
                                                write_frame, &exporter, error);
    return mbs_output_finish(&exporter.output, status, error);
}
