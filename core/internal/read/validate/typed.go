package validate

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// readTyped reads the common Arrow columns straight from their buffers, without a copy where
// they are already the input's values. It returns false for any that must go by way of cells.
func (r *Reader) readTyped(s *batch.Source) bool {
	out := &r.Out
	in := r.in
	hasNulls := len(s.Valid.Bytes) > 0 || len(s.Index) > 0
	if hasNulls && (in.NullValue != nil || len(s.Index) > 0 && s.Format != batch.Text) || !r.takeRows(s) {
		return false
	}
	n := out.Len()
	switch {
	case out.Kind == column.String && s.Format == batch.Text && len(s.Index) > 0:
		r.readDictionary(s, n)
		return true
	case out.Kind == column.String && s.Format == batch.Text:
		r.readText(s, n)
	case out.Kind == column.Int64 && s.Format == batch.Int64:
		out.I64 = raw.Cast[int64](s.Data)[:n]
		r.borrowed = true
	case (out.Kind == column.Int32 || out.Kind == column.Int64) && s.Format == batch.Int32:
		out.I64 = widen(&r.own.I64, raw.Cast[int32](s.Data)[:n])
		r.borrowed = false
	case !out.Kind.IsFloat() || !r.readFloats(s, n):
		return false
	}
	if len(s.Valid.Bytes) > 0 {
		r.markNulls(s.Valid)
	}
	return true
}

// takeRows gives Out the source's rows, if they have the input's layout and need no checking one by one.
func (r *Reader) takeRows(s *batch.Source) bool {
	out := &r.Out
	switch {
	case len(s.RowValid.Bytes) > 0:
		return false
	case out.Layout == column.Scalar:
		return !s.IsList()
	case out.Layout == column.Vector:
		return s.Width == out.Width
	case len(s.Splits) == 0 || r.in.Errors.Any || r.warnings:
		return false
	}
	splits := raw.Resize(&out.Splits, out.Rows+1)
	first := s.Splits[0]
	for row, split := range s.Splits[:len(splits)] {
		splits[row] = split - first
	}
	r.listDefaults = r.listDefaults[:0]
	return true
}

func widen[D float64 | int64](buffer *[]D, src []int32) []D {
	dst := raw.Resize(buffer, len(src))
	for i, x := range src {
		dst[i] = D(x)
	}
	return dst
}

func (r *Reader) readFloats(s *batch.Source, n int) bool {
	out := &r.Out
	seek := !r.in.NaNIsValue && (r.in.Required || r.in.Default != nil)
	if out.Kind == column.Float32 && s.Format == batch.Float32 {
		out.F32 = raw.Cast[float32](s.Data)[:n]
		r.borrowed = true
		r.gaps = seek && vector.HasNaN(out.F32)
		return true
	}
	var values []float64
	switch s.Format {
	case batch.Float64:
		values = raw.Cast[float64](s.Data)[:n]
	case batch.Float32:
		values = raw.Resize(&r.floats, n)
		vector.Widen(values, raw.Cast[float32](s.Data)[:n])
	case batch.Int32:
		values = widen(&r.floats, raw.Cast[int32](s.Data)[:n])
	case batch.Int64:
		values = raw.Resize(&r.floats, n)
		vector.FromIntegers(values, raw.Cast[int64](s.Data)[:n])
	default:
		return false
	}
	switch {
	case out.Kind == column.Float64:
		out.F64 = values
		r.borrowed = true
	case s.Format == batch.Float64 && vector.Outside(values, -math.MaxFloat32, math.MaxFloat32):
		return false
	default:
		out.F32 = raw.Resize(&r.own.F32, n)
		vector.Narrow(out.F32, values)
		r.borrowed = false
	}
	r.gaps = seek && vector.HasNaN(values)
	return true
}

func (r *Reader) readText(s *batch.Source, n int) {
	out := &r.Out
	out.Text = s.Text
	offsets := raw.Cast[uint32](s.Data)[:n+1]
	empty, backward := vector.Spans(raw.Resize(&out.Spans, n), offsets)
	if backward || uint64(offsets[n]-offsets[0]) > uint64(len(s.Text)) {
		panic(batch.Misplaced("text"))
	}
	if empty && !r.in.EmptyIsValue {
		r.markEmptyStrings()
	}
}

func (r *Reader) readDictionary(s *batch.Source, n int) {
	out := &r.Out
	offsets := raw.Cast[uint32](s.Data)
	spans := raw.Resize(&out.Spans, n)
	plain := len(s.Valid.Bytes) == 0
	out.Text = s.Text
	for i, at := range s.Index[:n] {
		spans[i] = column.Span{}
		if at >= 0 {
			spans[i] = column.Span{Start: offsets[at] - offsets[0], End: offsets[at+1] - offsets[0]}
			if spans[i].Start > spans[i].End || int(spans[i].End) > len(s.Text) {
				panic(batch.Misplaced("text"))
			}
		}
		plain = plain && spans[i].Start != spans[i].End
	}
	for i := 0; !plain && i < n; i++ {
		if at := s.Index[i]; at < 0 || !s.Valid.Get(int(at)) {
			r.setMissing(i)
		}
	}
	if !plain && !r.in.EmptyIsValue {
		r.markEmptyStrings()
	}
}

func (r *Reader) markEmptyStrings() {
	for i, span := range r.Out.Spans {
		if span.Start == span.End {
			r.setMissing(i)
		}
	}
}

func (r *Reader) markNulls(valid batch.Bitmap) {
	out := &r.Out
	if r.borrowed {
		r.takeOwnership()
	}
	switch {
	case out.Kind == column.Float32 && !r.in.NaNIsValue:
		r.gaps = setNaNs(raw.Cast[uint32](out.F32), valid, 0x7fc00000) || r.gaps
	case out.Kind == column.Float64 && !r.in.NaNIsValue:
		r.gaps = setNaNs(raw.Cast[uint64](out.F64), valid, 0x7ff8000000000000) || r.gaps
	default:
		for i := range out.Len() {
			if !valid.Get(i) {
				r.setMissing(i)
			}
		}
	}
}

// setNaNs has no branch on the data: setting a NaN's bits makes any float one.
func setNaNs[T uint32 | uint64](values []T, valid batch.Bitmap, nan T) bool {
	var gaps, word T
	for i := 0; i < len(values); {
		at := i + valid.Offset
		word = ^T(valid.Bytes[at>>3]) >> (at & 7)
		if at&7 != 0 || i+8 > len(values) {
			values[i] |= -(word & 1) & nan
			gaps |= word & 1
			i++
			continue
		}
		for half := range 2 {
			v := (*[4]T)(values[i+4*half:])
			v[0] |= -(word & 1) & nan
			v[1] |= -(word >> 1 & 1) & nan
			v[2] |= -(word >> 2 & 1) & nan
			v[3] |= -(word >> 3 & 1) & nan
			gaps |= word & 15
			word >>= 4
		}
		i += 8
	}
	return gaps != 0
}
