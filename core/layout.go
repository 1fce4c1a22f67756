package core

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
)

// ResultLayout says which of a session's buffers make up each output. It follows from the pipeline, the options and the batch's column names.
type ResultLayout struct {
	Outputs []OutputLayout `json:"outputs"`
	// Marks is the index of the last buffer, which says which rows were valid or kept.
	Marks int `json:"marks"`
	// MostRows is how many rows the limit on outputs allows a batch.
	MostRows int `json:"mostRows"`
}

// OutputLayout describes one output.
type OutputLayout struct {
	Name   string `json:"name"`
	Type   string `json:"type" values:"float32 float64 int32 int64 uint64 bool timestamp string"`
	Layout string `json:"layout" values:"dense ragged padded coo sparse"`
	// Width is the number of slots in a row, unless the output is a list.
	Width int `json:"width"`
	// Scalar says that a row has one value, and not a vector of one.
	Scalar bool `json:"scalar"`
	// RowBytes is the size of a row's values if that is fixed, and else 0.
	RowBytes int           `json:"rowBytes"`
	Buffers  OutputBuffers `json:"buffers"`
}

// OutputBuffers gives the index of each buffer that an output has. Its values come first, so no other index is 0.
type OutputBuffers struct {
	// Values holds numbers of the output's type, row after row, or the bytes of its strings. A bool is a byte,
	// and a timestamp is an int64 of microseconds since 1970.
	Values int `json:"values"`
	// Offsets holds an int32 for where each string starts, and one for where the last ends.
	Offsets int `json:"offsets,omitzero"`
	// Splits holds an int32 for where each row's values start, and one for where the last row's end.
	Splits int `json:"splits,omitzero"`
	// Indices holds each value's slot as an int64. In the layout "coo", its row comes before it.
	Indices int `json:"indices,omitzero"`
	// Missing holds a byte for each value, which is 1 if the value is missing.
	Missing int `json:"missing,omitzero"`
	// Width holds the length of the batch's longest list, as an int32.
	Width int `json:"width,omitzero"`
}

// outputLayoutOf describes an output whose buffers start at that index, and returns the index after them.
func outputLayoutOf(f *output.Format, next int) (OutputLayout, int) {
	var places [output.Parts]int
	for part := range output.Parts {
		if f.Has(part) {
			places[part] = next
			next++
		}
	}
	return OutputLayout{
		Name: f.Name, Type: f.Type.Kind.String(), Layout: spec.Layouts[f.Layout],
		Width: f.Type.Width, Scalar: f.Type.Layout == column.Scalar, RowBytes: f.RowBytes(),
		Buffers: OutputBuffers{
			Values: places[output.Values], Offsets: places[output.Offsets], Splits: places[output.Splits],
			Indices: places[output.Indices], Missing: places[output.Missing], Width: places[output.Width],
		},
	}, next
}

// layoutOf describes outputs whose buffers follow one another.
func layoutOf(formats []output.Format, mostRows int) *ResultLayout {
	layout := &ResultLayout{Outputs: make([]OutputLayout, len(formats)), MostRows: mostRows}
	for i := range formats {
		layout.Outputs[i], layout.Marks = outputLayoutOf(&formats[i], layout.Marks)
	}
	return layout
}

// JSON returns the layout as it crosses the module's boundary.
func (l *ResultLayout) JSON() RawJSON { return RawJSON(encodeResultLayout(l).String()) }
