// Dense layers and their gradients as int8 products. Sums are exact, and results float32.
#include "packed.h"

static void multiply(void *product, size_t task) { pv_multiply(product, task); }

// Forward is y = x · weightᵀ + bias.
typedef struct {
	Tensor x, weight;
	Product y;
} Forward;

static void pack_forward(void *job, size_t task) {
	const Forward *f = job;
	int64_t of_x = panels_of(f->y.left);
	if ((int64_t)task < of_x) {
		pv_pack_rows(f->x, f->y.left, task, true);
	} else {
		pv_pack_rows(f->weight, f->y.right, task - of_x, true);
	}
}

static void forward(Call *call, bool prepacked) {
	Tensor x = call->in[0], weight = call->in[1], bias = call->in[2];
	Product y = {rotated_operand(x.rows, x.width, true), rotated_operand(bias.width, x.width, false), bias.floats};
	y.result = pv_output(call, matrix_shape(x.rows, bias.width)).floats;
	uint8_t *work = pv_output(call, vector_shape(packed_size(y.left) + (prepacked ? 0 : packed_size(y.right)))).data;
	work = place_packed(&y.left, work);
	place_packed(&y.right, prepacked ? weight.data : work);
	Forward job = {x, weight, y};
	pv_parallel(call, pack_forward, &job, panels_of(y.left) + (prepacked ? 0 : panels_of(y.right)));
	pv_parallel(call, multiply, &y, pv_product_tasks(&y));
}

void pv_int8_linear(Call *call) { forward(call, false); }
void pv_packed_linear(Call *call) { forward(call, true); }

// Backward is for_x = g · weight, for_weight = gᵀ · x, and for_bias the sums of g's columns.
// Scales run across the axis that is summed, so g is packed both ways.
typedef struct {
	Tensor g, x, weight;
	Product for_x, for_weight;
	float *for_bias;
} Backward;

static void pack_for_x(void *job, size_t task) {
	const Backward *b = job;
	int64_t of_weight = strips_of(b->for_x.right);
	if ((int64_t)task < of_weight) {
		pv_pack_columns(b->weight, b->for_x.right, task, NULL);
	} else {
		pv_pack_rows(b->g, b->for_x.left, task - of_weight, false);
	}
}

static void pack_for_weight(void *job, size_t task) {
	const Backward *b = job;
	int64_t of_g = strips_of(b->for_weight.left);
	if ((int64_t)task < of_g) {
		pv_pack_columns(b->g, b->for_weight.left, task, b->for_bias);
	} else {
		pv_pack_columns(b->x, b->for_weight.right, task - of_g, NULL);
	}
}

void pv_int8_linear_gradient(Call *call) {
	Tensor g = call->in[0], x = call->in[1], weight = call->in[2];
	int64_t outputs = round_up(g.width, ROTATION), rows = round_up(g.rows, 4);
	Backward b = {g, x, weight,
		.for_x = {{g.rows, outputs, true}, {x.width, outputs}, .result = pv_output(call, x).floats},
		.for_weight = {{g.width, rows, true}, {x.width, rows}}};
	b.for_weight.result = pv_output(call, weight).floats;
	b.for_bias = pv_output(call, vector_shape(g.width)).floats;
	b.for_weight.norms = pv_output(call, vector_shape(pv_product_tasks(&b.for_weight))).floats;
	int64_t size_x = packed_size(b.for_x.left) + packed_size(b.for_x.right);
	int64_t size_weight = packed_size(b.for_weight.left) + packed_size(b.for_weight.right);
	uint8_t *work = pv_output(call, vector_shape(size_x > size_weight ? size_x : size_weight)).data;

	place_packed(&b.for_weight.right, place_packed(&b.for_weight.left, work));
	pv_parallel(call, pack_for_weight, &b, strips_of(b.for_weight.left) + strips_of(b.for_weight.right));
	pv_parallel(call, multiply, &b.for_weight, pv_product_tasks(&b.for_weight));

	place_packed(&b.for_x.right, place_packed(&b.for_x.left, work));
	pv_parallel(call, pack_for_x, &b, strips_of(b.for_x.right) + panels_of(b.for_x.left));
	pv_parallel(call, multiply, &b.for_x, pv_product_tasks(&b.for_x));
}
