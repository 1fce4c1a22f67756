package validate

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/raw"
)

// This file has the loops for values that need no judgement. They make no calls, and stop at
// the first value that does need it, which convert.go then decides.

// bounds are what the quick loops may accept of an input.
type bounds struct {
	lowestTag batch.Tag // It is Absent if a missing cell simply reads as NaN, and else Float.
	magnitude uint64    // These are the bits of the largest float that fits.
	low, high int64     // These bound the integers that fit.
	shortest  uint64    // This is the fewest bytes of a string that is not missing.
}

const maxSafeInteger = 1<<53 - 1

func boundsOf(in *spec.Input) bounds {
	b := bounds{magnitude: math.Float64bits(math.MaxFloat64), low: math.MinInt64, high: math.MaxInt64, shortest: 1}
	if in.NaNIsValue || in.NullValue != nil || in.Supplied {
		b.lowestTag = batch.Float
	}
	if in.EmptyIsValue {
		b.shortest = 0
	}
	switch in.Type.Kind {
	case column.Float32:
		b.magnitude = math.Float64bits(math.MaxFloat32)
	case column.Int32:
		b.low = math.MinInt32
		b.high = math.MaxInt32
	case column.Uint64:
		b.low = 0
	case column.Bool:
		b.low = 0
		b.high = 1
	case column.Timestamp:
		b.low = -62135596800e6
		b.high = 253402300800e6 - 1 // These are the years 1 to 9999.
	}
	return b
}

// convertQuickly converts cells from i on, and returns the index of the first that it cannot.
// Starting from 0, it first gives Out room of its own for them all.
func (r *Reader) convertQuickly(tags []batch.Tag, bits []uint64, text []byte, i int) int {
	out := &r.Out
	own := &r.own
	n := len(tags)
	bits = bits[:n]
	switch out.Kind {
	case column.Float32:
		if i == 0 {
			out.F32 = raw.Resize(&own.F32, n)
			r.borrowed = false
		}
		return quickFloats(r, out.F32, tags, bits, i)
	case column.Float64:
		if i == 0 {
			out.F64 = raw.Resize(&own.F64, n)
			r.borrowed = false
		}
		return quickFloats(r, out.F64, tags, bits, i)
	case column.String:
		if i == 0 {
			raw.Resize(&out.Spans, n)
			out.Text = text
		}
		// Kernels read a column's spans unchecked, so none that leaves the text may pass.
		spans := raw.Cast[uint64](out.Spans)[:n]
		shortest := r.bounds.shortest
		size := uint64(len(out.Text))
		for ; i < n; i++ {
			span := bits[i]
			start := span & math.MaxUint32
			end := span >> 32
			// If the string is too short, or ends past the text, one difference is negative and so has its top bit set.
			misfit := (end - start - shortest) | (size - end)
			if tags[i] != batch.String && tags[i] != batch.Field || misfit>>63 != 0 {
				break
			}
			spans[i] = span
		}
		return i
	}
	if i == 0 {
		out.I64 = raw.Resize(&own.I64, n)
		r.borrowed = false
	}
	dst := out.I64[:n]
	low := r.bounds.low
	high := r.bounds.high
	exact := batch.Int
	if out.Kind == column.Timestamp {
		exact = batch.Time
	}
	for ; i < n; i++ {
		v := int64(bits[i])
		if tags[i] != exact {
			x := math.Float64frombits(bits[i])
			if tags[i] != batch.Float || exact == batch.Time || !(math.Abs(x) <= maxSafeInteger) {
				break
			}
			v = int64(x)
			if float64(v) != x {
				break
			}
		}
		if v < low || v > high {
			break
		}
		dst[i] = v
	}
	return i
}

func quickFloats[F vector.Float](r *Reader, dst []F, tags []batch.Tag, bits []uint64, i int) int {
	const nan = 0x7ff8000000000000
	dst = dst[:len(tags)]
	bits = bits[:len(tags)]
	lowest := uint64(r.bounds.lowestTag)
	magnitude := r.bounds.magnitude
	gaps := uint64(0)
	for ; i < len(tags); i++ {
		tag := uint64(tags[i])
		gap := uint64(int64(tag-uint64(batch.Float)) >> 63) // This mask is all ones for Absent and Null. A branch on that could not be predicted.
		value := bits[i] &^ gap
		// A tag below the lowest wraps around, so one comparison tests both ends. The shifts drop the value's sign.
		if tag-lowest > uint64(batch.Single)-lowest || value<<1>>1 > magnitude {
			break
		}
		dst[i] = F(math.Float64frombits(value | nan&gap))
		gaps |= gap
	}
	if gaps != 0 {
		r.gaps = true
	}
	return i
}
