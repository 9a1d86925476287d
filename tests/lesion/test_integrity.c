#include "support/support.h"

#include "mbsoup/lesion.h"

// Particles 0 to 3 are the cluster, and 4 is external.
static mbs_integrity create_integrity(const float *position, float box) {
    static uint32_t order[] = {3, 0, 1, 2, 4};
    const mbs_partition partition = {.particle_count = 5, .order = order, .count = {1, 1, 2, 1}};
    const mbs_frame frame = {.particle_count = 5, .dimension_count = 2, .box_size = box, .position = position};
    mbs_error error;
    mbs_integrity integrity;
    assert_ok(mbs_integrity_create(&partition, &frame, &integrity, &error));
    return integrity;
}

static const float collinear[] = {0, 0, 1, 0, 2, 0, 3, 0, 0, 1};

START_TEST(retention_counts_only_cluster_pairs) {
    mbs_integrity integrity = create_integrity(collinear, 0);
    ck_assert_uint_eq(integrity.pair_count, 3);
    const mbs_frame moved = {.dimension_count = 2, .position = (const float[]){5, 5, 5, 6, 5, 7, 5, 8, 90, 0}};
    ck_assert_double_eq(mbs_integrity_measure_retention(&integrity, &moved), 1);
    ck_assert_double_eq_tol(mbs_integrity_measure_dispersion(&integrity, &moved), 1, 1e-12);
    const mbs_frame split = {.dimension_count = 2, .position = (const float[]){0, 0, 1, 0, 2.6F, 0, 3.6F, 0, 0, 1}};
    ck_assert_double_eq(mbs_integrity_measure_retention(&integrity, &split), 2.0 / 3);
    const mbs_frame doubled = {.dimension_count = 2, .position = (const float[]){0, 0, 2, 0, 4, 0, 6, 0, 0, 1}};
    ck_assert_double_eq(mbs_integrity_measure_retention(&integrity, &doubled), 0);
    ck_assert_double_eq_tol(mbs_integrity_measure_dispersion(&integrity, &doubled), 2, 1e-12);
    mbs_integrity_free(&integrity);
}

START_TEST(collapsed_pairs_are_not_retained) {
    mbs_integrity integrity = create_integrity(collinear, 0);
    const mbs_frame pile = {.dimension_count = 2, .position = (const float[]){0, 0, 1, 0, 1.1F, 0, 1.2F, 0, 0, 1}};
    ck_assert_double_eq(mbs_integrity_measure_retention(&integrity, &pile), 1.0 / 3);
    mbs_integrity_free(&integrity);
}

START_TEST(integrity_is_invariant_to_periodic_wrapping) {
    mbs_integrity unbounded = create_integrity(collinear, 0);
    mbs_integrity wrapped = create_integrity((const float[]){20, 0, 1, -40, -18, 0, 3, 20, 0, 1}, 20);
    ck_assert_uint_eq(wrapped.pair_count, unbounded.pair_count);
    ck_assert_double_eq_tol(wrapped.radius, unbounded.radius, 1e-6);
    mbs_integrity_free(&unbounded);
    mbs_integrity_free(&wrapped);
}

START_TEST(retention_is_nan_without_neighbours) {
    const float isolated[] = {0, 0, 2, 0, 4, 0, 6, 0, 0, 1};
    mbs_integrity integrity = create_integrity(isolated, 0);
    ck_assert_double_nan(mbs_integrity_measure_retention(&integrity, &(mbs_frame){.position = isolated}));
    mbs_integrity_free(&integrity);
}

DEFINE_SUITE(integrity, retention_counts_only_cluster_pairs, collapsed_pairs_are_not_retained,
             integrity_is_invariant_to_periodic_wrapping, retention_is_nan_without_neighbours)
