#include "support/support.h"

#include "core/random.h"
#include "mbsoup/data_file.h"

#include <jansson.h>

static void assert_all_pairs_found(const mbs_frame *frame, double range) {
    mbs_error error;
    mbs_edge *edges = nullptr;
    size_t count = 0;
    assert_ok(mbs_contacts_find(frame, range, SIZE_MAX, &edges, &count, &error));
    size_t expected = 0;
    for (uint32_t target = 0; target < frame->particle_count; target++) {
        for (uint32_t source = 0; source < frame->particle_count; source++) {
            double squared = 0;
            for (uint32_t axis = 0; axis < frame->dimension_count; axis++) {
                const float *coordinates = frame->position + axis;
                squared +=
                    pow(mbs_apply_minimum_image(frame->box_size, (double)coordinates[source * frame->dimension_count] -
                                                                     coordinates[target * frame->dimension_count]),
                        2);
            }
            if (source != target && squared < range * range) {
                const size_t e = expected++;
                if (e >= count || edges[e].source != source || edges[e].target != target) {
                    ck_abort_msg("no edge from %u to %u", source, target);
                }
            }
        }
    }
    ck_assert(count == expected && count > 0);
    free(edges);
    ck_assert_int_eq(mbs_contacts_find(frame, range, count - 1, &edges, &count, &error), MBS_BAD_INPUT);
}

START_TEST(contacts_match_a_search_of_all_pairs) {
    constexpr int PARTICLE_COUNT = 100;
    float position[3 * PARTICLE_COUNT];
    mbs_random random = mbs_random_create_stream(1, "positions", 0);
    for (size_t i = 0; i < 3 * PARTICLE_COUNT; i++) {
        position[i] = (float)(2 * mbs_random_next_normal(&random));
    }
    position[0] = NAN;
    static const float boxes[] = {0, 0.5F, 1.7F, 2.5F, 6};
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++) {
            position[6] = boxes[i] > 0 ? 0 : 1e30F;
            assert_all_pairs_found(
                &(mbs_frame){0, PARTICLE_COUNT, dimensions, .box_size = boxes[i], .position = position}, 0.8);
        }
    }
}

// Every frame as "x,y,states of each particle" and its number of edges.
static char *format_frames(const char *text, mbs_tracks_config config, const char *note) {
    mbs_error error;
    write_file("tracks.csv", text);
    mbs_tracks tracks;
    assert_ok(mbs_tracks_read("tracks.csv", &config, &tracks, &error));
    assert_contains(tracks.notes, note);
    GString *out = g_string_new(nullptr);
    for (size_t t = 0; t < mbs_history_get_count(tracks.history); t++) {
        const mbs_frame *frame = mbs_history_get_frame(tracks.history, t);
        for (size_t i = 0; i < frame->particle_count; i++) {
            for (size_t axis = 0; axis < frame->dimension_count; axis++) {
                g_string_append_printf(out, "%g,", frame->position[i * frame->dimension_count + axis]);
            }
            for (size_t state = 0; state < frame->state_count; state++) {
                g_string_append_printf(out, "%g,", frame->chemistry[i * frame->state_count + state]);
            }
            out->str[out->len - 1] = ' ';
        }
        g_string_append_printf(out, "[%zu] ", frame->edge_count);
    }
    mbs_tracks_free(&tracks);
    return g_strchomp(g_string_free(out, FALSE));
}

START_TEST(all_dialects_parse) {
    static const char expected_frames[] = "0,0,1,2 0.5,0,3,4 [2] 0,0,5,6 2.5,0,7,8 [0]";
    static const struct {
        const char *text, *frames, *note;
        mbs_tracks_config config;
    } cases[] = {
        {"frame,particle,x,y,a,b\n0,0,0,0,1,2\n0,1,0.5,0,3,4\n1,0,0,0,5,6\n1,1,2.5,0,7,8\n",
         expected_frames,
         "States: a, b",
         {1}},
        {"Cells\r\n;B;Y;X "
         "(um);Track_ID;Time;A;kind\r\n0;8;0;2,5;10;0,2;7;t\r\n1;2;0;0;9;0,1;1;t\r\n"
         "2;6;0;0;9;0,2;5;t\r\n3;4;0;0,5;10;0,1;3;t\r\n",
         expected_frames,
         "'kind' is not used",
         {1}},
        {"frame,particle,x,y,z\n7,a,0,0,0\n7,b,0,0,1.5\n", "0,0,0 0,0,1.5 [2]", "3 dimensions", {2}},
        {"frame,particle,x,y\n0,1,9.75,0\n0,2,0.25,0\n1,1,0.5,0\n1,2,5,0\n",
         "9.75,0 0.25,0 [2] 10.5,0 5,0 [0]",
         "",
         {1, "10"}},
        {"frame,particle,x,y\n0,1,90000000.25,0\n0,2,90000001.75,0\n",
         "-0.75,0 0.75,0 [0]",
         "Measuring x from 90000001",
         {1}},
        {"frame,particle,x,y\n0,1,0,0\n1,1,0,0\n1,2,0.5,0\n2,2,0.25,0\n",
         "0,0 0.5,0 [0] 0,0 0.5,0 [2] 0,0 0.25,0 [0]",
         "has no contacts: 2",
         {1, "", MBS_ABSENCE_ISOLATE}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *frames = format_frames(cases[i].text, cases[i].config, cases[i].note);
        ck_assert_str_eq(frames, cases[i].frames);
    }
}

START_TEST(invalid_tracks_are_rejected) {
    static const char *const cases[][2] = {
        {"frame,particle,x\n0,0,0\n", "no column 'y'"},
        {"frame,particle,x,y\n0,0,0,0\n0,0,1,1\n", "line 3: particle '0' is already in frame 0, on line 2"},
        {"frame,particle,x,y\n0,0,0,0\n1,1,1,1\n", "no row for particle '1' in frame 0"},
        {"frame,particle,x,y\n0,0,0,0\n1,0,0,0\n3.5,0,0,0\n", "line 4: frame 3.5 follows 1"},
        {"frame,particle,x,y\n0,0,0,north\n", "line 2: 'north' in column y is not a number"},
        {"frame,particle,x,y\n0,0,1e39,0\n", "line 2: 'x' must be at most"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        write_file("tracks.csv", cases[i][0]);
        mbs_tracks tracks;
        ck_assert_int_eq(mbs_tracks_read("tracks.csv", &(mbs_tracks_config){1}, &tracks, &error), MBS_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
    }
}

// A drifting core of eight, in rings of twelve at growing distances; each ring touches the next.
static void write_concentric_rings(uint32_t dimensions) {
    static const double radii[] = {0.1, 0.95, 1.85, 2.75, 3.65};
    g_autoptr(GString) text = g_string_new(dimensions == 3 ? "frame,id,x,y,z\n" : "frame,id,x,y\n");
    mbs_random random = mbs_random_create_stream(1, "jitter", dimensions);
    for (int frame = 0; frame < 30; frame++) {
        for (int i = 0; i < 8 + 4 * 12; i++) {
            const int ring = i < 8 ? 0 : 1 + (i - 8) / 12;
            const double angle = 2 * G_PI * i / (ring == 0 ? 8 : 12) + 0.05 * frame;
            const double radius = radii[ring] + 0.02 * mbs_random_next_uniform(&random);
            g_string_append_printf(text, "%d,%d,%.4f,", frame, 100 * ring + i, frame + radius * cos(angle));
            g_string_append_printf(text, dimensions == 3 ? "5,%.4f\n" : "%.4f\n", radius * sin(angle));
        }
    }
    write_file("rings.csv", text->str);
}

START_TEST(a_planted_blanket_is_recovered_from_trajectories) {
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        write_concentric_rings(dimensions);
        const program_result result = run_program("analyze", "rings.csv", "--json", "--set", "blanket.window=8",
                                                  "--set", "experiment.stages=tracking,choices,nesting");
        ck_assert_msg(result.status == 0, "%s", result.err);
        json_auto_t *root = json_loads(result.out, 0, nullptr);
        static const char *const roles[] = {"internal", "active", "sensory", "external"};
        for (size_t ring = 0; ring < 4; ring++) {
            const json_t *members = json_object_get(json_object_get(root, "blanket"), roles[ring]);
            ck_assert_uint_eq(json_array_size(members), ring == 0 ? 8 : ring == 3 ? 24 : 12);
            for (size_t i = 0; i < json_array_size(members); i++) {
                ck_assert_int_eq(MIN(json_integer_value(json_array_get(members, i)) / 100, 3), ring);
            }
        }
        const json_t *tracking = json_object_get(root, "tracking");
        ck_assert_int_eq(json_integer_value(json_object_get(tracking, "lifetime")), 30 - 8);
        ck_assert(json_is_true(json_object_get(tracking, "may_be_older")));
        const json_t *setup = json_object_get(root, "setup");
        ck_assert_int_eq(json_integer_value(json_object_get(setup, "blanket.window")), 8);
        ck_assert_ptr_null(json_object_get(setup, "soup.particles"));
    }
    ck_assert_int_eq(run_program("analyze", "rings.csv", "--set", "soup.noise=2").status, 2);
}

START_TEST(report_names_a_state_by_its_column) {
    write_file("cells.csv", "frame,particle,x,y,calcium\n0,a,0,0,1\n0,b,0.5,0,2\n1,a,0,0,3\n1,b,0.5,0,1\n");
    ck_assert_int_eq(run_program("analyze", "cells.csv", "--out", "out", "--set", "blanket.internal=1").status, 0);
    assert_contains(read_file("out/report.html"), "The first state, calcium,");
}

DEFINE_SUITE(tracks, report_names_a_state_by_its_column, contacts_match_a_search_of_all_pairs, all_dialects_parse,
             invalid_tracks_are_rejected, a_planted_blanket_is_recovered_from_trajectories)
