package validate

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// isMissing differs from the column's own test where NaN is a value: there, until the
// column is settled, missing floats have marks like any other kind.
func (r *Reader) isMissing(i int) bool {
	if r.in.NaNIsValue {
		return len(r.Out.Missing) > 0 && r.Out.Missing[i]
	}
	return r.Out.IsMissing(i)
}

func (r *Reader) setMissing(i int) {
	out := &r.Out
	if r.borrowed {
		r.takeOwnership()
	}
	r.gaps = true
	switch {
	case out.Kind == column.Float32:
		out.F32[i] = column.NaN32()
	case out.Kind == column.Float64:
		out.F64[i] = column.NaN64()
	case out.Kind == column.String:
		out.Spans[i] = column.Span{}
	case out.ID:
		out.I64[i] = -1
	default:
		out.I64[i] = 0
	}
	if !out.Kind.IsFloat() || r.in.NaNIsValue {
		out.MarkMissing(i, out.Len())
	}
}

// takeOwnership copies the values that Out shares with the caller's batch.
func (r *Reader) takeOwnership() {
	out := &r.Out
	own := &r.own
	own.F32 = append(own.F32[:0], out.F32...)
	own.F64 = append(own.F64[:0], out.F64...)
	own.I64 = append(own.I64[:0], out.I64...)
	out.F32 = own.F32
	out.F64 = own.F64
	out.I64 = own.I64
	r.borrowed = false
}

func (r *Reader) markMissingValues() {
	numbers := raw.Resize(&r.numbers, r.Out.Len())
	if r.in.MissingValues.FindAll(numbers, &r.Out) == len(numbers) {
		return
	}
	for i, number := range numbers {
		if number >= 0 {
			r.setMissing(i)
		}
	}
}

func (r *Reader) checkRequired(chunk *batch.Chunk) {
	for i := range r.Out.Len() {
		if r.isMissing(i) && (i >= len(r.excused) || !r.excused[i]) {
			r.noteRequired(chunk, r.Out.RowOf(i))
		}
	}
}

func (r *Reader) noteRequired(chunk *batch.Chunk, row int) {
	if isMalformed(chunk, row) {
		return
	}
	if e := r.recorder.Note(r.subject, "required", !r.in.Required, row); e != nil {
		e.Expected = "a value"
		if r.in.Required {
			e.Expected += ", as it is required"
		}
	}
}

func (r *Reader) fillDefault() {
	out := &r.Out
	values := r.in.Default
	if r.borrowed {
		r.takeOwnership()
	}
	isOneValue := out.Layout != column.List && values.Rows == 1 && !r.in.NaNIsValue
	switch {
	case isOneValue && out.Kind == column.Float32:
		vector.Impute(out.F32, out.F32, values.F32[0])
	case isOneValue && out.Kind == column.Float64:
		vector.Impute(out.F64, out.F64, values.F64[0])
	case out.Layout == column.List:
		for _, start := range r.listDefaults {
			for k := range values.Rows {
				r.setConstant(start+k, values, k)
			}
		}
	default:
		for i := range out.Len() {
			if r.isMissing(i) {
				r.setConstant(i, values, i%values.Rows)
			}
		}
		out.Missing = out.Missing[:0]
	}
	r.gatherText()
}

// setConstant sets value i to constant k. A string needs gatherText afterwards.
func (r *Reader) setConstant(i int, constants *column.Column, k int) {
	out := &r.Out
	switch out.Kind {
	case column.Float32:
		out.F32[i] = constants.F32[k]
	case column.Float64:
		out.F64[i] = constants.F64[k]
	case column.String:
		start := len(r.extraText)
		r.extraText = append(r.extraText, constants.Bytes(k)...)
		r.setExtra(i, start)
	default:
		out.I64[i] = constants.I64[k]
	}
	if len(out.Missing) > 0 {
		out.Missing[i] = false
	}
}

// setExtra makes string i the extra text from start on, once gatherText has run.
func (r *Reader) setExtra(i, start int) {
	r.Out.Spans[i] = column.Span{}
	r.extras = append(r.extras, extraSpan{i, column.Span{Start: uint32(start), End: uint32(len(r.extraText))}})
}

// gatherText gives the column one text of its own, if some of its strings are not in the chunk's.
func (r *Reader) gatherText() {
	if len(r.extras) == 0 {
		return
	}
	out := &r.Out
	text := r.extraText
	for i := range out.Spans {
		start := len(text)
		text = append(text, out.Bytes(i)...)
		out.Spans[i] = column.Span{Start: uint32(start), End: uint32(len(text))}
	}
	for _, extra := range r.extras {
		out.Spans[extra.value] = extra.span
	}
	// The two buffers change places, since the old text may be the one that this reader owns.
	r.extraText = r.own.Text[:0]
	r.own.Text = text
	out.Text = text
	r.extras = r.extras[:0]
}
