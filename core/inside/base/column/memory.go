package column

import (
	"math"
	"runtime"
	"unsafe"
)

// Resize sets the length of *s to n and returns it. What it holds is left over from earlier use.
func Resize[T any](s *[]T, n int) []T {
	if cap(*s) < n {
		*s = make([]T, n, n+min(n/4, max(n/32, 1<<16))) // A long slice gets less room to spare, which would be megabytes.
	}
	*s = (*s)[:n]
	return *s
}

// Cast views a slice's memory as elements of another type. Neither type may hold pointers.
func Cast[To, From any](s []From) []To {
	// unsafe.Slice would check for overflow, which in WebAssembly is a call.
	header := (*sliceHeader)(unsafe.Pointer(&s))
	header.length = header.length * unsafe.Sizeof(*new(From)) / unsafe.Sizeof(*new(To))
	header.capacity = header.length
	return *(*[]To)(unsafe.Pointer(header))
}

type sliceHeader struct {
	data             unsafe.Pointer
	length, capacity uintptr
}

// View returns bytes as a string without a copy. It is valid while they stay unchanged.
func View(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// ViewBytes returns a string's bytes without a copy. They must not be changed.
func ViewBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Equal compares bytes eight at a time, and reads none outside the slices. The runtime's comparison, in WebAssembly, takes one at a time.
func Equal(a, b []byte) bool {
	if len(a) != len(b) || len(a) < 8 || runtime.GOARCH != "wasm" {
		return string(a) == string(b)
	}
	p := unsafe.Pointer(&a[0])
	q := unsafe.Pointer(&b[0])
	last := len(a) - 8
	for at := 0; at < last; at += 8 {
		if *(*uint64)(unsafe.Add(p, at)) != *(*uint64)(unsafe.Add(q, at)) {
			return false
		}
	}
	return *(*uint64)(unsafe.Add(p, last)) == *(*uint64)(unsafe.Add(q, last))
}

// NaN32 is the one float32 NaN that leaves a pipeline: processors disagree on the bits of a computed one.
func NaN32() float32 { return math.Float32frombits(0x7fc00000) }

// NaN64 is the one float64 NaN that leaves a pipeline.
func NaN64() float64 { return math.Float64frombits(0x7ff8000000000000) }
