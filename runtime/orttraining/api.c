#include "api.h"

#include <string.h>

enum { API_VERSION = 19, LOG_ERRORS = 3, OUTPUTS = 2 };

// The places of functions in OrtApi and OrtTrainingApi, two tables that only ever grow at their ends.
enum {
	GetErrorMessage = 2,
	CreateEnv = 3,
	DisableTelemetryEvents = 6,
	CreateSessionOptions = 10,
	DisableMemPattern = 17,
	SetIntraOpNumThreads = 24,
	CreateTensorWithDataAsOrtValue = 49,
	GetTensorMutableData = 51,
	CreateCpuMemoryInfo = 69,
	GetAllocatorWithDefaultOptions = 78,
	ReleaseStatus = 93,
	ReleaseValue = 96,
	ReleaseSessionOptions = 100,
	AddSessionConfigEntry = 130,
	SessionOptionsAppendExecutionProvider_CUDA_V2 = 204,
	CreateCUDAProviderOptions = 205,
	UpdateCUDAProviderOptions = 206,
	ReleaseCUDAProviderOptions = 208,
	GetTrainingApi = 219,
};
enum {
	LoadCheckpoint = 0,
	SaveCheckpoint = 1,
	CreateTrainingSession = 2,
	LazyResetGrad = 8,
	TrainStep = 9,
	SetLearningRate = 11,
	OptimizerStep = 13,
	ReleaseTrainingSession = 19,
	ReleaseCheckpointState = 20,
	GetParameter = 32,
};

typedef void *const *Table;
typedef const char *Text;
typedef struct {
	Table (*get_api)(uint32_t version);
	Text (*get_release)(void);
} ApiBase;

static Table core, training;
static void *environment, *host_memory, *host_allocator;

// FUNCTION gives an entry of a table its parameters' types.
#define FUNCTION(entry, ...) ((Status (*)(__VA_ARGS__))(entry))
// TRY makes a call unless an earlier one has failed.
#define TRY(call) (status = status ? status : (call))

static void release(void *function, void *object) {
	if (object) ((void (*)(void *))function)(object);
}

const void *ot_base(void *get_api_base) { return ((const void *(*)(void))get_api_base)(); }

const char *ot_release(const void *base) { return ((const ApiBase *)base)->get_release(); }

bool ot_attach(const void *base) {
	core = ((const ApiBase *)base)->get_api(API_VERSION);
	training = core ? ((Table (*)(uint32_t))core[GetTrainingApi])(API_VERSION) : NULL;
	return training != NULL;
}

Status ot_start(void) {
	Status status = FUNCTION(core[CreateEnv], int, Text, void **)(LOG_ERRORS, "polyview", &environment);
	TRY(FUNCTION(core[DisableTelemetryEvents], void *)(environment));
	TRY(FUNCTION(core[CreateCpuMemoryInfo], int, int, void **)(0, 0, &host_memory));
	return TRY(FUNCTION(core[GetAllocatorWithDefaultOptions], void **)(&host_allocator));
}

const char *ot_message(Status status) { return ((Text (*)(Status))core[GetErrorMessage])(status); }
void ot_release_status(Status status) { release(core[ReleaseStatus], status); }
void ot_release_value(Value value) { release(core[ReleaseValue], value); }

static Status append_cuda(void *options, Text device) {
	void *cuda = NULL;
	Text keys[] = {"device_id", "use_tf32"}, values[] = {device, "0"};
	Status status = FUNCTION(core[CreateCUDAProviderOptions], void **)(&cuda);
	TRY(FUNCTION(core[UpdateCUDAProviderOptions], void *, Text *, Text *, size_t)(cuda, keys, values, 2));
	TRY(FUNCTION(core[SessionOptionsAppendExecutionProvider_CUDA_V2], void *, void *)(options, cuda));
	release(core[ReleaseCUDAProviderOptions], cuda);
	return status;
}

// The settings are those of the default engine's sessions.
static Status create_options(int threads, Text cuda_device, void **options) {
	Status status = FUNCTION(core[CreateSessionOptions], void **)(options);
	TRY(FUNCTION(core[SetIntraOpNumThreads], void *, int)(*options, threads));
	TRY(FUNCTION(core[DisableMemPattern], void *)(*options));
	TRY(FUNCTION(core[AddSessionConfigEntry], void *, Text, Text)(*options, "session.force_spinning_stop", "1"));
	TRY(FUNCTION(core[AddSessionConfigEntry], void *, Text, Text)(*options, "session.set_denormal_as_zero", "1"));
	return *cuda_device ? TRY(append_cuda(*options, cuda_device)) : status;
}

Status ot_try_device(Text cuda_device) {
	void *options = NULL;
	Status status = create_options(1, cuda_device, &options);
	release(core[ReleaseSessionOptions], options);
	return status;
}

Status ot_open(Text checkpoint_path, Text training_path, Text optimizer_path, int threads, Text cuda_device,
               Checkpoint *checkpoint, Session *session) {
	void *options = NULL;
	Status status = create_options(threads, cuda_device, &options);
	TRY(FUNCTION(training[LoadCheckpoint], Text, Checkpoint *)(checkpoint_path, checkpoint));
	TRY(FUNCTION(training[CreateTrainingSession], void *, void *, Checkpoint, Text, Text, Text, Session *)(
	    environment, options, *checkpoint, training_path, NULL, optimizer_path, session));
	release(core[ReleaseSessionOptions], options);
	return status;
}

void ot_close(Checkpoint checkpoint, Session session) {
	release(training[ReleaseTrainingSession], session);
	release(training[ReleaseCheckpointState], checkpoint);
}

Status ot_wrap(void *data, size_t size, const int64_t *dims, size_t rank, int type, Value *value) {
	return FUNCTION(core[CreateTensorWithDataAsOrtValue], void *, void *, size_t, const int64_t *, size_t, int, Value *)(
	    host_memory, data, size, dims, rank, type, value);
}

// take copies a value's elements, unless status is a failure, and releases it.
static Status take(Status status, Value value, void *into, size_t size) {
	void *data;
	if (!TRY(FUNCTION(core[GetTensorMutableData], Value, void **)(value, &data))) memcpy(into, data, size);
	ot_release_value(value);
	return status;
}

Status ot_train_step(Session session, const Value *inputs, size_t count, float *outputs) {
	Value values[OUTPUTS] = {NULL};
	Status status = FUNCTION(training[LazyResetGrad], Session)(session);
	TRY(FUNCTION(training[TrainStep], Session, void *, size_t, const Value *, size_t, Value *)(
	    session, NULL, count, inputs, OUTPUTS, values));
	for (int i = 0; i < OUTPUTS; i++) status = take(status, values[i], &outputs[i], sizeof(float));
	return status;
}

Status ot_optimizer_step(Session session, float rate) {
	Status status = FUNCTION(training[SetLearningRate], Session, float)(session, rate);
	return TRY(FUNCTION(training[OptimizerStep], Session, void *)(session, NULL));
}

Status ot_read_parameter(Checkpoint checkpoint, Text name, void *into, size_t size) {
	Value value = NULL;
	Status status = FUNCTION(training[GetParameter], Checkpoint, Text, void *, Value *)(checkpoint, name, host_allocator, &value);
	return take(status, value, into, size);
}

Status ot_save(Checkpoint checkpoint, Text path) {
	return FUNCTION(training[SaveCheckpoint], Checkpoint, Text, bool)(checkpoint, path, true);
}
