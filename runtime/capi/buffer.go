package capi

/*
#include <stdint.h>
#include <stddef.h>

static void *allocate(void *function, void *allocator, int64_t size, void **value) {
	const int uint8 = 2;
	return ((void *(*)(void *, const int64_t *, size_t, int, void **))function)(allocator, &size, 1, uint8, value);
}
static void *get(void *function, void *object, void **result) { return ((void *(*)(void *, void **))function)(object, result); }
static void *wrap(void *function, void *info, void *base, size_t offset, size_t size, int64_t *dims, size_t rank, int type, void **value) {
	return ((void *(*)(void *, void *, size_t, const int64_t *, size_t, int, void **))function)(info, (char *)base + offset, size, dims, rank, type, value);
}
static void release_value(void *function, void *value) { ((void (*)(void *))function)(value); }
*/
import "C"

import "unsafe"

// Buffer is memory on an allocator's device. The host may be unable to read it.
type Buffer struct {
	owner, info, base unsafe.Pointer
	size              int
}

// Allocate takes size bytes, not cleared, from an OrtAllocator that outlives them.
func Allocate(allocator unsafe.Pointer, size int) (*Buffer, error) {
	b := &Buffer{size: size}
	err := Check(C.allocate(Function("CreateTensorAsOrtValue"), allocator, C.int64_t(size), &b.owner))
	if err != nil {
		return nil, err
	}
	err = Check(C.get(Function("GetTensorMutableData"), b.owner, &b.base))
	if err == nil {
		err = Check(C.get(Function("AllocatorGetInfo"), allocator, &b.info))
	}
	if err != nil {
		b.Free()
		return nil, err
	}
	return b, nil
}

// View returns an OrtValue for the tensor that starts offset bytes into the buffer. The
// runtime refuses one that runs past the end.
func (b *Buffer) View(offset, elementType int, dims []int64) (value unsafe.Pointer, err error) {
	err = Check(C.wrap(Function("CreateTensorWithDataAsOrtValue"), b.info, b.base, C.size_t(offset), C.size_t(b.size-offset),
		(*C.int64_t)(unsafe.SliceData(dims)), C.size_t(len(dims)), C.int(elementType), &value))
	return value, err
}

// Bytes returns memory that is the host's.
func (b *Buffer) Bytes() []byte { return unsafe.Slice((*byte)(b.base), b.size) }

// Free gives the memory back.
func (b *Buffer) Free() { ReleaseValue(b.owner) }

// ReleaseValue releases an OrtValue.
func ReleaseValue(value unsafe.Pointer) { C.release_value(Function("ReleaseValue"), value) }
