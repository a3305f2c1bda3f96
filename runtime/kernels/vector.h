// Vectors of 16 floats. Arithmetic on them is written with C's own operators.
#pragma once
#include <immintrin.h>
#include <stdint.h>

enum { LANES = 16 };
typedef __m512 Vector;

// A loop with a constant count whose vectors must stay in registers.
#define UNROLLED _Pragma("GCC unroll 16") for
#define INLINE static inline __attribute__((always_inline))

// lanes selects as many lanes as there are elements left, from none to all.
INLINE __mmask16 lanes(int64_t left) { return left >= LANES ? 0xffff : left > 0 ? (1 << left) - 1 : 0; }

// Loads give zeros past the elements that are left, and stores leave that memory alone.
INLINE Vector load(const float *from, int64_t left) { return _mm512_maskz_loadu_ps(lanes(left), from); }
INLINE void store(float *to, int64_t left, Vector v) { _mm512_mask_storeu_ps(to, lanes(left), v); }
INLINE Vector within(int64_t left, Vector v) { return _mm512_maskz_mov_ps(lanes(left), v); }
INLINE Vector splat(float x) { return _mm512_set1_ps(x); }
INLINE float total(Vector v) { return _mm512_reduce_add_ps(v); }

// exponential has a relative error of 2e-7, and keeps a NaN.
INLINE Vector exponential(Vector x) {
	x = _mm512_max_ps(splat(-200), x);
	Vector n = _mm512_roundscale_ps(x * 1.44269504f, _MM_FROUND_TO_NEAREST_INT);
	Vector r = x - n * 0.693359375f + n * 2.12194440e-4f; // ln 2 in two parts, the first of which multiplies exactly
	Vector series = 1 + r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
	return _mm512_scalef_ps(series, n);
}

// transpose swaps the rows and columns of 16 × 16 elements of 32 bits.
INLINE void transpose(Vector rows[LANES]) {
	const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
	const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
	UNROLLED(int round = 0; round < 4; round++) { // four perfect shuffles
		Vector mixed[LANES];
		UNROLLED(int i = 0; i < LANES / 2; i++) {
			mixed[2 * i] = _mm512_permutex2var_ps(rows[i], low, rows[i + LANES / 2]);
			mixed[2 * i + 1] = _mm512_permutex2var_ps(rows[i], high, rows[i + LANES / 2]);
		}
		UNROLLED(int i = 0; i < LANES; i++) rows[i] = mixed[i];
	}
}
