package training

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/edsrzf/mmap-go"
	"github.com/nlpodyssey/safetensors"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
)

const stateVersion = 3

// The keys of a state file's metadata.
const versionKey, stepKey, checksumKey = "format_version", "step", "crc32c"

// ErrDamagedState means that a state file is not as it was written.
var ErrDamagedState = errors.New("the training state is damaged")

// State is all that a run needs to go on. The batches, the schedule and the dropout masks
// are functions of the seed and the step, so they have no state of their own.
type State struct {
	// Step counts the finished steps.
	Step int
	// Tensors are float32 or bytes. The caller may add its own.
	Tensors graphs.Tensors

	version int
	mapped  mmap.MMap
}

// Write replaces the file at path, atomically.
func (s *State) Write(path string) error {
	views := map[string]safetensors.TensorView{}
	for name, tensor := range s.Tensors {
		kind := safetensors.F32
		if tensor.Type == graphs.Uint8 {
			kind = safetensors.U8
		}
		view, err := safetensors.NewTensorView(kind, graphs.Convert[uint64](tensor.Dims), tensor.Bytes)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		views[name] = view
	}
	metadata := map[string]string{versionKey: strconv.Itoa(stateVersion), stepKey: strconv.Itoa(s.Step), checksumKey: s.checksum()}
	return checkpoint.WriteWith(path, func(file *os.File) error { return safetensors.SerializeToWriter(views, metadata, file) })
}

// OpenState maps and verifies a state file. Its tensors are bytes, and valid until Close.
func OpenState(path string) (_ *State, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // the mapping outlives it
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		return nil, ErrDamagedState
	}
	s := &State{Tensors: graphs.Tensors{}}
	s.mapped, err = mmap.Map(file, mmap.RDONLY, 0)
	if err == nil {
		err = s.parse()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

func (s *State) parse() error {
	_, header, err := safetensors.ReadMetadata(s.mapped)
	if err != nil {
		return ErrDamagedState
	}
	metadata := header.Metadata()
	s.version, _ = strconv.Atoi(metadata[versionKey])
	if s.version > stateVersion {
		return fmt.Errorf("it has format version %d, and this polyview reads up to %d; upgrade it", s.version, stateVersion)
	}
	stored, err := safetensors.Deserialize(s.mapped)
	if err != nil {
		return ErrDamagedState
	}
	for _, named := range stored.Tensors() {
		s.Tensors[named.Name] = graphs.Vector(named.TensorView.Data()...)
	}
	s.Step, err = strconv.Atoi(metadata[stepKey])
	if err != nil || s.checksum() != metadata[checksumKey] {
		return ErrDamagedState
	}
	return nil
}

// checksum covers the step, and each tensor's name and content in the order of the names.
func (s *State) checksum() string {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, _ = sum.Write([]byte(strconv.Itoa(s.Step))) // a hash takes every write
	for _, name := range slices.Sorted(maps.Keys(s.Tensors)) {
		_, _ = sum.Write([]byte(name))
		_, _ = sum.Write(s.Tensors[name].Bytes)
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// Close unmaps the file. It may be called again.
func (s *State) Close() error {
	s.Tensors = nil
	if s.mapped == nil {
		return nil
	}
	return s.mapped.Unmap()
}
