#pragma once
#include "bridge.h"

// CustomOp has the layout of OrtCustomOp in version 17 of the API, and then our own fields.
typedef struct CustomOp CustomOp;
struct CustomOp {
	uint32_t version;
	void *create_kernel;
	const char *(*name)(const CustomOp *);
	const char *(*provider)(const CustomOp *);
	int (*input_type)(const CustomOp *, size_t);
	size_t (*input_count)(const CustomOp *);
	int (*output_type)(const CustomOp *, size_t);
	size_t (*output_count)(const CustomOp *);
	void *compute;
	void (*destroy_kernel)(void *);
	int (*input_characteristic)(const CustomOp *, size_t);
	int (*output_characteristic)(const CustomOp *, size_t);
	int (*input_memory)(const CustomOp *, size_t);
	void *variadic[4];
	Status (*create_kernel_v2)(const CustomOp *, const void *api, const void *info, const void **kernel);
	Status (*compute_v2)(const CustomOp *kernel, void *context);
	void *infer_shape, *start_version, *end_version;

	const char *own_name, *inputs, *outputs;
	uintptr_t handle;
};
