package decode

import "github.com/skewless/skewless/internal/raw"

// Text is searched eight bytes at a time. A test marks the top bit of each byte that passes.
const (
	ones = 0x0101010101010101
	tops = 0x80 * ones
)

// wordAt reads eight bytes, which the caller knows to be there.
func wordAt(data []byte, at int) uint64 { return *raw.AtAs[uint64](data, at) }

// below marks the bytes that are less than n, which is at most 0x80. Adding 0x80-n to the
// low seven bits of a byte reaches its top bit if they are n or more, and cannot carry further.
func below(word, n uint64) uint64 { return ^(word&^tops + (0x80-n)*ones | word) & tops }

// quotesAndControls marks '"' and the bytes below ' '. Flipping one bit puts the quote right after those.
func quotesAndControls(word uint64) uint64 { return below(word^2*ones, 0x21) }

// gather packs a word's marks into its lowest eight bits. The multiplier shifts each mark to its own bit of the top byte.
func gather(marks uint64) uint64 { return marks * 0x0002040810204081 >> 56 }

// flag returns 1 for true and 0 for false. It compiles to no branch.
func flag(b bool) int {
	n := 0
	if b {
		n = 1
	}
	return n
}
