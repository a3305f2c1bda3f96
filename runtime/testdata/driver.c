// A stand-in for NVIDIA's driver. The test defines STATUS, CUDA, COUNT and CAPABILITY.
#include <stdio.h>

int cuInit(unsigned flags) { return STATUS; }
int cuDriverGetVersion(int *version) { *version = CUDA; return 0; }
int cuDeviceGetCount(int *count) { *count = COUNT; return 0; }
int cuDeviceGet(int *device, int index) { *device = 100 + index; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "Model %d", device); return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
	*value = attribute == 75 ? CAPABILITY / 10 : CAPABILITY % 10;
	return attribute != 75 && attribute != 76;
}
