package runtime

/*
// The driver is opened at run time, so that polyview builds and starts without one.
// Each of its functions returns 0 for success; 500 is its code for an unknown symbol.
#define CALL(function, parameters, ...) (function ? ((int (*) parameters)function)(__VA_ARGS__) : 500)
static int cu_init(void *f) { return CALL(f, (unsigned), 0); }
static int cu_get_number(void *f, int *number) { return CALL(f, (int *), number); }
static int cu_get_device(void *f, int *device, int index) { return CALL(f, (int *, int), device, index); }
static int cu_get_name(void *f, char *name, int size, int device) { return CALL(f, (char *, int, int), name, size, device); }
static int cu_get_attribute(void *f, int *value, int which, int device) { return CALL(f, (int *, int, int), value, which, device); }
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/polyview/polyview/runtime/capi"
	"github.com/polyview/polyview/runtime/install"
)

// Numbers from cuda.h.
const (
	statusStubLibrary, statusNoDevice = 34, 100
	capabilityMajor, capabilityMinor  = 75, 76
)

var (
	driverLibrary = "libcuda.so.1"

	errNoDriver = errors.New("NVIDIA's driver is not installed")
	errNoDevice = errors.New("NVIDIA's driver shows no GPU to this process")
)

// gpu is what NVIDIA's driver says of one device.
type gpu struct {
	name       string
	capability int // 10 × major + minor
	driverCUDA int // the latest CUDA that the driver runs: 1000 × major + 10 × minor
}

// findGPU asks the driver about a device. It makes no context, so it takes none of the GPU's memory.
func findGPU(index int) (gpu, error) {
	symbol, err := capi.Open(driverLibrary)
	if err != nil {
		return gpu{}, errNoDriver
	}
	var version, count C.int
	switch status := cmp.Or(
		C.cu_init(symbol("cuInit")),
		C.cu_get_number(symbol("cuDriverGetVersion"), &version),
		C.cu_get_number(symbol("cuDeviceGetCount"), &count),
	); {
	case status == statusStubLibrary:
		return gpu{}, errNoDriver
	case status == statusNoDevice, status == 0 && count == 0:
		return gpu{}, errNoDevice
	case status != 0:
		return gpu{}, driverFailure(status)
	case index >= int(count):
		return gpu{}, fmt.Errorf("there is no cuda:%d; the last GPU is cuda:%d", index, count-1)
	}

	var device, major, minor C.int
	var name [256]C.char
	if status := C.cu_get_device(symbol("cuDeviceGet"), &device, C.int(index)); status != 0 {
		return gpu{}, driverFailure(status)
	}
	attribute := symbol("cuDeviceGetAttribute")
	if status := cmp.Or(
		C.cu_get_name(symbol("cuDeviceGetName"), &name[0], C.int(len(name)-1), device),
		C.cu_get_attribute(attribute, &major, capabilityMajor, device),
		C.cu_get_attribute(attribute, &minor, capabilityMinor, device),
	); status != 0 {
		return gpu{}, driverFailure(status)
	}
	return gpu{name: C.GoString(&name[0]), capability: int(10*major + minor), driverCUDA: int(version)}, nil
}

func driverFailure(status C.int) error {
	return fmt.Errorf("NVIDIA's driver failed with CUDA error %d; see whether `nvidia-smi` works", status)
}

// What the pinned GPU build asks of a machine.
const (
	neededCUDA   = 13_000 // as the driver counts: 1000 × major + 10 × minor
	neededDriver = 580
)

// checkCapability knows that the build has no code that a driver could compile for other GPUs.
// Its code for 8.0 serves all of 8.x, and that for 9.0 and 12.0 only those.
func (g gpu) checkCapability() error {
	if g.capability == 75 || g.capability/10 == 8 || g.capability == 90 || g.capability == 120 {
		return nil
	}
	return fmt.Errorf("%s has compute capability %.1f, and the GPU build has code only for 7.5, 8.x, 9.0 and 12.0; "+
		"%s, built for that GPU", g.name, float64(g.capability)/10, install.ManualRemedy)
}

// checkPinnedBuild says why the build that polyview fetches can't run on g, if it can't.
func (g gpu) checkPinnedBuild() error {
	if err := g.checkCapability(); err != nil {
		return err
	}
	if g.driverCUDA < neededCUDA {
		return fmt.Errorf("the driver of %s runs CUDA %d.%d, and the GPU build needs %d; update the driver to %d or later, or "+
			"%s, built for that CUDA", g.name, g.driverCUDA/1000, g.driverCUDA%1000/10, neededCUDA/1000, neededDriver, install.ManualRemedy)
	}
	return nil
}
