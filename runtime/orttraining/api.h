// The calls of ONNX Runtime's C API that training needs. A Status is NULL on success.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct OrtStatus *Status;
typedef struct OrtValue *Value;
typedef struct OrtCheckpointState *Checkpoint;
typedef struct OrtTrainingSession *Session;

// ot_base calls OrtGetApiBase. ot_attach is false if the library has no training API of our version; the calls below it need one.
const void *ot_base(void *get_api_base);
const char *ot_release(const void *base);
bool ot_attach(const void *base);
Status ot_start(void);
const char *ot_message(Status status);
void ot_release_status(Status status);

// cuda_device is a GPU's number in decimal, or empty for the CPU.
Status ot_try_device(const char *cuda_device);
Status ot_open(const char *checkpoint_path, const char *training_path, const char *optimizer_path, int threads,
               const char *cuda_device, Checkpoint *checkpoint, Session *session);
void ot_close(Checkpoint checkpoint, Session session);

Status ot_wrap(void *data, size_t size, const int64_t *dims, size_t rank, int type, Value *value);
void ot_release_value(Value value);

// ot_train_step replaces the gradients, and gives the model's two outputs, each of one number.
Status ot_train_step(Session session, const Value *inputs, size_t count, float *outputs);
Status ot_optimizer_step(Session session, float rate);
Status ot_read_parameter(Checkpoint checkpoint, const char *name, void *into, size_t size);
Status ot_save(Checkpoint checkpoint, const char *path);
