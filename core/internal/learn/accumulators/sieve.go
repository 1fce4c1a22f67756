package accumulators

import (
	"math"

	"github.com/dgryski/go-farm"
)

// sieve is a count-min sketch of small counters: it never gives a value less than its count.
// Its counters are sums, so they do not depend on the order of the values.
type sieve []byte

const sieveSize = 1 << 23

func (s sieve) counters(value []byte) (a, b *byte) {
	hash := farm.Fingerprint64(value)
	return &s[hash%sieveSize], &s[hash>>32%sieveSize]
}

func raise(counter *byte, count int64) { *counter = byte(min(int64(*counter)+count, math.MaxUint8)) }

func (s *sieve) add(value []byte, count int64) {
	if *s == nil {
		*s = make([]byte, sieveSize)
	}
	a, b := s.counters(value)
	raise(a, count)
	raise(b, count)
}

func (s *sieve) merge(other []byte) {
	if *s == nil && len(other) > 0 {
		*s = make([]byte, sieveSize)
	}
	for i, count := range other {
		raise(&(*s)[i], int64(count))
	}
}

func (s sieve) mayReach(value []byte, count int64) bool {
	a, b := s.counters(value)
	return int64(min(*a, *b)) >= min(count, math.MaxUint8)
}
