// How ONNX Runtime reaches the operators, which are written in Go.
#pragma once
#include <stddef.h>
#include <stdint.h>

// An OrtStatus, which is NULL on success.
typedef void *Status;

// The functions of OrtApi that are used.
typedef struct {
	uint32_t version;
	Status (*create_domain)(const char *name, void **domain);
	Status (*add_operator)(void *domain, const void *custom_op);
	Status (*add_domain)(void *session_options, void *domain);
	Status (*get_input)(const void *context, size_t index, void **value);
	Status (*get_output)(void *context, size_t index, const int64_t *dims, size_t rank, void **value);
	Status (*parallel_for)(const void *context, void (*work)(uintptr_t job, size_t worker), size_t count, size_t batches, uintptr_t job);
	Status (*get_data)(void *value, void **data);
	Status (*get_shape)(const void *value, void **shape);
	Status (*get_rank)(const void *shape, size_t *rank);
	Status (*get_dims)(const void *shape, int64_t *dims, size_t rank);
	void (*release_shape)(void *shape);
} Api;

enum { MAX_RANK = 6 };

typedef struct {
	Status status;
	void *data;
	size_t rank;
	int64_t dims[MAX_RANK];
} Tensor;

Status pv_create_domain(Api functions, const char *name, void **domain);
// A letter gives the type of each input and output. The strings must outlive all sessions.
Status pv_add_operator(void *domain, const char *name, const char *inputs, const char *outputs, uintptr_t handle);
Status pv_add_domain(void *session_options, void *domain);

Tensor pv_input(void *context, size_t index);
// pv_output allocates an output with the rank and dims of shape.
Tensor pv_output(void *context, size_t index, Tensor shape);
// pv_parallel calls polyviewWork for each worker, on the session's threads.
Status pv_parallel(void *context, uintptr_t job, size_t workers);
