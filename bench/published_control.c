// The published decoding with the source from an independent soup, as a negative control for the
// replication study: published_control SETUP PAIRS
#include "bench.h"

#include "analysis/lesion/statistics.h"
#include "mbsoup/setup_file.h"

constexpr int FIRST_SEED = 1001;

static void print_variant(const char *name, const GArray *scores, unsigned rejected) {
    const mbs_estimate r = mbs_estimate_mean(&g_array_index(scores, double, 0), scores->len);
    printf("%-5s rejects in %u of %u; held-out r = %.4f (%.4f to %.4f)\n", name, rejected, scores->len, r.mean, r.low,
           r.high);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fputs("usage: published_control SETUP PAIRS\n", stderr);
        return EXIT_FAILURE;
    }
    mbs_setup setup;
    require(mbs_setup_load(argv[1], &setup, &bench_error));
    setup.decode.method = MBS_DECODE_PUBLISHED;
    setup.decode.variants = MBS_DECODE_ON;
    GArray *scores[2] = {g_array_new(false, false, sizeof(double)), g_array_new(false, false, sizeof(double))};
    unsigned rejected[2] = {};
    const uint64_t pairs = strtoull(argv[2], nullptr, 10);
    for (uint64_t seed = FIRST_SEED; seed < FIRST_SEED + pairs; seed++) {
        mbs_decoding decoding;
        require(mbs_decode_independent_soups(&(mbs_simulation_spec){&setup.soup, &setup.blanket, seed}, &setup.decode,
                                             &decoding, &bench_error));
        const mbs_published *variants[2] = {&decoding.published, &decoding.paper};
        for (size_t i = 0; i < 2; i++) {
            if (variants[i]->outcome == MBS_DECODE_DONE) {
                g_array_append_val(scores[i], variants[i]->heldout_r);
                rejected[i] += variants[i]->p < MBS_DECODE_ALPHA;
            }
        }
        mbs_decoding_free(&decoding);
    }
    for (size_t i = 0; i < 2; i++) {
        print_variant(i == 0 ? "SPM" : "paper", scores[i], rejected[i]);
        g_array_unref(scores[i]);
    }
    return EXIT_SUCCESS;
}
