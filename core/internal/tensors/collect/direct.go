package collect

import (
	"math/bits"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// This file copies Arrow columns that need no converting and have no rule to check.
// Whatever it turns down goes through the feature's reader, which defines the result.

// fitsDirectly reports whether a source has the very type and layout that a feature stores.
func (f *feature) fitsDirectly(from *batch.Source) bool {
	t := &f.input.Type
	if !f.direct || !f.settled || from.Format != formats[t.Kind] {
		return false
	}
	if from.Format == batch.Bits || len(from.Index) > 0 {
		return false // Booleans have to be unpacked, and a dictionary looked up.
	}
	if t.Layout == column.List {
		return len(from.Splits) > 0
	}
	return len(from.Splits) == 0 && max(from.Width, 1) == t.Width
}

// copyDirectly appends rows of a source, and reports whether it could. If not, it has changed nothing.
func (a *Append) copyDirectly(f *feature, from *batch.Source, rows int) bool {
	if !f.fitsDirectly(from) || len(a.findNulls(from.RowValid, rows)) > 0 {
		return false
	}
	s := &f.splits[a.key.Split]
	kind := f.input.Type.Kind
	isSet := f.input.Type.Layout == column.List
	n := rows * f.input.Type.Width
	bytes := 0
	if isSet {
		n = int(from.Splits[rows] - from.Splits[0])
		bytes = 4 * rows
	}
	nulls := a.findNulls(from.Valid, n)
	if isSet && len(nulls) > 0 {
		return false
	}
	var values []byte
	offsets := raw.Cast[int32](from.Data)
	if kind == column.String {
		offsets = offsets[:n+1]
		values = from.Text[:offsets[n]-offsets[0]]
		if !nullsAreEmpty(offsets, nulls) || !isASCII(values) && !eachIsUTF8(values, offsets) {
			return false
		}
		bytes += len(values)
	} else {
		values = from.Data[:n*valueSizes[kind]]
	}
	bytes += n * valueSizes[kind]
	if kind == column.Int64 {
		bytes += 4 * len(nulls)
	}
	if a.collector.used+bytes > a.collector.limit {
		return false
	}

	// The offsets are checked as they are copied, and are taken back if any is wrong.
	spare := &a.collector.spare
	endsBefore := s.ends.size
	splitsBefore := s.splits.size
	isSound := true
	shortest := int32(0)
	if isSet {
		isSound = rebase(s.splits.grow(4*rows, spare), from.Splits, s.items, 0)
		shortest = 1 // An empty item is missing, and has to be left out.
	}
	if isSound && kind == column.String {
		isSound = rebase(s.ends.grow(4*n, spare), offsets, s.values.size, shortest)
	}
	if !isSound {
		s.ends.cut(endsBefore, spare)
		s.splits.cut(splitsBefore, spare)
		return false
	}

	out := s.values.grow(len(values), spare)
	copy(out, values)
	switch {
	case isSet:
		s.items += n
		s.longest = max(s.longest, longestRow(from.Splits[:rows+1]))
	case kind == column.Float32:
		for _, i := range nulls {
			raw.Cast[float32](out)[i] = column.NaN32()
		}
	case kind == column.Int64 && len(nulls) > 0:
		marks := raw.Cast[int32](s.nulls.grow(4*len(nulls), spare))
		for k, i := range nulls {
			raw.Cast[int64](out)[i] = 0
			marks[k] = int32(s.rows) + i
		}
	}
	s.rows += rows
	a.collector.used += bytes
	return true
}

// findNulls lists those of n values that are null, until it is called again.
func (a *Append) findNulls(valid batch.Bitmap, n int) []int32 {
	if len(valid.Bytes) == 0 {
		return nil
	}
	nulls := raw.Resize(&a.nulls, n)
	found := 0
	const step = 56 // A word holds this many bits, wherever in its first byte they start.
	for first := 0; first < n; first += step {
		var word [1]uint64
		at := valid.Offset + first
		copy(raw.Cast[byte](word[:]), valid.Bytes[at>>3:])
		wanted := uint64(1)<<min(n-first, step) - 1
		gaps := ^word[0] >> (at & 7) & wanted
		for gaps != 0 {
			nulls[found] = int32(first + bits.TrailingZeros64(gaps))
			found++
			gaps &= gaps - 1 // This clears the lowest bit that is set.
		}
	}
	return nulls[:found]
}
