#pragma once

#include <stddef.h>
#include <stdint.h>

// The adjusted Rand index of two assignments of mbs_role values, with active and sensory merged. It is
// 1 for the same groups under any naming, 0 on average for unrelated ones, and NaN if both are trivial.
double mbs_compute_role_agreement(const uint8_t *first, const uint8_t *second, size_t count);
