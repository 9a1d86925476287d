#include "analysis/decode/plan.h"

mbs_split mbs_split_frames(size_t begin, size_t end, mbs_lags lags) {
    // The first frame has no first difference.
    const size_t before = 1 + (size_t)(lags.first < 0 ? -lags.first : 0);
    const size_t after = (size_t)(lags.last > 0 ? lags.last : 0);
    const size_t gap = before + after;
    const size_t rows = end - begin - 2 * gap;
    return (mbs_split){begin + before, 2 * rows / 3, gap, rows - 2 * rows / 3};
}
