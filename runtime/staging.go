package runtime

import (
	"errors"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/capi"
)

// stagingBytes holds the inputs of an ordinary step several times over.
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
	staged, free := graphs.Tensors{}, s.buffer.Bytes()
	for name, tensor := range inputs {
		if size := aligned(len(tensor.Bytes)); size <= len(free) {
			tensor.Bytes, free = free[:copy(free, tensor.Bytes)], free[size:]
		}
		staged[name] = tensor
	}
	return staged
}

func (s *staging) close() error {
	if s == nil {
		return nil
	}
	s.buffer.Free()
	return s.allocator.Destroy()
}
