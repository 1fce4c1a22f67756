package decode

import "unsafe"

// Text is searched eight bytes at a time. A test marks the top bit of each byte that passes.
const (
	ones = 0x0101010101010101
	tops = 0x80 * ones
)

// wordAt reads eight bytes, which the caller knows to be there.
func wordAt(data []byte, at int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), at))
}

// below marks the bytes that are less than n, which is at most 0x80.
func below(word, n uint64) uint64 { return ^(word&^tops + (0x80-n)*ones | word) & tops }

// quotesAndControls marks '"' and the bytes below ' '. Flipping one bit puts the quote right after those.
func quotesAndControls(word uint64) uint64 { return below(word^2*ones, 0x21) }

// gather packs a word's marks into its lowest eight bits.
func gather(marks uint64) uint64 { return marks * 0x0002040810204081 >> 56 }

// flag compiles to no branch.
func flag(b bool) int {
	n := 0
	if b {
		n = 1
	}
	return n
}
