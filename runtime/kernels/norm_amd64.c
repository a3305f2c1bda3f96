// Layer normalization. A task is a band of rows.
#include <math.h>

#include "operator.h"
#include "vector.h"

enum { X, GAIN, EPSILON, BIAS, G = BIAS }; // the inputs
enum { BAND = 32 };

typedef struct {
	float mean, inverse_deviation;
} Moments;

static Moments moments_of(const float *row, int64_t width, float epsilon) {
	Vector sums = splat(0), squares = splat(0);
	for (int64_t j = 0; j < width; j += LANES) sums += load(row + j, width - j);
	float mean = total(sums) / width;
	for (int64_t j = 0; j < width; j += LANES) {
		Vector centred = within(width - j, load(row + j, width - j) - mean);
		squares += centred * centred;
	}
	return (Moments){mean, 1 / sqrtf(total(squares) / width + epsilon)};
}

INLINE Vector standard(const float *from, int64_t left, Moments m) { return (load(from, left) - m.mean) * m.inverse_deviation; }

static void normalize(void *job, size_t band) {
	const Call *call = job;
	const float *gain = call->in[GAIN].floats, *bias = call->in[BIAS].floats;
	int64_t width = call->in[X].width, end = least((band + 1) * BAND, call->in[X].rows);
	for (int64_t i = band * BAND; i < end; i++) {
		float *x = call->in[X].floats + i * width, *y = call->out[0].floats + i * width;
		Moments m = moments_of(x, width, *call->in[EPSILON].floats);
		for (int64_t j = 0, left = width; left > 0; j += LANES, left -= LANES) {
			store(y + j, left, standard(x + j, left, m) * load(gain + j, left) + load(bias + j, left));
		}
	}
}

void pv_layer_norm(Call *call) {
	pv_output(call, call->in[X]);
	pv_parallel(call, normalize, call, parts(call->in[X].rows, BAND));
}

// normalize_backward leaves the band's share of the gain's and the bias's gradients in the work output.
static void normalize_backward(void *job, size_t band) {
	const Call *call = job;
	const float *gain = call->in[GAIN].floats;
	int64_t width = call->in[X].width, end = least((band + 1) * BAND, call->in[X].rows);
	float *for_gain = call->out[3].floats + band * 2 * width, *for_bias = for_gain + width;
	for (int64_t j = 0; j < 2 * width; j++) for_gain[j] = 0;
	for (int64_t i = band * BAND; i < end; i++) {
		float *x = call->in[X].floats + i * width, *g = call->in[G].floats + i * width, *for_x = call->out[0].floats + i * width;
		Moments m = moments_of(x, width, *call->in[EPSILON].floats);
		Vector sums = splat(0), products = splat(0);
		for (int64_t j = 0, left = width; left > 0; j += LANES, left -= LANES) {
			Vector z = standard(x + j, left, m), of_g = load(g + j, left), h = of_g * load(gain + j, left);
			sums += h, products += h * z;
			store(for_gain + j, left, load(for_gain + j, left) + of_g * z);
			store(for_bias + j, left, load(for_bias + j, left) + of_g);
		}
		float mean = total(sums) / width, slope = total(products) / width;
		for (int64_t j = 0, left = width; left > 0; j += LANES, left -= LANES) {
			Vector h = load(g + j, left) * load(gain + j, left);
			store(for_x + j, left, (h - mean - standard(x + j, left, m) * slope) * m.inverse_deviation);
		}
	}
}

static void add_shares(void *job, size_t weight) {
	const Call *call = job;
	const Tensor shares = call->out[3];
	int64_t width = call->in[X].width;
	for (int64_t j = 0; j < width; j += LANES) {
		Vector sum = splat(0);
		for (int64_t band = 0; band < shares.rows; band++) sum += load(shares.floats + band * shares.width + weight * width + j, width - j);
		store(call->out[1 + weight].floats + j, width - j, sum);
	}
}

void pv_layer_norm_gradient(Call *call) {
	int64_t bands = parts(call->in[X].rows, BAND);
	pv_output(call, call->in[X]);
	pv_output(call, call->in[GAIN]);
	pv_output(call, call->in[GAIN]);
	pv_output(call, matrix_shape(bands, 2 * call->in[X].width));
	pv_parallel(call, normalize_backward, call, bands);
	pv_parallel(call, add_shares, call, 2);
}
