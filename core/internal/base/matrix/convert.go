package matrix

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// Join fills out, whose type and rows are set, with the parts side by side.
func Join(out *column.Column, parts []*column.Column) {
	n := out.Len()
	switch out.Kind {
	case column.Float32:
		denseFloats(raw.Resize(&out.F32, n), out.Width, parts, column.NaN32())
	case column.Float64:
		denseFloats(raw.Resize(&out.F64, n), out.Width, parts, column.NaN64())
	default:
		denseInts(raw.Resize(&out.I64, n), out.Width, parts)
		out.Missing = out.Missing[:0]
		at := 0
		for _, part := range parts {
			for i, gap := range part.Missing {
				if gap {
					out.MarkMissing(i/part.Width*out.Width+at+i%part.Width, n)
				}
			}
			at += part.Width
		}
	}
}

// ToFloats fills out, a column of floats with the layout of in, rounding each number once.
// A missing value, even an id, becomes NaN.
func ToFloats(out, in *column.Column) {
	n := in.Len()
	out.Splits = in.Splits
	if in.Layout == column.Sparse {
		out.I64 = in.I64
		n = len(in.F32) + len(in.F64)
	}
	if out.Kind == column.Float32 {
		toFloats(raw.Resize(&out.F32, n), in, column.NaN32())
	} else {
		toFloats(raw.Resize(&out.F64, n), in, column.NaN64())
	}
}

func toFloats[D float32 | float64](dst []D, in *column.Column, nan D) {
	toFloat64 := raw.SizeOf[D]() == 8
	switch {
	case in.Kind == column.Float32 && toFloat64:
		vector.Widen(raw.Cast[float64](dst), in.F32)
	case in.Kind == column.Float32:
		copy(dst, raw.Cast[D](in.F32))
	case in.Kind == column.Float64 && toFloat64:
		copy(dst, raw.Cast[D](in.F64))
	case in.Kind == column.Float64:
		vector.Narrow(raw.Cast[float32](dst), in.F64)
	case in.Kind == column.Uint64:
		spread(dst, 1, raw.Cast[uint64](in.I64), 1)
	case toFloat64:
		vector.FromIntegers(raw.Cast[float64](dst), in.I64)
	default:
		spread(dst, 1, in.I64, 1)
	}
	for i, gap := range in.Missing {
		if gap {
			dst[i] = nan
		}
	}
}

// Compress fills out, a Sparse column whose type and rows are set, with the parts side by side.
// Its entries are in order, with no repeats and no zeros, and hold the same bits as [Dense] gives.
// The scratch keeps its capacity for the next chunk.
func Compress(out *column.Column, parts []*column.Column, scratch *[]uint64) {
	rows := out.Rows
	out.Reset()
	out.Rows = rows
	if out.Kind == column.Float32 {
		out.F32 = compress(out, out.F32, parts, scratch, column.NaN32())
	} else {
		out.F64 = compress(out, out.F64, parts, scratch, column.NaN64())
	}
}

func compress[D float32 | float64](out *column.Column, values []D, parts []*column.Column, scratch *[]uint64, nan D) []D {
	for row := range out.Rows {
		at := 0
		for _, part := range parts {
			start, end := part.Row(row)
			if part.Layout == column.Sparse && end-start > max(part.Width, manyEntries) {
				values = compressCrowded(out, values, part, row, at, scratch, nan)
				at += part.Width
				continue
			}
			entries := (*scratch)[:0] // each is a slot above an index, so that repeats keep their order
			for i := start; i < end; i++ {
				slot := uint64(i - start)
				if part.Layout == column.Sparse {
					slot = uint64(part.I64[i])
				}
				if slot < uint64(part.Width) {
					entries = append(entries, slot<<32|uint64(i))
				}
			}
			*scratch = entries
			if len(entries) > manyEntries && part.Layout == column.Sparse {
				slices.Sort(entries)
			}
			for j := 1; j < len(entries); j++ { // a few are sorted quicker without a call
				for k := j; k > 0 && entries[k] < entries[k-1]; k-- {
					entries[k], entries[k-1] = entries[k-1], entries[k]
				}
			}
			ones := part.Layout == column.Sparse && len(part.F32)+len(part.F64) == 0
			var sum D
			for j, entry := range entries {
				i := int(uint32(entry))
				switch {
				case ones:
					sum++
				case part.Kind == column.Float32:
					sum += D(part.F32[i])
				case part.Kind == column.Float64:
					sum += D(part.F64[i])
				default:
					sum += integerAt[D](part, i)
				}
				if j+1 < len(entries) && entries[j+1]>>32 == entry>>32 {
					continue
				}
				if sum != sum {
					sum = nan
				}
				if sum != 0 {
					out.I64 = append(out.I64, int64(at)+int64(entry>>32))
					values = append(values, sum)
				}
				sum = 0
			}
			at += part.Width
		}
		out.Splits = append(out.Splits, int32(len(out.I64)))
	}
	return values
}

// manyEntries is the most entries of a row that are sorted by insertion.
const manyEntries = 16

// compressCrowded adds a row of a Sparse part that has more entries than slots. Adding them
// up in place gives the same bits as sorting them does, and takes less time and memory.
func compressCrowded[D float32 | float64](out *column.Column, values []D, part *column.Column, row, firstSlot int, scratch *[]uint64, nan D) []D {
	sums := raw.Cast[D](raw.Resize(scratch, part.Width))[:part.Width]
	clear(sums)
	start, end := part.Row(row)
	for i := start; i < end; i++ {
		if slot := uint64(part.I64[i]); slot < uint64(len(sums)) {
			sums[slot] += D(part.Float(i))
		}
	}
	for slot, sum := range sums {
		if sum != sum {
			sum = nan
		}
		if sum != 0 {
			out.I64 = append(out.I64, int64(firstSlot+slot))
			values = append(values, sum)
		}
	}
	return values
}

func integerAt[D float32 | float64](part *column.Column, i int) D {
	switch {
	case part.IsMissing(i) && !part.ID:
		return D(part.Float(i))
	case part.Kind == column.Uint64:
		return D(uint64(part.I64[i]))
	}
	return D(part.I64[i])
}
