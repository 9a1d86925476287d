// A change to tests/data/golden.txt changes the trajectory of every published seed.
#include "support/support.h"

#include "mbsoup/soup.h"

#include <stdio.h>

START_TEST(hash_matches_for_every_kernel_and_thread_count) {
    static const char *const kernels[] = {"baseline", "avx2", "avx512"};
    static const char *const thread_counts[] = {"1", "2", "3"};
    const char *expected = read_file(DATA_DIR "/golden.txt");
    for (size_t k = 0; k < G_N_ELEMENTS(kernels); k++) {
        const char *name = nullptr;
        g_setenv("MBSOUP_ISA", kernels[k], TRUE);
        if (k > 0 && mbs_soup_get_kernel_name(&name, nullptr) != MBS_OK) {
            fprintf(stderr, "golden: NOT TESTED: this processor lacks the %s kernel\n", kernels[k]);
            ck_assert_msg(g_getenv("MBSOUP_REQUIRE_KERNELS") == nullptr, "no %s kernel", kernels[k]);
            continue;
        }
        for (size_t t = 0; t < G_N_ELEMENTS(thread_counts); t++) {
            g_setenv("OMP_NUM_THREADS", thread_counts[t], TRUE);
            ck_assert_str_eq(run_command((const char *const[]){GOLDEN, nullptr}).out, expected);
        }
    }
}

DEFINE_SUITE(golden, hash_matches_for_every_kernel_and_thread_count)
