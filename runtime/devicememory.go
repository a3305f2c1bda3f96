package runtime

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/capi"
)

// copyBytes bounds the device memory that a copy passes through.
const copyBytes = 16 << 20

// deviceMemory is a provider's own memory, which the host never touches directly: bytes
// go in and out through a graph that returns its input.
type deviceMemory struct {
	device    Device
	copier    *Session
	allocator *ort.Allocator
	buffers   []*capi.Buffer
	views     []ort.Value
}

type deviceRegion struct {
	memory *deviceMemory
	buffer *capi.Buffer
}

func openDeviceMemory(options Options) (_ memory, err error) {
	m, kind := &deviceMemory{device: options.Device}, "Cpu"
	if options.Device.CUDA {
		kind = "Cuda"
	}
	if m.copier, err = openIn(nil, graphs.Copy(), Options{Device: options.Device, Threads: 1, inOrder: options.inOrder}, nil); err != nil {
		return nil, err
	}
	if m.allocator, err = m.copier.allocator(kind, options.Device, ort.MemTypeDefault); err != nil {
		return nil, errors.Join(err, m.copier.Close())
	}
	return m, nil
}

// allocator returns the session's for one of the provider's kinds of memory. The session must outlive it.
func (s *Session) allocator(kind string, device Device, use ort.MemType) (*ort.Allocator, error) {
	info, err := ort.NewMemoryInfo(kind, ort.AllocatorTypeArena, device.Index, use)
	if err != nil {
		return nil, err
	}
	defer func() { _ = info.Destroy() }()
	return s.session.CreateAllocator(info)
}

func (m *deviceMemory) allocate(size int) (deviceRegion, error) {
	buffer, err := capi.Allocate(capi.Handle(m.allocator), size)
	if err != nil {
		return deviceRegion{}, fmt.Errorf("%v has no room for the model: %w", m.device, err)
	}
	m.buffers = append(m.buffers, buffer)
	return deviceRegion{m, buffer}, nil
}

func (m *deviceMemory) hold(content []byte) (region, error) {
	r, err := m.allocate(len(content))
	if err != nil {
		return nil, err
	}
	return r, r.write(0, content)
}

func (m *deviceMemory) zeros(size int) (region, error) {
	r, err := m.allocate(size)
	cleared := make([]byte, min(size, copyBytes))
	for offset := 0; offset < size && err == nil; offset += len(cleared) {
		err = r.write(offset, cleared[:min(len(cleared), size-offset)])
	}
	return r, err
}

func (m *deviceMemory) close() error {
	destroyAll(m.views)
	for _, buffer := range m.buffers {
		buffer.Free()
	}
	return errors.Join(m.allocator.Destroy(), m.copier.Close())
}

func (r deviceRegion) view(offset int, kind graphs.Type, dims ...int) (ort.Value, error) {
	handle, err := r.buffer.View(offset, int(kind), graphs.Convert[int64](dims))
	if err != nil {
		return nil, err
	}
	r.memory.views = append(r.memory.views, &deviceValue{handle: handle})
	return r.memory.views[len(r.memory.views)-1], nil
}

func (r deviceRegion) write(offset int, from []byte) error {
	return r.pair(offset, from, func(host, device []ort.Value) error { return r.memory.copier.run(host, device) })
}

func (r deviceRegion) read(offset int, into []byte) error {
	return r.pair(offset, into, func(host, device []ort.Value) error { return r.memory.copier.run(device, host) })
}

func (r deviceRegion) content(offset, size int) ([]byte, error) {
	copied := make([]byte, size)
	return copied, r.read(offset, copied)
}

// pair calls use on each piece of bytes, and on the same stretch of the region.
func (r deviceRegion) pair(offset int, bytes []byte, use func(host, device []ort.Value) error) error {
	for piece := range slices.Chunk(bytes, copyBytes) {
		host, err := wrap(graphs.Vector(piece...))
		if err != nil {
			return err
		}
		handle, err := r.buffer.View(offset, int(graphs.Uint8), []int64{int64(len(piece))})
		if err == nil {
			err = use([]ort.Value{host}, []ort.Value{&deviceValue{handle: handle}})
			capi.ReleaseValue(handle)
		}
		if err = errors.Join(err, host.Destroy()); err != nil {
			return err
		}
		offset += len(piece)
	}
	return nil
}

// deviceValue passes for one of the binding's tensors in a run, which asks only for its handle.
type deviceValue struct {
	ort.Value
	handle unsafe.Pointer
}

func (v *deviceValue) GetInternals() *ort.ValueInternalData {
	return (*ort.ValueInternalData)(unsafe.Pointer(&v.handle)) // a struct of that one pointer
}

func (v *deviceValue) Destroy() error {
	capi.ReleaseValue(v.handle)
	return nil
}
