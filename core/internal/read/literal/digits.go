package literal

import "math"

// A number of up to eight bytes is read as one word, without a branch for each digit. Its first byte is the word's lowest.

// eachByte, times a byte, is a word with that byte in every place.
const eachByte = 0x0101010101010101

// powersOfTen has room for 32, so that a masked index needs no check.
var powersOfTen = [32]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// alignDigits turns the first size bytes of a word into digit values, behind leading zeros
// that fill the word. A minus sign becomes one more zero, and sets minus to 1.
func alignDigits(word, size uint64) (digits, minus uint64) {
	minus = flag(word&0xff == '-')
	// The exclusive or turns '0' to '9' into 0 to 9, and the shift drops the bytes after the number.
	return (word ^ '0'*eachByte) &^ (minus * 0xff) << ((64 - size*8) & 63), minus
}

// nonDigits sets the top bit of each byte that is above 9. Adding 0x76 to such a byte reaches that bit, if it does not have it already.
func nonDigits(word uint64) uint64 { return (word + 0x76*eachByte | word) & (0x80 * eachByte) }

// eightDigits returns the number that a word of digit values spells. Each multiplication
// joins neighbours: digits into pairs, pairs into fours, and fours into the whole.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// decimalBits returns the bits of the float that has those digits, of which some places follow the point.
// Both operands of the division are exact, so it is correctly rounded.
func decimalBits(digits, places, minus uint64) uint64 {
	return math.Float64bits(float64(int64(digits))/powersOfTen[places&31]) | minus<<63
}

// flag returns 1 for true and 0 for false. It compiles to no branch.
func flag(b bool) uint64 {
	var n uint64
	if b {
		n = 1
	}
	return n
}
