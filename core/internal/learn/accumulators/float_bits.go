package accumulators

import (
	"math"
	"math/bits"
)

// These describe the bits of a float64.
const (
	signBit      = 1 << 63
	fractionBits = 52
	infinityBits = 0x7ff << fractionBits
	// lastBitBias is what the stored exponent exceeds that of the fraction's last bit by.
	lastBitBias = 1023 + fractionBits
)

// exactIntegers is the size up to which a float64 holds every integer.
const exactIntegers = 1 << 53

// signOf returns -1 for a negative number, and else 1. The shift fills the word with the sign bit.
func signOf(n int64) int64 { return n>>63 | 1 }

// sizeOf returns a number without its sign.
func sizeOf(n int64) uint64 { return uint64(max(n, -n)) }

// split returns a finite x as sign * m * 2^exponent, with the least m.
func split(x float64) (sign int64, m uint64, exponent int) {
	b := math.Float64bits(x)
	stored := int((b & infinityBits) >> fractionBits)
	// The leading 1 is not stored. A subnormal number has none, and has the exponent of the least normal one.
	m = b&(1<<fractionBits-1) | uint64(min(stored, 1))<<fractionBits
	zeros := bits.TrailingZeros64(m)
	return signOf(int64(b)), m >> zeros, max(stored, 1) - lastBitBias + zeros
}

// orderedBits maps floats to unsigned numbers in the same order. It flips the sign
// bit of a positive float, and every bit of a negative one.
func orderedBits(x float64) uint64 {
	b := math.Float64bits(x)
	return b ^ (uint64(int64(b)>>63) | signBit)
}

// fromOrderedBits is the inverse of [orderedBits].
func fromOrderedBits(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(^int64(key)>>63) | signBit))
}

// withoutMinusZero turns -0 into 0.
func withoutMinusZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}
