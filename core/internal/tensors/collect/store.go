package collect

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/dgryski/go-farm"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/raw"
)

// store is the accumulator of one feature and split. It marks only the gaps that a value cannot show
// by itself: a missing number is NaN, a missing string is empty, and a missing set has no items.
type store struct {
	rows    int
	blank   int // This many first rows came before the type was known. They are all missing, and are in no buffer.
	items   int // This counts the items of all the sets.
	longest int // This is the most items in a row.

	values buffer // It holds float32, int64, uint64, a byte for each boolean, or the bytes of strings.
	ends   buffer // It holds an int32 for where each string ends.
	splits buffer // It holds an int32 for where each set ends.
	nulls  buffer // It holds the int32 rows of missing integers, hashes and booleans.
}

// blankSize is the most that a blank row takes once it is read back.
const blankSize = 8

func (s *store) size() int {
	return s.blank*blankSize + s.values.size + s.ends.size + s.splits.size + s.nulls.size
}

// restore takes the store back to a copy that was made of it.
func (s *store) restore(before *store, spare *spareBlocks) {
	s.rows = before.rows
	s.blank = before.blank
	s.items = before.items
	s.longest = before.longest
	s.values.cut(before.values.size, spare)
	s.ends.cut(before.ends.size, spare)
	s.splits.cut(before.splits.size, spare)
	s.nulls.cut(before.nulls.size, spare)
}

// valueSizes gives the bytes that a value takes in a store. A string takes them for its end, beside its text.
var valueSizes = [...]int{column.Float32: 4, column.Int64: 8, column.Uint64: 8, column.Bool: 1, column.String: 4}

// store appends a chunk's column, after counting its bytes against the limit.
func (a *Append) store(f *feature, col *column.Column) error {
	s := &f.splits[a.key.Split]
	kind := f.storedKind()
	spare := &a.collector.spare
	if !f.settled {
		s.rows += col.Rows
		s.blank += col.Rows
		return a.reserve(col.Rows * blankSize)
	}
	n := col.Len()
	missing := 0
	text := 0
	rowBytes := 0
	for _, mark := range raw.Cast[uint8](col.Missing) {
		missing += int(mark)
	}
	switch {
	case col.Layout == column.List:
		n -= missing
		rowBytes = 4 * col.Rows
	case kind != column.String:
		rowBytes = 4 * missing
	}
	if kind == column.String {
		text = textSize(col.Spans)
	}
	if err := a.reserve(n*valueSizes[kind] + text + rowBytes); err != nil {
		return err
	}
	if col.Layout == column.List {
		col = s.addSplits(col, missing, spare)
	} else if rowBytes > 0 {
		s.addNulls(col.Missing, missing, spare)
	}
	switch kind {
	case column.Float32:
		copy(s.values.grow(4*n, spare), raw.Cast[byte](col.F32))
	case column.Int64:
		copy(s.values.grow(8*n, spare), raw.Cast[byte](col.I64))
	case column.Bool:
		out := s.values.grow(n, spare)
		for i := range out {
			out[i] = byte(col.I64[i])
		}
	case column.Uint64:
		out := s.values.grow(8*n, spare)
		fingerprint(raw.Cast[uint64](out), col)
	default:
		stored := s.addStrings(col, text, spare)
		if !isASCII(stored) {
			a.checkUTF8(f)
		}
	}
	s.rows += col.Rows
	return nil
}

// textSize adds up the lengths of some strings. It reads each span as one word, with its end in the high half.
func textSize(spans []column.Span) int {
	size := uint64(0)
	for _, span := range raw.Cast[uint64](spans) {
		size += span>>32 - span&math.MaxUint32
	}
	return int(size)
}

// addNulls stores the rows that are marked. It writes every row, and moves on only past
// one that is missing, since a branch on that could not be predicted.
func (s *store) addNulls(marks []bool, missing int, spare *spareBlocks) {
	out := raw.Cast[int32](s.nulls.grow(4*missing, spare))
	isMissing := raw.Cast[uint8](marks)
	found := 0
	for i := 0; found < len(out); i++ {
		out[found] = int32(s.rows + i)
		found += int(isMissing[i])
	}
}

// addSplits stores where the rows of a list end, and returns it without its missing items.
func (s *store) addSplits(col *column.Column, missing int, spare *spareBlocks) *column.Column {
	if missing > 0 {
		col = withoutMissing(col)
	}
	rebase(s.splits.grow(4*col.Rows, spare), col.Splits, s.items, 0)
	s.items += col.Len()
	s.longest = max(s.longest, longestRow(col.Splits[:col.Rows+1]))
	return col
}

func withoutMissing(col *column.Column) *column.Column {
	kept := &column.Column{Type: col.Type, Rows: col.Rows, Text: col.Text, Splits: make([]int32, col.Rows+1)}
	for row := range col.Rows {
		start, end := col.Row(row)
		for i := start; i < end; i++ {
			switch {
			case col.Missing[i]:
				continue
			case col.Kind == column.String:
				kept.Spans = append(kept.Spans, col.Spans[i])
			default:
				kept.I64 = append(kept.I64, col.I64[i])
			}
		}
		kept.Splits[row+1] = int32(len(kept.Spans) + len(kept.I64))
	}
	return kept
}

// addStrings returns the text that it stored. Strings that lie side by side, as
// those of an Arrow column do, are moved in one copy.
func (s *store) addStrings(col *column.Column, size int, spare *spareBlocks) []byte {
	spans := raw.Cast[uint64](col.Spans)
	base := uint64(s.values.size)
	text := s.values.grow(size, spare)
	ends := raw.Cast[uint32](s.ends.grow(4*len(spans), spare))
	at := uint64(0)
	i := 0
	for i < len(spans) {
		start := spans[i] & math.MaxUint32
		n, end := followRun(ends[i:], spans[i:], start, base+at-start)
		i += n
		at += uint64(copy(text[at:], col.Text[start:end]))
	}
	return text
}

// followRun sets the ends of the strings that continue from end, and returns their count and end.
// It makes no calls, which in WebAssembly would force its variables into memory.
func followRun(ends []uint32, spans []uint64, end, shift uint64) (int, uint64) {
	for i, span := range spans[:len(ends)] {
		if span != 0 { // A missing string has the span 0, and breaks no run.
			if span&math.MaxUint32 != end {
				return i, end
			}
			end = span >> 32
		}
		ends[i] = uint32(end + shift)
	}
	return len(ends), end
}

// checkUTF8 refuses bytes that an Arrow string may not hold, as those of a tf.Example can be.
func (a *Append) checkUTF8(f *feature) {
	col := &f.reader.Out
	for i := range col.Spans {
		if utf8.Valid(col.Bytes(i)) {
			continue
		}
		e := a.recorder.Note(validate.Subject{Name: f.name, Order: 1}, validate.RuleType, false, col.RowOf(i))
		e.SetValue(col, i)
		e.Expected = `UTF-8 text (only "hash" takes any bytes)`
		return
	}
}

func fingerprint(out []uint64, col *column.Column) {
	var digits [20]byte
	for i := range out {
		switch {
		case col.IsMissing(i):
			out[i] = 0
		case col.Kind == column.String:
			out[i] = farm.Fingerprint64(col.Bytes(i))
		case col.Kind == column.Uint64:
			out[i] = farm.Fingerprint64(strconv.AppendUint(digits[:0], uint64(col.I64[i]), 10))
		default:
			out[i] = farm.Fingerprint64(strconv.AppendInt(digits[:0], col.I64[i], 10))
		}
	}
}
