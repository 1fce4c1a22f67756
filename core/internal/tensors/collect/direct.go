package collect

import (
	"math/bits"
	"unicode/utf8"
	"unsafe"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// This file copies Arrow columns that need no converting and have no rule to check.
// Whatever it turns down goes through the feature's reader, which defines the result.

// copyDirectly appends rows of a source, and reports whether it could. If not, it has changed nothing.
func (a *Append) copyDirectly(f *feature, from *batch.Source, rows int) bool {
	s := &f.splits[a.key.Split]
	t := &f.input.Type
	n := rows * f.input.Type.Width
	isSet := t.Layout == column.List
	if !f.direct || !f.settled || from.Format != formats[t.Kind] || from.Format == batch.Bits || len(from.Index) > 0 ||
		isSet != (len(from.Splits) > 0) || !isSet && max(from.Width, 1) != t.Width || len(a.findNulls(from.RowValid, rows)) > 0 {
		return false
	}
	bytes := 0
	if isSet {
		n = int(from.Splits[rows] - from.Splits[0])
		bytes = 4 * rows
	}
	nulls := a.findNulls(from.Valid, n)
	text := []byte(nil)
	offsets := raw.Cast[int32](from.Data)
	switch t.Kind {
	case column.Int64:
		bytes += 4 * len(nulls)
	case column.String:
		offsets = offsets[:n+1]
		text = from.Text[:offsets[n]-offsets[0]]
		if !nullsAreEmpty(offsets, nulls) || !isASCII(text) && !eachIsUTF8(text, offsets) {
			return false
		}
	}
	bytes += n*valueSizes[t.Kind] + len(text)
	if isSet && len(nulls) > 0 || a.c.used+bytes > a.c.limit {
		return false
	}
	values := s.values.size
	ends := s.ends.size
	splits := s.splits.size
	spare := &a.c.spare
	shortest := int32(0)
	if isSet {
		shortest = 1 // an empty item is missing, and has to be left out
	}
	if isSet && !rebase(s.splits.grow(4*rows, spare), from.Splits, s.items, 0) ||
		t.Kind == column.String && !rebase(s.ends.grow(4*n, spare), offsets, values, shortest) {
		s.ends.cut(ends, spare)
		s.splits.cut(splits, spare)
		return false
	}
	if t.Kind != column.String {
		text = from.Data[:n*valueSizes[t.Kind]]
	}
	out := s.values.grow(len(text), spare)
	copy(out, text)
	switch {
	case isSet:
		s.items += n
		s.longest = max(s.longest, longestRow(from.Splits[:rows+1]))
	case t.Kind == column.Float32:
		for _, i := range nulls {
			raw.Cast[float32](out)[i] = column.NaN32()
		}
	case t.Kind == column.Int64 && len(nulls) > 0:
		marks := raw.Cast[int32](s.nulls.grow(4*len(nulls), spare))
		for k, i := range nulls {
			raw.Cast[int64](out)[i] = 0
			marks[k] = int32(s.rows) + i
		}
	}
	s.rows += rows
	a.c.used += bytes
	return true
}

// findNulls lists those of n values that are null, until it is called again.
func (a *Append) findNulls(valid batch.Bitmap, n int) []int32 {
	if len(valid.Bytes) == 0 {
		return nil
	}
	nulls := raw.Resize(&a.nulls, n)
	found := 0
	for first := 0; first < n; first += 56 {
		var word [1]uint64
		at := valid.Offset + first
		copy(raw.Cast[byte](word[:]), valid.Bytes[at>>3:])
		for gaps := ^word[0] >> (at & 7) & (1<<min(n-first, 56) - 1); gaps != 0; gaps &= gaps - 1 {
			nulls[found] = int32(first + bits.TrailingZeros64(gaps))
			found++
		}
	}
	return nulls[:found]
}

// nullsAreEmpty is nearly always so, but Arrow lets a null have any bytes.
func nullsAreEmpty(offsets, nulls []int32) bool {
	for _, i := range nulls {
		if offsets[i] != offsets[i+1] {
			return false
		}
	}
	return true
}

func eachIsUTF8(text []byte, offsets []int32) bool {
	for _, offset := range offsets {
		if at := int(offset - offsets[0]); uint(at) < uint(len(text)) && !utf8.RuneStart(text[at]) {
			return false
		}
	}
	return utf8.Valid(text)
}

const blockOffsets = 8

// rebase fills out with the offsets after the first, moved so that the first would be base. It reports
// whether each is at least shortest past the one before.
func rebase(out []byte, offsets []int32, base int, shortest int32) bool {
	ends := raw.Cast[int32](out)
	offsets = offsets[:len(ends)+1]
	shift := int32(base) - offsets[0]
	blocks := len(ends) / blockOffsets
	faults := offsets[0] | rebaseBlocks(unsafe.Pointer(unsafe.SliceData(out)), unsafe.Pointer(&offsets[0]), blocks, shift, shortest)
	for i := blocks * blockOffsets; i < len(ends); i++ {
		end := offsets[i+1]
		ends[i] = end + shift
		faults |= end | (end - offsets[i] - shortest)
	}
	return faults >= 0
}

func longestRow(splits []int32) int {
	longest := int32(0)
	for i := 1; i < len(splits); i++ {
		longest = max(longest, splits[i]-splits[i-1])
	}
	return int(longest)
}

func isASCII(text []byte) bool {
	blocks := raw.Cast[[64]byte](text)
	all := bitsOfBlocks(blocks)
	for _, c := range text[64*len(blocks):] {
		all |= uint64(c)
	}
	return all&0x8080808080808080 == 0
}
