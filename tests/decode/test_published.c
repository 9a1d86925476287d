#include "support/support.h"

#include "analysis/decode/published.h"
#include "io/table.h"
#include "mbsoup/data_file.h"
#include "numerics/statistics.h"

#define REFERENCE DATA_DIR "/spm/friston2013/"

static mbs_decoding decode_reference(void) {
    mbs_error error;
    mbs_series_files files;
    assert_ok(mbs_series_files_read(REFERENCE "internal.csv", REFERENCE "external.csv", &files, &error));
    mbs_decode_config config = mbs_decode_get_default_config();
    config.method = MBS_DECODE_PUBLISHED;
    config.variants = MBS_DECODE_ON;
    mbs_decoding decoding;
    assert_ok(mbs_decode_series(&files.source, &files.target, &config, &decoding, &error));
    mbs_series_files_free(&files);
    return decoding;
}

START_TEST(chi2_matches_spm) {
    mbs_error error;
    mbs_decoding decoding = decode_reference();
    const mbs_published *spm = &decoding.published;
    mbs_table *table = nullptr;
    double forward[12];
    double reversed[12];
    assert_ok(mbs_table_read(REFERENCE "chi2.csv", nullptr, &table, &error));
    assert_ok(mbs_table_parse_column(table, 1, forward, 1, &error));
    assert_ok(mbs_table_parse_column(table, 2, reversed, 1, &error));
    ck_assert_uint_eq(spm->signal_count, 12);
    for (size_t i = 0; i < 12; i++) {
        ck_assert_double_eq_tol(spm->chi2[i] / forward[i], 1, 1e-6);
        ck_assert_double_eq_tol(spm->chi2_reversed[i] / reversed[i], 1, 1e-6);
    }
    const double p_zero = pow(11.0 / 12, 12);
    ck_assert_uint_eq(spm->exceed_count, 1);
    ck_assert_double_eq_tol(spm->p_at_least, 1 - p_zero, 1e-9);
    ck_assert_double_eq_tol(spm->p, 1 - p_zero - pow(11.0 / 12, 11), 1e-9);

    // The stored traces reproduce the largest chi2.
    const double r = mbs_compute_correlation(mbs_series_get_column(&spm->motion, 0), 1,
                                             mbs_series_get_column(&spm->motion, 1), 1, spm->motion.frame_count);
    ck_assert_double_eq_tol(-493 * log(1 - r * r), forward[6], 1e-4);
    ck_assert_uint_eq(spm->modes.column_count, 32);
    ck_assert_int_eq(decoding.heldout.outcome, MBS_DECODE_SKIPPED);
    mbs_table_destroy(table);
    mbs_decoding_free(&decoding);
}

// The expected values are from NumPy's SVD of the lagged matrix itself.
START_TEST(the_variants_match_a_direct_computation) {
    mbs_decoding decoding = decode_reference();
    ck_assert_double_eq_tol(decoding.paper.chi2[0], 1060.3394, 1e-3);
    ck_assert_double_eq_tol(decoding.paper.chi2_reversed[11], 882.5613, 1e-3);
    ck_assert_double_eq_tol(decoding.paper.heldout_r, -0.222889, 1e-5);
    ck_assert_double_eq_tol(decoding.published.heldout_r, 0.030038, 1e-5);
    mbs_decoding_free(&decoding);
}

START_TEST(degenerate_series_report_an_outcome) {
    mbs_error error;
    mbs_series source;
    mbs_series target;
    mbs_published result;
    assert_ok(mbs_series_create(MBS_PUBLISHED_FRAMES, 1, &source, &error));
    assert_ok(mbs_series_create(MBS_PUBLISHED_FRAMES, 2, &target, &error));
    assert_ok(mbs_published_run(&source, &target, MBS_VARIANT_SPM, &result, &error));
    ck_assert_int_eq(result.outcome, MBS_DECODE_CONSTANT);

    for (size_t t = 0; t < source.frame_count; t++) {
        source.values[t] = target.values[t] = sin(0.3 * t);
    }
    assert_ok(mbs_published_run(&source, &target, MBS_VARIANT_SPM, &result, &error));
    ck_assert_uint_eq(result.modes.column_count, 2);
    ck_assert(isfinite(result.chi2[0]) && result.chi2[0] > 1000 && result.chi2[1] == 0);
    mbs_published_free(&result);

    source.frame_count = target.frame_count = MBS_PUBLISHED_FRAMES - 1;
    assert_ok(mbs_published_run(&source, &target, MBS_VARIANT_SPM, &result, &error));
    ck_assert_int_eq(result.outcome, MBS_DECODE_TOO_SHORT);
    mbs_series_free(&source);
    mbs_series_free(&target);
}

DEFINE_SUITE(published, chi2_matches_spm, the_variants_match_a_direct_computation, degenerate_series_report_an_outcome)
