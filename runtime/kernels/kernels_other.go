//go:build !amd64

package kernels

import (
	"errors"
	"unsafe"

	"github.com/polyview/polyview/graphs"
)

// Supported reports whether this CPU can run the operators.
func Supported() bool { return false }

// Register makes the operators known to the sessions of an OrtSessionOptions.
func Register(unsafe.Pointer) error { return errors.ErrUnsupported }

// Pack turns a float32 weight [out, in] into the operand of PackedLinear.
func Pack(graphs.Tensor) graphs.Tensor { panic(errors.ErrUnsupported) }
