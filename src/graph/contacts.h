#pragma once

#include "mbsoup/blanket.h"

// mbs_contacts_find in a box with one side length per axis. An axis of length 0 is not periodic.
mbs_status mbs_contacts_find_in_box(const mbs_frame *frame, const double sides[3], double range, size_t max_edge_count,
                                    mbs_edge **edges, size_t *edge_count, mbs_error *error);
