// Selects the kernel for this processor's instruction set.
#include "engine/engine.h"

#include "core/fail.h"

#include <stdlib.h>
#include <string.h>

typedef struct kernel_candidate {
    const char *name;
    const mbs_kernel *kernel; // null if the processor does not support it
} kernel_candidate;

static mbs_status select_candidate(kernel_candidate *selected, mbs_error *error) {
    kernel_candidate candidates[] = {{"avx512", nullptr}, {"avx2", nullptr}, {"baseline", &mbs_kernel_baseline}};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        candidates[1].kernel = &mbs_kernel_avx2;
        if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512vl")) {
            candidates[0].kernel = &mbs_kernel_avx512;
        }
    }
#endif
    const char *requested = getenv("MBSOUP_ISA");
    const bool is_automatic = requested == nullptr || *requested == '\0';
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        *selected = candidates[i];
        if (is_automatic ? selected->kernel != nullptr : strcmp(requested, selected->name) == 0) {
            return selected->kernel != nullptr
                       ? MBS_OK
                       : MBS_FAIL(error, MBS_BAD_INPUT, "MBSOUP_ISA=%s is not supported by this processor", requested);
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "MBSOUP_ISA must be baseline, avx2 or avx512, not '%.80s'", requested);
}

mbs_status mbs_kernel_select(const mbs_kernel **kernel, mbs_error *error) {
    kernel_candidate selected;
    MBS_TRY(select_candidate(&selected, error));
    *kernel = selected.kernel;
    return MBS_OK;
}

mbs_status mbs_soup_get_kernel_name(const char **name, mbs_error *error) {
    kernel_candidate selected;
    MBS_TRY(select_candidate(&selected, error));
    *name = selected.name;
    return MBS_OK;
}
