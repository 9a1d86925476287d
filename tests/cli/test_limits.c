// The limits in docs/limits.md, and the check of estimated memory.
#include "cli/shell.h"

#include "io/ini_file.h"
#include "mbsoup/data_file.h"

#include <unistd.h>

#ifdef SANITIZED
#define MEMORY_LIMIT "" // a sanitizer reserves terabytes of addresses
#else
// Each thread's stack and BLAS buffer count against the limit, so the thread count is fixed.
#define MEMORY_LIMIT "ulimit -t 20; ulimit -v 280000; OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1"
#endif

static void write_repeated(const char *path, const char *prefix, const char *part, int count) {
    g_autoptr(GString) text = g_string_new(prefix);
    for (int i = 0; i < count; i++) {
        g_string_append(text, part);
    }
    write_file(path, text->str);
}

static void write_sparse_file(const char *path, off_t mib) {
    write_file(path, "");
    ck_assert_int_eq(truncate(path, (mib << 20) + 1), 0);
}

START_TEST(oversized_input_is_rejected_in_bounded_memory) {
    write_sparse_file("big.csv", 2048);
    write_sparse_file("big.ini", 1);
    write_sparse_file("big.log", 64);
    write_sparse_file("big.json", 16);
    write_repeated("wide.csv", "1", ",1", 100000);
    write_repeated("long.log", "open lantern\n", "fit\n", 4000000);
    static const char *const cases[][2] = {
        {"blanket big.csv", "limit of 2048 MiB"},
        {"analyze big.csv", "limit of 2048 MiB"},
        {"decode big.csv big.csv", "limit of 2048 MiB"},
        {"simulate --state big.csv", "limit of 2048 MiB"},
        {"decode wide.csv wide.csv", "limit of 100000"},
        {"run big.ini", "limit of 1 MiB"},
        {"sweep big.ini", "limit of 1 MiB"},
        {"render --lesson big.ini --out a.png", "limit of 1 MiB"},
        {"render big.log --out a.png", "limit of 64 MiB"},
        {"render long.log --out a.png", "the limit is 4000000"},
        {"agent big.json", "limit of 16 MiB"},
        {"render --size 8193x180 --out a.png", "to 8192"},
        {"simulate --set soup.particles=10000001", "between 1 and"},
        {"simulate --set soup.particles=100000 --set soup.spread=0", "raise soup.spread"},
        {"render --set soup.particles=100000 --set soup.spread=0 --out a.png", "raise soup.spread"},
        {"run --set soup.particles=200000", "frames of 200000 particles"},
        {"run --set soup.particles=10000 --set soup.boundary=periodic --set soup.density=100", "influences"},
        {"sweep noise --set vary.soup.particles=1000000", "would keep"},
        {"sweep noise --set sweep.seeds=1..9223372036854775807", "10000000"},
        {"sweep noise --set 'vary.soup.noise=0..1 by 1e-9'", "at most 10000 values"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_fails(MEMORY_LIMIT, cases[i][0], 2, cases[i][1]);
    }
}

#ifdef SANITIZED
#define MEMORY_LIMIT_TEST nullptr
#else
#define MEMORY_LIMIT_TEST insufficient_memory_is_reported
START_TEST(insufficient_memory_is_reported) {
    assert_fails(MEMORY_LIMIT, "simulate --set soup.particles=10000000", 1, "RLIMIT_AS (ulimit -v) is 273 MiB");
    assert_fails(MEMORY_LIMIT, "run --set soup.particles=100000 --out a", 1, "out of memory: about");
    ck_assert(!g_file_test("a", G_FILE_TEST_EXISTS));
    assert_fails("ulimit -d 200000; OPENBLAS_NUM_THREADS=1", "simulate --set soup.particles=10000000", 1,
                 "RLIMIT_DATA");
    assert_fails(MEMORY_LIMIT, "decode \"$SOURCE\"/examples/data/us-*.csv --threads 2", 1, "lower --threads from 2");
    assert_succeeds(MEMORY_LIMIT, "decode \"$SOURCE\"/examples/data/us-*.csv --set decode.null=none");
    assert_fails(MEMORY_LIMIT, "render --size 8192x8192 --frame 0 --out a.png", 1, "out of memory");
    // The threads of OpenBLAS's pool cannot map their buffers, and must not make the program hang.
    assert_fails("ulimit -t 20; ulimit -v 120000; OPENBLAS_NUM_THREADS=2", "run", 1, "out of memory");
}
#endif

// A quadratic algorithm would take minutes here.
START_TEST(widest_table_and_longest_value_are_read) {
    mbs_error error;
    g_autoptr(GString) header = g_string_new("p0_x,p0_y");
    for (int i = 1; i < 50000; i++) {
        g_string_append_printf(header, ",p%d_x,p%d_y", i, i);
    }
    write_repeated("source.csv", g_string_append(header, "\n1")->str, ",1", 99999);
    header->str[header->len - 1] = '2';
    write_repeated("target.csv", header->str, ",2", 99999);
    mbs_series_files files;
    assert_ok(mbs_series_files_read("source.csv", "target.csv", &files, &error));
    ck_assert_uint_eq(files.target.signal_count, 50000);
    mbs_series_files_free(&files);
    write_repeated("long.ini", "say = a\n", " b\n", 100000);
    mbs_ini ini;
    assert_ok(mbs_ini_load("", "setup", "long.ini", &ini, &error));
    ck_assert_uint_eq(strlen(ini.entries[0].value), 200001);
    mbs_ini_free(&ini);
}

DEFINE_SUITE(limits, oversized_input_is_rejected_in_bounded_memory, widest_table_and_longest_value_are_read,
             MEMORY_LIMIT_TEST)
