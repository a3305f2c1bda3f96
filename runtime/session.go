package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
)

// Session runs one program. Runs may be concurrent.
type Session struct {
	inputs, outputs []string // of each run
	lookups         map[string]graphs.Lookup
	session         *ort.DynamicAdvancedSession
	resident        []ort.Value     // come before the inputs
	written         []ort.Value     // come before the outputs
	runs            *ort.RunOptions // nil for the defaults
	memory          memory          // nil if it belongs to a trainer
	stagings        *stagings       // for CUDA
}

// Open prepares a program that was compiled for the options' target, loading the library on first need.
// On the CPU it reads the resident tensors where they lie; another device gets a copy.
func Open(ctx context.Context, program graphs.Program, options Options) (*Session, error) {
	memory, err := openMemory(ctx, options)
	if err != nil {
		return nil, err
	}
	s, err := openIn(memory, program, options, nil)
	if err != nil {
		return nil, errors.Join(err, memory.close())
	}
	s.memory = memory
	if options.Device.CUDA {
		s.stagings = &stagings{device: options.Device}
	}
	return s, nil
}

// opening lets one session open at a time. ONNX Runtime looks for the domain of our operators and adds it in two steps,
// so of two first sessions one could fail.
var opening sync.Mutex

// openIn takes the place of some inputs that stay, and of the outputs that every run writes in place.
func openIn(memory memory, program graphs.Program, options Options, placed map[string]ort.Value) (_ *Session, err error) {
	if program.Err != nil {
		return nil, program.Err
	}
	s := &Session{lookups: program.Lookups}
	resident := slices.Sorted(maps.Keys(program.Resident))
	for _, name := range program.Inputs {
		if placed[name] != nil {
			resident = append(resident, name)
		} else {
			s.inputs = append(s.inputs, name)
		}
	}
	for _, name := range resident {
		value := placed[name]
		if value == nil {
			if value, err = keep(memory, program.Resident[name]); err != nil {
				return nil, fmt.Errorf("tensor %s: %w", name, err)
			}
		}
		s.resident = append(s.resident, value)
	}
	var written []string
	for _, name := range program.Outputs {
		if value := placed[name]; value != nil {
			written, s.written = append(written, name), append(s.written, value)
		} else {
			s.outputs = append(s.outputs, name)
		}
	}

	settings, err := options.settings()
	if err != nil {
		return nil, err
	}
	defer func() { _ = settings.Destroy() }()
	if program.ExternalDir != "" {
		if err := settings.AddSessionConfigEntry("session.model_external_initializers_file_folder_path", program.ExternalDir); err != nil {
			return nil, err
		}
	}
	opening.Lock()
	defer opening.Unlock()
	return s, WithoutDenormals(func() (err error) {
		s.session, err = ort.NewDynamicAdvancedSessionWithONNXData(program.ONNX, append(resident, s.inputs...), append(written, s.outputs...), settings)
		return err
	})
}

// stopWaiting lets a run return once its work is queued on the device. All its outputs must be written there.
func (s *Session) stopWaiting() (err error) {
	s.runs, err = ort.NewRunOptions()
	if err != nil {
		return err
	}
	return s.runs.AddRunConfigEntry("disable_synchronize_execution_providers", "1")
}

// Run computes the program's outputs, which must be float32. Inputs that the program doesn't use are ignored.
func (s *Session) Run(inputs graphs.Tensors) (graphs.Tensors, error) { return s.RunInto(inputs, nil) }

// RunInto is Run that writes some outputs, of any type, into the given tensors, and returns the others.
func (s *Session) RunInto(inputs, into graphs.Tensors) (others graphs.Tensors, err error) {
	err = s.stagings.run(s, into, func(staged graphs.Tensors) (err error) {
		others, err = s.runInto(inputs, staged)
		return err
	})
	return others, err
}

func (s *Session) runInto(inputs, into graphs.Tensors) (graphs.Tensors, error) {
	inputs, err := s.lookUp(inputs)
	if err != nil {
		return nil, err
	}
	fed, err := wrapAll(inputs, s.inputs)
	if err != nil {
		return nil, err
	}
	defer destroyAll(fed)

	outputs := make([]ort.Value, len(s.written)+len(s.outputs))
	onHost := outputs[copy(outputs, s.written):] // the runtime allocates those that stay nil
	defer destroyAll(onHost)
	for i, name := range s.outputs {
		if tensor, given := into[name]; given {
			value, err := wrap(tensor)
			if err != nil {
				return nil, fmt.Errorf("output %s: %w", name, err)
			}
			onHost[i] = value
		}
	}
	if err := s.run(fed, outputs); err != nil {
		return nil, err
	}
	results := graphs.Tensors{}
	for i, name := range s.outputs {
		if _, given := into[name]; given {
			continue
		}
		if results[name], err = unwrap(onHost[i]); err != nil {
			return nil, fmt.Errorf("output %s: %w", name, err)
		}
	}
	return results, nil
}

// lookUp returns the inputs with the rows that they need of each stored table.
func (s *Session) lookUp(inputs graphs.Tensors) (graphs.Tensors, error) {
	all := graphs.Tensors{}
	maps.Copy(all, inputs)
	for name, lookup := range s.lookups {
		rows, err := lookup.Rows(inputs)
		if err != nil {
			return nil, err
		}
		all[name] = rows
	}
	return all, nil
}

func (s *Session) run(fed, outputs []ort.Value) error {
	return WithoutDenormals(func() error { return s.session.RunWithOptions(slices.Concat(s.resident, fed), outputs, s.runs) })
}

// Close frees the session's memory. The program's tensors stay valid. A nil session has none.
func (s *Session) Close() (err error) {
	if s == nil {
		return nil
	}
	err = s.stagings.close()
	if s.session != nil {
		err = errors.Join(err, s.session.Destroy())
	}
	if s.runs != nil {
		err = errors.Join(err, s.runs.Destroy())
	}
	if s.memory != nil {
		err = errors.Join(err, s.memory.close())
	}
	*s = Session{}
	trimHeap()
	return err
}
