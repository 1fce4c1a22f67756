package graph

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
)

// Mode is what a run does with a batch.
type Mode uint8

// The modes of a run.
const (
	// Transform checks the rules that are errors, and writes outputs.
	Transform Mode = iota
	// Validate checks every rule. It computes the outputs, so as to refuse what Transform would, but does not keep them.
	Validate
	// Observe checks the rules that are errors, and computes columns for [Run.Column].
	Observe
)

// Request says what a run is to compute.
type Request struct {
	Mode Mode
	// Outputs are names of outputs, features or inputs. If nil, they are the pipeline's outputs,
	// less those that need a training input which the batch lacks. In Observe mode they are
	// never the names of outputs.
	Outputs []string
	// Context names the columns that are given once for the whole batch.
	Context []string
	// Supplied names the features that the batch holds, which are read and not computed.
	Supplied []string
	// AlsoBound names columns that [Run.Bound] is to have, though nothing may be computed from them.
	AlsoBound []string

	SkipInvalid   bool // SkipInvalid leaves out invalid rows. Without it they fail the run.
	AllowMissing  bool // AllowMissing acts as if every output said "allow_missing".
	AllowInfinite bool // AllowInfinite acts as if every output said "allow_infinite".
	Warnings      bool // Warnings checks the rules that are warnings too, as Validate always does.
	WideIDs       bool // WideIDs writes every id as an int64.
	Layouts       []NamedLayout
	Examples      int // Examples is how many a report keeps of each violation. If it is 0, it keeps five.

	plain bool // It switches every optimization off, for the test that none changes a result.
}

func (r *Request) warns() bool { return r.Warnings || r.Mode == Validate }

// NamedLayout asks for an output in another layout.
type NamedLayout struct {
	Output string // An empty Output stands for every output that is a list and, if the layout is "sparse", for every matrix.
	Layout string // Layout is one of spec.Layouts.
}

// wanted is an output of a request.
type wanted struct {
	spec.Output
	node *Node
}

// resolveOutputs returns what a request's names stand for.
func (p *Pipeline) resolveOutputs(req *Request) ([]wanted, error) {
	var outputs []wanted
	var names []string
	for _, out := range p.File.Outputs {
		outputs = append(outputs, wanted{out, p.Node(out.From.Text())})
		names = append(names, out.Name)
	}
	if req.Outputs == nil && len(outputs) == 0 && req.Mode == Transform {
		return nil, fault.New(fault.Usage, "the pipeline has no outputs").WithHint(`List some under "outputs", or ask for them by name.`)
	}
	if req.Outputs != nil {
		all := outputs
		outputs = nil
		for _, name := range distinct(req.Outputs) {
			if at := p.outputs.Find([]byte(name)); at >= 0 && req.Mode != Observe {
				outputs = append(outputs, all[at])
			} else if n := p.Node(name); n != nil {
				outputs = append(outputs, wanted{spec.Output{Name: name}, n})
			} else {
				return nil, p.unknownOutput(name, names)
			}
		}
	}
	for _, l := range req.Layouts {
		if !slices.Contains(spec.Layouts, l.Layout) {
			return nil, fault.New(fault.Usage, "%q is not a layout", l.Layout).WithHint("%s", fault.Choose(l.Layout, spec.Layouts))
		}
		if l.Output != "" && !has(&p.outputs, l.Output) && p.Node(l.Output) == nil {
			return nil, p.unknownOutput(l.Output, names)
		}
	}
	return outputs, nil
}

func (p *Pipeline) unknownOutput(name string, outputs []string) error {
	hint := fault.Suggest(name, p.Names())
	if hint == "" {
		hint = fault.Choose(name, outputs)
	}
	return fault.New(fault.Usage, "no output, feature or input is named %q", name).WithHint("%s", hint)
}

// formatOf settles how an output is written.
func formatOf(out spec.Output, n *Node, req *Request) (output.Format, *fault.Error) {
	f := output.Format{Name: out.Name, Type: n.Type, KeepsGaps: n.aligned}
	f.AllowMissing = out.AllowMissing || req.AllowMissing || n.training // A row that is served has no label yet.
	f.AllowInfinite = out.AllowInfinite || req.AllowInfinite || n.infinite
	f.Matrix = n.Type.Layout == column.Sparse || n.Op.Joins && n.Type.Kind.IsFloat()
	if f.Type.ID && req.WideIDs {
		f.Type.Kind = column.Int64
	}
	isList := n.Type.Layout == column.List
	name := out.Layout
	for _, l := range req.Layouts {
		if l.Output == out.Name {
			name = l.Layout
			break
		}
		if l.Output == "" && (isList || f.Matrix && l.Layout == "sparse") {
			name = l.Layout
		}
	}
	if name == "" {
		name = "dense"
		if isList {
			name = "ragged"
		}
	}
	f.Layout = output.Layout(slices.Index(spec.Layouts, name))
	if isList && f.Layout == output.Dense || f.Matrix && (f.Layout == output.Ragged || f.Layout == output.Padded) {
		return f, fault.New(fault.Usage, "the output %q is %s, which cannot be %s", out.Name, n.Type, name)
	}
	return f, nil
}
