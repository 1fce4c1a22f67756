// Package matrix joins columns into row-major matrices, and converts between kinds and layouts.
package matrix

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// Size returns the bytes that a number of that kind takes in an output.
func Size(kind column.Kind) int {
	switch kind {
	case column.Bool:
		return 1
	case column.Float32, column.Int32:
		return 4
	}
	return 8
}

// Dense writes parts side by side into dst, a matrix of that kind and width. It reports whether a number
// may be missing, and whether one is infinite. In a matrix of floats a missing number is the one NaN
// that leaves a pipeline, and a missing id is -1. A matrix of integers takes integer parts only.
//
// A Sparse part is scattered straight into place, so a one-hot vector never exists by itself.
func Dense(dst []byte, kind column.Kind, width int, parts []*column.Column) (missing, infinite bool) {
	switch kind {
	case column.Float32:
		return denseFloats(raw.Cast[float32](dst), width, parts, column.NaN32())
	case column.Float64:
		return denseFloats(raw.Cast[float64](dst), width, parts, column.NaN64())
	case column.Int32:
		return denseInts(raw.Cast[int32](dst), width, parts), false
	case column.Bool:
		return denseInts(dst, width, parts), false
	}
	return denseInts(raw.Cast[int64](dst), width, parts), false
}

func denseInts[D uint8 | int32 | int64](dst []D, width int, parts []*column.Column) (missing bool) {
	at := 0
	for _, part := range parts {
		if len(dst) == width && part.Width == 1 {
			dst[at] = D(part.I64[0])
		} else {
			spread(dst[at:], width, part.I64, part.Width)
		}
		missing = missing || len(part.Missing) > 0 && !part.ID
		at += part.Width
	}
	return missing
}

// isSpecial reports whether a number is NaN or infinite, with one comparison.
func isSpecial[T number](x T) bool { return x-x != 0 } //nolint:staticcheck // it is not 0 for those

// blockBytes is how much of a matrix is written at once by its narrow parts. Each part touches every
// row, so rows that have left the first cache would be fetched again for the next.
const blockBytes = 32 << 10

// fewestBlockRows keeps the cost of starting a part small beside its work.
const fewestBlockRows = 32

func denseFloats[D vector.Float](dst []D, width int, parts []*column.Column, nan D) (missing, infinite bool) {
	hasSparse := slices.ContainsFunc(parts, func(part *column.Column) bool { return part.Layout == column.Sparse })
	special := false
	hasOthers := false
	rows := 1
	blockRows := 1
	if len(dst) != width {
		rows = len(dst) / width
		blockRows = max(blockBytes/raw.SizeOf[D]()/width, fewestBlockRows)
	}
	for start := 0; start < rows; start += blockRows {
		end := min(start+blockRows, rows)
		block := dst[start*width : end*width]
		if hasSparse {
			clear(block)
		}
		at := 0
		for _, part := range parts {
			switch {
			case part.IsOneHot():
				setOnes(block[at:], width, part.I64[start:end], uint64(part.Width))
			case !isLoneFloat(part, width):
				hasOthers = true
			case rows == 1 && part.Kind == column.Float32:
				block[at] = D(part.F32[0])
				special = special || isSpecial(block[at])
			case part.Kind == column.Float32:
				special = spreadScalars(block[at:], width, part.F32[start:end]) || special
			default:
				special = spreadScalars(block[at:], width, part.F64[start:end]) || special
			}
			at += part.Width
		}
	}
	if hasOthers {
		special = writeOthers(dst, width, parts, nan) || special
	}
	if !special {
		return false, false
	}
	return settleSpecials(dst, nan)
}

// isLoneFloat reports whether a part is one float among a row's other values.
func isLoneFloat(part *column.Column, rowWidth int) bool {
	return part.Width == 1 && rowWidth > 1 && part.Kind.IsFloat() && part.Layout != column.Sparse
}

func setOnes[D vector.Float](dst []D, stride int, slots []int64, width uint64) {
	at := 0
	for _, slot := range slots {
		if uint64(slot) < width {
			dst[at+int(slot)] = 1
		}
		at += stride
	}
}

// writeOthers writes the parts that are neither one-hot nor a lone float.
func writeOthers[D vector.Float](dst []D, width int, parts []*column.Column, nan D) (special bool) {
	at := 0
	for _, part := range parts {
		to := dst[at:]
		at += part.Width
		switch {
		case part.IsOneHot() || isLoneFloat(part, width):
		case part.Layout == column.Sparse:
			special = scatter(to, width, part) || special
		case part.Kind == column.Float32:
			special = spreadFloats(to, width, part.F32, part.Width) || special
		case part.Kind == column.Float64:
			special = spreadFloats(to, width, part.F64, part.Width) || special
		case part.Kind == column.Uint64:
			spread(to, width, raw.Cast[uint64](part.I64), part.Width)
		default:
			spread(to, width, part.I64, part.Width)
		}
		if len(part.Missing) > 0 && !part.ID {
			for i, gap := range part.Missing {
				if gap {
					to[i/part.Width*width+i%part.Width] = nan
					special = true
				}
			}
		}
	}
	return special
}

// settleSpecials gives every NaN the same bits, and reports whether it met one, and whether it met an infinity.
func settleSpecials[D vector.Float](values []D, nan D) (sawNaN, sawInfinity bool) {
	for i, x := range values {
		if !isSpecial(x) {
			continue
		}
		if x != x {
			values[i] = nan
			sawNaN = true
		} else {
			sawInfinity = true
		}
	}
	return sawNaN, sawInfinity
}

type number interface {
	vector.Float | uint8 | int32 | int64 | uint64
}

// spreadFloats is [spread] for floats, which need only be copied if they are of the right kind.
func spreadFloats[D, S vector.Float](dst []D, stride int, src []S, n int) (special bool) {
	if n == stride {
		n = len(src) // The rows touch, so they count as one.
	}
	if raw.SizeOf[D]() != raw.SizeOf[S]() || n < 2 || len(src) == 0 {
		return spread(dst, stride, src, min(n, stride))
	}
	return vector.CopyRows(dst, stride, raw.Cast[D](src), n)
}

// spread converts rows of n values into rows that are stride apart. It reports whether it may have written a NaN or an infinity.
func spread[D, S number](dst []D, stride int, src []S, n int) (special bool) {
	if len(src) == 0 {
		return false
	}
	if n == stride {
		return spreadScalars(dst, 1, src)
	}
	if n == 1 {
		return spreadScalars(dst, stride, src)
	}
	for from, to := 0, 0; from < len(src); from, to = from+n, to+stride {
		row := dst[to:][:n]
		for i, x := range src[from:][:n] {
			y := D(x)
			row[i] = y
			if isSpecial(y) {
				special = true
			}
		}
	}
	return special
}

// spreadScalars is unrolled, since a loop's turn costs WebAssembly more than a conversion does.
// It checks the bounds of its last write only.
func spreadScalars[D, S number](dst []D, stride int, src []S) (special bool) {
	_ = dst[(len(src)-1)*stride]
	var sum D // It is finite only if every value is.
	i := 0
	for ; i+4 <= len(src); i += 4 {
		four := raw.AtAs[[4]S](src, i)
		at := i * stride
		a := D(four[0])
		b := D(four[1])
		c := D(four[2])
		d := D(four[3])
		*raw.At(dst, at) = a
		*raw.At(dst, at+stride) = b
		*raw.At(dst, at+2*stride) = c
		*raw.At(dst, at+3*stride) = d
		sum += (a + b) + (c + d)
	}
	for ; i < len(src); i++ {
		x := D(src[i])
		*raw.At(dst, i*stride) = x
		sum += x
	}
	return isSpecial(sum)
}

// scatter adds a Sparse column's entries to rows of zeros, and reports whether it made a NaN or an infinity.
func scatter[D vector.Float](dst []D, stride int, part *column.Column) (special bool) {
	width := uint64(part.Width)
	weighted := len(part.F32)+len(part.F64) > 0
	for row := range part.Rows {
		start, end := part.Row(row)
		to := dst[row*stride:][:width]
		for i := start; i < end; i++ {
			slot := uint64(part.I64[i])
			value := D(1)
			if slot >= width {
				continue
			}
			if len(part.F32) > 0 {
				value = D(part.F32[i])
			} else if weighted {
				value = D(part.F64[i])
			}
			to[slot] += value
			special = special || isSpecial(to[slot])
		}
	}
	return special
}
