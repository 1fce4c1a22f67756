package graph

import (
	"strconv"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// MaxNamedSlots is the width past which a description leaves out the slots' names. Its data spec still places each.
const MaxNamedSlots = 100_000

// Describe returns the pipeline's inputs, features and fingerprint, and the outputs of those
// names, or its own if they are nil.
func (p *Pipeline) Describe(names []string) (json.Value, error) {
	wanted, err := p.resolveOutputs(&Request{Mode: Validate, Outputs: names})
	if err != nil {
		return json.Value{}, err
	}
	var inputs, features, outputs []json.Value
	for _, n := range p.Nodes {
		if in := n.Input; in != nil {
			inputs = append(inputs, describeType(n).With("column", in.Column).With("required", in.Required).With("training", in.Training).
				With("default", in.Fields.Get("default").Value))
		} else if !n.IsRule {
			features = append(features, describeType(n).With("op", n.Builder.Def.Name).With("inputs", parentNames(n)))
		}
	}
	for _, out := range wanted {
		outputs = append(outputs, p.describeOutput(out.Output, out.node))
	}
	unfitted := p.Unfitted()
	return json.Members("fingerprint", p.Fingerprint(), "computation", p.ComputationFingerprint(), "fitted", len(unfitted) == 0, "unfitted", unfitted,
		"inputs", inputs, "features", features, "outputs", outputs), nil
}

func parentNames(n *Node) []string {
	names := make([]string, len(n.Parents))
	for i, parent := range n.Parents {
		names[i] = parent.Name
	}
	return names
}

func describeType(n *Node) json.Value {
	if n.Unfitted != nil {
		return json.Members("name", n.Name)
	}
	t := n.Type
	return json.Members("name", n.Name, "type", t.Kind.String(), "list", t.Layout == column.List,
		"width", json.If(t.Layout != column.List, t.Width), "buckets", json.If(t.ID, t.Buckets))
}

func (p *Pipeline) describeOutput(out spec.Output, n *Node) json.Value {
	v := describeType(n).With("name", out.Name).With("from", n.Name).With("training", n.training)
	if n.Unfitted != nil {
		return v
	}
	f, _ := formatOf(out, n, &Request{})
	v = v.With("layout", spec.Layouts[f.Layout])
	if n.Type.Layout == column.List {
		return v
	}
	if columns := n.appendColumns(nil); len(columns) <= MaxNamedSlots && n.Type.Kind != column.String {
		if layout, err := batch.NewDataSpec(columns, nil); err == nil {
			v = v.With("dataSpec", layout.String())
		}
	}
	return v.With("slots", json.If(n.Type.Width <= MaxNamedSlots, p.Slots(out.Name)))
}

// Slots names the slots of an output, a feature or an input, unless it is a list or is too wide.
func (p *Pipeline) Slots(name string) []string {
	n := p.Node(name)
	if at := p.outputs.Find([]byte(name)); at >= 0 {
		out := &p.File.Outputs[at]
		n = p.Node(out.From.Text())
		if out.Slots.Exists() {
			return out.Slots.Texts()
		}
	}
	switch {
	case n == nil || n.Type.Width > MaxNamedSlots:
		return nil
	case n.Type.Layout == column.Scalar:
		return []string{name}
	}
	return n.appendSlots(nil)
}

func (n *Node) appendSlots(names []string) []string {
	if n.Op.Joins && n.Type.Width > 0 {
		for _, part := range n.Parents {
			names = part.appendSlots(names)
		}
		return names
	}
	for slot := range n.Type.Width {
		switch {
		case n.Type.Layout == column.Scalar:
			names = append(names, n.Name)
		case n.Op.Label != nil && n.Op.NamesSlots:
			names = append(names, n.Op.Label(int64(slot)))
		case n.Op.Label != nil && !n.Type.ID:
			names = append(names, n.Name+"="+n.Op.Label(int64(slot)))
		default:
			names = append(names, n.Name+"["+strconv.Itoa(slot)+"]")
		}
	}
	return names
}

// appendColumns stops past MaxNamedSlots, since joins of joins can double their columns at each step.
func (n *Node) appendColumns(columns []batch.DataSpecColumn) []batch.DataSpecColumn {
	if n.Type.Width == 0 || len(columns) > MaxNamedSlots {
		return columns
	}
	if n.Op.Joins {
		for _, part := range n.Parents {
			columns = part.appendColumns(columns)
		}
		return columns
	}
	c := batch.DataSpecColumn{Name: n.Name, Size: n.Type.Width}
	if n.Type.ID || n.Op.Categorical {
		c.OriginalType = batch.OriginalCategorical
	}
	return append(columns, c)
}
