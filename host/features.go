package host

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/internal/json"
)

// Features are the outputs of a batch, as plain slices that are the caller's to keep.
type Features struct {
	Rows int
	// Report says why rows were skipped, and has the [Warnings] if they were asked for. It is nil if it would be empty.
	Report *Report

	layout  *layout
	buffers [][]byte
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
	Missing   []bool  // of dense strings, and of integers that may be missing
}

// Names returns those of the outputs, in order.
func (f *Features) Names() []string {
	names := make([]string, len(f.layout.outputs))
	for i, out := range f.layout.outputs {
		names[i] = out.name
	}
	return names
}

// Get returns an output, or nil if there is none of that name.
func (f *Features) Get(name string) *Feature {
	at := slices.IndexFunc(f.layout.outputs, func(out outputLayout) bool { return out.name == name })
	if at < 0 {
		return nil
	}
	out := &f.layout.outputs[at]
	values := out.values.of(f.buffers)
	feature := &Feature{
		Name: name, Type: out.kind.String(), Layout: out.layout, Width: out.widthIn(f.buffers),
		RowSplits: column.Cast[int32](out.splits.of(f.buffers)), Indices: column.Cast[int64](out.indices.of(f.buffers)),
		Missing: column.Cast[bool](out.missing.of(f.buffers)),
	}
	switch out.kind {
	case column.Float32:
		feature.Float32s = column.Cast[float32](values)
	case column.Float64:
		feature.Float64s = column.Cast[float64](values)
	case column.Int32:
		feature.Int32s = column.Cast[int32](values)
	case column.Int64, column.Timestamp:
		feature.Int64s = column.Cast[int64](values)
	case column.Uint64:
		feature.Uint64s = column.Cast[uint64](values)
	case column.Bool:
		feature.Bools = column.Cast[bool](values)
	case column.String:
		offsets := column.Cast[int32](out.offsets.of(f.buffers))
		text := string(values)
		for i, end := range offsets[1:] {
			feature.Strings = append(feature.Strings, text[offsets[i]:end])
		}
	}
	return feature
}

// Record returns the outputs as [Pipeline.Transform] does, sharing their memory.
func (f *Features) Record() (arrow.Record, error) { return f.layout.record(f.buffers, f.Rows) }

// layout says which of a session's buffers make up each output.
type layout struct {
	outputs  []outputLayout
	marks    int
	mostRows int           // that the limit on outputs allows
	schema   *arrow.Schema // of its records; nil if that depends on the batch, or there can be none
}

type outputLayout struct {
	name, layout    string
	kind            column.Kind
	scalar          bool
	width, rowBytes int

	values, offsets, splits, indices, missing, widest part
}

// part is the index of a buffer, or -1.
type part int

func (p part) of(buffers [][]byte) []byte {
	if p < 0 {
		return nil
	}
	return buffers[p]
}

func (out *outputLayout) widthIn(buffers [][]byte) int {
	if out.widest < 0 {
		return out.width
	}
	return int(column.Cast[int32](buffers[out.widest])[0])
}

func parseLayout(v json.Value) *layout {
	if !v.Exists() {
		return nil
	}
	l := &layout{marks: handleOf(v, "marks"), mostRows: handleOf(v, "mostRows")}
	for _, out := range v.Get("outputs").Items() {
		buffer := func(key string) part {
			if n, ok := out.Get("buffers").Get(key).Int(); ok {
				return part(n)
			}
			return -1
		}
		l.outputs = append(l.outputs, outputLayout{
			name: out.Get("name").Text(), layout: out.Get("layout").Text(), scalar: out.Get("scalar").True(),
			kind:  column.Kind(slices.Index(column.KindNames, out.Get("type").Text())),
			width: handleOf(out, "width"), rowBytes: handleOf(out, "rowBytes"),
			values: buffer("values"), offsets: buffer("offsets"), splits: buffer("splits"),
			indices: buffer("indices"), missing: buffer("missing"), widest: buffer("width"),
		})
	}
	if !slices.ContainsFunc(l.outputs, func(out outputLayout) bool { return out.layout == "coo" || out.layout == "padded" }) {
		l.schema = l.schemaOf(nil)
	}
	return l
}

// reserve makes room for the outputs whose size follows from the number of rows.
func (l *layout) reserve(out *results, rows int) {
	if l == nil {
		return
	}
	out.size(l.marks + 1)
	for i := range l.outputs {
		if o := &l.outputs[i]; o.rowBytes > 0 {
			out.buffers[o.values] = uncleared(max(rows*o.rowBytes, 16))
		}
	}
}

// uncleared returns an empty slice with room for n bytes, all of which will be written before any is read.
// A builder is the one way to get memory that the runtime has not cleared, which takes a fifth of a large call.
func uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)[:0]
}
