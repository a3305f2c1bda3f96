// Multi-head attention in float32, window by window, so that no padding is computed.
// A task is one head of one row of the grid. The gradient computes the probabilities again.
#include <math.h>

#include "operator.h"
#include "vector.h"

enum { QUERY, KEY, VALUE, WINDOWS, PLACES, MASKS, MASK_ROWS }; // the inputs; a gradient's g comes last
enum { TILE_ROWS = 6, TILE_VECTORS = 4, TILE_WIDTH = TILE_VECTORS * LANES, BAND = 4 * TILE_ROWS };

// Matrix has element (i, j) at data[i · down + j · across].
typedef struct {
	float *data;
	int64_t down, across;
} Matrix;

static Matrix flipped(Matrix m) { return (Matrix){m.data, m.across, m.down}; }
static Matrix from_row(Matrix m, int64_t row) { return (Matrix){m.data + row * m.down, m.down, m.across}; }

INLINE void multiply_tile(Matrix c, Matrix a, Matrix b, int64_t rows, int64_t width, int64_t depth, int vectors, int adding) {
	Vector sums[TILE_ROWS][TILE_VECTORS] = {};
	const float *of_a[TILE_ROWS];
	UNROLLED(int i = 0; i < TILE_ROWS; i++) of_a[i] = a.data + least(i, rows - 1) * a.down;
	const __mmask16 last = lanes(width - (vectors - 1) * LANES);
	for (int64_t k = 0; k < depth; k++) {
		Vector of_b[TILE_VECTORS];
		UNROLLED(int j = 0; j < vectors; j++) of_b[j] = _mm512_maskz_loadu_ps(j < vectors - 1 ? 0xffff : last, b.data + k * b.down + j * LANES);
		UNROLLED(int i = 0; i < TILE_ROWS; i++) {
			UNROLLED(int j = 0; j < vectors; j++) sums[i][j] += of_a[i][k * a.across] * of_b[j];
		}
	}
	UNROLLED(int i = 0; i < TILE_ROWS; i++) {
		UNROLLED(int j = 0; j < vectors; j++) {
			float *to = c.data + i * c.down + j * LANES;
			int64_t left = i < rows ? width - j * LANES : 0;
			store(to, left, sums[i][j] + load(to, adding ? left : 0));
		}
	}
}

// multiply sets c [rows, width] to a · b, or adds that to it. The rows of b and c are contiguous.
static void multiply(Matrix c, Matrix a, Matrix b, int64_t rows, int64_t width, int64_t depth, int adding) {
	for (; width > 0; width -= TILE_WIDTH, b.data += TILE_WIDTH, c.data += TILE_WIDTH) {
		for (int64_t i = 0; i < rows; i += TILE_ROWS) {
			Matrix to = from_row(c, i), of = from_row(a, i);
			switch (parts(width, LANES)) {
			case 1: multiply_tile(to, of, b, rows - i, width, depth, 1, adding); break;
			case 2: multiply_tile(to, of, b, rows - i, width, depth, 2, adding); break;
			case 3: multiply_tile(to, of, b, rows - i, width, depth, 3, adding); break;
			default: multiply_tile(to, of, b, rows - i, width, depth, 4, adding);
			}
		}
	}
}

// copy_transposed fills to [width, rows], both padded to whole vectors.
static void copy_transposed(Matrix to, Matrix from, int64_t rows, int64_t width) {
	for (int64_t i = 0; i < rows; i += LANES) {
		for (int64_t j = 0; j < width; j += LANES) {
			Vector block[LANES];
			UNROLLED(int r = 0; r < LANES; r++) block[r] = i + r < rows ? load(from.data + (i + r) * from.down + j, width - j) : splat(0);
			transpose(block);
			UNROLLED(int r = 0; r < LANES; r++) _mm512_storeu_ps(to.data + (j + r) * to.down + i, block[r]);
		}
	}
}

static void softmax(float *row, int64_t length, float scale) {
	Vector peaks = splat(-INFINITY), sums = splat(0);
	for (int64_t j = 0; j < length; j += LANES) peaks = _mm512_mask_max_ps(peaks, lanes(length - j), peaks, _mm512_loadu_ps(row + j));
	float peak = _mm512_reduce_max_ps(peaks);
	for (int64_t j = 0; j < length; j += LANES) {
		Vector e = within(length - j, exponential((load(row + j, length - j) - peak) * scale));
		sums += e;
		_mm512_storeu_ps(row + j, e);
	}
	float inverse = 1 / total(sums);
	for (int64_t j = 0; j < length; j += LANES) _mm512_storeu_ps(row + j, _mm512_loadu_ps(row + j) * inverse);
}

// Head is one head of one window.
typedef struct {
	const Call *call;
	int64_t length, width;
	int64_t offset;           // of its first element in a [pieces, hidden] tensor
	const float *masks;       // at the window's first column; NULL without dropout
	const int64_t *mask_rows; // by query
} Head;

static Matrix part(Head h, Tensor of) { return (Matrix){of.floats + h.offset, of.width, 1}; }
static float scale_of(Head h) { return 1 / sqrtf(h.width); }

INLINE Vector mask_at(Head h, int64_t query, int64_t key) {
	return h.masks ? load(h.masks + h.mask_rows[query] * h.call->in[MASKS].width + key, h.length - key) : splat(1);
}

// probabilities fills p for a band of queries. Working by bands keeps the scratch memory small.
static void probabilities(Head h, Matrix p, Matrix keys_across, int64_t first, int64_t band) {
	multiply(p, from_row(part(h, h.call->in[QUERY]), first), keys_across, band, h.length, h.width, 0);
	for (int64_t i = 0; i < band; i++) softmax(from_row(p, i).data, h.length, scale_of(h));
}

static void attend(Head h) {
	int64_t padded = round_up(h.length, LANES);
	Vector key_memory[round_up(h.width, LANES) * padded / LANES], p_memory[BAND * padded / LANES];
	Matrix keys = {(float *)key_memory, padded, 1}, p = {(float *)p_memory, padded, 1};
	copy_transposed(keys, part(h, h.call->in[KEY]), h.length, h.width);
	for (int64_t first = 0; first < h.length; first += BAND) {
		int64_t band = least(BAND, h.length - first);
		probabilities(h, p, keys, first, band);
		for (int64_t i = 0; h.masks && i < band; i++) {
			for (int64_t j = 0; j < padded; j += LANES) p_memory[(i * padded + j) / LANES] *= mask_at(h, first + i, j);
		}
		multiply(from_row(part(h, h.call->out[0]), first), p, part(h, h.call->in[VALUE]), band, h.width, h.length, 0);
	}
}

static void attend_backward(Head h) {
	const Call *call = h.call;
	Matrix query = part(h, call->in[QUERY]), key = part(h, call->in[KEY]), g = part(h, call->in[h.masks ? MASK_ROWS + 1 : PLACES + 1]);
	int64_t padded = round_up(h.length, LANES), vectors = padded / LANES, across = round_up(h.width, LANES) * vectors;
	Vector key_memory[across], value_memory[across], p_memory[BAND * vectors], d_memory[BAND * vectors];
	Matrix keys = {(float *)key_memory, padded, 1}, values = {(float *)value_memory, padded, 1};
	Matrix p = {(float *)p_memory, padded, 1}, d = {(float *)d_memory, padded, 1};
	copy_transposed(keys, key, h.length, h.width);
	copy_transposed(values, part(h, call->in[VALUE]), h.length, h.width);
	for (int64_t first = 0; first < h.length; first += BAND) {
		int64_t band = least(BAND, h.length - first);
		probabilities(h, p, keys, first, band);
		multiply(d, from_row(g, first), values, band, padded, h.width, 0);
		for (int64_t i = 0; i < band; i++) { // d becomes the gradient of the scores, and p is masked
			Vector *p_row = p_memory + i * vectors, *d_row = d_memory + i * vectors, sums = splat(0);
			for (int64_t j = 0; j < vectors; j++) sums += p_row[j] * (d_row[j] *= mask_at(h, first + i, j * LANES));
			float mean = total(sums);
			for (int64_t j = 0; j < vectors; j++) {
				d_row[j] = (d_row[j] - mean) * p_row[j] * scale_of(h);
				p_row[j] *= mask_at(h, first + i, j * LANES);
			}
		}
		multiply(from_row(part(h, call->out[QUERY]), first), d, key, band, h.width, h.length, 0);
		multiply(part(h, call->out[KEY]), flipped(d), from_row(query, first), h.length, h.width, band, first > 0);
		multiply(part(h, call->out[VALUE]), flipped(p), from_row(g, first), h.length, h.width, band, first > 0);
	}
}

// each_window visits the runs of one window's number in a row of the grid. Zero is padding.
static void each_window(const Call *call, size_t task, void (*visit)(Head)) {
	int64_t heads = call->in[PLACES].dims[1], length = call->in[PLACES].width, width = call->in[QUERY].width / heads;
	const int64_t *windows = call->in[WINDOWS].integers + task / heads * length, *places = call->in[PLACES].integers + task * length;
	for (int64_t start = 0, end = 0; start < length && windows[start]; start = end) {
		while (end < length && windows[end] == windows[start]) end++;
		Head head = {call, end - start, width, places[start] * width};
		if (call->in[MASK_ROWS].rank) head.masks = call->in[MASKS].floats + start, head.mask_rows = call->in[MASK_ROWS].integers + task * length + start;
		visit(head);
	}
}

static void forward_task(void *job, size_t task) { each_window(job, task, attend); }
static void backward_task(void *job, size_t task) { each_window(job, task, attend_backward); }

void pv_attention(Call *call) {
	pv_output(call, call->in[QUERY]);
	pv_parallel(call, forward_task, call, call->in[PLACES].rows);
}

void pv_attention_gradient(Call *call) {
	for (int i = 0; i < 3; i++) pv_output(call, call->in[i]);
	pv_parallel(call, backward_task, call, call->in[PLACES].rows);
}
