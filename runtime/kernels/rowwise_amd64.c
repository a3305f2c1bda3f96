// Operators that make one pass over their rows.
#include <string.h>

#include "operator.h"
#include "vector.h"

enum { BAND = 16 }; // rows of a task

// normal returns Φ(x) within 1e-7 (Abramowitz and Stegun, 26.2.17), and sets density to φ(x).
INLINE Vector normal(Vector x, Vector *density) {
	*density = exponential(x * x * -0.5f) * 0.39894228f;
	Vector denominator = 1 + _mm512_abs_ps(x) * 0.2316419f, t = _mm512_rcp14_ps(denominator);
	t *= 2 - denominator * t;
	Vector tail = *density * t * (0.319381530f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
	return _mm512_mask_sub_ps(tail, _mm512_cmp_ps_mask(x, splat(0), _CMP_GT_OQ), splat(1), tail);
}

static void gelu(void *job, size_t band) {
	const Call *call = job;
	const Tensor x = call->in[0];
	float *y = call->out[0].floats;
	int64_t end = least((band + 1) * BAND, x.rows) * x.width;
	for (int64_t at = band * BAND * x.width; at < end; at += LANES) {
		Vector v = load(x.floats + at, end - at), density;
		store(y + at, end - at, v * normal(v, &density));
	}
}

static void gelu_backward(void *job, size_t band) {
	const Call *call = job;
	const Tensor x = call->in[0];
	float *g = call->in[1].floats, *for_x = call->out[0].floats;
	int64_t end = least((band + 1) * BAND, x.rows) * x.width;
	for (int64_t at = band * BAND * x.width; at < end; at += LANES) {
		Vector v = load(x.floats + at, end - at), density, cumulative = normal(v, &density);
		store(for_x + at, end - at, load(g + at, end - at) * (cumulative + v * density));
	}
}

static void mask(void *job, size_t band) {
	const Call *call = job;
	const Tensor x = call->in[0];
	for (int64_t i = band * BAND; i < least((band + 1) * BAND, x.rows); i++) {
		const float *from = x.floats + i * x.width, *by = call->in[1].floats + call->in[2].integers[i] * x.width;
		float *to = call->out[0].floats + i * x.width;
		for (int64_t j = 0; j < x.width; j += LANES) store(to + j, x.width - j, load(from + j, x.width - j) * load(by + j, x.width - j));
	}
}

static void by_bands(Call *call, void (*task)(void *, size_t)) {
	pv_output(call, call->in[0]);
	pv_parallel(call, task, call, parts(call->in[0].rows, BAND));
}

void pv_gelu(Call *call) { by_bands(call, gelu); }
void pv_gelu_gradient(Call *call) { by_bands(call, gelu_backward); }
void pv_mask(Call *call) { by_bands(call, mask); }

enum { TABLE_BAND = 256 };

// sum_rows owns a band of the table, so that no two threads add to one row.
static void sum_rows(void *job, size_t band) {
	const Call *call = job;
	const Tensor g = call->in[2], table = call->out[0];
	int64_t first = band * TABLE_BAND, end = least(first + TABLE_BAND, table.rows);
	memset(table.floats + first * table.width, 0, (end - first) * table.width * sizeof(float));
	for (int64_t i = 0; i < g.rows; i++) {
		int64_t row = call->in[1].integers[i];
		if (row < first || row >= end) continue;
		float *to = table.floats + row * g.width, *from = g.floats + i * g.width;
		for (int64_t j = 0; j < g.width; j += LANES) store(to + j, g.width - j, load(to + j, g.width - j) + load(from + j, g.width - j));
	}
}

void pv_sum_rows(Call *call) {
	pv_output(call, call->in[0]);
	pv_parallel(call, sum_rows, call, parts(call->in[0].rows, TABLE_BAND));
}
