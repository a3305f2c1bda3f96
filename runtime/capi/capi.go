// Package capi reaches the parts of ONNX Runtime's C API that the Go binding leaves out.
//
// The API is a table of functions that only ever grows at its end, so a function's place
// in it is fixed. A test compares the places given here with the binding's header.
package capi

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>

typedef struct { void *const *(*get_api)(uint32_t version); } ApiBase;

static void *const *find_table(void *get_base, uint32_t version) { return ((const ApiBase *(*)(void))get_base)()->get_api(version); }
static const char *message_of(void *function, void *status) { return ((const char *(*)(void *))function)(status); }
static void release(void *function, void *object) { ((void (*)(void *))function)(object); }
*/
import "C"

import (
	"errors"
	"reflect"
	"runtime"
	"unsafe"
)

// Version is the oldest version of the API that has all the functions in use.
const Version = 17

var places = map[string]int{
	"GetErrorMessage":                2,
	"CreateCustomOpDomain":           26,
	"CustomOpDomain_Add":             27,
	"AddCustomOpDomain":              28,
	"CreateTensorAsOrtValue":         48,
	"CreateTensorWithDataAsOrtValue": 49,
	"GetTensorMutableData":           51,
	"GetDimensionsCount":             61,
	"GetDimensions":                  62,
	"GetTensorTypeAndShape":          65,
	"AllocatorGetInfo":               77,
	"KernelContext_GetInput":         90,
	"KernelContext_GetOutput":        91,
	"ReleaseStatus":                  93,
	"ReleaseValue":                   96,
	"ReleaseTensorTypeAndShapeInfo":  99,
	"KernelContext_ParallelFor":      274,
}

var table *unsafe.Pointer

// Attach finds the table of a library that the binding has loaded. It comes before all other calls.
func Attach(library string) error {
	symbol, err := Open(library)
	if err != nil {
		return err
	}
	table = C.find_table(symbol("OrtGetApiBase"), Version)
	if table == nil {
		return errors.New(library + " does not offer ONNX Runtime's C API")
	}
	return nil
}

// Open loads a library for good, out of sight of all others. symbol returns nil for a name that the library lacks.
func Open(library string) (symbol func(name string) unsafe.Pointer, err error) {
	runtime.LockOSThread() // dlerror answers for its own thread
	defer runtime.UnlockOSThread()
	handle := C.dlopen((*C.char)(Text(library)), C.RTLD_LAZY|C.RTLD_LOCAL)
	if handle == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	return func(name string) unsafe.Pointer { return C.dlsym(handle, (*C.char)(Text(name))) }, nil
}

// Text returns a C string that is valid for the length of one call.
func Text(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s + "\x00")) }

// Function returns the address of the function with this name in OrtApi.
func Function(name string) unsafe.Pointer {
	place, ok := places[name]
	if !ok {
		panic("capi: no place is known for " + name)
	}
	return unsafe.Slice(table, place+1)[place]
}

// Check turns the OrtStatus that a function returned into an error, and releases it.
func Check(status unsafe.Pointer) error {
	if status == nil {
		return nil
	}
	defer C.release(Function("ReleaseStatus"), status)
	return errors.New(C.GoString(C.message_of(Function("GetErrorMessage"), status)))
}

// Handle returns the C object behind a pointer to one of the binding's wrappers, each of
// which is a struct with that one private field.
func Handle(wrapper any) unsafe.Pointer {
	return reflect.ValueOf(wrapper).Elem().Field(0).UnsafePointer()
}
