// Times each agent at its published settings, on one core, from creation to summary.
//
//   agents [NAME...]
#include "bench.h"
#include "core/parallel.h"
#include "mbsoup/agent.h"
#include "numerics/linear_algebra.h"

// The target in seconds, if there is one.
static double get_target_seconds(const char *name) {
    return g_str_equal(name, "reaching") ? 0.1 : g_str_equal(name, "tmaze") ? 0.02 : INFINITY;
}

static double time_run(const mbs_agent_kind *kind) {
    const gint64 start = g_get_monotonic_time();
    mbs_agent *agent = nullptr;
    require(mbs_agent_create(&(mbs_agent_setup){kind, mbs_agent_default_config(), 1}, &agent, &bench_error));
    require(mbs_agent_run(agent, nullptr, &bench_error));
    mbs_agent_destroy(agent);
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

int main(int argc, char **argv) {
    mbs_set_thread_count(1);
    mbs_configure_numerics();
    bool met = true;
    printf("%-10s %10s %10s\n", "agent", "seconds", "target");
    for (const mbs_agent_kind *const *kind = mbs_agent_kinds; *kind != nullptr; kind++) {
        const char *name = (*kind)->name;
        if (argc > 1 && !g_strv_contains((const char *const *)argv + 1, name)) {
            continue;
        }
        double best = time_run(*kind);
        for (int repeat = 1; repeat < 5 && best < 1; repeat++) {
            best = fmin(best, time_run(*kind));
        }
        printf("%-10s %10.4f", name, best);
        if (isfinite(get_target_seconds(name))) {
            printf(" %10.2f %s", get_target_seconds(name), best < get_target_seconds(name) ? "met" : "MISSED");
        }
        printf("\n");
        met &= best < get_target_seconds(name);
    }
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
