#include "pipeline/memory.h"

#include "core/fail.h"

#include <glib.h>

#ifdef G_OS_UNIX
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr double MIB = 1 << 20;
constexpr double LIBRARY_BYTES = 128 * MIB;     // address space of the code and shared libraries
constexpr double STATIC_DATA_BYTES = 16 * MIB;  // the writable part of that
constexpr double BLAS_THREAD_BYTES = 136 * MIB; // OpenBLAS's work buffer, and a stack

static double get_resource_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? (double)limit.rlim_cur : INFINITY;
}

static double get_physical_memory(void) {
    const long page_count = sysconf(_SC_PHYS_PAGES);
    return page_count > 0 ? (double)page_count * (double)sysconf(_SC_PAGESIZE) : INFINITY;
}

mbs_status mbs_memory_check(double data_bytes, int blas_thread_count, mbs_error *error) {
    const double mapped_bytes = data_bytes + blas_thread_count * BLAS_THREAD_BYTES;
    const struct {
        const char *name;
        double required, available;
    } limits[] = {
        {"physical memory", data_bytes, get_physical_memory()},
        {"RLIMIT_AS (ulimit -v)", mapped_bytes + LIBRARY_BYTES, get_resource_limit(RLIMIT_AS)},
        {"RLIMIT_DATA (ulimit -d)", mapped_bytes + STATIC_DATA_BYTES, get_resource_limit(RLIMIT_DATA)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (limits[i].required > limits[i].available) {
            return MBS_FAIL(error, MBS_NO_MEMORY, "out of memory: about %.0f MiB are required, and %s is %.0f MiB",
                            limits[i].required / MIB, limits[i].name, limits[i].available / MIB);
        }
    }
    return MBS_OK;
}
#else
mbs_status mbs_memory_check(double, int, mbs_error *) {
    return MBS_OK;
}
#endif
