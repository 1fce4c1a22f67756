package host

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/raw"
)

// Features are the outputs of a batch, as plain slices that are the caller's to keep.
type Features struct {
	Rows int
	// Report says why rows were skipped, and has the [Warnings] if they were asked for. It is nil if it would be empty.
	Report *Report

	layout      *layout
	buffers     [][]byte
	ownsBuffers bool      // none is a slice that was given to Into
	few         [3][]byte // spares most calls an allocation
}

// Feature is one output. Its values are in the one slice that its type names, row after row.
type Feature struct {
	Name   string
	Type   string // "float32", "float64", "int32", "int64", "uint64", "bool", "timestamp" or "string"
	Layout string // "dense", "ragged", "padded", "coo" or "sparse"
	Width  int    // the slots of a row, or the longest list if it is not ragged

	Float32s []float32
	Float64s []float64
	Int32s   []int32
	Int64s   []int64 // also timestamps, in microseconds since 1970
	Uint64s  []uint64
	Bools    []bool
	Strings  []string

	RowSplits []int32 // row r has the values from RowSplits[r] to RowSplits[r+1]; if padded, had them before
	Indices   []int64 // each value's slot, after its row if the layout is "coo"
	Missing   []bool  // a flag for each value, if the output is strings or integers that may be missing
}

// Names returns those of the outputs, in order.
func (f *Features) Names() []string {
	names := make([]string, len(f.layout.Outputs))
	for i := range names {
		names[i] = f.layout.Outputs[i].Name
	}
	return names
}

// Get returns an output, or nil if there is none of that name.
func (f *Features) Get(name string) *Feature {
	for i := range f.layout.Outputs {
		if f.layout.Outputs[i].Name == name {
			return f.at(i)
		}
	}
	return nil
}

func (f *Features) at(index int) *Feature {
	out := &f.layout.Outputs[index]
	values := f.buffers[out.Buffers.Values]
	feature := &Feature{
		Name: out.Name, Type: out.Type, Layout: out.Layout, Width: widthOf(out, f.buffers),
		RowSplits: raw.Cast[int32](optional(f.buffers, out.Buffers.Splits)),
		Indices:   raw.Cast[int64](optional(f.buffers, out.Buffers.Indices)),
		Missing:   raw.Cast[bool](optional(f.buffers, out.Buffers.Missing)),
	}
	switch out.Type {
	case "float32":
		feature.Float32s = raw.Cast[float32](values)
	case "float64":
		feature.Float64s = raw.Cast[float64](values)
	case "int32":
		feature.Int32s = raw.Cast[int32](values)
	case "int64", "timestamp":
		feature.Int64s = raw.Cast[int64](values)
	case "uint64":
		feature.Uint64s = raw.Cast[uint64](values)
	case "bool":
		feature.Bools = raw.Cast[bool](values)
	case "string":
		offsets := raw.Cast[int32](f.buffers[out.Buffers.Offsets])
		text := string(values)
		for i, end := range offsets[1:] {
			feature.Strings = append(feature.Strings, text[offsets[i]:end])
		}
	}
	return feature
}

// Record returns the outputs as [Pipeline.Transform] does, sharing their memory. Releasing it leaves the features valid.
func (f *Features) Record() (arrow.Record, error) { return f.layout.record(f.buffers, f.Rows, false) }

// Release lets later calls reuse the features' memory, which spares a job of many large batches from getting fresh pages.
// Nothing that came from the features may be used afterwards, be it a slice or a record. Without it, the garbage collector frees them.
func (f *Features) Release() {
	for i := range f.layout.Outputs {
		values := &f.buffers[f.layout.Outputs[i].Buffers.Values]
		if f.ownsBuffers {
			recycle(*values)
		}
		*values = nil
	}
}

// layout is the engine's layout of a session's results, and what follows from it for Arrow.
type layout struct {
	*core.ResultLayout
	valueTypes []arrow.DataType // of each output
	schema     *arrow.Schema    // nil if it depends on the batch, or there can be none
}

func newLayout(described *core.ResultLayout) *layout {
	if described == nil {
		return nil
	}
	l := &layout{ResultLayout: described}
	for i := range l.Outputs {
		l.valueTypes = append(l.valueTypes, arrowTypes[l.Outputs[i].Type])
	}
	if !slices.ContainsFunc(l.Outputs, func(out core.OutputLayout) bool { return out.Layout == "coo" || out.Layout == "padded" }) {
		l.schema = l.schemaOf(nil)
	}
	return l
}

// optional returns a buffer that only some outputs have. The index 0 stands for none.
func optional(buffers [][]byte, index int) []byte {
	if index == 0 {
		return nil
	}
	return buffers[index]
}

func widthOf(out *core.OutputLayout, buffers [][]byte) int {
	if out.Buffers.Width == 0 {
		return out.Width
	}
	return int(raw.Cast[int32](buffers[out.Buffers.Width])[0])
}

// reserve makes room for the outputs whose size follows from the number of rows.
func (l *layout) reserve(out *results, rows int) {
	if l == nil {
		return
	}
	out.setBuffers(l.Marks + 1)
	out.useDestinations(l, rows)
	for i := range l.Outputs {
		o := &l.Outputs[i]
		values := &out.buffers[o.Buffers.Values]
		if cap(*values) < rows*o.RowBytes {
			*values = append(newBuffer(rows*o.RowBytes), *values...)
		}
	}
}
