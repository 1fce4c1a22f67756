// Package gather rearranges the values of columns of any kind. It leaves rows and splits to its caller.
package gather

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Take sets out's values to those of in at each index, or to missing where that is negative. Strings stay in in's Text.
func Take(out, in *column.Column, index []int32) {
	gaps := false
	out.Missing = out.Missing[:0]
	out.Text = in.Text
	switch in.Kind {
	case column.Float32:
		take(&out.F32, in.F32, index, column.NaN32())
		return
	case column.Float64:
		take(&out.F64, in.F64, index, column.NaN64())
		return
	case column.String:
		gaps = take(&out.Spans, in.Spans, index, column.Span{})
	default:
		var none int64
		if out.ID {
			none = -1
		}
		gaps = take(&out.I64, in.I64, index, none)
	}
	for i := 0; i < len(index) && (gaps || len(in.Missing) > 0); i++ {
		if at := index[i]; at < 0 || len(in.Missing) > 0 && in.Missing[at] {
			out.MarkMissing(i, len(index))
		}
	}
}

func take[T any](out *[]T, src []T, index []int32, missing T) (gaps bool) {
	dst := raw.Resize(out, len(index))
	for i, at := range index {
		if at >= 0 {
			dst[i] = src[at]
		} else {
			dst[i] = missing
			gaps = true
		}
	}
	return gaps
}

// Join sets out's values to a copy of those of each part in turn.
func Join(out *column.Column, parts ...*column.Column) {
	out.Reset()
	out.Kind = parts[0].Kind
	total := 0
	for _, part := range parts {
		n := part.Len()
		switch part.Kind {
		case column.Float32:
			out.F32 = append(out.F32, part.F32[:n]...)
		case column.Float64:
			out.F64 = append(out.F64, part.F64[:n]...)
		case column.String:
			for i := range n {
				out.AppendString(part.Bytes(i))
			}
		default:
			out.I64 = append(out.I64, part.I64[:n]...)
		}
		if len(part.Missing)+len(out.Missing) > 0 {
			for len(out.Missing) < total+n {
				out.Missing = append(out.Missing, false)
			}
			copy(out.Missing[total:], part.Missing)
		}
		total += n
	}
}
