package column

import (
	"math"
	"runtime"
	"unsafe"
)

// Equal compares bytes eight at a time, and reads none outside the slices. The runtime's comparison, in WebAssembly, takes one at a time.
// It does its own pointer arithmetic, since calls of raw.AtAs would make it too large to inline.
func Equal(a, b []byte) bool {
	if len(a) != len(b) || len(a) < 8 || runtime.GOARCH != "wasm" {
		return string(a) == string(b)
	}
	p := unsafe.Pointer(&a[0])
	q := unsafe.Pointer(&b[0])
	last := len(a) - 8 // The last word may overlap the one before it.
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
