package runtime

import (
	"errors"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/capi"
)

// stagingBytes holds the inputs of an ordinary step several times over, or the outputs of a frozen batch.
const stagingBytes = 32 << 20

// staging is pinned memory of the host. CUDA only queues a copy from there, while a large
// one from ordinary memory waits for all earlier work, such as the last step's update.
type staging struct {
	allocator *ort.Allocator
	buffer    *capi.Buffer
}

// openStaging takes a session on that GPU, which must outlive it.
func openStaging(owner *Session, device Device) (*staging, error) {
	allocator, err := owner.allocator("CudaPinned", device, ort.MemTypeCPUOutput)
	if err != nil {
		return nil, err
	}
	buffer, err := capi.Allocate(capi.Handle(allocator), stagingBytes)
	if err != nil {
		return nil, errors.Join(err, allocator.Destroy())
	}
	return &staging{allocator, buffer}, nil
}

// stage returns the inputs, with copies of those that fit. They last until the next call. A nil staging copies none.
func (s *staging) stage(inputs graphs.Tensors) graphs.Tensors {
	if s == nil {
		return inputs
	}
	staged := s.place(inputs)
	for name, tensor := range inputs {
		copy(staged[name].Bytes, tensor.Bytes)
	}
	return staged
}

// place returns the tensors, with room in the buffer for those that fit.
func (s *staging) place(tensors graphs.Tensors) graphs.Tensors {
	placed, free := graphs.Tensors{}, s.buffer.Bytes()
	for name, tensor := range tensors {
		if size := aligned(len(tensor.Bytes)); size <= len(free) {
			tensor.Bytes, free = free[:len(tensor.Bytes)], free[size:]
		}
		placed[name] = tensor
	}
	return placed
}

func (s *staging) close() error {
	if s == nil {
		return nil
	}
	s.buffer.Free()
	return s.allocator.Destroy()
}

// stagings lends one to each of a session's runs at a time. A run that writes to ordinary memory holds up the others' copies.
type stagings struct {
	device  Device
	lending sync.Mutex
	idle    []*staging
}

// run calls use with stand-ins for the outputs, and then copies from those. Nil stagings pass on the outputs themselves.
func (p *stagings) run(owner *Session, outputs graphs.Tensors, use func(staged graphs.Tensors) error) error {
	if p == nil || len(outputs) == 0 {
		return use(outputs)
	}
	s, err := p.take(owner)
	if err != nil {
		return err
	}
	defer p.giveBack(s)
	staged := s.place(outputs)
	if err := use(staged); err != nil {
		return err
	}
	for name, tensor := range outputs {
		copy(tensor.Bytes, staged[name].Bytes)
	}
	return nil
}

func (p *stagings) take(owner *Session) (s *staging, _ error) {
	p.lending.Lock()
	defer p.lending.Unlock()
	if len(p.idle) == 0 {
		return openStaging(owner, p.device)
	}
	s, p.idle = p.idle[0], p.idle[1:]
	return s, nil
}

func (p *stagings) giveBack(s *staging) {
	p.lending.Lock()
	defer p.lending.Unlock()
	p.idle = append(p.idle, s)
}

func (p *stagings) close() (err error) {
	for i := 0; p != nil && i < len(p.idle); i++ {
		err = errors.Join(err, p.idle[i].close())
	}
	return err
}
