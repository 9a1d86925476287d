// Elementary functions of float vectors, from operations that give the same bits on every processor.
// Their errors are below 1e-6, relative to the larger of the result and 1.
#pragma once

#include "engine/kernel/model.h"

constexpr float ROUNDING_BIAS = 0x1.8p23F; // adding it leaves the nearest integer in the low bits

INLINE vfloat copy_sign(vfloat magnitude, vfloat sign) {
    return (vfloat)((vuint)magnitude ^ ((vuint)sign & SIGN_BIT));
}

INLINE vfloat compute_floor(vfloat x) {
    const vfloat bias = copy_sign(broadcast_float(0x1p23F), x);
    const vfloat nearest = select_lanes(abs_vfloat(x) < 0x1p23F, (x + bias) - bias, x);
    return nearest - select_lanes(nearest > x, broadcast_float(1), (vfloat){});
}

// Unlike scalar_exp, it underflows to 0, overflows to infinity and propagates NaN.
INLINE vfloat compute_exp(vfloat x) {
    return select_lanes(abs_vfloat(x) <= 80.0F, scalar_exp(x), select_lanes(x < 0, (vfloat){}, x * INFINITY));
}

INLINE vfloat compute_log(vfloat x) {
    const uint32_t sqrt_half_bits = 0x3f3504f3;
    const vuint bits = (vuint)x - sqrt_half_bits;
    const vfloat mantissa = (vfloat)((bits & 0x7fffff) + sqrt_half_bits);
    // ln m = 2 atanh((m - 1) / (m + 1))
    const vfloat z = (mantissa - 1) / (mantissa + 1);
    const vfloat z2 = z * z;
    const vfloat result = 0.693147181F * convert_to_float((vint)bits >> 23) +
                          z * (2 + z2 * (2.0F / 3 + z2 * (2.0F / 5 + z2 * (2.0F / 7))));
    const vfloat special =
        select_lanes(x == 0, broadcast_float(-INFINITY), select_lanes(x > 0, x, broadcast_float(NAN)));
    return select_lanes((x > 0) & (x < INFINITY), result, special);
}

// sin(x + offset * pi), for an offset of 0 or 1/2. The error grows with |x| beyond 10^4.
INLINE vfloat compute_sine(vfloat x, float offset) {
    const vfloat biased = (x * 0.318309886F + offset) + ROUNDING_BIAS;
    const vfloat half_turns = (biased - ROUNDING_BIAS) - offset;
    const vfloat r = ((x - half_turns * 3.140625F) - half_turns * 9.67502594e-4F) - half_turns * 1.50995799e-7F;
    const vfloat r2 = r * r;
    const vfloat sine =
        r + r * r2 * ((-0.166666567F + r2 * 8.33302514e-3F) + r2 * r2 * (-1.98074187e-4F + r2 * 2.60190307e-6F));
    return (vfloat)((vuint)sine ^ ((vuint)biased << 31));
}

INLINE vfloat compute_tanh(vfloat x) {
    const vfloat x2 = x * x;
    const vfloat near_zero = x + x * x2 * (-1.0F / 3 + x2 * (2.0F / 15 - x2 * (17.0F / 315)));
    return select_lanes(x2 >= 0.04F, copy_sign(1 - 2 / (scalar_exp(2 * abs_vfloat(x)) + 1), x), near_zero);
}

INLINE vfloat compute_atan2(vfloat y, vfloat x) {
    const vint is_steep = abs_vfloat(y) > abs_vfloat(x);
    const vfloat low = abs_vfloat(select_lanes(is_steep, x, y));
    const vfloat high = abs_vfloat(select_lanes(is_steep, y, x));
    // Above tan(pi / 8), atan z = pi / 4 + atan((z - 1) / (z + 1)).
    const vint is_shifted = low > 0.414213562F * high;
    const vfloat z =
        select_lanes(is_shifted, low - high, low) / clamp_min(select_lanes(is_shifted, low + high, high), 1e-37F);
    const vfloat z2 = z * z;
    vfloat angle = z + z * z2 * ((-0.333329491F + z2 * 0.199777106F) + z2 * z2 * (-0.138776856F + z2 * 0.0805374450F));
    angle += select_lanes(is_shifted, broadcast_float((float)M_PI_4), (vfloat){});
    angle = select_lanes(is_steep, (float)M_PI_2 - angle, angle);
    angle = select_lanes(x < 0, (float)M_PI - angle, angle);
    return select_lanes(y < 0, -angle, angle);
}
