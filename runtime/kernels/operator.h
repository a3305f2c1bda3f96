// What an operator sees of a run. Shapes were checked when the graph was built.
#pragma once
#include "registry.h"

enum { MAX_RANK = 6, MAX_INPUTS = 10, MAX_OUTPUTS = 5 };

typedef struct {
	union {
		void *data;
		float *floats;
		int64_t *integers;
	};
	size_t rank;
	int64_t dims[MAX_RANK];
	int64_t rows, width; // as a matrix: width is the last axis
} Tensor;

typedef struct {
	void *context;
	Status status; // once it is set, the functions below do nothing
	Tensor in[MAX_INPUTS], out[MAX_OUTPUTS];
	size_t outputs;
} Call;

// pv_output allocates the next output, with the rank and dims of shape.
Tensor pv_output(Call *call, Tensor shape);
// pv_parallel runs task(job, 0) to task(job, count - 1) on the session's threads.
void pv_parallel(Call *call, void (*task)(void *job, size_t index), void *job, size_t count);

static inline Tensor vector_shape(int64_t length) { return (Tensor){.rank = 1, .dims = {length}}; }
static inline Tensor matrix_shape(int64_t rows, int64_t width) { return (Tensor){.rank = 2, .dims = {rows, width}}; }

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t parts(int64_t total, int64_t size) { return (total + size - 1) / size; }
static inline int64_t round_up(int64_t total, int64_t size) { return parts(total, size) * size; }

// The operators. Their inputs and outputs are listed in registry_amd64.c.
typedef void Operator(Call *call);
Operator pv_int8_linear, pv_packed_linear, pv_int8_linear_gradient;
Operator pv_attention, pv_attention_gradient;
Operator pv_layer_norm, pv_layer_norm_gradient;
Operator pv_gelu, pv_gelu_gradient, pv_mask, pv_sum_rows;
Operator pv_sum_squares, pv_adamw;
