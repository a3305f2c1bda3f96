// How the operators reach ONNX Runtime.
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
	Status (*parallel_for)(const void *context, void (*task)(void *, size_t), size_t count, size_t batches, void *job);
	Status (*get_data)(void *value, void **data);
	Status (*get_shape)(const void *value, void **shape);
	Status (*get_rank)(const void *shape, size_t *rank);
	Status (*get_dims)(const void *shape, int64_t *dims, size_t rank);
	void (*release_shape)(void *shape);
} Api;

Status pv_create_domain(Api functions, const char *name, void **domain);
Status pv_add_domain(void *session_options, void *domain);
