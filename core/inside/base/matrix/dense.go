// Package matrix joins columns into row-major matrices, and converts between kinds and layouts.
package matrix

import (
	"unsafe"

	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/vector"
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

// Dense writes parts side by side into dst, a matrix of that kind and width, and reports
// whether a number may be missing. In a matrix of floats a missing number is the one NaN
// that leaves a pipeline, and a missing id is -1. A matrix of integers takes integer parts only.
//
// A Sparse part is scattered straight into place, so a one-hot vector never exists by itself.
func Dense(dst []byte, kind column.Kind, width int, parts []*column.Column) (missing bool) {
	switch kind {
	case column.Float32:
		return denseFloats(column.Cast[float32](dst), width, parts, column.NaN32())
	case column.Float64:
		return denseFloats(column.Cast[float64](dst), width, parts, column.NaN64())
	case column.Int32:
		return denseInts(column.Cast[int32](dst), width, parts)
	case column.Bool:
		return denseInts(dst, width, parts)
	}
	return denseInts(column.Cast[int64](dst), width, parts)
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

func denseFloats[D vector.Float](dst []D, width int, parts []*column.Column, nan D) (missing bool) {
	if len(parts) == 1 && len(dst) > width && copyWhole(dst, parts[0]) {
		return false
	}
	at := 0
	for _, part := range parts {
		if part.Layout == column.Sparse {
			clear(dst)
			break
		}
	}
	for _, part := range parts {
		to := dst[at:]
		at += part.Width
		switch oneRow := len(dst) == width; {
		case oneRow && len(part.F32) == 1 && part.Layout == column.Scalar:
			to[0], missing = D(part.F32[0]), missing || part.F32[0] != part.F32[0]
		case oneRow && part.Layout == column.Sparse && len(part.I64) == 1 && len(part.F32)+len(part.F64) == 0:
			if slot := uint64(part.I64[0]); slot < uint64(part.Width) {
				to[slot] = 1
			}
		case part.Layout == column.Sparse:
			missing = scatter(to, width, part) || missing
		case part.Kind == column.Float32:
			missing = spread(to, width, part.F32, part.Width) || missing
		case part.Kind == column.Float64:
			missing = spread(to, width, part.F64, part.Width) || missing
		case part.Kind == column.Uint64:
			spread(to, width, column.Cast[uint64](part.I64), part.Width)
		default:
			spread(to, width, part.I64, part.Width)
		}
		if len(part.Missing) > 0 && !part.ID {
			for i, gap := range part.Missing {
				if gap {
					to[i/part.Width*width+i%part.Width] = nan
					missing = true
				}
			}
		}
	}
	if missing {
		for i, x := range dst {
			if x != x {
				dst[i] = nan
			}
		}
	}
	return missing
}

// copyWhole copies a column that is already the matrix, unless it has a NaN.
func copyWhole[D vector.Float](dst []D, c *column.Column) bool {
	if c.Layout == column.Sparse || !c.Kind.IsFloat() || Size(c.Kind) != int(unsafe.Sizeof(dst[0])) {
		return false
	}
	if c.Kind == column.Float32 {
		copy(dst, column.Cast[D](c.F32))
	} else {
		copy(dst, column.Cast[D](c.F64))
	}
	return !vector.HasNaN(dst)
}

type number interface {
	vector.Float | uint8 | int32 | int64 | uint64
}

// spread converts rows of n values into rows that are stride apart, and reports whether it met a NaN.
func spread[D, S number](dst []D, stride int, src []S, n int) (sawNaN bool) {
	if len(src) == 0 {
		return false
	}
	if n == stride {
		n = 1
		stride = 1
	}
	if n > 1 {
		for from, to := 0, 0; from < len(src); from, to = from+n, to+stride {
			row := dst[to:][:n]
			for i, x := range src[from:][:n] {
				row[i] = D(x)
				if x != x {
					sawNaN = true
				}
			}
		}
		return sawNaN
	}
	// Unrolled, with one bounds check: a loop's turn costs WebAssembly more than a conversion does.
	_ = dst[(len(src)-1)*stride]
	to := unsafe.Pointer(&dst[0])
	step := stride * int(unsafe.Sizeof(dst[0]))
	i := 0
	for ; i+4 <= len(src); i += 4 {
		four := (*[4]S)(unsafe.Add(unsafe.Pointer(&src[0]), i*int(unsafe.Sizeof(src[0]))))
		at := i * step
		a := four[0]
		b := four[1]
		c := four[2]
		d := four[3]
		*(*D)(unsafe.Add(to, at)), *(*D)(unsafe.Add(to, at+step)) = D(a), D(b)
		*(*D)(unsafe.Add(to, at+2*step)), *(*D)(unsafe.Add(to, at+3*step)) = D(c), D(d)
		if sum := a + b + c + d; sum != sum {
			sawNaN = sawNaN || a != a || b != b || c != c || d != d
		}
	}
	for ; i < len(src); i++ {
		x := src[i]
		*(*D)(unsafe.Add(to, i*step)) = D(x)
		sawNaN = sawNaN || x != x
	}
	return sawNaN
}

// scatter adds a Sparse column's entries to rows of zeros, and reports whether it made a NaN.
func scatter[D vector.Float](dst []D, stride int, part *column.Column) (sawNaN bool) {
	width := uint64(part.Width)
	weighted := len(part.F32)+len(part.F64) > 0
	if !weighted && len(part.Splits) == 0 && len(part.I64) == part.Rows {
		at := 0
		for _, slot := range part.I64 {
			if uint64(slot) < width {
				dst[at+int(slot)] = 1
			}
			at += stride
		}
		return false
	}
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
			sawNaN = sawNaN || to[slot] != to[slot]
		}
	}
	return sawNaN
}
