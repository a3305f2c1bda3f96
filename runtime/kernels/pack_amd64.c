// Rounds float32 matrices to int8 operands.
#include "packed.h"
#include "vector.h"

// larger compares magnitudes by their bits, so that a NaN wins and reaches the result through the scale.
INLINE __m512i larger(__m512i peak, Vector v) { return _mm512_max_epi32(peak, _mm512_castps_si512(_mm512_abs_ps(v))); }

INLINE Vector scale_for(__m512i peak) { return _mm512_castsi512_ps(larger(peak, splat(1e-30f))) * (1.f / 127); }

// narrow rounds four vectors to bytes. Each quarter of the result has four bytes of each in turn.
INLINE __m512i narrow(const Vector v[4], Vector inverse) {
	__m512i whole[4];
	UNROLLED(int i = 0; i < 4; i++) whole[i] = _mm512_cvtps_epi32(v[i] * inverse);
	return _mm512_packs_epi16(_mm512_packs_epi32(whole[0], whole[1]), _mm512_packs_epi32(whole[2], whole[3]));
}

// put stores four depths of a panel, and adds them to the sums of its rows.
INLINE __m512i put(uint8_t *to, __m512i bytes, bool left, __m512i sums) {
	const __m512i bias = _mm512_set1_epi8(-128);
	_mm512_storeu_si512(to, left ? _mm512_xor_si512(bytes, bias) : bytes);
	return _mm512_dpbusd_epi32(sums, bias, bytes);
}

INLINE void put_offsets(Packed into, int64_t row, __m512i sums) {
	_mm512_storeu_si512(into.offsets + row, _mm512_sub_epi32(_mm512_setzero_si512(), sums));
}

// hadamard multiplies by a Hadamard matrix. Done to both operands, it leaves their product
// the same but for a factor of ROTATION. A transformer's few very large features would
// otherwise set the scale of their whole row; this spreads each over 128 elements.
INLINE void hadamard(Vector v[ROTATION / LANES]) {
	UNROLLED(int step = 1; step < ROTATION / LANES; step *= 2) {
		UNROLLED(int i = 0; i < ROTATION / LANES; i++) {
			if (i & step) continue;
			Vector difference = v[i] - v[i + step];
			v[i] += v[i + step], v[i + step] = difference;
		}
	}
	const Vector plus = splat(1), minus = splat(-1);
	UNROLLED(int i = 0; i < ROTATION / LANES; i++) {
		Vector x = v[i];
		x = x * _mm512_mask_blend_ps(0xaaaa, plus, minus) + _mm512_permute_ps(x, 0xb1);
		x = x * _mm512_mask_blend_ps(0xcccc, plus, minus) + _mm512_permute_ps(x, 0x4e);
		x = x * _mm512_mask_blend_ps(0xf0f0, plus, minus) + _mm512_shuffle_f32x4(x, x, 0xb1);
		v[i] = x * _mm512_mask_blend_ps(0xff00, plus, minus) + _mm512_shuffle_f32x4(x, x, 0x4e);
	}
}

// round_row writes a row's bytes in their own order, 64 to each block of the panel, and returns its scale.
INLINE float round_row(const float *row, int64_t width, int64_t depth, bool rotate, uint8_t *to) {
	Vector staged[depth / LANES];
	__m512i peak = _mm512_setzero_si512();
	for (int64_t k = 0; k < depth; k += ROTATION) {
		Vector v[ROTATION / LANES];
		UNROLLED(int i = 0; i < ROTATION / LANES; i++) {
			const float *from = row + k + i * LANES;
			_mm_prefetch(from + 1024, _MM_HINT_T1);
			v[i] = k + ROTATION <= width ? _mm512_loadu_ps(from) : load(from, width - k - i * LANES);
		}
		if (rotate) hadamard(v);
		UNROLLED(int i = 0; i < ROTATION / LANES; i++) peak = larger(peak, staged[k / LANES + i] = v[i]);
	}
	const __m512i in_order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
	Vector scale = scale_for(_mm512_set1_epi32(_mm512_reduce_max_epi32(peak))), inverse = 1 / scale;
	for (int64_t k = 0; k < depth; k += 64) {
		_mm512_storeu_si512(to + k * PANEL, _mm512_permutexvar_epi32(in_order, narrow(staged + k / LANES, inverse)));
	}
	return scale[0];
}

void pv_pack_rows(Tensor source, Packed into, int64_t panel, bool rotate) {
	int64_t first = panel * PANEL;
	uint8_t *bytes = into.bytes + first * into.depth;
	float factor = rotate && !into.left ? 1.f / ROTATION : 1;
	for (int64_t row = first; row < first + PANEL; row++) {
		int64_t width = row < source.rows ? source.width : 0; // padding is rows of zeros
		into.scales[row] = factor * round_row(source.floats + row * width, width, into.depth, rotate, bytes + (row - first) * 64);
	}
	__m512i sums = _mm512_setzero_si512();
	for (uint8_t *block = bytes; block < bytes + PANEL * into.depth; block += 64 * PANEL) {
		Vector quads[LANES];
		UNROLLED(int i = 0; i < LANES; i++) quads[i] = _mm512_loadu_ps(block + 64 * i);
		transpose(quads);
		UNROLLED(int i = 0; i < LANES; i++) sums = put(block + 64 * i, _mm512_castps_si512(quads[i]), into.left, sums);
	}
	put_offsets(into, first, sums);
}

enum { STRIP_PANELS = STRIP / PANEL, ROWS_AHEAD = 8 };

// measure_strip finds the scales of the columns from first on.
INLINE void measure_strip(Tensor source, int64_t first, int64_t left, Vector scales[STRIP_PANELS], float *column_sums) {
	__m512i peaks[STRIP_PANELS] = {};
	Vector sums[STRIP_PANELS] = {};
	for (int64_t k = 0; k < source.rows; k++) {
		UNROLLED(int p = 0; p < STRIP_PANELS; p++) {
			const float *from = source.floats + k * source.width + first + p * LANES;
			_mm_prefetch(from + ROWS_AHEAD * source.width, _MM_HINT_T1);
			Vector v = load(from, left - p * LANES);
			peaks[p] = larger(peaks[p], v), sums[p] += v;
		}
	}
	UNROLLED(int p = 0; p < STRIP_PANELS; p++) {
		scales[p] = scale_for(peaks[p]);
		if (column_sums) store(column_sums + first + p * LANES, left - p * LANES, sums[p]);
	}
}

INLINE void pack_strip(Tensor source, Packed into, int64_t first, int64_t left, float *column_sums) {
	Vector scales[STRIP_PANELS], inverses[STRIP_PANELS];
	__m512i sums[STRIP_PANELS] = {};
	measure_strip(source, first, left, scales, column_sums);
	int64_t panels = round_up(left, GROUP) / PANEL;
	for (int p = 0; p < panels; p++) inverses[p] = 1 / scales[p];

	const __m512i by_column = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
	// The last rows were read last, so they are the likeliest to be in the cache.
	for (int64_t k = into.depth - 4; k >= 0; k -= 4) {
		for (int p = 0; p < panels; p++) {
			Vector v[4];
			UNROLLED(int i = 0; i < 4; i++) {
				const float *from = source.floats + (k + i) * source.width + first + p * LANES;
				_mm_prefetch(from - ROWS_AHEAD * source.width, _MM_HINT_T1);
				v[i] = k + i < source.rows ? load(from, left - p * LANES) : splat(0);
			}
			uint8_t *to = into.bytes + (first + p * PANEL) * into.depth + k * PANEL;
			sums[p] = put(to, _mm512_shuffle_epi8(narrow(v, inverses[p]), by_column), into.left, sums[p]);
		}
	}
	for (int p = 0; p < panels; p++) {
		_mm512_storeu_ps(into.scales + first + p * PANEL, scales[p]);
		put_offsets(into, first + p * PANEL, sums[p]);
	}
}

void pv_pack_columns(Tensor source, Packed into, int64_t strip, float *sums) {
	int64_t first = strip * STRIP, left = source.width - first;
	if (left >= STRIP) {
		pack_strip(source, into, first, STRIP, sums); // compiled without masks
	} else {
		pack_strip(source, into, first, left, sums);
	}
}

int64_t pv_packed_weight_size(int64_t rows, int64_t width) { return packed_size(rotated_operand(rows, width, false)); }

void pv_pack_weight(float *weight, int64_t rows, int64_t width, void *memory) {
	Packed packed = rotated_operand(rows, width, false);
	place_packed(&packed, memory);
	for (int64_t panel = 0; panel < panels_of(packed); panel++) {
		pv_pack_rows((Tensor){.floats = weight, .rows = rows, .width = width}, packed, panel, true);
	}
}
