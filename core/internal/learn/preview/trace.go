package preview

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// mostValues is how many values of one node a trace holds.
const mostValues = 500

// Trace follows the first row of a batch through every input and feature.
type Trace struct {
	observer
	values []json.Value
}

// NewTrace returns a trace through a pipeline.
func NewTrace(p *graph.Pipeline) *Trace {
	return &Trace{observer: observer{pipeline: p, chooses: func(n *graph.Node) bool { return n.Type.Width <= graph.MaxNamedSlots }}}
}

// Consume implements [batch.Consumer].
func (t *Trace) Consume(chunk *batch.Chunk) error {
	if t.values != nil || chunk.Rows == 0 {
		return nil
	}
	if err := t.run.Consume(chunk); err != nil {
		return err
	}
	for i, n := range t.nodes {
		t.values = append(t.values, t.valuesOf(n, t.run.Column(i)))
	}
	return nil
}

// valuesOf lists a node's values in the row. Of a vector it lists the slots that are not zero, with their names.
func (t *Trace) valuesOf(n *graph.Node, c *column.Column) json.Value {
	var slots []string
	if c.Layout == column.Vector {
		slots = t.pipeline.Slots(t.outputOf(n))
	}
	values := []json.Value{}
	total := 0
	start, end := c.Row(0)
	for i := start; i < end; i++ {
		if slots != nil && c.Kind.IsFloat() && c.Float(i) == 0 {
			continue
		}
		total++
		if total > mostValues {
			continue
		}
		value := spec.ValueOf(c, i)
		// As text, so that no digit of a 64-bit integer is lost to a reader that has only floats.
		entry := json.Members("text", json.If(!isMissing(c, i), value.String()))
		if name := label(n, c, i); name != "" {
			entry = entry.With("label", name)
		}
		if i-start < len(slots) {
			entry = entry.With("slot", i-start).With("name", slots[i-start])
		}
		values = append(values, entry)
	}
	node := json.Members("name", n.Name, "values", values, "total", total, "width", json.If(slots != nil, c.Width))
	if n.Input != nil && n.Input.Part == 0 {
		node = node.With("json", requestValue(c).String())
	}
	return node
}

// requestValue spells an input's value in the row as a JSON request would, whatever the spelling of the file that it came from.
func requestValue(c *column.Column) json.Value {
	start, end := c.Row(0)
	if c.Layout == column.Scalar {
		return spec.ValueOf(c, start)
	}
	items := []json.Value{}
	for i := start; i < end; i++ {
		items = append(items, spec.ValueOf(c, i))
	}
	return json.Of(items)
}

// outputOf returns the name of the first output that is a node, which may name its slots, or else the node's own.
func (t *Trace) outputOf(n *graph.Node) string {
	for _, out := range t.pipeline.File.Outputs {
		if out.From.Text() == n.Name && out.Slots.Exists() {
			return out.Name
		}
	}
	return n.Name
}

// JSON returns the row's values, node by node. There are none if the batch had no row.
func (t *Trace) JSON() json.Value { return json.Members("nodes", t.values) }
