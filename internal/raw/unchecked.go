package raw

import "unsafe"

// The functions of this file are for hot loops, where a check of bounds costs more than the work. They are
// always inlined. Keep the slice in a local variable, so that the loop does not load its address again and again.

type integer interface {
	~int | ~int32 | ~int64 | ~uint | ~uint8 | ~uint32 | ~uint64
}

// At returns &s[i]. The index must be within the slice: nothing is checked.
func At[T any, I integer](s []T, i I) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(s[0])))
}

// AtAs views the memory from s[i] on as another type, so that *AtAs[uint64](text, i) is the eight bytes from i.
// All of that memory must be within the slice's capacity: nothing is checked. Neither type may hold pointers.
func AtAs[To, From any, I integer](s []From, i I) *To {
	return (*To)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(s[0])))
}

// As views a variable as another type, which must be no larger. Neither type may hold pointers.
func As[To, From any](p *From) *To { return (*To)(unsafe.Pointer(p)) }
