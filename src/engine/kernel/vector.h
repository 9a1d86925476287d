// Vector types of the target instruction set's full width, and the operations that GCC's vector
// extensions lack. This is the only file with intrinsics.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

#if defined(__AVX512F__)
#define LANES 16
#define INTRINSIC(name) _mm512_##name
#define LOW_HALF 0, 1, 2, 3, 4, 5, 6, 7
#define HIGH_HALF 8, 9, 10, 11, 12, 13, 14, 15
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
typedef __m512i native_int;
#elif defined(__AVX2__)
#define LANES 8
#define INTRINSIC(name) _mm256_##name
#define LOW_HALF 0, 1, 2, 3
#define HIGH_HALF 4, 5, 6, 7
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
typedef __m256i native_int;
#else
#define LANES 4
#define LOW_HALF 0, 1
#define HIGH_HALF 2, 3
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#if defined(__SSE2__)
#define INTRINSIC(name) _mm_##name
typedef __m128i native_int;
#endif
#endif

#define INLINE static inline __attribute__((always_inline))
#define VECTOR(bytes) __attribute__((vector_size(bytes)))

typedef float vfloat VECTOR(4 * LANES);
typedef int32_t vint VECTOR(4 * LANES);
typedef uint32_t vuint VECTOR(4 * LANES);
typedef int16_t vshort VECTOR(4 * LANES);
typedef uint16_t vushort VECTOR(4 * LANES);
typedef double vdouble VECTOR(4 * LANES); // half as many lanes as the others
typedef float vfloat_half VECTOR(2 * LANES);
typedef float float4 VECTOR(16);
typedef double double2 VECTOR(16);

// A double for every lane.
typedef struct vwide {
    vdouble low, high;
} vwide;

constexpr uint32_t SIGN_BIT = 0x80000000;

#define DEFINE_LOAD_AND_STORE(type, scalar)                                                                            \
    INLINE type load_##type(const scalar source[]) {                                                                   \
        type value;                                                                                                    \
        memcpy(&value, source, sizeof value);                                                                          \
        return value;                                                                                                  \
    }                                                                                                                  \
    INLINE void store_##type(scalar destination[], type value) {                                                       \
        memcpy(destination, &value, sizeof value);                                                                     \
    }
DEFINE_LOAD_AND_STORE(vfloat, float)
DEFINE_LOAD_AND_STORE(vuint, uint32_t)
DEFINE_LOAD_AND_STORE(vdouble, double)

INLINE vwide load_vwide(const double *source) {
    return (vwide){load_vdouble(source), load_vdouble(source + LANES / 2)};
}

INLINE void store_vwide(double *destination, vwide value) {
    store_vdouble(destination, value.low);
    store_vdouble(destination + LANES / 2, value.high);
}

INLINE vuint get_lane_indices(void) {
    return (vuint){LOW_HALF, HIGH_HALF};
}

INLINE vfloat broadcast_float(float value) {
    return value - (vfloat){};
}

INLINE vuint broadcast_uint(uint32_t value) {
    return value + (vuint){};
}

INLINE vfloat convert_to_float(vint value) {
    return __builtin_convertvector(value, vfloat);
}

INLINE vfloat narrow_to_float(vwide value) {
#if LANES == 8
    return _mm256_set_m128(_mm256_cvtpd_ps(value.high), _mm256_cvtpd_ps(value.low));
#else
    return __builtin_shufflevector(__builtin_convertvector(value.low, vfloat_half),
                                   __builtin_convertvector(value.high, vfloat_half), LOW_HALF, HIGH_HALF);
#endif
}

INLINE vwide widen_to_double(vfloat value) {
    const vfloat_half low = __builtin_shufflevector(value, value, LOW_HALF);
    const vfloat_half high = __builtin_shufflevector(value, value, HIGH_HALF);
#if LANES > 4 // GCC 12 splits the generic conversion into quarters
    return (vwide){INTRINSIC(cvtps_pd)(low), INTRINSIC(cvtps_pd)(high)};
#else
    return (vwide){__builtin_convertvector(low, vdouble), __builtin_convertvector(high, vdouble)};
#endif
}

// The low 32 bits of each double, on a little-endian machine.
INLINE vuint extract_low_words(vwide value) {
#if LANES == 8
    return (vuint)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps((vfloat)value.low, (vfloat)value.high, 0x88), 0xd8);
#else
    return __builtin_shufflevector((vuint)value.low, (vuint)value.high, EVEN_LANES);
#endif
}

// Reads LANES pairs of doubles as two vectors of floats.
INLINE void load_narrowed_pairs(const double *pairs, vfloat *even, vfloat *odd) {
#if LANES == 8 // shuffles within 128-bit halves are cheaper than those across them
    const vfloat first = narrow_to_float((vwide){load_vdouble(pairs), load_vdouble(pairs + 8)});
    const vfloat second = narrow_to_float((vwide){load_vdouble(pairs + 4), load_vdouble(pairs + 12)});
    *even = _mm256_shuffle_ps(first, second, 0x88);
    *odd = _mm256_shuffle_ps(first, second, 0xdd);
#else
    const vfloat first = narrow_to_float(load_vwide(pairs));
    const vfloat second = narrow_to_float(load_vwide(pairs + LANES));
    *even = __builtin_shufflevector(first, second, EVEN_LANES);
    *odd = __builtin_shufflevector(first, second, ODD_LANES);
#endif
}

INLINE void store_interleaved(float *destination, vfloat even, vfloat odd) {
#if LANES == 8
    _mm256_storeu2_m128(destination + 8, destination, _mm256_unpacklo_ps(even, odd));
    _mm256_storeu2_m128(destination + 12, destination + 4, _mm256_unpackhi_ps(even, odd));
#else
    store_vfloat(destination, __builtin_shufflevector(even, odd, ZIP_LOW));
    store_vfloat(destination + LANES, __builtin_shufflevector(even, odd, ZIP_HIGH));
#endif
}

// Transposes LANES records of four floats into four vectors. With 8 lanes, rows[k] holds records k
// and k + 4, which avoids shuffles across 128-bit halves; otherwise the records are in order.
INLINE void transpose_records(const vfloat rows[4], vfloat columns[4]) {
#if LANES == 8
    const __m256 low[2] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
    const __m256 high[2] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    columns[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    columns[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
    columns[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    columns[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
#else
    const vfloat even[2] = {__builtin_shufflevector(rows[0], rows[1], EVEN_LANES),
                            __builtin_shufflevector(rows[2], rows[3], EVEN_LANES)};
    const vfloat odd[2] = {__builtin_shufflevector(rows[0], rows[1], ODD_LANES),
                           __builtin_shufflevector(rows[2], rows[3], ODD_LANES)};
    columns[0] = __builtin_shufflevector(even[0], even[1], EVEN_LANES);
    columns[1] = __builtin_shufflevector(odd[0], odd[1], EVEN_LANES);
    columns[2] = __builtin_shufflevector(even[0], even[1], ODD_LANES);
    columns[3] = __builtin_shufflevector(odd[0], odd[1], ODD_LANES);
#endif
}

// Reads LANES records of four doubles as four vectors of floats.
INLINE void load_narrowed_records(const double *records, vfloat columns[4]) {
    vfloat rows[4];
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++) {
        rows[k] =
            narrow_to_float(LANES == 8 ? (vwide){load_vdouble(records + 4 * k), load_vdouble(records + 16 + 4 * k)}
                                       : load_vwide(records + k * LANES));
    }
    transpose_records(rows, columns);
}

// Reads LANES records of four floats as four vectors.
INLINE void load_transposed(const float *records, vfloat columns[4]) {
    vfloat rows[4];
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++) {
#if LANES == 8
        rows[k] = _mm256_loadu2_m128(records + 16 + 4 * k, records + 4 * k);
#else
        rows[k] = load_vfloat(records + k * LANES);
#endif
    }
    transpose_records(rows, columns);
}

// Writes four vectors as LANES / 2 records of four doubles.
INLINE void store_transposed(double *records, vdouble a, vdouble b, vdouble c, vdouble d) {
#if LANES == 8
    const __m256d even[2] = {_mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, d)};
    const __m256d odd[2] = {_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, d)};
    store_vdouble(records, _mm256_permute2f128_pd(even[0], even[1], 0x20));
    store_vdouble(records + 4, _mm256_permute2f128_pd(odd[0], odd[1], 0x20));
    store_vdouble(records + 8, _mm256_permute2f128_pd(even[0], even[1], 0x31));
    store_vdouble(records + 12, _mm256_permute2f128_pd(odd[0], odd[1], 0x31));
#else
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANES / 2; lane++) {
        memcpy(records + 4 * lane, (const double[]){a[lane], b[lane], c[lane], d[lane]}, 4 * sizeof(double));
    }
#endif
}

INLINE double2 load_widened2(const float *source) {
#if defined(INTRINSIC)
    return _mm_cvtps_pd((__m128)_mm_loadl_epi64((const void *)source));
#elif defined(__aarch64__)
    return (double2)vcvt_f64_f32(vld1_f32(source));
#elif defined(__wasm_simd128__)
    return (double2)wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(source));
#else
    return (double2){source[0], source[1]};
#endif
}

// destination[i] += source[i] for i in [0, 2).
INLINE void accumulate2(double *destination, const float *source) {
    *(double2 *)destination += load_widened2(source);
}

INLINE void accumulate4(double *destination, float4 source) {
#if LANES > 4
    _mm256_store_pd(destination, _mm256_load_pd(destination) + _mm256_cvtps_pd(source));
#else
    accumulate2(destination, (const float[]){source[0], source[1]});
    accumulate2(destination + 2, (const float[]){source[2], source[3]});
#endif
}

// `mask` is the result of a comparison.
INLINE vfloat select_lanes(vint mask, vfloat if_true, vfloat if_false) {
    return (vfloat)((mask & (vint)if_true) | (~mask & (vint)if_false));
}

// clamp_min and clamp_max return `b` in lanes where `a` is NaN, or where both are zero. Arm's own
// instructions order zeros by sign, so it compares and selects.
INLINE vfloat clamp_min(vfloat a, float b) {
#if defined(INTRINSIC)
    return INTRINSIC(max_ps)(a, broadcast_float(b));
#elif defined(__wasm_simd128__)
    return (vfloat)wasm_f32x4_pmax(wasm_f32x4_splat(b), (v128_t)a);
#else
    return select_lanes(a > b, a, broadcast_float(b));
#endif
}

INLINE vfloat clamp_max(vfloat a, float b) {
#if defined(INTRINSIC)
    return INTRINSIC(min_ps)(a, broadcast_float(b));
#elif defined(__wasm_simd128__)
    return (vfloat)wasm_f32x4_pmin(wasm_f32x4_splat(b), (v128_t)a);
#else
    return select_lanes(a < b, a, broadcast_float(b));
#endif
}

INLINE vfloat abs_vfloat(vfloat value) {
    return (vfloat)((vuint)value & ~SIGN_BIT);
}

INLINE vfloat scalar_sqrt(vfloat value) {
#if defined(INTRINSIC)
    return INTRINSIC(sqrt_ps)(value);
#elif defined(__aarch64__)
    return (vfloat)vsqrtq_f32((float32x4_t)value);
#elif defined(__wasm_simd128__)
    return (vfloat)wasm_f32x4_sqrt((v128_t)value);
#else
    return (vfloat){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
#endif
}

// The squared distance between points packed as two 16-bit coordinates that wrap around.
INLINE vint compute_packed_distance2(vuint a, vuint b) {
    const vushort difference = (vushort)a - (vushort)b;
#if defined(INTRINSIC)
    return (vint)INTRINSIC(madd_epi16)((native_int)difference, (native_int)difference);
#elif defined(__aarch64__)
    const int16x8_t d = (int16x8_t)difference;
    return (vint)vpaddq_s32(vmull_s16(vget_low_s16(d), vget_low_s16(d)), vmull_high_s16(d, d));
#elif defined(__wasm_simd128__)
    return (vint)wasm_i32x4_dot_i16x8((v128_t)difference, (v128_t)difference);
#else
    const vint x = (vint)((vuint)difference << 16) >> 16;
    const vint y = (vint)difference >> 16;
    return (vint)((vuint)(x * x) + (vuint)(y * y));
#endif
}

// Comparisons that return one bit per lane: native in AVX-512, and extracted from a mask elsewhere.
#if LANES == 16
INLINE uint32_t compare_less_float(vfloat a, vfloat b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

INLINE uint32_t compare_less_int(vint a, int32_t b) {
    return _mm512_cmplt_epi32_mask((native_int)a, _mm512_set1_epi32(b));
}

INLINE uint32_t test_bits(vuint a, vuint b) {
    return _mm512_test_epi32_mask((native_int)a, (native_int)b);
}

// Sets `bit` in the lanes where a < b.
INLINE vuint set_bit_if_less(vuint bits, uint32_t bit, vint a, int32_t b) {
    return (vuint)_mm512_mask_or_epi32((native_int)bits, (__mmask16)compare_less_int(a, b), (native_int)bits,
                                       _mm512_set1_epi32((int32_t)bit));
}
#else
INLINE uint32_t extract_mask(vint mask) {
#if defined(INTRINSIC)
    return (uint32_t)INTRINSIC(movemask_ps)((vfloat)mask);
#elif defined(__aarch64__)
    return vaddvq_u32((uint32x4_t)(mask & (vint){1, 2, 4, 8}));
#elif defined(__wasm_simd128__)
    return wasm_i32x4_bitmask((v128_t)mask);
#else
    const vint bits = mask & (vint){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

INLINE uint32_t compare_less_float(vfloat a, vfloat b) {
    return extract_mask(a < b);
}

INLINE uint32_t compare_less_int(vint a, int32_t b) {
    return extract_mask(a < b);
}

INLINE uint32_t test_bits(vuint a, vuint b) {
    return extract_mask((a & b) == 0) ^ ((1U << LANES) - 1);
}

INLINE vuint set_bit_if_less(vuint bits, uint32_t bit, vint a, int32_t b) {
    return bits | ((vuint)(a < b) & bit);
}
#endif

INLINE uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

// The mask of the first min(count, LANES) lanes.
INLINE uint32_t make_prefix_mask(uint32_t count) {
    return (UINT32_C(1) << min_u32(count, LANES)) - 1;
}

INLINE uint32_t count_lanes(uint32_t lanes) {
#if LANES > 4
    return (uint32_t)__builtin_popcount(lanes);
#else
    return (UINT64_C(0x4332322132212110) >> (4 * lanes)) & 7;
#endif
}

// Moves the lanes selected by the mask `lanes` to the front.
INLINE vuint compress_lanes(vuint value, uint32_t lanes) {
#if LANES == 16
    // Merging into `value` avoids a false dependency that the zeroing form has on Zen.
    return (vuint)_mm512_mask_compress_epi32((native_int)value, (__mmask16)lanes, (native_int)value);
#elif LANES == 8
    const uint32_t nibbles = _pext_u32(0x76543210, _pdep_u32(lanes, 0x11111111) * 15);
    const vuint order = broadcast_uint(nibbles) >> (4 * get_lane_indices());
    return (vuint)_mm256_permutevar8x32_epi32((native_int)value, (native_int)order);
#elif defined(__aarch64__) || defined(__wasm_simd128__)
    // Byte indices of the lanes to keep, for each mask.
    constexpr uint32_t a = 0x03020100;
    constexpr uint32_t b = 0x07060504;
    constexpr uint32_t c = 0x0b0a0908;
    constexpr uint32_t d = 0x0f0e0d0c;
    static const vuint orders[16] = {{},  {a},    {b},    {a, b},    {c},    {a, c},    {b, c},    {a, b, c},
                                     {d}, {a, d}, {b, d}, {a, b, d}, {c, d}, {a, c, d}, {b, c, d}, {a, b, c, d}};
#if defined(__aarch64__)
    return (vuint)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)orders[lanes]);
#else
    return (vuint)wasm_i8x16_swizzle((v128_t)value, (v128_t)orders[lanes]);
#endif
#else
    // Removes each unselected lane in turn, from the last.
    const vuint gap = (vuint)((broadcast_uint(lanes) & (vuint){1, 2, 4, 8}) == 0);
    vuint shift_mask = __builtin_shufflevector(gap, (vuint){}, 4, 4, 2, 2);
    value ^= shift_mask & (value ^ __builtin_shufflevector(value, value, 1, 2, 3, 3));
    shift_mask = __builtin_shufflevector(gap, (vuint){}, 4, 1, 1, 1);
    value ^= shift_mask & (value ^ __builtin_shufflevector(value, value, 1, 2, 3, 3));
    shift_mask = __builtin_shufflevector(gap, gap, 0, 0, 0, 0);
    return value ^ (shift_mask & (value ^ __builtin_shufflevector(value, value, 1, 2, 3, 3)));
#endif
}

// Stores the selected lanes contiguously. It writes a full vector; the other elements are
// unspecified.
INLINE void store_compressed(uint32_t *destination, vuint value, uint32_t lanes) {
    store_vuint(destination, compress_lanes(value, lanes));
}
