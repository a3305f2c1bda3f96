package runtime

/*
#if defined(__SSE__)
#include <xmmintrin.h>
static unsigned flush_denormals(void) {
	unsigned before = _mm_getcsr();
	_mm_setcsr(before | 0x8040); // flush to zero, and read denormals as zero
	return before;
}
static void restore_mode(unsigned before) { _mm_setcsr(before); }
#else
static unsigned flush_denormals(void) { return 0; }
static void restore_mode(unsigned before) {}
#endif
*/
import "C"

import goruntime "runtime"

// WithoutDenormals runs work on one thread that treats denormal numbers as zero. On x86
// they are very slow, and an optimizer's moments decay into them. ONNX Runtime sets this
// mode on its own threads, but the caller's thread does a share of every operator.
func WithoutDenormals(work func() error) error {
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	before := C.flush_denormals()
	defer C.restore_mode(before)
	return work()
}
