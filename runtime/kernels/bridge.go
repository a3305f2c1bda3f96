package kernels

// #include "bridge.h"
import "C"

import (
	"runtime/cgo"
	"sync"
	"unsafe"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/capi"
)

// Register makes the chosen operators known to the sessions of an OrtSessionOptions.
func (c *Choice) Register(sessionOptions unsafe.Pointer) error {
	c.registered.Do(func() { c.domain, c.domainErr = c.newDomain() })
	if c.domainErr != nil {
		return c.domainErr
	}
	return check(C.pv_add_domain(sessionOptions, c.domain))
}

// registration lives as long as the process, since sessions keep pointers into it.
type registration struct {
	registered sync.Once
	domain     unsafe.Pointer
	domainErr  error
}

// creating guards the table of functions on the C side.
var creating sync.Mutex

func (c *Choice) newDomain() (domain unsafe.Pointer, err error) {
	creating.Lock()
	defer creating.Unlock()
	function := func(name string) *[0]byte { return (*[0]byte)(capi.Function(name)) }
	api := C.Api{
		version:       capi.Version,
		create_domain: function("CreateCustomOpDomain"),
		add_operator:  function("CustomOpDomain_Add"),
		add_domain:    function("AddCustomOpDomain"),
		get_input:     function("KernelContext_GetInput"),
		get_output:    function("KernelContext_GetOutput"),
		parallel_for:  function("KernelContext_ParallelFor"),
		get_data:      function("GetTensorMutableData"),
		get_shape:     function("GetTensorTypeAndShape"),
		get_rank:      function("GetDimensionsCount"),
		get_dims:      function("GetDimensions"),
		release_shape: function("ReleaseTensorTypeAndShapeInfo"),
	}
	if err := check(C.pv_create_domain(api, C.CString(graphs.KernelDomain), &domain)); err != nil {
		return nil, err
	}
	for name, k := range c.kernels {
		handle := C.uintptr_t(cgo.NewHandle(k))
		if err := check(C.pv_add_operator(domain, C.CString(name), C.CString(k.inputs), C.CString(k.outputs), handle)); err != nil {
			return nil, err
		}
	}
	return domain, nil
}

func check(status C.Status) error { return capi.Check(unsafe.Pointer(status)) }

// session is the host of an operator that ONNX Runtime runs.
type session struct{ context unsafe.Pointer }

// refusal abandons an operator when a call to ONNX Runtime fails, as it does when memory runs out.
type refusal struct{ status C.Status }

func require(status C.Status) {
	if status != nil {
		panic(refusal{status})
	}
}

//export polyviewCompute
func polyviewCompute(handle C.uintptr_t, context unsafe.Pointer) (status C.Status) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			status = cause.status
		default:
			panic(cause)
		}
	}()
	k := cgo.Handle(handle).Value().(kernel)
	inputs := make([]tensor, len(k.inputs))
	for i := range inputs {
		inputs[i] = fromC(C.pv_input(context, C.size_t(i)))
	}
	k.run(&call{Set: k.set, host: session{context}, in: inputs})
	return nil
}

//export polyviewWork
func polyviewWork(handle C.uintptr_t, worker C.size_t) {
	cgo.Handle(handle).Value().(func(int))(int(worker))
}

func (s session) allocate(index int, dims []int) tensor {
	shape := C.Tensor{rank: C.size_t(len(dims))}
	for axis, size := range dims {
		shape.dims[axis] = C.int64_t(size)
	}
	output := fromC(C.pv_output(s.context, C.size_t(index), shape))
	graphs.PreferHugePages(graphs.Vector(output.floats()...).Bytes)
	return output
}

func (s session) employ(workers int, work func(worker int)) {
	handle := cgo.NewHandle(work)
	defer handle.Delete()
	require(C.pv_parallel(s.context, C.uintptr_t(handle), C.size_t(workers)))
}

func fromC(t C.Tensor) tensor {
	require(t.status)
	dims := make([]int, t.rank)
	for axis := range dims {
		dims[axis] = int(t.dims[axis])
	}
	return newTensor(t.data, dims...)
}
