package runtime

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/polyview/polyview/runtime/install"
	"github.com/polyview/polyview/runtime/kernels"
)

// Device is where sessions run. The zero value is the CPU.
type Device struct {
	CUDA bool
	// Index counts the GPUs that CUDA_VISIBLE_DEVICES leaves to the process.
	Index int
}

// ErrNoGPU marks Select's error when the fault lies with the machine's GPU or driver, not with ONNX Runtime.
var ErrNoGPU = errors.New("no usable GPU was found here")

func (d Device) String() string {
	if d.CUDA {
		return "cuda:" + strconv.Itoa(d.Index)
	}
	return "cpu"
}

// CheckDevice accepts auto, cpu, cuda and cuda:N. The empty name means auto.
func CheckDevice(name string) error {
	_, err := NamedDevice(name)
	return err
}

// NamedDevice returns the device of that name, without trying it. For auto it is the CPU.
func NamedDevice(name string) (Device, error) {
	switch name {
	case "", "auto", "cpu":
		return Device{}, nil
	case "cuda":
		return Device{CUDA: true}, nil
	}
	digits, isCUDA := strings.CutPrefix(name, "cuda:")
	index, err := strconv.ParseUint(digits, 10, 16)
	if !isCUDA || err != nil {
		return Device{}, fmt.Errorf("there is no device %q; choose auto, cpu, cuda or cuda:N", name)
	}
	return Device{CUDA: true, Index: int(index)}, nil
}

// Select loads ONNX Runtime for the named device, and returns the device with words for the user.
//
// Auto takes the first GPU if it works with what is installed, and otherwise the CPU; the
// description then says why a GPU was passed over. Cuda fetches the GPU build if the machine
// can use it, and never falls back to the CPU. If notify is not nil, it is told of those long downloads.
func Select(ctx context.Context, name string, notify func(string)) (device Device, description string, err error) {
	device, err = NamedDevice(name)
	switch {
	case err != nil:
	case name == "" || name == "auto":
		device, description, err = selectAny(ctx)
	case device.CUDA:
		description, err = selectCUDA(ctx, device, notify)
	default:
		if _, err = Load(ctx); err == nil {
			description, err = describeCPU()
		}
	}
	if err != nil {
		return Device{}, "", err
	}
	return device, description, nil
}

func describeCPU() (string, error) {
	set, err := Options{}.InstructionSet()
	if set == kernels.Off {
		return "cpu, standard operators", err
	}
	return "cpu, " + set, err
}

func selectAny(ctx context.Context) (Device, string, error) {
	library, err := Load(ctx)
	if err != nil {
		return Device{}, "", err
	}
	cpu, err := describeCPU()
	if err != nil {
		return Device{}, "", err
	}
	first := Device{CUDA: true}
	found, err := usableGPU(first)
	if errors.Is(err, errNoDriver) || errors.Is(err, errNoDevice) {
		return Device{}, cpu, nil
	}
	var description string
	if err == nil {
		description, err = start(ctx, library, first, found)
	}
	if err != nil {
		return Device{}, fmt.Sprintf("%s (the GPU is not used: %v)", cpu, err), nil
	}
	return first, description, nil
}

func selectCUDA(ctx context.Context, device Device, notify func(string)) (string, error) {
	found, err := usableGPU(device)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrNoGPU, err)
	}
	if _, tooLate := loadedLibrary(); !tooLate {
		if err := fetchGPUBuild(ctx, notify); err != nil {
			return "", err
		}
	}
	library, err := Load(ctx)
	if err != nil {
		return "", err
	}
	return start(ctx, library, device, found)
}

// usableGPU holds only the pinned build to its needs; the user's own may be for an older CUDA.
func usableGPU(device Device) (gpu, error) {
	found, err := findGPU(device.Index)
	if err != nil || hasOwnLibrary() {
		return found, err
	}
	return found, found.checkPinnedBuild()
}

// InstallGPUBuild fetches it for the device. That may be absent, as on a cluster's login node, but not of a kind that the build can't run on.
func InstallGPUBuild(ctx context.Context, device Device, notify func(string)) error {
	found, err := findGPU(device.Index)
	if err == nil && !hasOwnLibrary() {
		if err := found.checkCapability(); err != nil {
			return fmt.Errorf("%w; to fetch the build for other machines, hide this GPU with CUDA_VISIBLE_DEVICES=", err)
		}
	}
	return fetchGPUBuild(ctx, notify)
}

func start(ctx context.Context, library Library, device Device, found gpu) (description string, err error) {
	if err := library.RequireCUDA(); err != nil {
		if hasOwnLibrary() {
			return "", err
		}
		return "", fmt.Errorf("%s needs the GPU build of ONNX Runtime, and the CPU build is loaded; "+
			"run `polyview setup --device cuda`", found.name)
	}
	if err := startProvider(ctx, library, device); err != nil {
		cause := strings.Join(strings.Fields(err.Error()), " ") // ONNX Runtime's messages span lines
		return "", fmt.Errorf("the CUDA provider of %s does not run on %s: %s", library.Path, found.name, cause)
	}
	collectAsUsual()
	return fmt.Sprintf("%s (%s)", device, found.name), nil
}

func hasOwnLibrary() bool {
	own, err := install.Own()
	return err != nil || own.Path != ""
}
