// Package verify runs the sample that a pipeline carries, and holds the results to those of its source.
package verify

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// shownCells is how many of the cells that differ an error lists.
const shownCells = 5

// comparison is a run that compares each chunk with what is expected.
type comparison struct {
	*graph.Run
	pipeline  *graph.Pipeline
	outputs   []spec.Output
	names     []string     // of those
	columns   []int        // of the run, by output
	expected  []*spec.Node // by row
	tolerance float64

	rows, cells, differing int
	largest                float64
	shown                  string
}

// Run returns the numbers of rows and cells that it compared, and the largest difference.
// If a cell differs, the error is a [fault.Invalid] that lists the first few.
func Run(p *graph.Pipeline) (result json.Value, err error) {
	defer spec.Catch(&err)
	sample := p.File.Root.Get("sample").Fields().Allow("rows", "expected", "tolerance")
	if !sample.Exists() {
		return result, fault.New(fault.Usage, "the pipeline has no sample").WithHint(`Export it with a sample, and import that with --keep-sample.`)
	}
	rows := sample.Get("rows")
	c := &comparison{pipeline: p, expected: sample.Get("expected").List(), tolerance: 1e-6}
	rows.Expect(len(rows.List()) > 0, "at least one row")
	sample.Get("expected").Expect(len(c.expected) == rows.Len(), "an object for each row")
	if n := sample.Get("tolerance"); n.Exists() {
		c.tolerance = n.Number()
		n.Expect(c.tolerance >= 0 && c.tolerance <= 0.01, "a number from 0 to 0.01")
	}
	text := raw.ViewBytes(rows.String())
	c.Run, err = p.NewRun(graph.Request{Mode: graph.Observe, Outputs: c.findOutputs()})
	if err == nil {
		_, err = feed(c.Run, c, p, text)
	}
	if err == nil && c.differing == 0 {
		err = c.checkServed(text)
	}
	if failure, ok := err.(*fault.Error); ok && failure.Code != fault.Spec {
		failure.Message = "the sample cannot be transformed: " + failure.Message
		failure.Line = 0
	}
	if err == nil && c.differing > 0 {
		err = fault.New(fault.Invalid, "%d of the sample's %d cells differ from the source's:%s", c.differing, c.cells, c.shown)
	}
	if err != nil {
		return result, err
	}
	return json.Members("ok", true, "rows", c.rows, "cells", c.cells, "largestDifference", c.largest), nil
}

// findOutputs keeps the outputs that the first row expects, and returns the distinct names that they come from.
func (c *comparison) findOutputs() (from []string) {
	first := c.expected[0].Fields()
	var names []string
	var seen hashtable.Strings
	for _, out := range c.pipeline.File.Outputs {
		names = append(names, out.Name)
		if first.Get(out.Name).Exists() {
			at, added := seen.Add([]byte(out.From.Text()))
			c.outputs = append(c.outputs, out)
			c.names = append(c.names, out.Name)
			c.columns = append(c.columns, at)
			if added {
				from = append(from, out.From.Text())
			}
		}
	}
	first.Allow(names...).Expect(len(from) > 0, "the values of at least one output")
	return from
}

// feed takes the sample's rows through a run, by way of a consumer that wraps it.
func feed(run *graph.Run, to batch.Consumer, p *graph.Pipeline, text []byte) (*validate.Report, error) {
	if err := run.Begin(0); err != nil {
		return nil, err
	}
	decoder := decode.New(decode.Options{Format: decode.JSONLines, Limits: p.Limits}, to)
	for {
		used, done, err := decoder.Step(text, true)
		if err != nil {
			return nil, err
		}
		if done {
			return run.End()
		}
		text = text[used:]
	}
}

// checkServed fails if a transform would refuse a row whose values agree, such as a NaN at an output that allows none.
func (c *comparison) checkServed(text []byte) error {
	run, err := c.pipeline.NewRun(graph.Request{Mode: graph.Validate, Outputs: c.names})
	if err != nil {
		return err
	}
	report, err := feed(run, run, c.pipeline, text)
	if err == nil && report != nil && !report.OK() {
		return report.Err()
	}
	return err
}

// Consume implements [batch.Consumer].
func (c *comparison) Consume(chunk *batch.Chunk) error {
	if err := c.Run.Consume(chunk); err != nil {
		return err
	}
	for row := range chunk.Rows {
		expected := c.expected[c.rows].Fields().Allow(c.names...)
		for i, out := range c.outputs {
			c.compareRow(out, c.Column(c.columns[i]), row, expected.Get(out.Name))
		}
		c.rows++
	}
	return nil
}

// compareRow takes a list of values, or the "indices" and "values" of the slots that are not 0.
func (c *comparison) compareRow(out spec.Output, got *column.Column, row int, want *spec.Node) {
	start, end := got.Row(row)
	values := want.Items()
	zero := json.Of(0)
	var indices []int64
	sparse := want.Kind() == json.Object
	if sparse {
		f := want.Fields().Allow("indices", "values")
		indices = f.Get("indices").Constants(column.Int64).I64
		values = f.Get("values").Items()
		want.Expect(len(indices) == len(values), "as many indices as values")
	} else {
		want.Expect(want.Kind() == json.Array, "a list")
	}
	for i := start; i < end; i++ {
		value := json.Value{}
		switch {
		case sparse && (len(indices) == 0 || indices[0] != int64(i-start)):
			value = zero
			if got.Kind.IsFloat() && got.Float(i) == 0 {
				c.cells++
				continue
			}
		case len(values) > 0:
			value = values[0]
			values = values[1:]
			indices = indices[min(1, len(indices)):]
		}
		c.cells++
		if !c.agrees(got, i, value) {
			c.note(out, i-start, spec.ValueOf(got, i), value)
		}
	}
	for i, value := range values {
		c.cells++
		c.note(out, end-start+i, json.Value{}, value)
	}
}

func (c *comparison) agrees(got *column.Column, i int, want json.Value) bool {
	if want.Kind() == json.Null && !got.ID {
		return got.IsMissing(i) // A source's gap is null, whatever its type.
	}
	if !got.Kind.IsFloat() {
		n, whole := want.Int()
		if whole && got.Kind != column.String && got.I64[i] == n && (got.ID || !got.IsMissing(i)) {
			return true
		}
		return string(spec.AppendCanonical(nil, spec.ValueOf(got, i))) == string(spec.AppendCanonical(nil, want))
	}
	x := got.Float(i)
	y, ok := want.Float()
	if got.Kind == column.Float32 {
		y = float64(float32(y))
	}
	if x == y || x != x && y != y {
		return ok
	}
	difference := math.Abs(x-y) / max(1, math.Abs(y))
	ok = ok && difference <= c.tolerance
	if ok {
		c.largest = max(c.largest, difference)
	}
	return ok
}

func (c *comparison) note(out spec.Output, slot int, got, want json.Value) {
	c.differing++
	if c.differing > shownCells {
		return
	}
	c.shown += fault.Sprintf("\n  row %d, %q[%d]", c.rows, out.Name, slot)
	if names := c.pipeline.Slots(out.Name); len(names) > 1 && slot < len(names) {
		c.shown += " (" + fault.Quote(names[slot]) + ")"
	}
	c.shown += " is " + got.Describe() + ", expected " + want.Describe()
}
