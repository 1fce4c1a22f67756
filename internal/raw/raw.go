// Package raw views memory as another type without a copy. Each function states what its caller must keep to.
package raw

import (
	"strings"
	"unsafe"
)

// Cast views a slice's memory as elements of another type, leaving out a partial element at its end.
// Neither type may hold pointers, and the memory must be aligned for both.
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

// View returns bytes as a string. The bytes must not change while the string is in use.
func View(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// ViewBytes returns a string's bytes, which must not be changed.
func ViewBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Address returns where a slice starts. The caller keeps the slice alive for as long as the number is used.
func Address[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }

// OffsetIn returns where a part starts in the text that it was sliced from.
func OffsetIn(text, part string) int {
	return int(uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(text))))
}

// SizeOf returns the bytes that a value of a type takes. It is a constant wherever it is called.
func SizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// Word returns the eight bytes at a place in a text, in the processor's order. The text must have them: nothing is checked.
func Word(text string, at int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))
}

// Resize sets the length of *s to n and returns it. Its elements are left over from earlier use, so write each before reading it.
func Resize[T any](s *[]T, n int) []T {
	if cap(*s) < n {
		// A quarter is left to spare, but less in a long slice, where that would be megabytes.
		spare := min(n/4, max(n/32, 1<<16))
		*s = make([]T, n, n+spare)
	}
	*s = (*s)[:n]
	return *s
}

// Uncleared returns an empty slice with room for n bytes, each of which must be written before it is read.
// Clearing takes a fifth of a large transform, and a builder is the one way to get memory that the runtime has not cleared.
func Uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)[:0]
}
