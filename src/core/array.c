#include "mbsoup/core.h"

size_t mbs_array_count_bytes(const mbs_array *array) {
    static const size_t element_sizes[] = {[MBS_UINT8] = 1, [MBS_INT32] = 4,   [MBS_UINT32] = 4,
                                           [MBS_INT64] = 8, [MBS_FLOAT32] = 4, [MBS_FLOAT64] = 8};
    size_t bytes = element_sizes[array->type];
    for (uint32_t axis = 0; axis < array->rank; axis++) {
        bytes *= array->shape[axis];
    }
    return bytes;
}
