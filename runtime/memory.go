package runtime

import (
	"context"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
)

// memory holds the tensors that outlast a run. Closing it frees all its regions and their views.
type memory interface {
	// hold returns a region with the given content. The host's is that very memory.
	hold(content []byte) (region, error)
	zeros(size int) (region, error)
	close() error
}

// region is a stretch of a memory. Offsets are in bytes.
type region interface {
	view(offset int, kind graphs.Type, dims ...int) (ort.Value, error)
	// content is the host's very memory, or a copy of a device's.
	content(offset, size int) ([]byte, error)
	write(offset int, from []byte) error
}

func openMemory(ctx context.Context, options Options) (memory, error) {
	if _, err := Load(ctx); err != nil {
		return nil, err
	}
	if options.isGPU() {
		return openDeviceMemory(options)
	}
	return &hostMemory{}, nil
}

func keep(m memory, tensor graphs.Tensor) (ort.Value, error) {
	held, err := m.hold(tensor.Bytes)
	if err != nil {
		return nil, err
	}
	return held.view(0, tensor.Type, tensor.Dims...)
}

// hostMemory is Go's own.
type hostMemory struct{ views []ort.Value }

type hostRegion struct {
	memory *hostMemory
	bytes  []byte
}

func (m *hostMemory) hold(content []byte) (region, error) { return hostRegion{m, content}, nil }
func (m *hostMemory) zeros(size int) (region, error) {
	return m.hold(graphs.Zeros(size / floatBytes).Bytes)
}

func (m *hostMemory) close() error {
	destroyAll(m.views)
	m.views = nil
	return nil
}

func (r hostRegion) content(offset, size int) ([]byte, error) { return r.bytes[offset:][:size], nil }

func (r hostRegion) write(offset int, from []byte) error {
	copy(r.bytes[offset:], from)
	return nil
}

func (r hostRegion) view(offset int, kind graphs.Type, dims ...int) (ort.Value, error) {
	value, err := wrap(graphs.Tensor{Type: kind, Dims: dims, Bytes: r.bytes[offset:]})
	if err == nil {
		r.memory.views = append(r.memory.views, value)
	}
	return value, err
}
