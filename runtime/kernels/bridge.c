#include <stdlib.h>
#include <string.h>

#include "_cgo_export.h"
#include "custom_op.h"

static Api api;

static int onnx_type(char letter) { return letter == 'f' ? 1 : letter == 'b' ? 2 : 7; }

static const char *name_of(const CustomOp *op) { return op->own_name; }
static const char *on_cpu(const CustomOp *op) { return NULL; }
static int input_type(const CustomOp *op, size_t i) { return onnx_type(op->inputs[i]); }
static int output_type(const CustomOp *op, size_t i) { return onnx_type(op->outputs[i]); }
static size_t input_count(const CustomOp *op) { return strlen(op->inputs); }
static size_t output_count(const CustomOp *op) { return strlen(op->outputs); }
static int by_default(const CustomOp *op, size_t i) { return 0; } // required, and in the provider's memory
static void destroy_kernel(void *kernel) {}
static Status compute(const CustomOp *kernel, void *context) { return polyviewCompute(kernel->handle, context); }

static Status create_kernel(const CustomOp *op, const void *api, const void *info, const void **kernel) {
	*kernel = op; // the operators keep no state
	return NULL;
}

Status pv_create_domain(Api functions, const char *name, void **domain) {
	api = functions;
	return api.create_domain(name, domain);
}

Status pv_add_operator(void *domain, const char *name, const char *inputs, const char *outputs, uintptr_t handle) {
	CustomOp *op = malloc(sizeof *op);
	if (!op) abort();
	*op = (CustomOp){
		.version = api.version, .name = name_of, .provider = on_cpu,
		.input_type = input_type, .input_count = input_count, .output_type = output_type, .output_count = output_count,
		.input_characteristic = by_default, .output_characteristic = by_default, .input_memory = by_default,
		.create_kernel_v2 = create_kernel, .compute_v2 = compute, .destroy_kernel = destroy_kernel,
		.own_name = name, .inputs = inputs, .outputs = outputs, .handle = handle,
	};
	return api.add_operator(domain, op);
}

Status pv_add_domain(void *session_options, void *domain) { return api.add_domain(session_options, domain); }

Tensor pv_input(void *context, size_t index) {
	Tensor t = {0};
	void *value, *shape;
	if ((t.status = api.get_input(context, index, &value))) return t;
	if ((t.status = api.get_data(value, &t.data))) return t;
	if ((t.status = api.get_shape(value, &shape))) return t;
	t.status = api.get_rank(shape, &t.rank);
	if (!t.status) t.status = api.get_dims(shape, t.dims, MAX_RANK);
	api.release_shape(shape);
	return t;
}

Tensor pv_output(void *context, size_t index, Tensor shape) {
	void *value;
	shape.status = api.get_output(context, index, shape.dims, shape.rank, &value);
	if (!shape.status) shape.status = api.get_data(value, &shape.data);
	return shape;
}

Status pv_parallel(void *context, uintptr_t job, size_t workers) { return api.parallel_for(context, polyviewWork, workers, 0, job); }
