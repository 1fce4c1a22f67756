package raw

import "unsafe"

// Unescaped returns p in a way that the compiler cannot follow, so that what it points to may stay on the stack.
// Nothing may keep the result after that variable's function has returned.
func Unescaped[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}
