// The libFuzzer entry point. MBSOUP_FUZZ names the target; scripts/fuzz sets it.
#include "fuzz/targets.h"
#include "numerics/linear_algebra.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    mbs_configure_numerics();
    (void)fuzz_run_target(getenv("MBSOUP_FUZZ"), bytes, size, &(mbs_error){});
    return 0;
}
