// A stand-in for NVIDIA's driver, runtime, cuBLAS and cuDNN, on which the real CUDA provider runs.
// It moves bytes, logs what it is asked to compute, and computes nothing.
// The functions that are not here are generated: they succeed, and some log a launch.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int events;
void note(const char *kind, const char *what) { dprintf(events, "%s %s\n", kind, what); }

// The host can't touch a device's address. Its bytes lie one span further on.
static const size_t span = 1ul << 40, page = 4096;
static char *device;
static size_t allocated;

__attribute__((constructor)) static void start(void) {
	events = open(getenv("POLYVIEW_STANDIN_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
	device = mmap(NULL, 2 * span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static int on_device(const char *at) { return at >= device && at < device + span; }
static char *bytes_of(const char *at) { return (char *)at + (on_device(at) ? span : 0); }

// The page before an allocation holds its size.
int cudaMalloc(char **at, size_t size) {
	size = (size + 2 * page - 1) / page * page;
	char *first = device + __atomic_fetch_add(&allocated, size, __ATOMIC_RELAXED);
	if (mprotect(bytes_of(first), size, PROT_READ | PROT_WRITE)) return 2;
	*(size_t *)bytes_of(first) = size;
	*at = first + page;
	return 0;
}

int cudaFree(char *at) { return at && madvise(bytes_of(at - page), *(size_t *)bytes_of(at - page), MADV_DONTNEED); }
int cudaMallocHost(void **at, size_t size) { return posix_memalign(at, page, size); }
int cudaHostAlloc(void **at, size_t size) { return cudaMallocHost(at, size); }
int cudaFreeHost(void *at) { free(at); return 0; }

// A few numbers that come to the host, such as a loss, read as ones, so that training goes on.
static const size_t few = 64;

int cudaMemcpy(char *to, const char *from, size_t size) {
	note(!on_device(to) ? "download" : on_device(from) ? "copy" : "upload", "");
	memmove(bytes_of(to), bytes_of(from), size);
	for (size_t i = 0; !on_device(to) && size <= few && i < size / sizeof(float); i++) ((float *)to)[i] = 1;
	return 0;
}

int cudaMemset(char *at, int value, size_t size) { note("fill", ""); memset(bytes_of(at), value, size); return 0; }
int cudaMemsetAsync(char *at, int value, size_t size) { return cudaMemset(at, value, size); }

int cudaMemcpyAsync(char *to, const char *from, size_t size, int kind, void *stream) {
	dprintf(events, "stream %p\n", stream);
	return cudaMemcpy(to, from, size);
}

// A kernel is known by the address of its host side.
static struct kernel { const void *address; const char *name; } kernels[1 << 17];
static int registered;

void __cudaRegisterFunction(void *module, const void *address, char *unused, const char *name) {
	kernels[registered++] = (struct kernel){address, name};
}

int cudaLaunchKernel(const void *address) {
	int k = 0;
	while (k < registered && kernels[k].address != address) k++;
	note("launch", k < registered ? kernels[k].name : "unknown");
	return 0;
}

int __cudaGetKernel(const void **kernel, const void *address) { *kernel = address; return 0; }
int __cudaLaunchKernel(const void *kernel) { return cudaLaunchKernel(kernel); }
int cudaLaunchKernelExC(const void *configuration, const void *kernel) { return cudaLaunchKernel(kernel); }
int cudaLaunchHostFunc(void *stream, void (*function)(void *), void *data) { function(data); return 0; }

// Handles are never read, and must be distinct.
#define CREATES(name) int name(void **handle) { *handle = malloc(1); return 0; }
CREATES(cudaStreamCreate) CREATES(cudaStreamCreateWithFlags) CREATES(cudaEventCreate) CREATES(cudaEventCreateWithFlags)
CREATES(cublasCreate_v2) CREATES(cublasLtCreate) CREATES(cudnnCreate)

static __thread int math_mode;
int cublasGetMathMode(void *handle, int *mode) { *mode = math_mode; return 0; }
int cublasSetMathMode(void *handle, int mode) { math_mode = mode; return 0; }
static int multiply(void) { note("launch", math_mode == 3 ? "product in tf32" : "product in fp32"); return 0; }
int cublasSgemm_v2(void) { return multiply(); }
int cublasSgemmBatched(void) { return multiply(); }
int cublasSgemmStridedBatched(void) { return multiply(); }

#define ANSWERS(name, number) int name(int *answer) { *answer = number; return 0; }
ANSWERS(cudaGetDeviceCount, 1) ANSWERS(cuDeviceGetCount, 1) ANSWERS(cudaGetDevice, 0) ANSWERS(cuDeviceGet, 0)
ANSWERS(cudaDriverGetVersion, 13000) ANSWERS(cuDriverGetVersion, 13000) ANSWERS(cudaRuntimeGetVersion, 13000)
int cudaStreamIsCapturing(void *stream, int *status) { *status = 0; return 0; }
int cudaMemGetInfo(size_t *unused, size_t *total) { *unused = *total = 80ul << 30; return 0; }
int cudnnGetReductionWorkspaceSize(void *handle, void *how, void *from, void *to, size_t *size) { *size = 0; return 0; }
int cudnnGetReductionIndicesSize(void *handle, void *how, void *from, void *to, size_t *size) { *size = 0; return 0; }
size_t cudnnGetVersion(void) { return 91900; }
const char *cudaGetErrorName(void) { return "an error of the stand-in"; }
const char *cudaGetErrorString(void) { return cudaGetErrorName(); }

// The device has an H100's numbers. The keys are those of cudaDeviceAttr, and the offsets those in CUDA 13's cudaDeviceProp.
static const struct { int key, offset, value; } properties[] = {
	{1, 320, 1024}, {2, 324, 1024}, {3, 328, 1024}, {4, 332, 64},     // threads of a block
	{5, 336, 2147483647}, {6, 340, 65535}, {7, 344, 65535},           // blocks of a grid
	{8, 296, 49152}, {81, 624, 233472}, {97, 672, 232448},            // shared memory
	{10, 308, 32}, {16, 384, 132}, {39, 604, 2048}, {75, 360, 9}, {76, 364, 0},
};
#define EACH_PROPERTY for (size_t i = 0; i < sizeof properties / sizeof *properties; i++)

int cudaDeviceGetAttribute(int *value, int key) {
	*value = 0;
	EACH_PROPERTY if (properties[i].key == key) *value = properties[i].value;
	return 0;
}

int cuDeviceGetAttribute(int *value, int key) { return cudaDeviceGetAttribute(value, key); }
int cuDeviceGetName(char *name) { strcpy(name, "Stand-in"); return 0; }

int cudaGetDeviceProperties(char *all) {
	memset(all, 0, 1008);
	EACH_PROPERTY memcpy(all + properties[i].offset, &properties[i].value, sizeof(int));
	return cuDeviceGetName(all);
}
