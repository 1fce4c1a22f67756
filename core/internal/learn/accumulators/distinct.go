package accumulators

import (
	"math"
	"math/bits"

	"github.com/dgryski/go-farm"
)

const (
	registerBits = 12
	registers    = 1 << registerBits
)

// distinctSketch is a HyperLogLog. It takes no memory until it is used.
type distinctSketch []byte

func (s *distinctSketch) raise(register int, rank byte) {
	if *s == nil {
		*s = make([]byte, registers)
	}
	(*s)[register] = max((*s)[register], rank)
}

func (s *distinctSketch) add(value []byte) {
	hash := farm.Fingerprint64(value)
	// The lowest bits choose the register, and the rank is the place of the first 1 among the others.
	rank := bits.LeadingZeros64(hash|(registers-1)) + 1
	s.raise(int(hash%registers), byte(rank))
}

func (s *distinctSketch) merge(other []byte) {
	for register, rank := range other {
		s.raise(register, rank)
	}
}

// estimate is Ertl's improved estimator (arXiv:1702.01284), which needs no table
// of corrections and no logarithm.
func (s distinctSketch) estimate() int64 {
	empty := 0.0
	denominator := 0.0
	for _, rank := range s {
		if rank == 0 {
			empty++
		} else {
			denominator += math.Ldexp(1, -int(rank))
		}
	}
	// The paper's series for the empty registers follows. The conversions keep a compiler from fusing operations.
	x := float64(empty / registers)
	denominator += empty
	for weight := float64(registers); weight < 1<<40; weight *= 2 {
		x = float64(x * x)
		denominator += float64(x * weight)
	}
	return int64(min(math.Floor(registers*registers/(2*math.Ln2)/denominator+0.5), maxCount))
}
