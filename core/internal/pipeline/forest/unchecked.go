package forest

import "unsafe"

// at returns &s[i] without a bounds check, which would double the work of the kernels' inner loops.
// The caller must know that i is in range. Every such index was made by [Read] or from what it checked.
func at[T any](s []T, i int32) *T {
	var element T
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(element)))
}

// wordAt returns the eight bytes from index i on, which the caller must know to be in range.
// WebAssembly's encoding/binary would read them one at a time.
func wordAt(bytes []byte, i int32) uint64 { return *(*uint64)(unsafe.Pointer(at(bytes, i))) }

// halves views a set as its first 128 rows and its last, each of which fits a vector register.
func (s *rowSet) halves() *[2]pair { return (*[2]pair)(unsafe.Pointer(s)) }
