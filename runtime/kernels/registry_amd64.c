#include <string.h>

#include "custom_op.h"
#include "operator.h"

// A letter gives the type of each input and output: f float32, l int64, b uint8.
// The "work" outputs are scratch memory, which the runtime's arena thereby reuses.
struct Definition {
	const char *name;
	Operator *run;
	const char *inputs, *outputs;
};

static const Definition definitions[] = {
	// x, weight, bias → y, work
	{"Int8Linear", pv_int8_linear, "fff", "fb"},
	{"PackedLinear", pv_packed_linear, "fbf", "fb"},
	// g, x, weight → the gradients of x, weight and bias, the norms of the second's parts, work
	{"Int8LinearGradient", pv_int8_linear_gradient, "fff", "ffffb"},
	// query, key, value, windows, places, [mask table, mask rows], [g] → context, or the three gradients
	{"Attention", pv_attention, "fffll", "f"},
	{"MaskedAttention", pv_attention, "fffllfl", "f"},
	{"AttentionGradient", pv_attention_gradient, "fffllf", "fff"},
	{"MaskedAttentionGradient", pv_attention_gradient, "fffllflf", "fff"},
	// x, gain, epsilon, then bias → y, or g → the gradients of x, gain and bias, work
	{"LayerNorm", pv_layer_norm, "ffff", "f"},
	{"LayerNormGradient", pv_layer_norm_gradient, "ffff", "ffff"},
	// x, [g] → y, or the gradient of x
	{"Gelu", pv_gelu, "f", "f"},
	{"GeluGradient", pv_gelu_gradient, "ff", "f"},
	// x, table, rows → x · table[rows]
	{"Mask", pv_mask, "ffl", "f"},
	// table, index, g → the gradient of table[index]
	{"SumRows", pv_sum_rows, "flf", "f"},
	// x → Σ x², work
	{"SumSquares", pv_sum_squares, "f", "ff"},
	// weight, first, second, gradient, clip, step size, epsilon, kept, betas → weight, first, second
	{"AdamW", pv_adamw, "fffffffff", "fff"},
};
enum { OPERATORS = sizeof definitions / sizeof *definitions };

static Api api;

static Status describe(void *value, Tensor *tensor) {
	void *shape;
	Status status = api.get_shape(value, &shape);
	if (status) return status;
	if (!(status = api.get_rank(shape, &tensor->rank))) status = api.get_dims(shape, tensor->dims, MAX_RANK);
	api.release_shape(shape);
	tensor->rows = tensor->width = 1;
	for (size_t axis = 0; axis < tensor->rank && axis < MAX_RANK; axis++) {
		tensor->rows *= tensor->width;
		tensor->width = tensor->dims[axis];
	}
	return status ? status : api.get_data(value, &tensor->data);
}

Tensor pv_output(Call *call, Tensor shape) {
	void *value;
	size_t index = call->outputs++;
	if (!call->status) call->status = api.get_output(call->context, index, shape.dims, shape.rank, &value);
	if (!call->status) call->status = describe(value, &call->out[index]);
	return call->out[index];
}

void pv_parallel(Call *call, void (*task)(void *, size_t), void *job, size_t count) {
	if (!call->status) call->status = api.parallel_for(call->context, task, count, 0, job);
}

static int onnx_type(char letter) { return letter == 'f' ? 1 : letter == 'b' ? 2 : 7; }

static const char *name_of(const CustomOp *op) { return op->definition->name; }
static const char *on_cpu(const CustomOp *op) { return NULL; }
static int input_type(const CustomOp *op, size_t i) { return onnx_type(op->definition->inputs[i]); }
static int output_type(const CustomOp *op, size_t i) { return onnx_type(op->definition->outputs[i]); }
static size_t input_count(const CustomOp *op) { return strlen(op->definition->inputs); }
static size_t output_count(const CustomOp *op) { return strlen(op->definition->outputs); }
static int by_default(const CustomOp *op, size_t i) { return 0; } // required, and in the provider's memory
static void destroy_kernel(void *kernel) {}

static Status create_kernel(const CustomOp *op, const void *api, const void *info, const void **kernel) {
	*kernel = op->definition; // the operators keep no state
	return NULL;
}

static Status compute(const Definition *kernel, void *context) {
	Call call = {.context = context};
	for (size_t i = 0; kernel->inputs[i] && !call.status; i++) {
		void *value;
		if (!(call.status = api.get_input(context, i, &value))) call.status = describe(value, &call.in[i]);
	}
	if (!call.status) kernel->run(&call);
	return call.status;
}

Status pv_create_domain(Api functions, const char *name, void **domain) {
	static CustomOp operators[OPERATORS];
	api = functions;
	Status status = api.create_domain(name, domain);
	for (size_t i = 0; i < OPERATORS && !status; i++) {
		operators[i] = (CustomOp){
			.version = api.version, .definition = &definitions[i], .name = name_of, .provider = on_cpu,
			.input_type = input_type, .input_count = input_count, .output_type = output_type, .output_count = output_count,
			.input_characteristic = by_default, .output_characteristic = by_default, .input_memory = by_default,
			.create_kernel_v2 = create_kernel, .compute_v2 = compute, .destroy_kernel = destroy_kernel,
		};
		status = api.add_operator(*domain, &operators[i]);
	}
	return status;
}

Status pv_add_domain(void *session_options, void *domain) { return api.add_domain(session_options, domain); }
