package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sys/cpu"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/capi"
	"github.com/polyview/polyview/runtime/kernels"
)

// KernelsVariable holds polyview's own operators to an instruction set or a slower one: avx512,
// avxvnni or avx2. Set to "off", it keeps them out of all graphs.
const KernelsVariable = "POLYVIEW_KERNELS"

// Options say how a session runs.
type Options struct {
	Device Device
	// Threads is the number of threads for one run. Zero takes the cores that the process may use.
	Threads int
	// Standard keeps to ONNX Runtime's own operators, as on any device that lacks polyview's.
	Standard bool
	// Kernels, if set, takes the place of KernelsVariable.
	Kernels string
	// LikeGPU gives the CPU a GPU's graphs, with weights and optimizer state in the provider's own memory.
	LikeGPU bool
	// TensorFloat lets CUDA round the factors of float32 products to 10 bits.
	TensorFloat bool
	// Profile, if set, is the prefix of a file that receives ONNX Runtime's timing of every operator.
	Profile string

	// inOrder puts a session's work on a GPU behind that of all others with this setting.
	inOrder bool
}

// Target says how to compile a program for these options.
func (o Options) Target() graphs.Target {
	var target graphs.Target
	if choice, err := o.choice(); err == nil { // opening a session reports the error
		target = choice.Target()
	}
	target.Saturates = goruntime.GOARCH == "amd64" && !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI
	target.LooksUp, target.Threads = !o.isGPU(), o.Cores()
	target.GPU, target.CUDA = o.isGPU(), o.Device.CUDA
	return target
}

// InstructionSet names the set that polyview's own operators take, with any that had to step down from it, or is "off".
// Results in int8 differ a little between sets.
func (o Options) InstructionSet() (string, error) {
	choice, err := o.choice()
	if err != nil {
		return "", err
	}
	return choice.String(), nil
}

func (o Options) choice() (*kernels.Choice, error) {
	if o.isGPU() || o.Standard {
		return kernels.Choose(kernels.Off)
	}
	choice, err := kernels.Choose(cmp.Or(o.Kernels, os.Getenv(KernelsVariable)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", KernelsVariable, err)
	}
	return choice, nil
}

// Cores returns the number of threads of a run. It asks Go, whose count respects a container's limit.
func (o Options) Cores() int { return cmp.Or(o.Threads, goruntime.GOMAXPROCS(0)) }

func (o Options) isGPU() bool { return o.LikeGPU || o.Device.CUDA }

// profiledAs keeps a second session's profile apart.
func (o Options) profiledAs(name string) Options {
	if o.Profile != "" {
		o.Profile += "-" + name
	}
	return o
}

func (o Options) settings() (*ort.SessionOptions, error) {
	choice, err := o.choice()
	if err != nil {
		return nil, err
	}
	settings, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		settings.SetIntraOpNumThreads(o.Cores()),
		// Between runs the cores have other work.
		settings.AddSessionConfigEntry("session.force_spinning_stop", "1"),
		// Batches differ in shape, so a plan of the memory for each would only pile up.
		settings.SetMemPattern(false),
		settings.AddSessionConfigEntry("session.set_denormal_as_zero", "1"),
		o.appendProvider(settings),
	)
	if o.Target().Kernels {
		err = errors.Join(err, choice.Register(capi.Handle(settings)))
	}
	if o.Profile != "" {
		err = errors.Join(err, settings.EnableProfiling(o.Profile))
	}
	if err != nil {
		return nil, errors.Join(err, settings.Destroy())
	}
	return settings, nil
}
