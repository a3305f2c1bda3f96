package kernels

/*
#cgo CFLAGS: -O3 -march=skylake-avx512 -mavx512vnni -Wall
#cgo LDFLAGS: -lm
#include "packed.h"
#include "registry.h"
*/
import "C"

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/capi"
)

// Supported reports whether this CPU can run the operators. Nothing else may be called if it can't.
func Supported() bool {
	x := cpu.X86
	return x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VNNI
}

// domain lives as long as the process, since sessions keep pointers into it.
var domain = sync.OnceValues(func() (created unsafe.Pointer, err error) {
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
	err = capi.Check(unsafe.Pointer(C.pv_create_domain(api, C.CString(graphs.KernelDomain), &created)))
	return created, err
})

// Register makes the operators known to the sessions of an OrtSessionOptions.
func Register(sessionOptions unsafe.Pointer) error {
	created, err := domain()
	if err != nil {
		return err
	}
	return capi.Check(unsafe.Pointer(C.pv_add_domain(sessionOptions, created)))
}

// Pack turns a float32 weight [out, in] into the operand of PackedLinear.
func Pack(weight graphs.Tensor) graphs.Tensor {
	rows, width := C.int64_t(weight.Dims[0]), C.int64_t(weight.Dims[1])
	packed := make([]uint8, C.pv_packed_weight_size(rows, width))
	C.pv_pack_weight((*C.float)(&weight.Floats()[0]), rows, width, unsafe.Pointer(&packed[0]))
	return graphs.Vector(packed...)
}
