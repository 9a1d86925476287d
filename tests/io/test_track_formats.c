// Other programs' trajectories, read with default settings.
#include "support/support.h"

#include "core/random.h"
#include "mbsoup/data_file.h"

#include <jansson.h>
#include <math.h>

#define SAMPLE(name) DATA_DIR "/tracks/" name

static mbs_tracks read_tracks(const char *path, const char *key, const char *value) {
    mbs_error error;
    mbs_setup setup = mbs_setup_get_default();
    if (key != nullptr) {
        assert_ok(mbs_setup_set_value(&setup, key, value, &error));
    }
    mbs_tracks tracks;
    assert_ok(mbs_tracks_read(path, &setup.tracks, &tracks, &error));
    return tracks;
}

#define AUTO_TRACKS [[gnu::cleanup(mbs_tracks_free)]] mbs_tracks

START_TEST(every_sample_gives_the_same_contacts) {
    // The file, its second particle, and its frame count.
    static const struct {
        const char *path, *name;
        size_t frame_count;
    } cases[] = {{SAMPLE("deeplabcut.csv"), "fish2", 3},
                 {SAMPLE("sleap.csv"), "fish2", 3},
                 {SAMPLE("empty-frames.csv"), "2", 5},
                 {SAMPLE("imaris-position.csv"), "1000000002", 3},
                 {SAMPLE("trackmate-dividing-cell.csv"), "2", 3},
                 {SAMPLE("trackmate-four-headers.csv"), "2", 3},
                 {SAMPLE("trackmate-infinite-feature.csv"), "2", 3},
                 {SAMPLE("trackpy-frame-twice.csv"), "2", 3},
                 {SAMPLE("headerless.txt"), "2", 3},
                 {SAMPLE("petrack.txt"), "2", 3},
                 {SAMPLE("run.lammpstrj"), "2", 3},
                 {SAMPLE("run.xyz"), "1", 3},
                 {SAMPLE("run.h5md"), "1", 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        AUTO_TRACKS tracks = read_tracks(cases[i].path, nullptr, nullptr);
        ck_assert_str_eq(tracks.names[1], cases[i].name);
        ck_assert_uint_eq(mbs_history_get_count(tracks.history), cases[i].frame_count);
        const mbs_frame *frame = mbs_history_get_frame(tracks.history, 1);
        ck_assert_msg(frame->edge_count == 20 && frame->dimension_count == 2, "%s", cases[i].path);
        ck_assert_float_eq_tol(frame->position[2], 2.01F, 1e-5);
    }
    ck_assert_int_eq(run_program("analyze", SAMPLE("run.h5md"), "--out", "h5md").status, 0);
    ck_assert_int_eq(run_program("render", SAMPLE("run.h5md"), "--out", "h5md.png").status, 0);
}

START_TEST(a_box_may_have_unequal_sides) {
    const program_result result =
        run_program("analyze", SAMPLE("oblong-box.csv"), "--json", "--set", "tracks.box=10,4", "--set",
                    "tracks.range=1.2", "--set", "blanket.internal=1", "--set", "blanket.rule=coparents");
    json_auto_t *root = json_loads(result.out, 0, nullptr);
    ck_assert_double_eq_tol(json_number_value(json_object_get(json_object_get(root, "blanket"), "eigenvalue")),
                            5.911305, 1e-5);
}

// Random walks that start in a box of 10 by 4, with an incidental column.
static void write_walks(double scale, bool is_wrapped) {
    constexpr int PARTICLE_COUNT = 60;
    static const double sides[] = {10, 4};
    mbs_random random = mbs_random_create_stream(1, "walks", 0);
    g_autoptr(GString) text = g_string_new("particle,frame,x,y,mass\n");
    for (int i = 0; i < PARTICLE_COUNT; i++) {
        double position[] = {10 * mbs_random_next_uniform(&random), 4 * mbs_random_next_uniform(&random)};
        for (int frame = 0; frame < 60; frame++) {
            g_string_append_printf(text, "%d,%d,", i, frame);
            for (size_t axis = 0; axis < 2; axis++) {
                position[axis] += 0.1 * mbs_random_next_normal(&random);
                const double shift = is_wrapped ? sides[axis] * floor(position[axis] / sides[axis]) : 0;
                g_string_append_printf(text, "%.12g,", scale * (position[axis] - shift));
            }
            g_string_append_printf(text, "%.3f\n", mbs_random_next_uniform(&random));
        }
    }
    write_file("walks.csv", text->str);
}

START_TEST(the_default_range_scales_with_the_units) {
    write_walks(1, false);
    AUTO_TRACKS reference = read_tracks("walks.csv", nullptr, nullptr);
    ck_assert_ptr_null(strstr(reference.notes, "Periodic"));
    write_walks(25.4, false);
    AUTO_TRACKS scaled = read_tracks("walks.csv", nullptr, nullptr);
    ck_assert_double_eq_tol(scaled.range / reference.range, 25.4, 1e-6);
    ck_assert_uint_eq(mbs_history_get_last_frame(scaled.history)->edge_count,
                      mbs_history_get_last_frame(reference.history)->edge_count);
}

START_TEST(wrapped_positions_are_unwrapped_without_a_box) {
    write_walks(1, false);
    AUTO_TRACKS reference = read_tracks("walks.csv", nullptr, nullptr);
    write_walks(1, true);
    AUTO_TRACKS wrapped = read_tracks("walks.csv", nullptr, nullptr);
    for (size_t i = 0; i < 120; i++) {
        double displacements[2];
        for (size_t k = 0; k < 2; k++) {
            const mbs_history *history = k == 0 ? reference.history : wrapped.history;
            displacements[k] =
                mbs_history_get_last_frame(history)->position[i] - mbs_history_get_frame(history, 0)->position[i];
        }
        ck_assert_double_eq_tol(displacements[0], displacements[1], 0.03);
    }
}

START_TEST(motion_is_the_source_unless_states_are_named) {
    static const char *const cases[][2] = {
        {"tracks.states=", "motion"}, {"tracks.states=mass", "chemistry"}, {"decode.source_states=both", "both"}};
    write_walks(1, false);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const program_result result =
            run_program("analyze", "walks.csv", "--json", "--set", cases[i][0], "--set", "experiment.stages=blanket");
        json_auto_t *root = json_loads(result.out, 0, nullptr);
        const json_t *setup = json_object_get(root, "setup");
        ck_assert_pstr_eq(json_string_value(json_object_get(setup, "decode.source_states")), cases[i][1]);
        ck_assert_double_gt(json_number_value(json_object_get(setup, "tracks.range")), 0);
    }
}

#define DUMP(step, box, columns)                                                                                       \
    "ITEM: TIMESTEP\n" #step "\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS " box "ITEM: ATOMS " columns "\n"
#define BOX "pp pp pp\n-5 5\n0 4\n0 1\n"
#define EXTENDED "2\nLattice=\"10 0 0 0 4 0 0 0 1\" Properties=id:I:1:species:S:1:pos:R:3 pbc=\"T T F\"\n"

START_TEST(each_dialect_gives_the_expected_last_position) {
    // The file, and the last particle's name and x in the last frame.
    static const struct {
        const char *text, *name;
        float x;
    } cases[] = {
        {DUMP(0, BOX, "id type xs ys zs") "2 1 0.95 0 0\n1 1 0 0 0\n" DUMP(
             5, BOX, "id type xs ys zs") "1 1 0 0 0\n2 1 0.05 0 0\n",
         "2", 5.5F},
        {DUMP(0, BOX, "id x y ix iy") "1 0 0 0 0\n2 1 0 0 0\n" DUMP(5, BOX, "id x y ix iy") "1 0 0 0 0\n2 1 0 2 0\n",
         "2", 21},
        {DUMP(0, BOX, "id xu yu") "1 0 0\n2 1 0\n" DUMP(5, BOX, "id xu yu") "1 0 0\n2 9 0\n" DUMP(10, BOX,
                                                                                                  "id xu yu") "1 0 0\n",
         "2", 9},
        {EXTENDED "7 C 9.5 0 0\n3 C 5 0 0\n" EXTENDED "3 C 5 0 0\n7 C 0.5 0 0\n", "7", 10.5F},
        {"scorer,s,s,s,s,s,s\nindividuals,a,a,a,b,b,b\nbodyparts,nose,nose,nose,tail,tail,tail\n"
         "coords,x,y,likelihood,x,y,likelihood\n0,0,0,1,2,0,1\n1,0,0,1,3,0,1\n2,0,0,1,90,0,0.01\n",
         "b.tail", 3},
        {"track,frame_idx,instance.score,head.x,head.y,tail.x,tail.y\na,0,1,,,0,0\nb,0,1,1,1,1,0\nc,0,1,5,1,2,0\n,0,1,"
         "9,9,9,9\n",
         "c", 2},
        {"Study 3\n\nscorer,s\nbodyparts,a,a,b,b\ncoords,x,y,x,y\n0,0,0,2,0\n1,0,0,3,0\n", "b", 3},
        {"2\rstep 0\rC 0 0 0\rC 2 0 0\r2\rstep 1\rC 0 0 0\rC 3 0 0\r", "1", 3},
        {"ITEM: TIMESTEP\r0\rITEM: NUMBER OF ATOMS\r2\rITEM: ATOMS id x y\r1 0 0\r2 3 0\r", "2", 3},
        {"2\nnote=\"no Lattice=1\" Properties=species:S:1:pos:R:3\nC 0 0 0\nC 3 0 0\n", "1", 3},
        {"\nPosition\n ==== \nPosition X Reference Frame,Position Y Reference Frame,Birth [s],Death [s],TrackID,ID,\n"
         "0,0,0,30,8,0,\n2,0,0,30,9,1,\n0,0,30,60,8,2,\n3,0,30,60,9,3,\n",
         "9", 3},
        {"Nr,TID,PID,x [pixel],y [pixel],t [sec]\n1,1,1,0,0,0\n2,1,2,0,0,0.5\n3,2,1,2,0,0\n4,2,2,3,0,0.5\n", "2", 3},
        {"ImageNumber,ObjectNumber,Location_Center_X,Location_Center_Y,TrackObjects_Label_50\n"
         "1,1,0,0,4\n1,2,2,0,5\n2,1,3,0,5\n2,2,0,0,4\n",
         "5", 3},
        {"timestamp,id,x,y\n2020-01-02 00:00:00,a,0,0\n2020-01-02 00:00:00,b,3,0\n2020-01-01 23:59:00,b,2,0\n", "b", 3},
        {"track,frame,x,y\nA,0,0,0\nB,0,2,0\nA,1,0,0\nB,1,3,0\nTotal,2,5,0\n", "B", 3},
        {"time,x1,y1,x2,y2\n0,0,0,1,0\n0.04,0,0,2,0\n0.08,0,0,nan,nan\n", "2", 2},
        {"frame,id,x,y\n0,1,0,0\n0,2,4,0\n1,1,0,0\n1,2,6,0\n1,2,4,0\n2,1,0,0\n2,2,4,0\n2,2,7,0\n", "2/2", 7},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("input.txt", cases[i].text);
        AUTO_TRACKS tracks = read_tracks("input.txt", nullptr, nullptr);
        const mbs_frame *frame = mbs_history_get_last_frame(tracks.history);
        ck_assert_str_eq(tracks.names[frame->particle_count - 1], cases[i].name);
        ck_assert_float_eq_tol(frame->position[2 * (frame->particle_count - 1)], cases[i].x, 1e-5);
    }
    write_file("input.txt", "0 0 1 a 0\n0 3 2 b 0\n");
    AUTO_TRACKS tracks = read_tracks("input.txt", "tracks.columns", "y,x,size,particle,frame");
    ck_assert_double_eq(tracks.range, 4.5);
}

// The ids change slots, the second frame has an unused slot, and particle 7 is two images away in the last.
START_TEST(h5md_box_images_and_ids_are_used) {
    AUTO_TRACKS tracks = read_tracks(SAMPLE("periodic.h5md"), "tracks.range", "0.5");
    g_autofree char *names = g_strjoinv(" ", tracks.names);
    ck_assert_str_eq(names, "3 5 7");
    assert_contains(tracks.notes, "Periodic box: 10 by 4");
    static const float expected_x[] = {9.8F, 9.9F, 20.1F};
    for (size_t index = 0; index < G_N_ELEMENTS(expected_x); index++) {
        const mbs_frame *frame = mbs_history_get_frame(tracks.history, index);
        ck_assert_uint_eq(frame->edge_count, 2); // 3 and 7 touch across the boundary
        ck_assert_float_eq_tol(frame->position[0], 0.2F, 1e-5);
        ck_assert_float_eq_tol(frame->position[4], expected_x[index], 1e-5);
    }
}

START_TEST(unsupported_input_is_named) {
    static const char *const cases[][3] = {
        {"a.dump", DUMP(0, "xy xz yz pp pp pp\n0 9 1\n0 4 0\n0 1 0\n", "id x y z") "1 0 0 0\n2 1 0 0\n", "triclinic"},
        {"a.dump", DUMP(0, BOX, "type x y z") "1 0 0 0\n1 1 0 0\n", "no column 'id'"},
        {"a.bin", "\xdf\x65\xdf\x65\xdf\x65\xdf\x65", "GSD"},
        {"a.dcd", "T", "DCD"},
        {"a.xtc", "T", "MDAnalysis"},
        {"a.xlsx", "PK\x03\x04", "save the sheet"},
        {"a.xml", "<?xml version=\"1.0\"?>\n<TrackMate version=\"7\">", "TrackMate XML"},
        {"a.txt", "1 2 3 4 5\n2 2 3 4 5\n", "tracks.columns"},
        {"a.csv", "frame,id,x,y\n0,1,0,0\n0,2,1,0\n1,3,0,0\n", "link them"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file(cases[i][0], cases[i][1]);
        mbs_error error;
        mbs_tracks tracks;
        const mbs_setup setup = mbs_setup_get_default();
        ck_assert_int_eq(mbs_tracks_read(cases[i][0], &setup.tracks, &tracks, &error), MBS_BAD_INPUT);
        assert_contains(error.message, cases[i][2]);
    }
}

START_TEST(arrays_keep_their_order_and_their_empty_frames) {
    static const double positions[] = {NAN, NAN, NAN, NAN, 0, 0, 2, 0, 1, 0, NAN, NAN};
    const mbs_track_arrays arrays = {3, 2, 2, .positions = positions, .names = (const char *const[]){"z", "a"}};
    const mbs_setup setup = mbs_setup_get_default();
    mbs_error error;
    AUTO_TRACKS tracks = {};
    assert_ok(mbs_tracks_create(&arrays, &setup.tracks, &tracks, &error));
    ck_assert_str_eq(tracks.names[0], "z");
    ck_assert_double_eq(tracks.range, 3);
    for (size_t frame = 0; frame < 3; frame++) {
        ck_assert_uint_eq(mbs_history_get_frame(tracks.history, frame)->edge_count, frame == 1 ? 2 : 0);
    }
}

DEFINE_SUITE(track_formats, every_sample_gives_the_same_contacts, a_box_may_have_unequal_sides,
             the_default_range_scales_with_the_units, wrapped_positions_are_unwrapped_without_a_box,
             motion_is_the_source_unless_states_are_named, each_dialect_gives_the_expected_last_position,
             h5md_box_images_and_ids_are_used, unsupported_input_is_named,
             arrays_keep_their_order_and_their_empty_frames)
