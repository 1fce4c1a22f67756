package forest

import "unsafe"

// at returns &s[i] without a bounds check, which would double the work of the kernels' inner loops.
// The caller must know that i is in range. Every such index was made by [Read] or from what it checked.
func at[T any](s []T, i int32) *T {
	var element T
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(element)))
}
