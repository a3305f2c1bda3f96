// The optimizer's passes over all weights. Memory sets their speed.
#include "operator.h"
#include "vector.h"

enum { STRETCH = 1 << 16, AHEAD = 512 }; // in elements

static int64_t size_of(Tensor t) { return t.rows * t.width; }

static void square_stretch(void *job, size_t stretch) {
	const Call *call = job;
	const float *x = call->in[0].floats;
	int64_t end = least((stretch + 1) * STRETCH, size_of(call->in[0]));
	Vector sums = splat(0);
	for (int64_t at = stretch * STRETCH; at < end; at += LANES) {
		_mm_prefetch(x + at + 2 * AHEAD, _MM_HINT_T1);
		Vector v = load(x + at, end - at);
		sums += v * v;
	}
	call->out[1].floats[stretch] = total(sums);
}

void pv_sum_squares(Call *call) {
	Tensor sum = pv_output(call, vector_shape(1));
	Tensor shares = pv_output(call, vector_shape(parts(size_of(call->in[0]), STRETCH)));
	pv_parallel(call, square_stretch, call, shares.width);
	if (call->status) return;
	*sum.floats = 0;
	for (int64_t i = 0; i < shares.width; i++) *sum.floats += shares.floats[i];
}

enum { WEIGHT, FIRST, SECOND, GRADIENT, CLIP, STEP_SIZE, EPSILON, KEPT, BETAS }; // AdamW's inputs

// update_stretch allows each output to be its input's own memory.
static void update_stretch(void *job, size_t stretch) {
	const Call call = *(Call *)job;
	const Tensor *in = call.in, *out = call.out;
	const float clip = *in[CLIP].floats, step_size = *in[STEP_SIZE].floats, epsilon = *in[EPSILON].floats, kept = *in[KEPT].floats;
	const float beta1 = in[BETAS].floats[0], beta2 = in[BETAS].floats[1];
	int64_t end = least((stretch + 1) * STRETCH, size_of(in[WEIGHT]));
	for (int64_t at = stretch * STRETCH, left = end - at; left > 0; at += LANES, left -= LANES) {
		UNROLLED(int i = WEIGHT; i <= GRADIENT; i++) _mm_prefetch(in[i].floats + at + AHEAD, _MM_HINT_T1);
		Vector g = load(in[GRADIENT].floats + at, left) * clip;
		Vector first = load(in[FIRST].floats + at, left) * beta1 + g, second = load(in[SECOND].floats + at, left) * beta2 + g * g;
		Vector weight = load(in[WEIGHT].floats + at, left) * kept - first / (_mm512_sqrt_ps(second) + epsilon) * step_size;
		store(out[WEIGHT].floats + at, left, weight);
		store(out[FIRST].floats + at, left, first);
		store(out[SECOND].floats + at, left, second);
	}
}

void pv_adamw(Call *call) {
	for (int i = WEIGHT; i <= SECOND; i++) pv_output(call, call->in[i]);
	pv_parallel(call, update_stretch, call, parts(size_of(call->in[WEIGHT]), STRETCH));
}
