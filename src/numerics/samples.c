#include "mbsoup/gaussian.h"

#include "core/fail.h"

#include <stdckdint.h>
#include <stdlib.h>

uint32_t mbs_sizes_get_offset(mbs_sizes sizes, mbs_part part) {
    return (part > MBS_PART_BLANKET ? sizes.by_part[MBS_PART_BLANKET] : 0) +
           (part > MBS_PART_INTERNAL ? sizes.by_part[MBS_PART_INTERNAL] : 0);
}

uint32_t mbs_sizes_get_total(mbs_sizes sizes) {
    return mbs_sizes_get_offset(sizes, MBS_PART_EXTERNAL) + sizes.by_part[MBS_PART_EXTERNAL];
}

mbs_status mbs_samples_create(size_t frame_count, mbs_sizes sizes, mbs_samples *samples, mbs_error *error) {
    size_t count = 0;
    const bool overflow = ckd_mul(&count, frame_count, mbs_sizes_get_total(sizes)) || ckd_add(&count, count, 1);
    *samples = (mbs_samples){frame_count, sizes, overflow ? nullptr : calloc(count, sizeof(double))};
    return samples->values != nullptr ? MBS_OK : MBS_OUT_OF_MEMORY(error);
}

double *mbs_samples_get_row(const mbs_samples *samples, size_t frame) {
    return samples->values + frame * mbs_sizes_get_total(samples->sizes);
}

void mbs_samples_free(mbs_samples *samples) {
    free(samples->values);
    *samples = (mbs_samples){};
}
