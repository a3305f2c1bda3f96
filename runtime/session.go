package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
)

// Options say how a session runs.
type Options struct {
	// Threads is the number of threads for one run. Zero takes the cores that the process may use.
	Threads int
	// Profile, if set, is the prefix of a file that receives ONNX Runtime's timing of every operator.
	Profile string
}

// threads asks Go, whose count respects a container's limit.
func (o Options) threads() int { return cmp.Or(o.Threads, goruntime.GOMAXPROCS(0)) }

// Session runs one program. Runs may be concurrent unless the program writes in place.
type Session struct {
	program  graphs.Program
	session  *ort.DynamicAdvancedSession
	resident []ort.Value // come before the program's inputs
	written  []ort.Value // come before its outputs
}

// Open prepares a program for running, loading the library on first need.
func Open(ctx context.Context, program graphs.Program, options Options) (*Session, error) {
	if _, err := Load(ctx); err != nil {
		return nil, err
	}
	settings, err := sessionSettings(options)
	if err != nil {
		return nil, err
	}
	defer func() { _ = settings.Destroy() }()

	s := &Session{program: program}
	residentNames, writtenNames := sortedNames(program.Resident), sortedNames(program.Written)
	if s.resident, err = wrapAll(program.Resident, residentNames); err != nil {
		return nil, err
	}
	if s.written, err = wrapAll(program.Written, writtenNames); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	err = withoutDenormals(func() (err error) {
		s.session, err = ort.NewDynamicAdvancedSessionWithONNXData(program.ONNX,
			append(residentNames, program.Inputs...), append(writtenNames, program.Outputs...), settings)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Run computes the program's outputs. Inputs that the program doesn't use are ignored.
func (s *Session) Run(inputs graphs.Tensors) (graphs.Tensors, error) {
	fed, err := wrapAll(inputs, s.program.Inputs)
	if err != nil {
		return nil, err
	}
	defer destroyAll(fed)

	outputs := make([]ort.Value, len(s.written)+len(s.program.Outputs))
	fresh := outputs[copy(outputs, s.written):] // the runtime allocates these
	defer destroyAll(fresh)
	if err := s.run(fed, outputs); err != nil {
		return nil, err
	}
	results := graphs.Tensors{}
	for i, name := range s.program.Outputs {
		if results[name], err = unwrap(fresh[i]); err != nil {
			return nil, fmt.Errorf("output %s: %w", name, err)
		}
	}
	return results, nil
}

// RunInto is Run with the memory for the outputs given.
func (s *Session) RunInto(inputs, outputs graphs.Tensors) error {
	fed, err := wrapAll(inputs, s.program.Inputs)
	if err != nil {
		return err
	}
	defer destroyAll(fed)
	given, err := wrapAll(outputs, s.program.Outputs)
	if err != nil {
		return err
	}
	defer destroyAll(given)
	return s.run(fed, slices.Concat(s.written, given))
}

func (s *Session) run(fed, outputs []ort.Value) error {
	return withoutDenormals(func() error { return s.session.Run(slices.Concat(s.resident, fed), outputs) })
}

// Close frees the session's memory. The program's tensors stay valid.
func (s *Session) Close() error {
	destroyAll(s.resident)
	destroyAll(s.written)
	session := s.session
	*s = Session{}
	if session == nil {
		return nil
	}
	return session.Destroy()
}

func sessionSettings(options Options) (*ort.SessionOptions, error) {
	settings, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		settings.SetIntraOpNumThreads(options.threads()),
		// Between runs the cores have other work.
		settings.AddSessionConfigEntry("session.force_spinning_stop", "1"),
		// Batches differ in shape, so a plan of the memory for each would only pile up.
		settings.SetMemPattern(false),
		settings.AddSessionConfigEntry("session.set_denormal_as_zero", "1"),
	)
	if options.Profile != "" {
		err = errors.Join(err, settings.EnableProfiling(options.Profile))
	}
	if err != nil {
		return nil, errors.Join(err, settings.Destroy())
	}
	return settings, nil
}
