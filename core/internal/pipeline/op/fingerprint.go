package op

import (
	"math"
	"math/bits"
	"runtime"
	"strconv"

	farm "github.com/dgryski/go-farm"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// fingerprint returns FarmHash's Fingerprint64 of value i, taking an integer as its decimal text.
func fingerprint(c *column.Column, i int) uint64 {
	// The library's assembly only reads the digits, but does not declare that, so the compiler would move them to the heap.
	var digits [20]byte
	return farm.Fingerprint64(textOf(c, i, raw.Unescaped(&digits)[:0]))
}

// textOf returns a string, or writes an integer's decimal text into scratch.
func textOf(c *column.Column, i int, scratch []byte) []byte {
	switch c.Kind {
	case column.String:
		return c.Bytes(i)
	case column.Uint64:
		return strconv.AppendUint(scratch, uint64(c.I64[i]), 10)
	}
	return strconv.AppendInt(scratch, c.I64[i], 10)
}

// fingerprints sets dst[i] to the fingerprint of value i, modulo buckets unless that is 0.
func fingerprints(dst []int64, c *column.Column, buckets uint64) {
	for i := 0; ; i++ {
		if c.Kind == column.String {
			i = shortFingerprints(dst, c.Spans, c.Text, buckets, i)
		}
		if i >= len(dst) {
			break
		}
		dst[i] = reduceIfDividing(fingerprint(c, i), buckets)
	}
	if hasWideMultiply && buckets != 0 {
		// In a pass of its own, this does not wait on the hash's long chain of multiplications.
		reciprocal := math.MaxUint64 / buckets
		for i, h := range dst {
			quotient, _ := bits.Mul64(uint64(h), reciprocal) // This is at most one too low.
			rest := uint64(h) - quotient*buckets
			dst[i] = int64(min(rest, rest-buckets))
		}
	}
}

// reduceIfDividing takes a hash modulo buckets on platforms that do so by dividing. There the division overlaps with
// the next hash, and so needs no pass of its own.
func reduceIfDividing(h, buckets uint64) int64 {
	if !hasWideMultiply && buckets != 0 {
		h %= buckets
	}
	return int64(h)
}

// shortFingerprints hashes the strings from i on while they have 4 to 16 bytes, and returns the index at which it
// stopped. It reads only within text. These two cases of FarmHash are inlined because the call costs WebAssembly twice what
// the hash does; a test holds them to the library.
func shortFingerprints(dst []int64, spans []column.Span, text []byte, buckets uint64, i int) int {
	const k2 = 0x9ae16a3b2f90404f
	dst = dst[:len(spans)]
	for ; uint(i) < uint(len(spans)); i++ {
		start := uint64(spans[i].Start)
		end := uint64(spans[i].End)
		size := end - start
		if size-4 > 12 || end > uint64(len(text)) {
			break
		}
		mul := k2 + 2*size
		var u, v uint64
		if size >= 8 {
			a := *raw.AtAs[uint64](text, start) + k2
			b := *raw.AtAs[uint64](text, end-8)
			u = bits.RotateLeft64(b, -37)*mul + a
			v = (bits.RotateLeft64(a, -25) + b) * mul
		} else {
			u = size + uint64(*raw.AtAs[uint32](text, start))<<3
			v = uint64(*raw.AtAs[uint32](text, end-4))
		}
		h := (u ^ v) * mul
		h = (v ^ h ^ h>>47) * mul
		dst[i] = reduceIfDividing((h^h>>47)*mul, buckets)
	}
	return i
}

// hasWideMultiply says that multiplying beats dividing. WebAssembly has no instruction for a product's high half.
const hasWideMultiply = runtime.GOARCH != "wasm"

// requireHashable refuses floats, whose text and bits differ between the tools that hash them.
func requireHashable(b *Builder, i int) {
	b.Require(i, !b.In[i].Type.Kind.IsFloat(), `strings or integers; put a "bucketize" before it`)
}
