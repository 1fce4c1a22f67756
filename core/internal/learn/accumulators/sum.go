package accumulators

import (
	"math"
	"math/bits"
)

// sum is an exact fixed-point number: limb i counts units of 2^(32*(first+i)). It spans
// only the limbs in use, and carries are put off, so an addition touches three words.
type sum struct {
	first   int
	limbs   []int64
	pending int // This counts the additions since the last carry.
}

const (
	limbBits = 32
	// mostPending is a number of additions that cannot overflow a limb.
	mostPending = 1 << 29
)

// reach returns the limbs from place on, of which there will be n at least.
func (s *sum) reach(place, n int) []int64 {
	if len(s.limbs) == 0 {
		s.first = place
	}
	end := s.first + len(s.limbs)
	if place < s.first || place+n > end {
		first := min(s.first, place)
		limbs := make([]int64, max(end, place+n)-first)
		copy(limbs[s.first-first:], s.limbs)
		s.first = first
		s.limbs = limbs
	}
	return s.limbs[place-s.first:]
}

// add adds sign * m * 2^exponent.
func (s *sum) add(sign int64, m uint64, exponent int) {
	// These divide by limbBits, rounding down even if the exponent is negative.
	place := exponent >> 5
	shift := uint(exponent & 31)
	at := place - s.first
	if at < 0 || at+3 > len(s.limbs) {
		s.reach(place, 3)
		at = place - s.first
	}
	limbs := s.limbs[at : at+3]
	high := m >> (limbBits - shift)
	limbs[0] += sign * int64(uint32(m<<shift))
	limbs[1] += sign * int64(uint32(high))
	limbs[2] += sign * int64(high>>limbBits)
	s.pending++
	if s.pending == mostPending {
		*s = s.carried()
	}
}

// addTimes adds sign * m * count * 2^exponent.
func (s *sum) addTimes(sign int64, m uint64, count int64, exponent int) {
	high, low := bits.Mul64(m, uint64(count))
	if low != 0 {
		s.add(sign, low, exponent)
	}
	if high != 0 {
		s.add(sign, high, exponent+64)
	}
}

// addProduct adds sign * a * b, for carried a and b.
func (s *sum) addProduct(sign int64, a, b sum) {
	for i, x := range a.limbs {
		for j, y := range b.limbs {
			s.add(sign*signOf(x)*signOf(y), sizeOf(x)*sizeOf(y), limbBits*(a.first+i+b.first+j))
		}
	}
}

// carried returns the one form of the number whose limbs fit 32 bits, all
// have its sign, and neither start nor end with 0.
func (s *sum) carried() sum {
	limbs := make([]int64, len(s.limbs)+1)
	// The number is first taken to be positive. If a borrow is left at the top, it is negative, and is carried again.
	for sign := int64(1); ; sign = -1 {
		carry := int64(0)
		for i := range limbs {
			if i < len(s.limbs) {
				carry += sign * s.limbs[i]
			}
			limbs[i] = sign * int64(uint32(carry))
			carry >>= limbBits
		}
		if carry == 0 {
			break
		}
	}
	for len(limbs) > 0 && limbs[len(limbs)-1] == 0 {
		limbs = limbs[:len(limbs)-1]
	}
	for i, limb := range limbs {
		if limb != 0 {
			return sum{first: s.first + i, limbs: limbs[i:]}
		}
	}
	return sum{}
}

// whole returns an integer as a carried sum.
func whole(n int64) sum {
	s := sum{limbs: []int64{n}}
	return s.carried()
}

// over divides by each of the divisors, and returns the nearest fraction * 2^exponent.
func (s *sum) over(divisors ...int64) (fraction float64, exponent int) {
	q := s.carried()
	if len(q.limbs) == 0 {
		return 0, 0
	}
	sign := signOf(q.limbs[0])
	inexact := uint64(0)
	q.reach(q.first-7, 0) // Seven more limbs at the bottom leave over 64 bits after two divisions.
	for i := range q.limbs {
		q.limbs[i] *= sign
	}
	for _, divisor := range divisors {
		var quotient, rest uint64
		for i := len(q.limbs) - 1; i >= 0; i-- {
			quotient, rest = bits.Div64(rest>>limbBits, rest<<limbBits|uint64(q.limbs[i]), uint64(divisor))
			q.limbs[i] = int64(quotient)
		}
		inexact |= rest
	}
	// The quotient's first 64 bits go into m.
	top := len(q.limbs) - 1
	for q.limbs[top] == 0 {
		top--
	}
	m := uint64(q.limbs[top])<<limbBits | uint64(q.limbs[top-1])
	next := uint64(q.limbs[top-2]) << limbBits
	shift := bits.LeadingZeros64(m)
	m = m<<shift | next>>(64-shift)
	inexact |= next << shift
	for _, limb := range q.limbs[:top-2] {
		inexact |= uint64(limb)
	}
	// The lowest bit stands for all that was cut off, so that the conversion rounds once.
	halved := int64(m>>1 | m&1 | min(inexact, 1))
	return float64(sign) * float64(halved), limbBits*(q.first+top-1) - shift + 1
}

// lowestLimb is below the square of the smallest float64.
const lowestLimb = -72

func (s *sum) appendState(dst []byte) []byte {
	c := s.carried()
	dst = AppendUint(dst, uint64(c.first-lowestLimb))
	dst = AppendUint(dst, uint64(len(c.limbs)))
	for _, limb := range c.limbs {
		dst = AppendUint(dst, uint64(limb<<1^limb>>63)) // Zigzag coding moves the sign to the lowest bit.
	}
	return dst
}

func readSum(r *Reader) sum {
	const mostLimbs = -2 * lowestLimb
	var s sum
	s.first = int(r.Count(mostLimbs)) + lowestLimb
	s.limbs = make([]int64, r.Count(mostLimbs))
	for i := range s.limbs {
		n := r.Count(2 * math.MaxUint32)
		s.limbs[i] = n>>1 ^ -(n & 1) // This undoes the zigzag coding.
	}
	return s
}
