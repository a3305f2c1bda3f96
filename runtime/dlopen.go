package runtime

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
*/
import "C"

import (
	"errors"
	goruntime "runtime"
	"unsafe"
)

// sharedLibrary stays loaded until the process ends.
type sharedLibrary struct{ handle unsafe.Pointer }

func openSharedLibrary(name string) (sharedLibrary, error) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	goruntime.LockOSThread() // dlerror answers for its own thread
	defer goruntime.UnlockOSThread()
	handle := C.dlopen(cName, C.RTLD_LAZY|C.RTLD_LOCAL)
	if handle == nil {
		return sharedLibrary{}, errors.New(C.GoString(C.dlerror()))
	}
	return sharedLibrary{handle}, nil
}

// Symbol loads a library for good, out of sight of all others, and returns the address of
// one of its symbols, or nil if it has none of that name.
func Symbol(library, name string) (unsafe.Pointer, error) {
	opened, err := openSharedLibrary(library)
	if err != nil {
		return nil, err
	}
	return opened.symbol(name), nil
}

// symbol returns nil if the library has none of that name.
func (l sharedLibrary) symbol(name string) unsafe.Pointer {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	return C.dlsym(l.handle, cName)
}
